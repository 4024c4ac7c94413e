import { posix } from 'node:path';
import { parseYaml } from '../krm/stream.ts';
import { decodeBase64 } from '../manifests/secrets.ts';
import { Fault, Hidden, type Seen, attempt, isObstacle } from './obstacle.ts';
import type { Setting } from './processes.ts';
import type { File } from './stores.ts';

export interface Kubeconfig {
  server: string;
  serverName?: string;
  skipsVerification: boolean;
  ca?: Seen<File>;
  cert?: Seen<File>;
  key?: Seen<File>;
  /** It has a token, a password or a plugin, so it does not depend on its certificate. */
  hasOtherCredential: boolean;
}

type Fields = Record<string, unknown>;

const OTHER_CREDENTIALS = ['token', 'tokenFile', 'username', 'exec', 'auth-provider'];

function fieldsOf(value: unknown): Fields {
  return typeof value === 'object' && value !== null ? (value as Fields) : {};
}

/** A map or a list in a text's place matches nothing, and decodes to nothing. */
function textOf(value: unknown): string {
  return typeof value === 'object' && value !== null ? '?' : String(value ?? '');
}

function entry(config: Fields, kind: string, name: unknown): Fields | undefined {
  const list = config[`${kind}s`];
  const found = (Array.isArray(list) ? list : []).map(fieldsOf).find((item) => textOf(item.name) === textOf(name));
  return found && fieldsOf(found[kind]);
}

export function looksLikeKubeconfig({ text }: File): boolean {
  return /^(clusters:|\s{0,4}"clusters":|\{.{0,80}"clusters":)/m.test(text) && /current-context"?: ?"?[^\s"]/.test(text);
}

/** Reads one context. `open` finds the files that it points at; `directory` is where the kubeconfig itself lies. */
export function readKubeconfig(
  file: File,
  directory: string,
  open: (path: Setting) => Seen<File>,
  chosen?: Setting,
): Seen<Kubeconfig> {
  const parsed = attempt(file.at, () => parseYaml(file.text));
  const broken = (cause: string, at = file.at): Fault => new Fault('unreadable', at, `the kubeconfig ${file.name} ${cause}`);
  // A parser's message may quote a line, which here could be a key.
  if (isObstacle(parsed)) return broken('is not valid YAML. Write it again');
  const config = fieldsOf(parsed);
  const contextName = chosen?.value ?? config['current-context'];
  const context = entry(config, 'context', contextName);
  // client-go takes an empty one for none, and uses the pod's service account.
  if (!context && !chosen && config.kind === 'Config' && !config.clusters) return new Hidden(`${file.name} names no cluster`);
  if (!context && chosen) return broken(`has no context ${JSON.stringify(chosen.value)}. Correct ${chosen.name}`, chosen.at);
  if (!context) return broken('has no current context. Set current-context to one of its contexts');
  const cluster = entry(config, 'cluster', context.cluster);
  if (typeof cluster?.server !== 'string') return broken('has no server in its context. Give the context a cluster that has one');
  const user = entry(config, 'user', context.user) ?? {};

  const part = (fields: Fields, field: string): Seen<File> | undefined => {
    const [data, path] = [fields[`${field}-data`], fields[field]];
    if (data && path) return broken(`has both ${field} and ${field}-data, which client-go refuses. Keep one`);
    if (typeof path === 'string' && path) {
      const value = path.startsWith('/') ? path : posix.join(directory, path);
      return open({ name: `${field} in ${file.name}`, value, at: file.at });
    }
    if (!data) return undefined;
    const text = decodeBase64(textOf(data))?.toString();
    return text === undefined
      ? broken(`has ${field}-data that is not base64. Encode it again`)
      : { text, at: file.at, name: `${field}-data in ${file.name}` };
  };
  const ca = part(cluster, 'certificate-authority');
  const skipsVerification = cluster['insecure-skip-tls-verify'] === true;
  if (ca && skipsVerification) return broken('has both a CA and insecure-skip-tls-verify, which client-go refuses. Keep the CA');
  const [cert, key] = [part(user, 'client-certificate'), part(user, 'client-key')];
  if (cert && !key) return broken('has a client certificate without its key. Add client-key-data');
  const serverName = cluster['tls-server-name'] ? textOf(cluster['tls-server-name']) : undefined;
  const hasOtherCredential = OTHER_CREDENTIALS.some((field) => user[field]);
  return { server: cluster.server, serverName, skipsVerification, ca, cert, key, hasOtherCredential };
}
