/** Deterministic key generation, as specified by https://c2sp.org/det-keygen. */
import { createHmac } from 'node:crypto';
import { type Curve, P256, scalarLength } from './curves.ts';
import { gcd, inverse, toInteger } from './integers.ts';
import { type EcKey, ecKey, type RsaKey, rsaKey } from './key.ts';
import { isPrime } from './prime.ts';

type Draw = (length: number) => Buffer;

const ZERO = Buffer.of(0);
const PUBLIC_EXPONENT = 65537n;

/** HMAC_DRBG with SHA-256. */
function byteStream(seed: Buffer, label: Buffer): Draw {
  let key: Buffer = Buffer.alloc(32, 0);
  let value: Buffer = Buffer.alloc(32, 1);
  const mac = (message: Buffer): Buffer => createHmac('sha256', key).update(message).digest();
  const update = (...input: Buffer[]): void => {
    key = mac(Buffer.concat([value, ...input]));
    value = mac(value);
  };
  update(ZERO, seed, label);
  update(Buffer.of(1), seed, label);
  return (length) => {
    const blocks = Array.from({ length: Math.ceil(length / 32) }, () => (value = mac(value)));
    update(ZERO);
    return Buffer.concat(blocks, length);
  };
}

export function generateEcKey(seed: Buffer, curve: Curve): EcKey {
  const draw = byteStream(seed, Buffer.from(`det ECDSA key gen ${curve.name}`));
  const length = scalarLength(curve);
  const candidate = (): bigint => toInteger(draw(length)) >> BigInt(8 * length - curve.bits);
  let secret = candidate();
  if (curve === P256 && secret >= curve.order) secret = candidate();
  if (secret === 0n || secret >= curve.order) throw new Error(`det-keygen found no ${curve.name} key`);
  return ecKey(curve, secret);
}

async function nextPrime(draw: Draw, bits: number): Promise<bigint> {
  const fixedBits = (3n << BigInt(bits - 2)) | 7n;
  for (;;) {
    const candidate = toInteger(draw(bits / 8)) | fixedBits;
    if (await isPrime(candidate)) return candidate;
  }
}

export async function generateRsaKey(seed: Buffer, bits: number): Promise<RsaKey> {
  const draw = byteStream(seed, Buffer.concat([Buffer.from('det RSA key gen'), Buffer.of(bits >> 8, bits & 0xff)]));
  for (;;) {
    const p = await nextPrime(draw, bits / 2);
    const q = await nextPrime(draw, bits / 2);
    const common = gcd(p - 1n, q - 1n);
    const d = inverse(PUBLIC_EXPONENT, ((p - 1n) * (q - 1n)) / common);
    const qi = inverse(q, p);
    if (common >= 1n << 32n || d === undefined || qi === undefined) continue;
    return rsaKey({ n: p * q, e: PUBLIC_EXPONENT, d, p, q, dp: d % (p - 1n), dq: d % (q - 1n), qi });
  }
}
