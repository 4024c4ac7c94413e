/** What a KRM function reads and writes, by the KRM functions specification. */
import { formatPath, formatPlace, refuse, type Diagnostic } from '../diagnostics.ts';
import { onlyDocument, ROOT } from './document.ts';
import { blockText, treeOf } from './emit.ts';
import { asItem, dashColumn, itemsOf, wholeDocument } from './items.ts';
import { createResource, stored, StoredResource, type Origin, type Resource } from './resource.ts';
import { Source } from './source.ts';
import { childOf, type ValueMap } from './values.ts';

export interface ResourceList {
  items: Resource[];
  functionConfig?: Resource;
}

const API_VERSIONS = ['config.kubernetes.io/v1', 'config.kubernetes.io/v1beta1'];
const USE_RENDER = 'for plain manifests use `certplan render` or `certplan check -`';
const ANNOTATIONS = ['metadata', 'annotations'];
/** The current spelling, then the one that older hosts read. */
const PATH_KEYS = ['internal.config.kubernetes.io/path', 'config.kubernetes.io/path'];
const INDEX_KEYS = ['internal.config.kubernetes.io/index', 'config.kubernetes.io/index'];
const PACKAGE_KEY = 'internal.config.kubernetes.io/package-path';
const SELECTED_KEY = 'internal.config.k8s.io/kpt-resource-id';

function annotation(annotations: unknown, keys: readonly string[]): string | undefined {
  const value = keys.map((key) => childOf(annotations, key)).find((found) => found !== undefined && found !== null);
  return value === undefined ? undefined : String(value);
}

/** What a new object needs to be saved beside this one: in a pipeline, kpt's paths start at each subpackage. */
export function packageAnnotations(resource: Resource | undefined): Record<string, string | undefined> {
  return { [PACKAGE_KEY]: annotation(resource?.read(ANNOTATIONS), [PACKAGE_KEY]) };
}

/** Whether kpt picked this object by a selector or an exclusion, and so may be holding others back. */
export function isSelected(resource: Resource | undefined): boolean {
  return annotation(resource?.read(ANNOTATIONS), [SELECTED_KEY]) !== undefined;
}

function resourceAt(origin: Origin): Resource {
  return new StoredResource({ origin }, annotation(origin.document.valueAt(origin.node, ANNOTATIONS), PATH_KEYS));
}

export function readResourceList(text: string): ResourceList {
  const document =
    onlyDocument(new Source(text), USE_RENDER) ??
    refuse('the input is empty, where a ResourceList from kpt or kustomize is expected');
  if (document.valueAt(ROOT, ['kind']) !== 'ResourceList') {
    refuse(`the input is not a ResourceList; ${USE_RENDER}`, document.place(ROOT, ['kind']));
  }
  if (!API_VERSIONS.includes(document.valueAt(ROOT, ['apiVersion']) as string)) {
    refuse(`a ResourceList's apiVersion must be ${API_VERSIONS.join(' or ')}`, document.place(ROOT, ['apiVersion']));
  }
  if (document.child(ROOT, 'items') === undefined) {
    refuse('the ResourceList has no items field; is the input cut off?', document.place(ROOT));
  }
  const list = { ...wholeDocument(document), inResourceList: true };
  const items = itemsOf(list).map(resourceAt);
  const config = document.child(ROOT, 'functionConfig');
  if (config === undefined || (!document.isMap(config) && document.value(config) === null)) return { items };
  if (!document.isMap(config)) refuse('functionConfig must be a map', document.place(ROOT, ['functionConfig']));
  return { items, functionConfig: resourceAt({ ...list, node: config, path: ['functionConfig'], lines: undefined }) };
}

/** Tells the host where new objects go. kpt refuses two objects with the same path and index. */
function withPaths(items: readonly StoredResource[]): StoredResource[] {
  const nextIndex = new Map<string, number>();
  const unplaced = new Set<StoredResource>();
  for (const item of items) {
    const annotations = item.read(ANNOTATIONS);
    const path = annotation(annotations, PATH_KEYS);
    const index = Number(annotation(annotations, INDEX_KEYS)) || 0;
    if (path !== undefined) nextIndex.set(path, Math.max(nextIndex.get(path) ?? 0, index + 1));
    else if (!item.origin) unplaced.add(item);
  }
  return items.map((item) => {
    const { file } = item;
    if (file === undefined || !unplaced.has(item)) return item;
    const index = nextIndex.get(file) ?? 0;
    nextIndex.set(file, index + 1);
    const placed = createResource(item.read<object>()!, file);
    for (const key of PATH_KEYS) placed.write([...ANNOTATIONS, key], file);
    for (const key of INDEX_KEYS) placed.write([...ANNOTATIONS, key], String(index));
    return stored(placed);
  });
}

function resultOf({ message, severity, resource, field, file }: Diagnostic): ValueMap {
  return {
    // The specification allows a field only beside a resource.
    message: !resource && field?.length ? `${formatPlace({ field })}: ${message}` : message,
    severity,
    resourceRef: resource && {
      apiVersion: resource.apiVersion,
      kind: resource.kind,
      name: resource.name,
      namespace: resource.namespace,
    },
    field: resource && field?.length ? { path: formatPath(field) } : undefined,
    file: file === undefined ? undefined : { path: file },
  };
}

/** Always block YAML: kpt would save JSON as flow YAML. */
export function resourceListParts(items: readonly Resource[], results: readonly Diagnostic[]): string[] {
  const resources = withPaths(items.map(stored));
  const column = resources.map(dashColumn).find((found) => found !== undefined) ?? 0;
  return [
    `apiVersion: ${API_VERSIONS[0]}\nkind: ResourceList\nitems:${items.length === 0 ? ' []' : ''}\n`,
    ...resources.map((resource) => asItem(resource, column)),
    results.length === 0 ? '' : blockText(treeOf({ results: results.map(resultOf) })),
  ];
}

export function writeResourceList(items: readonly Resource[], results: readonly Diagnostic[]): string {
  return resourceListParts(items, results).join('');
}
