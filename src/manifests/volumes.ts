/** A pod's volumes: which give way to the plan's, and how the plan's are written. */
import type { V1PodSpec, V1Volume } from '@kubernetes/client-node';
import { secretNames } from '../plan/build.ts';
import { type Component, type Mount, isPrivate } from '../plan/plan.ts';
import { containersOf } from './workloads.ts';

export function secretsIn({ secret, projected }: V1Volume): string[] {
  const names = secret ? [secret.secretName] : (projected?.sources ?? []).map((source) => source.secret?.name);
  return names.map((name) => name ?? '');
}

function secretsBehind({ source }: Mount): string[] {
  return source.kind === 'volume' ? [source.inPlaceOf] : secretNames(source);
}

/** Whether a mount gives the files that one of the pod's volumes has given so far. */
export function succeeds(mount: Mount, volume: V1Volume | undefined): boolean {
  if (!volume) return false;
  const held = String([...new Set(secretsIn(volume))]);
  // A profile's volume names are those of other installers too, whose Secrets hold other files.
  const isOwnName = volume.name === mount.volume && (mount.movable || mount.source.kind === 'volume' || held === '');
  return isOwnName || held === String([...new Set(secretsBehind(mount))]);
}

/** Whether a volume shows a file under another name than its data key. */
export function renamesFiles(volume: V1Volume | undefined): boolean {
  return volume?.secret?.items?.some(({ key, path }) => key !== path) ?? false;
}

/** Whether a mount only names a volume that the pod already has. */
export function isBorrowed({ source }: Mount): boolean {
  return source.kind === 'volume' && Object.keys(source.volume).every((key) => key === 'name');
}

/** The volumes that the plan takes over or retires. `recorded` are those that an earlier render wrote. */
export function yieldingVolumes(
  spec: V1PodSpec,
  components: readonly Component[],
  recorded: readonly string[],
): Map<string, V1Volume> {
  const mounts = components.flatMap((component) => component.mounts);
  const secrets = new Set([...components.flatMap(({ replaces }) => replaces), ...mounts.flatMap(secretsBehind)]);
  const scratches = components.flatMap(({ scratch }) =>
    mounts.some(({ path }) => path === scratch?.path) ? [scratch?.volume] : [],
  );
  const yields = (volume: V1Volume): boolean => {
    const held = secretsIn(volume);
    const namesake = mounts.find((mount) => mount.volume === volume.name);
    return (
      recorded.includes(volume.name) ||
      scratches.includes(volume.name) ||
      (held.length > 0 && held.every((name) => secrets.has(name))) ||
      (namesake !== undefined && (namesake.source.kind === 'volume' || Boolean(volume.secret)))
    );
  };
  return new Map((spec.volumes ?? []).filter(yields).map((volume) => [volume.name, volume]));
}

/** A component may read its own files, and the certificates beside them. */
export function mayRead({ files, source }: Mount, file: string): boolean {
  if (source.kind === 'volume' || files.includes(file)) return true;
  const content = source.kind === 'planned' && Object.hasOwn(source.secret.data, file) ? source.secret.data[file] : undefined;
  return content !== undefined && !isPrivate(content);
}

/** Secret files belong to root, so a mode that shuts others out needs root or an fsGroup. */
function isReadable(mode: number | undefined, spec: V1PodSpec): boolean {
  if (mode === undefined || mode & 0o004 || spec.securityContext?.fsGroup !== undefined) return true;
  return containersOf(spec).every(({ container }) => {
    const { runAsUser, runAsNonRoot } = { ...spec.securityContext, ...container.securityContext };
    return !runAsUser && !runAsNonRoot;
  });
}

export function volumeFor(mount: Mount, visible: ReadonlySet<string>, former: V1Volume | undefined, spec: V1PodSpec): V1Volume {
  const { volume: name, source, selective } = mount;
  if (source.kind === 'volume') return isBorrowed(mount) && former ? former : { name, ...source.volume };
  const mode = (former?.secret ?? former?.projected)?.defaultMode;
  const defaultMode = isReadable(mode, spec) ? mode : undefined;
  if (source.kind === 'projected') {
    const sources = source.files.map(({ name: secret, key, path }) => ({ secret: { name: secret, items: [{ key, path }] } }));
    return { name, projected: { sources, defaultMode } };
  }
  const items = selective ? [...visible].sort().map((file) => ({ key: file, path: file })) : undefined;
  return { name, secret: { ...former?.secret, secretName: secretNames(source)[0], items, defaultMode } };
}

/** Replaces the entries that `isOurs` picks with `wanted`, in their places where the names are the same. */
export function replaceNamed<T extends { name: string }>(
  list: readonly T[],
  isOurs: (entry: T) => boolean,
  wanted: readonly T[],
): T[] {
  const pending = new Map(wanted.map((entry) => [entry.name, entry]));
  const kept = list.flatMap((entry) => {
    if (!isOurs(entry)) return [entry];
    const next = pending.get(entry.name);
    pending.delete(entry.name);
    return next ? [next] : [];
  });
  return [...kept, ...pending.values()];
}
