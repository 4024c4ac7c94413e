/** Deterministic key generation, as specified by https://c2sp.org/det-keygen. */
import { advance } from '../progress.ts';
import { type Curve, P256, scalarLength } from './curves.ts';
import { byteStream } from './drbg.ts';
import { gcd, inverse, toInteger } from './integers.ts';
import { type EcKey, ecKey, type RsaKey, rsaKey } from './key.ts';
import { primesAmong } from './prime.ts';
import { takingTurns } from './turns.ts';

const STEP = 'deriving keys';
const PUBLIC_EXPONENT = 65537n;
/** Enough searches to fill Node's thread pool; more would only hold memory. */
const inTurn = takingTurns(4);

export function generateEcKey(seed: Buffer, curve: Curve): EcKey {
  const draw = byteStream(seed, Buffer.from(`det ECDSA key gen ${curve.name}`));
  const length = scalarLength(curve);
  const candidate = (): bigint => toInteger(draw(length)) >> BigInt(8 * length - curve.bits);
  let secret = candidate();
  if (curve === P256 && secret >= curve.order) secret = candidate();
  if (secret === 0n || secret >= curve.order) throw new Error(`det-keygen found no ${curve.name} key`);
  advance(STEP);
  return ecKey(curve, secret);
}

async function searchRsaKey(seed: Buffer, bits: number): Promise<RsaKey> {
  const draw = byteStream(seed, Buffer.concat([Buffer.from('det RSA key gen'), Buffer.of(bits >> 8, bits & 0xff)]));
  const fixedBits = (3n << BigInt(bits / 2 - 2)) | 7n;
  const nextPrime = primesAmong(() => {
    advance(STEP, 0);
    return toInteger(draw(bits / 16)) | fixedBits;
  }, bits / 2);
  for (;;) {
    const p = await nextPrime();
    const q = await nextPrime();
    const common = gcd(p - 1n, q - 1n);
    const d = inverse(PUBLIC_EXPONENT, ((p - 1n) * (q - 1n)) / common);
    const qi = inverse(q, p);
    if (common >= 1n << 32n || d === undefined || qi === undefined) continue;
    advance(STEP);
    return rsaKey({ n: p * q, e: PUBLIC_EXPONENT, d, p, q, dp: d % (p - 1n), dq: d % (q - 1n), qi });
  }
}

export function generateRsaKey(seed: Buffer, bits: number): Promise<RsaKey> {
  return inTurn(() => searchRsaKey(seed, bits));
}
