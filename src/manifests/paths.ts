/** The file paths that a container names, in its command line, variables, probes and hooks. */
import type { V1Container, V1VolumeMount } from '@kubernetes/client-node';
import { posix } from 'node:path';
import { handlerCommands } from './workloads.ts';

/** An absolute path that is not the tail of a URL, a variable or a longer word. */
const PATH = /(?<![\w.@+/)}~-])\/[\w.@+-][\w.@+/-]*/g;

export function cleanPath(path: string): string {
  return posix.normalize(path).replace(/(?<=.)\/$/, '');
}

/** What is left of a path below a folder: '' for the folder itself, and undefined when it lies elsewhere. */
export function below(folder: string, path: string): string | undefined {
  const root = cleanPath(folder);
  if (path === root) return '';
  return path.startsWith(`${root}/`) ? path.slice(root.length + 1) : undefined;
}

/** The mount that supplies a path, which is the deepest one above it. */
export function mountAt<T extends Pick<V1VolumeMount, 'mountPath'>>(
  mounts: readonly T[],
  path: string,
): { mount: T; rest: string } | undefined {
  const found = mounts.flatMap((mount) => {
    const rest = below(mount.mountPath ?? '', path);
    return rest === undefined ? [] : [{ mount, rest }];
  });
  return found.sort((a, b) => a.rest.length - b.rest.length)[0];
}

/** Calls `visit` with each path, and puts what it returns, if anything, in the path's place. Shell strings are included. */
export function rewritePaths(container: V1Container, visit: (path: string) => string | undefined): void {
  const rewrite = (text: string): string =>
    typeof text === 'string' ? text.replace(PATH, (path) => visit(cleanPath(path)) ?? path) : text;
  for (const words of [container.command ?? [], container.args ?? [], ...handlerCommands(container)]) {
    words.forEach((word, index) => (words[index] = rewrite(word)));
  }
  for (const variable of container.env ?? []) if (variable.value) variable.value = rewrite(variable.value);
}
