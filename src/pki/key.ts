import { createHash } from 'node:crypto';
import { refuse } from '../diagnostics.ts';
import { type Curve, publicPoint, scalarLength } from './curves.ts';
import { bits, encode, explicit, integer, type Node, NULL, octets, oid, sequence } from './der.ts';
import { toBytes } from './integers.ts';
import { OID } from './oids.ts';
import { formatPem } from './pem.ts';

/** In the order of PKCS#1, under the names of a JSON Web Key. */
export const RSA_FIELDS = ['n', 'e', 'd', 'p', 'q', 'dp', 'dq', 'qi'] as const;
export type RsaNumbers = Record<(typeof RSA_FIELDS)[number], bigint>;

interface KeyPair {
  /** As a layout spells it. An imported key may have one that a layout cannot ask for, such as ECDSA-P521. */
  algorithm: string;
  spki: Buffer;
  /** The content of the SPKI's bit string. */
  publicBits: Buffer;
}

export interface RsaKey extends KeyPair {
  type: 'rsa';
  numbers: RsaNumbers;
}

export interface EcKey extends KeyPair {
  type: 'ec';
  curve: Curve;
  scalar: Buffer;
}

export type PrivateKey = RsaKey | EcKey;
export type KeyEncoding = 'PKCS8' | 'PKCS1' | 'SEC1';

export const KEY_LABELS: Record<KeyEncoding, string> = { PKCS8: 'PRIVATE KEY', PKCS1: 'RSA PRIVATE KEY', SEC1: 'EC PRIVATE KEY' };

function keyAlgorithm(curve?: Curve): Node {
  return curve ? sequence(oid(OID.ecPublicKey), oid(curve.oid)) : sequence(oid(OID.rsaEncryption), NULL);
}

export function rsaKey(numbers: RsaNumbers): RsaKey {
  const publicBits = encode(sequence(integer(numbers.n), integer(numbers.e)));
  const spki = encode(sequence(keyAlgorithm(), bits(publicBits)));
  return { type: 'rsa', algorithm: `RSA-${numbers.n.toString(2).length}`, spki, publicBits, numbers };
}

export function ecKey(curve: Curve, secret: bigint): EcKey {
  const scalar = toBytes(secret, scalarLength(curve));
  const publicBits = publicPoint(curve, scalar);
  const spki = encode(sequence(keyAlgorithm(curve), bits(publicBits)));
  return { type: 'ec', algorithm: `ECDSA-P${curve.bits}`, spki, publicBits, curve, scalar };
}

function pkcs1({ numbers }: RsaKey): Buffer {
  return encode(sequence(integer(0n), ...RSA_FIELDS.map((field) => integer(numbers[field]))));
}

function sec1({ scalar, publicBits }: EcKey, ...parameters: Node[]): Buffer {
  return encode(sequence(integer(1n), octets(scalar), ...parameters, explicit(1, bits(publicBits))));
}

export function privateKeyDer(key: PrivateKey, encoding: KeyEncoding = 'PKCS8'): Buffer {
  if (encoding === 'PKCS8') {
    const [algorithm, inner] = key.type === 'rsa' ? [keyAlgorithm(), pkcs1(key)] : [keyAlgorithm(key.curve), sec1(key)];
    return encode(sequence(integer(0n), algorithm, octets(inner)));
  }
  if (encoding === 'PKCS1' && key.type === 'rsa') return pkcs1(key);
  if (encoding === 'SEC1' && key.type === 'ec') return sec1(key, explicit(0, oid(key.curve.oid)));
  return refuse(
    `an ${key.algorithm} key cannot be written as ${encoding}: use PKCS8 or ${key.type === 'rsa' ? 'PKCS1' : 'SEC1'}`,
  );
}

export function privateKeyPem(key: PrivateKey, encoding: KeyEncoding = 'PKCS8'): string {
  return formatPem(KEY_LABELS[encoding], privateKeyDer(key, encoding));
}

export function publicKeyPem(spki: Buffer): string {
  return formatPem('PUBLIC KEY', spki);
}

export function publicKeyId(spki: Buffer): string {
  return createHash('sha256').update(spki).digest('hex');
}
