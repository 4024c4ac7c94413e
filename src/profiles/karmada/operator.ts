/** The Karmada operator makes its workloads at run time, but takes an existing `<name>-cert` in place of making its own. */
import type { Layout } from '../../config/types.ts';
import { type Diagnostic, error } from '../../diagnostics.ts';
import type { ComponentBlueprint, Survey } from '../../plan/blueprint.ts';
import { normaliseHost, podHosts, serviceHosts } from '../../plan/hosts.ts';
import type { Component } from '../../plan/plan.ts';
import { outsideProvider } from '../../plan/resolve.ts';
import { KUBERNETES_NAMES, LOOPBACK } from './components.ts';
import { EXTERNAL_ETCD, type EtcdConnection, INTERNAL_ETCD_CLASH } from './external-etcd.ts';
import { packedPairs } from './legacy.ts';

const TYPE = 'Karmada.operator.karmada.io';
const COMPONENTS = ['spec', 'components'];
const ETCD_USERS = ['karmadaAPIServer', 'karmadaAggregatedAPIServer', 'karmadaSearch'];

type Karmada = ReturnType<Survey['objects']>[number];
type Fields = NonNullable<Component['owner']>['fields'];

function listedHosts(karmada: Karmada, path: string[], problems: Diagnostic[]): string[] {
  return [karmada.read([...COMPONENTS, ...path]) ?? []].flat().flatMap((spelling, index) => {
    const host = normaliseHost(String(spelling));
    if (!host)
      problems.push(error('is not a DNS name or an IP address; correct it', karmada.place([...COMPONENTS, ...path, index])));
    return host ?? [];
  });
}

function externalEtcdFields(layout: Layout, karmada: Karmada, etcd: EtcdConnection, problems: Diagnostic[]): Fields {
  const local = [...COMPONENTS, 'etcd', 'local'];
  if (karmada.read(local)) problems.push(error(INTERNAL_ETCD_CLASH, karmada.place(local)));
  if (etcd.files?.kind !== 'secret') {
    problems.push(
      error('the operator takes https:// endpoints and one Secret only; give secretRef', layout.place(...EXTERNAL_ETCD)),
    );
    return [];
  }
  const external = { endpoints: etcd.endpoints, secretRef: { name: etcd.files.name, namespace: layout.namespace } };
  // Search is optional, and naming it would install it.
  const users = ETCD_USERS.filter((user) => user !== 'karmadaSearch' || karmada.read([...COMPONENTS, user]));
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
  if (authorities.some((authority) => outsideProvider(layout, authority))) {
    problems.push(
      error("the operator needs the CAs' keys, which only the generated provider has; remove the provider", karmada.place()),
    );
  }
  const externalPath = [...COMPONENTS, 'etcd', 'external'];
  if (!etcd && karmada.read(externalPath))
    problems.push(error('is not in the layout; set spec.karmada.etcd.external to the same', karmada.place(externalPath)));

  const prefix = karmada.name.includes('karmada') ? karmada.name : `${karmada.name}-karmada`;
  // The operator dials by cluster.local in some places, and its APIServices name karmada-system whatever the namespace.
  const domains = [...new Set([clusterDomain, 'cluster.local'])];
  const wildcards = [namespace, 'karmada-system'].flatMap((name) =>
    domains.flatMap((domain) => serviceHosts('*', name, domain).slice(2)),
  );
  const apiNames = [
    ...LOOPBACK,
    ...KUBERNETES_NAMES,
    ...wildcards,
    ...apiHosts,
    ...ETCD_USERS.slice(0, 2).flatMap((user) => listedHosts(karmada, [user, 'certSANs'], problems)),
  ];
  const etcdNames = [
    ...LOOPBACK,
    ...domains.flatMap((domain) => [
      ...serviceHosts(`${prefix}-etcd-client`, namespace, domain),
      ...podHosts(`${prefix}-etcd`, namespace, domain),
    ]),
    ...listedHosts(karmada, ['etcd', 'local', 'serverCertSANs'], problems),
  ];
  const serviceType = karmada.read([...COMPONENTS, 'karmadaAPIServer', 'serviceType']) ?? 'ClusterIP';
  if (serviceType !== 'ClusterIP' && apiHosts.length === 0 && !karmada.read([...COMPONENTS, 'karmadaAPIServer', 'certSANs'])) {
    const message = `makes the operator's kubeconfigs dial an address that the certificate must name; list it in certSANs, or set spec.karmada.endpoint`;
    problems.push(error(message, karmada.place([...COMPONENTS, 'karmadaAPIServer', 'serviceType'])));
  }

  const { leaves, signers } = packedPairs(layout, `${prefix}-cert`, authorities);
  const credentials = Object.entries(leaves).map(([name, leaf]) => {
    const names = leaf.usage === 'client' ? [] : leaf.authority === 'etcd' ? etcdNames : apiNames;
    return [name, { ...leaf, identity: `operator/${name}`, names, mount: 'never' }];
  });
  const fields = etcd ? externalEtcdFields(layout, karmada, etcd, problems) : [];
  return {
    'karmada-operator': {
      owner: { type: TYPE, name: karmada.name, fields },
      exactly: [],
      unpublished: true,
      fallbackHosts: [],
      credentials: Object.fromEntries(credentials),
      stored: signers,
    },
  };
}
