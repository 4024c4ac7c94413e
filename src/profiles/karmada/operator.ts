/** The Karmada operator makes its workloads at run time, but takes an existing `<name>-cert` in place of making its own. */
import type { Layout } from '../../config/types.ts';
import { type Diagnostic, error } from '../../diagnostics.ts';
import type { ComponentBlueprint, Survey } from '../../plan/blueprint.ts';
import { isAddress, normaliseHost, podHosts, serviceHosts } from '../../plan/hosts.ts';
import { type Component, TOKEN } from '../../plan/plan.ts';
import { outsideProvider, own } from '../../plan/resolve.ts';
import { trustedKeys } from '../../plan/schedule.ts';
import { KUBERNETES_NAMES, LOOPBACK } from './components.ts';
import { EXTERNAL_ETCD, type EtcdConnection, INTERNAL_ETCD_CLASH } from './external-etcd.ts';
import { packedPairs } from './legacy.ts';

const TYPE = 'Karmada.operator.karmada.io';
const COMPONENTS = ['spec', 'components'];
const LOCAL_ETCD = [...COMPONENTS, 'etcd', 'local'];
const API_SERVERS = ['karmadaAPIServer', 'karmadaAggregatedAPIServer'];
const ALWAYS_INSTALLED = [
  ...API_SERVERS,
  'kubeControllerManager',
  'karmadaControllerManager',
  'karmadaScheduler',
  'karmadaWebhook',
  'karmadaMetricsAdapter',
];
const OPTIONAL = ['karmadaSearch', 'karmadaDescheduler'];
const ETCD_USERS = [...API_SERVERS, 'karmadaSearch'];

type Karmada = ReturnType<Survey['objects']>[number];
type Fields = NonNullable<Component['owner']>['fields'];

function listedHosts(karmada: Karmada, path: string[], problems: Diagnostic[]): string[] {
  return [karmada.read(path) ?? []].flat().flatMap((spelling, index) => {
    const host = typeof spelling === 'object' ? undefined : normaliseHost(String(spelling));
    if (!host) problems.push(error('is not a DNS name or an IP address; correct it', karmada.place([...path, index])));
    return host ?? [];
  });
}

/** Naming an optional component would install it. */
function installed(karmada: Karmada): string[] {
  return [...ALWAYS_INSTALLED, ...OPTIONAL.filter((name) => karmada.read([...COMPONENTS, name]))];
}

/** What a layout may ask for, and the operator's workloads cannot follow. */
function obstacles(layout: Layout, authorities: string[]): string[] {
  const { state } = layout.spec;
  if (authorities.some((authority) => outsideProvider(layout, authority)))
    return ["the operator needs the CAs' keys, which only the generated provider has; remove the provider"];
  if (state && [...authorities, TOKEN].some((name) => trustedKeys(state, name).length > 1))
    return [
      'the operator signs and verifies with one file, so it cannot overlap two keys; undo the rotation with `certplan rotate --back`',
    ];
  return [];
}

/** Unless the Service is a ClusterIP, the operator's kubeconfigs dial an address that only the cluster knows. */
function requireOutsideAddress(karmada: Karmada, hosts: string[], problems: Diagnostic[]): void {
  const path = [...COMPONENTS, 'karmadaAPIServer', 'serviceType'];
  const type = karmada.read(path);
  const wanted =
    type === 'NodePort' && !hosts.some(isAddress)
      ? "a node's IP address"
      : type === 'LoadBalancer' && hosts.length === 0 && "the load balancer's address";
  if (!wanted) return;
  const message = `makes every component dial ${wanted}, which the certificate must name; list it in certSANs, or use ClusterIP`;
  problems.push(error(message, karmada.place(path)));
}

function externalEtcdFields(layout: Layout, karmada: Karmada, etcd: EtcdConnection, problems: Diagnostic[]): Fields {
  if (karmada.read(LOCAL_ETCD)) problems.push(error(INTERNAL_ETCD_CLASH, karmada.place(LOCAL_ETCD)));
  if (etcd.files?.kind !== 'secret') {
    problems.push(
      error('the operator takes https:// endpoints and one Secret only; give secretRef', layout.place(...EXTERNAL_ETCD)),
    );
    return [];
  }
  const external = { endpoints: etcd.endpoints, secretRef: { name: etcd.files.name, namespace: layout.namespace } };
  const users = installed(karmada).filter((name) => ETCD_USERS.includes(name));
  const prefixes = users.map((user) => ({ path: [...COMPONENTS, user, 'extraArgs', 'etcd-prefix'], value: etcd.keyPrefix }));
  return [{ path: [...COMPONENTS, 'etcd', 'external'], value: external }, ...(etcd.keyPrefix === undefined ? [] : prefixes)];
}

export interface OperatorSettings {
  authorities: string[];
  apiHosts: string[];
  etcd: EtcdConnection | undefined;
}

export function operatorComponent(
  layout: Layout,
  survey: Survey,
  { authorities, apiHosts, etcd }: OperatorSettings,
  problems: Diagnostic[],
): Record<string, ComponentBlueprint> {
  const { namespace, clusterDomain } = layout;
  const all = survey.objects(TYPE);
  const [karmada, second] = all.filter((object) => object.namespace === namespace);
  const stray = second ?? (karmada ? undefined : all[0]);
  if (stray)
    problems.push(
      error(`needs a layout of its own, in its namespace; this one serves a single control plane in ${namespace}`, stray.place()),
    );
  if (!karmada) return {};

  const custom = ['spec', 'customCertificate', 'apiServerCACert'];
  if (karmada.read(custom))
    problems.push(
      error(
        'names a CA that the operator would no longer read; adopt it with `certplan import`, and remove this',
        karmada.place(custom),
      ),
    );
  for (const message of obstacles(layout, authorities)) problems.push(error(message, karmada.place()));
  const externalPath = [...COMPONENTS, 'etcd', 'external'];
  if (!etcd && karmada.read(externalPath))
    problems.push(error('is not in the layout; set spec.karmada.etcd.external to the same', karmada.place(externalPath)));

  const prefix = karmada.name.includes('karmada') ? karmada.name : `${karmada.name}-karmada`;
  // The operator dials by cluster.local in some places, and its APIServices name karmada-system whatever the namespace.
  const domains = [
    ...new Set([
      clusterDomain,
      'cluster.local',
      ...listedHosts(karmada, ['spec', 'hostCluster', 'networking', 'dnsDomain'], problems),
    ]),
  ];
  const wildcards = [namespace, 'karmada-system'].flatMap((name) =>
    domains.flatMap((domain) => serviceHosts('*', name, domain).slice(2)),
  );
  const outside = [
    ...apiHosts,
    ...API_SERVERS.flatMap((name) => listedHosts(karmada, [...COMPONENTS, name, 'certSANs'], problems)),
  ];
  requireOutsideAddress(karmada, outside, problems);
  const apiNames = [...LOOPBACK, ...KUBERNETES_NAMES, ...wildcards, ...outside];
  const etcdNames = [
    ...LOOPBACK,
    ...domains.flatMap((domain) => [
      ...serviceHosts(`${prefix}-etcd-client`, namespace, domain),
      ...podHosts(`${prefix}-etcd`, namespace, domain),
    ]),
    ...listedHosts(karmada, [...LOCAL_ETCD, 'serverCertSANs'], problems),
    ...(own(layout.spec.components, 'etcd')?.hosts ?? []).flatMap((host) => normaliseHost(host) ?? []),
  ];

  const { leaves, signers } = packedPairs(layout, `${prefix}-cert`, authorities);
  const credentials = Object.entries(leaves).map(([name, leaf]) => {
    const names = leaf.usage === 'client' ? [] : leaf.authority === 'etcd' ? etcdNames : apiNames;
    return [
      name,
      {
        ...leaf,
        identity: `operator/${name}`,
        names,
        mount: 'never',
        verifiesTokens: true,
        dataKeys: { ...leaf.dataKeys, ca: null },
      },
    ];
  });
  const fields = etcd ? externalEtcdFields(layout, karmada, etcd, problems) : [];
  const restarts = [
    ...installed(karmada).map((name) => ({ path: [...COMPONENTS, name, 'annotations'] })),
    // etcd rereads its own certificate, and no renewal should restart a database.
    ...(etcd ? [] : [{ path: [...LOCAL_ETCD, 'annotations'], files: ['etcd-ca.crt'] }]),
  ];
  return {
    'karmada-operator': {
      owner: { type: TYPE, name: karmada.name, fields, restarts },
      exactly: [],
      unpublished: true,
      fallbackHosts: [],
      credentials: Object.fromEntries(credentials),
      // Each CA file holds the signing certificate alone: the operator signs with its first, and kube-controller-manager takes only one.
      stored: signers.map((signer) => ({ ...signer, dataKeys: { ...signer.dataKeys, cert: signer.dataKeys?.ca, ca: null } })),
    },
  };
}
