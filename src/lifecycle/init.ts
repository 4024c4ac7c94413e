/** `init`: gives a layout its state, or records what has changed in it. No existing key changes unless that is asked for. */
import { RESTORE_STATE, STATE_VERSION } from '../config/layout.ts';
import { formatTime } from '../config/time.ts';
import type { Layout, State } from '../config/types.ts';
import { refuse } from '../diagnostics.ts';
import { newSalt } from '../pki/derive.ts';
import type { Seed } from '../pki/keyring.ts';
import { fingerprintOf, recordedKey, storedCertificates } from '../pki/stored.ts';
import { type Plan, TOKEN, controlPlaneSecrets, keyNames, plannedKeys } from '../plan/plan.ts';
import { own } from '../plan/resolve.ts';
import { isRotating, kindOf, trustedSets } from '../plan/schedule.ts';
import { freshPlan, isMoving, planFor, selectedLayout } from '../profiles/index.ts';
import {
  type Change,
  type Draft,
  type Keyring,
  type Records,
  compareKeys,
  findSeed,
  isIntact,
  newRecords,
  recordsOf,
  refuseChangedKeys,
  refuseEditedStage,
  sealState,
  verifyOwner,
  withRecords,
} from './state.ts';

export interface InitRequest {
  layout: Layout;
  keyring: Keyring;
  keys: 'keep' | 'new' | undefined;
  /** The seed for a new PKI. */
  takeSeed(): Seed;
  now: number;
}

/** The installed Secrets whose type is not the one that the chosen layout would give them. */
function installedTypes(layout: Layout): State['secretTypes'] {
  const planned = new Map(controlPlaneSecrets(freshPlan(layout)).map(({ name, type }) => [name, type]));
  const types = { ...layout.spec.state?.secretTypes };
  for (const { name, type } of controlPlaneSecrets(planFor(layout))) {
    if (planned.get(name) === type) delete types[name];
    else if (planned.has(name)) types[name] = type;
  }
  return types;
}

function heldTime({ spec }: Layout, former: string | undefined, now: number): string | undefined {
  return spec.validity?.renewal === 'manual' ? (former ?? formatTime(now)) : undefined;
}

export async function newState(layout: Layout, plan: Plan, seed: Seed, now: number): Promise<Draft> {
  const salt = newSalt();
  return {
    version: STATE_VERSION,
    name: layout.id,
    seed: seed.id,
    salt,
    start: formatTime(now),
    generation: 1,
    ...withRecords(await newRecords({ seed, salt }, plannedKeys(plan), 1, now)),
    layout: selectedLayout(layout),
    secretTypes: installedTypes(layout),
    held: heldTime(layout, undefined, now),
  };
}

/** A state that fails its check is accepted only if every key that it gives is the recorded one. */
async function proveSameKeys(layout: Layout, plan: Plan, state: State, keyring: Keyring): Promise<void> {
  for (const keys of trustedSets(state)) {
    const source = { seed: findSeed(layout, keyring, keys.seed), salt: state.salt };
    for (const [name, record] of Object.entries(recordsOf(keys))) {
      const key = await recordedKey(source, kindOf(name), name, record);
      const publicKeys = [key?.spki, storedCertificates(record.imported?.chain)[0]?.spki].filter((spki) => spki !== undefined);
      if (publicKeys.length === 0 || publicKeys.some((spki) => fingerprintOf(spki) !== record.fingerprint)) {
        refuse(`no longer gives the recorded key of ${name}. ${RESTORE_STATE}`, layout.place('state'));
      }
      // Under another subject, the same key is another CA to every verifier.
      const planned = plan.authorities.find((authority) => authority.name === name);
      const subjects = [planned?.commonName, record.id?.split('@')[0]].filter((subject) => subject !== undefined);
      if (planned && !record.imported && !subjects.includes(record.commonName ?? ''))
        refuse(`no longer gives ${name} its subject. ${RESTORE_STATE}`, layout.place('state'));
    }
  }
}

async function recordChangedKeys(
  request: InitRequest,
  plan: Plan,
  state: State,
  seed: Seed,
  notes: string[],
): Promise<Partial<Draft>> {
  const { layout, keys, now } = request;
  const { added, removed } = compareKeys(state, plan);
  if (added.length + removed.length === 0) return {};
  if (isRotating(state))
    refuse(
      'cannot gain or lose an authority during a rotation; undo that edit until the rotation has ended',
      layout.place('state', 'rotation'),
    );
  const records: Records = recordsOf(state);
  const fresh = added.filter(({ name }) => !own(records, name));
  // A key that the state has lost must not be replaced by a plain `init`.
  if (removed.length > 0 && keys !== 'keep') refuseChangedKeys(layout, { added, removed });

  const [from, to] = [removed.filter((name) => name !== TOKEN), fresh.filter(({ name }) => name !== TOKEN)];
  if (from.length > 0 && to.length > 0 && from.length + to.length > 2) {
    refuse(
      'gains and loses several authorities at once, so renames cannot be told apart; make one change at a time',
      layout.place('authorities'),
    );
  }
  const [oldName, newName] = [from[0], to[0]?.name];
  const renamed = oldName && newName && records[oldName];
  if (renamed) {
    records[newName] = { ...renamed, id: renamed.id ?? oldName };
    delete records[oldName];
    notes.push(`Authority ${newName} keeps the key that it had as ${oldName}.`);
  }
  const missing = fresh.filter(({ name }) => !own(records, name));
  if (missing.length > 0 && !isIntact(state, seed)) {
    refuse(`has lost the key of ${missing.map(({ name }) => name).join(', ')}. ${RESTORE_STATE}`, layout.place('state'));
  }
  for (const [name, record] of Object.entries(records)) {
    records[name] = {
      ...record,
      unused: removed.includes(name) || (record.unused && !added.some((key) => key.name === name)) || undefined,
    };
    if (removed.includes(name))
      notes.push(`${name} is no longer used. Its record stays, so that it would come back with the same key.`);
  }
  const generation = state.generation + (missing.length > 0 ? 1 : 0);
  if (missing.length > 0) notes.push(`Made a new key for ${missing.map(({ name }) => name).join(', ')}.`);
  const made = await newRecords({ seed, salt: state.salt }, missing, generation, now);
  return { ...withRecords({ ...records, ...made }), generation, rotation: undefined };
}

function keepOldFiles(notes: string[]): Partial<Draft> {
  notes.push(
    'What only the old pods read stays in the output. Once every pod has restarted, run `certplan init FILE` again to drop it.',
  );
  return {};
}

function dropOldFiles(layout: Layout, state: State, notes: string[]): Partial<Draft> {
  if (isMoving(layout))
    notes.push(
      `Ended the move to ${selectedLayout(layout)}: the ${state.layout} layout's Secrets and files now leave the output. Apply this only once every pod has restarted.`,
    );
  if (state.retained)
    notes.push("Ended the adoption: the files that only the old installation's pods read now leave the output.");
  return { layout: selectedLayout(layout), secretTypes: installedTypes(layout), retained: undefined };
}

async function updateState(request: InitRequest, plan: Plan, state: State): Promise<Change> {
  const { layout, keyring, keys, now } = request;
  const seed = keys === 'keep' ? findSeed(layout, keyring, state.seed) : verifyOwner(layout, state, keyring);
  if (!isIntact(state, seed)) {
    refuseEditedStage(layout, state, seed);
    await proveSameKeys(layout, plan, state, keyring);
  }
  const notes: string[] = [];
  const changedKeys = await recordChangedKeys(request, plan, state, seed, notes);
  const held = heldTime(layout, state.held, now);
  const draft = { ...state, ...changedKeys, name: layout.id, held };
  // A render that demands `init` for another change has not been applied, so the old pods still run.
  const wasDemanded =
    state.name !== layout.id || held !== state.held || Object.keys(changedKeys).length > 0 || !isIntact(state, seed);
  const installed =
    wasDemanded && (isMoving(layout) || state.retained) ? keepOldFiles(notes) : dropOldFiles(layout, state, notes);
  return { state: sealState({ ...draft, ...installed }, seed), notes: [...notes, 'No existing key has changed.'] };
}

export async function initialise(request: InitRequest): Promise<Change> {
  const { layout, keys, takeSeed, now } = request;
  const { state } = layout.spec;
  const plan = planFor(layout);
  if (state && keys !== 'new') return updateState(request, plan, state);
  if (keys === 'keep')
    refuse(
      'is missing, so there are no keys to keep; restore it from Git, or adopt the running ones with `certplan import`',
      layout.place('state'),
    );
  if (plannedKeys(plan).length === 0)
    return { state: undefined, notes: ['This layout generates no key, so it needs no seed and no state.'] };
  const seed = takeSeed();
  const names = keyNames(plan).join(', ');
  const note = state
    ? `Replaced the keys of ${names}. Nothing that runs on the old keys trusts the new ones.`
    : `Made keys for ${names}.`;
  return { state: sealState(await newState(layout, plan, seed, now), seed), notes: [note] };
}
