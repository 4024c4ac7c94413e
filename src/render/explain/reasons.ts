/** Says why one file of a Secret differs between two renders, from its public parts only. */
import { createPublicKey } from 'node:crypto';
import { abridged } from '../../abridged.ts';
import { formatTime } from '../../config/time.ts';
import { unique } from '../../group.ts';
import { type Certificate, readCertificates, readPublicKeys } from '../../pki/read.ts';
import { fingerprintOf } from '../../pki/stored.ts';
import { pemIn } from '../material.ts';
import { dayOf, formatSubject } from './text.ts';

/** What a file shows of itself. */
export interface Facts {
  leaf: Certificate | undefined;
  authorities: Certificate[];
  /** The ids of keys that stand alone, as the token key does. */
  keys: string[];
  isPrivate: boolean;
  server: string | undefined;
}

export interface Reason {
  about: 'certificate' | 'trust' | 'key' | 'secret';
  reason: string;
}

const MOST_NAMES = 4;

export function keyId(spki: Buffer): string {
  return fingerprintOf(spki).slice(0, 8);
}

/** Refuses broken PEM, and keys of an unknown type. */
export function factsOf(text: string): Facts {
  const pem = pemIn(text);
  const certificates = readCertificates(pem);
  const leaf = certificates.find(({ isAuthority }) => !isAuthority);
  const isPrivate = pem.includes('PRIVATE KEY');
  return {
    leaf,
    // What follows a leaf in a file of its own is its chain, which nobody trusts for being there.
    authorities: leaf && !isPrivate ? [] : certificates.filter(({ isAuthority }) => isAuthority),
    keys: certificates.length > 0 ? [] : unique(readPublicKeys(pem).map(keyId)),
    isPrivate,
    server: /^ *server: *["']?(https:\/\/[\w.:[\]-]+)["'/]*\r?$/m.exec(text)?.[1],
  };
}

function missingFrom<T>(others: readonly T[], items: readonly T[]): T[] {
  const known = new Set(others);
  return items.filter((item) => !known.has(item));
}

function endOf({ notAfter }: Certificate): string {
  return dayOf(formatTime(notAfter));
}

function usageOf({ mayServe, mayBeClient }: Certificate): string {
  return mayServe && mayBeClient ? 'peer' : mayServe ? 'server' : 'client';
}

function algorithmOf({ spki }: Certificate): string {
  const { kty, crv, n = '' } = createPublicKey({ key: spki, format: 'der', type: 'spki' }).export({ format: 'jwk' });
  return kty === 'RSA'
    ? `RSA-${Buffer.from(n, 'base64url').length * 8}`
    : `${kty === 'EC' ? 'ECDSA-' : ''}${crv?.replace('-', '')}`;
}

function leafReason(old: Certificate, next: Certificate, issuerOf: (leaf: Certificate) => string): string {
  const changed = (what: string, read: (leaf: Certificate) => string): string[] =>
    read(old) === read(next) ? [] : [`${what} ${read(next)} in place of ${read(old)}`];
  const listed = (what: string, names: string[]): string[] => (names.length > 0 ? [`${what} ${names.join(', ')}`] : []);
  const isRenewed = next.notBefore > old.notBefore;
  const dates = isRenewed ? 'renewed until' : next.notBefore < old.notBefore ? 'starts earlier and ends on' : 'ends on';
  const sameKey = old.spki.equals(next.spki);
  // Another name is another identity. Told without the old one, a move between layouts takes a line and not a page.
  const identity =
    old.subject.commonName === next.subject.commonName
      ? [
          ...changed('subject', ({ subject }) => formatSubject(subject)),
          ...listed('adds SAN', missingFrom(old.names, next.names)),
          ...listed('drops SAN', missingFrom(next.names, old.names)),
          ...changed('usage', usageOf),
        ]
      : [`becomes ${formatSubject(next.subject)} (${usageOf(next)})`, ...listed('with SAN', abridged(next.names, MOST_NAMES))];
  return [
    ...changed('signed by', issuerOf),
    ...identity,
    ...(sameKey ? [] : changed('algorithm', algorithmOf)),
    ...(next.notBefore !== old.notBefore || next.notAfter !== old.notAfter ? [`${dates} ${endOf(next)}`] : []),
    sameKey ? 'same key' : 'new key',
  ].join('; ');
}

export function authorityName({ subject, spki }: Certificate): string {
  return `${formatSubject(subject)} (${keyId(spki)})`;
}

function trustReasons(old: Facts, next: Facts): string[] {
  const trusted = ({ authorities, keys, isPrivate }: Facts): string[] =>
    unique([...authorities.map(authorityName), ...(isPrivate ? [] : keys.map((id) => `public key ${id}`))]);
  const [before, after] = [trusted(old), trusted(next)];
  if (before.length === 1 && after.length === 1 && before[0] !== after[0]) return [`${after[0]} in place of ${before[0]}`];
  const [wasTrusted, formerPems] = [new Set(before), new Set(old.authorities.map(({ pem }) => pem))];
  return [
    ...missingFrom(before, after).map((name) => `adds ${name}`),
    ...missingFrom(after, before).map((name) => `drops ${name}`),
    ...next.authorities
      .filter((each) => wasTrusted.has(authorityName(each)) && !formerPems.has(each.pem))
      .map((each) => `${authorityName(each)} is re-signed with the same key until ${endOf(each)}`),
    ...(String(before) !== String(after) && String(before.toSorted()) === String(after.toSorted())
      ? ['the same keys in another order']
      : []),
  ];
}

/** `leafKeys` are left out, since the change of a leaf's key is told with its certificate. */
export function reasonsFor(
  old: Facts,
  next: Facts,
  issuerOf: (leaf: Certificate) => string,
  leafKeys: ReadonlySet<string>,
): Reason[] {
  const reasons: Reason[] = trustReasons(old, next).map((reason) => ({ about: 'trust', reason }));
  if (old.leaf && next.leaf && old.leaf.pem !== next.leaf.pem)
    reasons.push({ about: 'certificate', reason: leafReason(old.leaf, next.leaf, issuerOf) });
  if (old.server && next.server && old.server !== next.server)
    reasons.push({ about: 'secret', reason: `dials ${next.server} in place of ${old.server}` });
  const [[before], [after]] = [old.keys, next.keys];
  if (next.isPrivate && before && after && before !== after) {
    if (leafKeys.has(after)) return reasons;
    reasons.push({ about: 'key', reason: `signs with key ${after} in place of ${before}` });
  }
  return reasons.length > 0
    ? reasons
    : [{ about: 'secret', reason: 'differs in something other than its keys and certificates' }];
}
