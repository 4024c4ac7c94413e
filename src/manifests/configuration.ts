/** Where a container sets a program's flags other than on its command line. */
import type { V1Container, V1EnvVar, V1PodSpec } from '@kubernetes/client-node';
import type { Component } from '../plan/plan.ts';
import { flagValues, variableName } from './command-line.ts';
import { cleanPath, mountAt } from './paths.ts';

/** The container's variable that stands for a flag. */
export function variableFor({ env }: V1Container, components: readonly Component[], flag: string): V1EnvVar | undefined {
  const names = components.flatMap(({ alsoConfiguredBy }) =>
    alsoConfiguredBy ? [variableName(alsoConfiguredBy.variablePrefix, flag)] : [],
  );
  return env?.findLast(({ name }) => names.includes(name));
}

/** The file that the program reads in place of all its flags, if it is given one. */
export function configFileOf(container: V1Container, components: readonly Component[]): string | undefined {
  const flag = components.find(({ alsoConfiguredBy }) => alsoConfiguredBy)?.alsoConfiguredBy?.fileFlag;
  const path = flag && (flagValues(container).get(flag) ?? variableFor(container, components, flag)?.value);
  return path ? cleanPath(String(path)) : undefined;
}

/** The init containers that can write a file of a container's. */
export function writersOf(path: string, container: V1Container, { initContainers, volumes }: V1PodSpec): V1Container[] {
  const name = mountAt(container.volumeMounts ?? [], path)?.mount.name;
  const volume = volumes?.find((each) => each.name === name);
  if (!volume || (volume.configMap ?? volume.secret ?? volume.projected)) return [];
  return (initContainers ?? []).filter(({ volumeMounts }) => volumeMounts?.some((mount) => mount.name === name));
}
