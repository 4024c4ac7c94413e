/** What the flags of etcd, Kubernetes, Karmada and Spark mean for TLS. Names are without their dashes. */

export type Protocol = 'kubernetes' | 'aggregated' | 'etcd' | 'etcd-peer' | 'estimator' | 'webhook' | 'metrics';

/** The flags that name one side's files. `ca` is what it trusts in the other side. */
export interface TlsFlags {
  cert?: string;
  key?: string;
  ca?: string;
}

export interface ServerFlags extends TlsFlags {
  protocol: Protocol;
  /** Holds a port number, or a list of URLs whose schemes say whether TLS is on. */
  listen: string;
  /** Set when `cert` and `key` name files inside this directory. */
  directory?: string;
  /** Without a certificate it makes its own; other servers turn TLS off. */
  selfSigns?: boolean;
  /** With `ca` set, it takes no client that lacks a certificate. */
  demandsClient?: boolean;
  skipVerify?: string;
  /** Adds certificates that are chosen by the dialled name. */
  byName?: string;
  /** Flags that refuse some clients of a trusted CA. */
  narrowedBy?: string[];
}

export interface ClientFlags extends TlsFlags {
  protocol: Protocol;
  /** Holds a list of URLs, or of `name=URL`. */
  servers: string;
  /** A pair that it presents instead, when set. */
  preferred?: TlsFlags;
  skipVerify?: string;
}

export interface KubeconfigFlags {
  path: string;
  context?: string;
  /** Overrides the file's server. */
  server?: string;
}

export interface Program {
  servers?: ServerFlags[];
  clients?: ClientFlags[];
  kubeconfigs?: KubeconfigFlags[];
  /** Dials every Service named `<prefix>-<member>`, when `enable` is on or there is no such flag. */
  estimators?: TlsFlags & { enable?: string; prefix: string; namespace: string; port: string; skipVerify: string };
  /** The certificate with which it passes requests on to aggregated servers. */
  proxyClient?: TlsFlags;
  /** Which front proxies it accepts. An aggregated server without them asks the API server of `kubeconfig`. */
  proxyTrust?: { ca: string; allowedNames: string; kubeconfig?: string };
  /** Pairs that it loads for links that never appear in manifests. */
  otherPairs?: TlsFlags[];
  tokenSigningKey?: string;
  /** May be repeated. */
  tokenVerifyingKeys?: string;
  /** Signs client certificates on request: the first of these that is set. */
  clientSigners?: TlsFlags[];
  /** The bundle that it hands to service accounts, for them to verify the API server. */
  publishedCa?: string;
  /** Flags may also be given as variables, as in `ETCD_CERT_FILE`. */
  variablePrefix?: string;
  defaults?: Record<string, string>;
}

const KUBECONFIG: KubeconfigFlags = { path: 'kubeconfig', server: 'master' };
const DELEGATING: KubeconfigFlags[] = [KUBECONFIG, { path: 'authentication-kubeconfig' }, { path: 'authorization-kubeconfig' }];
const ETCD_CLIENT: ClientFlags = {
  protocol: 'etcd',
  servers: 'etcd-servers',
  cert: 'etcd-certfile',
  key: 'etcd-keyfile',
  ca: 'etcd-cafile',
};
const REQUEST_HEADER = { ca: 'requestheader-client-ca-file', allowedNames: 'requestheader-allowed-names' };

function secureServing(protocol: Protocol): ServerFlags {
  const files = { cert: 'tls-cert-file', key: 'tls-private-key-file', ca: 'client-ca-file' };
  return { protocol, listen: 'secure-port', ...files, selfSigns: true, byName: 'tls-sni-cert-key' };
}

const ETCD_PEER = { cert: 'peer-cert-file', key: 'peer-key-file', ca: 'peer-trusted-ca-file' };
// etcd demands a client certificate whenever it has a CA file, whatever --client-cert-auth says.
const ETCD: Program = {
  servers: [
    {
      protocol: 'etcd',
      listen: 'listen-client-urls',
      cert: 'cert-file',
      key: 'key-file',
      ca: 'trusted-ca-file',
      demandsClient: true,
      narrowedBy: ['client-cert-allowed-hostname', 'client-crl-file'],
    },
    {
      protocol: 'etcd-peer',
      listen: 'listen-peer-urls',
      ...ETCD_PEER,
      demandsClient: true,
      narrowedBy: ['peer-cert-allowed-cn', 'peer-cert-allowed-hostname', 'peer-crl-file'],
    },
  ],
  clients: [
    {
      protocol: 'etcd-peer',
      servers: 'initial-cluster',
      ...ETCD_PEER,
      preferred: { cert: 'peer-client-cert-file', key: 'peer-client-key-file' },
    },
  ],
  variablePrefix: 'ETCD_',
  defaults: { 'listen-client-urls': 'http://localhost:2379', 'listen-peer-urls': 'http://localhost:2380' },
};

const ETCDCTL: Program = {
  clients: [
    { protocol: 'etcd', servers: 'endpoints', cert: 'cert', key: 'key', ca: 'cacert', skipVerify: 'insecure-skip-tls-verify' },
  ],
  variablePrefix: 'ETCDCTL_',
};

const API_SERVER: Program = {
  servers: [secureServing('kubernetes')],
  clients: [ETCD_CLIENT],
  proxyClient: { cert: 'proxy-client-cert-file', key: 'proxy-client-key-file' },
  proxyTrust: REQUEST_HEADER,
  otherPairs: [{ cert: 'kubelet-client-certificate', key: 'kubelet-client-key', ca: 'kubelet-certificate-authority' }],
  tokenSigningKey: 'service-account-signing-key-file',
  tokenVerifyingKeys: 'service-account-key-file',
  defaults: { 'secure-port': '6443' },
};

const CONTROLLER_MANAGER: Program = {
  servers: [secureServing('metrics')],
  kubeconfigs: DELEGATING,
  tokenSigningKey: 'service-account-private-key-file',
  clientSigners: [
    { cert: 'cluster-signing-kube-apiserver-client-cert-file', key: 'cluster-signing-kube-apiserver-client-key-file' },
    { cert: 'cluster-signing-cert-file', key: 'cluster-signing-key-file' },
  ],
  publishedCa: 'root-ca-file',
  defaults: { 'secure-port': '10257' },
};

const AGGREGATED: Program = {
  servers: [secureServing('aggregated')],
  clients: [ETCD_CLIENT],
  kubeconfigs: DELEGATING,
  proxyTrust: { ...REQUEST_HEADER, kubeconfig: 'authentication-kubeconfig' },
  defaults: { 'secure-port': '443' },
};

const ESTIMATOR_CLIENT = {
  cert: 'scheduler-estimator-cert-file',
  key: 'scheduler-estimator-key-file',
  ca: 'scheduler-estimator-ca-file',
  prefix: 'scheduler-estimator-service-prefix',
  namespace: 'scheduler-estimator-service-namespace',
  port: 'scheduler-estimator-port',
  skipVerify: 'insecure-skip-estimator-verify',
};
const DESCHEDULER: Program = {
  kubeconfigs: [KUBECONFIG],
  estimators: ESTIMATOR_CLIENT,
  defaults: {
    [ESTIMATOR_CLIENT.prefix]: 'karmada-scheduler-estimator',
    [ESTIMATOR_CLIENT.namespace]: 'karmada-system',
    [ESTIMATOR_CLIENT.port]: '10352',
  },
};

const ESTIMATOR: Program = {
  servers: [
    {
      protocol: 'estimator',
      listen: 'server-port',
      cert: 'grpc-auth-cert-file',
      key: 'grpc-auth-key-file',
      ca: 'grpc-client-ca-file',
      demandsClient: true,
      skipVerify: 'insecure-skip-grpc-client-verify',
    },
  ],
  kubeconfigs: [KUBECONFIG],
  defaults: { 'server-port': '10352' },
};

function karmadaWebhook(port: string): Program {
  const files = { directory: 'cert-dir', cert: 'tls-cert-file-name', key: 'tls-private-key-file-name' };
  return {
    servers: [{ protocol: 'webhook', listen: 'secure-port', ...files }],
    kubeconfigs: [KUBECONFIG],
    defaults: {
      'secure-port': port,
      [files.directory]: '/tmp/k8s-webhook-server/serving-certs',
      [files.cert]: 'tls.crt',
      [files.key]: 'tls.key',
    },
  };
}

/** By the name of the binary. */
export const PROGRAMS: ReadonlyMap<string, Program> = new Map([
  ['etcd', ETCD],
  ['etcdctl', ETCDCTL],
  ['kube-apiserver', API_SERVER],
  ['kube-controller-manager', CONTROLLER_MANAGER],
  ['karmada-aggregated-apiserver', AGGREGATED],
  ['karmada-search', AGGREGATED],
  ['karmada-metrics-adapter', AGGREGATED],
  ['karmada-controller-manager', { kubeconfigs: [KUBECONFIG] }],
  ['karmada-scheduler', { ...DESCHEDULER, estimators: { ...ESTIMATOR_CLIENT, enable: 'enable-scheduler-estimator' } }],
  ['karmada-descheduler', DESCHEDULER],
  ['karmada-scheduler-estimator', ESTIMATOR],
  ['karmada-webhook', karmadaWebhook('8443')],
  ['karmada-interpreter-webhook-example', karmadaWebhook('8445')],
  ['karmada-agent', { kubeconfigs: [{ path: 'karmada-kubeconfig', context: 'karmada-context' }, KUBECONFIG] }],
]);

/** Flags that Kubernetes' libraries give to any program built on them. */
export const ANY_PROGRAM: Program = { kubeconfigs: DELEGATING, clients: [ETCD_CLIENT] };

/** Spark Operator's webhook has no binary of its own: it is known by its sub-command and one of its flags. */
export const SPARK = {
  subcommand: ['webhook', 'start'],
  marks: ['webhook-svc-name', 'webhook-secret-name', 'webhook-cert-provider'],
  server: {
    protocol: 'webhook',
    listen: 'webhook-port',
    directory: 'webhook-cert-dir',
    cert: 'webhook-cert-name',
    key: 'webhook-key-name',
  } satisfies ServerFlags,
  secretName: 'webhook-secret-name',
  secretNamespace: 'webhook-secret-namespace',
  serviceName: 'webhook-svc-name',
  serviceNamespace: 'webhook-svc-namespace',
  certManager: 'enable-cert-manager',
  provider: 'webhook-cert-provider',
  bundleFile: 'webhook-ca-bundle-file',
  bundleSync: 'webhook-ca-bundle-sync',
  configurations: {
    MutatingWebhookConfiguration: 'mutating-webhook-name',
    ValidatingWebhookConfiguration: 'validating-webhook-name',
  },
  selfSignedKeys: { ca: 'ca-cert.pem', caKey: 'ca-key.pem', cert: 'server-cert.pem', key: 'server-key.pem' },
  certManagerKeys: { ca: 'ca.crt', cert: 'tls.crt', key: 'tls.key' },
  /** It replaces a leaf of its own Secret that would not verify this many days from now. */
  replacesWithinDays: 180,
};

export const SPARK_WEBHOOK: Program = {
  defaults: {
    [SPARK.server.listen]: '9443',
    [SPARK.server.directory]: '/etc/k8s-webhook-server/serving-certs',
    [SPARK.server.cert]: 'tls.crt',
    [SPARK.server.key]: 'tls.key',
    [SPARK.secretName]: 'spark-operator-webhook-certs',
    [SPARK.secretNamespace]: 'spark-operator',
    [SPARK.serviceName]: 'spark-webhook',
    [SPARK.serviceNamespace]: 'spark-webhook',
    [SPARK.configurations.MutatingWebhookConfiguration]: 'spark-operator-webhook',
    [SPARK.configurations.ValidatingWebhookConfiguration]: 'spark-operator-webhook',
  },
};
