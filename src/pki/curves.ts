import { createECDH, type ECDH } from 'node:crypto';
import type { Hash } from './oids.ts';

export interface Curve {
  name: string;
  opensslName: string;
  oid: string;
  bits: number;
  prime: bigint;
  order: bigint;
  hash: Hash;
}

export const P256: Curve = {
  name: 'P-256',
  opensslName: 'prime256v1',
  oid: '1.2.840.10045.3.1.7',
  bits: 256,
  prime: 2n ** 256n - 2n ** 224n + 2n ** 192n + 2n ** 96n - 1n,
  order: 0xffffffff00000000ffffffffffffffffbce6faada7179e84f3b9cac2fc632551n,
  hash: 'sha256',
};

export const P384: Curve = {
  name: 'P-384',
  opensslName: 'secp384r1',
  oid: '1.3.132.0.34',
  bits: 384,
  prime: 2n ** 384n - 2n ** 128n - 2n ** 96n + 2n ** 32n - 1n,
  order: 0xffffffffffffffffffffffffffffffffffffffffffffffffc7634d81f4372ddf581a0db248b0a77aecec196accc52973n,
  hash: 'sha384',
};

export const P521: Curve = {
  name: 'P-521',
  opensslName: 'secp521r1',
  oid: '1.3.132.0.35',
  bits: 521,
  prime: 2n ** 521n - 1n,
  order:
    0x01fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffa51868783bf2f966b7fcc0148f709a5d03bb5c9b8899c47aebb6fb71e91386409n,
  hash: 'sha512',
};

export const CURVES = [P256, P384, P521];

export function scalarLength({ bits }: Curve): number {
  return Math.ceil(bits / 8);
}

const multipliers = new Map<Curve, ECDH>();

/** The generator times the scalar, uncompressed. ECDH is Node's way to OpenSSL's arithmetic that needs no key import. */
export function publicPoint(curve: Curve, scalar: Buffer): Buffer {
  const multiplier = multipliers.get(curve) ?? createECDH(curve.opensslName);
  multipliers.set(curve, multiplier);
  multiplier.setPrivateKey(scalar);
  return multiplier.getPublicKey();
}
