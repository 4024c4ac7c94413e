// Karmada as each of upstream's installers leaves it, with a PKI that openssl made.
import { base64, type KubeObject, ofKind, parseObjects, secret, toYaml } from './objects.ts';
import { type CertificateOptions, type KeyPair, kubeconfigFor, newAuthority, newKey, newLeaf, publicKeyOf } from './openssl.ts';
import { type Clusters, karmadaNamespace as ns, karmadaObjects } from './upstream.ts';

export interface Installation {
  /** What is in Git: no Secret and no caBundle. */
  manifests: Clusters;
  secrets: KubeObject[];
  /** What is in the clusters: the manifests with those Secrets and their caBundles. */
  live: Clusters;
  ca: KeyPair;
  adminKubeconfig: string;
}

export const apiServerUrl = `https://karmada-apiserver.${ns}.svc.cluster.local:5443`;
/** Names that the installer's user added to the API server's certificate. */
export const addedHosts = ['karmada.example.com', '192.0.2.10'];

const tlsType = 'kubernetes.io/tls';
const masters = ['system:masters'];
const loopback = ['localhost', '127.0.0.1'];
const kubernetes = ['kubernetes', 'kubernetes.default', 'kubernetes.default.svc'];
const service = (name: string): string[] => [`${name}.${ns}.svc`, `${name}.${ns}.svc.cluster.local`];
const apiClients = [
  'aggregated-apiserver',
  'controller-manager',
  'scheduler',
  'descheduler',
  'metrics-adapter',
  'search',
  'webhook',
].map((name) => `karmada-${name}`);

/** `{ca: pair}` as `ca.crt` and `ca.key`. */
export function pairFiles(pairs: Record<string, KeyPair>): Record<string, string> {
  return Object.fromEntries(
    Object.entries(pairs).flatMap(([name, { cert, key }]) => [
      [`${name}.crt`, cert],
      [`${name}.key`, key],
    ]),
  );
}

function liveObjects(manifests: Clusters, secrets: KubeObject[], ca: KeyPair): Clusters {
  const api = structuredClone(manifests.api);
  for (const object of api) {
    for (const hook of object.webhooks ?? []) hook.clientConfig.caBundle = base64(ca.cert);
    if (object.kind === 'APIService') object.spec.caBundle = base64(ca.cert);
  }
  return { host: [...manifests.host, ...secrets], api };
}

/** Upstream's manifests are read only when asked for, since `make test` uses the Secrets and runs without them. */
function installed(read: () => Clusters, secrets: KubeObject[], ca: KeyPair, admin: KeyPair): Installation {
  let manifests: Clusters | undefined;
  let live: Clusters | undefined;
  return {
    secrets,
    ca,
    adminKubeconfig: kubeconfigFor(apiServerUrl, ca.cert, admin),
    get manifests() {
      return (manifests ??= read());
    },
    get live() {
      return (live ??= liveObjects(this.manifests, secrets, ca));
    },
  };
}

/** The three CAs and five leaves of both old installers, by file name. */
function legacyPairs(hosts: string[], etcdHosts: string[], etcdPrefix: string, options: CertificateOptions) {
  const ca = newAuthority('karmada', { keyForm: options.keyForm });
  const proxyCa = newAuthority('front-proxy-ca', { keyForm: options.keyForm });
  const etcdCa = newAuthority('etcd-ca', { keyForm: options.keyForm });
  return {
    ca,
    'front-proxy-ca': proxyCa,
    'etcd-ca': etcdCa,
    karmada: newLeaf(ca, 'system:admin', { ...options, groups: masters, hosts }),
    apiserver: newLeaf(ca, 'karmada-apiserver', { ...options, hosts }),
    'front-proxy-client': newLeaf(proxyCa, 'front-proxy-client', options),
    'etcd-server': newLeaf(etcdCa, `${etcdPrefix}etcd-server`, { ...options, hosts: etcdHosts }),
    'etcd-client': newLeaf(etcdCa, `${etcdPrefix}etcd-client`, options),
  };
}

/** init builds its workloads in Go. These are v1.11's, changed to init's names, mounts and etcd address. */
function initManifests(): Clusters {
  const { host, api } = karmadaObjects('karmada-legacy');
  const kept = (object: KubeObject): boolean =>
    !/^(etcd-client|karmada-interpreter-webhook-example|examples)$/.test(object.metadata.name);
  const objects = parseObjects(
    toYaml(host.filter(kept))
      .replaceAll(`etcd-client.${ns}`, `etcd-0.etcd.${ns}`)
      .replaceAll('=/etc/kubeconfig', '=/etc/karmada/config/karmada.config')
      .replaceAll('karmada-kube-controller-manager', 'kube-controller-manager'),
  );
  for (const { metadata, spec } of ofKind(objects, 'Deployment', 'StatefulSet')) {
    const { volumes, containers } = spec.template.spec;
    const secretNames: Record<string, string> = {
      'karmada-cert-secret': metadata.name === 'etcd' ? 'etcd-cert' : 'karmada-cert',
      'webhook-cert': 'karmada-webhook-cert',
      kubeconfig: `${metadata.name}-config`,
    };
    for (const volume of volumes) {
      const secretName = secretNames[volume.secret?.secretName];
      if (!secretName) continue;
      const mount = containers[0].volumeMounts.find(({ name }: { name: string }) => name === volume.name);
      if (mount.subPath) Object.assign(mount, { mountPath: '/etc/karmada/config', subPath: undefined, name: 'karmada-config' });
      else if (mount.name !== 'k8s-certs') mount.name = secretName;
      Object.assign(volume, { name: mount.name, secret: { secretName } });
    }
  }
  return { host: parseObjects(toYaml(objects)), api: api.filter(kept) };
}

/** `karmadactl init`: three CAs with their keys, all PKCS#1. */
export function karmadactlInit(): Installation {
  const named = ['karmada-apiserver', 'karmada-webhook', 'karmada-aggregated-apiserver'];
  const hosts = [...loopback, ...service('*'), ...kubernetes, ...named.flatMap((name) => [name, service(name)[1]!])];
  const etcdHosts = [...loopback, `etcd-0.etcd.${ns}.svc.cluster.local`];
  const pairs = legacyPairs([...hosts, `karmada-webhook.${ns}.svc`, ...addedHosts], etcdHosts, 'karmada-', {
    keyForm: 'rsa-pkcs1',
  });
  const kubeconfig = kubeconfigFor(apiServerUrl, pairs.ca.cert, pairs.karmada, 'karmada-admin');
  const secrets = [
    secret(ns, 'karmada-cert', pairFiles(pairs)),
    secret(ns, 'etcd-cert', pairFiles({ 'etcd-ca': pairs['etcd-ca'], 'etcd-server': pairs['etcd-server'] })),
    secret(ns, 'karmada-webhook-cert', pairFiles({ tls: pairs.karmada })),
    ...[...apiClients, 'kube-controller-manager'].map((name) => secret(ns, `${name}-config`, { 'karmada.config': kubeconfig })),
  ];
  return installed(initManifests, secrets, pairs.ca, pairs.karmada);
}

/** v1.11's `hack/deploy-karmada.sh`: three CAs, of which the cluster holds only the first one's key. */
export function oldDeployScript(): Installation {
  const hosts = ['kubernetes.default.svc', `*.etcd.${ns}.svc.cluster.local`, ...service('*'), ...loopback];
  const pairs = legacyPairs([...hosts, ...addedHosts], hosts, '', { days: 1825 });
  const files = pairFiles(pairs);
  delete files['etcd-ca.key'];
  delete files['front-proxy-ca.key'];
  const secrets = [
    secret(ns, 'karmada-cert-secret', files),
    secret(ns, 'webhook-cert', pairFiles({ tls: pairs.karmada }), tlsType),
    secret(ns, 'kubeconfig', { kubeconfig: kubeconfigFor(apiServerUrl, pairs.ca.cert, pairs.karmada) }),
  ];
  return installed(() => karmadaObjects('karmada-legacy'), secrets, pairs.ca, pairs.karmada);
}

/** Today's `hack/deploy-karmada.sh`: 27 Secrets under one CA. */
export function deployScript(): Installation {
  const ca = newAuthority('karmada');
  const leaf = (commonName: string, options?: CertificateOptions): KeyPair => newLeaf(ca, commonName, { days: 1825, ...options });
  const component = (name: string, options?: CertificateOptions): KeyPair => leaf(`system:karmada:${name}`, options);
  const tls = (name: string, pair: KeyPair): KubeObject =>
    secret(ns, `${name}-cert`, { 'ca.crt': ca.cert, ...pairFiles({ tls: pair }) }, tlsType);
  const server = (name: string, hosts = service(name)): KubeObject =>
    tls(name, component(name, { hosts: [...hosts, ...loopback] }));
  const config = (name: string, pair: KeyPair): KubeObject =>
    secret(ns, `${name}-config`, { 'karmada.config': kubeconfigFor(apiServerUrl, ca.cert, pair) });
  const anyService = [...service('*'), ...loopback, '192.0.2.10', '192.0.2.20'];
  const admin = leaf('system:admin', { groups: masters, hosts: anyService });
  const tokenKey = newKey();
  const secrets = [
    server('karmada-apiserver', [...service('karmada-apiserver'), ...addedHosts]),
    ...['aggregated-apiserver', 'search', 'metrics-adapter', 'webhook'].map((name) => server(`karmada-${name}`)),
    server('karmada-scheduler-estimator', service('*')),
    tls('karmada-interpreter-webhook-example', leaf('server', { hosts: anyService })),
    tls('etcd', component('etcd-server', { hosts: [...service('etcd'), ...service('etcd-client'), ...loopback] })),
    tls('etcd-etcd-client', component('etcd-etcd-client')),
    ...['karmada-apiserver', 'karmada-aggregated-apiserver', 'karmada-search'].map((name) =>
      tls(`${name}-etcd-client`, component(`${name}-etcd-client`, { groups: masters })),
    ),
    tls('karmada-apiserver-front-proxy-client', leaf('front-proxy-client')),
    ...['karmada-scheduler', 'karmada-descheduler'].map((name) =>
      tls(`${name}-scheduler-estimator-client`, component(`${name}-grpc`, { groups: masters })),
    ),
    secret(ns, 'kube-controller-manager-ca-cert', pairFiles({ tls: ca }), tlsType),
    ...['karmada-apiserver', 'kube-controller-manager'].map((name) =>
      secret(ns, `${name}-service-account-key-pair`, { 'sa.key': tokenKey, 'sa.pub': publicKeyOf(tokenKey) }),
    ),
    ...apiClients.map((name) => config(name, component(name, { groups: masters }))),
    ...['kube-controller-manager', 'karmada-interpreter-webhook-example'].map((name) => config(name, admin)),
  ];
  return installed(() => karmadaObjects('karmada-deploy'), secrets, ca, admin);
}
