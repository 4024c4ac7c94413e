/** Spark Operator's webhook, which reads its Secret through the API and may write its own caBundles. */
import { privateKeyEncoding } from '../pki/read.ts';
import { coversName, findChain } from '../pki/verify.ts';
import { SPARK } from '../profiles/flags.ts';
import type { Listener } from './endpoints.ts';
import { type Certificates, type Identity, called } from './material.ts';
import { absolutePath, mountAt } from './mounts.ts';
import { Fault, Hidden, type Seen, isError, isObstacle, then, weakness } from './obstacle.ts';
import { type Process, isOn, setting } from './processes.ts';
import { type Reader, withoutCertificate } from './reader.ts';
import type { File, Store, Stores } from './stores.ts';
import { readListener } from './wiring.ts';

export interface Publisher {
  process: Process;
  /** Each as `Kind name`. */
  configurations: string[];
  trust: Seen<Certificates>;
}

interface Served {
  identity: Identity;
  trust: Seen<Certificates>;
}

const ROLE = 'serve as spark-operator';

function value(process: Process, flag: string): string {
  return setting(process, flag)?.value ?? '';
}

function firstOnly({ file, list }: Certificates): Certificates {
  return { file, list: [list[0]] };
}

function requirePkcs1(reader: Reader, file: Seen<File>): Fault[] {
  if (isObstacle(file) || privateKeyEncoding(file.text) === 'PKCS1') return [];
  const message = `Spark Operator reads only RSA keys in PKCS#1 form, and exits on ${file.name}`;
  return [reader.note(new Fault('encoding', file.at, `${message}. Use an RSA key that begins with RSA PRIVATE KEY`))];
}

function readServed(reader: Reader, store: Store, keys: { ca: string; cert: string; key: string; caKey?: string }): Served {
  const open = (key: string): Seen<File> => {
    const message = `${reader.process.name} needs the key ${key} in ${store.name}, and exits without it. Add it`;
    const file =
      store.files.get(key) ?? store.unfinished ?? new Fault('missing-file', { resource: store.resource, path: [] }, message);
    if (!isObstacle(file)) reader.files.add(file);
    return reader.note(file);
  };
  const { certificates, obstacles } = reader.pair(open(keys.cert), open(keys.key), ROLE);
  const ca = reader.note(reader.material.certificates(open(keys.ca)));
  const encodings = [keys.key, keys.caKey].flatMap((key) => (key ? requirePkcs1(reader, open(key)) : []));
  return {
    identity: {
      certificates: certificates && firstOnly(certificates),
      obstacles: [...obstacles, ...encodings, ...[ca].filter(isError)],
    },
    trust: then(ca, firstOnly),
  };
}

/** Why it would throw the Secret's content away and make its own, which fails nothing but undoes every apply. */
function whyReplaced({ process, material }: Reader, store: Store): string | undefined {
  const keys = SPARK.selfSignedKeys;
  const file = (key: string): Seen<File> | undefined => store.files.get(key);
  const lacking = Object.values(keys).find((key) => then(file(key), (seen) => !seen?.text) === true);
  if (lacking) return `it lacks ${lacking}`;
  const [leaves, roots] = [keys.cert, keys.ca].map((key) => material.certificates(file(key) as Seen<File>));
  if (!leaves || !roots || isObstacle(leaves) || isObstacle(roots)) return undefined;
  const [[leaf], [root]] = [leaves.list, roots.list];
  const host = `${value(process, SPARK.serviceName)}.${value(process, SPARK.serviceNamespace)}.svc`;
  if (!coversName(leaf, host) || !leaf.mayServe) return `${called(leaf)} is no server certificate for ${host}`;
  if (!findChain(leaf, [], [root])) return `${keys.ca} did not sign ${keys.cert}`;
  const ends = Math.min(leaf.notAfter, root.notAfter) < material.now + SPARK.replacesWithinDays * 86400;
  return ends ? `its certificate ends within ${SPARK.replacesWithinDays} days` : undefined;
}

function readSecret(reader: Reader, store: Seen<Store>, selfSigned: boolean): Served {
  const unseen = (obstacle: Seen<never>): Served => ({ identity: withoutCertificate(obstacle), trust: obstacle });
  if (isObstacle(store)) return unseen(reader.note(store));
  if (!selfSigned) return readServed(reader, store, SPARK.certManagerKeys);
  const cause = store.unfinished ? undefined : whyReplaced(reader, store);
  if (!cause) return readServed(reader, store, SPARK.selfSignedKeys);
  const message = `${reader.process.name} will overwrite ${store.name} with a CA of its own, because ${cause}`;
  return unseen(
    reader.note(weakness('overwritten', { resource: store.resource, path: [] }, `${message}. Set --${SPARK.certManager}=true`)),
  );
}

function readOnlyDirectory(reader: Reader): Fault[] {
  const directory = value(reader.process, SPARK.server.directory);
  const mount = mountAt(reader.mounts, absolutePath(reader.process, directory) ?? '');
  if (!mount || !(mount.volume.isSecret || mount.spec.readOnly === true)) return [];
  const message = `Spark Operator writes its certificate to ${directory}, which is mounted read-only. Mount a writable emptyDir there`;
  return [reader.note(new Fault('read-only', mount.at, message))];
}

export function readSpark(reader: Reader, stores: Stores): { listener: Listener; publisher?: Publisher; store?: Store } {
  const { process } = reader;
  const provider = value(process, SPARK.provider) || (isOn(process, SPARK.certManager) ? 'cert-manager' : 'self-signed');
  const publishes = provider !== 'cert-manager' && value(process, SPARK.bundleSync) !== 'disabled';
  const configurations = Object.entries(SPARK.configurations).map(([kind, flag]) => `${kind} ${value(process, flag)}`);
  if (provider === 'filesystem') {
    const listener = readListener(reader, SPARK.server);
    if (!publishes) return { listener };
    const directory = setting(process, SPARK.server.directory);
    const bundle =
      reader.file(SPARK.bundleFile) ?? (directory && reader.open({ ...directory, value: `${directory.value}/ca.crt` }));
    return { listener, publisher: { process, configurations, trust: reader.trust(bundle) ?? new Hidden('it names no bundle') } };
  }
  const store = stores.find('Secret', value(process, SPARK.secretNamespace), value(process, SPARK.secretName));
  const { identity, trust } = readSecret(reader, store, provider === 'self-signed');
  identity.obstacles.push(...readOnlyDirectory(reader));
  return {
    listener: readListener(reader, SPARK.server, identity),
    publisher: publishes ? { process, configurations, trust } : undefined,
    store: isObstacle(store) ? undefined : store,
  };
}
