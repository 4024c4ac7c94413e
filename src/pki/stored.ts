/** Keys and certificates as a layout's state records them. */
import type { Algorithm } from './algorithm.ts';
import { type KeySource, deriveKey, seal, unseal } from './derive.ts';
import { type PrivateKey, privateKeyDer, publicKeyId } from './key.ts';
import { type Certificate, parseCertificate } from './parse-certificate.ts';
import { parsePrivateKey } from './parse-key.ts';

interface StoredKey {
  id?: string;
  algorithm?: Algorithm;
  generation: number;
  imported?: { key?: string };
}

export function fingerprintOf(spki: Buffer): string {
  return publicKeyId(spki).slice(0, 32);
}

export function storeCertificates(certificates: readonly Certificate[]): string[] {
  return certificates.map(({ der }) => der.toString('base64'));
}

export function storedCertificates(stored: readonly string[] = []): Certificate[] {
  return stored.map((text) => parseCertificate(Buffer.from(text, 'base64')));
}

export function sealKey(source: KeySource, key: PrivateKey): string {
  return seal(source, privateKeyDer(key));
}

export function unsealKey(source: KeySource, sealed: string): PrivateKey {
  return parsePrivateKey(unseal(source, sealed));
}

/** Undefined for a CA that was imported without its key. */
export async function recordedKey(
  source: KeySource,
  kind: 'authority' | 'token',
  name: string,
  record: StoredKey,
): Promise<PrivateKey | undefined> {
  const { id = name, algorithm, generation, imported } = record;
  if (imported) return imported.key === undefined ? undefined : unsealKey(source, imported.key);
  return algorithm && deriveKey(source, { kind, id, algorithm, generation });
}
