import type { Layout } from '../config/types.ts';
import { type Diagnostic, error, refuseOnErrors, warning } from '../diagnostics.ts';
import type { Blueprint } from './blueprint.ts';
import { deliver, storeCredential } from './deliver.ts';
import { normaliseHost, serviceHosts } from './hosts.ts';
import { type Authority, type Component, type MountSource, type Plan, TOKEN } from './plan.ts';
import {
  type ResolvedComponent,
  type ResolvedCredential,
  authorityNames,
  isGenerated,
  outsideProvider,
  own,
  resolveComponents,
  serves,
} from './resolve.ts';
import { Store } from './store.ts';
import { linkTrust, publicationOf } from './trust.ts';

function readHosts(
  layout: Layout,
  { name, hosts = [], credentials, forbidden }: ResolvedComponent,
  problems: Diagnostic[],
): string[] {
  if (hosts.length > 0 && !forbidden && !credentials.some(serves)) {
    problems.push(
      error(
        'has no serving certificate to put them in; move them to the component that is dialled',
        layout.place('components', name, 'hosts'),
      ),
    );
  }
  const normalised = hosts.flatMap((spelling, index) => {
    const host = normaliseHost(spelling);
    const message = 'is not a DNS name or an IP address; give it with no scheme, port or path';
    if (!host) problems.push(error(message, layout.place('components', name, 'hosts', index)));
    return host ?? [];
  });
  return [...new Set(normalised)];
}

function emptyComponent(layout: Layout, resolved: ResolvedComponent, problems: Diagnostic[]): Component {
  const { name, declared, workload, container, aliases, exactly, owner, forbidden, scratch } = resolved;
  return {
    name,
    declared,
    remote: resolved.remote ?? false,
    essential: resolved.essential ?? declared,
    dialled: resolved.dialled ?? false,
    selector: { workload, container, aliases, exactly: workload ? undefined : exactly },
    owner,
    forbidden,
    reload: resolved.reload ?? 'restart',
    hosts: readHosts(layout, resolved, problems),
    fallbackHosts: resolved.fallbackHosts ?? serviceHosts(name, layout.namespace, layout.clusterDomain),
    credentials: resolved.credentials,
    ignoresServices: resolved.ignoresServices,
    mounts: [],
    flags: [...(resolved.flags ?? [])],
    dials: resolved.dials ?? [],
    alsoConfiguredBy: resolved.alsoConfiguredBy,
    env: [],
    formerPaths: [],
    replaces: resolved.replaces ?? [],
    scratch,
    secrets: [],
    fetched: [],
    requests: [],
    references: resolved.credentials.flatMap(({ supplied }) => (supplied ? secretNames(supplied) : [])),
    publication: publicationOf(layout, resolved, problems),
    access: resolved.access ?? [],
  };
}

export function secretNames(source: MountSource): string[] {
  if (source.kind === 'projected') return source.files.map(({ name }) => name);
  return source.kind === 'volume' ? [] : [source.kind === 'planned' ? source.secret.name : source.name];
}

function planAuthorities(layout: Layout, blueprint: Blueprint, credentials: readonly ResolvedCredential[]): Authority[] {
  return authorityNames(layout, blueprint).flatMap((name) => {
    const signed = credentials.filter(({ authority, kind }) => authority === name && kind !== 'token');
    if (signed.length > 0 ? !signed.some(isGenerated) : outsideProvider(layout, name)) return [];
    const commonName = blueprint.authorities.find((authority) => authority.name === name)?.commonName ?? name;
    return [{ name, commonName, algorithm: own(layout.spec.authorities, name)?.keys?.algorithm ?? layout.algorithm }];
  });
}

/** Identical volumes deliver identical files, which cannot be two different identities. */
function warnOfTwinVolumes(layout: Layout, { name, mounts }: Component, problems: Diagnostic[]): void {
  const volumes = mounts.flatMap(({ source }) =>
    source.kind === 'volume' && !source.volume.emptyDir ? [JSON.stringify(source.volume)] : [],
  );
  if (new Set(volumes).size === volumes.length) return;
  const message = `gives several credentials of ${name} the same volume; tell them apart with {component} and {credential} in it`;
  problems.push(warning(message, layout.place('provider')));
}

/** The plan of a profile's blueprint with the layout's own components laid over it. */
export function buildPlan(layout: Layout, blueprint: Blueprint): Plan {
  const problems = [...(blueprint.diagnostics ?? [])];
  if (own(layout.spec.authorities, TOKEN))
    problems.push(error('is the name of the token key; choose another', layout.place('authorities', TOKEN)));
  const resolved = resolveComponents(layout, blueprint, problems);
  refuseOnErrors(problems);

  const credentials = resolved.flatMap((component) => component.credentials);
  const store = new Store(layout, problems);
  const trustFor = linkTrust(credentials, problems);
  const components = resolved.map((source) => {
    const component = emptyComponent(layout, source, problems);
    const delivery = { component, store, trustFor, problems };
    for (const credential of source.credentials) deliver(credential, delivery);
    for (const credential of source.stored.filter(isGenerated)) storeCredential(credential, delivery, false);
    warnOfTwinVolumes(layout, component, problems);
    const { writer, injectFrom } = component.publication ?? {};
    const injected = writer === 'cainjector' ? component.secrets.find(({ name }) => name === injectFrom?.name) : undefined;
    if (injected) injected.annotations = { 'cert-manager.io/allow-direct-injection': 'true' };
    return component;
  });
  for (const name of new Set(components.flatMap(({ references }) => references))) {
    if (store.has('', name))
      problems.push(error(`names Secret ${name} as yours, but certplan writes one of that name; rename yours`, layout.place()));
  }
  refuseOnErrors(problems);

  const hasToken = credentials.some(
    (credential) => (credential.kind === 'token' || credential.usesTokenKey) && isGenerated(credential),
  );
  return {
    owner: layout.id,
    namespace: layout.namespace,
    clusterDomain: layout.clusterDomain,
    emit: layout.spec.secrets ?? 'used',
    authorities: planAuthorities(layout, blueprint, credentials),
    tokenAlgorithm: hasToken ? layout.algorithm : undefined,
    identities: store.identities,
    components,
    grants: blueprint.grants ?? [],
    grantsNamespace: blueprint.grantsNamespace,
    expectedHooks: blueprint.expectedHooks ?? [],
    diagnostics: problems,
    place: layout.place,
  };
}
