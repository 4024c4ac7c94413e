/** What can be told about a program whose flags we do not know, from how things are commonly named. */
import type { Identity } from './material.ts';
import { absolutePath, fileAt, mountAt, visibleFiles } from './mounts.ts';
import { Fault, type Seen, isObstacle } from './obstacle.ts';
import type { Setting } from './processes.ts';
import type { Reader } from './reader.ts';
import type { File } from './stores.ts';

const ABOUT_TLS = /cert|key|crt|pem|tls|ssl|kubeconfig|(?<![a-z])ca(?![a-z])/i;

/** Each `x.crt` that has an `x.key` beside it. */
export function filePairs(files: ReadonlyMap<string, Seen<File>>): [Seen<File>, Seen<File>][] {
  return [...files].flatMap(([name, certificate]): [Seen<File>, Seen<File>][] => {
    const key = name.endsWith('.crt') ? files.get(name.replace(/crt$/, 'key')) : undefined;
    return key ? [[certificate, key]] : [];
  });
}

/** The flags and variables that point into a Secret's volume. */
function pathsIntoSecrets({ process, mounts }: Reader): Setting[] {
  const given = [...[...process.flags.values()].flatMap((uses) => uses.slice(-1)), ...process.variables.values()];
  return given.filter(({ name, value }) => {
    if (!/^\/[\w./-]+$/.test(value) || !ABOUT_TLS.test(`${name} ${value.slice(value.lastIndexOf('/'))}`)) return false;
    const path = absolutePath(process, value) ?? '';
    const mount = mountAt(mounts, path);
    if (!mount?.volume.isSecret) return false;
    const inner = `${mount.subPath}${path.slice(mount.path.length)}/`.replace(/^\//, '');
    if (mount.volume.files.has(inner.slice(0, -1))) return true;
    const isDirectory = inner === '' || [...mount.volume.files.keys()].some((file) => file.startsWith(inner));
    return !isDirectory && !mounts.some((other) => other.path.startsWith(`${path}/`));
  });
}

/** Finds paths with no file, and returns the pairs that names such as `--tls-cert` and `--tls-key` make. */
export function readNamedFiles(reader: Reader): Identity[] {
  const { process, mounts } = reader;
  const named = new Map<string, File>();
  for (const path of pathsIntoSecrets(reader)) {
    const file = fileAt(process, mounts, path);
    if (file instanceof Fault) reader.note(file);
    if (!isObstacle(file))
      named.set(
        path.name
          .toLowerCase()
          .replace(/certificate|crt/, 'cert')
          .replace(/private[-_.]?key/, 'key'),
        file,
      );
  }
  return [...named].flatMap(([name, certificate]) => {
    const key = name.includes('cert') ? named.get(name.replace(/cert(?!.*cert)/, 'key')) : undefined;
    const isPair = key && certificate.text.includes('BEGIN CERTIFICATE') && /BEGIN (RSA |EC )?PRIVATE KEY/.test(key.text);
    if (!isPair) return [];
    const identity = reader.material.identity(certificate, key);
    // Whether it can use an odd key, or sloppy PEM, is that program's affair.
    identity.obstacles = identity.obstacles.map((found) =>
      found instanceof Fault && found.code === 'encoding' ? found.asWarning() : found,
    );
    identity.obstacles.forEach((obstacle) => reader.note(obstacle));
    return [identity];
  });
}

/** Every pair that it might serve. Those that its flags name stand for the files that they use. */
export function* possibleIdentities(reader: Reader, named: readonly Identity[]): Generator<Identity> {
  yield* named;
  const taken = new Set<unknown>(named.map(({ certificates }) => certificates?.file));
  for (const [certificate, key] of filePairs(visibleFiles(reader.mounts))) {
    if (!taken.has(certificate)) yield reader.material.identity(certificate, key);
  }
}
