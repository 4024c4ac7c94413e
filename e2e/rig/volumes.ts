// The files that a volume gives a pod, found and written as the kubelet does.
import { chmodSync, chownSync, mkdtempSync, readdirSync, readlinkSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { V1KeyToPath, V1Volume } from '@kubernetes/client-node';
import { writeFile } from '../support/folders.ts';
import { filesOf, type KubeObject } from '../support/objects.ts';

export type Files = Map<string, { text: string; mode: number }>;

interface Source {
  kind: 'Secret' | 'ConfigMap';
  name?: string;
  items?: V1KeyToPath[];
  optional?: boolean;
  defaultMode?: number;
}

function sourcesOf({ secret, configMap, projected }: V1Volume): Source[] | undefined {
  if (secret) return [{ ...secret, kind: 'Secret', name: secret.secretName }];
  if (configMap) return [{ ...configMap, kind: 'ConfigMap' }];
  return projected?.sources?.flatMap((source): Source[] => {
    const { defaultMode } = projected;
    if (source.secret) return [{ ...source.secret, kind: 'Secret', defaultMode }];
    return source.configMap ? [{ ...source.configMap, kind: 'ConfigMap', defaultMode }] : [];
  });
}

/** Throws what would keep the pod in ContainerCreating. Undefined for a volume that no object fills. */
export function volumeFiles(volume: V1Volume, namespace: string, objects: KubeObject[]): Files | undefined {
  const sources = sourcesOf(volume);
  if (!sources) return undefined;
  const files: Files = new Map();
  for (const { kind, name, items, optional, defaultMode = 0o644 } of sources) {
    const object = objects.find((it) => it.kind === kind && it.metadata.name === name && it.metadata.namespace === namespace);
    if (!object && !optional) throw new Error(`volume ${volume.name}: ${kind} ${name} not found`);
    const data = object ? filesOf(object) : {};
    const wanted: V1KeyToPath[] = items?.length ? items : Object.keys(data).map((key) => ({ key, path: key }));
    for (const { key, path, mode = defaultMode } of wanted) {
      const text = data[key];
      if (text !== undefined) files.set(path, { text, mode });
      else if (!optional) throw new Error(`volume ${volume.name}: ${kind} ${name} has no key ${key}`);
    }
  }
  return files;
}

/** Each visible name is a link through `..data`, so one rename changes every file at once. */
export function swapFiles(folder: string, files: Files, fsGroup?: number): void {
  const before = readdirSync(folder, { withFileTypes: true }).flatMap((entry) => (entry.isSymbolicLink() ? [entry.name] : []));
  const previous = before.includes('..data') ? readlinkSync(join(folder, '..data')) : undefined;
  const version = mkdtempSync(join(folder, '..'.concat(String(Date.now()))));
  chmodSync(version, 0o755);
  for (const [name, { text, mode }] of files) {
    const path = writeFile(version, name, text);
    chmodSync(path, fsGroup === undefined ? mode : mode | 0o440);
    chownSync(path, 0, fsGroup ?? 0);
  }
  symlinkSync(basename(version), join(folder, '..data_tmp'));
  renameSync(join(folder, '..data_tmp'), join(folder, '..data'));

  const visible = new Set([...files.keys()].map((name) => name.split('/')[0]!));
  for (const name of visible) if (!before.includes(name)) symlinkSync(`..data/${name}`, join(folder, name));
  for (const name of before) if (name !== '..data' && !visible.has(name)) rmSync(join(folder, name));
  if (previous) rmSync(join(folder, previous), { recursive: true });
}
