/** One input's text: its line ends, its line numbers and where its documents lie. */
import { refuse, type Place } from '../diagnostics.ts';
import { formatSize, LIMITS } from './limits.ts';
import { applySplices, type Range, type Splice } from './text.ts';
import { countWhile } from './values.ts';

/** Line ends other than LF, and byte order marks: joined files have one at the start of each. */
const IRREGULAR = /\r\n?|(?<![^\r\n])\uFEFF/g;
/** YAML forbids these at the start of a line inside any value, so they part documents without parsing. */
const MARKER = /(?:^|\n)(?:---|\.\.\.)(?=[ \t\n])/g;
/** jq and kubectl print JSON objects one after another, with no marker. */
const MARKER_OR_NEXT_OBJECT = new RegExp(`${MARKER.source}|\\}[ \\t]*\\n+(?=\\{)`, 'g');

export function looksLikeJson(text: string): boolean {
  return /^\s*\{\s*"/.test(text);
}

/** Stops counting once past the limit. */
function occurrences(text: string, character: string): number {
  let count = 0;
  for (let at = text.indexOf(character); at >= 0 && count <= LIMITS.entries; at = text.indexOf(character, at + 1)) count++;
  return count;
}

/** About how many values a text holds, without parsing it. */
function entriesIn(text: string): number {
  const lines = Math.max(occurrences(text, '\n'), occurrences(text, '\r'));
  return [',', '- ', '[', '{'].reduce((sum, mark) => sum + occurrences(text, mark), lines);
}

export class Source {
  readonly file: string | undefined;
  /** With LF line ends, a last newline and no byte order mark. */
  readonly text: string;
  /** Characters that the aliases met so far stand for. */
  aliasExpansion = 0;
  /** Characters parsed again so far because of lines that are indented too little. */
  reparsed = 0;
  private readonly original: string;
  private lineStarts: number[] | undefined;

  constructor(original: string, file?: string) {
    if (original.length > LIMITS.inputSize) {
      refuse(`the input is larger than the limit of ${formatSize(LIMITS.inputSize)}; split it`, { file });
    }
    if (original.length > LIMITS.entries && entriesIn(original) > LIMITS.entries) {
      refuse(`the input has more lines, commas, dashes and brackets than the limit of ${LIMITS.entries}; split it`, { file });
    }
    const regular = !original.includes('\r') && !original.includes('\uFEFF');
    const text = regular ? original : original.replace(IRREGULAR, (found) => (found === '\uFEFF' ? '' : '\n'));
    this.text = text.endsWith('\n') ? text : `${text}\n`;
    this.original = original;
    this.file = file;
  }

  place(offset: number): Place {
    this.lineStarts ??= this.findLineStarts();
    return { file: this.file, line: countWhile(this.lineStarts, (start) => start <= offset) };
  }

  /** The text between document markers, in whole lines but for what shares a line with its marker. */
  documentRanges(): Range[] {
    const { text } = this;
    const ranges: Range[] = [];
    let start = 0;
    for (const { 0: found, index } of text.matchAll(looksLikeJson(text) ? MARKER_OR_NEXT_OBJECT : MARKER)) {
      const isMarker = !found.startsWith('}');
      let next = index + found.length;
      ranges.push({ start, end: Math.max(start, isMarker ? next - '---'.length : next) });
      while (text[next] === ' ' || text[next] === '\t') next++;
      start = text[next] === '\n' ? next + 1 : next;
    }
    return [...ranges, { start, end: text.length }].filter(({ start, end }) => end > start);
  }

  /** The text as it was given, with its own line ends, and with splices made at offsets of the regular text. */
  rewrite(splices: readonly Splice[]): string {
    const lineEnd = /\r\n?|\n/.exec(this.original)?.[0] ?? '\n';
    const unended = !/[\r\n]$/.test(this.original);
    const original = unended ? this.original + lineEnd : this.original;
    const dropped = [...original.matchAll(IRREGULAR)].filter(([found]) => found !== '\r');
    const restore = (offset: number): number =>
      dropped.reduce((at, { 0: found, index }) => (index < at || (index === at && found === '\uFEFF') ? at + 1 : at), offset);
    const result = applySplices(
      original,
      splices.map(({ start, end, text }) => ({ start: restore(start), end: restore(end), text: text.replaceAll('\n', lineEnd) })),
    );
    // Without its last newline, a block scalar that ends the file would mean something else.
    const mayEndInBlockScalar = splices.some(({ end, text }) => end >= this.text.length - 1 && /^$|[|>]/.test(text));
    return unended && !mayEndInBlockScalar ? result.replace(/(\r\n?|\n)$/, '') : result;
  }

  private findLineStarts(): number[] {
    const starts: number[] = [];
    for (let at = 0; at < this.text.length; at = this.text.indexOf('\n', at) + 1) starts.push(at);
    return starts;
  }
}
