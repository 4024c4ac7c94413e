/** Karmada's components and the credentials that each uses, with the identities and paths of the `split` layout. */
import type { Layout } from '../../config/types.ts';
import type { ComponentBlueprint, Credential } from '../../plan/blueprint.ts';
import { podHosts, serviceHosts } from '../../plan/hosts.ts';

export const PKI = '/etc/karmada/pki';
export const API_SERVER = 'karmada-apiserver';
export const LOOPBACK = ['localhost', '127.0.0.1'];
export const KUBERNETES_NAMES = ['kubernetes', 'kubernetes.default', 'kubernetes.default.svc'];
export const KUBECONFIG = { volume: 'karmada-config', mountPath: '/etc/karmada/config', file: 'karmada.config' };

export const AUTHORITIES = [
  { name: 'main', commonName: 'karmada' },
  { name: 'front-proxy', commonName: 'front-proxy-ca' },
  { name: 'etcd', commonName: 'etcd-ca' },
];

const TLS_FLAGS = { 'tls-cert-file': 'cert', 'tls-private-key-file': 'key' } as const;
const DELEGATING = { 'authentication-kubeconfig': 'kubeconfig', 'authorization-kubeconfig': 'kubeconfig' } as const;
export const ETCD_FLAGS = { 'etcd-cafile': 'ca', 'etcd-certfile': 'cert', 'etcd-keyfile': 'key' } as const;

export function mountedAs(name: string): Credential {
  return { volume: `${name}-cert`, mountPath: `${PKI}/${name}` };
}

function server(component: string, flags: Credential['flags'], link = component): Credential {
  return {
    ...mountedAs('server'),
    usage: 'server',
    authority: 'main',
    commonName: `system:karmada:${component}`,
    names: LOOPBACK,
    link,
    flags,
  };
}

function etcdClient(component: string): Credential {
  const commonName = `system:karmada:${component}-etcd-client`;
  return { ...mountedAs('etcd-client'), usage: 'client', authority: 'etcd', commonName, flags: ETCD_FLAGS };
}

function estimatorClient(component: string): Credential {
  return {
    ...mountedAs('scheduler-estimator-client'),
    usage: 'client',
    authority: 'main',
    link: 'estimator',
    commonName: `system:karmada:${component}-grpc`,
    flags: {
      'scheduler-estimator-ca-file': 'ca',
      'scheduler-estimator-cert-file': 'cert',
      'scheduler-estimator-key-file': 'key',
    },
  };
}

function tokenKeys(component: string, flags: Credential['flags']): Credential {
  const volume = 'service-account-key-pair';
  return {
    kind: 'token',
    secretName: `${component}-${volume}`,
    volume,
    mountPath: `${PKI}/${volume}`,
    dataKeys: { cert: null, key: 'sa.key', ca: 'sa.pub' },
    flags,
    repeatableFlags: ['service-account-key-file'],
  };
}

export function splitComponents({ namespace, clusterDomain }: Layout): Record<string, ComponentBlueprint> {
  const service = (name: string): string[] => serviceHosts(name, namespace, clusterDomain);

  function apiClient(component: string, flags?: Credential['flags']): Credential {
    const url = `https://${API_SERVER}.${namespace}.svc.${clusterDomain}:5443`;
    return {
      ...mountedAs('api-client'),
      usage: 'client',
      authority: 'main',
      link: 'api',
      commonName: `system:karmada:${component}`,
      // Upstream binds no role to its components, so without this group they can do nothing.
      groups: ['system:masters'],
      kubeconfig: {
        ...KUBECONFIG,
        secretName: `${component}-config`,
        server: url,
        serverComponent: API_SERVER,
        context: API_SERVER,
      },
      flags: { kubeconfig: 'kubeconfig', ...flags },
      formerPaths: { kubeconfig: ['/etc/kubeconfig'] },
    };
  }

  function aggregatedApi(name: string, serverFlags: Credential['flags'], more?: Record<string, Credential>): ComponentBlueprint {
    return {
      hosts: service(name),
      dialled: true,
      credentials: { 'api-client': apiClient(name, DELEGATING), server: server(name, serverFlags), ...more },
    };
  }

  function webhook(name: string): ComponentBlueprint {
    return {
      hosts: service(name),
      dialled: true,
      credentials: { 'api-client': apiClient(name), server: server(name, { 'cert-dir': 'dir' }) },
    };
  }

  function scheduler(name: string): ComponentBlueprint {
    return { credentials: { 'api-client': apiClient(name), 'scheduler-estimator-client': estimatorClient(name) } };
  }

  return {
    etcd: {
      essential: true,
      unpublished: true,
      reload: 'live',
      alsoConfiguredBy: { variablePrefix: 'ETCD_', fileFlag: 'config-file' },
      hosts: [...service('etcd'), ...service('etcd-client'), ...podHosts('etcd', namespace, clusterDomain)],
      credentials: {
        server: {
          ...server('etcd-server', { 'cert-file': 'cert', 'key-file': 'key', 'trusted-ca-file': 'ca' }, 'etcd'),
          // etcd dials itself, for its gRPC gateway, and its peers with this certificate.
          usage: 'peer',
          authority: 'etcd',
          // The legacy layout keeps a CA key in a Secret of the same name, and both are there during a move.
          mount: 'named',
          flagsIfPresent: { 'peer-cert-file': 'cert', 'peer-key-file': 'key', 'peer-trusted-ca-file': 'ca' },
        },
        // Only a probe that runs etcdctl uses it.
        'etcd-client': { ...etcdClient('etcd'), mount: 'named', flags: {} },
      },
    },
    [API_SERVER]: {
      essential: true,
      hosts: service(API_SERVER),
      // Karmada has no kubelets, and upstream dropped these flags after v1.11.
      flags: ['kubelet-client-certificate', 'kubelet-client-key'].map((name) => ({ name, value: undefined })),
      credentials: {
        server: {
          ...server(API_SERVER, { ...TLS_FLAGS, 'client-ca-file': 'ca' }, 'api'),
          names: [...LOOPBACK, ...KUBERNETES_NAMES],
        },
        'etcd-client': etcdClient(API_SERVER),
        'front-proxy-client': {
          ...mountedAs('front-proxy-client'),
          usage: 'client',
          authority: 'front-proxy',
          commonName: 'front-proxy-client',
          flags: { 'proxy-client-cert-file': 'cert', 'proxy-client-key-file': 'key', 'requestheader-client-ca-file': 'ca' },
        },
        'service-account': tokenKeys(API_SERVER, { 'service-account-key-file': 'ca', 'service-account-signing-key-file': 'key' }),
      },
    },
    'kube-controller-manager': {
      aliases: ['karmada-kube-controller-manager'],
      credentials: {
        'api-client': apiClient('kube-controller-manager', DELEGATING),
        ca: {
          ...mountedAs('ca'),
          kind: 'signer',
          authority: 'main',
          link: 'api',
          // It exits when its signing file holds two certificates, so the trust flags have a file of their own.
          flags: {
            'client-ca-file': 'ca',
            'root-ca-file': 'ca',
            'cluster-signing-cert-file': 'cert',
            'cluster-signing-key-file': 'key',
          },
        },
        'service-account': tokenKeys('kube-controller-manager', { 'service-account-private-key-file': 'key' }),
      },
    },
    'karmada-aggregated-apiserver': aggregatedApi('karmada-aggregated-apiserver', TLS_FLAGS, {
      'etcd-client': etcdClient('karmada-aggregated-apiserver'),
    }),
    'karmada-search': aggregatedApi('karmada-search', TLS_FLAGS, { 'etcd-client': etcdClient('karmada-search') }),
    'karmada-metrics-adapter': aggregatedApi('karmada-metrics-adapter', { ...TLS_FLAGS, 'client-ca-file': 'ca' }),
    'karmada-controller-manager': { credentials: { 'api-client': apiClient('karmada-controller-manager') } },
    'karmada-scheduler': scheduler('karmada-scheduler'),
    'karmada-descheduler': scheduler('karmada-descheduler'),
    'karmada-scheduler-estimator': {
      unpublished: true,
      // Estimators are named after members. Where none is in sight, only a wildcard can cover them.
      fallbackHosts: service('*').slice(2),
      credentials: {
        server: server(
          'karmada-scheduler-estimator',
          { 'grpc-auth-cert-file': 'cert', 'grpc-auth-key-file': 'key', 'grpc-client-ca-file': 'ca' },
          'estimator',
        ),
      },
    },
    'karmada-webhook': webhook('karmada-webhook'),
    'karmada-interpreter-webhook-example': { ...webhook('karmada-interpreter-webhook-example'), dialled: false },
  };
}
