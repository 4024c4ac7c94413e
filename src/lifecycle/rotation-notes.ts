/** What a user must know after each step of a rotation. */
import { abridged } from '../abridged.ts';
import type { KeyRecord, Layout, State } from '../config/types.ts';
import type { Plan } from '../plan/plan.ts';
import { signingRecord, stampOf, usersOf } from '../plan/schedule.ts';
import { leftBehind } from '../profiles/index.ts';
import { recordsOf, seedsNeeded } from './state.ts';

const STAGES = {
  1: 'trust both: every verifier accepts the old and the new keys, and the old ones sign',
  2: 'sign with the new: the new keys sign, and the old ones are still trusted',
  3: 'drop the old: only the new keys are trusted',
};

function bullets(heading: string, items: readonly string[]): string[] {
  return items.length > 0 ? [[`${heading}:`, ...items].join('\n- ')] : [];
}

function newKeys(state: State): string[] {
  const describe = ({ algorithm, fingerprint }: KeyRecord): string => `${algorithm ?? 'imported'} key ${fingerprint.slice(0, 8)}`;
  const changes = Object.entries(recordsOf(state.rotation?.other ?? {})).map(
    ([name, next]) => `${name}: from ${describe(signingRecord(state, name))} to ${describe(next)}`,
  );
  return bullets('What changes', changes);
}

/** Servers present the new CA at stage 2, so copies of the old trust fail a stage sooner than the old certificates do. */
function outOfReach(layout: Layout, names: readonly string[], stage: 2 | 3): string[] {
  const authorities = names.filter((name) => Object.hasOwn(layout.spec.state?.authorities ?? {}, name));
  const general = {
    2: 'any copy of the old CA that certplan does not render: add the new CA to it',
    3: 'any other certificate that was handed out under the old CA',
  };
  return bullets(`certplan cannot reissue these; see to them before stage ${stage} is applied`, [
    ...names.flatMap((name) => leftBehind(layout, name, stage)),
    ...(authorities.length > 0 ? [general[stage]] : []),
  ]);
}

function nextStep(from: number, to: number): string {
  const apply = 'Next: commit the layout, then render and apply it in every cluster that it serves.';
  const dump = 'When all pods have restarted, dump the pods and caBundles and run `certplan rotate FILE --from DUMP`';
  if (to === 0) return from === 3 ? 'Next: commit the layout.' : apply;
  if (to < from) return `${apply} Only when all pods have restarted may you go further, with --back or with --from DUMP.`;
  return to === 3 ? `${apply} That completes the rotation. ${dump} to confirm it and forget the old keys.` : `${apply} ${dump}.`;
}

export function rotationNotes(layout: Layout, plan: Plan, before: State, after: State): string[] {
  const names = Object.keys(recordsOf((after.rotation ?? before.rotation)?.other ?? {}));
  const changed = names.filter((name) => stampOf(before, name) !== stampOf(after, name));
  const restarts = usersOf(plan, changed).map(({ name }) => name);
  const stage = after.rotation?.stage;
  const starts = after.generation > before.generation;
  const from = starts ? 0 : (before.rotation?.stage ?? 0);
  const ending =
    from === 3
      ? 'is closed, and the old keys are forgotten'
      : 'is cancelled: only the old keys are trusted, so whatever the new ones signed stops working';
  const seeds = seedsNeeded(after).map((id) => `seed ${id}`);
  const gainsSeed = seedsNeeded(after).some((id) => !seedsNeeded(before).includes(id));
  return [
    `The rotation of ${names.join(', ')} ${stage ? `is at stage ${stage} of 3, ${STAGES[stage]}` : ending}.`,
    ...(starts ? newKeys(after) : []),
    `Restarts, where installed: ${abridged(restarts, 40).join(', ') || 'none'}.`,
    `CI and teammates now need ${seeds.join(' and ')} (\`certplan seed export FILE\`)${gainsSeed ? ', before you push' : ''}. ` +
      'Keep earlier seeds for as long as you may revert.',
    ...(stage && stage > from ? outOfReach(layout, names, stage === 1 ? 2 : 3) : []),
    nextStep(from, stage ?? 0),
  ];
}
