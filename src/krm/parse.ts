/** Parses one document, and refuses what Kubernetes could not read or what passes a limit. No message quotes the text. */
import { EVENT_ID, getScalarValue, SCALAR_STYLE, type Event, type ScalarEvent } from 'js-yaml';
import { refuse } from '../diagnostics.ts';
import { eventsOf, SyntaxProblem } from './events.ts';
import { formatSize, LIMITS } from './limits.ts';
import type { Source } from './source.ts';
import { lineEnd, lineStart } from './text.ts';

export interface Parsed {
  events: Event[];
  /** How many of the following events belong to each one. */
  sizes: Int32Array;
  aliases: Map<number, number>;
}

/** A map or list that the walk is inside. */
interface Open {
  node: number;
  /** A map's keys so far. */
  keys: Map<string, number> | undefined;
  children: number;
  /** The walk's running weight on entry. */
  weight: number;
  height: number;
}

type Fail = (message: string, offset: number) => never;

export const TEMPLATE_MARKER = 'an unrendered template marker ({{ ... }}) stands here; render the template first';
const TOO_DEEP = `maps and lists are nested deeper than the limit of ${LIMITS.nesting}`;
/** A marker where a key or value starts: in the middle of a plain scalar, `{{` is just text. */
const MARKER_IN_LINE = /(?:^[ \t]*|[:,[-][ \t]+|\[)\{\{/;
/** What a node counts for, besides its text, when aliases are expanded. */
const NODE_WEIGHT = 16;

/** Where a node's content starts; negative for an empty one. */
export function startOf(event: Event): number {
  if (event.type === EVENT_ID.SCALAR) return event.valueStart;
  if (event.type === EVENT_ID.ALIAS) return event.anchorStart - 1;
  return 'start' in event ? event.start : -1;
}

export function isMergeKey(text: string, event: Event): boolean {
  if (event.type !== EVENT_ID.SCALAR || event.valueEnd - event.valueStart !== 2) return false;
  if (!text.startsWith('<<', event.valueStart)) return false;
  return event.tagStart < 0 ? event.style === SCALAR_STYLE.PLAIN : /merge>?$/.test(text.slice(event.tagStart, event.tagEnd));
}

export function parse(text: string, source: Source, offset: number): Parsed {
  const fail: Fail = (message, at) => refuse(message, source.place(offset + Math.max(0, Math.min(at, text.length - 1))));
  try {
    const events = eventsOf(text, (characters) => (source.reparsed += characters) <= LIMITS.reparsed);
    return index(events, text, source, fail);
  } catch (thrown) {
    if (!(thrown instanceof SyntaxProblem)) throw thrown;
    return explain(thrown, text, fail);
  }
}

function explain({ message: reason, offset }: SyntaxProblem, text: string, fail: Fail): never {
  const at = Math.min(offset, text.length - 1);
  if (reason.includes('maxDepth')) fail(TOO_DEEP, at);
  if (reason.includes('null byte')) fail('this is not UTF-8 text: it holds a null byte, as UTF-16 does; save it as UTF-8', at);
  // The parser notices a marker on its line, or on the next that holds anything.
  const previous = text.slice(0, lineStart(text, at)).trimEnd().length;
  for (const line of [lineStart(text, previous), lineStart(text, at)]) {
    if (MARKER_IN_LINE.test(text.slice(line, lineEnd(text, line)))) fail(TEMPLATE_MARKER, line);
  }
  // Only the reasons that speak of tags quote the source.
  const cause = /\btag\b/.test(reason) ? 'a malformed tag (a value that starts with "!" needs quotes)' : reason;
  const isLastLine = text.slice(lineEnd(text, at)).trim() === '';
  return fail(`this is not valid YAML or JSON: ${cause}${isLastLine ? '; is the input cut off?' : ''}`, at);
}

function index(events: Event[], text: string, source: Source, fail: Fail): Parsed {
  const sizes = new Int32Array(events.length);
  const aliases = new Map<number, number>();
  const anchors = new Map<string, number>();
  /** The expanded extent of each anchored node that is complete. */
  const extents = new Map<number, { weight: number; height: number }>();
  const merges: number[] = [];
  const stack: Open[] = [];
  let open: Open = { node: 0, keys: undefined, children: 0, weight: 0, height: 0 };
  let weight = 0;

  const addKey = (keys: Map<string, number>, node: number): void => {
    const key = events[aliases.get(node) ?? node]!;
    const at = startOf(events[node]!);
    if (key.type !== EVENT_ID.SCALAR) {
      const isMarker = text.startsWith('{{', at - 1) || text.startsWith('{{', at);
      fail(isMarker ? TEMPLATE_MARKER : 'a map or list stands here as a key; Kubernetes takes only strings', at);
    }
    const name = getScalarValue(text, key);
    const isMerge = name === '<<' && isMergeKey(text, events[node]!);
    const first = keys.get(name);
    if (first !== undefined) {
      const distance = text.slice(Math.max(0, first), at).split('\n').length - 1;
      const where = distance === 0 ? 'on this line' : `${distance} line${distance === 1 ? '' : 's'} above`;
      fail(`duplicate key: the same map already has it ${where}; remove one, or put "---" between two objects`, at);
    }
    keys.set(name, at);
    if (isMerge) merges.push(node);
  };

  const addAlias = (node: number, name: string, at: number): void => {
    const target = anchors.get(name);
    if (target === undefined) fail('an alias has no anchor before it; a value that starts with "*" needs quotes', at);
    const extent = extents.get(target) ?? fail('an alias stands inside its own anchor, so it would expand without end', at);
    aliases.set(node, target);
    weight += extent.weight;
    source.aliasExpansion += extent.weight;
    open.height = Math.max(open.height, extent.height);
    if (stack.length + extent.height > LIMITS.nesting) fail(TOO_DEEP, at);
    if (source.aliasExpansion > LIMITS.aliasExpansion) {
      fail(`aliases expand to more than the limit of ${formatSize(LIMITS.aliasExpansion)}`, at);
    }
  };

  for (let node = 1; node < events.length - 1; node++) {
    const event = events[node]!;
    if (event.type === EVENT_ID.POP) {
      sizes[open.node] = node - open.node;
      const height = open.height + 1;
      if (anchors.size > 0 && (events[open.node] as ScalarEvent).anchorStart >= 0) {
        extents.set(open.node, { weight: weight - open.weight + NODE_WEIGHT, height });
      }
      open = stack.pop() ?? fail('a second YAML document starts after this one; begin its "---" at the margin', 0);
      open.height = Math.max(open.height, height);
      continue;
    }
    if (event.type === EVENT_ID.DOCUMENT) continue;
    const anchor = event.anchorStart < 0 ? undefined : text.slice(event.anchorStart, event.anchorEnd);
    if (event.type === EVENT_ID.ALIAS) addAlias(node, anchor!, event.anchorStart);
    else if (anchor !== undefined) anchors.set(anchor, node);
    if (open.keys && open.children++ % 2 === 0) addKey(open.keys, node);
    if (event.type === EVENT_ID.SCALAR) {
      const own = NODE_WEIGHT + event.valueEnd - event.valueStart;
      weight += own;
      if (anchor !== undefined) extents.set(node, { weight: own, height: 0 });
    } else if (event.type !== EVENT_ID.ALIAS) {
      if (stack.push(open) > LIMITS.nesting) fail(TOO_DEEP, event.start);
      weight += NODE_WEIGHT;
      open = { node, keys: event.type === EVENT_ID.MAPPING ? new Map() : undefined, children: 0, weight, height: 0 };
    }
  }

  const parsed = { events, sizes, aliases };
  const wrong = merges.find((key) => !isMergeable(parsed, key + 1));
  if (wrong !== undefined) fail('a merge key (<<) takes a map or a list of maps', startOf(events[wrong]!));
  return parsed;
}

function isMergeable({ events, sizes, aliases }: Parsed, value: number): boolean {
  const isMap = (node: number): boolean => events[aliases.get(node) ?? node]!.type === EVENT_ID.MAPPING;
  if (events[value]!.type !== EVENT_ID.SEQUENCE) return isMap(value);
  for (let item = value + 1; item < value + sizes[value]!; item += 1 + sizes[item]!) if (!isMap(item)) return false;
  return true;
}
