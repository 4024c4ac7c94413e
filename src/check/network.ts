/** Follows a dialled name and port, through Services, to the processes that answer. */
import { groupBy } from '../group.ts';
import { type Service, indexServices } from '../manifests/services.ts';
import type { Workload } from '../manifests/workloads.ts';
import { isAddress, normaliseHost } from '../plan/hosts.ts';
import { remember } from '../remember.ts';
import type { Dial, Listener } from './endpoints.ts';
import { Hidden, type Seen, isObstacle } from './obstacle.ts';
import type { Actor } from './scene.ts';

/** A known program's listener, or else the containers of one pod that may be the one to answer. */
export type Server = { actor: Actor; listener: Listener; tls: boolean } | { actor: Actor; suspects: Actor[] };

interface Route {
  name: string;
  namespace: string;
  pod?: string;
}

const MAX_ALIASES = 4;

/** What a name may mean to cluster DNS, whatever the cluster's domain. */
function routesOf(host: string, namespace: string): Route[] {
  const labels = host.split('.');
  const end = labels.indexOf('svc', 2);
  const [a = '', b, c, ...rest] = end < 0 ? labels : labels.slice(0, end);
  if (rest.length > 0) return [];
  if (b === undefined) return [{ name: a, namespace }];
  if (c !== undefined) return [{ pod: a, name: b, namespace: c }];
  return [{ name: a, namespace: b }, ...(end < 0 ? [{ pod: a, name: b, namespace }] : [])];
}

function addressesOf({ resource, spec }: Service): string[] {
  const ingress = resource.read<({ ip?: string } | null)[]>(['status', 'loadBalancer', 'ingress']);
  const listed = [
    spec.clusterIP,
    spec.loadBalancerIP,
    spec.externalIPs,
    Array.isArray(ingress) ? ingress.map((entry) => entry?.ip) : [],
  ];
  return listed.flat().flatMap((address) => (typeof address === 'string' && normaliseHost(address)) || []);
}

function declaredPorts({ process }: Actor): { name?: string; containerPort: number }[] {
  return process.container.ports ?? [];
}

export class Network {
  readonly #byName: Map<string, Service[]>;
  readonly #byAddress: Map<string, Service[]>;
  readonly #actors: Map<Workload, Actor[]>;
  readonly #selected: Map<Service, Workload[]>;
  readonly #byId: Map<string, Actor[]>;
  readonly #byPrefix = new Map<string, Service[]>();

  constructor(
    private readonly services: readonly Service[],
    actors: readonly Actor[],
  ) {
    this.#byName = groupBy(services, ({ namespace, resource }) => [`${namespace}/${resource.name}`]);
    this.#byAddress = groupBy(services, addressesOf);
    this.#actors = groupBy(actors, ({ process }) => [process.workload]);
    this.#selected = groupBy(this.#actors.keys(), indexServices(services));
    this.#byId = groupBy(actors, ({ process }) => [process.id]);
  }

  /** The same container, here. */
  counterpart(actor: Actor): Actor | undefined {
    const same = this.#byId.get(actor.process.id);
    return same?.includes(actor) ? actor : same?.[0];
  }

  servicesNamed(prefix: string, namespace: string): Service[] {
    return remember(this.#byPrefix, `${namespace}/${prefix}`, () =>
      this.services.filter((service) => service.namespace === namespace && service.resource.name.startsWith(prefix)),
    );
  }

  resolve({ address: { host, port }, namespace, byService, process }: Dial): Seen<Server[]> {
    if (!host || !port) return new Hidden('its server is known only in the cluster');
    if (!/^(localhost|127\.[\d.]+|::1)$/.test(host)) return this.#follow(host, port, namespace, !!byService, 0);
    const servers = process ? this.#answering(process.workload, port).filter((server) => 'listener' in server) : [];
    return servers.length > 0 ? servers : new Hidden(`no known program of its pod listens on ${host}:${port}`);
  }

  #follow(host: string, port: number, namespace: string, aliasFirst: boolean, depth: number): Seen<Server[]> {
    const outside = new Hidden(`no Service in the input leads to ${host}`);
    const named = ({ name, namespace }: Route): Service[] | undefined => this.#byName.get(`${namespace}/${name}`);
    const route = isAddress(host) ? undefined : routesOf(host, namespace).find(named);
    const services = (route ? named(route) : this.#byAddress.get(host)) ?? [];
    // An input that spans two clusters holds an ExternalName Service beside the real one of the same name.
    const alias = services.find(({ spec }) => spec.type === 'ExternalName');
    const real = services.filter(({ spec }) => spec.type !== 'ExternalName');
    if (alias && (aliasFirst || real.length === 0)) {
      const target = normaliseHost(alias.spec.externalName ?? '');
      return target && depth < MAX_ALIASES ? this.#follow(target, port, namespace, false, depth + 1) : outside;
    }
    const found = real.map((service) => this.#behind(service, port, route?.pod));
    const servers = found.flatMap((result) => (isObstacle(result) ? [] : result));
    return servers.length > 0 ? servers : (found[0] ?? outside);
  }

  #behind(service: Service, port: number, pod: string | undefined): Seen<Server[]> {
    const { resource, spec } = service;
    const workloads = (this.#selected.get(service) ?? []).filter(
      (workload) => pod === undefined || pod.replace(/-\d+$/, '') === workload.resource.name || pod === workload.spec.hostname,
    );
    if (workloads.length === 0) return new Hidden(`Service ${resource.name} selects no such pod in the input`);
    const mapping = spec.ports?.find((entry) => Number(entry.port) === port);
    const isDirect = spec.clusterIP === 'None' || pod !== undefined;
    if (!mapping && !isDirect) return new Hidden(`Service ${resource.name} has no port ${port}`);
    const target = isDirect ? port : mapping?.targetPort || port;
    const servers = workloads.flatMap((workload) => this.#answering(workload, target));
    return servers.length > 0
      ? servers
      : new Hidden(`no known program behind Service ${resource.name} listens on port ${target}`);
  }

  #answering(workload: Workload, target: number | string): Server[] {
    const actors = this.#actors.get(workload) ?? [];
    const port = Number(actors.flatMap(declaredPorts).find(({ name }) => name === target)?.containerPort ?? target);
    if (!port) return [];
    for (const actor of actors) {
      for (const listener of actor.listeners) {
        const addresses = listener.addresses.filter((address) => address.port === port);
        if (addresses.length > 0) return [{ actor, listener, tls: addresses.some(({ tls }) => tls) }];
      }
    }
    const unknown = actors.filter(
      ({ process: { binary, container } }) =>
        !binary && (workload.spec.containers.includes(container) || container.restartPolicy),
    );
    const declaring = unknown.filter((actor) => declaredPorts(actor).some(({ containerPort }) => containerPort === port));
    const suspects = declaring.length > 0 ? declaring : unknown;
    return suspects[0] ? [{ actor: suspects[0], suspects }] : [];
  }
}
