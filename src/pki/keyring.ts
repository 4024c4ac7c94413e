import { createHash, randomBytes } from 'node:crypto';
import { type Diagnostic, error, refuseOnErrors } from '../diagnostics.ts';

export interface Seed {
  /** Public and one-way. It starts with a letter, so YAML never reads it as a number. */
  id: string;
  bytes: Buffer;
}

const PREFIX = 'certplan-seed-v1-';
const SEED_DIGITS = 64;
const CHECKSUM_DIGITS = 8;
const DIGITS = SEED_DIGITS + CHECKSUM_DIGITS;
/** A word with a seed's prefix, or one that has lost the prefix but has a seed's digits. */
const SEED_LIKE = new RegExp(`certplan-seed-v\\d+-[a-z0-9]*|(?<![a-f0-9])[a-f0-9]{${DIGITS}}(?![a-f0-9])`, 'g');

function fingerprint(purpose: string, bytes: Buffer, digits: number): string {
  return createHash('sha256').update(`certplan/v1/${purpose}`).update(bytes).digest('hex').slice(0, digits);
}

export function seedOf(bytes: Buffer): Seed {
  return { id: `s${fingerprint('seed-id', bytes, 12)}`, bytes };
}

export function newSeed(): Seed {
  return seedOf(randomBytes(SEED_DIGITS / 2));
}

export function formatSeed({ bytes }: Seed): string {
  return PREFIX + bytes.toString('hex') + fingerprint('seed-checksum', bytes, CHECKSUM_DIGITS);
}

/** The seed, or what is wrong with it. */
function parseSeed(word: string): Seed | string {
  if (!word.startsWith(PREFIX)) return `it does not start with ${PREFIX}`;
  const digits = word.slice(PREFIX.length);
  if (digits.length < DIGITS) return `it is cut short or split, with ${digits.length} of its ${DIGITS} digits`;
  if (digits.length > DIGITS) return `it has ${digits.length} digits instead of ${DIGITS}`;
  const seed = seedOf(Buffer.from(digits.slice(0, SEED_DIGITS), 'hex'));
  return formatSeed(seed) === word ? seed : 'its checksum does not match, so it has a typo';
}

/** Finds the seeds wherever they stand, since they are pasted from chats, shells and CI settings. */
export function parseKeyring(text: string): Seed[] {
  const seeds = new Map<string, Seed>();
  const problems: Diagnostic[] = [];
  for (const [index, line] of text.split(/\r\n?|\n/).entries()) {
    if (line.trimStart().startsWith('#')) continue;
    for (const word of line.toLowerCase().match(SEED_LIKE) ?? []) {
      const seed = parseSeed(word);
      if (typeof seed !== 'string') seeds.set(word, seed);
      else problems.push(error(`the seed on line ${index + 1} is damaged: ${seed}. Copy it again from \`certplan seed export\``));
    }
  }
  refuseOnErrors(problems);
  return [...seeds.values()];
}
