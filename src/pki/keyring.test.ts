import fc from 'fast-check';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { formatSeed, newSeed, parseKeyring, seedOf } from './keyring.ts';
import { refusalOf } from './openssl.fixture.ts';
import { forAll } from '../testing/fuzz.ts';

const [first, second] = [seedOf(Buffer.alloc(32, 'first')), seedOf(Buffer.alloc(32, 'second'))];
const [a, b] = [first, second].map(formatSeed);

test('a new seed is random, and reads back from its line', () => {
  const seed = newSeed();
  assert.equal(parseKeyring(formatSeed(seed)), [seed]);
  assert.is.not(seed.id, newSeed().id);
  assert.match(seed.id, /^s[0-9a-f]{12}$/);
  assert.not.match(formatSeed(seed), /[=\s]/);
});

for (const [name, text] of Object.entries({
  'a byte order mark and CRLF': `\uFEFF${a}\r\n${b}\r\n`,
  'stray spaces': `\n \t${a} \u00a0\n\n  ${b}`,
  comments: `\uFEFF# ${formatSeed(newSeed())}\n${a} # prod\n  # certplan-seed-v1-old\n${b}`,
  'text before it': `Here is the seed for commit ${'ab'.repeat(32)}:\nexport CERTPLAN_SEED="${a}"\nand #2 is \`${b}\`.`,
  'its lines folded into one': `${a} ${b}`,
  'capitals and repeats': `${a.toUpperCase()}\n${b}\n${a}`,
})) {
  test(`reads a keyring with ${name}`, () => assert.equal(parseKeyring(text), [first, second]));
}

test('text with no seed is an empty keyring', () => assert.equal(parseKeyring('# nothing yet\n'), []));

test('damage is named, with its line', () => {
  for (const [damaged, cause] of [
    [b.slice(0, -1), /cut short/],
    [`${b.slice(0, 50)}\n${b.slice(50)}`, /cut short or split/],
    [`${b}0`, /73 digits/],
    [b.replace('7365', '7366'), /typo/],
    [b.replace('7365', '73o5'), /typo/],
    [b.slice(3), /does not start with/],
    [b.replace('v1', 'v2'), /does not start with/],
  ]) {
    const message = refusalOf(() => parseKeyring(`${a}\r\n\r\n${damaged}`));
    assert.match(message, cause);
    assert.match(message, 'line 3');
  }
});

test('no edit gives another seed, loses it silently, or gets it echoed', async () => {
  const edits = fc.tuple(fc.nat(a.length), fc.nat(3), fc.string({ unit: fc.constantFrom(...'0af9xZ- \n=é'), maxLength: 2 }));
  await forAll(
    edits,
    ([at, removed, inserted]) => {
      // An edit across the last dash can leave neither a prefix nor a run of digits to recognise.
      fc.pre(at < 13 || at > 17);
      const message = refusalOf(() => assert.equal(parseKeyring(a.slice(0, at) + inserted + a.slice(at + removed)), [first]));
      assert.not.match(message, /[0-9a-f]{6}/);
    },
    3000,
  );
});

test.run();
