// The smallest thing worth rendering: a server and its client, with a layout that declares both.
import { lstatSync, readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { toYaml } from '../../e2e/support/objects.ts';

export const smallSpec = {
  authorities: { main: {} },
  components: {
    api: { credentials: { server: { usage: 'server', env: { CERT: 'cert', KEY: 'key' } } } },
    worker: { credentials: { client: { usage: 'client', commonName: 'worker', env: { CERT: 'cert', KEY: 'key', CA: 'ca' } } } },
  },
};

export function deployment(name: string) {
  const labels = { app: name };
  const template = { metadata: { labels }, spec: { containers: [{ name, image: 'example' }] } };
  return {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { name, namespace: 'apps' },
    spec: { selector: { matchLabels: labels }, template },
  };
}

export const service = {
  apiVersion: 'v1',
  kind: 'Service',
  metadata: { name: 'api', namespace: 'apps' },
  spec: { selector: { app: 'api' }, ports: [{ port: 443 }] },
};

export const smallApp = [deployment('api'), service, deployment('worker')];

export function smallLayout(spec = {}, name = 'test') {
  const metadata = { name, namespace: 'apps' };
  return toYaml([{ apiVersion: 'certplan.dev/v1alpha1', kind: 'CertificateLayout', metadata, spec: { ...smallSpec, ...spec } }]);
}

/** The text of every file below a folder. */
export function snapshot(folder: string): Record<string, string> {
  const names = readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((name) =>
    lstatSync(join(folder, name)).isFile(),
  );
  return Object.fromEntries(names.sort().map((name) => [name, readFileSync(join(folder, name), 'utf8')]));
}
