/** Reads one set of manifests into everything that the checks look at. */
import type { Resource } from '../krm/resource.ts';
import { findHooks } from '../manifests/hooks.ts';
import { type Service, findServices } from '../manifests/services.ts';
import { isLocalConfig } from '../manifests/shape.ts';
import { findWorkloads } from '../manifests/workloads.ts';
import { SPARK_WEBHOOK } from '../profiles/flags.ts';
import { advance } from '../progress.ts';
import { hookDials } from './bundles.ts';
import { readNamedFiles } from './conventions.ts';
import type { Dial } from './endpoints.ts';
import { type Identity, Material } from './material.ts';
import { mountsIn } from './mounts.ts';
import { Fault, type Party, attempt, isObstacle } from './obstacle.ts';
import { processesOf, runningWorkloads } from './processes.ts';
import { Reader } from './reader.ts';
import type { CheckOptions } from './report.ts';
import { inspectSecret } from './secrets.ts';
import { type Publisher, readSpark } from './spark.ts';
import { type Store, Stores } from './stores.ts';
import { type Wiring, readWiring } from './wiring.ts';

export interface Actor extends Wiring {
  /** The pairs that an unknown program's flags and variables name. */
  named: Identity[];
  /** The Secrets and ConfigMaps that it can read. */
  stores: Store[];
  publisher?: Publisher;
}

/** A fault that shows without following a link. */
export interface Noted {
  fault: Fault;
  reader?: Party;
}

export interface Scene {
  material: Material;
  stores: Stores;
  services: Service[];
  actors: Actor[];
  dials: Dial[];
  noted: Noted[];
}

function readActor(reader: Reader, stores: Stores): Actor {
  advance('checking containers');
  const wiring = readWiring(reader);
  const mounted = reader.mounts.flatMap(({ volume }) => volume.stores);
  for (const { volume } of reader.mounts) reader.faults.push(...volume.faults);
  if (reader.process.program !== SPARK_WEBHOOK)
    return { ...wiring, stores: mounted, named: reader.process.binary ? [] : readNamedFiles(reader) };
  const { listener, publisher, store } = readSpark(reader, stores);
  return { ...wiring, listeners: [listener], publisher, stores: store ? [...mounted, store] : mounted, named: [] };
}

export function readScene(input: readonly Resource[], { now, namespace = 'default' }: CheckOptions): Scene {
  const noted: Noted[] = [];
  /** One malformed object must not hide the others. */
  const fromEach = <T>(resources: readonly Resource[], read: (resource: Resource) => T[]): T[] =>
    resources.flatMap((resource) => {
      const found = attempt({ resource, path: [] }, () => read(resource));
      if (!(found instanceof Fault)) return found;
      noted.push({ fault: found });
      return [];
    });
  const resources = fromEach(input, (resource) => (isLocalConfig(resource) ? [] : [resource]));
  const material = new Material(now);
  const stores = new Stores(resources, namespace);
  const services = fromEach(resources, (resource) => findServices([resource], namespace));

  const actors = runningWorkloads(fromEach(resources, (resource) => findWorkloads([resource], namespace))).flatMap((workload) => {
    const mountsOf = mountsIn(workload, stores);
    return processesOf(workload).map((process) => readActor(new Reader(process, mountsOf(process), material), stores));
  });
  for (const { process, reader } of actors) for (const fault of reader.faults) noted.push({ fault, reader: process });

  const publishers = new Map(
    actors.flatMap(({ publisher }) => publisher?.configurations.map((name) => [name, publisher] as const) ?? []),
  );
  const context = { material, stores, publishers, namespace };
  const dials = [
    ...actors.flatMap((actor) => actor.dials),
    ...fromEach(resources, (resource) => hookDials(findHooks([resource], namespace), context)),
  ];

  const read = new Set(actors.flatMap(({ reader }) => [...reader.files]));
  const storesOf = (known: boolean): Set<Store> =>
    new Set(actors.flatMap((actor) => (!!actor.process.binary === known ? actor.stores : [])));
  const [ofKnown, ofUnknown] = [storesOf(true), storesOf(false)];
  for (const store of stores.secrets()) {
    const found = isObstacle(store)
      ? { faults: [store], dials: [] }
      : inspectSecret(store, read, ofKnown.has(store) && !ofUnknown.has(store), material);
    for (const fault of found.faults) noted.push({ fault });
    for (const dial of found.dials) dials.push(dial);
  }
  return { material, stores, services, actors, dials, noted };
}
