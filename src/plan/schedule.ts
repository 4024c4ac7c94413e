/** What `spec.state` says of a plan: which keys sign and are trusted, and from when renewal windows are counted. */
import { parseTime } from '../config/time.ts';
import type { KeyRecord, KeySet, State } from '../config/types.ts';
import { type Component, type Identity, type Plan, TOKEN, contentsReadBy, keyNames, signersOf } from './plan.ts';
import { own } from './resolve.ts';

export function timeOf(recorded: string | undefined): number {
  return parseTime(recorded ?? '') ?? 0;
}

/** The start of a leaf's first window: that of the PKI, or the last `renew` that reached it. */
export function anchorOf(state: State, { holders }: Identity): number {
  const renewals = holders.map((component) => own(state.renewedComponents, component));
  return Math.max(...[state.start, state.renewed, ...renewals].map(timeOf));
}

/** The time at which windows are read. Under manual renewal it stands still. */
export function windowClock(state: State, now: number): number {
  return state.held === undefined ? now : timeOf(state.held);
}

export function recordOf(keys: KeySet, name: string): KeyRecord | undefined {
  return name === TOKEN ? keys.token : own(keys.authorities, name);
}

/** The record that signs for a planned key. A state that lacks one is refused before anything asks. */
export function signingRecord(state: State, name: string): KeyRecord {
  const record = recordOf(state, name);
  if (!record) throw new Error(`the state has no record of ${name}`);
  return record;
}

export function kindOf(name: string): 'authority' | 'token' {
  return name === TOKEN ? 'token' : 'authority';
}

/** At stage 3 a rotation is still on record, but its other keys are no longer trusted. */
export function isRotating({ rotation }: Pick<State, 'rotation'>): boolean {
  return rotation !== undefined && rotation.stage < 3;
}

/** The sets of keys that are trusted now. The one that signs is first. */
export function trustedSets(state: State): KeySet[] {
  return state.rotation && isRotating(state) ? [state, state.rotation.other] : [state];
}

/** The planned keys that a rotation replaces. */
export function rotatedKeys(plan: Plan, { other }: NonNullable<State['rotation']>): string[] {
  return keyNames(plan).filter((name) => recordOf(other, name));
}

/** The keys of an authority, or the token keys, that are trusted now, each with its set. The one that signs is first. */
export function trustedKeys(state: State, name: string): { keys: KeySet; record: KeyRecord }[] {
  return trustedSets(state).flatMap((keys) => {
    const record = recordOf(keys, name);
    return record ? [{ keys, record }] : [];
  });
}

/** What a pod's annotation says of one authority, and by which a dump shows the stage that the pod runs. */
export function stampOf(state: State, name: string): string {
  return trustedKeys(state, name)
    .map(({ record }) => record.fingerprint.slice(0, 8))
    .join('+');
}

/** The certificate that stands in for an identity under a CA that was imported without its key. */
export function adoptedFor<T>(leaves: Record<string, T> | undefined, { id, usage }: Identity): T | undefined {
  return own(leaves, id) ?? own(leaves, usage === 'client' ? 'client' : 'server');
}

/** The components that restart when these authorities, or the token key, change. */
export function usersOf(plan: Plan, names: readonly string[]): Component[] {
  return plan.components.filter((component) =>
    contentsReadBy(component).some((content) => signersOf(content, plan.identities).some((name) => names.includes(name))),
  );
}
