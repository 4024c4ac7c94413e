/** One parsed YAML document. A node is the position of its event, so nothing is built until it is asked for. */
import { COLLECTION_STYLE, EVENT_ID, getScalarValue, SCALAR_STYLE, type Event, type ScalarEvent } from 'js-yaml';
import { refuse, type Path, type Place } from '../diagnostics.ts';
import { advance } from '../progress.ts';
import { isMergeKey, parse, startOf, type Parsed } from './parse.ts';
import { resolvePlain } from './scalars.ts';
import { looksLikeJson, type Source } from './source.ts';
import { nextToken, skip, type Range } from './text.ts';
import { setKey, type ValueMap } from './values.ts';

export type Node = number;

/** The first event opens the document. */
export const ROOT: Node = 1;

/** So many characters take about a second to parse. */
const LARGE = 20_000_000;
const DIRECTIVE = /%YAML [^\n]*/y;
const TYPED_TAG = /^!(!|<tag:yaml\.org,2002:)(null|bool|int|float)>?$/;

export class Document {
  readonly source: Source;
  /** Where `text` starts in the source. */
  readonly offset: number;
  readonly text: string;
  private readonly parsed: Parsed;
  /** What each map and list holds, once a path has led through it: one of thousands of entries is asked for each in turn. */
  private readonly steps = new Map<Node, ReadonlyMap<string | number, Node>>();

  constructor(source: Source, { start, end }: Range = { start: 0, end: source.text.length }) {
    this.source = source;
    this.offset = start;
    this.text = source.text.slice(start, end);
    if (this.text.length > LARGE) advance('reading a large document', 0, true);
    this.parsed = parse(this.text, source, start);
  }

  /** Holds nothing but comments, if that. */
  get isEmpty(): boolean {
    return this.parsed.events.length === 0 || (this.event(ROOT).type === EVENT_ID.SCALAR && this.value(ROOT) === null);
  }

  get isJson(): boolean {
    return looksLikeJson(this.text);
  }

  /** Each alias, and the node that it stands for. */
  get aliases(): ReadonlyMap<Node, Node> {
    return this.parsed.aliases;
  }

  event(node: Node): Event {
    return this.parsed.events[node]!;
  }

  /** The event that follows a node and everything in it. */
  after(node: Node): Node {
    return node + 1 + this.parsed.sizes[node]!;
  }

  resolve(node: Node): Node {
    return this.aliases.get(node) ?? node;
  }

  isMap(node: Node): boolean {
    return this.event(this.resolve(node)).type === EVENT_ID.MAPPING;
  }

  isList(node: Node): boolean {
    return this.event(this.resolve(node)).type === EVENT_ID.SEQUENCE;
  }

  /** A map or list that is written out here, by indentation. */
  isBlock(node: Node): boolean {
    const event = this.event(node);
    return (event.type === EVENT_ID.MAPPING || event.type === EVENT_ID.SEQUENCE) && event.style === COLLECTION_STYLE.BLOCK;
  }

  isMergeKey(node: Node): boolean {
    return isMergeKey(this.text, this.event(node));
  }

  /** Whether a node has an alias to something outside it. */
  borrows(node: Node): boolean {
    if (this.aliases.size === 0) return false;
    for (let inner = node; inner < this.after(node); inner++) if (this.resolve(inner) < node) return true;
    return false;
  }

  /** A list's items, or a map's keys and values in turn, as written. */
  children(node: Node): Node[] {
    const parent = this.resolve(node);
    const children: Node[] = [];
    for (let child = parent + 1, end = this.after(parent) - 1; child < end; child = this.after(child)) children.push(child);
    return children;
  }

  scalarText(node: Node): string {
    return getScalarValue(this.text, this.event(this.resolve(node)) as ScalarEvent);
  }

  /** A map's values by key, merged ones included. Its own keys win, then those of earlier merges. */
  members(node: Node): Map<string, Node> {
    const members = new Map<string, Node>();
    const map = this.resolve(node);
    for (let key = map + 1, end = this.after(map) - 1; key < end; key = this.after(key + 1)) {
      if (!this.isMergeKey(key)) members.set(this.scalarText(key), key + 1);
      else for (const [name, value] of this.merged(key + 1)) if (!members.has(name)) members.set(name, value);
    }
    return members;
  }

  /** What the value of a merge key brings. */
  merged(node: Node): Map<string, Node> {
    const merged = new Map<string, Node>();
    for (const map of this.isList(node) ? this.children(node) : [node]) {
      for (const [name, value] of this.members(map)) if (!merged.has(name)) merged.set(name, value);
    }
    return merged;
  }

  child(node: Node, step: string | number): Node | undefined {
    let steps = this.steps.get(node);
    if (!steps) {
      steps = this.isMap(node) ? this.members(node) : new Map(this.isList(node) ? this.children(node).entries() : []);
      this.steps.set(node, steps);
    }
    return steps.get(step);
  }

  find(node: Node, path: Path): Node | undefined {
    return path.reduce<Node | undefined>((at, step) => (at === undefined ? at : this.child(at, step)), node);
  }

  /** Each use of an anchor gets a copy of its own, so that a change to one cannot reach another. */
  value(node: Node): unknown {
    const event = this.event(this.resolve(node));
    if (event.type === EVENT_ID.SCALAR) {
      const text = getScalarValue(this.text, event);
      const typed =
        event.tagStart < 0 ? event.style === SCALAR_STYLE.PLAIN : TYPED_TAG.test(this.text.slice(event.tagStart, event.tagEnd));
      return typed ? resolvePlain(text) : text;
    }
    if (event.type === EVENT_ID.SEQUENCE) return this.children(node).map((item) => this.value(item));
    const map: ValueMap = {};
    this.members(node).forEach((value, key) => setKey(map, key, this.value(value)));
    return map;
  }

  /** Undefined when absent or null. */
  valueAt(node: Node, path: Path): unknown {
    const found = this.find(node, path);
    return found === undefined ? undefined : (this.value(found) ?? undefined);
  }

  /** The line of the key or item at a path, or of its nearest ancestor that exists. */
  place(node: Node, path: Path = []): Place {
    let [at, shown] = [node, node];
    for (const step of path) {
      const child = this.child(at, step);
      if (child === undefined) break;
      [at, shown] = [child, typeof step === 'string' ? child - 1 : child];
    }
    while (shown > ROOT && startOf(this.event(shown)) < 0) shown--;
    return this.source.place(this.offset + Math.max(0, startOf(this.event(shown))));
  }
}

/** Every stretch between markers, one at a time, so that an early problem is refused before the rest is parsed. */
export function* documentsOf(source: Source): Generator<Document> {
  for (const range of source.documentRanges()) {
    const pastDirective = skip(DIRECTIVE, source.text, nextToken(source.text, range.start));
    const isDirective = source.text[pastDirective] === '\n' && nextToken(source.text, pastDirective) >= range.end;
    if (!isDirective) yield new Document(source, range);
  }
}

/** The one document of a text, or undefined if it has none. */
export function onlyDocument(source: Source, remedy = 'remove it'): Document | undefined {
  let only: Document | undefined;
  for (const document of documentsOf(source)) {
    if (document.isEmpty) continue;
    if (only) refuse(`a second YAML document starts here, where only one is expected; ${remedy}`, document.place(ROOT));
    only = document;
  }
  return only;
}
