/** Everything here is a storage format (docs/derivation.md): a changed byte replaces every user's keys. */
import { createCipheriv, createDecipheriv, createHash, hkdfSync, randomBytes } from 'node:crypto';
import { refuse } from '../diagnostics.ts';
import type { Algorithm } from './algorithm.ts';
import type { Subject } from './certificate.ts';
import { P256, P384 } from './curves.ts';
import type { PrivateKey } from './key.ts';
import { generateEcKey, generateRsaKey } from './keygen.ts';
import type { Seed } from './keyring.ts';
import type { Validity } from './window.ts';

export interface KeySource {
  seed: Seed;
  salt: string;
}

export type KeyLabel =
  | { kind: 'authority' | 'token'; id: string; algorithm: Algorithm; generation: number }
  | {
      kind: 'leaf';
      id: string;
      algorithm: Algorithm;
      subject: Subject;
      validity: Validity;
      issuer: { id: string; generation: number };
    };

type Field = string | number;

const VERSION = 'certplan/v1';
const CIPHER = 'aes-256-gcm';
const NONCE_LENGTH = 12;
const TAG_LENGTH = 16;

const GENERATORS: Record<Algorithm, (seed: Buffer) => PrivateKey | Promise<PrivateKey>> = {
  'ECDSA-P256': (seed) => generateEcKey(seed, P256),
  'ECDSA-P384': (seed) => generateEcKey(seed, P384),
  'RSA-2048': (seed) => generateRsaKey(seed, 2048),
  'RSA-3072': (seed) => generateRsaKey(seed, 3072),
  'RSA-4096': (seed) => generateRsaKey(seed, 4096),
};

export function newSalt(): string {
  return `n${randomBytes(16).toString('hex')}`;
}

/** Netstrings keep the fields apart. They are hashed because HKDF implementations limit the length of `info`. */
function expand({ seed, salt }: KeySource, fields: Field[], length: number): Buffer {
  const netstrings = [VERSION, salt, ...fields].map((field) => `${Buffer.byteLength(String(field))}:${field},`);
  const info = createHash('sha256').update(netstrings.join('')).digest();
  return Buffer.from(hkdfSync('sha256', seed.bytes, '', info, length));
}

function labelFields(label: KeyLabel): Field[] {
  if (label.kind !== 'leaf') return [label.generation];
  const { issuer, validity, subject } = label;
  return [issuer.id, issuer.generation, validity.start, validity.end, subject.commonName, ...subject.groups];
}

export async function deriveKey(source: KeySource, label: KeyLabel): Promise<PrivateKey> {
  return GENERATORS[label.algorithm](expand(source, ['key', label.kind, label.id, label.algorithm, ...labelFields(label)], 48));
}

export function deriveBytes(source: KeySource, purpose: string, text: string, length: number): Buffer {
  return expand(source, ['bytes', purpose, text, length], length);
}

/** Safe to publish. Only a holder of the seed can make it, or test a guess at the text against it. */
export function keyedCheck(source: KeySource, purpose: string, text: string): string {
  return `c${expand(source, ['check', purpose, text], 16).toString('hex')}`;
}

/** The nonce is derived from the plaintext, so that importing the same key again changes nothing in Git. */
export function seal(source: KeySource, plaintext: Buffer): string {
  const nonce = expand(source, ['seal-nonce', plaintext.toString('hex')], NONCE_LENGTH);
  const cipher = createCipheriv(CIPHER, expand(source, ['seal-key'], 32), nonce);
  return Buffer.concat([nonce, cipher.update(plaintext), cipher.final(), cipher.getAuthTag()]).toString('base64');
}

export function unseal(source: KeySource, sealed: string): Buffer {
  const bytes = Buffer.from(sealed, 'base64');
  const key = expand(source, ['seal-key'], 32);
  try {
    const decipher = createDecipheriv(CIPHER, key, bytes.subarray(0, NONCE_LENGTH), { authTagLength: TAG_LENGTH });
    decipher.setAuthTag(bytes.subarray(-TAG_LENGTH));
    return Buffer.concat([decipher.update(bytes.subarray(NONCE_LENGTH, -TAG_LENGTH)), decipher.final()]);
  } catch {
    return refuse(
      `an imported key does not decrypt under seed ${source.seed.id}: it was edited, or comes from another layout. Restore it from Git`,
    );
  }
}
