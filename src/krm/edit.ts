/** Edits that are read back before anyone sees them, because a wrong splice would be silent corruption. */
import { unlessRefused } from '../diagnostics.ts';
import { diff } from './diff.ts';
import { Document, ROOT, type Node } from './document.ts';
import { blockText, jsonText, treeOf } from './emit.ts';
import { Source } from './source.ts';
import { applySplices, lineStart, nextToken, type Range, type Splice } from './text.ts';
import { equal } from './values.ts';

/** Whole lines that parse by themselves: a document, or one item of a block list with its dash. */
export interface Excerpt extends Range {
  document: Document;
  node: Node;
}

function means(text: string, value: unknown): boolean {
  const compare = (): boolean => {
    const document = new Document(new Source(text));
    return !document.isEmpty && equal(document.value(ROOT), value);
  };
  return unlessRefused(compare, () => false);
}

/** The splices that make an excerpt mean `wanted`. Undefined if there are none, and it has to be written anew. */
export function provenSplices(excerpt: Excerpt, old: unknown, wanted: unknown): Splice[] | undefined {
  const { document, node } = excerpt;
  const splices = diff(document, node, old, wanted);
  if (!splices || splices.length === 0) return splices;
  return means(applySplices(document.text, splices, excerpt), node === ROOT ? wanted : [wanted]) ? splices : undefined;
}

/** The splices, at offsets of its source, that make a whole document mean `wanted`. */
export function editDocument(document: Document, wanted: unknown): Splice[] {
  const { text, offset } = document;
  const old = document.value(ROOT);
  if (equal(old, wanted)) return [];
  const anew = (): string =>
    document.isJson ? `${jsonText(wanted, '  ')}\n` : blockText(treeOf(wanted, { document, node: ROOT }));
  const splices = provenSplices({ document, node: ROOT, start: 0, end: text.length }, old, wanted) ?? [
    { start: lineStart(text, nextToken(text, 0)), end: text.length, text: anew() },
  ];
  return splices.map((splice) => ({ ...splice, start: splice.start + offset, end: splice.end + offset }));
}
