import { checkPrimeSync, generatePrimeSync } from 'node:crypto';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { primesAmong } from './prime.ts';

const BITS = 512;
const FIRST = (3n << 510n) - 1n;

test('finds exactly the primes that OpenSSL finds, in order', async () => {
  const expected = [];
  for (let candidate = FIRST + 8n; expected.length < 20; candidate += 8n) if (checkPrimeSync(candidate)) expected.push(candidate);
  let last = FIRST;
  const nextPrime = primesAmong(() => (last += 8n), BITS);
  for (const prime of expected) assert.is(await nextPrime(), prime);
});

test("passes over a Carmichael number, which Fermat's test takes for a prime", async () => {
  const factors = [2n, 6n, 10n].map((multiple) => multiple * 465021480449980381180779895245664577900240363869221n + 1n);
  const carmichael = factors.reduce((product, factor) => product * factor);
  assert.ok(factors.every((factor) => checkPrimeSync(factor) && (carmichael - 1n) % (factor - 1n) === 0n));
  assert.equal([carmichael.toString(2).length, carmichael % 4n], [BITS, 3n]);
  const prime = generatePrimeSync(BITS, { bigint: true, add: 4n, rem: 3n });
  // This is the worst case for random bases, which it survives once in 1,024 times: so take the majority.
  const found = await Promise.all(
    Array.from({ length: 9 }, () => {
      const candidates = [carmichael];
      return primesAmong(() => candidates.pop() ?? prime, BITS)();
    }),
  );
  assert.ok(found.filter((number) => number === prime).length > 4);
});

test('gives up on a stream with no prime', async () => {
  assert.match(await primesAmong(() => (1n << 512n) - 1n, BITS)().catch(String), /found no prime/);
});

test.run();
