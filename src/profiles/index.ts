import type { Layout, State } from '../config/types.ts';
import { refuse } from '../diagnostics.ts';
import { type Blueprint, NO_INPUT, type Survey } from '../plan/blueprint.ts';
import { buildPlan } from '../plan/build.ts';
import { keepBeside, keepRecorded } from '../plan/installed.ts';
import type { Plan } from '../plan/plan.ts';
import { own } from '../plan/resolve.ts';
import { karmadaBlueprint } from './karmada/index.ts';
import { LEFT_BEHIND } from './karmada/left-behind.ts';
import { sparkBlueprint } from './spark-operator.ts';

const PROFILES = { karmada: karmadaBlueprint, 'spark-operator': sparkBlueprint };
const USUAL_NAMESPACES: Record<keyof typeof PROFILES, string> = { karmada: 'karmada-system', 'spark-operator': 'spark-operator' };
const NO_PROFILE: Blueprint = { authorities: [], components: {} };

/** Where a profile's installers put its components. The name is as a user typed it. */
export function usualNamespace(profile = ''): string | undefined {
  return own(USUAL_NAMESPACES, profile.toLowerCase());
}

/** The Secret layout that is asked for, under the profile that has a choice of them. */
export function selectedLayout({ spec }: Layout): State['layout'] {
  return spec.profile === 'karmada' ? (spec.layout ?? 'legacy') : undefined;
}

/** What stops working when a stage of a key's rotation is applied, and no render can reissue. */
export function leftBehind({ spec }: Layout, key: string, stage: 2 | 3): string[] {
  return (spec.profile === 'karmada' && own(LEFT_BEHIND[stage], key)) || [];
}

/** Refuses a layout whose pods cannot trust two CAs at once. */
export function refuseWithoutOverlap(layout: Layout): void {
  if (layout.spec.sparkOperator?.mode !== 'self-signed') return;
  refuse(
    'is self-signed, where the webhook publishes one CA and cannot overlap two; change it to secret, apply that, and then rotate',
    layout.place('sparkOperator', 'mode'),
  );
}

export function isMoving(layout: Layout): boolean {
  const [installed, selected] = [layout.spec.state?.layout, selectedLayout(layout)];
  return installed !== undefined && selected !== undefined && installed !== selected;
}

/** The plan of one Secret layout, with no regard to what is installed. */
export function freshPlan(layout: Layout, selector = layout.spec.layout, survey: Survey = NO_INPUT): Plan {
  const chosen = { ...layout, spec: { ...layout.spec, layout: selector } };
  return buildPlan(chosen, layout.spec.profile ? PROFILES[layout.spec.profile](chosen, survey) : NO_PROFILE);
}

/** The plan to render: what the layout asks for, and what running pods still need. */
export function planFor(layout: Layout, survey: Survey = NO_INPUT): Plan {
  const plan = freshPlan(layout, layout.spec.layout, survey);
  if (isMoving(layout)) keepBeside(plan, freshPlan(layout, layout.spec.state?.layout, survey));
  keepRecorded(plan, layout.spec.state);
  return plan;
}
