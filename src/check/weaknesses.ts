/** What works today and is unwise. */
import { groupBy } from '../group.ts';
import type { Certificate } from '../pki/read.ts';
import { isIssuedBy } from '../pki/verify.ts';
import type { Listener } from './endpoints.ts';
import { verify } from './handshake.ts';
import { type Certificates, called, day } from './material.ts';
import { visibleFiles } from './mounts.ts';
import { type Seen, isObstacle, weakness } from './obstacle.ts';
import type { KeyUse } from './reader.ts';
import type { Actor, Noted, Scene } from './scene.ts';
import { ROLES } from './wiring.ts';

const DAY = 86400;
/** Bounds the work when very many CAs share one name. */
const MAX_NAMESAKES = 20;

function keyId(spki: Buffer): string {
  return spki.toString('latin1');
}

function expiring({ material: { met, now } }: Scene, within: number): Noted[] {
  return [...met.values()].flatMap(({ certificate, file }) => {
    const left = certificate.notAfter - now;
    if (left > within) return [];
    const when =
      left < 0
        ? 'expired'
        : `expires in ${left < 2 * DAY ? `${Math.floor(left / 3600)} hours` : `${Math.floor(left / DAY)} days`},`;
    const message = `${called(certificate)} in ${file.name} ${when} on ${day(certificate.notAfter)}. Renew it`;
    return [{ fault: weakness(left < 0 ? 'expired' : 'expiring', file.at, message) }];
  });
}

function outlivedAuthorities({ material: { met } }: Scene): Noted[] {
  const all = [...met.values()];
  const authorities = all.map(({ certificate }) => certificate).filter(({ isAuthority }) => isAuthority);
  const bySubject = groupBy(authorities, ({ subjectDer }) => [subjectDer.toString('latin1')]);
  return all.flatMap(({ certificate, file }) => {
    const namesakes = bySubject.get(certificate.issuerDer.toString('latin1'))?.slice(0, MAX_NAMESAKES) ?? [];
    // A script that gives both the same number of days makes the leaf some seconds later.
    const endsFirst = (ca: Certificate): boolean => ca.notAfter + DAY < certificate.notAfter;
    const issuer = namesakes.find((ca) => endsFirst(ca) && isIssuedBy(certificate, ca));
    if (!issuer || namesakes.some((ca) => !endsFirst(ca) && ca.spki.equals(issuer.spki))) return [];
    const message = `${called(certificate)} in ${file.name} lasts until ${day(certificate.notAfter)}, but stops working when its CA ends`;
    return [{ fault: weakness('outlives-ca', file.at, `${message} on ${day(issuer.notAfter)}. Renew the CA before then`) }];
  });
}

function idleAuthorityKeys({ actors, material }: Scene): Noted[] {
  const certificates = [...material.met.values()].map(({ certificate }) => certificate);
  const authorityKeys = new Set(certificates.filter(({ isAuthority }) => isAuthority).map(({ spki }) => keyId(spki)));
  return [...groupBy(actors, ({ process }) => [process.workload]).values()].flatMap((pod) => {
    // A program that we do not know may well be a signer.
    const known = pod.filter(({ process }) => process.binary);
    const used = new Set(pod.flatMap(({ reader }) => reader.keyUses.map(({ spki }) => keyId(spki))));
    const files = new Set(known.flatMap(({ reader }) => [...visibleFiles(reader.mounts).values()]));
    const idle = [...files].flatMap((file) => {
      if (isObstacle(file) || !file.text.includes('PRIVATE KEY-----')) return [];
      const key = material.key(file);
      return !isObstacle(key) && authorityKeys.has(keyId(key.spki)) && !used.has(keyId(key.spki)) ? [file.name] : [];
    });
    const process = known[0]?.process;
    if (!process || idle.length === 0) return [];
    const message = `${process.name} can read CA keys with which it signs nothing: ${idle.join(', ')}`;
    return [
      {
        fault: weakness('idle-ca-key', process.at, `${message}. List only the files that it needs in the volume's items`),
        reader: process,
      },
    ];
  });
}

function sharedKeys(uses: readonly KeyUse[]): Noted[] {
  return [...groupBy(uses, ({ spki }) => [keyId(spki)]).values()].flatMap((same) => {
    const roles = [...new Set(same.map(({ role }) => role))].sort();
    const { file } = same.find(({ role }) => role !== ROLES.apiClient) ?? {};
    if (!file || roles.length < 2) return [];
    const message = `one key, ${file.name}, is used to ${roles.join(', ')}, so a leak from one role gives them all`;
    return [{ fault: weakness('shared-key', file.at, `${message}. Give each role a key of its own`) }];
  });
}

/** Credentials that open a door that they were not made for. */
function strayAccess({ actors, material: { now } }: Scene, uses: readonly KeyUse[]): Noted[] {
  const held = (wanted: (role: string) => boolean): Certificates[] => [
    ...new Map(
      uses.flatMap(({ role, certificates }) => (certificates && wanted(role) ? [[certificates.list[0], certificates]] : [])),
    ).values(),
  ];
  const apiClients = held((role) => role === ROLES.apiClient);
  const apiLeaves = new Set(apiClients.map(({ list }) => list[0]));
  const admins = held((role) => role !== ROLES.apiClient).filter(
    ({ list: [leaf] }) => leaf.subject.groups.includes('system:masters') && !apiLeaves.has(leaf),
  );
  const accepted = (list: Certificates[], trust: Seen<Certificates> | undefined): Certificates[] =>
    !trust || isObstacle(trust) ? [] : list.filter((presented) => verify(presented, trust, 'client', now).length === 0);
  const example = ([first, ...others]: Certificates[]): string =>
    first ? `${called(first.list[0])} in ${first.file.name}${others.length > 0 ? ` and ${others.length} more` : ''}` : '';

  const problems = ({ process, protocol, clientTrust, demandsClient, addresses }: Listener, { proxyTrust }: Actor): Noted[] => {
    const noted: Noted[] = [];
    const warn = (code: 'etcd-open' | 'stray-admin' | 'proxy-open', who: string, message: string): void => {
      if (who)
        noted.push({ fault: weakness(code, process.at, `${process.name} ${message.replace('%', () => who)}`), reader: process });
    };
    if (protocol === 'etcd') {
      const isOpen = !demandsClient || addresses.some(({ tls }) => !tls);
      warn('etcd-open', isOpen ? 'clients with no certificate' : '', 'takes %. Listen only on https, with --trusted-ca-file');
      warn(
        'etcd-open',
        example(accepted(apiClients, clientTrust)),
        'would also accept the API client %. Give etcd a CA of its own',
      );
    } else if (protocol === 'kubernetes') {
      const remedy = 'Take system:masters out, or issue it from another CA';
      warn(
        'stray-admin',
        example(accepted(admins, clientTrust)),
        `would take % for an administrator, though it serves another link. ${remedy}`,
      );
      const proxies = proxyTrust?.allowedNames.length === 0 ? accepted(apiClients, proxyTrust.trust) : [];
      warn('proxy-open', example(proxies), 'would let the API client % act as any user. Set --requestheader-allowed-names');
    }
    return noted;
  };
  return actors.flatMap((actor) => actor.listeners.flatMap((listener) => problems(listener, actor)));
}

function staleMounts({ process, reader }: Actor): Noted[] {
  return reader.mounts.flatMap((mount) => {
    const { subPath, volume, path, at } = mount;
    const file = volume.files.get(subPath);
    const holdsPem = file && !isObstacle(file) && /-----BEGIN |certificate-authority-data/.test(file.text);
    if (!subPath || !volume.isSecret || !(holdsPem || reader.usedMounts.has(mount))) return [];
    const message = `${path} is mounted with subPath, so a running pod never sees it renewed. Mount the whole volume as a directory`;
    return [{ fault: weakness('sub-path', at, message), reader: process }];
  });
}

export function findWeaknesses(scene: Scene, warnWithin = 30 * DAY): Noted[] {
  const uses = scene.actors.flatMap(({ reader }) => reader.keyUses);
  return [
    ...expiring(scene, warnWithin),
    ...outlivedAuthorities(scene),
    ...idleAuthorityKeys(scene),
    ...sharedKeys(uses),
    ...strayAccess(scene, uses),
    ...scene.actors.flatMap(staleMounts),
  ];
}
