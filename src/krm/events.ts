/**
 * js-yaml's events, for the YAML that Kubernetes takes. YAML wants every line inside brackets or quotes indented past its
 * key; Go's parser does not, and people close a list with a `]` right under the key. The parser points at each such line,
 * so a copy is parsed with those lines moved right, and the offsets are moved back.
 */
import { parseEvents, YAMLException, type Event } from 'js-yaml';
import { LIMITS } from './limits.ts';
import { applySplices, insertion, lineStart } from './text.ts';
import { countWhile } from './values.ts';

export class SyntaxProblem extends Error {
  readonly offset: number;

  constructor(reason: string, offset: number) {
    super(reason);
    this.offset = offset;
  }
}

const SHALLOW_LINE = 'deficient indentation';
const UNCLOSED = 'a quote or bracket is not closed';
const PAD = ' '.repeat(32);
/** The keys and list items at the margin each parse by themselves, which keeps a retry short. */
const SECTION = /\n(?=- |\w)/g;
const OFFSETS = ['start', 'valueStart', 'valueEnd', 'anchorStart', 'anchorEnd', 'tagStart', 'tagEnd'] as const;

/** Parses with a pad before each of the given lines. All offsets, in and out, are those of `text`. */
function attempt(text: string, lines: readonly number[]): Event[] | SyntaxProblem {
  const pads = lines.map((line, index) => line + index * PAD.length);
  const restore = (offset: number): number => offset - PAD.length * countWhile(pads, (pad) => pad < offset);
  const splices = lines.map((line) => insertion(line, PAD));
  try {
    // The parser counts a scalar as a level, and a first key as two.
    const events = parseEvents(lines.length === 0 ? text : applySplices(text, splices), { maxDepth: LIMITS.nesting + 2 });
    if (lines.length === 0) return events;
    for (const event of events as Partial<Record<(typeof OFFSETS)[number], number>>[]) {
      for (const field of OFFSETS) if (event[field] !== undefined) event[field] = restore(event[field]);
    }
    return events;
  } catch (thrown) {
    if (!(thrown instanceof YAMLException)) throw thrown;
    return new SyntaxProblem(thrown.reason, restore(thrown.mark?.position ?? 0));
  }
}

function isShallow(result: Event[] | SyntaxProblem): result is SyntaxProblem & { message: typeof SHALLOW_LINE } {
  return result instanceof SyntaxProblem && result.message === SHALLOW_LINE;
}

/** The starts of the lines that need a pad. */
function shallowLines(text: string, spend: (characters: number) => boolean): number[] {
  const found: number[] = [];
  let start = 0;
  let lines: number[] = [];
  for (const end of [...Array.from(text.matchAll(SECTION), ({ index }) => index + 1), text.length]) {
    const section = text.slice(start, end);
    let result = attempt(section, lines);
    while (isShallow(result)) {
      if (!spend(section.length + lines.length * PAD.length)) {
        throw new SyntaxProblem(
          'too many lines inside quotes or brackets are indented no deeper than their key',
          start + (lines[0] ?? 0),
        );
      }
      if (result.offset >= section.length) break;
      lines.push(lineStart(section, result.offset));
      result = attempt(section, lines);
    }
    // The margin was reached inside a quote or bracket, so the section goes on.
    if (isShallow(result) && end < text.length) continue;
    if (result instanceof SyntaxProblem) {
      const ranOn = isShallow(result) || lines.at(-1) === lineStart(section, result.offset);
      if (ranOn) throw new SyntaxProblem(UNCLOSED, start + Math.max(0, (lines[0] ?? section.length) - 1));
      throw new SyntaxProblem(result.message, start + result.offset);
    }
    for (const line of lines) found.push(start + line);
    [start, lines] = [end, []];
  }
  return found;
}

/** `spend` is told of the text that is parsed again, and answers whether that is still within bounds. */
export function eventsOf(text: string, spend: (characters: number) => boolean): Event[] {
  const strict = attempt(text, []);
  const result = isShallow(strict) ? attempt(text, shallowLines(text, spend)) : strict;
  if (result instanceof SyntaxProblem) throw result;
  return result;
}
