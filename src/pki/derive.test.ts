import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { issueLeaf, selfSign } from './certificate.ts';
import { deriveBytes, deriveKey, keyedCheck, newSalt, seal, unseal } from './derive.ts';
import { privateKeyDer, publicKeyId } from './key.ts';
import { formatSeed, newSeed, seedOf } from './keyring.ts';
import { currentWindow } from './window.ts';

const golden = JSON.parse(readFileSync(new URL('../../testdata/derivation.json', import.meta.url), 'utf8'));
const source = { seed: seedOf(Buffer.from(golden.seed.hex, 'hex')), salt: golden.salt };
const keys = await Promise.all(golden.keys.map(({ label }) => deriveKey(source, label)));

test('frozen: the id and the line of a seed', () => {
  assert.equal([source.seed.id, formatSeed(source.seed)], [golden.seed.id, golden.seed.line]);
});

for (const [index, { label, pkcs8Sha256, spkiSha256 }] of golden.keys.entries()) {
  test(`frozen: the ${label.algorithm} ${label.kind} key ${label.id}`, () => {
    assert.is(createHash('sha256').update(privateKeyDer(keys[index])).digest('hex'), pkcs8Sha256);
    assert.is(publicKeyId(keys[index].spki), spkiSha256);
    assert.is(keys[index].algorithm, label.algorithm);
  });
}

for (const { authority, leaf } of golden.certificates) {
  test(`frozen: an ${keys[authority.key].algorithm} CA and its ${leaf.usage} certificate`, () => {
    const key = keys[authority.key];
    const certificate = selfSign({ ...authority, key });
    const issued = issueLeaf({ ...golden.keys[leaf.key].label, ...leaf, key: keys[leaf.key], issuer: { certificate, key } });
    assert.is(certificate.der.toString('base64'), authority.der);
    assert.is(issued.der.toString('base64'), leaf.der);
  });
}

test('frozen: windows, at their edges and before the anchor', () => {
  for (const { anchor, lifetime, now, window } of golden.windows) assert.equal(currentWindow(anchor, lifetime, now), window);
});

test('frozen: keyed checks, derived bytes and seals', () => {
  for (const { purpose, text, check } of golden.checks) assert.is(keyedCheck(source, purpose, text), check);
  for (const { purpose, text, length, hex } of golden.bytes)
    assert.is(deriveBytes(source, purpose, text, length).toString('hex'), hex);
  for (const { plaintext, sealed } of golden.seals) {
    assert.is(seal(source, Buffer.from(plaintext)), sealed);
    assert.is(unseal(source, sealed).toString(), plaintext);
  }
});

test('each part of a label, and each boundary between parts, gives another key', async () => {
  const leaf = golden.keys[2].label;
  const changes = [
    {},
    { id: 'api/client' },
    { issuer: { id: 'main', generation: 2 } },
    { issuer: { id: 'etcd', generation: 1 } },
    { validity: { ...leaf.validity, start: 1 } },
    { validity: { ...leaf.validity, end: 1 } },
    ...[['ab'], ['a', 'b'], ['a,1:b'], ['a', 'b', 'c'], ['a', 'bc'], ['x'.repeat(5000)]].map(([commonName, ...groups]) => ({
      subject: { commonName, groups },
    })),
  ];
  const derived = await Promise.all([
    ...changes.map((change) => deriveKey(source, { ...leaf, ...change })),
    deriveKey({ ...source, salt: newSalt() }, leaf),
    deriveKey({ ...source, seed: newSeed() }, leaf),
  ]);
  assert.is(new Set(derived.map(({ spki }) => publicKeyId(spki))).size, derived.length);
});

test('a seal opens only unchanged, under its own seed and salt', () => {
  const sealed = seal(source, Buffer.from('secret'));
  const bytes = Buffer.from(sealed, 'base64');
  const flipped = [...bytes.keys()].map((at) => Buffer.from(bytes.with(at, bytes[at] ^ 1)));
  const cut = [...bytes.keys()].map((at) => bytes.subarray(0, at));
  for (const damaged of [...flipped, ...cut]) assert.throws(() => unseal(source, damaged.toString('base64')), /does not decrypt/);
  assert.throws(() => unseal({ ...source, salt: newSalt() }, sealed), /does not decrypt/);
  assert.throws(() => unseal({ ...source, seed: newSeed() }, sealed), /does not decrypt/);
});

test.run();
