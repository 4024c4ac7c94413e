import type { V1ServiceSpec } from '@kubernetes/client-node';
import type { Resource } from '../krm/resource.ts';
import { normaliseHost, podHosts, serviceHosts } from '../plan/hosts.ts';
import { type Shape, readShaped, typeOf } from './shape.ts';
import type { Workload } from './workloads.ts';

export interface Service {
  resource: Resource;
  namespace: string;
  spec: V1ServiceSpec;
}

const SERVICE_SPEC: Shape = {
  selector: { '*': 'scalar' },
  externalName: 'text',
  ports: [{ port: 'scalar', targetPort: 'scalar' }],
};

export function findServices(resources: readonly Resource[], defaultNamespace: string): Service[] {
  return resources
    .filter((resource) => typeOf(resource) === 'Service')
    .map((resource) => ({
      resource,
      namespace: resource.namespace || defaultNamespace,
      spec: readShaped<V1ServiceSpec>(resource, ['spec'], SERVICE_SPEC) ?? {},
    }));
}

function labelKeys(namespace: string, labels: Record<string, string> | undefined): string[] {
  return Object.entries(labels ?? {}).map(([key, value]) => `${namespace} ${key}=${value}`);
}

/** Returns a look-up of the Services that select a workload's pods, by name. It stays quick with thousands of each. */
export function indexServices(services: readonly Service[]): (workload: Workload) => Service[] {
  const selectors = services
    .filter(({ spec }) => spec.type !== 'ExternalName')
    .map((service) => ({ service, keys: labelKeys(service.namespace, service.spec.selector) }));
  const uses = new Map<string, number>();
  for (const key of selectors.flatMap(({ keys }) => keys)) uses.set(key, (uses.get(key) ?? 0) + 1);
  const byRarestLabel = new Map<string, typeof selectors>();
  for (const selector of selectors) {
    const [rarest] = selector.keys.toSorted((a, b) => (uses.get(a) ?? 0) - (uses.get(b) ?? 0));
    if (rarest) byRarestLabel.set(rarest, [...(byRarestLabel.get(rarest) ?? []), selector]);
  }
  return (workload) => {
    const labels = labelKeys(workload.namespace, workload.metadata.labels);
    return labels
      .flatMap((label) => byRarestLabel.get(label) ?? [])
      .filter(({ keys }) => keys.every((key) => labels.includes(key)))
      .map(({ service }) => service)
      .sort((a, b) => (a.resource.name < b.resource.name ? -1 : 1));
  };
}

/** The ports of a Service that have a number, or that lead to that port of a workload's pods. */
export function portsTo({ spec }: Service, workload: Workload, port: string): string[] {
  const named = workload.spec.containers
    .flatMap(({ ports }) => (Array.isArray(ports) ? ports : []))
    .flatMap((entry) => (String(entry?.containerPort) === port ? (entry.name ?? []) : []));
  return (spec.ports ?? []).flatMap((entry) => {
    if (String(entry.port) === port) return [port];
    if (![port, ...named].includes(String(entry.targetPort))) return [];
    // A headless Service's name leads straight to the pods.
    return [spec.clusterIP === 'None' ? port : String(entry.port)];
  });
}

/** The DNS names that lead to a workload's pods: its Services, and a StatefulSet's pod names. */
export function hostsOf(workload: Workload, selecting: readonly Service[], clusterDomain: string): string[] {
  const { resource, namespace } = workload;
  const governing = resource.kind === 'StatefulSet' ? readShaped<string>(resource, ['spec', 'serviceName'], 'text') : undefined;
  return [
    ...selecting.flatMap((service) => serviceHosts(service.resource.name, namespace, clusterDomain)),
    ...(governing ? podHosts(governing, namespace, clusterDomain) : []),
  ].filter((host) => normaliseHost(host) === host);
}
