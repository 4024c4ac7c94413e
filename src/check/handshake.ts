/** Plays a TLS handshake between a dial and a server, in both directions. */
import { abridged } from '../abridged.ts';
import type { Certificate } from '../pki/read.ts';
import { coversName, findChain, violatedConstraint } from '../pki/verify.ts';
import { possibleIdentities } from './conventions.ts';
import type { Dial, Listener } from './endpoints.ts';
import { type Certificates, type Identity, called, dateFault } from './material.ts';
import type { Server } from './network.ts';
import { Fault, Hidden, type Obstacle, type Seen, isError, isObstacle, weakness } from './obstacle.ts';
import type { Actor } from './scene.ts';

type Side = 'server' | 'client';

function mayBe(side: Side, certificate: Certificate): boolean {
  return side === 'server' ? certificate.mayServe : certificate.mayBeClient;
}

/** Either way it is the dialling side that has to change, so the fault lies with its file. */
function untrusted(presented: Certificates, trust: Certificates, side: Side): Fault {
  const [leaf] = presented.list;
  const top = presented.list.at(-1) ?? leaf;
  const issuer = JSON.stringify(top.issuer.commonName);
  const namesake = trust.list.some(({ subjectDer }) => subjectDer.equals(top.issuerDer));
  const cause = namesake
    ? `its CA ${issuer} is not the one of that name there (another key, a SHA-1 signature, or no right to sign)`
    : `its CA ${issuer} is not there`;
  const message = `${trust.file.name} does not trust the ${side} certificate ${called(leaf)} in ${presented.file.name}: ${cause}`;
  const at = (side === 'server' ? trust : presented).file.at;
  return new Fault('untrusted', at, `${message}. Add that CA, or reissue the certificate from a trusted one`);
}

/** Everything but the name, as Go's Certificate.Verify judges it. */
export function verify(presented: Certificates, trust: Seen<Certificates>, side: Side, now: number): Obstacle[] {
  const [leaf, ...intermediates] = presented.list;
  const wrongUsage = (certificate: Certificate, { file }: Certificates): Fault => {
    const message = `${called(certificate)} in ${file.name} is not valid for a ${side}`;
    return new Fault('wrong-usage', file.at, `${message}. Reissue it with the extended key usage ${side}Auth`);
  };
  const obstacles: Obstacle[] = mayBe(side, leaf) ? [] : [wrongUsage(leaf, presented)];
  if (isObstacle(trust)) return [...obstacles, trust];
  const isUsable = (ca: Certificate): boolean => ca.notBefore <= now && now <= ca.notAfter && mayBe(side, ca);
  const chain =
    findChain(leaf, intermediates.filter(isUsable), trust.list.filter(isUsable)) ?? findChain(leaf, intermediates, trust.list);
  if (!chain) return [...obstacles, untrusted(presented, trust, side)];
  for (const ca of chain.slice(1).filter((ca) => !isUsable(ca))) {
    const holder = trust.list.includes(ca) ? trust : presented;
    obstacles.push(dateFault(ca, holder.file, now) ?? wrongUsage(ca, holder));
  }
  const barred = violatedConstraint(chain);
  if (barred === undefined) return obstacles;
  const message = `the name constraints of its CA bar ${barred}, a name of ${called(leaf)} in ${presented.file.name}`;
  return [...obstacles, new Fault('untrusted', presented.file.at, `${message}. Reissue it without that name`)];
}

export function verifyIdentity(
  { certificates, obstacles }: Identity,
  trust: Seen<Certificates>,
  side: Side,
  now: number,
): Obstacle[] {
  return [...obstacles, ...(certificates ? verify(certificates, trust, side, now) : [trust].filter(isObstacle))];
}

function wrongName({ file, list: [leaf] }: Certificates, names: readonly string[]): Fault[] {
  if (names.some((name) => coversName(leaf, name))) return [];
  const has = leaf.names.length > 0 ? `only for ${abridged(leaf.names, 6).join(', ')}` : 'and has no SANs at all';
  const message = `${file.name} is not valid for ${names[0]}, ${has}. Add that name to its SANs, or dial one that it has`;
  return [new Fault('wrong-name', file.at, message)];
}

function serverSide(dial: Dial, identity: Identity, now: number): Obstacle[] {
  const { certificates, obstacles } = identity;
  if (dial.skipsVerification) {
    return [
      ...obstacles,
      weakness('unverified', dial.from.at, "it does not verify the server's certificate. Give it the server's CA"),
    ];
  }
  const noTrust = "it names no CA, so it works only if the system's roots hold the server's, or a controller fills it in";
  const trust =
    dial.trust ??
    (certificates ? weakness('unverified', dial.from.at, `${noTrust}. Give it the server's CA`) : new Hidden(noTrust));
  return [...verifyIdentity(identity, trust, 'server', now), ...(certificates ? wrongName(certificates, dial.names) : [])];
}

function clientSide({ kind, identity, hasOtherCredential, from }: Dial, listener: Listener, now: number): Obstacle[] {
  const { process, protocol, clientTrust, demandsClient } = listener;
  const logsIn = protocol === 'kubernetes' && !hasOtherCredential;
  if (!identity) {
    if (logsIn && kind === 'kubeconfig') return [new Hidden('its kubeconfig holds no credential')];
    const message = `${process.name} demands a client certificate, and none is presented. Give the client a certificate and key`;
    return demandsClient ? [new Fault('untrusted', from.at, message)] : [];
  }
  if (!demandsClient && !logsIn) return [];
  if (!clientTrust)
    return [new Fault('untrusted', process.at, `${process.name} has no CA for clients. Set its --client-ca-file`)];
  const obstacles = [...verifyIdentity(identity, clientTrust, 'client', now), ...listener.doubts];
  const file = identity.certificates?.file;
  if (!logsIn || !file || identity.certificates?.list[0].subject.commonName) return obstacles;
  return [
    ...obstacles,
    new Fault('wrong-name', file.at, `${file.name} has no common name, so it names no user. Reissue it with one`),
  ];
}

/**
 * One of the pairs that an unknown program can read must work. It is blamed only for a pair that was
 * evidently meant for this link, and only if no file out of sight could be the one that it serves.
 */
function guess(dial: Dial, suspects: readonly Actor[], now: number): Obstacle[] {
  const { process } = suspects[0] as Actor;
  const missing = suspects.flatMap(({ reader }) => reader.faults.filter(({ code }) => code === 'missing-file'));
  if (!dial.address.tls) return [new Hidden('it is plain HTTP')];
  const unsure = dial.identity ? [new Hidden(`how ${process.name} verifies clients is not known`)] : [];
  const tried: { identity: Identity; obstacles: Obstacle[] }[] = [];
  for (const { reader, named } of suspects) {
    for (const identity of possibleIdentities(reader, named)) {
      const obstacles = serverSide(dial, identity, now);
      if (obstacles.length === 0) return [...missing, ...unsure];
      tried.push({ identity, obstacles });
    }
  }
  const possible = tried.find(({ obstacles }) => !obstacles.some(isError));
  if (possible) return [...missing, ...possible.obstacles];

  const unseen = suspects.flatMap(({ reader }) => reader.mounts.map(({ volume }) => volume)).filter(({ unknown }) => unknown);
  const has = (obstacles: Obstacle[], code: string): boolean => obstacles.some((found) => isError(found) && found.code === code);
  const meant = tried.find(({ identity: { certificates }, obstacles }) => {
    if (!certificates) return false;
    if (!has(obstacles, 'wrong-name')) return !unseen.some(({ delivers }) => delivers);
    const [leaf] = certificates.list;
    const isTrusted = !!dial.trust && !isObstacle(dial.trust) && !has(obstacles, 'untrusted');
    return isTrusted && leaf.mayServe && leaf.names.length > 0 && !unseen.some(({ mayHoldKeys }) => mayHoldKeys);
  });
  const reason =
    unseen.find(({ delivers }) => delivers)?.unknown ?? new Hidden(`which certificate ${process.name} serves is not known`);
  return [...missing, ...(meant?.obstacles ?? [reason])];
}

/** What is wrong with a dial whoever answers it. */
export function ownObstacles({ obstacles = [], identity, trust }: Dial): Obstacle[] {
  return [...obstacles, ...(identity?.obstacles ?? []), ...[trust].filter(isObstacle)];
}

export function handshake(dial: Dial, server: Server, now: number): Obstacle[] {
  if ('suspects' in server) return [...ownObstacles(dial), ...guess(dial, server.suspects, now)];
  const { listener, tls } = server;
  const { port } = dial.address;
  if (tls !== dial.address.tls) {
    const [client, other] = tls ? ['plain text', 'TLS'] : ['TLS', 'plain text'];
    const message = `it speaks ${client} to port ${port}, where ${listener.process.name} expects ${other}. Turn TLS on at both ends`;
    return [...ownObstacles(dial), new Fault('plaintext', dial.from.at, message)];
  }
  if (!tls) return [...ownObstacles(dial), new Hidden('it is plain HTTP')];
  const brokenTrust = [listener.clientTrust].filter(isError);
  return [...ownObstacles(dial), ...serverSide(dial, listener.identity, now), ...clientSide(dial, listener, now), ...brokenTrust];
}
