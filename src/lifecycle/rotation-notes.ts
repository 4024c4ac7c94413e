/** What a user must know after each step of a rotation. */
import type { Layout, State } from '../config/types.ts';
import type { Plan } from '../plan/plan.ts';
import { signersUsedBy, stampOf } from '../plan/schedule.ts';
import { leftBehind } from '../profiles/index.ts';
import { recordsOf, seedsNeeded } from './state.ts';

const STAGES = {
  1: 'trust both: every verifier accepts the old and the new keys, and the old ones sign',
  2: 'sign with the new: every leaf has a new key, and the old keys are still trusted',
  3: 'drop the old: only the new keys are trusted',
};

export function rotationNotes(layout: Layout, plan: Plan, before: State, after: State): string[] {
  const names = Object.keys(recordsOf((after.rotation ?? before.rotation)?.other ?? {}));
  const changed = names.filter((name) => stampOf(before, name) !== stampOf(after, name));
  const restarts = plan.components.filter((component) => signersUsedBy(component, plan).some((name) => changed.includes(name)));
  const stage = after.rotation?.stage;
  const ending =
    before.rotation?.stage === 3
      ? 'is closed, and the old keys are forgotten'
      : 'is cancelled, and only the old keys are trusted';
  const lost = [
    'certificates and kubeconfigs that were handed out under the old keys',
    ...names.flatMap((name) => leftBehind(layout, name)),
  ];
  const apply = 'Next: commit the layout, then render and apply it in every cluster that it serves.';
  const dump = 'When all pods have restarted, dump the pods and caBundles and run `certplan rotate FILE --from DUMP`';
  return [
    `The rotation of ${names.join(', ')} ${stage ? `is at stage ${stage} of 3, ${STAGES[stage]}` : ending}.`,
    `Restarts: ${restarts.map(({ name }) => name).join(', ') || 'none'}.`,
    `CI and teammates now need: ${seedsNeeded(after)
      .map((id) => `seed ${id}`)
      .join(' and ')} (\`certplan seed export ID\`). Keep earlier seeds for as long as you may revert.`,
    ...(stage === 2 || stage === 3
      ? [`certplan cannot reissue these; see to them before stage 3 is applied:${lost.map((item) => `\n- ${item}`).join('')}`]
      : []),
    stage === undefined
      ? apply
      : `${apply} ${dump}${stage === 3 ? ', which confirms the end and forgets the old keys; that step is optional' : ''}.`,
  ];
}
