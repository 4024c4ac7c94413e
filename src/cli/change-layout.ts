/** What the commands that write `spec.state` have in common. */
import type { Layout } from '../config/types.ts';
import { refuse } from '../diagnostics.ts';
import type { Resource } from '../krm/resource.ts';
import { rewriteFile } from '../krm/stream.ts';
import type { Change, Keyring } from '../lifecycle/state.ts';
import { type Seed, newSeed } from '../pki/keyring.ts';
import { readText, withLock, writeAtomically } from './files.ts';
import { isKeyringInVariable, keyringPath, readKeyring, saveSeeds, seedById } from './keyring-file.ts';
import { layoutIn, parseLayoutFile } from './layout-file.ts';
import { clock, tell } from './terminal.ts';

export const SEED_OPTION = { value: 'ID', help: 'Use this seed of the keyring, and make no new one' } as const;

export interface Context {
  layout: Layout;
  keyring: Keyring;
  /** The seed of --seed, or a new one, which is saved only if the command succeeds. */
  takeSeed(): Seed;
  now: number;
}

export interface Settings {
  seedId?: string;
  /** Gives the text to start from, in place of the file's. */
  read?(): string;
}

export interface Outcome extends Change {
  /** Further edits of the layout. */
  edit?(layout: Resource): void;
  /** Runs before anything is written. */
  prepare?(): void;
}

export async function changeLayout(
  file: string,
  { seedId, read }: Settings,
  change: (context: Context) => Promise<Outcome>,
): Promise<void> {
  const notes = await withLock(file, async () => {
    const text = read?.() ?? readText(file);
    const layout = parseLayoutFile(text, file);
    const keyring = readKeyring();
    let made: Seed | undefined;
    const takeSeed = (): Seed => {
      if (seedId !== undefined) return seedById(keyring, seedId);
      if (!isKeyringInVariable()) return (made ??= newSeed());
      const [only, second] = keyring.seeds;
      if (only && !second && !layout.spec.state) return only;
      return refuse(
        'CERTPLAN_SEED is set, and a new seed cannot be saved there; unset it, or choose one of its seeds with --seed ID',
      );
    };

    const { state, notes: told, edit, prepare } = await change({ layout, keyring, takeSeed, now: clock() });
    if (seedId !== undefined && ![state?.seed, state?.rotation?.other.seed].includes(seedById(keyring, seedId).id)) {
      refuse(
        'does not use that seed, and another seed means other keys; leave out --seed, or move to it with `certplan rotate --seed ID`',
        layout.place('state', 'seed'),
      );
    }
    const next = rewriteFile(text, file, (resources) => {
      const resource = layoutIn(resources, file);
      edit?.(resource);
      resource.write(['spec', 'state'], state);
    });
    parseLayoutFile(next, file);
    prepare?.();
    // The seed goes first: a command that is killed in between leaves a spare seed, and never a layout without its seed.
    if (made) await saveSeeds([made]);
    if (next !== text || read) writeAtomically(file, next);
    const backUp = made
      ? [
          `Saved new seed ${made.id} in ${keyringPath()}. Back it up (\`certplan seed export ${made.id}\`): the keys cannot be derived without it.`,
        ]
      : [];
    return [...backUp, ...told];
  });
  await tell(notes.map((note) => note.replaceAll(' FILE', () => ` ${file}`)));
}
