/** Works out the files that a container would see. */
import { posix } from 'node:path';
import type { V1KeyToPath, V1Volume, V1VolumeMount } from '@kubernetes/client-node';
import { abridged } from '../abridged.ts';
import type { Workload } from '../manifests/workloads.ts';
import { Fault, Hidden, type Seen, type Spot, isObstacle } from './obstacle.ts';
import type { Process, Setting } from './processes.ts';
import type { File, Store, Stores } from './stores.ts';

export interface Volume {
  /** By their paths inside it. */
  files: Map<string, Seen<File>>;
  stores: Store[];
  /** Set when it may hold more files than those. */
  unknown?: Seen<never>;
  /** It is of a kind that delivers credentials, unlike scratch space or a disk. */
  delivers: boolean;
  /** False for volumes of settings and tokens. */
  mayHoldKeys: boolean;
  isSecret: boolean;
  /** Keys that it asks for and that its Secret lacks. */
  faults: Fault[];
}

export interface Mount {
  path: string;
  subPath: string;
  spec: V1VolumeMount;
  volume: Volume;
  at: Spot;
}

interface Source {
  kind: 'Secret' | 'ConfigMap';
  name?: string;
  items?: V1KeyToPath[];
  optional?: boolean;
}

/** Where images, the kubelet and sidecar injectors put files that no manifest mentions. */
const SUPPLIED = /^\/(etc\/(ssl|pki|ca-certificates)|usr|(var\/)?run\/secrets|vault\/secrets)\//;

function clean(path: string): string {
  return posix.normalize(path).replace(/\/$/, '').replace(/^\.$/, '');
}

function sourcesOf({ secret, configMap, projected }: V1Volume): Source[] {
  const parts = projected?.sources ?? [{ secret: secret && { ...secret, name: secret.secretName }, configMap }];
  return parts.flatMap((part): Source[] => [
    ...(part.secret ? [{ kind: 'Secret', ...part.secret } as const] : []),
    ...(part.configMap ? [{ kind: 'ConfigMap', ...part.configMap } as const] : []),
  ]);
}

function readVolume(spec: V1Volume, at: Spot, namespace: string, stores: Stores): Volume {
  const sources = sourcesOf(spec);
  const isSecret = sources.some(({ kind }) => kind === 'Secret');
  const mayHoldKeys = isSecret || !(spec.projected ?? spec.configMap ?? spec.downwardAPI);
  const volume: Volume = { files: new Map(), stores: [], delivers: isSecret || !!spec.csi, mayHoldKeys, isSecret, faults: [] };
  if (sources.length < (spec.projected?.sources?.length ?? 1)) {
    const [kind = 'emptyDir'] = Object.keys(spec).filter((field) => field !== 'name');
    volume.unknown = new Hidden(`the files of ${kind} volume ${spec.name} are known only in the cluster`);
  }
  for (const { kind, name = '', items, optional } of sources) {
    const store = stores.find(kind, namespace, name);
    const lacking = isObstacle(store) ? store : store.unfinished;
    if (!isObstacle(store)) volume.stores.push(store);
    if (!items?.length) {
      volume.unknown ??= lacking;
      if (!isObstacle(store)) for (const [key, file] of store.files) volume.files.set(key, file);
    }
    for (const { key, path } of items ?? []) {
      let file = (isObstacle(store) ? undefined : store.files.get(key)) ?? lacking;
      if (!file && !optional) {
        const message = `volume ${spec.name} asks for the key ${key}, which ${kind} ${name} lacks, so the pod never starts`;
        file = new Fault('missing-file', at, `${message}. Add the key, or take it out of items`);
        if (kind === 'Secret') volume.faults.push(file);
      }
      if (file) volume.files.set(clean(path ?? ''), file);
    }
  }
  return volume;
}

/** Returns a look-up of each process's mounts, the deepest first. A volume is read once, however many containers mount it. */
export function mountsIn(workload: Workload, stores: Stores): (process: Process) => Mount[] {
  const { resource, templatePath, spec, namespace } = workload;
  const volumes = new Map(
    spec.volumes?.map((volume, index) => {
      const at = { resource, path: [...templatePath, 'spec', 'volumes', index] };
      return [volume.name, readVolume(volume, at, namespace, stores)];
    }),
  );
  return ({ container, at }) =>
    (container.volumeMounts ?? [])
      .map((mount, index) => {
        const volume = mount.subPathExpr ? undefined : volumes.get(mount.name);
        return {
          path: clean(posix.join('/', mount.mountPath ?? '')),
          subPath: clean(mount.subPath ?? ''),
          spec: mount,
          volume: volume ?? readVolume({ name: mount.name, ephemeral: {} }, at, namespace, stores),
          at: { resource, path: [...at.path, 'volumeMounts', index] },
        };
      })
      .sort((a, b) => b.path.length - a.path.length);
}

export function mountAt(mounts: readonly Mount[], path: string): Mount | undefined {
  return mounts.find((mount) => `${path}/`.startsWith(`${mount.path}/`));
}

/** Everything that the mounts show, by path. */
export function visibleFiles(mounts: readonly Mount[]): Map<string, Seen<File>> {
  const visible = new Map<string, Seen<File>>();
  for (const mount of mounts) {
    for (const [inner, file] of mount.volume.files) {
      if (mount.subPath && !`${inner}/`.startsWith(`${mount.subPath}/`)) continue;
      const path = clean(posix.join(mount.path || '/', inner.slice(mount.subPath.length)));
      if (mountAt(mounts, path) === mount) visible.set(path, file);
    }
  }
  return visible;
}

/** Undefined when only the running container can tell. */
export function absolutePath({ container }: Process, path: string): string | undefined {
  if (path.includes('$') || !(path.startsWith('/') || container.workingDir)) return undefined;
  const joined = path.startsWith('/') ? path : posix.join('/', String(container.workingDir), path);
  // The kubelet keeps a volume's files under ..data, and links to them.
  return clean(joined).replace('/..data/', '/');
}

function shortList(items: string[]): string {
  return abridged(items, 8).join(', ');
}

function mayBeSupplied({ binary, scripted, workload }: Process, path: string): boolean {
  const injected = Object.entries(workload.metadata.annotations ?? {}).some(
    ([key, value]) => key.includes('inject') && !/^(false|disabled)$/.test(String(value)),
  );
  return !binary || scripted || injected || SUPPLIED.test(path);
}

/** The file that a flag or variable names. */
export function fileAt(process: Process, mounts: readonly Mount[], { name, value, at }: Setting): Seen<File> {
  const path = absolutePath(process, value);
  if (path === undefined) return new Hidden(`the path in ${name} of ${process.name} is known only in the cluster`);
  const mount = mountAt(mounts, path);
  const missing = (detail: string): Fault => new Fault('missing-file', at, `${name} names ${path}, but ${detail}`);
  if (!mount) {
    if (mayBeSupplied(process, path)) return new Hidden(`no volume of ${process.name} holds ${path}`);
    const others = mounts.filter(({ volume }) => volume.delivers).map((other) => other.path);
    const remedy =
      others.length > 0 ? `Point it into ${shortList(others.sort())}, or mount a Secret there` : 'Mount a Secret there';
    return missing(`no volume is mounted there. ${remedy}`);
  }
  const { files, unknown, stores } = mount.volume;
  const inner = clean(posix.join(mount.subPath, path.slice(mount.path.length + 1)));
  const source = `volume ${mount.spec.name}${stores.length > 0 ? ` (${stores.map((store) => store.name).join(', ')})` : ''}`;
  const held = files.size > 0 ? `holds only ${shortList([...files.keys()])}` : 'is empty';
  return files.get(inner) ?? unknown ?? missing(`${source} ${held}. Name one of its files, or add ${inner || 'one'} to it`);
}
