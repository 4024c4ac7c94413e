/** Reads from a process's flags what it serves, dials, signs and trusts. */
import { posix } from 'node:path';
import type { PrivateKey } from '../pki/key.ts';
import type { ClientFlags, KubeconfigFlags, Program, ServerFlags } from '../profiles/flags.ts';
import { remember } from '../remember.ts';
import { type Dial, type Listener, dialTo, parseAddress } from './endpoints.ts';
import { type Kubeconfig, readKubeconfig } from './kubeconfig.ts';
import { type Certificates, type Identity, UnfamiliarKey, called } from './material.ts';
import { Fault, Hidden, type Seen, isObstacle, then } from './obstacle.ts';
import { type Process, type Setting, isOn, setting, settingList } from './processes.ts';
import { type Reader, withoutCertificate } from './reader.ts';
import type { File } from './stores.ts';

export interface Wiring {
  process: Process;
  reader: Reader;
  listeners: Listener[];
  dials: Dial[];
  /** The dial of each kubeconfig flag. */
  kubeconfigs: Map<string, Dial>;
  /** Lacks its address, which each estimator's Service gives. */
  estimatorDial?: Omit<Dial, 'address' | 'names'> & { port: number; prefix: string; tls: boolean };
  proxyClient?: Identity;
  proxyTrust?: { trust: Seen<Certificates>; allowedNames: Setting[] };
  tokenKey?: { key: Seen<PrivateKey>; file: Seen<File> };
  tokenVerifiers: Seen<{ file: File; keys: Buffer[] }>[];
  clientSigner?: Identity;
  publishedCa?: Seen<Certificates>;
}

export const ROLES = {
  apiClient: 'log in to the API server',
  etcd: 'log in to etcd',
  estimator: 'log in to estimators',
  proxy: 'act as the front proxy',
  kubelet: 'log in to kubelets',
  tokens: 'sign tokens',
  certificates: 'sign certificates',
};

function servingRole({ binary }: Process): string {
  return `serve as ${binary}`;
}

export function readListener(reader: Reader, flags: ServerFlags, given?: Identity): Listener {
  const { process } = reader;
  const loaded = given ?? reader.identity(flags, servingRole(process));
  const addresses = settingList(process, flags.listen).map(({ value }) =>
    value.includes('://') ? parseAddress(value) : { host: undefined, port: Number(value), tls: !!(loaded ?? flags.selfSigns) },
  );
  const unknown = setting(process, flags.byName)
    ? 'chooses its certificate by name'
    : loaded
      ? undefined
      : 'makes its own certificate';
  const identity = loaded && !unknown ? loaded : withoutCertificate(new Hidden(`${process.name} ${unknown}`));
  const clientTrust = reader.trust(reader.file(flags.ca));
  const demandsClient = !!flags.demandsClient && !!clientTrust && !isOn(process, flags.skipVerify);
  const doubts = (flags.narrowedBy ?? []).flatMap((flag) =>
    setting(process, flag) ? [new Hidden(`certplan does not judge --${flag} of ${process.name}`)] : [],
  );
  return { process, protocol: flags.protocol, addresses, identity, clientTrust, demandsClient, doubts };
}

function dialler(process: Process, { at }: Pick<Setting, 'at'>): Pick<Dial, 'from' | 'process' | 'namespace'> {
  return { from: { name: process.name, at }, process, namespace: process.workload.namespace };
}

function readDials(reader: Reader, flags: ClientFlags): Dial[] {
  const { process } = reader;
  const servers = settingList(process, flags.servers);
  const isPeer = flags.protocol === 'etcd-peer';
  if (servers.length < (isPeer ? 2 : 1)) return [];
  // A program that we do not know may share only the first flag's name.
  if (!process.binary && !setting(process, flags.ca)) return [];
  // etcd's peers and probes are etcd itself, so they add no role to its key.
  const role = isPeer || process.binary === 'etcdctl' ? 'serve as etcd' : ROLES.etcd;
  const identity = (flags.preferred && reader.identity(flags.preferred, role)) ?? reader.identity(flags, role);
  const trust = reader.trust(reader.file(flags.ca));
  const skipsVerification = isOn(process, flags.skipVerify);
  return servers.flatMap((server): Dial[] => {
    const address = parseAddress(server.value.replace(/^[^=/]*=/, ''), !!(trust ?? identity));
    if (isPeer && !address.tls) return [];
    const kind = isPeer ? 'etcd-peer' : 'etcd';
    return [{ kind, ...dialler(process, server), ...dialTo(address), identity, trust, skipsVerification }];
  });
}

/** `load` reads the parts, so that a process can note them as its own. */
export function kubeconfigDial(
  origin: Pick<Dial, 'from' | 'process' | 'namespace'>,
  config: Seen<Kubeconfig>,
  load: Pick<Reader, 'trust' | 'pair'>,
  server?: string,
): Dial {
  if (isObstacle(config)) return { kind: 'kubeconfig', ...origin, ...dialTo(parseAddress('')), obstacles: [config] };
  const { ca, cert, key, serverName, skipsVerification, hasOtherCredential } = config;
  const target = dialTo(parseAddress(server ?? config.server, !!(ca ?? cert) || skipsVerification));
  const identity = cert && key && load.pair(cert, key, ROLES.apiClient);
  const names = serverName ? [serverName] : target.names;
  return {
    kind: 'kubeconfig',
    ...origin,
    ...target,
    names,
    trust: load.trust(ca),
    identity,
    skipsVerification,
    hasOtherCredential,
  };
}

function readKubeconfigs(reader: Reader, list: readonly KubeconfigFlags[]): Map<string, Dial> {
  const { process } = reader;
  const byTarget = new Map<string, Dial>();
  const dials = new Map<string, Dial>();
  for (const flags of list) {
    const path = setting(process, flags.path);
    if (!path) continue;
    const [context, server] = [setting(process, flags.context), setting(process, flags.server)?.value];
    const read = (file: File): Seen<Kubeconfig> => {
      const config = readKubeconfig(file, posix.dirname(path.value), (part) => reader.open(part), context);
      // A program that we do not know may have its own way to choose a context.
      return config instanceof Fault && !process.binary ? new Hidden(config.message) : reader.note(config);
    };
    const target = JSON.stringify([path.value, context?.value, server]);
    const dial = (): Dial => kubeconfigDial(dialler(process, path), then(reader.open(path), read), reader, server);
    dials.set(flags.path, remember(byTarget, target, dial));
  }
  return dials;
}

function readEstimatorDial(reader: Reader, flags: Program['estimators']): Wiring['estimatorDial'] {
  const { process } = reader;
  if (!flags || (flags.enable && !isOn(process, flags.enable))) return undefined;
  const value = (flag: string): string => setting(process, flag)?.value ?? '';
  const [trust, skipsVerification] = [reader.trust(reader.file(flags.ca)), isOn(process, flags.skipVerify)];
  const tls = !!trust || skipsVerification;
  return {
    kind: 'estimator',
    ...dialler(process, setting(process, flags.ca) ?? process),
    namespace: value(flags.namespace),
    prefix: value(flags.prefix),
    port: Number(value(flags.port)),
    identity: tls ? reader.identity(flags, ROLES.estimator) : undefined,
    tls,
    trust,
    skipsVerification,
  };
}

function readTokenKey(reader: Reader, flag: string | undefined): Wiring['tokenKey'] {
  const file = reader.file(flag);
  if (!file) return undefined;
  const key = reader.key(file, ROLES.tokens);
  if (!(key instanceof UnfamiliarKey) || key.type !== 'Ed25519') return { file, key };
  const message = 'Kubernetes signs tokens only with RSA and ECDSA keys, and this one is Ed25519. Replace it';
  return { file, key: reader.note(new Fault('encoding', key.at, message)) };
}

function readClientSigner(reader: Reader, choices: Program['clientSigners']): Identity | undefined {
  const flags = choices?.find(({ cert }) => setting(reader.process, cert));
  const signer = flags && reader.identity(flags, ROLES.certificates);
  if (!signer?.certificates) return signer;
  const { file, list } = signer.certificates;
  if (list.length > 1) {
    const message = `--${flags?.cert} takes exactly one certificate, but ${file.name} holds ${list.length}`;
    signer.obstacles.push(reader.note(new Fault('bundle', file.at, `${message}. Give the signing CA a file of its own`)));
  } else if (!list[0].isAuthority || !list[0].maySignCertificates) {
    const message = `--${flags?.cert} needs a CA, but ${called(list[0])} in ${file.name} may not sign certificates`;
    signer.obstacles.push(reader.note(new Fault('wrong-usage', file.at, `${message}. Name the CA's certificate and key`)));
  }
  return signer;
}

export function readWiring(reader: Reader): Wiring {
  const { process, material } = reader;
  const { program } = process;
  const kubeconfigs = readKubeconfigs(reader, program.kubeconfigs ?? []);
  const proxyCa = reader.trust(reader.file(program.proxyTrust?.ca));
  for (const flags of program.otherPairs ?? []) {
    reader.identity(flags, ROLES.kubelet);
    reader.trust(reader.file(flags.ca));
  }
  const verifier = (file: File): Wiring['tokenVerifiers'][number] =>
    then(reader.note(material.tokenVerifyingKeys(file)), (keys) => ({ file, keys }));
  return {
    process,
    reader,
    listeners: (program.servers ?? []).map((flags) => readListener(reader, flags)),
    dials: [...new Set(kubeconfigs.values()), ...(program.clients ?? []).flatMap((flags) => readDials(reader, flags))],
    kubeconfigs,
    estimatorDial: readEstimatorDial(reader, program.estimators),
    proxyClient: program.proxyClient && reader.identity(program.proxyClient, ROLES.proxy),
    proxyTrust: proxyCa && { trust: proxyCa, allowedNames: settingList(process, program.proxyTrust?.allowedNames ?? '') },
    tokenKey: readTokenKey(reader, program.tokenSigningKey),
    tokenVerifiers: settingList(process, program.tokenVerifyingKeys ?? '').map((path) => then(reader.open(path), verifier)),
    clientSigner: readClientSigner(reader, program.clientSigners),
    publishedCa: reader.trust(reader.file(program.publishedCa)),
  };
}
