/** Finds and reads the manifests that a command line names. */
import { readdirSync, realpathSync, statSync } from 'node:fs';
import { basename, join, posix } from 'node:path';
import { type Diagnostic, refuse, refuseOnErrors, unlessRefused } from '../diagnostics.ts';
import type { Resource } from '../krm/resource.ts';
import { readStream } from '../krm/stream.ts';
import { STDIN, readStdin, readText } from './files.ts';

export const YAML_OR_JSON = /\.(ya?ml|json)$/i;
/** Settings of other tools, which are kept beside manifests and need not be valid objects or even valid YAML. */
const SETTINGS = /^(kustomization|Chart|(.*[.-])?values([.-].*)?)\.ya?ml$/;
/** A file with both is a manifest, whatever its name. */
const OBJECT_FIELDS = [/^\uFEFF?apiVersion:/m, /^\uFEFF?kind:/m];

export const KUSTOMIZATIONS = ['kustomization.yaml', 'kustomization.yml', 'Kustomization'];

export interface FoundFile {
  path: string;
  /** Its path below the folder that was named, or its bare name. */
  relative: string;
  /** Named on the command line, and not only found in a folder. */
  named: boolean;
}

/** The files at a path, in a fixed order. Hidden ones are left out, and a link to a folder is followed once. */
export function filesAt(path: string, isWanted: (name: string) => boolean): FoundFile[] {
  if (!statSync(path).isDirectory()) return [{ path, relative: basename(path), named: true }];
  const visited = new Set<string>();
  const walk = (relative: string): FoundFile[] => {
    const folder = join(path, relative);
    const real = realpathSync(folder);
    if (visited.has(real)) return [];
    visited.add(real);
    const names = readdirSync(folder).filter((name) => !name.startsWith('.') && name !== 'node_modules');
    return names.sort().flatMap((name) => {
      const file = { path: join(folder, name), relative: posix.join(relative, name), named: false };
      if (statSync(file.path, { throwIfNoEntry: false })?.isDirectory()) return walk(file.relative);
      return isWanted(name) ? [file] : [];
    });
  };
  return walk('');
}

export function manifestFilesAt(path: string): FoundFile[] {
  return filesAt(path, (name) => YAML_OR_JSON.test(name));
}

export function readManifestFile({ path, named }: FoundFile): Resource[] {
  const text = readText(path);
  const isSettings = !named && SETTINGS.test(basename(path)) && !OBJECT_FIELDS.every((field) => field.test(text));
  const read = (): Resource[] => readStream(text, path, { skipForeign: !named });
  return isSettings ? unlessRefused(read, () => []) : read();
}

export async function readPipedManifests(): Promise<Resource[]> {
  return readStream(await readStdin(), 'stdin');
}

/** Reads files, folders and `-`, each file once, and refuses with the faults of all of them. */
export async function readManifests(paths: readonly string[], filesIn = manifestFilesAt): Promise<Resource[]> {
  const problems: Diagnostic[] = [];
  const seen = new Set<string>();
  const found: Resource[][] = [];
  for (const path of new Set(paths)) {
    if (path === STDIN) {
      found.push(await readPipedManifests());
      continue;
    }
    for (const file of filesIn(path)) {
      const identity = file.named && !statSync(file.path).isFile() ? file.path : realpathSync(file.path);
      if (seen.has(identity)) continue;
      seen.add(identity);
      unlessRefused(
        () => found.push(readManifestFile(file)),
        ({ diagnostics }) => problems.push(...diagnostics),
      );
    }
  }
  refuseOnErrors(problems);
  const resources = found.flat();
  if (paths.length > 0 && resources.length === 0) {
    refuse('holds no Kubernetes object; check the path, or the command that feeds it', {
      file: paths.map((path) => (path === STDIN ? 'stdin' : path)).join(', '),
    });
  }
  return resources;
}
