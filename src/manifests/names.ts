/** The names by which each component is dialled, from the plan and the input's Services. */
import { groupBy } from '../group.ts';
import type { Identity, Kubeconfig, Plan } from '../plan/plan.ts';
import type { Input } from './input.ts';
import type { Target } from './match.ts';
import { hostsOf, indexServices } from './services.ts';

export interface Names {
  hostsOf(component: string): string[];
  /** An identity's SANs, in an order that no input can change. */
  alternativeNames(identity: Identity): string[];
  serverOf(kubeconfig: Kubeconfig): string;
}

export function resolveNames(plan: Plan, input: Pick<Input, 'services'>, targets: readonly Target[]): Names {
  const selecting = indexServices(input.services);
  const targetsOf = groupBy(targets, ({ component }) => [component.name]);
  const hosts = new Map(
    plan.components.map(({ name, hosts: planned, fallbackHosts, ignoresServices }) => {
      const found = (ignoresServices ? [] : (targetsOf.get(name) ?? [])).flatMap(({ workload }) =>
        hostsOf(workload, selecting(workload), plan.clusterDomain),
      );
      return [name, planned.length + found.length > 0 ? [...new Set([...planned, ...found])] : fallbackHosts];
    }),
  );

  /** Follows the server's Service when a name prefix or suffix has renamed it. */
  function serverOf({ server, serverComponent = '' }: Kubeconfig): string {
    const { hostname, port } = new URL(server);
    const [planned = ''] = hostname.split('.');
    const services = (targetsOf.get(serverComponent) ?? [])
      .flatMap(({ workload }) => selecting(workload))
      .filter(({ resource, spec }) => resource.name.includes(planned) && spec.ports?.some((entry) => String(entry.port) === port))
      .map(({ resource }) => resource.name);
    const [shortest = planned] = services.sort((a, b) => a.length - b.length);
    return server.replace(`//${planned}.`, `//${shortest}.`);
  }

  return {
    hostsOf: (component) => hosts.get(component) ?? [],
    alternativeNames: ({ names, servers }) =>
      [...new Set([...names, ...servers.flatMap((server) => hosts.get(server) ?? [])])].sort(),
    serverOf,
  };
}
