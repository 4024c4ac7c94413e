/** Decides which objects a render makes, and where each goes. */
import { posix } from 'node:path';
import { type Diagnostic, error } from '../diagnostics.ts';
import type { Resource } from '../krm/resource.ts';
import type { Component, Plan, SecretPlan } from '../plan/plan.ts';
import type { Claim } from './bundles.ts';
import type { Input } from './input.ts';
import { MADE_BY, SECRET_FILE_ENDING } from './marks.ts';
import type { Matches } from './match.ts';
import type { Material } from './material.ts';
import type { Names } from './names.ts';
import { type KubernetesObject, certificateObject, grantObjects, namespaceObject, secretObject } from './objects.ts';
import { annotationsOf } from './shape.ts';

/** An object that the layout may make. */
export interface Product {
  /** Emitted even when the input does not have it yet. */
  wanted: boolean;
  secret?: SecretPlan;
  /** The input object that it serves: it is saved in that one's folder. */
  beside?: Resource;
  fileName: string;
  make(material: Material): KubernetesObject;
}

export function productKey(kind: string, namespace: string | undefined, name: string): string {
  return `${kind} ${/^(Cluster|Namespace$)/.test(kind) ? '' : namespace}/${name}`;
}

export function keyOf(resource: Resource, plan: Plan): string {
  return productKey(resource.kind, resource.namespace || plan.namespace, resource.name);
}

export function isMadeBy(resource: Resource, plan: Plan): boolean {
  return annotationsOf(resource)[MADE_BY] === plan.owner;
}

/**
 * An empty input asks for all of the control plane's objects, and so does that output when it is fed back.
 * What is left over from another cluster's render must not draw them there.
 */
export function wantsEverything(plan: Plan, { objects }: Input): boolean {
  if (plan.emit === 'all') return true;
  if (!objects.every((object) => isMadeBy(object, plan))) return false;
  const local = plan.components.flatMap(({ remote, secrets, requests }) =>
    remote ? [] : [...secrets.map(({ name }) => name), ...requests.map(({ secretName }) => secretName)],
  );
  const telling = objects.filter(({ kind }) => /^(Secret|Certificate|Namespace)$|Role/.test(kind));
  return telling.length === 0 || telling.some(({ kind, name }) => kind !== 'Namespace' && local.includes(name));
}

export function fileOf({ beside, fileName }: Product): string {
  return posix.join(posix.dirname(beside?.file ?? ''), fileName);
}

export function plainProduct(object: KubernetesObject, wanted: boolean, beside: Resource | undefined): [string, Product] {
  const { name, namespace } = object.metadata;
  const fileName = `${object.kind.toLowerCase()}_${name.replaceAll(':', '-')}.yaml`;
  return [productKey(object.kind, namespace, name), { wanted, beside, fileName, make: () => object }];
}

/** The object that shows an input to be for the API server that the plan's roles belong to. */
export function grantsAnchor(
  plan: Plan,
  input: Input,
  { targets, owners }: Matches,
  claims: readonly Claim[],
): Resource | undefined {
  // CRDs are often synced apart, and the layout's own components may be dialled from any cluster.
  const declared = new Set(plan.components.flatMap(({ name, declared }) => (declared ? [name] : [])));
  const claim = claims.find(({ hook, component }) => hook.kind !== 'conversion' && !declared.has(component));
  if (claim || targets.length + owners.length > 0) return claim?.hook.resource;
  return input.objects.find(
    (object) => object.kind === 'Namespace' && object.name === plan.grantsNamespace && !isMadeBy(object, plan),
  );
}

export function planProducts(
  plan: Plan,
  input: Input,
  matches: Matches,
  claims: readonly Claim[],
  names: Names,
  problems: Diagnostic[],
): Map<string, Product> {
  const products = new Map<string, Product>();
  const everything = wantsEverything(plan, input);

  function add({ name: component, secrets, requests }: Component, namespace: string, wanted: boolean, beside?: Resource): void {
    for (const secret of secrets) {
      const key = productKey('Secret', namespace, secret.name);
      const present = products.get(key);
      if (present?.wanted && wanted && present.secret !== secret) {
        problems.push(
          error(
            `needs Secret ${secret.name} for ${component}, and so does another cluster's workload; render each cluster apart`,
            beside?.place(),
          ),
        );
      }
      const make = (material: Material): KubernetesObject => secretObject(secret, namespace, material);
      if (!present) products.set(key, { wanted, secret, beside, fileName: secret.name.slice(0, 200) + SECRET_FILE_ENDING, make });
    }
    for (const request of requests) {
      const [key, product] = plainProduct(
        certificateObject(request, namespace, names.alternativeNames(request.identity)),
        wanted,
        beside,
      );
      if (!products.has(key)) products.set(key, product);
    }
  }

  if (plan.emit !== 'none') {
    for (const { component, workload } of matches.targets) add(component, workload.namespace, true, workload.resource);
    for (const { component, resource } of matches.owners) add(component, plan.namespace, true, resource);
    for (const component of plan.components) if (!component.remote) add(component, plan.namespace, everything);
  }

  const anchor = grantsAnchor(plan, input, matches, claims);
  const namespaces = new Set(plan.grants.flatMap(({ namespace }) => namespace ?? []));
  for (const object of [...[...namespaces].map(namespaceObject), ...plan.grants.flatMap(grantObjects)]) {
    products.set(...plainProduct(object, anchor !== undefined, anchor));
  }
  return products;
}
