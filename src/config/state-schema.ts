import { ALGORITHM, DATA_KEY, KARMADA_LAYOUT, LABEL, LIMITS, OBJECT_NAME, fields, listOf, mapOf, text } from './schema-parts.ts';

const time = text('A time in UTC.', { pattern: '^\\d{4}-\\d\\d-\\d\\dT\\d\\d:\\d\\d:\\d\\dZ$', title: 'a time in UTC' });
const certificates = listOf('Certificates as base64 DER.', text('A certificate.'));
const sealed = text('Encrypted under the seed.');
const leaf = fields('A certificate of the adopted installation, used as it is.', { chain: certificates, key: sealed }, [
  'chain',
  'key',
]);

export const keyRecordSchema = fields(
  'An authority, or the token key.',
  {
    generation: { type: 'integer', minimum: 1 },
    since: time,
    fingerprint: text('The start of the SHA-256 of the public key.'),
    algorithm: ALGORITHM,
    commonName: text('The CN of a derived authority, which its verifiers know it by.'),
    id: text('The name that the key is derived under, when that is not its own.'),
    unused: { const: true },
    imported: fields('A key that certplan did not derive.', {
      chain: certificates,
      alsoTrusted: certificates,
      key: sealed,
      leaves: mapOf('By identity, or for any `server` or `client`.', { pattern: '.', title: 'a name' }, leaf, LIMITS.components),
    }),
  },
  ['generation', 'since', 'fingerprint'],
);

const keySet = {
  seed: text("The seed's public id.", { pattern: '^s[0-9a-f]{12}$', title: "a seed's id, and never the seed" }),
  authorities: mapOf('The authorities, by name.', LABEL, keyRecordSchema),
  token: keyRecordSchema,
} as const;

export const keySetSchema = fields('The keys on the other side of a rotation.', keySet, ['seed']);

export const stateSchema = fields(
  'Written by certplan commands only. It is safe to commit, and the keys cannot be derived without it.',
  {
    version: { type: 'integer' },
    name: text('The namespace and name of the layout that this state belongs to.'),
    salt: text('Sets this PKI apart from others of the same seed.'),
    start: time,
    generation: { type: 'integer', minimum: 1 },
    ...keySet,
    layout: KARMADA_LAYOUT,
    secretTypes: mapOf('Installed Secrets whose type is not the planned one.', OBJECT_NAME, text('A type.')),
    retained: mapOf('Files of adopted Secrets that old pods may read.', OBJECT_NAME, mapOf('Files.', DATA_KEY, sealed)),
    held: time,
    renewed: time,
    renewedComponents: mapOf('When single components were renewed.', OBJECT_NAME, time, LIMITS.components + LIMITS.members),
    rotation: fields('A rotation.', { stage: { enum: [1, 2, 3] }, since: time, other: keySetSchema }, [
      'stage',
      'since',
      'other',
    ]),
    check: text('A keyed check over all the rest.'),
  },
  ['version', 'name', 'salt', 'start', 'generation', 'seed', 'check'],
);
