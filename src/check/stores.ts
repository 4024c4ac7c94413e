/** Secrets and ConfigMaps, as the files that they hold. */
import { formatRef } from '../diagnostics.ts';
import type { Resource } from '../krm/resource.ts';
import { isEncrypted, isSecret, secretFiles, secretType } from '../manifests/secrets.ts';
import { textEntries, typeOf } from '../manifests/shape.ts';
import { remember } from '../remember.ts';
import { Fault, Hidden, type Seen, type Spot, attempt, isObstacle } from './obstacle.ts';

export interface File {
  text: string;
  at: Spot;
  /** How a message names it. */
  name: string;
}

export interface Store {
  resource: Resource;
  namespace: string;
  name: string;
  files: Map<string, Seen<File>>;
  /** Set when a controller may add the keys that it lacks. */
  unfinished?: Hidden;
}

type StoreKind = 'Secret' | 'ConfigMap';

function readSecret(resource: Resource, name: string): Store['files'] {
  const encrypted = isEncrypted(resource);
  const plain = resource.read<object>(['stringData']) ?? {};
  return new Map(
    [...secretFiles(resource)].map(([key, text]): [string, Seen<File>] => {
      const at = { resource, path: [Object.hasOwn(plain, key) ? 'stringData' : 'data', key] };
      if (encrypted && (text ?? 'ENC[').startsWith('ENC[')) return [key, new Hidden(`${name} is encrypted`)];
      if (text !== undefined) return [key, { text, at, name: `${key} of ${name}` }];
      return [
        key,
        new Fault('unreadable', at, 'this is not base64. Encode the file with `base64 -w0`, or move it to stringData'),
      ];
    }),
  );
}

function readConfigMap(resource: Resource, name: string): Store['files'] {
  const file = (field: string, key: string, text: string): [string, File] => [
    key,
    { text, at: { resource, path: [field, key] }, name: `${key} of ${name}` },
  ];
  return new Map([
    ...textEntries(resource, 'data').map(([key, value]) => file('data', key, value)),
    ...textEntries(resource, 'binaryData').map(([key, value]) =>
      file('binaryData', key, Buffer.from(value, 'base64').toString()),
    ),
  ]);
}

function sameContent(a: Store, b: Store): boolean {
  const text = (file: Seen<File> | undefined): string | undefined => (isObstacle(file) ? undefined : file?.text);
  return a.files.size === b.files.size && [...a.files].every(([key, file]) => text(file) === text(b.files.get(key)));
}

export class Stores {
  readonly #objects = new Map<string, Resource[]>();
  readonly #read = new Map<Resource, Store | Fault>();
  readonly #found = new Map<string, Seen<Store>>();
  /** The Secret of each cert-manager Certificate, both as `namespace/name`. */
  readonly certificateSecrets = new Map<string, string>();
  readonly #issued: Set<string>;

  constructor(
    resources: readonly Resource[],
    private readonly defaultNamespace: string,
  ) {
    for (const resource of resources) {
      const type = typeOf(resource);
      const namespace = resource.namespace || defaultNamespace;
      if (type === 'Secret' || type === 'ConfigMap') {
        const id = `${type} ${namespace}/${resource.name}`;
        remember(this.#objects, id, () => []).push(resource);
      } else if (type === 'Certificate.cert-manager.io') {
        const secret = resource.read(['spec', 'secretName']);
        if (typeof secret === 'string') this.certificateSecrets.set(`${namespace}/${resource.name}`, `${namespace}/${secret}`);
      }
    }
    this.#issued = new Set(this.certificateSecrets.values());
  }

  secrets(): (Store | Fault)[] {
    return [...this.#objects.values()]
      .flat()
      .filter(isSecret)
      .map((resource) => this.#open(resource));
  }

  find(kind: StoreKind, namespace: string, name: string): Seen<Store> {
    const id = `${kind} ${namespace}/${name}`;
    return remember(this.#found, id, () => this.#choose(id, kind === 'Secret' && this.#issued.has(`${namespace}/${name}`)));
  }

  #choose(id: string, issued: boolean): Seen<Store> {
    const [first, ...others] = (this.#objects.get(id) ?? []).map((resource) => this.#open(resource));
    if (!first) return new Hidden(issued ? `cert-manager makes ${id} in the cluster` : `${id} is not in the input`);
    if (isObstacle(first) || others.every((other) => !isObstacle(other) && sameContent(first, other))) return first;
    return new Hidden(`the input holds different copies of ${id}`);
  }

  #open(resource: Resource): Store | Fault {
    return remember(this.#read, resource, () => attempt({ resource, path: [] }, () => this.#parse(resource)));
  }

  #parse(resource: Resource): Store {
    const namespace = resource.namespace || this.defaultNamespace;
    const name = formatRef({ apiVersion: resource.apiVersion, kind: resource.kind, name: resource.name, namespace });
    const files = (isSecret(resource) ? readSecret : readConfigMap)(resource, `${resource.kind} ${resource.name}`);
    // Charts ship blank objects for an operator or an injector to fill.
    const blank = [...files.values()].every((file) => !isObstacle(file) && file.text.trim() === '');
    const filled =
      isSecret(resource) &&
      (this.#issued.has(`${namespace}/${resource.name}`) || secretType(resource) === 'kubernetes.io/service-account-token');
    const unfinished = blank || filled ? new Hidden(`${name} is left for a controller to fill`) : undefined;
    if (unfinished && blank) for (const key of files.keys()) files.set(key, unfinished);
    return { resource, namespace, name, files, unfinished };
  }
}
