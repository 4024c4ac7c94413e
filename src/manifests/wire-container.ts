/** Points containers at the plan's files: the component's own container, and others in its pod that shared its volumes. */
import type { V1Container, V1PodSpec, V1Volume, V1VolumeMount } from '@kubernetes/client-node';
import { posix } from 'node:path';
import type { Component, FileRef, Mount } from '../plan/plan.ts';
import { flagValues, readFlags, removeFlag, setFlag } from './command-line.ts';
import { configFileOf, variableFor, writersOf } from './configuration.ts';
import { below, cleanPath, mountAt, rewritePaths } from './paths.ts';
import { mayRead, renamesFiles, replaceNamed, succeeds } from './volumes.ts';

/** A planned mount at its place in one pod, with the files that the pod turns out to name. */
export interface Placed extends Mount {
  plannedVolume: string;
  mountPath: string;
  named: Set<string>;
}

export interface Location {
  mount: Placed;
  file?: string;
}

export interface Pod {
  spec: V1PodSpec;
  yielding: Map<string, V1Volume>;
  /** Where a file that a volume used to hold is now, by `volume/file`. */
  moved: Map<string, Location>;
  mounts: Placed[];
}

export type Report = (message: string, field?: string) => void;

function pathOf({ mount, file }: Location): string {
  return posix.join(mount.mountPath, file ?? '');
}

function locateIn(mounts: readonly Placed[], { volume, file }: FileRef): Location {
  return { mount: mounts.find(({ plannedVolume }) => plannedVolume === volume) as Placed, file };
}

function use({ mount, file }: Location): void {
  for (const name of file ? [file] : mount.files) mount.named.add(name);
}

function formerFile({ mount, rest }: { mount: V1VolumeMount; rest: string }): string {
  return posix.join(mount.name, mount.subPath ?? '', rest);
}

/** The new place of a file whose Secret stays the same. */
function sameFile(pod: Pod, found: { mount: V1VolumeMount; rest: string }): Location | undefined {
  const volume = pod.yielding.get(found.mount.name);
  const mount = pod.mounts.find((candidate) => succeeds(candidate, volume));
  const path = posix.join(found.mount.subPath ?? '', found.rest);
  const file = volume?.secret?.items?.find((item) => item.path === path)?.key ?? path;
  if (!mount || path === '.') return mount && { mount };
  return mayRead(mount, file) ? { mount, file } : undefined;
}

/** A program may know its folder by itself, so files stay where they were unless the plan says where they go. */
function place(mount: Mount, isOnly: boolean, former: readonly V1VolumeMount[], pod: Pod): Placed {
  const whole = mount.movable ? former.filter(({ subPath }) => !subPath) : [];
  const same = whole.find(({ name }) => succeeds(mount, pod.yielding.get(name)));
  const kept = same ?? (isOnly && former.length === 1 ? whole[0] : undefined);
  const name = same && mount.source.kind !== 'volume' ? same.name : mount.volume;
  const mountPath = kept?.mountPath ?? mount.path;
  return { ...mount, plannedVolume: mount.volume, volume: name, mountPath: cleanPath(mountPath), named: new Set() };
}

function reportHidden(mounts: readonly Placed[], others: readonly V1VolumeMount[], pod: Pod, report: Report): void {
  for (const mount of mounts) {
    const rivals = mounts.filter((other) => other !== mount).map(({ volume: name, mountPath }) => ({ name, mountPath }));
    for (const other of [...others, ...rivals]) {
      const volume = pod.spec.volumes?.find(({ name }) => name === other.name);
      const holdsFiles = Boolean(volume?.secret ?? volume?.configMap ?? volume?.projected) && others.includes(other);
      const covers = below(mount.mountPath, cleanPath(other.mountPath ?? '')) !== undefined;
      if (!covers && !(holdsFiles && below(other.mountPath, mount.mountPath) !== undefined)) continue;
      const remedy = "remove or move that mount, or set the credential's mountPath in the layout";
      report(
        `mounts ${other.name} at ${other.mountPath}, and one would hide the other with ${mount.volume} at ${mount.mountPath}; ${remedy}`,
        'volumeMounts',
      );
    }
  }
}

function writeMounts(container: V1Container, isOurs: (mount: V1VolumeMount) => boolean, mounts: readonly Placed[]): void {
  const former = container.volumeMounts ?? [];
  const wanted = mounts.map(({ volume: name, mountPath, source }): V1VolumeMount => {
    const same = former.find(
      (mount) => mount.name === name && cleanPath(mount.mountPath) === mountPath && !mount.subPath && !mount.subPathExpr,
    );
    return same && source.kind !== 'volume' ? same : { name, mountPath, ...same, readOnly: true };
  });
  const next = replaceNamed(former, isOurs, wanted);
  if (next.length > 0 || former.length > 0) container.volumeMounts = next.length > 0 ? next : undefined;
}

function restoreScratch(container: V1Container, { scratch }: Component, mounts: readonly Placed[], pod: Pod): void {
  const current = container.volumeMounts?.find(({ mountPath }) => mountPath === scratch?.path);
  if (!scratch || !current || !pod.yielding.has(current.name) || mounts.some(({ mountPath }) => mountPath === scratch.path))
    return;
  container.volumeMounts?.push({ name: scratch.volume, mountPath: scratch.path });
  pod.spec.volumes?.push({ name: scratch.volume, emptyDir: {} });
}

function lostFile(path: string): string {
  return `names ${path}, which certplan's volumes do not give this container; remove it, or mount that file from a volume of your own elsewhere`;
}

/** Sets flags and variables, and returns where the paths that they held have gone. */
function applySettings(
  container: V1Container,
  components: readonly Component[],
  mounts: readonly Placed[],
  isForeign: (path: string) => boolean,
  report: Report,
): Map<string, Location> {
  const locate = (file: FileRef): Location => locateIn(mounts, file);
  const before = flagValues(container);
  const moves = new Map<string, Location>();
  const note = (former: unknown, now: FileRef): void => {
    if (typeof former === 'string' && former.startsWith('/') && !moves.has(cleanPath(former)))
      moves.set(cleanPath(former), locate(now));
  };
  const formerPaths = components.flatMap((component) => component.formerPaths);
  const env = components.flatMap((component) => component.env);
  /** Of several values, those that are no file of the plan's stay, and are then followed like any other path. */
  const isUsers = (name: string, path: string): boolean => {
    const found = mountAt(mounts, path);
    const isPlanned = formerPaths.some((former) => former.path === path) || found?.mount.files.includes(found.rest);
    return isForeign(path) || (!isPlanned && readFlags(container).filter((flag) => flag.name === name).length > 1);
  };
  for (const { name, value, ifPresent, repeatable } of components.flatMap(({ flags }) => flags)) {
    // A program that has both the variable and the flag refuses to start.
    const variable = variableFor(container, components, name);
    if (variable && typeof value === 'object') {
      env.push({ name: variable.name, value });
      continue;
    }
    if (ifPresent && !before.has(name)) continue;
    const keep = repeatable ? (path: string) => isUsers(name, path) : undefined;
    if (typeof value === 'object' && !keep?.(before.get(name) ?? '')) note(before.get(name), value);
    const text = typeof value === 'object' ? pathOf(locate(value)) : value;
    if (text === undefined ? removeFlag(container, name) : setFlag(container, name, text, keep)) continue;
    const remedy =
      text === undefined ? `remove --${name} from the script` : `write --${name}=${text} in the script, or wire the file by env`;
    report(`runs a shell script, where certplan changes plain values of flags but adds and removes none; ${remedy}`, 'command');
  }
  for (const { name, value } of env) {
    const variables = container.env ?? [];
    note(variables.findLast((variable) => variable.name === name)?.value, value);
    container.env = replaceNamed(variables, (variable) => variable.name === name, [{ name, value: pathOf(locate(value)) }]);
  }
  for (const { path, now } of formerPaths) moves.set(path, locate(now));
  return moves;
}

/** A profile sets flags that the user never listed, and must not quietly take away a certificate or a CA that they chose. */
function reportOwnFiles(
  container: V1Container,
  components: readonly Component[],
  foreign: readonly V1VolumeMount[],
  pod: Pod,
  report: Report,
): void {
  const values = flagValues(container);
  for (const { flags, mounts } of components.filter(({ declared }) => !declared)) {
    for (const { name, value, repeatable } of flags) {
      if (repeatable || typeof value !== 'object') continue;
      const mount = mountAt(container.volumeMounts ?? [], values.get(name) ?? '')?.mount;
      if (!mount || !foreign.includes(mount) || pod.spec.volumes?.find((volume) => volume.name === mount.name)?.emptyDir)
        continue;
      if (mounts.find(({ volume }) => volume === value.volume)?.source.kind !== 'planned') continue;
      const remedy = "remove the flag to have certplan's file, or keep yours with a `filesystem` provider for that credential";
      report(`has --${name} in your own volume ${mount.name}, and certplan sets that flag; ${remedy}`);
    }
  }
}

export function wireOwnContainer(container: V1Container, components: readonly Component[], pod: Pod, report: Report): void {
  const isOurs = ({ name }: V1VolumeMount): boolean => pod.yielding.has(name);
  const former = (container.volumeMounts ?? []).filter(isOurs);
  const planned = components.flatMap((component) => component.mounts);
  const mounts = planned.map((mount) => place(mount, planned.length === 1, former, pod));
  pod.mounts.push(...mounts);
  for (const component of components) restoreScratch(container, component, mounts, pod);
  const foreign = (container.volumeMounts ?? []).filter((mount) => !isOurs(mount));
  const isForeign = (path: string): boolean =>
    foreign.includes(mountAt([...foreign, ...mounts, ...former], path)?.mount as V1VolumeMount);

  reportOwnFiles(container, components, foreign, pod, report);
  const moves = applySettings(container, components, mounts, isForeign, report);
  for (const [path, location] of moves) {
    const found = mountAt(former, path);
    if (found) pod.moved.set(formerFile(found), location);
  }
  const follow = (path: string, moved = moves.get(path)): string | undefined => {
    if (isForeign(path)) return undefined;
    const [now, then] = [mountAt(mounts, path), mountAt(former, path)];
    const isThere = now && (now.rest === '' || mayRead(now.mount, now.rest));
    const location = isThere ? { mount: now.mount, file: now.rest } : (moved ?? (then && sameFile(pod, then)));
    if (location) use(location);
    else if (now ?? then) report(lostFile(path));
    return location && !isThere ? pathOf(location) : undefined;
  };
  rewritePaths(container, (path) => follow(path));

  const configFile = configFileOf(container, components);
  if (configFile !== undefined) {
    let namesOurs = false;
    for (const writer of writersOf(configFile, container, pod.spec)) {
      rewritePaths(writer, (path) => {
        // Where two credentials were one file, the first is the program's own, and the other a probe's.
        const first = components.flatMap(({ formerPaths }) => formerPaths).find((each) => each.path === path);
        const next = follow(path, first && locateIn(mounts, first.now));
        namesOurs ||= mountAt(mounts, next ?? path) !== undefined;
        return next;
      });
    }
    if (!namesOurs)
      report(
        `takes its settings from ${configFile}, where certplan cannot point it at its certificates; give them as flags`,
        'command',
      );
  }

  // A program that is told of no path finds its files where they were, so these must not move unseen.
  for (const { name, subPath, mountPath } of former) {
    const volume = pod.yielding.get(name);
    const mount = mounts.find((candidate) => succeeds(candidate, volume));
    if (mount?.movable && mount.named.size === 0 && (subPath || renamesFiles(volume))) {
      report(
        `takes single files of ${name} at ${mountPath}, and certplan mounts whole folders; set the credential's mountPath and dataKeys, or its flags`,
        'volumeMounts',
      );
    }
  }
  const used = mounts.filter(({ selective, named }) => !selective || named.size > 0);
  reportHidden(used, foreign, pod, report);
  writeMounts(container, isOurs, used);
}

/** An init container or a sidecar gets nothing new, but what the user had shared with it keeps working. */
export function rewireNeighbour(container: V1Container, isInit: boolean, pod: Pod, report: Report): void {
  const all = container.volumeMounts ?? [];
  const successor = ({ name }: V1VolumeMount): Placed | undefined =>
    pod.mounts.find((mount) => succeeds(mount, pod.yielding.get(name)));
  const survivor = ({ name }: V1VolumeMount): Placed | undefined =>
    pod.mounts.find((mount) => mount.volume === name && succeeds(mount, pod.yielding.get(name)));
  // The same files under a new volume name: only the name must follow.
  for (const mount of all.filter((candidate) => !survivor(candidate) && !renamesFiles(pod.yielding.get(candidate.name)))) {
    const next = successor(mount);
    if (next && !next.selective) mount.name = next.volume;
  }
  const isRetired = (mount: V1VolumeMount): boolean => pod.yielding.has(mount.name) && !survivor(mount);
  const needed = new Set<Placed>();
  const named = new Set<V1VolumeMount>();

  rewritePaths(container, (path) => {
    const found = mountAt(all, path);
    if (!found || !pod.yielding.has(found.mount.name)) return undefined;
    named.add(found.mount);
    const stays = survivor(found.mount);
    if (stays?.source.kind === 'volume') return undefined;
    const location = stays ? sameFile(pod, found) : (pod.moved.get(formerFile(found)) ?? sameFile(pod, found));
    if (location) use(location);
    else report(lostFile(path));
    if (!location) return undefined;
    if (stays) {
      if (!location.file || !renamesFiles(pod.yielding.get(found.mount.name))) return undefined;
      if (!found.mount.subPath) return posix.join(found.mount.mountPath, location.file);
      found.mount.subPath = location.file;
      return found.mount.mountPath;
    }
    needed.add(location.mount);
    return pathOf(location);
  });

  for (const mount of all.filter((candidate) => pod.yielding.has(candidate.name) && !named.has(candidate))) {
    const stays = survivor(mount);
    if (stays && !renamesFiles(pod.yielding.get(mount.name))) use({ mount: stays, file: mount.subPath });
    else if (isInit && !stays)
      for (const each of pod.mounts.filter(({ selective, named: files }) => !selective || files.size > 0)) needed.add(each);
    else
      report(
        `mounts ${mount.name}, which certplan replaces, and names no file in it; remove the mount, or name the files that it reads`,
        'volumeMounts',
      );
  }
  if (!all.some(isRetired)) return;
  const kept = all.filter((mount) => !isRetired(mount));
  const added = [...needed].filter(
    ({ volume, mountPath }) => !kept.some((mount) => mount.name === volume && cleanPath(mount.mountPath) === mountPath),
  );
  reportHidden(added, kept, pod, report);
  writeMounts(container, isRetired, added);
}
