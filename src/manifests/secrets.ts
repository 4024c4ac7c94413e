import type { Resource } from '../krm/resource.ts';
import { readShaped, textEntries, typeOf } from './shape.ts';

export function isSecret(resource: Resource): boolean {
  return typeOf(resource) === 'Secret';
}

export function isEncrypted(secret: Resource): boolean {
  return secret.read(['sops']) !== undefined;
}

export function isPlaintextSecret(resource: Resource): boolean {
  return isSecret(resource) && !isEncrypted(resource);
}

export function secretType(secret: Resource): string {
  return readShaped<string>(secret, ['type'], 'text') || 'Opaque';
}

/** The bytes of a base64 field, or undefined when the API server would not take it. */
export function decodeBase64(encoded: string): Buffer | undefined {
  const compact = encoded.replace(/[\r\n]/g, '');
  return compact.length % 4 === 0 && /^[A-Za-z0-9+/]*={0,2}$/.test(compact) ? Buffer.from(compact, 'base64') : undefined;
}

/** A Secret's files as text, `stringData` over `data`. A file whose base64 is broken is undefined. */
export function secretFiles(secret: Resource): Map<string, string | undefined> {
  return new Map([
    ...textEntries(secret, 'data').map(([key, value]) => [key, decodeBase64(value)?.toString()] as const),
    ...textEntries(secret, 'stringData'),
  ]);
}
