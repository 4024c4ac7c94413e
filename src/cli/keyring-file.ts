/** Where seeds are read from, and where new ones are kept. */
import { mkdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { placedAt, refuse } from '../diagnostics.ts';
import type { Keyring } from '../lifecycle/state.ts';
import { type Seed, formatSeed, parseKeyring } from '../pki/keyring.ts';
import { readTextIfAny, withLines, withLock, writeAtomically } from './files.ts';

export function keyringPath(): string {
  const { CERTPLAN_SEED_FILE: file, XDG_CONFIG_HOME: home } = process.env;
  // Every message about the keyring names its path.
  if (file?.includes('certplan-seed-v')) refuse('CERTPLAN_SEED_FILE holds a seed and not a path; put the seed in CERTPLAN_SEED');
  return file || join(home || join(homedir(), '.config'), 'certplan', 'seeds');
}

export function keyringOf(text: string, origin: string): Keyring {
  return {
    origin,
    seeds: placedAt(
      () => ({ file: origin }),
      () => parseKeyring(text),
    ),
  };
}

/** Whether CERTPLAN_SEED stands in the keyring file's place. */
export function isKeyringInVariable(): boolean {
  return Boolean(process.env.CERTPLAN_SEED?.trim());
}

export function readKeyring(): Keyring {
  return isKeyringInVariable()
    ? keyringOf(process.env.CERTPLAN_SEED ?? '', 'CERTPLAN_SEED')
    : keyringOf(readTextIfAny(keyringPath()), keyringPath());
}

/** Adds seeds to the keyring file, and returns those that it did not have. */
export async function saveSeeds(seeds: readonly Seed[]): Promise<Seed[]> {
  const path = keyringPath();
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  return withLock(path, () => {
    const text = readTextIfAny(path);
    const known = keyringOf(text, path).seeds;
    const added = seeds.filter(({ id }) => !known.some((seed) => seed.id === id));
    if (added.length > 0) writeAtomically(path, withLines(text, added.map(formatSeed)), 0o600);
    return added;
  });
}

export function seedById({ seeds, origin }: Keyring, id: string): Seed {
  // What was typed is not repeated, since it may be a seed itself.
  return (
    seeds.find((seed) => seed.id === id.trim().toLowerCase()) ??
    refuse('has no seed of that id; `certplan seed list` shows its ids', { file: origin })
  );
}
