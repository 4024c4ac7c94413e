/** Finds the splices that make a node's text mean a wanted value, touching only what differs. */
import { align } from './align.ts';
import { changeBlock, replaceInBlock, styleOf } from './block-edits.ts';
import type { Addition, Changes } from './changes.ts';
import type { Document, Node } from './document.ts';
import { flowEntries, listTree, treeOf, type Style } from './emit.ts';
import { changeFlow, replaceInFlow } from './flow-edits.ts';
import { spanOf, type Entry, type Span } from './spans.ts';
import type { Splice } from './text.ts';
import { equal, isCollection, isMap, type ValueMap } from './values.ts';

/** Undefined when nothing of the node can stay. An alias to anything outside the node is written out. */
export function diff(document: Document, node: Node, old: unknown, wanted: unknown): Splice[] | undefined {
  const span = spanOf(document, node);
  const walk = new Walk(document, styleOf(document, span));
  return walk.adapt(span, old, wanted) ? walk.splices : undefined;
}

/** Goes through the text in order, so at each alias it knows what the anchor has come to mean. */
class Walk {
  readonly splices: Splice[] = [];
  private readonly document: Document;
  private readonly style: Style;
  /** The anchors so far that stay in the text, with their new values. */
  private readonly anchors = new Map<string, unknown>();

  constructor(document: Document, style: Style) {
    this.document = document;
    this.style = style;
  }

  /** Edits inside a node. False, with nothing done, if it has to be replaced whole. */
  adapt(span: Span, old: unknown, wanted: unknown): boolean {
    const hasAliases = this.document.aliases.size > 0;
    if (!hasAliases && equal(old, wanted)) return true;
    if (span.form === 'alias') return this.aliasMeans(span, wanted);
    if (span.entries.length === 0 || span.form === 'pair') {
      if (!equal(old, wanted) || !this.isIntact(span)) return false;
      this.keep(span);
      return true;
    }
    const shadowed = span.anchor === undefined ? undefined : this.anchors.get(span.anchor);
    this.define(span, wanted);
    if (Array.isArray(old) && Array.isArray(wanted) && this.adaptList(span, old, wanted)) return true;
    if (isMap(old) && isMap(wanted) && this.adaptMap(span, old, wanted)) return true;
    this.define(span, shadowed);
    return false;
  }

  private adaptList(span: Span, old: unknown[], wanted: unknown[]): boolean {
    const origins = align(old, wanted);
    if (origins.findIndex((origin) => origin !== undefined) < 0) {
      if (wanted.length === 0) return false;
      // One item has to stay for the list to keep its place and style.
      origins[0] = 0;
    }
    const removed = new Set(span.entries);
    const added = new Map<Entry | undefined, Addition[]>();
    let pending: Addition[] = [];
    for (const [index, value] of wanted.entries()) {
      const origin = origins[index];
      if (origin === undefined) {
        pending.push({ value });
        continue;
      }
      const entry = span.entries[origin]!;
      removed.delete(entry);
      if (pending.length > 0) added.set(entry, pending);
      pending = [];
      this.update(span, entry, old[origin], value);
    }
    if (pending.length > 0) added.set(undefined, pending);
    this.change(span, { removed, added });
    return true;
  }

  private adaptMap(span: Span, old: ValueMap, wanted: ValueMap): boolean {
    const { document } = this;
    const nameOf = ({ key }: Entry): string | undefined =>
      document.isMergeKey(key!.node) ? undefined : document.scalarText(key!.node);
    const removed = new Set<Entry>();
    const written = new Set<string>();
    let merged = new Map<string, Node>();

    for (const entry of span.entries) {
      const name = nameOf(entry);
      if (name === undefined) {
        // A merge stays if all that it brings is still wanted; a key of the map's own can then override a value.
        const brought = document.merged(entry.value.node);
        // Kubernetes lets a merge override the keys above it, against YAML, which would undo an edit to one of them.
        const isWanted = (key: string): boolean =>
          Object.hasOwn(wanted, key) && (!written.has(key) || equal(old[key], wanted[key]));
        if (this.isIntact(entry.value) && [...brought.keys()].every(isWanted)) {
          merged = brought;
          this.keep(entry.value);
        } else removed.add(entry);
      } else if (Object.hasOwn(wanted, name)) {
        written.add(name);
        this.keepKey(entry.key!, name);
        this.update(span, entry, old[name], wanted[name]);
      } else removed.add(entry);
    }
    if (removed.size === span.entries.length) return false;

    const missing = Object.keys(wanted).filter((key) => !written.has(key) && !(merged.has(key) && equal(old[key], wanted[key])));
    const members = missing.length > 0 ? document.members(span.node) : undefined;
    const additions = missing.map((key): Addition => {
      const node = members?.get(key);
      return { key, value: wanted[key], model: node === undefined ? undefined : { document, node } };
    });
    this.change(span, { removed, added: new Map(additions.length > 0 ? [[undefined, additions]] : []) });
    return true;
  }

  private update(parent: Span, entry: Entry, old: unknown, value: unknown): void {
    if (this.adapt(entry.value, old, value)) return;
    const { document } = this;
    const addition = { value, model: { document, node: entry.value.node } };
    const anchor = entry.value.anchor === undefined || isCollection(value) ? '' : ` &${entry.value.anchor}`;
    if (anchor) this.define(entry.value, value);
    this.splices.push(
      parent.form === 'block'
        ? replaceInBlock(document, entry, addition, anchor, this.style)
        : replaceInFlow(document, entry, addition, anchor),
    );
  }

  private change(span: Span, changes: Changes): void {
    if (changes.removed.size === 0 && changes.added.size === 0) return;
    const { document, style } = this;
    const splices = span.form === 'block' ? changeBlock(document, span, changes, style) : changeFlow(document, span, changes);
    for (const splice of splices) this.splices.push(splice);
  }

  private keepKey(key: Span, name: string): void {
    if (this.isIntact(key)) this.keep(key);
    else this.splices.push({ start: key.start, end: key.end, text: flowEntries(listTree([treeOf(name)])) });
  }

  private aliasMeans({ start, end }: Span, value: unknown): boolean {
    return equal(this.anchors.get(this.document.text.slice(start + 1, end)), value);
  }

  /** Whether a node, left as it is, would mean what it did. */
  private isIntact(span: Span): boolean {
    if (span.form === 'alias') return this.aliasMeans(span, this.document.value(span.node));
    return span.entries.every(({ key, value }) => (!key || this.isIntact(key)) && this.isIntact(value));
  }

  /** Notes the anchors of a node that is left as it is. */
  private keep(span: Span): void {
    if (span.anchor !== undefined) this.define(span, this.document.value(span.node));
    for (const { key, value } of span.entries) {
      if (key) this.keep(key);
      this.keep(value);
    }
  }

  private define({ anchor }: Span, value: unknown): void {
    if (anchor !== undefined) this.anchors.set(anchor, value);
  }
}
