/** Splices for maps and lists that are written in brackets. What is added to JSON is JSON. */
import { additionsTree, type Addition, type Changes } from './changes.ts';
import type { Document } from './document.ts';
import { flowEntries, jsonText } from './emit.ts';
import type { Entry, Span } from './spans.ts';
import { insertion, lineStart, removal, skip, startsLine, type Splice } from './text.ts';

const SPACES = /[ \t]*/y;
const REST_OF_LINE = /[ \t]*(?:#[^\n]*)?\n/y;

/** The white space before an entry, if it has its line to itself. */
function marginOf(text: string, { start }: Entry): string | undefined {
  return startsLine(text, start) ? text.slice(lineStart(text, start), start) : undefined;
}

function entryText(document: Document, addition: Addition, margin: string | undefined): string {
  if (!document.isJson) return flowEntries(additionsTree([addition]));
  const step = margin === undefined ? '' : /\n([ \t]+)/.exec(document.text)?.[1];
  const value = jsonText(addition.value, step).replaceAll('\n', `\n${margin}`);
  return addition.key === undefined ? value : `${jsonText(addition.key)}: ${value}`;
}

function pastComma({ comma, end }: Entry): number {
  return comma === undefined ? end : comma + 1;
}

function removeEntry(text: string, entry: Entry, isAfterLastKept: boolean): Splice {
  const past = pastComma(entry);
  const nextLine = skip(REST_OF_LINE, text, past);
  if (startsLine(text, entry.start)) {
    if (nextLine > past) return removal(lineStart(text, entry.start), nextLine);
  } else if (isAfterLastKept || nextLine > past) {
    let start = entry.start;
    while (text[start - 1] === ' ') start--;
    return removal(start, past);
  }
  return removal(entry.start, skip(SPACES, text, past));
}

export function changeFlow(document: Document, { entries }: Span, { removed, added }: Changes): Splice[] {
  const { text } = document;
  const splices: Splice[] = [];
  const last = entries.findLast((entry) => !removed.has(entry))!;
  for (const entry of entries) {
    if (removed.has(entry)) splices.push(removeEntry(text, entry, entry.start > last.start));
    const margin = marginOf(text, entry);
    const separator = margin === undefined ? ', ' : `,\n${margin}`;
    for (const addition of added.get(entry) ?? []) {
      splices.push(insertion(entry.start, entryText(document, addition, margin) + separator));
    }
  }

  const endsInComma = entries.at(-1)!.comma !== undefined;
  const margin = marginOf(text, last);
  const closing = (added.get(undefined) ?? []).map((addition) => entryText(document, addition, margin));
  if (closing.length === 0)
    return last.comma === undefined || endsInComma ? splices : [...splices, removal(last.comma, last.comma + 1)];

  const past = pastComma(last);
  const nextLine = skip(REST_OF_LINE, text, past);
  const lead = margin === undefined ? ' ' : `\n${margin}`;
  // A key with no value needs a space before the comma, which would otherwise join its colon or tag.
  if (last.comma === undefined) splices.push(insertion(last.end, last.value.form === 'empty' ? ' ,' : ','));
  // After the line, where there is a choice, so that a comment stays with the entry that it was about.
  const at = margin !== undefined && nextLine > past ? nextLine - 1 : past;
  return [...splices, insertion(at, lead + closing.join(`,${lead}`) + (endsInComma ? ',' : ''))];
}

export function replaceInFlow(document: Document, entry: Entry, addition: Addition, anchor: string): Splice {
  const { text } = document;
  const { start, end, form } = entry.value;
  const value = `${anchor} ${entryText(document, { ...addition, key: undefined }, marginOf(text, entry))}`;
  if (entry.key && entry.indicator === undefined)
    return { start, end, text: `${entry.key.form === 'scalar' ? '' : ' '}:${value}` };
  // JSON needs no space after a colon, but a plain value does.
  const touchesColon = start === entry.indicator && (form === 'empty' || !document.isJson);
  return { start, end, text: touchesColon ? value : value.trimStart() };
}
