/** Finds every link, and what stands in its way. The two sides may come from different renders. */
import { findChain } from '../pki/verify.ts';
import type { Dial, Listener } from './endpoints.ts';
import { handshake, ownObstacles, verifyIdentity } from './handshake.ts';
import { type Identity, called } from './material.ts';
import type { Network } from './network.ts';
import { Fault, Hidden, type Obstacle, type Party, type Seen, isObstacle, weakness } from './obstacle.ts';
import type { LinkKind } from './report.ts';
import type { Actor, Scene } from './scene.ts';

export interface Side {
  scene: Scene;
  network: Network;
}

export interface Outcome {
  kind: LinkKind;
  from: Party;
  /** It has no place when it is outside the input. */
  to: Party;
  host?: string;
  obstacles: Obstacle[];
}

interface ApiServer {
  actor: Actor;
  listener: Listener;
}

function dialOutcomes(dial: Dial, { scene, network }: Side): Outcome[] {
  const { kind, from, address } = dial;
  const { host } = address;
  const servers = network.resolve(dial);
  if (isObstacle(servers))
    return [{ kind, from, to: { name: host ?? 'its server' }, host, obstacles: [...ownObstacles(dial), servers] }];
  return servers.map((server) => ({
    kind,
    from,
    to: server.actor.process,
    host,
    obstacles: handshake(dial, server, scene.material.now),
  }));
}

/** A scheduler tries the name with the usual cluster domain, and then the one without. */
function estimatorOutcomes({ estimatorDial }: Actor, servers: Side): Outcome[] {
  if (!estimatorDial) return [];
  const { prefix, namespace, port, tls } = estimatorDial;
  const names = new Set(servers.network.servicesNamed(`${prefix}-`, namespace).map(({ resource }) => resource.name));
  return (names.size > 0 ? [...names] : [`${prefix}-*`]).flatMap((name) => {
    const host = `${name}.${namespace}.svc`;
    return dialOutcomes({ ...estimatorDial, address: { host, port, tls }, names: [`${host}.cluster.local`, host] }, servers);
  });
}

function apiServersOf(actor: Actor, flag: string | undefined, { network }: Side): Seen<ApiServer>[] {
  const dial = actor.kubeconfigs.get(flag ?? '');
  const servers = dial?.obstacles?.[0] ?? (dial && network.resolve(dial)) ?? [];
  if (isObstacle(servers)) return [servers];
  const found = servers.flatMap((server) => ('listener' in server && server.listener.protocol === 'kubernetes' ? [server] : []));
  return found.length > 0 ? found : [new Hidden('its API server is not in the input')];
}

/** Links from a process to the API server of its kubeconfig. */
function toApiServer(kind: LinkKind, actor: Actor, servers: Side, judge: (server: ApiServer) => Obstacle[]): Outcome[] {
  return apiServersOf(actor, 'kubeconfig', servers).map((server) =>
    isObstacle(server)
      ? { kind, from: actor.process, to: { name: 'its API server' }, obstacles: [server] }
      : { kind, from: actor.process, to: server.actor.process, obstacles: judge(server) },
  );
}

function judgeProxy(caller: Actor, aggregated: Actor, now: number): Obstacle[] {
  const { proxyClient, process } = caller;
  // The API server publishes its own settings in a ConfigMap, for aggregated servers that have none.
  const accepted = aggregated.proxyTrust ?? caller.proxyTrust;
  const unset = (flag: string): Fault[] => [
    new Fault(
      'untrusted',
      process.at,
      `aggregated servers cannot tell who calls them, since ${process.name} has no --${flag}. Set it`,
    ),
  ];
  if (!proxyClient) return unset(process.program.proxyClient?.cert ?? '');
  if (!accepted) return unset(process.program.proxyTrust?.ca ?? '');
  const obstacles = verifyIdentity(proxyClient, accepted.trust, 'client', now);
  const [first] = accepted.allowedNames;
  const allowed = accepted.allowedNames.map(({ value }) => value);
  const presented = proxyClient.certificates;
  if (!first || !presented || allowed.includes(presented.list[0].subject.commonName)) return obstacles;
  if (allowed.some((name) => name.includes('$'))) return [...obstacles, new Hidden(`${first.name} is known only in the cluster`)];
  const message = `${first.name} allows ${allowed.join(', ')}, but the common name in ${presented.file.name} is ${called(presented.list[0])}`;
  return [...obstacles, new Fault('proxy-name', first.at, `${message}. Allow that name, or reissue the certificate`)];
}

function proxyOutcomes(aggregated: Actor, callers: Side): Outcome[] {
  const flag = aggregated.process.program.proxyTrust?.kubeconfig;
  if (!flag) return [];
  return apiServersOf(aggregated, flag, callers).map((caller) => ({
    kind: 'front-proxy',
    from: isObstacle(caller) ? { name: 'its API server' } : caller.actor.process,
    to: aggregated.process,
    obstacles: isObstacle(caller) ? [caller] : judgeProxy(caller.actor, aggregated, callers.scene.material.now),
  }));
}

function tokenOutcomes(signer: Actor, servers: Side): Outcome[] {
  if (!signer.tokenKey) return [];
  const { key, file } = signer.tokenKey;
  const judge = ({ process, tokenVerifiers }: Actor): Obstacle[] => {
    const obstacles = [key, ...tokenVerifiers].filter(isObstacle);
    const seen = tokenVerifiers.flatMap((verifier) => (isObstacle(verifier) ? [] : [verifier]));
    if (isObstacle(key) || isObstacle(file)) return obstacles;
    if (seen.some(({ keys }) => keys.some((spki) => spki.equals(key.spki))))
      return obstacles.filter((found) => found instanceof Fault);
    if (obstacles.length > 0) return obstacles;
    if (seen.length === 0) return [new Hidden(`${process.name} names no keys for tokens`)];
    const message = `tokens signed with ${file.name} are refused, since its public key is not in ${seen.map((verifier) => verifier.file.name).join(' or ')}`;
    return [new Fault('key-mismatch', file.at, `${message}. Add it there, or sign with a key that is`)];
  };
  if (!signer.process.program.tokenVerifyingKeys) return toApiServer('token', signer, servers, ({ actor }) => judge(actor));
  const verifier = servers.network.counterpart(signer);
  return verifier ? [{ kind: 'token', from: signer.process, to: verifier.process, obstacles: judge(verifier) }] : [];
}

/** What it signs is handed out with no chain, so the signing CA itself must be trusted. */
function judgeSigner({ certificates, obstacles }: Identity, { process, clientTrust }: Listener): Obstacle[] {
  if (!clientTrust) return [...obstacles, new Hidden(`${process.name} takes no client certificates`)];
  if (!certificates || isObstacle(clientTrust)) return [...obstacles, ...[clientTrust].filter(isObstacle)];
  const {
    file,
    list: [ca],
  } = certificates;
  if (clientTrust.list.some(({ spki, subjectDer }) => spki.equals(ca.spki) && subjectDer.equals(ca.subjectDer))) return obstacles;
  const cause = `${clientTrust.file.name} lacks the signing CA ${called(ca)} of ${file.name}`;
  const fault = findChain(ca, [], clientTrust.list)
    ? weakness('untrusted', file.at, `${cause}, so what it signs works only when sent with that CA. Add it to the bundle`)
    : new Fault('untrusted', file.at, `${cause}, so what it signs is refused. Add it to the bundle`);
  return [...obstacles, fault];
}

function signerOutcomes(actor: Actor, servers: Side): Outcome[] {
  const { clientSigner, publishedCa } = actor;
  const { now } = servers.scene.material;
  return [
    ...(clientSigner ? toApiServer('client-signer', actor, servers, ({ listener }) => judgeSigner(clientSigner, listener)) : []),
    ...(publishedCa
      ? toApiServer('published-ca', actor, servers, ({ listener }) =>
          verifyIdentity(listener.identity, publishedCa, 'server', now),
        )
      : []),
  ];
}

export function followLinks(clients: Side, servers: Side): Outcome[] {
  return [
    ...clients.scene.dials.flatMap((dial) => dialOutcomes(dial, servers)),
    ...clients.scene.actors.flatMap((actor) => [
      ...estimatorOutcomes(actor, servers),
      ...tokenOutcomes(actor, servers),
      ...signerOutcomes(actor, servers),
    ]),
    ...servers.scene.actors.flatMap((actor) => proxyOutcomes(actor, clients)),
  ];
}
