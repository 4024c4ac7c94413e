/** Seals `spec.state` with a keyed check, and verifies it before any key is derived. */
import { RESTORE_STATE } from '../config/layout.ts';
import type { KeyRecord, KeySet, Layout, State } from '../config/types.ts';
import { refuse } from '../diagnostics.ts';
import { type KeySource, keyedCheck } from '../pki/derive.ts';
import type { Seed } from '../pki/keyring.ts';
import { fingerprintOf, recordedKey } from '../pki/stored.ts';
import { type Plan, type PlannedKey, TOKEN, plannedKeys } from '../plan/plan.ts';
import { formatTime } from '../config/time.ts';
import { kindOf, trustedSets } from '../plan/schedule.ts';

export interface Keyring {
  seeds: readonly Seed[];
  /** Where the seeds came from, for messages. */
  origin: string;
}

export type Draft = Omit<State, 'check'>;
export type Records = Record<string, KeyRecord>;

/** What a command does to a layout. */
export interface Change {
  state: State | undefined;
  /** What to tell the user, a paragraph each. */
  notes: string[];
}

const NEW_KEYS = '`certplan init --new-keys` makes new ones, which no running pod trusts';

/** JSON with sorted keys, and with no member that is absent or an empty map. */
function canonical(value: unknown): unknown {
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map(canonical);
  const entries = Object.entries(value).map(([key, item]) => [key, canonical(item)] as const);
  const present = entries.filter(([, item]) => item !== undefined).sort(([a], [b]) => (a < b ? -1 : 1));
  return present.length > 0 ? new Map(present) : undefined;
}

function serialise(value: unknown): string {
  if (value instanceof Map) return `{${[...value].map(([key, item]) => `${JSON.stringify(key)}:${serialise(item)}`).join(',')}}`;
  return Array.isArray(value) ? `[${value.map(serialise).join(',')}]` : JSON.stringify(value);
}

function checkOf(draft: Draft, seed: Seed): string {
  return keyedCheck({ seed, salt: draft.salt }, 'state', serialise(canonical({ ...draft, check: undefined })));
}

export function sealState(draft: Draft, seed: Seed): State {
  const present = Object.entries(draft).filter(([key, value]) => key !== 'check' && canonical(value) !== undefined);
  return { ...(Object.fromEntries(present) as Draft), check: checkOf(draft, seed) };
}

export function isIntact(state: State, seed: Seed): boolean {
  return state.check === checkOf(state, seed);
}

export function findSeed(layout: Layout, { seeds, origin }: Keyring, id: string): Seed {
  const seed = seeds.find((candidate) => candidate.id === id);
  if (seed) return seed;
  const found =
    seeds.length === 0
      ? 'no seed'
      : `only ${seeds
          .slice(0, 5)
          .map((other) => other.id)
          .join(', ')}${seeds.length > 5 ? ', ...' : ''}`;
  return refuse(
    `needs seed ${id}, and ${origin} has ${found}. To keep the keys, have its holder run \`certplan seed export ${id}\`, and pass that to ` +
      `\`certplan seed add\` or CERTPLAN_SEED. If it is lost, \`certplan import --new-keys\` adopts the running keys, and ${NEW_KEYS}`,
    layout.place('state', ...(id === layout.spec.state?.seed ? [] : ['rotation', 'other']), 'seed'),
  );
}

/** The authorities and the token key of a set, by name. */
export function recordsOf({ authorities, token }: Omit<KeySet, 'seed'>): Records {
  return { ...authorities, ...(token && { [TOKEN]: token }) };
}

export function withRecords(records: Records): Omit<KeySet, 'seed'> {
  const { [TOKEN]: token, ...authorities } = records;
  return { authorities: Object.keys(authorities).length > 0 ? authorities : undefined, token };
}

export async function newRecords(
  source: KeySource,
  keys: readonly PlannedKey[],
  generation: number,
  now: number,
  idOf?: (name: string) => string,
): Promise<Records> {
  const records = keys.map(async ({ name, algorithm, commonName }) => {
    const record = { id: idOf?.(name), algorithm, commonName, generation, since: formatTime(now) };
    const key = await recordedKey(source, kindOf(name), name, record);
    return [name, { ...record, fingerprint: fingerprintOf(key?.spki as Buffer) }] as const;
  });
  return Object.fromEntries(await Promise.all(records));
}

export function compareKeys(state: State, plan: Plan): { added: PlannedKey[]; removed: string[] } {
  const planned = plannedKeys(plan);
  const recorded = Object.entries(recordsOf(state)).flatMap(([name, { unused }]) => (unused ? [] : [name]));
  return {
    added: planned.filter(({ name }) => !recorded.includes(name)),
    removed: recorded.filter((name) => !planned.some((key) => key.name === name)),
  };
}

/** The ids of the seeds that a render needs. */
export function seedsNeeded(state: State): string[] {
  return [...new Set(trustedSets(state).map(({ seed }) => seed))];
}

/** No command may bless a stage that was typed in: it would skip a step, or drop the new keys in place of the old. */
export function refuseEditedStage(layout: Layout, state: State, seed: Seed): void {
  const { rotation } = state;
  if (!rotation) return;
  const place = layout.place('state', 'rotation', 'stage');
  const commands = 'Only `certplan rotate` with --from, --force or --back changes it';
  const sealed = ([1, 2, 3] as const).find((stage) => isIntact({ ...state, rotation: { ...rotation, stage } }, seed));
  if (sealed !== undefined && sealed !== rotation.stage)
    refuse(`was edited by hand; set it back to ${sealed}. ${commands}`, place);
  const signsWithOld = Object.values(recordsOf(rotation.other)).some(({ generation }) => generation === state.generation);
  if (sealed === undefined && signsWithOld !== (rotation.stage === 1))
    refuse(`does not fit the keys that sign; restore spec.state from Git. ${commands}`, place);
}

/** Refuses a state that is not this layout's as a command wrote it. Returns its seed. */
export function verifyOwner(layout: Layout, state: State, keyring: Keyring): Seed {
  const seed = findSeed(layout, keyring, state.seed);
  if (!isIntact(state, seed)) {
    refuseEditedStage(layout, state, seed);
    const keep = '`certplan init --keep-keys` accepts it if it still gives the same keys';
    refuse(`does not match its check, so it was edited by hand or merged. ${RESTORE_STATE}; ${keep}`, layout.place('state'));
  }
  if (state.name !== layout.id) {
    const keep = 'If it was renamed, `certplan init --keep-keys` keeps its keys';
    refuse(
      `belongs to layout ${state.name}, and this is ${layout.id}. ${keep}; for another environment, ${NEW_KEYS}`,
      layout.place('state', 'name'),
    );
  }
  return seed;
}

export function refuseChangedKeys(layout: Layout, { added, removed }: ReturnType<typeof compareKeys>): never {
  const changes = [
    ...(added.length > 0 ? [`has no key for ${added.map(({ name }) => name).join(', ')}`] : []),
    ...(removed.length > 0 ? [`records ${removed.join(', ')}, which the layout no longer uses`] : []),
  ];
  return refuse(
    `${changes.join(', and ')}. \`certplan init --keep-keys\` records the change and keeps every key; ${NEW_KEYS}`,
    layout.place('state', 'authorities'),
  );
}

export interface OpenState {
  state: State;
  seeds: Map<string, Seed>;
}

function checkedState(layout: Layout, plan: Plan, verify: (state: State) => Seed[]): OpenState | undefined {
  const { state, validity } = layout.spec;
  if (plannedKeys(plan).length === 0 && !state?.retained) return undefined;
  if (!state) {
    refuse(
      'is missing. For a new layout run `certplan init` on it; for one that is in use, restore spec.state from Git to keep its keys',
      layout.place('state'),
    );
  }
  const seeds = verify(state);
  const difference = compareKeys(state, plan);
  if (difference.added.length + difference.removed.length > 0) refuseChangedKeys(layout, difference);
  // Without the time of the switch, a render could go back to certificates that had been retired.
  if ((validity?.renewal === 'manual') !== (state.held !== undefined)) {
    refuse('has changed; record that with `certplan init`, which changes no key', layout.place('validity', 'renewal'));
  }
  return { state, seeds: new Map(seeds.map((seed) => [seed.id, seed])) };
}

/** The verified state and its seeds. The keyring is not read for a plan that generates no key. */
export function openState(layout: Layout, plan: Plan, readKeyring: () => Keyring): OpenState | undefined {
  return checkedState(layout, plan, (state) => {
    const keyring = readKeyring();
    verifyOwner(layout, state, keyring);
    return seedsNeeded(state).map((id) => findSeed(layout, keyring, id));
  });
}

/** As `openState`, for a reader who derives no key and may not have the seed. Without it, the state is taken on trust. */
export function peekState(layout: Layout, plan: Plan, readKeyring: () => Keyring): OpenState | undefined {
  return checkedState(layout, plan, (state) => {
    const keyring = readKeyring();
    return keyring.seeds.some(({ id }) => id === state.seed) ? [verifyOwner(layout, state, keyring)] : [];
  });
}

/** As `openState`, for commands that have nothing to do without keys. */
export function requireState(layout: Layout, plan: Plan, keyring: Keyring): OpenState & { seed: Seed } {
  const open = openState(layout, plan, () => keyring);
  if (!open) refuse('generates no key, so its certificates are for its providers to renew and replace', layout.place('provider'));
  return { ...open, seed: open.seeds.get(open.state.seed) as Seed };
}
