/** Finds each component of a plan among the input's workloads. */
import { type Diagnostic, error, formatPlace } from '../diagnostics.ts';
import { groupBy } from '../group.ts';
import type { Resource } from '../krm/resource.ts';
import { equal } from '../krm/values.ts';
import type { Component, Plan } from '../plan/plan.ts';
import type { Input } from './input.ts';
import { COMPONENTS, WIRED_BY } from './marks.ts';
import { annotationsOf, typeOf } from './shape.ts';
import { type Workload, containersOf, isOffspring } from './workloads.ts';

export interface Target {
  component: Component;
  workload: Workload;
  container: string;
}

export interface Matches {
  targets: Target[];
  /** Objects from which a controller will make a component's workloads. */
  owners: { component: Component; resource: Resource }[];
}

/** An object's name, and those that it had before kustomize gave it a prefix or suffix. */
export function namesOf(resource: Resource): string[] {
  return [resource.name, ...(annotationsOf(resource)['internal.config.kubernetes.io/previousNames']?.split(',') ?? [])];
}

function containerNames({ spec }: Workload): string[] {
  return containersOf(spec).map(({ container }) => container.name);
}

function chooseContainer({ name, selector }: Component, workload: Workload, problems: Diagnostic[]): string | undefined {
  const { spec, metadata, resource, templatePath } = workload;
  const names = containerNames(workload);
  const only = spec.containers.length === 1 ? spec.containers[0]?.name : undefined;
  const wanted = selector.container
    ? [selector.container]
    : [name, only, metadata.annotations?.['kubectl.kubernetes.io/default-container']];
  const container = wanted.find((candidate) => candidate !== undefined && names.includes(candidate));
  if (container) return container;
  const message = `has no container ${selector.container ?? name}; set spec.components.${name}.container to one of ${names.join(', ')}`;
  problems.push(error(message, resource.place([...templatePath, 'spec', 'containers'])));
  return undefined;
}

function mountsSecretOf({ secrets, replaces }: Component, { spec }: Workload): boolean {
  const names = [...secrets.map(({ name }) => name), ...replaces];
  return (spec.volumes ?? []).some(({ secret }) => names.includes(secret?.secretName ?? ''));
}

/** Its Secrets would be pruned from under it, and its next pod would never start. */
export function reportAbandoned(plan: Plan, input: Input, targets: readonly Target[], problems: Diagnostic[]): void {
  const matched = new Set(targets.map(({ workload }) => workload));
  for (const workload of input.workloads) {
    const { resource, metadata, templatePath } = workload;
    const { [WIRED_BY]: owner, [COMPONENTS]: names } = metadata.annotations ?? {};
    if (owner !== plan.owner || matched.has(workload) || resource.read(['metadata', 'ownerReferences'])) continue;
    const remedy = 'restore that, or remove the volumes and the certplan.dev annotations that it was given';
    const message = `was wired as component ${names}, which no longer matches it; ${remedy}`;
    problems.push(error(message, resource.place([...templatePath, 'metadata', 'annotations'])));
  }
}

/** Flags that are added to a patch would replace all those of the workload that it patches. */
function reportCopies(targets: readonly Target[], problems: Diagnostic[]): void {
  const identify = ({ component, workload: { resource, namespace } }: Target): string[] =>
    resource.name ? [`${component.name} ${resource.kind} ${namespace}/${resource.name}`] : [];
  for (const copies of groupBy(targets, identify).values()) {
    const [first, ...others] = copies.map(({ workload }) => workload.resource);
    for (const other of others.filter((each) => !equal(each.read(), first!.read()))) {
      const message =
        `stands in the input twice, with different content (first at ${formatPlace(first!.place())}); remove one or, ` +
        'if one is a patch, render what `kustomize build` prints';
      problems.push(error(message, other.place()));
    }
  }
}

export function matchComponents(plan: Plan, input: Input, problems: Diagnostic[]): Matches {
  const workloads = input.workloads.filter((workload) => !isOffspring(workload));
  const byName = groupBy(workloads, ({ resource }) => namesOf(resource));
  const byContainer = groupBy(workloads, ({ spec }) =>
    [...spec.containers, ...(spec.initContainers ?? []).filter(({ restartPolicy }) => restartPolicy === 'Always')].map(
      ({ name }) => name,
    ),
  );

  /** A workload's name counts for more than a container's, which other workloads may happen to share. */
  function candidates({ name, selector }: Component, isWanted: (workload: Workload) => boolean): Workload[] {
    const names = selector.workload ? [selector.workload] : [name, ...(selector.aliases ?? [])];
    const named = [...new Set(names.flatMap((each) => byName.get(each) ?? []))].filter(isWanted);
    return named.length > 0 || selector.workload ? named : (byContainer.get(selector.container ?? name) ?? []).filter(isWanted);
  }

  const targets: Target[] = [];
  const strays: { component: Component; workload: Workload }[] = [];
  for (const component of plan.components) {
    for (const { kind, name, namespace, container } of component.selector.exactly ?? []) {
      const found =
        byName.get(name)?.filter((workload) => workload.resource.kind === kind && workload.namespace === namespace) ?? [];
      targets.push(...found.map((workload) => ({ component, workload, container })));
    }
    if (component.selector.exactly) continue;
    const local = candidates(component, ({ namespace }) => namespace === plan.namespace);
    for (const workload of local) {
      if (component.forbidden) problems.push(error(component.forbidden, workload.resource.place()));
      const container = chooseContainer(component, workload, problems);
      if (container) targets.push({ component, workload, container });
    }
    if (local.length === 0 && !component.forbidden)
      strays.push(...candidates(component, () => true).map((workload) => ({ component, workload })));
  }

  // A namesake elsewhere may be someone else's, unless nothing is here or it expects our Secrets.
  const here = new Set(strays.length > 0 ? targets.map(({ component }) => component) : []);
  const inhabited = new Set(
    [...here].flatMap((component) => candidates(component, () => true).map(({ namespace }) => namespace)),
  );
  for (const { component, workload } of strays) {
    // A namespace that has its own copy of what is here holds another installation.
    if (inhabited.has(workload.namespace)) continue;
    if (targets.length > 0 && !component.declared && !mountsSecretOf(component, workload)) continue;
    const message = `is not the layout's namespace, ${plan.namespace}, so its certificates would have the wrong names; make the two the same`;
    problems.push(error(message, workload.resource.place(['metadata', 'namespace'])));
  }

  reportCopies(targets, problems);

  const owners = plan.components.flatMap((component) => {
    const { owner } = component;
    const isOwner = (resource: Resource): boolean =>
      typeOf(resource) === owner?.type &&
      resource.name === owner.name &&
      (resource.namespace || plan.namespace) === plan.namespace;
    return owner ? input.objects.filter(isOwner).map((resource) => ({ component, resource })) : [];
  });
  return { targets, owners };
}
