/** The `legacy` layout: five certificates, shared among the components and packed as `karmadactl init` packs them. */
import type { Layout } from '../../config/types.ts';
import type { Credential } from '../../plan/blueprint.ts';
import { serviceHosts } from '../../plan/hosts.ts';
import { API_SERVER, KUBERNETES_NAMES, LOOPBACK, PKI } from './components.ts';

type Leaf = 'karmada' | 'apiserver' | 'front-proxy-client' | 'etcd-server' | 'etcd-client';

const CA_FILES = { main: 'ca', 'front-proxy': 'front-proxy-ca', etcd: 'etcd-ca' } as const;
type AuthorityName = keyof typeof CA_FILES;

const LEAVES: Record<Leaf, Credential & { authority: AuthorityName }> = {
  karmada: { authority: 'main', usage: 'peer', commonName: 'system:admin', groups: ['system:masters'], usesTokenKey: true },
  apiserver: { authority: 'main', usage: 'server', commonName: 'karmada-apiserver' },
  'front-proxy-client': { authority: 'front-proxy', usage: 'client', commonName: 'front-proxy-client' },
  'etcd-server': { authority: 'etcd', usage: 'peer', commonName: 'karmada-etcd-server' },
  'etcd-client': { authority: 'etcd', usage: 'client', commonName: 'karmada-etcd-client' },
};

function packedIn(secretName: string): Credential {
  return { secretName, secretType: 'Opaque', volume: secretName, mountPath: PKI, mount: 'named' };
}

/** The names that upstream gives both certificates under the main CA. */
function installerNames({ namespace, clusterDomain }: Layout): string[] {
  const services = [API_SERVER, 'karmada-webhook', 'karmada-aggregated-apiserver'].flatMap((name) =>
    serviceHosts(name, namespace, clusterDomain),
  );
  return [...LOOPBACK, ...KUBERNETES_NAMES, ...serviceHosts('*', namespace, clusterDomain).slice(2), ...services];
}

function identity(layout: Layout, leaf: Leaf): Credential {
  const { authority, usage } = LEAVES[leaf];
  const names = authority === 'main' ? installerNames(layout) : usage === 'client' ? [] : LOOPBACK;
  return { groups: [], ...LEAVES[leaf], identity: `legacy/${leaf}`, names };
}

function packedLeaf(layout: Layout, leaf: Leaf, secretName = 'karmada-cert'): Credential {
  const dataKeys = { cert: `${leaf}.crt`, key: `${leaf}.key`, ca: `${CA_FILES[LEAVES[leaf].authority]}.crt` };
  return { ...identity(layout, leaf), ...packedIn(secretName), dataKeys };
}

function packedAuthority(authority: AuthorityName, secretName: string): Credential {
  const file = CA_FILES[authority];
  return { kind: 'signer', authority, ...packedIn(secretName), dataKeys: { cert: null, key: `${file}.key`, ca: `${file}.crt` } };
}

/** What differs from `split` in one credential of one component. */
export function legacyPlacement(layout: Layout, component: string, name: string, split: Credential): Credential {
  // Upstream has neither ca-signing.crt nor sa.pub. A rotation needs one file that signs and another that lists both sides.
  if (split.kind === 'signer')
    return { ...packedIn('karmada-cert'), dataKeys: { cert: 'ca-signing.crt', key: 'ca.key', ca: 'ca.crt' } };
  if (split.kind === 'token') return { ...packedIn('karmada-cert'), dataKeys: { cert: null, key: 'karmada.key', ca: 'sa.pub' } };
  const usage = split.usage;
  if (split.kubeconfig)
    return { ...identity(layout, 'karmada'), usage, kubeconfig: { ...split.kubeconfig, context: 'karmada-admin' } };
  if (component === 'etcd') return { ...packedLeaf(layout, 'etcd-server', 'etcd-cert'), usage };
  if (name === 'etcd-client' || name === 'front-proxy-client') return packedLeaf(layout, name);
  if (component === API_SERVER) return packedLeaf(layout, 'apiserver');
  if (split.flags?.['cert-dir']) {
    const volume = 'karmada-webhook-cert';
    return {
      ...identity(layout, 'karmada'),
      usage,
      secretType: 'Opaque',
      volume,
      mountPath: '/var/serving-cert',
      dataKeys: { ca: null },
    };
  }
  return { ...packedLeaf(layout, 'karmada'), usage };
}

export function kubeletClient(layout: Layout): Credential {
  const flagsIfPresent = { 'kubelet-client-certificate': 'cert', 'kubelet-client-key': 'key' } as const;
  return { ...packedLeaf(layout, 'karmada'), usage: 'client', link: 'kubelet', flagsIfPresent };
}

/** Every pair that upstream keeps in `karmada-cert`, whether or not a pod reads it there. */
export function packedPairs(
  layout: Layout,
  secretName: string,
  authorities: readonly string[],
): { leaves: Record<string, Credential>; signers: Credential[] } {
  const leaves = (Object.keys(LEAVES) as Leaf[]).filter((leaf) => authorities.includes(LEAVES[leaf].authority));
  return {
    leaves: Object.fromEntries(leaves.map((leaf) => [leaf, packedLeaf(layout, leaf, secretName)])),
    signers: authorities.map((authority) => packedAuthority(authority as AuthorityName, secretName)),
  };
}

export function etcdAuthorityPair(): Credential {
  return packedAuthority('etcd', 'etcd-cert');
}
