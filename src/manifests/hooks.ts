import { type Path, placedAt } from '../diagnostics.ts';
import type { Resource } from '../krm/resource.ts';
import { editYaml, parseYaml } from '../krm/stream.ts';
import { hostOfUrl } from '../plan/hosts.ts';
import { type Shape, annotationsOf, readShaped, typeOf } from './shape.ts';

/** A place in an object that names a TLS server, and holds the CA bundle by which it is verified. */
export interface Hook {
  resource: Resource;
  kind: 'webhook' | 'apiService' | 'conversion' | 'clusterInfo';
  /** The field that holds the bundle. */
  path: Path;
  /** The name that the server's certificate must cover. */
  host: string;
  port: number;
  /** Set when the server is named by Service and not by URL. */
  service?: { name: string; namespace: string };
  /** As written: base64, or a placeholder. */
  bundle: string | undefined;
  skipsVerification: boolean;
  /** Sets the bundle, given in base64, and turns verification on; undefined removes it. */
  setBundle(bundle: string | undefined): void;
}

interface ClientConfig {
  url?: string;
  service?: { name?: string; namespace?: string; port?: number };
  caBundle?: string;
  insecureSkipTLSVerify?: boolean;
}

const CLIENT_CONFIG: Shape = { url: 'text', service: { name: 'text', namespace: 'text', port: 'scalar' }, caBundle: 'scalar' };

function portOfUrl(url: string): number {
  return Number(new URL(url).port || 443);
}

function clientConfigHook(resource: Resource, kind: Hook['kind'], path: Path, defaultNamespace: string): Hook[] {
  const config = readShaped<ClientConfig>(resource, path, CLIENT_CONFIG);
  const name = config?.service?.name;
  const service = name ? { name, namespace: config.service?.namespace || defaultNamespace } : undefined;
  const host = service ? `${service.name}.${service.namespace}.svc` : hostOfUrl(config?.url ?? '');
  if (!config || !host) return [];
  const port = service ? Number(config.service?.port ?? 443) : portOfUrl(config.url ?? '');
  const skipsVerification = config.insecureSkipTLSVerify === true;
  const setBundle = (bundle: string | undefined): void => {
    resource.write([...path, 'caBundle'], bundle);
    if (skipsVerification) resource.write([...path, 'insecureSkipTLSVerify'], undefined);
  };
  const bundle = config.caBundle ? String(config.caBundle) : undefined;
  return [{ resource, kind, path: [...path, 'caBundle'], host, port, service, bundle, skipsVerification, setBundle }];
}

function webhooks(resource: Resource, defaultNamespace: string): Hook[] {
  return (readShaped<unknown[]>(resource, ['webhooks'], [{}]) ?? []).flatMap((_, index) =>
    clientConfigHook(resource, 'webhook', ['webhooks', index, 'clientConfig'], defaultNamespace),
  );
}

interface ClusterInfo {
  clusters?: ({
    cluster?: { server?: unknown; 'certificate-authority-data'?: unknown; 'insecure-skip-tls-verify'?: unknown };
  } | null)[];
}

/** The kubeconfig, inside a string, by which a cluster that joins finds the API server. */
function clusterInfo(resource: Resource): Hook[] {
  if (resource.name !== 'cluster-info' || resource.namespace !== 'kube-public') return [];
  const path = ['data', 'kubeconfig'];
  const text = (): string => readShaped<string>(resource, path, 'text') ?? '';
  const config = placedAt(
    () => resource.place(path),
    () => parseYaml(text()) as ClusterInfo | undefined,
  );
  return (Array.isArray(config?.clusters) ? config.clusters : []).flatMap((entry, index): Hook[] => {
    const server = typeof entry?.cluster?.server === 'string' ? entry.cluster.server : '';
    const host = hostOfUrl(server);
    if (!host) return [];
    const port = portOfUrl(server);
    const bundle = entry?.cluster?.['certificate-authority-data'];
    const skipsVerification = entry?.cluster?.['insecure-skip-tls-verify'] === true;
    const set = (field: string, value: unknown): void =>
      resource.write(path, editYaml(text(), ['clusters', index, 'cluster', field], value));
    const setBundle = (next: string | undefined): void => {
      set('certificate-authority-data', next);
      if (skipsVerification) set('insecure-skip-tls-verify', undefined);
    };
    return [
      {
        resource,
        kind: 'clusterInfo',
        path,
        host,
        port,
        bundle: bundle && typeof bundle === 'string' ? bundle : undefined,
        skipsVerification,
        setBundle,
      },
    ];
  });
}

const CONVERSION = ['spec', 'conversion', 'webhook', 'clientConfig'];
const FINDERS = new Map<string, (resource: Resource, defaultNamespace: string) => Hook[]>([
  ['APIService.apiregistration.k8s.io', (resource, namespace) => clientConfigHook(resource, 'apiService', ['spec'], namespace)],
  [
    'CustomResourceDefinition.apiextensions.k8s.io',
    (resource, namespace) => clientConfigHook(resource, 'conversion', CONVERSION, namespace),
  ],
  ['ConfigMap', clusterInfo],
]);

export function findHooks(resources: readonly Resource[], defaultNamespace: string): Hook[] {
  return resources.flatMap((resource) => {
    // Extensions copy the shape of Kubernetes' admission configurations, and the ending of their kind.
    const find = resource.kind.endsWith('WebhookConfiguration') ? webhooks : FINDERS.get(typeOf(resource));
    return find?.(resource, defaultNamespace) ?? [];
  });
}

export const INJECT_FROM_CERTIFICATE = 'cert-manager.io/inject-ca-from';
export const INJECT_FROM_SECRET = 'cert-manager.io/inject-ca-from-secret';
const INJECTORS = [
  INJECT_FROM_CERTIFICATE,
  INJECT_FROM_SECRET,
  'cert-manager.io/inject-apiserver-ca',
  'service.beta.openshift.io/inject-cabundle',
];

/** The annotations on an object that ask a controller to write its caBundles. */
export function injectorAnnotations(resource: Resource): string[] {
  const annotations = annotationsOf(resource);
  return INJECTORS.filter((key) => annotations[key] && String(annotations[key]) !== 'false');
}
