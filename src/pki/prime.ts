/**
 * Finds the primes in a stream of candidates. Which test is used never changes a key, only how long it takes.
 *
 * Node's `checkPrime` spends 64 rounds on each prime, more than the whole search for it. So the powers are taken by
 * OpenSSL's RSA public operation, with the candidate as the modulus.
 */
import {
  checkPrimeSync,
  constants,
  createHash,
  createPublicKey,
  type KeyObject,
  publicEncrypt,
  randomBytes,
  verify,
} from 'node:crypto';
import { promisify } from 'node:util';
import { encode, NULL, octets, oid, sequence } from './der.ts';
import { inverse, toBytes, toInteger } from './integers.ts';
import { HASH_OIDS } from './oids.ts';

/** Past this, one more division costs more than the powers that it saves. */
const SIEVE_LIMIT = 10_000;
/** The most that det-keygen suggests for any size. */
const MILLER_RABIN_ROUNDS = 5;
/** Candidates under test at once, so that a lone key also keeps two cores busy. */
const LOOKAHEAD = 3;
/** Above this, OpenSSL takes no long exponent. */
const LARGEST_MODULUS_BITS = 3072;
const NO_MESSAGE = Buffer.alloc(0);
const verifyInPool = promisify(verify);

/** Small primes whose product fits a number, so that one long division serves them all. */
interface Divisors {
  primes: number[];
  product: bigint;
}

let divisorGroups: Divisors[] | undefined;

function groupSmallPrimes(): Divisors[] {
  const groups: Divisors[] = [];
  const composite = new Uint8Array(SIEVE_LIMIT);
  for (let prime = 3; prime < SIEVE_LIMIT; prime += 2) {
    if (composite[prime]) continue;
    for (let multiple = prime * prime; multiple < SIEVE_LIMIT; multiple += prime) composite[multiple] = 1;
    const last = groups.at(-1);
    if (last && last.product * BigInt(prime) <= Number.MAX_SAFE_INTEGER) {
      last.primes.push(prime);
      last.product *= BigInt(prime);
    } else groups.push({ primes: [prime], product: BigInt(prime) });
  }
  return groups;
}

function hasSmallFactor(candidate: bigint): boolean {
  for (const { primes, product } of (divisorGroups ??= groupSmallPrimes())) {
    const remainder = Number(candidate % product);
    // A division and a floor are exact here, and several times faster than `%` on numbers this large.
    for (const prime of primes) if (Math.floor(remainder / prime) * prime === remainder) return true;
  }
  return false;
}

function powerKey(modulus: bigint, exponent: bigint): KeyObject {
  const [n, e] = [modulus, exponent].map((value) => toBytes(value).toString('base64url'));
  return createPublicKey({ format: 'jwk', key: { kty: 'RSA', n, e } });
}

/** What a PKCS#1 v1.5 signature of the empty message must give when raised to the public exponent. */
function paddedDigest(length: number): bigint {
  const digest = encode(sequence(sequence(oid(HASH_OIDS.sha256.alone), NULL), octets(createHash('sha256').digest())));
  return toInteger(Buffer.concat([Buffer.of(0, 1), Buffer.alloc(length - digest.length - 3, 0xff), Buffer.of(0), digest]));
}

/**
 * Fermat's test, put as a signature check because that is the one power that Node takes off the main thread.
 * If n is prime and de = 1 mod n - 1, then (base^d)^e = base mod n.
 */
function passesFermat(n: bigint, base: bigint, length: number): Promise<boolean> {
  let d = 1n;
  let e: bigint | undefined;
  while (e === undefined) e = inverse((d += 2n), n - 1n);
  return verifyInPool('sha256', NO_MESSAGE, powerKey(n, e), toBytes(base ** d % n, length));
}

/** For n = 3 mod 4, a round is a single power. */
function passesMillerRabin(n: bigint, length: number): boolean {
  const key = powerKey(n, n >> 1n);
  return Array.from({ length: MILLER_RABIN_ROUNDS }).every(() => {
    const base = 2n + (toInteger(randomBytes(length)) % (n - 3n));
    const power = toInteger(publicEncrypt({ key, padding: constants.RSA_NO_PADDING }, toBytes(base, length)));
    return power === 1n || power === n - 1n;
  });
}

/** Each call of the result gives the next prime, in the order drawn. Candidates have exactly `bits` bits and are 3 mod 4. */
export function primesAmong(draw: () => bigint, bits: number): () => Promise<bigint> {
  const length = bits / 8;
  const base = paddedDigest(length);
  const oversized = bits > LARGEST_MODULUS_BITS;
  const isPrime = (n: bigint): boolean => (oversized ? checkPrimeSync(n) : passesMillerRabin(n, length));
  const queue: { candidate: bigint; plausible: Promise<boolean> | boolean }[] = [];
  return async () => {
    // det-keygen's bound, which chance never reaches: it ends the search if the test itself is broken.
    for (let drawn = 0; drawn < 20 * bits;) {
      const next = queue.length === LOOKAHEAD ? queue.shift() : undefined;
      if (next) {
        if ((await next.plausible) && isPrime(next.candidate)) return next.candidate;
        continue;
      }
      const candidate = draw();
      drawn++;
      if (!hasSmallFactor(candidate)) queue.push({ candidate, plausible: oversized || passesFermat(candidate, base, length) });
    }
    throw new Error('det-keygen found no prime');
  };
}
