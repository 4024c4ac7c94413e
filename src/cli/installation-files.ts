/** Reads what `import --from` names: dumps of Secrets, and PEM files. */
import { basename, dirname, resolve } from 'node:path';
import { placed, refuse } from '../diagnostics.ts';
import { groupBy } from '../group.ts';
import type { Resource } from '../krm/resource.ts';
import type { Folder } from '../lifecycle/installation.ts';
import { MADE_BY } from '../manifests/marks.ts';
import { isEncrypted, isSecret, secretFiles, secretType } from '../manifests/secrets.ts';
import { annotationsOf } from '../manifests/shape.ts';
import { STDIN, readText } from './files.ts';
import { type FoundFile, YAML_OR_JSON, filesAt, readManifestFile, readPipedManifests } from './manifest-files.ts';

const PEM_FILE = /\.(crt|cert|key|pem)$/i;

function secretFolder(secret: Resource): Folder {
  if (isEncrypted(secret)) refuse('is encrypted; decrypt it first, as with `sops -d`', secret.place(['sops']));
  const files = [...secretFiles(secret)].map(
    ([file, text]) => [file, text ?? refuse('is not base64; dump the Secret again', secret.place(['data', file]))] as const,
  );
  return {
    name: secret.name,
    secret: { type: secretType(secret), madeBy: annotationsOf(secret)[MADE_BY] },
    files: new Map(files),
    place: (file) => secret.place(file ? ['data', file] : []),
  };
}

function readDump(file: FoundFile): Resource[] {
  const hint = YAML_OR_JSON.test(file.path) ? '' : '. It was read as a dump; if it is PEM, give it a name that ends in .pem';
  return placed(
    (problem) => ({ ...problem, message: problem.message + hint }),
    () => readManifestFile(file),
  );
}

export async function readInstallation(paths: readonly string[], namespace: string): Promise<Folder[]> {
  const files = paths.flatMap((path) =>
    path === STDIN ? [] : filesAt(path, (name) => PEM_FILE.test(name) || YAML_OR_JSON.test(name)),
  );
  const isDump = ({ path }: { path: string }): boolean => !PEM_FILE.test(path);
  const dumps = [...files.filter(isDump).flatMap(readDump), ...(paths.includes(STDIN) ? await readPipedManifests() : [])];
  const all = dumps.filter(isSecret);
  const secrets = all.filter((secret) => (secret.namespace || namespace) === namespace);
  if (all[0] && secrets.length === 0) {
    refuse(
      `is not the layout's namespace, ${namespace}, nor is any other Secret's; dump that namespace, or correct the layout`,
      all[0].place(['metadata', 'namespace']),
    );
  }
  const folders = [
    ...groupBy(
      files.filter((file) => !isDump(file)),
      ({ path }) => [dirname(resolve(path))],
    ),
  ].map(([folder, members]): Folder => {
    const pathOf = new Map(members.map(({ path }) => [basename(path), path]));
    return {
      name: basename(folder),
      files: new Map([...pathOf].map(([name, path]) => [name, readText(path)])),
      place: (file) => ({ file: pathOf.get(file ?? '') ?? folder }),
    };
  });
  return [...secrets.map(secretFolder), ...folders];
}
