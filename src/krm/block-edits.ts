/** Splices for maps and lists that are written by indentation. */
import { CHOMPING_MODE, type ScalarEvent } from 'js-yaml';
import { additionsTree, type Addition, type Changes } from './changes.ts';
import type { Document } from './document.ts';
import { blockText, KUBERNETES_STYLE, type Style } from './emit.ts';
import type { Entry, Span } from './spans.ts';
import { aboveComments, columnOf, insertion, lineEnd, lineStart, removal, shift, skip, startsLine, type Splice } from './text.ts';

const INDENT = /[ \t]*/y;
const WHITE_SPACE = /[ \t\n]*/y;
const EMPTY_LINES = /(?: *\n)*/y;

/** How a resource indents its first map and its first list. */
export function styleOf(document: Document, root: Span): Style {
  const found: Partial<Style> = {};
  const visit = ({ entries }: Span): void => {
    for (const { start, key, value } of entries) {
      if (value.form !== 'block' || (found.indent !== undefined && found.indentLists !== undefined)) continue;
      const depth = columnOf(document.text, value.entries[0]!.start) - columnOf(document.text, start);
      if (key && document.isList(value.node)) found.indentLists ??= depth > 0;
      else if (key && depth >= 2 && depth <= 9) found.indent ??= depth;
      visit(value);
    }
  };
  visit(root);
  return { ...KUBERNETES_STYLE, ...found };
}

/** Past an entry's last line, and past the comments under it that are indented deeper than it: those are its own. */
function pastEntry(text: string, entry: Entry): number {
  const column = columnOf(text, entry.start);
  let past = lineEnd(text, entry.end) + 1;
  for (let line = past; line < text.length; line = lineEnd(text, line) + 1) {
    const content = skip(INDENT, text, line);
    const isDeeper = content - line > column || text.slice(line, content).includes('\t');
    if (text[content] !== '\n' && (text[content] !== '#' || !isDeeper)) break;
    if (isDeeper) past = lineEnd(text, content) + 1;
  }
  return past;
}

/** Whether a node ends in a `|+` scalar, whose value takes in any empty line that comes to follow it. */
function isOpenEnded(document: Document, span: Span): boolean {
  if (span.form === 'block') return isOpenEnded(document, span.entries.at(-1)!.value);
  return span.form === 'blockScalar' && (document.event(span.node) as ScalarEvent).chomping === CHOMPING_MODE.KEEP;
}

export function changeBlock(document: Document, { entries }: Span, { removed, added }: Changes, style: Style): Splice[] {
  const { text } = document;
  const column = columnOf(text, entries[0]!.start);
  const lines = (additions: readonly Addition[]): string => shift(blockText(additionsTree(additions), style), column);
  const splices: Splice[] = [];
  const firstKept = entries.findIndex((entry) => !removed.has(entry));
  const first = entries[0]!;
  const opening = added.get(entries[firstKept]);
  const sharesLine = !startsLine(text, first.start);

  if (sharesLine && (firstKept > 0 || opening)) {
    // The parent's dash is on this line, so whatever now comes first moves up to it.
    const end = firstKept > 0 ? skip(WHITE_SPACE, text, pastEntry(text, entries[firstKept - 1]!)) : first.start;
    splices.push({ start: first.start, end, text: opening ? lines(opening).slice(column) + ' '.repeat(column) : '' });
  } else if (opening) {
    splices.push(insertion(aboveComments(text, lineStart(text, first.start), column), lines(opening)));
  }

  let kept: Entry | undefined;
  for (const [index, entry] of entries.entries()) {
    if (removed.has(entry)) {
      if (sharesLine && index < firstKept) continue;
      const past = pastEntry(text, entry);
      const end = kept && isOpenEnded(document, kept.value) ? skip(EMPTY_LINES, text, past) : past;
      splices.push(removal(lineStart(text, entry.start), end));
      continue;
    }
    const additions = added.get(entry);
    if (kept && additions) splices.push(insertion(pastEntry(text, kept), lines(additions)));
    kept = entry;
  }
  const closing = added.get(undefined);
  if (closing) splices.push(insertion(pastEntry(text, kept!), lines(closing)));
  return splices;
}

/** The comments between an indicator and its value, and on the value's own line, as the end of one line. */
function commentsAround(text: string, indicator: number, { form, start, end, entries }: Span): string {
  const isInline = form !== 'block' && form !== 'blockScalar';
  // Before a block's first entry, and in empty brackets, no `#` can be part of a scalar.
  const headEnd = form === 'block' ? entries[0]!.start : form === 'blockScalar' ? lineEnd(text, start) : start;
  const isHollow = form === 'flow' && entries.length === 0;
  const around = text.slice(indicator, isHollow ? end : headEnd) + (isInline ? text.slice(end, lineEnd(text, end)) : '');
  return (around.match(/[ \t]*(?<=\s)#.*/g) ?? []).map((comment) => comment.replace(/^#/, ' #')).join('');
}

/** Gives an entry a new value. Its comments stay, on its first line. */
export function replaceInBlock(document: Document, entry: Entry, addition: Addition, anchor: string, style: Style): Splice {
  const { text } = document;
  const { value: old, key } = entry;
  const column = columnOf(text, entry.start);
  const indicator = entry.indicator ?? entry.end;
  const lastLineEnd = lineEnd(text, old.end);
  const end = old.form === 'block' ? pastEntry(text, entry) - 1 : lastLineEnd;

  const oldIndent = old.form === 'blockScalar' ? (document.event(old.node) as ScalarEvent).indent - column : 0;
  const indent = oldIndent >= 2 && oldIndent <= 9 ? oldIndent : style.indent;
  const noBlockScalars = pastEntry(text, entry) > end + 1 && !(oldIndent === indent && typeof addition.value === 'string');
  const stand = key ? 'k:' : '-';
  const written = blockText(additionsTree([{ ...addition, key: key && 'k' }]), { ...style, indent, noBlockScalars });
  const head = written.slice(stand.length, written.indexOf('\n'));
  const rest = shift(written.slice(written.indexOf('\n'), -1), column);

  if (rest === '' && (old.form === 'scalar' || old.form === 'alias' || old.form === 'flow')) {
    return { start: old.start, end: old.end, text: (anchor + head).trimStart() };
  }
  const comment = commentsAround(text, indicator, old);
  if (entry.indicator !== undefined) return { start: indicator, end, text: anchor + head + comment + rest };
  return { start: lastLineEnd, end, text: `\n${' '.repeat(column)}:${anchor}${head}${rest}` };
}
