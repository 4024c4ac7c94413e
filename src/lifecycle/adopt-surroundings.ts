/** What an installation has beside its keys: the names in its certificates, and the shape of its Secrets. */
import type { Layout, State } from '../config/types.ts';
import { type KeySource, seal } from '../pki/derive.ts';
import { namesCovering, normaliseHost } from '../plan/hosts.ts';
import { type Plan, controlPlaneSecrets } from '../plan/plan.ts';
import type { Adoption } from '../profiles/adoption.ts';
import { freshPlan, planFor, selectedLayout } from '../profiles/index.ts';
import { plannedLocations } from './adopt-authority.ts';
import type { Folder, Installation } from './installation.ts';

function everyPlan(layout: Layout): Plan[] {
  return selectedLayout(layout) ? [freshPlan(layout, 'legacy'), freshPlan(layout, 'split')] : [freshPlan(layout)];
}

/** The SANs that the layout would not issue by itself, by component. */
export function addedHosts(layout: Layout, plan: Plan, installation: Installation, { servers }: Adoption): Map<string, string[]> {
  const plans = everyPlan(layout);
  const known = new Set(
    plans.flatMap(({ identities, components }) => [
      ...[...identities.values()].flatMap(({ names }) => names),
      ...components.flatMap(({ hosts, declared }) => (declared ? [] : hosts)),
    ]),
  );
  const components = new Map(plan.components.map((component) => [component.name, component]));
  const declared = [...plannedLocations(plan)].flatMap(([id, locations]) =>
    (plan.identities.get(id)?.servers ?? [])
      .filter((name) => components.get(name)?.declared)
      .flatMap((component) => locations.map((location) => ({ ...location, component }))),
  );
  const added = new Map<string, string[]>();
  for (const { component: name, ...location } of [...servers, ...declared]) {
    const component = components.get(name);
    if (!component || component.forbidden) continue;
    const names = installation
      .find([location])
      .flatMap(({ folder }) => installation.certificates(folder, location.cert)[0].names);
    for (const host of names.flatMap((spelling) => normaliseHost(spelling) ?? [])) {
      if (known.has(host) || namesCovering(host).some((each) => component.hosts.includes(each))) continue;
      if (!component.declared) known.add(host);
      added.set(name, [...new Set([...(added.get(name) ?? []), host])]);
    }
  }
  return added;
}

/** The domain by which the installation's kubeconfigs dial its Services or, with none, the one that its certificates have. */
export function installedDomain({ namespace, clusterDomain }: Layout, installation: Installation, { servers }: Adoption): string {
  const dialled = installation.folders.flatMap(({ files }) =>
    [...files.values()].flatMap((text) =>
      [...text.matchAll(/\bserver"?: *["']?https:\/\/([\w.-]+)/g)].map(([, host = '']) => host),
    ),
  );
  const certified = installation
    .find(servers)
    .flatMap(({ folder, location }) => installation.certificates(folder, location.cert)[0].names);
  const domainsIn = (hosts: string[]): string[] =>
    hosts.flatMap((host) => normaliseHost(host)?.split(`.${namespace}.svc.`)[1] ?? []);
  const ours = domainsIn(dialled.filter((host) => certified.some((name) => namesCovering(host).includes(name))));
  const domains = ours.length > 0 ? ours : domainsIn(certified);
  return domains.includes(clusterDomain) ? clusterDomain : (domains[0] ?? clusterDomain);
}

export function installedLayout(installation: Installation, { layouts }: Adoption): State['layout'] {
  return layouts.find((location) => installation.find([location]).some(({ folder }) => folder.secret))?.layout;
}

/** The types of the Secrets that a render will replace, where a plan would give them another. */
export function adoptedTypes(layout: Layout, { folders }: Installation): State['secretTypes'] {
  const planned = everyPlan(layout).flatMap(controlPlaneSecrets);
  const differs = ({ name, secret }: Folder): boolean =>
    planned.some((plan) => secret && plan.name === name && plan.type !== secret.type);
  return Object.fromEntries(folders.filter(differs).map(({ name, secret }) => [name, secret?.type ?? '']));
}

/** The files that a render would take out of Secrets from under running pods. `layout` has its new state. */
export function retainedFiles(
  layout: Layout,
  { folders }: Installation,
  replaced: readonly Folder[],
  source: KeySource,
): State['retained'] {
  const planned = new Map(controlPlaneSecrets(planFor(layout)).map(({ name, data }) => [name, data]));
  const entries = folders.flatMap((folder) => {
    const data = planned.get(folder.name) ?? (replaced.includes(folder) ? {} : undefined);
    const lost = [...folder.files].filter(([file, text]) => folder.secret && data && text !== '' && !Object.hasOwn(data, file));
    return lost.length > 0
      ? [[folder.name, Object.fromEntries(lost.map(([file, text]) => [file, seal(source, Buffer.from(text))]))]]
      : [];
  });
  return Object.fromEntries(entries);
}
