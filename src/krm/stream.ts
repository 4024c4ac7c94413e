/** Files and streams of YAML or JSON documents. */
import { refuse, type Path } from '../diagnostics.ts';
import { advance } from '../progress.ts';
import { documentsOf, onlyDocument, ROOT, type Document, type Node } from './document.ts';
import { editDocument } from './edit.ts';
import { blockText, treeOf } from './emit.ts';
import { asDocument, itemsOf, wholeDocument } from './items.ts';
import { stored, StoredResource, type Origin, type Resource } from './resource.ts';
import { Source } from './source.ts';
import { lineStart, nextToken } from './text.ts';
import { equal, obstacle, plainCopy, valueAt, withValue } from './values.ts';

export interface StreamOptions {
  /** A file with no trace of a Kubernetes object, such as values.yaml, is then empty instead of refused. */
  skipForeign?: boolean;
}

const SEPARATOR = '---\n';
const NO_OBJECT = 'this is not a Kubernetes object: it has no';
const TRACES: readonly Path[] = [['apiVersion'], ['kind'], ['metadata', 'name']];

/** Bare text is no tool's settings: it is what is left of a file that was cut off, or Git LFS's pointer to one. */
function isForeign(document: Document): boolean {
  const hasTrace = (node: Node): boolean => TRACES.some((path) => document.find(node, path) !== undefined);
  return document.isList(ROOT) ? !document.children(ROOT).some(hasTrace) : document.isMap(ROOT) && !hasTrace(ROOT);
}

/** A kind of someone's own may end in List too; it then has no items. */
function isList({ kind }: Resource, { document, node }: Origin): boolean {
  if (!kind.endsWith('List')) return false;
  const items = document.child(node, 'items');
  return kind === 'List' || (items !== undefined && (document.isList(items) || document.value(items) === null));
}

function resourcesAt(origin: Origin, list?: Resource): StoredResource[] {
  const resource = new StoredResource({ origin }, origin.document.source.file);
  if (list && list.kind !== 'List' && list.kind !== 'ResourceList') {
    // The API server leaves both out of the items of a SecretList and its like.
    if (!resource.apiVersion) resource.write(['apiVersion'], list.apiVersion);
    if (!resource.kind) resource.write(['kind'], list.kind.slice(0, -'List'.length));
  }
  if (isList(resource, origin)) return itemsOf(origin).flatMap((item) => resourcesAt(item, resource));
  if (origin.document.isList(origin.node))
    refuse(
      'this is a bare list; make it the `items` of a `kind: List`, or a stream of objects',
      origin.document.place(origin.node),
    );
  const missing = (['apiVersion', 'kind'] as const).filter((field) => !resource[field]);
  if (missing.length > 0) {
    refuse(`${NO_OBJECT} ${missing.join(' and no ')}`, origin.document.place(origin.node));
  }
  return [resource];
}

function resourcesOf(source: Source, { skipForeign }: StreamOptions): StoredResource[] {
  const resources: StoredResource[] = [];
  let comments: string[] = [];
  let foreign: Document | undefined;
  for (const document of documentsOf(source)) {
    const { text } = document;
    const heading = text.slice(0, lineStart(text, nextToken(text, 0)));
    if (document.isEmpty) {
      if (heading.includes('#')) comments.push(heading);
    } else if (skipForeign && isForeign(document)) {
      foreign ??= document;
    } else {
      for (const [index, resource] of resourcesAt(wholeDocument(document)).entries()) {
        resource.before = comments.map((comment) => comment + SEPARATOR).join('');
        if (index === 0 && resource.origin?.node !== ROOT && heading.includes('#')) resource.before += heading;
        comments = [];
        advance('reading objects');
        resources.push(resource);
      }
    }
  }
  const last = resources.at(-1);
  if (last && foreign) refuse(`${NO_OBJECT} apiVersion and no kind; is a "---" misplaced?`, foreign.place(ROOT));
  if (last) last.after = comments.map((comment) => SEPARATOR + comment).join('');
  return resources;
}

/** The objects of a stream, with lists flattened to their items. */
export function readStream(text: string, file?: string, options: StreamOptions = {}): Resource[] {
  return resourcesOf(new Source(text, file), options);
}

/** The text of a stream, a document at a time. */
export function streamParts(resources: readonly Resource[]): string[] {
  const documents = resources.map(stored).map((resource) => resource.before + asDocument(resource) + resource.after);
  // kubectl would take flow YAML at the very start for JSON.
  if (/^\s*\{/.test(documents[0] ?? '')) documents.unshift('');
  return documents.map((document, index) => (index === 0 ? document : SEPARATOR + document));
}

export function writeStream(resources: readonly Resource[]): string {
  return streamParts(resources).join('');
}

/** The same file with only what `edit` writes changed: its markers, line ends and byte order mark stay. */
export function rewriteFile(text: string, file: string | undefined, edit: (resources: Resource[]) => void): string {
  const source = new Source(text, file);
  const resources = resourcesOf(source, {});
  edit([...resources]);
  const wanted = new Map<Document, unknown>();
  for (const resource of resources.filter(({ isChanged }) => isChanged)) {
    const { document, path } = resource.origin!;
    wanted.set(document, withValue(wanted.get(document) ?? document.value(ROOT), path, resource.read()));
  }
  return source.rewrite([...wanted].flatMap(([document, value]) => editDocument(document, value)));
}

/** The value of a text that holds one document; undefined if it holds none. */
export function parseYaml(text: string, file?: string): unknown {
  return onlyDocument(new Source(text, file))?.value(ROOT);
}

export function formatYaml(value: unknown): string {
  return blockText(treeOf(value));
}

/** Like Resource.write, for a document that is not a Kubernetes object. */
export function editYaml(text: string, path: Path, value: unknown): string {
  const source = new Source(text);
  const document = onlyDocument(source);
  const old = document?.value(ROOT);
  const wanted = plainCopy(value);
  if (equal(valueAt(old, path) ?? undefined, wanted)) return text;
  const blocked = obstacle(old, path);
  if (blocked) refuse(`this must be ${blocked.expected}`, { ...document?.place(ROOT, blocked.field), field: blocked.field });
  const whole = withValue(old, path, wanted) ?? null;
  return document ? source.rewrite(editDocument(document, whole)) : formatYaml(whole);
}
