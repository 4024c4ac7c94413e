// Kubernetes objects as plain data. They are read with the `yaml` package, so that no test takes certplan's word for its output.
import { parseAllDocuments, stringify } from 'yaml';

/* eslint-disable @typescript-eslint/no-explicit-any -- tests reach into objects of every kind */
export interface KubeObject {
  apiVersion: string;
  kind: string;
  metadata: { name: string; namespace?: string; [field: string]: any };
  [field: string]: any;
}
/* eslint-enable @typescript-eslint/no-explicit-any */

// Kubernetes reads YAML 1.1, where 0644 is octal and `yes` a boolean.
const dialect = { version: '1.1' } as const;

/** The objects of a stream, with the items of a List or ResourceList in its place. */
export function parseObjects(text: string): KubeObject[] {
  return parseAllDocuments(text, dialect).flatMap((document) => {
    if (document.errors[0]) throw document.errors[0];
    const object = document.toJS();
    return object?.kind?.endsWith('List') ? object.items : (object ?? []);
  });
}

export function toYaml(objects: object[]): string {
  return objects.map((object) => stringify(object, { ...dialect, lineWidth: 0, aliasDuplicateObjects: false })).join('---\n');
}

/** What `kubectl get -o yaml` prints. */
export function toDump(items: object[]): string {
  return toYaml([{ apiVersion: 'v1', items, kind: 'List', metadata: { resourceVersion: '' } }]);
}

export function ofKind(objects: KubeObject[], ...kinds: string[]): KubeObject[] {
  return objects.filter((object) => kinds.includes(object.kind));
}

export function find(objects: KubeObject[], kind: string, name: string): KubeObject {
  const found = ofKind(objects, kind).find((object) => object.metadata.name === name);
  if (!found) throw new Error(`There is no ${kind} ${name}`);
  return found;
}

export const base64 = (text: string): string => Buffer.from(text).toString('base64');

export function secret(namespace: string, name: string, files: Record<string, string>, type = 'Opaque'): KubeObject {
  const data = Object.fromEntries(Object.entries(files).map(([key, text]) => [key, base64(text)]));
  return { apiVersion: 'v1', kind: 'Secret', metadata: { name, namespace }, type, data };
}

/** The decoded keys of a Secret or a ConfigMap. */
export function filesOf(object: KubeObject): Record<string, string> {
  const [encoded, plain] = object.kind === 'Secret' ? [object.data, object.stringData] : [object.binaryData, object.data];
  const decoded = Object.entries<string>(encoded ?? {}).map(([key, value]) => [key, Buffer.from(value, 'base64').toString()]);
  return { ...Object.fromEntries(decoded), ...plain };
}

export function secretFile(objects: KubeObject[], name: string, key: string): string {
  const text = filesOf(find(objects, 'Secret', name))[key];
  if (text === undefined) throw new Error(`Secret ${name} has no key ${key}`);
  return text;
}

/** The value of a command line's last `--name=value` or `--name value`. */
export function flagValue(argv: string[], name: string): string | undefined {
  const index = argv.findLastIndex((word) => word === `--${name}` || word.startsWith(`--${name}=`));
  return index < 0 ? undefined : argv[index] === `--${name}` ? argv[index + 1] : argv[index]!.slice(name.length + 3);
}
