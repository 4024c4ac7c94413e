/**
 * The last stage of a render. Encryption is random and CI holds no identity to decrypt with, so each encrypted Secret carries
 * a mark by which a later render can tell, with the seed alone, that it may stay as it is.
 */
import { createHash } from 'node:crypto';
import { posix } from 'node:path';
import { formatTime } from '../config/time.ts';
import type { Layout } from '../config/types.ts';
import { error, info, refuseOnErrors, warning } from '../diagnostics.ts';
import { type Resource, createResource } from '../krm/resource.ts';
import { type Payload, type Recipient, SOPS_FIELDS, ageRecipient, encryptPayload } from '../krm/sops.ts';
import { sortedJson } from '../krm/sorted.ts';
import { isApplied } from '../manifests/input.ts';
import { ENCRYPTED, MADE_BY, SOPS_FILE_ENDING } from '../manifests/marks.ts';
import { secretFileNamer } from '../manifests/secret-files.ts';
import { isEncrypted, isPlaintextSecret, isSecret } from '../manifests/secrets.ts';
import { annotationsOf, readShaped } from '../manifests/shape.ts';
import { keyedCheck } from '../pki/derive.ts';
import type { Rendered, Request } from './render.ts';

export interface EncryptionJob extends Pick<Request, 'layout' | 'resources' | 'now'> {
  /** The encrypted Secrets of an output folder. The input stays as it is then, so the user's own Secrets are encrypted too. */
  saved?: readonly Resource[];
}

const CIPHERTEXT = [...SOPS_FIELDS, 'sops'];
/** It repeats the Secret's data in the clear. */
const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';

function digest(value: unknown): string {
  return createHash('sha256').update(sortedJson(value)).digest('hex').slice(0, 32);
}

function fieldsOf(secret: Resource, fields: readonly string[]): Record<string, unknown> {
  return Object.fromEntries(fields.map((field) => [field, secret.read([field])]));
}

/** Shows an edit, whichever seed is current. Hosts may change the metadata. */
function sealOf(secret: Resource): string {
  return digest(fieldsOf(secret, ['type', ...CIPHERTEXT]));
}

function identityOf({ namespace, name }: Resource, layout: Layout): string {
  return `${namespace ?? layout.namespace}/${name}`;
}

/** The encrypted Secrets that certplan left, of which none may have been edited. */
function earlierSecrets({ layout, resources, saved = [] }: EncryptionJob): Map<string, Resource> {
  const ours = resources.filter((resource) => isSecret(resource) && annotationsOf(resource)[MADE_BY] === layout.id);
  const earlier = [...ours, ...saved].filter((secret) => isEncrypted(secret) && annotationsOf(secret)[ENCRYPTED]);
  const message =
    'was edited after certplan encrypted it, and a render would lose the edit; restore the file from Git, or delete it to have it ' +
    'encrypted anew. Its content and its recipients are set in the layout and the input';
  const edited = earlier.filter((secret) => !String(annotationsOf(secret)[ENCRYPTED]).endsWith(`-${sealOf(secret)}`));
  refuseOnErrors(edited.map((secret) => error(message, secret.place(['data']))));
  return new Map(earlier.map((secret) => [identityOf(secret, layout), secret]));
}

export async function readRecipients(layout: Layout): Promise<Recipient[]> {
  const names = layout.spec.encryption?.sops.age ?? [];
  const recipients = await Promise.all(names.map(ageRecipient));
  // What was typed is not repeated, since it may be the private identity.
  const problems = names.flatMap((name, index) => {
    const message = /AGE-SECRET-KEY/i.test(name)
      ? 'is a private age identity, which must not reach Git; make a new one, and give its public key'
      : 'is not an age recipient, or has a typo; give the line that `age-keygen -y` prints, which starts with age1';
    return recipients[index] ? [] : [error(message, layout.place('encryption', 'sops', 'age', index))];
  });
  refuseOnErrors(problems);
  return [...new Map(recipients.map((recipient) => [recipient!.name, recipient!])).values()];
}

/** The Secrets to encrypt. Each other one that holds plaintext is reported. */
function chooseSecrets({ saved }: EncryptionJob, { resources, made, issuer, diagnostics }: Rendered): Resource[] {
  const secrets = resources.filter((resource) => isPlaintextSecret(resource) && isApplied(resource));
  const foreign = secrets.filter((secret) => !made.has(secret));
  if (saved && issuer.vault) return secrets;
  const remedy = saved ? 'encrypt it with sops, as this layout has no seed' : 'encrypt it with sops, or use `render --out`';
  const reportAs = saved ? error : warning;
  diagnostics.push(...foreign.map((secret) => reportAs(`is not certplan's, and is plaintext; ${remedy}`, secret.place())));
  refuseOnErrors(diagnostics);
  return secrets.filter((secret) => made.has(secret));
}

function reportDecrypted({ layout, saved = [] }: EncryptionJob, { made, diagnostics }: Rendered): void {
  if (![...made.values(), ...saved].some((former) => former && isEncrypted(former) && annotationsOf(former)[MADE_BY])) return;
  const message = 'is not set, so encrypted Secrets are replaced by plaintext files that Git ignores, and Flux would prune them';
  diagnostics.push(warning(message, layout.place('encryption')));
}

/** The resources, with each Secret encrypted in a file of its own if the layout says so. */
export async function encryptSecrets(job: EncryptionJob, rendered: Rendered): Promise<Resource[]> {
  const { layout, now } = job;
  const { resources, issuer, diagnostics } = rendered;
  const names = layout.spec.encryption?.sops.age;
  if (!names) {
    reportDecrypted(job, rendered);
    return resources;
  }
  const { vault } = issuer;
  const source = vault && { seed: vault.seeds.get(vault.state.seed)!, salt: vault.state.salt };
  const earlier = earlierSecrets(job);
  const fileOf = secretFileNamer();
  let recipients: Promise<Recipient[]> | undefined;

  async function encrypt(secret: Resource, names: readonly string[]): Promise<Resource> {
    const payload: Payload = Object.fromEntries(
      SOPS_FIELDS.map((field) => [field, readShaped(secret, [field], { '*': 'text' })]),
    );
    const identity = identityOf(secret, layout);
    const file = fileOf(secret, posix.dirname(secret.file ?? ''), SOPS_FILE_ENDING);

    // The mark binds the ciphertext too, so that one put there without the seed is never kept.
    const marked = (ciphertext: object): Resource => {
      const encrypted = createResource({ ...secret.read<object>(), ...ciphertext }, file);
      const seal = sealOf(encrypted);
      const content = digest([identity, payload, [...new Set(names)].sort(), seal]);
      // With no seed, what certplan makes holds nothing that the layout does not show.
      const fingerprint = source ? keyedCheck(source, 'sops', content) : `d${content}`;
      encrypted.write(['metadata', 'annotations', LAST_APPLIED], undefined);
      encrypted.write(['metadata', 'annotations', ENCRYPTED], `${fingerprint}-${seal}`);
      return encrypted;
    };

    const former = earlier.get(identity);
    const kept = former && marked(fieldsOf(former, CIPHERTEXT));
    if (kept && annotationsOf(kept)[ENCRYPTED] === annotationsOf(former)[ENCRYPTED]) return kept;
    recipients ??= readRecipients(layout);
    return marked(await encryptPayload(payload, await recipients, formatTime(now)));
  }

  const secrets = chooseSecrets(job, rendered);
  // A Secret that is kept proves the recipients by its mark.
  if (secrets.length === 0) await readRecipients(layout);
  const encrypted = new Map(await Promise.all(secrets.map(async (secret) => [secret, await encrypt(secret, names)] as const)));
  if (recipients && !job.saved && earlier.size === 0) {
    const message =
      'the Secrets are encrypted anew on each render unless they are saved, as kpt and `render --out` do. ' +
      'Flux decrypts them; kubectl and Helm cannot apply them';
    diagnostics.push(info(message, layout.place('encryption')));
  }
  return resources.map((resource) => encrypted.get(resource) ?? resource);
}
