/** Writes the SOPS format for one Secret and age recipients. certplan never decrypts it. */
import { createCipheriv, createHash, randomBytes } from 'node:crypto';
import { advance } from '../progress.ts';

/** The fields of a Secret that are encrypted, in the order in which they are written. */
export const SOPS_FIELDS = ['data', 'stringData'] as const;

export type Payload = { [Field in (typeof SOPS_FIELDS)[number]]?: Record<string, string | null> };

/** Encrypts a file's data key to one recipient, as an armored age file. */
export interface Recipient {
  name: string;
  wrap(dataKey: Uint8Array): Promise<string>;
}

/** The first version that knows `mac_only_encrypted`, which lets hosts change the metadata. */
const VERSION = '3.9.0';
const KEY_LENGTH = 32;
const IV_LENGTH = 32;

export function encryptValue(dataKey: Buffer, plaintext: string, path: string, iv = randomBytes(IV_LENGTH)): string {
  const cipher = createCipheriv('aes-256-gcm', dataKey, iv).setAAD(Buffer.from(path));
  const data = Buffer.concat([cipher.update(plaintext), cipher.final()]);
  const [encoded, nonce, tag] = [data, iv, cipher.getAuthTag()].map((bytes) => bytes.toString('base64'));
  return `ENC[AES256_GCM,data:${encoded},iv:${nonce},tag:${tag},type:str]`;
}

/** Over the encrypted values alone, in the order of the document. */
export function macOf(plaintexts: readonly string[]): string {
  const hash = createHash('sha512').update(createHash('sha256').update('sops').digest());
  for (const text of plaintexts) hash.update(text);
  return hash.digest('hex').toUpperCase();
}

/** The order into which kustomize sorts keys, which the MAC has to survive: punctuation, then numbers by value, then letters. */
function inKustomizeOrder<T>(map: Record<string, T>): Record<string, T> {
  const rank = (key: string): string =>
    key.replace(/(\d+)|[^a-z]/gi, (text, digits) => `!${digits ? text.padStart(20, '0') : `!${text}`}`);
  return Object.fromEntries(Object.entries(map).sort(([a], [b]) => (rank(a) < rank(b) ? -1 : 1)));
}

/** The encrypted fields and the `sops` block. Each call draws a new data key and new IVs. */
export async function encryptPayload(payload: Payload, recipients: readonly Recipient[], lastmodified: string): Promise<object> {
  const dataKey = randomBytes(KEY_LENGTH);
  const plaintexts: string[] = [];
  const fields = SOPS_FIELDS.filter((field) => payload[field]).map((field) => {
    const entries = Object.entries(inKustomizeOrder(payload[field]!)).map(([key, value]) => {
      // SOPS leaves empty strings and nulls as they are.
      if (!value) return [key, value];
      plaintexts.push(value);
      return [key, encryptValue(dataKey, value, `${field}:${key}:`)];
    });
    return [field, Object.fromEntries(entries)];
  });
  const sops = {
    age: await Promise.all(recipients.map(async ({ name, wrap }) => ({ enc: await wrap(dataKey), recipient: name }))),
    encrypted_regex: `^(${SOPS_FIELDS.join('|')})$`,
    lastmodified,
    mac: encryptValue(dataKey, macOf(plaintexts), lastmodified),
    mac_only_encrypted: true,
    version: VERSION,
  };
  advance('encrypting Secrets');
  return { ...Object.fromEntries(fields), sops };
}

/** Undefined when the text is not a recipient. age is large, so a render that encrypts nothing never loads it. */
export async function ageRecipient(name: string): Promise<Recipient | undefined> {
  const { Encrypter, armor } = await import('age-encryption');
  const encrypter = new Encrypter();
  const wrap = async (dataKey: Uint8Array): Promise<string> => armor.encode(await encrypter.encrypt(dataKey));
  try {
    encrypter.addRecipient(name);
    // A well-spelled recipient may still be no point of its curve.
    await wrap(new Uint8Array(KEY_LENGTH));
    return { name, wrap };
  } catch {
    return undefined;
  }
}
