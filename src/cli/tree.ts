/** Which file of an output folder each rendered object goes to. */
import { posix } from 'node:path';
import { groupBy } from '../group.ts';
import type { Resource } from '../krm/resource.ts';
import { ENCRYPTED, SECRET_FILE_ENDING, SOPS_FILE_ENDING } from '../manifests/marks.ts';
import { isPlaintextSecret } from '../manifests/secrets.ts';
import { fileStem, secretFileNamer } from '../manifests/secret-files.ts';
import { annotationsOf } from '../manifests/shape.ts';
import type { FoundFile } from './manifest-files.ts';

/** The objects of each file, by its path below the folder. */
export type Tree = Map<string, Resource[]>;

/** Flux loads only .yaml and .yml, takes a kustomization.yaml for its instructions, and never sees what Git ignores. */
function loadable(name: string): string {
  const yaml = /\.ya?ml$/.test(name) ? name : `${name.replace(/\.(json|ya?ml)$/i, '')}.yaml`;
  const isReserved = /^kustomization\.ya?ml$/i.test(posix.basename(yaml)) || yaml.endsWith(SECRET_FILE_ENDING);
  return isReserved ? yaml.replace(/\.ya?ml$/, '_objects.yaml') : yaml;
}

export function arrangeTree(resources: readonly Resource[], inputs: readonly FoundFile[]): Tree {
  const files = new Map(inputs.map(({ path, relative }) => [posix.normalize(path), relative]));
  const folders = new Map([...files].map(([path, relative]) => [posix.dirname(path), posix.dirname(relative)]));
  const secretFile = secretFileNamer();

  function fileOf(resource: Resource): string {
    const source = posix.normalize(resource.file ?? 'stdin');
    const folder = folders.get(posix.dirname(source)) ?? '.';
    if (isPlaintextSecret(resource)) return secretFile(resource, folder, SECRET_FILE_ENDING);
    if (annotationsOf(resource)[ENCRYPTED]) return secretFile(resource, folder, SOPS_FILE_ENDING);
    const ownName = source === 'stdin' ? `${fileStem(`${resource.kind.toLowerCase()}_${resource.name}`)}.yaml` : undefined;
    return loadable(files.get(source) ?? posix.join(folder, ownName ?? posix.basename(source)));
  }

  return groupBy(resources, (resource) => [fileOf(resource)]);
}
