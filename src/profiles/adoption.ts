/** Where other installers keep the keys that `import` adopts. */
import type { Spec, State } from '../config/types.ts';
import { SPARK } from './flags.ts';

/** A certificate, and its key, in a Secret or a folder. */
export interface Location {
  /** The Secret's or the folder's name. Default: any. */
  folder?: RegExp;
  /** A file that must be beside it. */
  beside?: string;
  cert: string;
  key?: string;
  /** The plan cannot know this Secret's name without the manifests, but will replace it. */
  replaced?: boolean;
}

export interface Adoption {
  /** `server` and `client` stand in for all leaves of that side when the CA's key is missing; `withoutKey` is another way on. */
  authorities: Record<string, { locations: Location[]; server?: Location[]; client?: Location[]; withoutKey?: string }>;
  /** Files of the token key, the likeliest first. */
  token: string[];
  /** Files beside it that list the keys whose tokens are accepted. */
  tokenVerifiers?: string[];
  /** Serving certificates that people add names to. A name goes to the first that has it. */
  servers: (Location & { component: string })[];
  /** The Secret layout of an installation, by the first of these that it has. */
  layouts: (Location & { layout: State['layout'] })[];
}

export function pair(name: string, folder?: RegExp): Location {
  return { folder, cert: `${name}.crt`, key: `${name}.key` };
}

function secret(name: string): RegExp {
  return new RegExp(`^${name}$`);
}

const SERVERS = [
  'karmada-apiserver',
  'karmada-aggregated-apiserver',
  'karmada-search',
  'karmada-metrics-adapter',
  'karmada-scheduler-estimator',
  'karmada-interpreter-webhook-example',
];
const ETCD_SERVER = [pair('etcd-server'), pair('tls', secret('etcd-cert')), pair('server', secret('etcd'))];
const FRONT_PROXY = secret('karmada-apiserver-front-proxy-client-cert');

const KARMADA: Adoption = {
  authorities: {
    main: {
      locations: [
        { cert: 'ca-signing.crt', key: 'ca.key' },
        pair('tls', secret('kube-controller-manager-ca-cert')),
        { ...pair('ca'), beside: 'front-proxy-ca.crt' },
        // kubeadm keeps etcd's CA under the same name, in a folder of its own.
        { ...pair('ca', /^(?!etcd$)/), beside: 'ca.key' },
        { folder: secret('karmada-apiserver-cert'), cert: 'ca.crt' },
      ],
    },
    'front-proxy': {
      locations: [pair('front-proxy-ca'), { folder: FRONT_PROXY, cert: 'ca.crt' }],
      client: [pair('front-proxy-client'), pair('tls', FRONT_PROXY)],
    },
    etcd: {
      locations: [pair('etcd-ca'), pair('ca', secret('etcd')), { folder: secret('etcd-cert'), cert: 'ca.crt' }],
      server: ETCD_SERVER,
      withoutKey:
        'If that etcd is external, set spec.karmada.etcd.external in the layout (`certplan init` makes one), and import again',
      client: [pair('etcd-client'), pair('tls', secret('karmada-apiserver-etcd-client-cert')), pair('apiserver-etcd-client')],
    },
  },
  token: ['sa.key', 'karmada.key'],
  tokenVerifiers: ['sa.pub'],
  servers: [
    { component: 'karmada-apiserver', cert: 'apiserver.crt' },
    ...SERVERS.map((component) => ({ component, ...pair('tls', secret(`${component}-cert`)) })),
    // Where one certificate serves all, what it has beyond the API server's is the interpreter's load balancer.
    { component: 'karmada-interpreter-webhook-example', cert: 'karmada.crt' },
    { component: 'karmada-webhook', ...pair('tls', secret('karmada-webhook-cert')) },
    ...ETCD_SERVER.map((location) => ({ component: 'etcd', ...location })),
  ],
  layouts: [
    { layout: 'split', ...pair('tls', secret('karmada-apiserver-cert')) },
    { layout: 'legacy', cert: 'front-proxy-ca.crt' },
  ],
};

export const NO_ADOPTION: Adoption = { authorities: {}, token: [], servers: [], layouts: [] };

const SPARK_OPERATOR: Adoption = {
  ...NO_ADOPTION,
  authorities: {
    main: {
      locations: [
        { cert: SPARK.selfSignedKeys.ca, key: SPARK.selfSignedKeys.caKey, replaced: true },
        { folder: /webhook-certs$/, cert: 'ca.crt' },
      ],
      server: [pair('tls', /webhook-certs$/)],
    },
  },
};

export const ADOPTIONS: Record<NonNullable<Spec['profile']>, Adoption> = { karmada: KARMADA, 'spark-operator': SPARK_OPERATOR };
