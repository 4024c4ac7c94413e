/** Lines, columns and splices of text whose every line ends in LF. */

export interface Range {
  start: number;
  end: number;
}

export interface Splice extends Range {
  text: string;
}

export function insertion(at: number, text: string): Splice {
  return { start: at, end: at, text };
}

export function removal(start: number, end: number): Splice {
  return { start, end, text: '' };
}

/** Insertions at one offset keep the order in which they are given. */
export function applySplices(text: string, splices: readonly Splice[], range: Range = { start: 0, end: text.length }): string {
  const parts: string[] = [];
  let at = range.start;
  for (const splice of splices.toSorted((a, b) => a.start - b.start || a.end - b.end)) {
    parts.push(text.slice(at, splice.start), splice.text);
    at = Math.max(at, splice.end);
  }
  parts.push(text.slice(at, range.end));
  return parts.join('');
}

export function lineStart(text: string, offset: number): number {
  return offset === 0 ? 0 : text.lastIndexOf('\n', offset - 1) + 1;
}

/** The offset of the newline that ends the line. */
export function lineEnd(text: string, offset: number): number {
  return text.indexOf('\n', offset);
}

export function columnOf(text: string, offset: number): number {
  return offset - lineStart(text, offset);
}

export function startsLine(text: string, offset: number): boolean {
  let at = offset;
  while (text[at - 1] === ' ' || text[at - 1] === '\t') at--;
  return at === 0 || text[at - 1] === '\n';
}

/** Where a sticky pattern ends when tried at an offset; the offset itself if it does not match. */
export function skip(pattern: RegExp, text: string, offset: number): number {
  pattern.lastIndex = offset;
  return pattern.test(text) ? pattern.lastIndex : offset;
}

const BLANKS = /[ \t\n]*/y;

/** Past white space and comments, from an offset between two tokens. */
export function nextToken(text: string, offset: number): number {
  let at = skip(BLANKS, text, offset);
  while (text[at] === '#') at = skip(BLANKS, text, lineEnd(text, at));
  return at;
}

/** The start of the comment lines, indented no deeper than `column`, that stand directly above a line. */
export function aboveComments(text: string, line: number, column: number): number {
  let at = line;
  while (at > 0) {
    const above = lineStart(text, at - 1);
    const content = skip(BLANKS, text, above);
    if (content >= at || text[content] !== '#' || content - above > column) break;
    at = above;
  }
  return at;
}

/** Moves every line that is not empty to the right, or to the left as far as its spaces allow. */
export function shift(text: string, columns: number): string {
  if (columns === 0) return text;
  if (columns < 0) return text.replace(new RegExp(`(^|\\n) {1,${-columns}}`, 'g'), '$1');
  return text.replace(/(^|\n)(?=[^\n])/g, `$1${' '.repeat(columns)}`);
}
