import { createHash, createHmac } from 'node:crypto';
import { ecdsa, type ECDSA, weierstrass } from '@noble/curves/abstract/weierstrass.js';
import { sha256, sha384, sha512 } from '@noble/hashes/sha2.js';
import { type Curve, publicPoint, scalarLength } from './curves.ts';
import { toBytes, toInteger } from './integers.ts';
import type { EcKey } from './key.ts';

const HASHES = { sha256, sha384, sha512 };
const signers = new Map<Curve, ECDSA>();

function timesGenerator(curve: Curve, scalar: bigint): { x: bigint; y: bigint } {
  const length = scalarLength(curve);
  const point = publicPoint(curve, toBytes(scalar, length));
  return { x: toInteger(point.subarray(1, -length)), y: toInteger(point.subarray(-length)) };
}

/**
 * noble's signer, with OpenSSL under it for the hashing and for the one multiplication of the generator. In a cold
 * process, noble's ready-made curves and its own arithmetic take as long as all the rest of a render.
 */
function createSigner(curve: Curve): ECDSA {
  const { prime: p, order: n } = curve;
  const { x: Gx, y: Gy } = timesGenerator(curve, 1n);
  // Every NIST curve is y² = x³ - 3x + b, so the generator gives b.
  const b = (((Gy ** 2n - Gx ** 3n + 3n * Gx) % p) + p) % p;
  const Point = weierstrass({ p, n, h: 1n, a: p - 3n, b, Gx, Gy });
  class OpensslPoint extends Point {
    static override BASE = Object.create(Point.BASE, {
      multiply: { value: (scalar: bigint) => Point.fromAffine(timesGenerator(curve, scalar)) },
    });
  }
  return ecdsa(OpensslPoint, HASHES[curve.hash], {
    hmac: (key, message) => createHmac(curve.hash, key).update(message).digest(),
  });
}

/** RFC 6979, with `s` left as it comes. */
export function signEcdsa({ curve, scalar }: EcKey, message: Buffer): Buffer {
  const signer = signers.get(curve) ?? createSigner(curve);
  signers.set(curve, signer);
  const digest = createHash(curve.hash).update(message).digest();
  return Buffer.from(signer.sign(digest, scalar, { prehash: false, lowS: false, format: 'der' }));
}
