import { p256, p384, p521 } from '@noble/curves/nist.js';
import fc from 'fast-check';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { P256, P384, P521 } from './curves.ts';
import { bytesOf, decode, itemsOf } from './der.ts';
import { signEcdsa } from './ecdsa.ts';
import { toInteger } from './integers.ts';
import { ecKey } from './key.ts';

const RFC_6979 = [
  {
    section: 'A.2.5',
    key: ecKey(P256, 0xc9afa9d845ba75166b5c215767b1d6934e50c3db36e89b127b8a622b120f6721n),
    signatures: {
      sample: [
        0xefd48b2aacb6a8fd1140dd9cd45e81d69d2c877b56aaf991c34d0ea84eaf3716n,
        0xf7cb1c942d657c41d436c7a1b6e29f65f3e900dbb9aff4064dc4ab2f843acda8n,
      ],
      test: [
        0xf1abb023518351cd71d881567b1ea663ed3efcf6c5132b354f28d3b0b7d38367n,
        0x019f4113742a2b14bd25926b49c649155f267e60d3814b4c0cc84250e46f0083n,
      ],
    },
  },
  {
    section: 'A.2.6',
    key: ecKey(P384, 0x6b9d3dad2e1b8c1c05b19875b6659f4de23c3b667bf297ba9aa47740787137d896d5724e4c70a825f872c9ea60d2edf5n),
    signatures: {
      sample: [
        0x94edbb92a5ecb8aad4736e56c691916b3f88140666ce9fa73d64c4ea95ad133c81a648152e44acf96e36dd1e80fabe46n,
        0x99ef4aeb15f178cea1fe40db2603138f130e740a19624526203b6351d0a3a94fa329c145786e679e7b82c71a38628ac8n,
      ],
      test: [
        0x8203b63d3c853e8d77227fb377bcf7b7b772e97892a80f36ab775d509d7a5feb0542a7f0812998da8f1dd3ca3cf023dbn,
        0xddd0760448d42d8a43af45af836fce4de8be06b485e9b61b827c2f13173923e06a739f040649a667bf3b828246baa5a5n,
      ],
    },
  },
];

for (const { section, key, signatures } of RFC_6979) {
  for (const [message, expected] of Object.entries(signatures)) {
    test(`RFC 6979 ${section}: ${key.algorithm} signs "${message}"`, () => {
      assert.equal(
        itemsOf(decode(signEcdsa(key, Buffer.from(message))))
          .map(bytesOf)
          .map(toInteger),
        expected,
      );
    });
  }
}

for (const [curve, reference] of [
  [P256, p256],
  [P384, p384],
  [P521, p521],
]) {
  test(`${curve.name} signs as noble does with its own arithmetic`, () => {
    const property = fc.property(fc.bigInt(1n, curve.order - 1n), fc.uint8Array(), (secret, message) => {
      const key = ecKey(curve, secret);
      return signEcdsa(key, Buffer.from(message)).equals(reference.sign(message, key.scalar, { lowS: false, format: 'der' }));
    });
    fc.assert(property, { seed: 1, numRuns: 20 });
  });
}

test.run();
