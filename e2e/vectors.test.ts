// C2SP's own known answers for det-keygen, read where they lie.
import { readFileSync } from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { type Curve, CURVES } from '../src/pki/curves.ts';
import { privateKeyDer } from '../src/pki/key.ts';
import { generateEcKey, generateRsaKey } from '../src/pki/keygen.ts';

// certplan has no use for this curve, but the vectors cover it.
const P224: Curve = {
  name: 'P-224',
  opensslName: 'secp224r1',
  oid: '1.3.132.0.33',
  bits: 224,
  prime: 2n ** 224n - 2n ** 96n + 1n,
  order: 0xffffffffffffffffffffffffffff16a2e0b8f03e13dd29455c5c2a3dn,
  hash: 'sha256',
};

const read = (name) => JSON.parse(readFileSync(new URL(`../../shared/vectors/det-keygen-${name}.json`, import.meta.url), 'utf8'));
const entries = [...read('ecdsa'), ...read('rsa')];

test('all the entries are there', () => assert.is(entries.length, 42));

for (const [index, { curve, bits, seed, private_key_pkcs8: expected }] of entries.entries()) {
  test(`entry ${index}: ${curve ?? `RSA-${bits}`}`, async () => {
    const bytes = Buffer.from(seed, 'base64');
    const named = [P224, ...CURVES].find((known) => `secp${known.bits}r1` === curve);
    const key = named ? generateEcKey(bytes, named) : await generateRsaKey(bytes, bits);
    assert.is(privateKeyDer(key).toString('base64'), expected);
  });
}

test.run();
