import { formatYaml } from '../krm/stream.ts';

/** The file itself, or its path. */
export type Source = { text: string } | { path: string };

export interface KubeconfigParts {
  server: string;
  names: { cluster: string; user: string; context: string };
  trust: Source;
  certificate: Source;
  key: Source;
}

function field(name: string, source: Source): Record<string, string> {
  return 'path' in source ? { [name]: source.path } : { [`${name}-data`]: Buffer.from(source.text).toString('base64') };
}

export function formatKubeconfig({ server, names, trust, certificate, key }: KubeconfigParts): string {
  return formatYaml({
    apiVersion: 'v1',
    kind: 'Config',
    clusters: [{ name: names.cluster, cluster: { server, ...field('certificate-authority', trust) } }],
    users: [{ name: names.user, user: { ...field('client-certificate', certificate), ...field('client-key', key) } }],
    contexts: [{ name: names.context, context: { cluster: names.cluster, user: names.user } }],
    'current-context': names.context,
  });
}
