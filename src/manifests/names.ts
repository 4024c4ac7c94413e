/** The names by which each component is dialled, from the plan and the input's Services. */
import { groupBy } from '../group.ts';
import type { Resource } from '../krm/resource.ts';
import { namesCovering } from '../plan/hosts.ts';
import type { Identity, Kubeconfig, Plan } from '../plan/plan.ts';
import type { Input } from './input.ts';
import { type Target, namesOf } from './match.ts';
import { hostsOf, indexServices, portsTo } from './services.ts';
import type { Workload } from './workloads.ts';

export interface Names {
  hostsOf(component: string): string[];
  /** An identity's SANs, in an order that no input can change. */
  alternativeNames(identity: Identity): string[];
  /** The first of these hosts that none of a component's certificates covers, if certplan issues it any. */
  uncovered(component: string, dialled: readonly string[]): string | undefined;
  serverOf(kubeconfig: Kubeconfig): string;
  /** A name of a component's Service or pod, as it is once kustomize has given them a prefix or suffix. */
  renamed(component: string, host: string): string;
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

  const workloadsOf = (component: string): Workload[] => (targetsOf.get(component) ?? []).map(({ workload }) => workload);

  /** Follows the server's Service when it has another name than the planned one, or another port. */
  function serverOf({ server, serverComponent = '' }: Kubeconfig): string {
    const { hostname, port } = new URL(server);
    const [planned = ''] = hostname.split('.');
    const ways = workloadsOf(serverComponent).flatMap((workload) =>
      selecting(workload).flatMap((service) =>
        portsTo(service, workload, port).map((exposed) => ({ name: service.resource.name, exposed })),
      ),
    );
    const remoteness = ({ name, exposed }: (typeof ways)[number]): number =>
      (name.includes(planned) ? 0 : 2000) + (exposed === port ? 0 : 1000) + name.length;
    const [way] = ways.sort((a, b) => remoteness(a) - remoteness(b));
    return way ? server.replace(`//${planned}.`, `//${way.name}.`).replace(new RegExp(`:${port}$`), `:${way.exposed}`) : server;
  }

  function renamed(component: string, host: string): string {
    const workloads = workloadsOf(component);
    const current = (name: string, among: readonly { resource: Resource }[]): string =>
      among.some(({ resource }) => resource.name === name)
        ? name
        : (among.find(({ resource }) => namesOf(resource).includes(name))?.resource.name ?? name);
    const services = workloads.flatMap(selecting);
    const isLocal = (rest: string): boolean => rest === '' || `${rest}.`.startsWith(`.${plan.namespace}.`);
    const [, set, ordinal, service = '', rest = ''] = /^(?:([^.]+)(-\d+\.)(?=[^.]))?([^.]+)(.*)$/.exec(host) ?? [];
    return isLocal(rest) ? `${set ? current(set, workloads) + ordinal : ''}${current(service, services)}${rest}` : host;
  }

  function alternativeNames({ names, servers }: Identity): string[] {
    return [...new Set([...names, ...servers.flatMap((server) => hosts.get(server) ?? [])])].sort();
  }

  function uncovered(component: string, dialled: readonly string[]): string | undefined {
    const served = [...plan.identities.values()].filter(({ servers }) => servers.includes(component));
    const covered = new Set(served.flatMap(alternativeNames));
    return served.length > 0 ? dialled.find((host) => !namesCovering(host).some((name) => covered.has(name))) : undefined;
  }

  return {
    hostsOf: (component) => hosts.get(component) ?? [],
    alternativeNames,
    uncovered,
    serverOf,
    renamed,
  };
}
