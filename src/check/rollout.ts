/** While a change rolls out, pods of two renders run side by side, and old pods see the new Secrets. */
import { formatRef } from '../diagnostics.ts';
import type { Resource } from '../krm/resource.ts';
import { isSecret, secretType } from '../manifests/secrets.ts';
import type { Service } from '../manifests/services.ts';
import { verify } from './handshake.ts';
import { type Outcome, type Side, followLinks } from './links.ts';
import { Network } from './network.ts';
import { Fault, Hidden, type Obstacle, type Party, isError, isObstacle, splitRemedy, weakness } from './obstacle.ts';
import type { CheckOptions } from './report.ts';
import { type Noted, type Scene, readScene } from './scene.ts';
import type { Store } from './stores.ts';

const REMEDY = 'Roll out in steps: first trust both, then switch, then drop the old';

function secretsOf({ stores }: Scene): Map<string, Store> {
  return new Map(stores.secrets().flatMap((store) => (isObstacle(store) ? [] : [[store.name, store]])));
}

function linkId({ kind, from, to, host }: Outcome): string {
  return JSON.stringify([kind, from.at?.resource.kind, from.name, to.name, host]);
}

function during(obstacle: Obstacle): Obstacle {
  if (!(obstacle instanceof Fault)) return obstacle;
  const { code, at, message, severity } = obstacle;
  const isAboutTrust = code === 'untrusted' || code === 'key-mismatch';
  return new Fault(code, at, isAboutTrust ? `${splitRemedy(message)[0]}. ${REMEDY}` : message, severity);
}

function secretChanges(old: Scene, next: Scene): Noted[] {
  const [before, after] = [secretsOf(old), secretsOf(next)];
  const readers = new Map(old.actors.flatMap(({ process, stores }) => stores.map((store) => [store, process] as const)));
  return [...before.values()].flatMap((store): Noted[] => {
    const [reader, successor] = [readers.get(store), after.get(store.name)?.resource];
    if (!successor) {
      const message = `${store.name} is gone from the new manifests, so once it is pruned an old pod of ${reader?.name} cannot start again`;
      const at = { resource: store.resource, path: [] };
      return reader ? [{ fault: weakness('secret-removed', at, `${message}. Remove it in a later step`), reader }] : [];
    }
    const [was, is] = [secretType(store.resource), secretType(successor)];
    if (was === is || [was, is].some((type) => type.startsWith('ENC['))) return [];
    const message = `its type changes from ${was} to ${is}, which the API server refuses. Keep the type, or give the Secret a new name`;
    return [{ fault: new Fault('type-change', { resource: successor, path: ['type'] }, message) }];
  });
}

/** Who an unknown program talks to is unknown, but a Secret whose ca.crt vouches for its tls.crt must go on doing so across renders. */
function peerOutcomes(old: Scene, next: Scene): Outcome[] {
  const after = secretsOf(next);
  const mounted = new Set(old.actors.flatMap(({ process, stores }) => (process.binary ? [] : stores)));
  return [...mounted].flatMap((store) => {
    const [before, later] = [store, after.get(store.name)].map((version) => {
      const [presented, trust] = ['tls.crt', 'ca.crt'].map((key) => {
        const file = version?.files.get(key);
        return file && next.material.certificates(file);
      });
      return presented && trust && !isObstacle(presented) && !isObstacle(trust) ? { presented, trust } : undefined;
    });
    if (!before || !later) return [];
    const judge = ({ presented }: typeof before, { trust }: typeof before): Obstacle[] =>
      verify(presented, trust, presented.list[0].mayServe ? 'server' : 'client', next.material.now).map(during);
    if (judge(before, before).length > 0 || judge(later, later).length > 0) return [];
    const party = (age: string, { presented }: typeof before): Party => ({
      name: `${age} ${store.resource.name}`,
      at: presented.file.at,
    });
    return [
      { kind: 'peers', from: party('old', before), to: party('new', later), obstacles: judge(later, before) },
      { kind: 'peers', from: party('new', later), to: party('old', before), obstacles: judge(before, later) },
    ];
  });
}

function withNewSecrets(old: readonly Resource[], next: readonly Resource[], namespace = 'default'): Resource[] {
  const id = ({ apiVersion, kind, name, namespace: own }: Resource): string =>
    formatRef({ apiVersion, kind, name, namespace: own || namespace });
  const replacements = new Map(next.filter(isSecret).map((secret) => [id(secret), secret]));
  return old.map((resource) => (isSecret(resource) && replacements.get(id(resource))) || resource);
}

function mergedServices(old: Scene, next: Scene): Service[] {
  const id = ({ namespace, resource }: Service): string => `${namespace}/${resource.name}`;
  const current = new Set(next.services.map(id));
  return [...next.services, ...old.services.filter((service) => !current.has(id(service)))];
}

/** What fails only because both renders run at once. `settled` is how the new one fares alone. */
export function followRollout(
  [oldResources, nextResources]: readonly [readonly Resource[], readonly Resource[]],
  nextScene: Scene,
  settled: readonly Outcome[],
  options: CheckOptions,
): { outcomes: Outcome[]; noted: Noted[] } {
  const oldScene = readScene(oldResources, options);
  const services = mergedServices(oldScene, nextScene);
  const side = (scene: Scene): Side => ({ scene, network: new Network(services, scene.actors) });
  const [old, next] = [side(oldScene), side(nextScene)];
  const restarted = side(readScene(withNewSecrets(oldResources, nextResources, options.namespace), options));

  const hasFailed = ({ obstacles }: Outcome): boolean => obstacles.some(isError);
  const brokenAnyway = new Set([...followLinks(old, old), ...settled].filter(hasFailed).map(linkId));
  const reported = new Set<string>();
  const cross = ([fromAge, clients]: [string, Side], [toAge, servers]: [string, Side], onlyNewFailures = false): Outcome[] => {
    const outcomes = followLinks(clients, servers).filter((outcome) => {
      const id = linkId(outcome);
      if (!outcome.from.at || !outcome.to.at || brokenAnyway.has(id)) return false;
      return !onlyNewFailures || (hasFailed(outcome) && !reported.has(id));
    });
    for (const outcome of outcomes.filter(hasFailed)) reported.add(linkId(outcome));
    return outcomes.map(({ from, to, obstacles, ...rest }) => ({
      ...rest,
      from: { name: `${fromAge} ${from.name}`, at: from.at },
      to: { name: `${toAge} ${to.name}`, at: to.at },
      // A warning was given for the new render already, or is about one that is going away.
      obstacles: obstacles.map((obstacle) => (isError(obstacle) ? during(obstacle) : withoutWarning(obstacle))),
    }));
  };
  const outcomes = [
    ...cross(['old', old], ['new', next]),
    ...cross(['new', next], ['old', old]),
    ...cross(['restarted old', restarted], ['new', next], true),
    ...cross(['new', next], ['restarted old', restarted], true),
    ...peerOutcomes(oldScene, nextScene),
  ];

  const known = new Set([...oldScene.noted, ...nextScene.noted].map(({ fault }) => fault.message));
  const linked = new Set(outcomes.flatMap(({ obstacles }) => obstacles.filter(isError).map(({ message }) => message)));
  const lostFiles = restarted.scene.noted.flatMap(({ fault, reader }): Noted[] => {
    if (!reader || !isError(fault) || known.has(fault.message) || linked.has(fault.message)) return [];
    const message = `an old pod of ${reader.name} cannot start again with the new Secrets: ${fault.message}`;
    return [{ fault: new Fault(fault.code, fault.at, message), reader }];
  });
  return { outcomes, noted: [...secretChanges(oldScene, nextScene), ...lostFiles] };
}

function withoutWarning(obstacle: Obstacle): Obstacle {
  return obstacle instanceof Fault ? new Hidden(obstacle.message) : obstacle;
}
