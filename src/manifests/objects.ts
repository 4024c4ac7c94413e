/** The Kubernetes objects that a plan's Secrets, requests and grants become. */
import { isAddress } from '../plan/hosts.ts';
import type { CertificateRequest, Grant, SecretPlan } from '../plan/plan.ts';
import { RBAC } from './access.ts';
import { EXPIRES, RENEWS } from './marks.ts';
import { type Material, firstDates } from './material.ts';

export interface KubernetesObject {
  apiVersion: string;
  kind: string;
  metadata: {
    name: string;
    namespace?: string;
    labels?: Record<string, string>;
    annotations?: Record<string, string | undefined>;
  };
  [field: string]: unknown;
}

const NEVER_PRUNED = {
  'argocd.argoproj.io/sync-options': 'Prune=false,Delete=false',
  'cli-utils.sigs.k8s.io/on-remove': 'keep',
  'helm.sh/resource-policy': 'keep',
  'kustomize.toolkit.fluxcd.io/prune': 'disabled',
};

export function secretObject(
  { name, type, data, annotations, kept }: SecretPlan,
  namespace: string,
  material: Material,
): KubernetesObject {
  const files = Object.entries(data)
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([file, content]) => ({ file, ...material.file(content) }));
  const { expires, renews } = firstDates(files);
  return {
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: {
      name,
      namespace,
      annotations: { ...annotations, ...(kept && NEVER_PRUNED), [EXPIRES]: expires, [RENEWS]: renews },
    },
    type,
    data: Object.fromEntries(files.map(({ file, text }) => [file, Buffer.from(text).toString('base64')])),
  };
}

const USAGES = { server: ['server auth'], client: ['client auth'], peer: ['server auth', 'client auth'] };

export function certificateObject(
  { secretName, identity, encoding, issuerRef }: CertificateRequest,
  namespace: string,
  names: readonly string[],
): KubernetesObject {
  const { commonName, groups, usage, algorithm, lifetime } = identity;
  const [family, size] = algorithm.split(/-P?/);
  const listed = (items: readonly string[]): readonly string[] | undefined => (items.length > 0 ? items : undefined);
  return {
    apiVersion: 'cert-manager.io/v1',
    kind: 'Certificate',
    metadata: { name: secretName, namespace },
    spec: {
      secretName,
      issuerRef,
      commonName,
      subject: groups.length > 0 ? { organizations: groups } : undefined,
      dnsNames: listed(names.filter((name) => !isAddress(name))),
      ipAddresses: listed(names.filter(isAddress)),
      usages: ['digital signature', ...(family === 'RSA' ? ['key encipherment'] : []), ...USAGES[usage]],
      // As the API server prints it, so that a sync sees no difference.
      duration: `${Math.ceil(lifetime / 3600)}h0m0s`,
      // cert-manager calls an ECDSA key's own encoding PKCS1 too.
      privateKey: {
        algorithm: family,
        size: Number(size),
        encoding: encoding === 'PKCS8' ? 'PKCS8' : 'PKCS1',
        rotationPolicy: 'Always',
      },
    },
  };
}

export function grantObjects({ name, namespace, user, rules }: Grant): KubernetesObject[] {
  const kind = namespace ? 'Role' : 'ClusterRole';
  const head = { apiVersion: `${RBAC}/v1`, kind, metadata: { name, namespace } };
  return [
    { ...head, rules },
    {
      ...head,
      kind: `${kind}Binding`,
      roleRef: { apiGroup: RBAC, kind, name },
      subjects: [{ apiGroup: RBAC, kind: 'User', name: user }],
    },
  ];
}

/** A role's namespace holds other people's objects too, so no tool may delete it when the role goes. */
export function namespaceObject(name: string): KubernetesObject {
  return { apiVersion: 'v1', kind: 'Namespace', metadata: { name, annotations: NEVER_PRUNED } };
}
