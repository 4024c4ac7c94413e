import { createPrivateKey, type KeyObject, sign as opensslSign } from 'node:crypto';
import { p256, p384, p521 } from '@noble/curves/nist.js';
import { type Node, NULL, oid, sequence } from './der.ts';
import { toBytes } from './integers.ts';
import { type PrivateKey, RSA_FIELDS, type RsaKey } from './key.ts';
import { HASH_OIDS } from './oids.ts';

const SIGNERS = { sha256: p256, sha384: p384, sha512: p521 };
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

/** The same bytes every time: PKCS#1 v1.5 for RSA, and RFC 6979 with `s` left as it comes for ECDSA. */
export function sign(key: PrivateKey, message: Buffer): Buffer {
  if (key.type === 'rsa') return opensslSign('sha256', message, keyObject(key));
  return Buffer.from(SIGNERS[key.curve.hash].sign(message, key.scalar, { lowS: false, format: 'der' }));
}
