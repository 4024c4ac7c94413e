import { createPrivateKey, type KeyObject, sign as opensslSign } from 'node:crypto';
import { type Node, NULL, oid, sequence } from './der.ts';
import { signEcdsa } from './ecdsa.ts';
import { toBytes } from './integers.ts';
import { type PrivateKey, RSA_FIELDS, type RsaKey } from './key.ts';
import { HASH_OIDS } from './oids.ts';

const importedKeys = new WeakMap<RsaKey, KeyObject>();

function keyObject(key: RsaKey): KeyObject {
  const fields = RSA_FIELDS.map((field) => [field, toBytes(key.numbers[field]).toString('base64url')]);
  const imported =
    importedKeys.get(key) ?? createPrivateKey({ format: 'jwk', key: { kty: 'RSA', ...Object.fromEntries(fields) } });
  importedKeys.set(key, imported);
  return imported;
}

export function signatureAlgorithm(key: PrivateKey): Node {
  return key.type === 'rsa' ? sequence(oid(HASH_OIDS.sha256.rsa), NULL) : sequence(oid(HASH_OIDS[key.curve.hash].ec));
}

/** The same bytes every time. */
export function sign(key: PrivateKey, message: Buffer): Buffer {
  return key.type === 'rsa' ? opensslSign('sha256', message, keyObject(key)) : signEcdsa(key, message);
}
