// Upstream's manifests, read in place from ../shared/upstream.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { find, type KubeObject, parseObjects, secret } from './objects.ts';
import { projectRoot } from './tools.ts';

export const karmadaNamespace = 'karmada-system';

/** Today's `artifacts/deploy`, and v1.11's. */
export type KarmadaFolder = 'karmada-deploy' | 'karmada-legacy';

/** Karmada's manifests span the host cluster and the Karmada API. */
export interface Clusters<T = KubeObject[]> {
  host: T;
  api: T;
}

export function upstreamPath(path: string): string {
  return join(projectRoot, '../shared/upstream', path);
}

const load = (files: string[]): KubeObject[] => files.flatMap((file) => parseObjects(readFileSync(file, 'utf8')));

export function upstreamObjects(file: string): KubeObject[] {
  return load([upstreamPath(file)]);
}

export function karmadaFiles(folder: KarmadaFolder): Clusters<string[]> {
  const files = readdirSync(upstreamPath(folder))
    .sort()
    .map((name) => upstreamPath(join(folder, name)));
  const forApi = (file: string): boolean => /-(apiservice|configuration)\.yaml$/.test(file);
  return {
    host: files.filter((file) => !forApi(file)),
    api: files.filter((file) => forApi(file) || file.endsWith('/namespace.yaml')),
  };
}

export function karmadaObjects(folder: KarmadaFolder): Clusters {
  const { host, api } = karmadaFiles(folder);
  return { host: load(host), api: load(api) };
}

/** The estimator mounts its member's credential, which is the user's to supply. Nothing dials with this one. */
export const memberKubeconfig = secret(karmadaNamespace, 'member1-kubeconfig', {
  'member1-kubeconfig': 'apiVersion: v1\nkind: Config\n',
});

/** The host's objects with upstream's single etcd grown into a cluster, as a user would edit it before rendering. */
export function withEtcdMembers(host: KubeObject[], count: number): KubeObject[] {
  const objects = structuredClone(host);
  const { spec } = find(objects, 'StatefulSet', 'etcd');
  const [container] = spec.template.spec.containers;
  const set = (flag: string, value: string): unknown => container.command.splice(container.command.indexOf(flag) + 1, 1, value);
  const member = (index: number): string => `etcd-${index}=http://etcd-${index}.etcd.${karmadaNamespace}.svc.cluster.local:2380`;
  spec.replicas = count;
  container.env = [{ name: 'POD_NAME', valueFrom: { fieldRef: { fieldPath: 'metadata.name' } } }];
  set('--name', '$(POD_NAME)');
  set('--initial-cluster', Array.from({ length: count }, (_, index) => member(index)).join(','));
  return objects;
}
