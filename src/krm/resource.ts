/** A Kubernetes object that remembers its text. Writes change its value; the text follows once, when it is asked for. */
import { refuse, type Path, type Place } from '../diagnostics.ts';
import type { Document, Node } from './document.ts';
import { provenSplices } from './edit.ts';
import { blockText, treeOf } from './emit.ts';
import { TEMPLATE_MARKER } from './parse.ts';
import { applySplices, type Range } from './text.ts';
import { equal, isMap, obstacle, plainCopy, valueAt, withValue } from './values.ts';

export interface Resource {
  /** '' when absent, like `kind` and `name`: kpt passes a kustomization with none of them. */
  readonly apiVersion: string;
  readonly kind: string;
  readonly name: string;
  readonly namespace: string | undefined;
  /** The file that it came from or should be saved in; in a ResourceList, its path annotation. */
  readonly file: string | undefined;
  /**
   * The current value at a path as plain data, typed as Kubernetes reads it, with aliases and merge keys expanded.
   * Undefined when absent or null. Callers never mutate it.
   */
  read<T = unknown>(path?: Path): T | undefined;
  /** Makes the value at a path equal to `value`: undefined removes, and missing or null parents are created. */
  write(path: Path, value: unknown): void;
  /** The line is that of the nearest ancestor in the file. A ResourceList has none: its lines are not the file's. */
  place(path?: Path): Place;
}

/** Where a resource was read. */
export interface Origin {
  document: Document;
  node: Node;
  /** The way to it from the document's root. */
  path: Path;
  /** Its own lines, if it has any: all of a document, or an item of a block list with its dash. */
  lines: Range | undefined;
  inResourceList: boolean;
}

const IDENTITY: readonly Path[] = [['apiVersion'], ['kind'], ['metadata', 'name'], ['metadata', 'namespace']];

export class StoredResource implements Resource {
  apiVersion = '';
  kind = '';
  name = '';
  namespace: string | undefined;
  readonly file: string | undefined;
  readonly origin: Origin | undefined;
  /** Comments from around it that belong to no resource, as they are written before and after it in a stream. */
  before = '';
  after = '';
  /** The whole value as it was read, and as it is now. Neither is built before the first write. */
  private original: unknown;
  private current: unknown;
  private readonly built = new Map<Node, unknown>();

  constructor(from: { origin: Origin } | { value: unknown }, file: string | undefined) {
    if ('origin' in from) this.origin = from.origin;
    else this.current = from.value;
    this.file = file;
    this.identify();
  }

  get isChanged(): boolean {
    return !equal(this.original, this.current);
  }

  read<T = unknown>(path: Path = []): T | undefined {
    if (this.current !== undefined || !this.origin) return (valueAt(this.current, path) ?? undefined) as T | undefined;
    const { document, node } = this.origin;
    const found = document.find(node, path);
    if (found === undefined) return undefined;
    if (!this.built.has(found)) this.built.set(found, document.value(found) ?? undefined);
    return this.built.get(found) as T | undefined;
  }

  write(path: Path, value: unknown): void {
    const wanted = plainCopy(value);
    if (equal(this.read(path), wanted)) return;
    const whole = this.read();
    const blocked = obstacle(whole, path);
    if (blocked) refuse(`this must be ${blocked.expected}`, this.place(blocked.field));
    if (this.current === undefined) this.original = whole;
    this.current = withValue(whole, path, wanted) ?? {};
    if (IDENTITY.some((field) => path.every((step, depth) => step === field[depth]))) this.identify();
  }

  place(path?: Path): Place {
    const { apiVersion, kind, name, namespace, file, origin } = this;
    const line = origin && !origin.inResourceList ? origin.document.place(origin.node, path).line : undefined;
    return {
      ...(file !== undefined && { file }),
      ...(line !== undefined && { line }),
      ...((kind || name) && { resource: { apiVersion, kind, name, ...(namespace && { namespace }) } }),
      ...(path?.length && { field: path }),
    };
  }

  /** Its own lines with its edits made, if it has lines and anything of them can stay. */
  editedLines(): string | undefined {
    if (!this.origin?.lines) return undefined;
    const { document, node, lines } = this.origin;
    if (!this.isChanged && !document.borrows(node)) return document.text.slice(lines.start, lines.end);
    const splices = provenSplices({ document, node, ...lines }, this.original ?? this.read(), this.read());
    return splices && applySplices(document.text, splices, lines);
  }

  /** Written anew as block YAML, at the margin. */
  freshLines(): string {
    return blockText(treeOf(this.current ?? this.origin?.document.value(this.origin.node), this.origin));
  }

  private identify(): void {
    const fields = IDENTITY.map((path) => this.read(path));
    const [apiVersion, kind, name, namespace] = fields.map((value) => (typeof value === 'string' ? value : ''));
    Object.assign(this, { apiVersion, kind, name, namespace: namespace || undefined });
    if (!isMap(this.read(['metadata']) ?? {})) refuse('this must be a map', this.place(['metadata']));
    for (const [index, value] of fields.entries()) {
      if (typeof (value ?? '') !== 'string') refuse('this must be a string; put it in quotes', this.place(IDENTITY[index]));
      if (this.origin && String(value).includes('{{')) refuse(TEMPLATE_MARKER, this.place(IDENTITY[index]));
    }
  }
}

/** A new object. `file` is where it should be saved. */
export function createResource(value: object, file?: string): Resource {
  return new StoredResource({ value: plainCopy(value) }, file);
}

/** Any other implementation of Resource is written as a new object. */
export function stored(resource: Resource): StoredResource {
  return resource instanceof StoredResource ? resource : new StoredResource({ value: plainCopy(resource.read()) }, resource.file);
}
