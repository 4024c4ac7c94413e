/** Turns any plan into Secrets and patches, in two steps, so that only the keys that the first finds a use for are derived. */
import { type Diagnostic, error, refuseOnErrors, warning } from '../diagnostics.ts';
import { groupBy } from '../group.ts';
import type { Resource } from '../krm/resource.ts';
import type { Content, Plan, Trust } from '../plan/plan.ts';
import { advance } from '../progress.ts';
import { fitAccess } from './access.ts';
import { type Claim, claimHooks, writeBundles } from './bundles.ts';
import { followDials } from './dials.ts';
import type { Input } from './input.ts';
import { reportLeaving } from './leaving.ts';
import { type Matches, matchComponents, reportAbandoned } from './match.ts';
import type { Material } from './material.ts';
import { type Merged, keepInputTypes, mergeProducts } from './merge.ts';
import { type Names, resolveNames } from './names.ts';
import { type Product, grantsAnchor, keyOf, planProducts, wantsEverything } from './products.ts';
import { wireOwner, wireWorkload } from './wire.ts';

/** Where a plan meets an input. */
export interface Fit extends Matches {
  plan: Plan;
  input: Input;
  names: Names;
  claims: Claim[];
  products: Map<string, Product>;
}

function reportMissing(fit: Fit, problems: Diagnostic[]): void {
  const { plan, input, targets, owners, claims } = fit;
  if (problems.every(({ severity }) => severity !== 'error')) reportAbandoned(plan, input, targets, problems);
  const found = new Set([...targets, ...owners].map(({ component }) => component));
  if (
    found.size === 0 &&
    claims.length === 0 &&
    !grantsAnchor(plan, input, fit, claims) &&
    !wantsEverything(plan, input) &&
    problems.every(({ severity }) => severity !== 'error')
  ) {
    const names = plan.components.slice(0, 4).map(({ name }) => name);
    const message =
      `nothing in the input matches layout ${plan.owner}: no workload or container has a component's name (${names.join(', ')}` +
      `${plan.components.length > names.length ? ', ...' : ''}), and nothing dials one. Render the right files, or set a component's \`workload\``;
    problems.push(error(message, plan.place('components')));
  }
  for (const { name } of found.size > 0
    ? plan.components.filter((component) => component.declared && !found.has(component))
    : []) {
    problems.push(
      warning('matches no workload or container in this input; if it should, set its `workload`', plan.place('components', name)),
    );
  }
}

export function fitPlan(plan: Plan, input: Input, problems: Diagnostic[]): Fit {
  const matches = matchComponents(plan, input, problems);
  const names = resolveNames(plan, input, matches.targets);
  const claims = claimHooks(plan, input.hooks, names, problems);
  const products = planProducts(plan, input, matches, claims, names, problems);
  const fit = { plan, input, ...matches, names, claims, products };
  reportMissing(fit, problems);
  refuseOnErrors(problems);
  keepInputTypes(plan, input, products);
  return fit;
}

/** What must be issued before `applyPlan`. */
export function needsOf({ plan, input, targets, owners, claims, products }: Fit): { contents: Content[]; trusts: Trust[] } {
  const present = new Set(input.objects.map((object) => keyOf(object, plan)));
  const emitted = [...products].flatMap(([key, { secret, wanted }]) => (secret && (wanted || present.has(key)) ? [secret] : []));
  const secrets = new Set([...emitted, ...[...targets, ...owners].flatMap(({ component }) => component.secrets)]);
  return {
    contents: [
      ...[...secrets].flatMap(({ data }) => Object.values(data)),
      ...targets.flatMap(({ component }) => component.fetched),
    ],
    trusts: claims.filter(({ writer }) => writer === 'certplan').map(({ trust }) => trust),
  };
}

export function applyPlan(fit: Fit, resources: readonly Resource[], material: Material, problems: Diagnostic[]): Merged {
  const { plan, input, targets, owners, claims, names, products } = fit;
  for (const [workload, own] of groupBy(targets, (target) => [target.workload])) {
    advance('wiring workloads');
    wireWorkload(plan, workload, own, material, problems);
  }
  for (const target of targets) {
    followDials(plan, target, names, problems);
    fitAccess(target, input.objects, problems);
  }
  for (const { component, resource } of owners) wireOwner(component, resource, material);
  writeBundles(plan, input.hooks, claims, names, material, problems);
  const merged = mergeProducts(plan, resources, input, products, material, problems);
  reportLeaving(fit, merged.resources, problems);
  refuseOnErrors(problems);
  return merged;
}
