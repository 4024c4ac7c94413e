/** Looks through the files of a Secret that no known flag has led to. */
import { filePairs } from './conventions.ts';
import type { Dial } from './endpoints.ts';
import { looksLikeKubeconfig, readKubeconfig } from './kubeconfig.ts';
import { type Material, dateFault } from './material.ts';
import { Fault, Hidden, type Obstacle, type Seen, isObstacle } from './obstacle.ts';
import type { File, Store } from './stores.ts';
import { kubeconfigDial } from './wiring.ts';

function isPresent(file: Seen<File>): file is File {
  return !isObstacle(file) && file.text.trim() !== '';
}

function inspectFile(key: string, file: File, { files }: Store, material: Material): unknown {
  const label = /^\s*-----BEGIN ([A-Z ]+)-----/.exec(file.text)?.[1];
  if (label === 'CERTIFICATE' || (!label && key === 'tls.crt')) return material.certificates(file);
  if (/^(RSA |EC |DSA )?PRIVATE KEY$/.test(label ?? '') || (!label && key === 'tls.key' && files.has('tls.crt')))
    return material.key(file);
  return undefined;
}

function inspectPair(certificateFile: File, keyFile: File, material: Material): Obstacle[] {
  const [certificates, key] = [material.certificates(certificateFile), material.key(keyFile)];
  if (isObstacle(certificates)) return [];
  // A CA's key may stand beside a bundle that lists it anywhere.
  const authority = isObstacle(key)
    ? undefined
    : certificates.list.find(({ spki, isAuthority }) => isAuthority && spki.equals(key.spki));
  if (authority && certificates.list[0].isAuthority) return [dateFault(authority, certificateFile, material.now) ?? []].flat();
  // Whatever else a file named x.key holds is not ours to judge.
  const { obstacles } = material.identity(certificateFile, keyFile);
  return obstacles.filter((obstacle) => obstacle instanceof Fault && !(isObstacle(key) && obstacle.at === keyFile.at));
}

function inspectKubeconfig(file: File, store: Store, material: Material): Dial {
  const config = readKubeconfig(
    file,
    '/',
    ({ value }) => new Hidden(`${file.name} points at ${value}, and no known program opens it`),
  );
  const origin = { from: { name: store.resource.name, at: file.at }, namespace: store.namespace };
  return kubeconfigDial(origin, config instanceof Fault ? new Hidden(config.message) : config, {
    trust: (ca) => ca && material.certificates(ca),
    pair: (certificate, key) => material.identity(certificate, key),
  });
}

/** `isIdle` says that the Secret's readers are all known, so a fault in a file that they pass over fails nothing. */
export function inspectSecret(
  store: Store,
  read: ReadonlySet<File>,
  isIdle: boolean,
  material: Material,
): { faults: Fault[]; dials: Dial[] } {
  const isUnread = (file: Seen<File>): file is File => isPresent(file) && !read.has(file);
  const unread = [...store.files].flatMap(([key, file]) => (isUnread(file) ? [{ key, file }] : []));
  const found = [
    ...unread.map(({ key, file }) => inspectFile(key, file, store, material)),
    ...filePairs(store.files).flatMap(([certificate, key]) =>
      isPresent(certificate) && isUnread(key) ? inspectPair(certificate, key, material) : [],
    ),
  ].filter((result) => result instanceof Fault);
  return {
    faults: [
      // The API server refuses the whole Secret for one value that is not base64.
      ...[...store.files.values()].filter((file) => file instanceof Fault),
      ...found.map((fault) => (isIdle || fault.code === 'encoding' ? fault.asWarning() : fault)),
    ],
    dials: isIdle
      ? []
      : unread.filter(({ file }) => looksLikeKubeconfig(file)).map(({ file }) => inspectKubeconfig(file, store, material)),
  };
}
