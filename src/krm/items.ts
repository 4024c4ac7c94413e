/** The `items` of a List or ResourceList: the lines that each has, and how they move between a list and a stream. */
import { EVENT_ID } from 'js-yaml';
import { refuse } from '../diagnostics.ts';
import { advance } from '../progress.ts';
import { ROOT, type Document, type Node } from './document.ts';
import { startOf } from './parse.ts';
import type { Origin, StoredResource } from './resource.ts';
import { aboveComments, columnOf, lineStart, nextToken, shift } from './text.ts';

export function wholeDocument(document: Document): Origin {
  return { document, node: ROOT, path: [], lines: { start: 0, end: document.text.length }, inResourceList: false };
}

/** Where the next key after a node starts its line, or else where the parent's lines end. */
function endOfValue({ document, lines }: Origin, node: Node): number {
  const next = document.event(document.after(node));
  return next.type === EVENT_ID.POP ? lines!.end : lineStart(document.text, startOf(next));
}

export function itemsOf(list: Origin): Origin[] {
  const { document, lines } = list;
  const { text } = document;
  const items = document.child(list.node, 'items');
  if (items === undefined || (!document.isList(items) && document.value(items) === null)) return [];
  if (!document.isList(items)) refuse('items must be a list', document.place(list.node, ['items']));
  const nodes = document.children(items);
  const stray = nodes.findIndex((node) => !document.isMap(node));
  if (stray >= 0) refuse('this item is not a Kubernetes object: it is not a map', document.place(items, [stray]));

  let starts: number[] | undefined;
  if (lines && document.isBlock(items) && document.children(list.node).includes(items)) {
    const column = columnOf(text, startOf(document.event(items)));
    const dash = `\n${' '.repeat(column)}-`;
    starts = nodes.map((node) => aboveComments(text, text.lastIndexOf(dash, startOf(document.event(node))) + 1, column));
    starts.push(endOfValue(list, items));
  }
  return nodes.map((node, index) => ({
    ...list,
    node,
    path: [...list.path, 'items', index],
    lines: starts && { start: starts[index]!, end: starts[index + 1]! },
  }));
}

/** The column of the dash that a resource was read under, if any. */
export function dashColumn({ origin }: StoredResource): number | undefined {
  if (!origin?.lines || origin.node === ROOT) return undefined;
  const { text } = origin.document;
  return columnOf(text, nextToken(text, origin.lines.start));
}

/** A resource as a document of a stream. JSON becomes block YAML: kubectl takes a stream that starts with `{` for JSON throughout. */
export function asDocument(resource: StoredResource): string {
  const { origin } = resource;
  advance('writing objects');
  if (!origin || origin.document.isJson) return resource.freshLines();
  const { document, node } = origin;
  if (node === ROOT) return resource.editedLines() ?? resource.freshLines();
  const lines = document.isBlock(node) ? resource.editedLines() : undefined;
  if (lines === undefined) return resource.freshLines();
  const dash = nextToken(lines, 0);
  const undashed = lines.slice(0, dash) + ' ' + lines.slice(dash + 1);
  return shift(undashed, -columnOf(document.text, startOf(document.event(node)))).replace(/^ *\n/, '');
}

/** A resource as an item of a block list whose dashes stand in `column`. */
export function asItem(resource: StoredResource, column: number): string {
  const own = dashColumn(resource);
  if (own !== undefined) advance('writing objects');
  const lines = own === undefined ? undefined : resource.editedLines();
  if (lines !== undefined) return shift(lines, column - own!);
  const body = shift(own === undefined ? asDocument(resource) : resource.freshLines(), column + 2);
  const dash = `${' '.repeat(column)}-`;
  return body.startsWith(' ') ? dash + body.slice(dash.length) : `${dash}\n${body}`;
}
