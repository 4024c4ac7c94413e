/** `rotate`: trust both, sign with the new, drop the old. The keys that sign are always the state's own, and the others are `rotation.other`. */
import { formatTime } from '../config/time.ts';
import type { Layout, State } from '../config/types.ts';
import { suggestion } from '../config/validate.ts';
import { refuse } from '../diagnostics.ts';
import type { Seed } from '../pki/keyring.ts';
import { plannedKeys } from '../plan/plan.ts';
import { isRotating } from '../plan/schedule.ts';
import { isMoving, planFor, refuseWithoutOverlap } from '../profiles/index.ts';
import { type Draft, type Keyring, findSeed, newRecords, recordsOf, requireState, sealState, withRecords } from './state.ts';

type Rotation = NonNullable<State['rotation']>;

export interface StartRequest {
  layout: Layout;
  keyring: Keyring;
  /** The authorities to rotate under the same seed. None means all, and the token key, under a new one. */
  only: readonly string[];
  takeSeed(): Seed;
  now: number;
}

export async function startRotation({ layout, keyring, only, takeSeed, now }: StartRequest): Promise<State> {
  const plan = planFor(layout);
  const { state, seed } = requireState(layout, plan, keyring);
  if (isRotating(state)) {
    refuse(
      `is at stage ${state.rotation?.stage} of 3, and another cannot start. Advance it with --from DUMP (or --force), or return a stage with --back`,
      layout.place('state', 'rotation'),
    );
  }
  if (isMoving(layout) || state.retained) {
    const what = isMoving(layout) ? `a move from the ${state.layout} layout` : 'an adoption';
    refuse(
      `${what} has not ended; once every pod has restarted, end it with \`certplan init\`, and then rotate`,
      layout.place('state'),
    );
  }
  refuseWithoutOverlap(layout);
  const planned = plannedKeys(plan);
  const names = planned.map(({ name }) => name);
  for (const name of only)
    if (!names.includes(name)) refuse(`has no authority ${name}; ${suggestion(name, names)}`, layout.place('authorities'));

  const nextSeed = only.length > 0 ? seed : takeSeed();
  if (only.length === 0 && nextSeed.id === seed.id)
    refuse(`already uses seed ${seed.id}; a whole rotation needs another`, layout.place('state', 'seed'));
  const generation = state.generation + 1;
  const rotated = planned.filter(({ name }) => only.length === 0 || only.includes(name));
  // A revert in Git takes the generation back too, and the next attempt must not repeat the keys of the abandoned one.
  const idOf = (name: string): string => `${name}@${formatTime(now)}`;
  const next = await newRecords({ seed: nextSeed, salt: state.salt }, rotated, generation, now, idOf);
  // The records of unused authorities cannot follow to a new seed.
  const current = Object.entries(recordsOf(state)).filter(([, { unused }]) => only.length > 0 || !unused);
  const rotation: Rotation = { stage: 1, since: formatTime(now), other: { seed: nextSeed.id, ...withRecords(next) } };
  return sealState({ ...state, ...withRecords(Object.fromEntries(current)), generation, rotation }, seed);
}

/** Exchanges the keys that sign with those that are only trusted. */
function swap(state: State, rotation: Rotation): Draft {
  const [own, other] = [recordsOf(state), recordsOf(rotation.other)];
  const displaced = Object.fromEntries(Object.entries(own).filter(([name]) => Object.hasOwn(other, name)));
  return {
    ...state,
    seed: rotation.other.seed,
    ...withRecords({ ...own, ...other }),
    rotation: { ...rotation, other: { seed: state.seed, ...withRecords(displaced) } },
  };
}

/** One stage on, or one back. A step back from the first cancels the rotation, and one on from the last forgets the old keys. */
export function stepRotation(layout: Layout, keyring: Keyring, step: 1 | -1, now: number): State {
  const { state } = requireState(layout, planFor(layout), keyring);
  if (!state.rotation) refuse('has no rotation under way; start one with `certplan rotate` and no flag', layout.place('state'));
  const stage = state.rotation.stage + step;
  const moved: Rotation = { ...state.rotation, stage: stage as Rotation['stage'], since: formatTime(now) };
  const changesSigner = state.rotation.stage + stage === 3;
  const draft = changesSigner ? swap(state, moved) : { ...state, rotation: stage < 1 || stage > 3 ? undefined : moved };
  if (draft.rotation && isRotating(draft)) findSeed(layout, keyring, draft.rotation.other.seed);
  return sealState(draft, findSeed(layout, keyring, draft.seed));
}
