/** The parser gives where content starts. An edit also needs the punctuation around it, and where each node ends. */
import { CHOMPING_MODE, EVENT_ID, SCALAR_STYLE, type Event, type ScalarEvent } from 'js-yaml';
import type { Document, Node } from './document.ts';
import { columnOf, lineEnd, lineStart, nextToken, type Range } from './text.ts';

/** A node's text, from its anchor or tag to its last character. */
export interface Span extends Range {
  node: Node;
  /** `pair` is a map without braces in a flow list: `[a: b]`. */
  form: 'empty' | 'alias' | 'scalar' | 'blockScalar' | 'block' | 'flow' | 'pair';
  anchor: string | undefined;
  entries: Entry[];
}

/** A key with its value, or a list item with its dash. */
export interface Entry extends Range {
  key: Span | undefined;
  value: Span;
  /** Just past the colon or dash, where there is one. */
  indicator: number | undefined;
  comma: number | undefined;
}

type Content = Exclude<Event, { type: typeof EVENT_ID.DOCUMENT | typeof EVENT_ID.POP | typeof EVENT_ID.ALIAS }>;

/** `from` is the end of the token before the node; only a node with no content of its own needs it. */
export function spanOf(document: Document, node: Node, from = 0): Span {
  const { text } = document;
  const alias = document.event(node);
  if (alias.type === EVENT_ID.ALIAS) {
    return { node, form: 'alias', start: alias.anchorStart - 1, end: alias.anchorEnd, anchor: undefined, entries: [] };
  }
  const event = alias as Content;
  const anchor = event.anchorStart < 0 ? undefined : text.slice(event.anchorStart, event.anchorEnd);
  const propertiesEnd = Math.max(from, event.anchorEnd, event.tagEnd);
  const span = (form: Span['form'], content: number, end: number, entries: Entry[] = []): Span => {
    const start = Math.min(content, anchor ? event.anchorStart - 1 : content, event.tagStart < 0 ? content : event.tagStart);
    return { node, form, start, end, anchor, entries };
  };

  if (event.type === EVENT_ID.SCALAR) {
    if (event.valueStart < 0) return span('empty', propertiesEnd, propertiesEnd);
    if (isBlockScalar(event)) return span('blockScalar', nextToken(text, propertiesEnd), blockScalarEnd(text, event));
    const quote = event.style === SCALAR_STYLE.PLAIN ? 0 : 1;
    return span('scalar', event.valueStart - quote, event.valueEnd + quote);
  }
  const isMap = event.type === EVENT_ID.MAPPING;
  const form = document.isBlock(node) ? 'block' : isMap && text[event.start] !== '{' ? 'pair' : 'flow';
  const entries: Entry[] = [];
  let at = form === 'flow' ? event.start + 1 : event.start;
  for (let child = node + 1; child < document.after(node) - 1; child = document.after(isMap ? child + 1 : child)) {
    const entry = (isMap ? pairAt : itemAt)(document, child, nextToken(text, at), form === 'block');
    const next = form === 'flow' ? nextToken(text, entry.end) : undefined;
    if (next !== undefined && text[next] === ',') entry.comma = next;
    at = entry.comma === undefined ? entry.end : entry.comma + 1;
    entries.push(entry);
  }
  return span(form, event.start, form === 'flow' ? nextToken(text, at) + 1 : at, entries);
}

function itemAt(document: Document, node: Node, start: number, isBlock: boolean): Entry {
  const indicator = isBlock ? start + 1 : undefined;
  const value = spanOf(document, node, indicator ?? start);
  return { start, end: value.end, key: undefined, value, indicator, comma: undefined };
}

function pairAt(document: Document, node: Node, start: number, isBlock: boolean): Entry {
  const { text } = document;
  const isExplicit = /^\?\s/.test(text.slice(start, start + 2));
  const key = spanOf(document, node, isExplicit ? start + 1 : start);
  const next = nextToken(text, key.end);
  const isOwnColon = !isExplicit || !isBlock || (columnOf(text, next) === columnOf(text, start) && /\s/.test(text[next + 1]!));
  const indicator = text[next] === ':' && isOwnColon ? next + 1 : undefined;
  const value = spanOf(document, node + 1, indicator ?? key.end);
  return { start, end: value.end, key, value, indicator, comma: undefined };
}

function isBlockScalar({ style }: ScalarEvent): boolean {
  return style === SCALAR_STYLE.LITERAL_BLOCK || style === SCALAR_STYLE.FOLDED_BLOCK;
}

/** The empty lines after a block scalar are part of it only under `|+`. */
function blockScalarEnd(text: string, { valueStart, valueEnd, chomping, indent }: ScalarEvent): number {
  let end = valueEnd > valueStart ? lineEnd(text, valueEnd - 1) : valueStart - 1;
  while (chomping !== CHOMPING_MODE.KEEP && end >= valueStart) {
    const start = lineStart(text, end);
    if ((indent >= 0 && end - start > indent) || /[^ ]/.test(text.slice(start, end))) break;
    end = start - 1;
  }
  return end;
}
