import { Refusal, error } from '../diagnostics.ts';
import { CURVES } from './curves.ts';
import * as der from './der.ts';
import { toInteger } from './integers.ts';
import { type EcKey, ecKey, type PrivateKey, RSA_FIELDS, type RsaKey, rsaKey, type RsaNumbers } from './key.ts';
import { OID } from './oids.ts';

const SMALLEST_MODULUS = 1n << 2047n;
const LARGEST_MODULUS = 1n << 16384n;

const UNSUPPORTED: Record<string, string> = {
  [OID.ed25519]: 'Ed25519',
  [OID.rsaPss]: 'RSA-PSS',
  '1.3.101.110': 'X25519',
  '1.3.101.111': 'X448',
  '1.3.101.113': 'Ed448',
  '1.2.840.10040.4.1': 'DSA',
  '1.3.132.0.10': 'secp256k1',
  '1.3.132.0.33': 'P-224',
};

/** A key that is whole but in the wrong form, as opposed to a damaged one. `type` is set when that is the obstacle. */
export class UnusableKey extends Refusal {
  constructor(
    message: string,
    readonly type?: string,
  ) {
    super([error(message)]);
  }
}

export function refuseKeyType(name: string): never {
  const supported = 'RSA keys of 2048 to 16384 bits, and ECDSA keys on P-256, P-384 and P-521';
  throw new UnusableKey(`${name} keys are not supported: certplan reads ${supported}`, name);
}

function refuseKeyOid(id: string): never {
  refuseKeyType(UNSUPPORTED[id] ?? `OID ${id}`);
}

function readPkcs1([, ...integers]: der.Node[]): RsaKey {
  if (integers.length > RSA_FIELDS.length) refuseKeyType('multi-prime RSA');
  const numbers = Object.fromEntries(
    RSA_FIELDS.map((field, index) => [field, toInteger(der.bytesOf(integers[index]))]),
  ) as RsaNumbers;
  const { n, e, d, p, q, dp, dq, qi } = numbers;
  const key = rsaKey(numbers);
  if (n < SMALLEST_MODULUS || n >= LARGEST_MODULUS) refuseKeyType(key.algorithm);
  const inverts = (exponent: bigint, prime: bigint): boolean =>
    exponent === d % (prime - 1n) && (exponent * e) % (prime - 1n) === 1n;
  return n === p * q && inverts(dp, p) && inverts(dq, q) && (qi * q) % p === 1n ? key : der.malformed();
}

function readSec1([, secret, ...optional]: der.Node[], parameters = der.itemsTagged(optional, 0)[0]): EcKey {
  if (der.isType(parameters, der.Type.SEQUENCE)) {
    throw new UnusableKey(
      'the key spells out its curve, which Go cannot read: name it with `openssl ec -in KEY -param_enc named_curve`',
    );
  }
  const id = der.oidOf(parameters);
  const key = ecKey(CURVES.find(({ oid }) => oid === id) ?? refuseKeyOid(id), toInteger(der.bytesOf(secret)));
  // Any number is a valid secret, so only the stored point can show damage. Its x is there even if it is compressed.
  const [[curve], [point]] = [der.itemsTagged(optional, 0), der.itemsTagged(optional, 1)];
  // Nor may damage to its tag hide the point.
  if (optional.length !== [curve, point].filter(Boolean).length || der.isType(curve, der.Type.BITSTRING)) der.malformed();
  const x = (bytes: Buffer): Buffer => bytes.subarray(1, 1 + key.scalar.length);
  return !point || x(der.bitsOf(point)).equals(x(key.publicBits)) ? key : der.malformed();
}

function readPkcs8([, algorithm, content]: der.Node[]): PrivateKey {
  const [type, parameters] = der.itemsOf(algorithm);
  const id = der.oidOf(type);
  if (id !== OID.rsaEncryption && id !== OID.ecPublicKey) refuseKeyOid(id);
  const fields = der.itemsOf(der.decode(der.bytesOf(content)));
  return id === OID.rsaEncryption ? readPkcs1(fields) : readSec1(fields, parameters);
}

/** Like Go's crypto/tls, this goes by the structure and not by the PEM label. */
export function parsePrivateKey(bytes: Buffer): PrivateKey {
  return der.reading('private key', () => {
    const fields = der.itemsOf(der.decode(bytes));
    if (der.isType(fields[1], der.Type.SEQUENCE)) return readPkcs8(fields);
    return der.isType(fields[1], der.Type.OCTETSTRING) ? readSec1(fields) : readPkcs1(fields);
  });
}

/** Checks the shape of a SubjectPublicKeyInfo. */
export function parsePublicKey(bytes: Buffer): Buffer {
  return der.reading('public key', () => {
    const [algorithm, key] = der.itemsOf(der.decode(bytes));
    return der.oidOf(der.itemsOf(algorithm)[0]) && der.bitsOf(key).length > 0 ? bytes : der.malformed();
  });
}
