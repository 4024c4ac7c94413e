/** Decides which items of a list became which, so that their comments and spelling stay with them. */
import { childOf, countWhile, equal, isCollection } from './values.ts';

type Label = (item: unknown) => string | undefined;
type Pair = readonly [from: number, to: number];

/** What an item is called: a map's `name`, or the flag of `--flag=value`. */
function identity(item: unknown): string | undefined {
  const name = childOf(item, 'name');
  if (typeof name === 'string') return `name ${name}`;
  return typeof item === 'string' ? /^--?[^=\s]+(?==|$)/.exec(item)?.[0] : undefined;
}

/** From the surest likeness to the weakest. Items with different identities never pair. */
const LABELS: readonly Label[] = [
  (item) => JSON.stringify(item),
  identity,
  (item) => (identity(item) === undefined ? String(isCollection(item)) : undefined),
];

/** For each wanted item, the position of the old item that it continues, if any. Positions only rise. */
export function align(old: readonly unknown[], wanted: readonly unknown[]): (number | undefined)[] {
  const origins = new Array<number | undefined>(wanted.length).fill(undefined);

  function pairBetween([from, to]: Pair, [fromEnd, toEnd]: Pair, level: number): void {
    while (from < fromEnd && to < toEnd && equal(old[from], wanted[to])) origins[to++] = from++;
    while (from < fromEnd && to < toEnd && equal(old[fromEnd - 1], wanted[toEnd - 1])) origins[--toEnd] = --fromEnd;
    const label = LABELS[level];
    if (!label || from === fromEnd || to === toEnd) return;
    const waiting = new Map<string | undefined, number[]>();
    for (let at = fromEnd - 1; at >= from; at--) {
      const name = label(old[at]);
      if (name !== undefined) (waiting.get(name) ?? waiting.set(name, []).get(name)!).push(at);
    }
    const candidates: Pair[] = [];
    for (let at = to; at < toEnd; at++) {
      const origin = waiting.get(label(wanted[at]))?.pop();
      if (origin !== undefined) candidates.push([origin, at]);
    }
    let start: Pair = [from, to];
    for (const pair of longestRising(candidates)) {
      origins[pair[1]] = pair[0];
      pairBetween(start, pair, level + 1);
      start = [pair[0] + 1, pair[1] + 1];
    }
    pairBetween(start, [fromEnd, toEnd], level + 1);
  }

  pairBetween([0, 0], [old.length, wanted.length], 0);
  return origins;
}

/** The most pairs that do not cross, by patience sorting. */
function longestRising(pairs: readonly Pair[]): Pair[] {
  const tops: Pair[] = [];
  const before = new Map<Pair, Pair | undefined>();
  for (const pair of pairs) {
    const pile = countWhile(tops, (top) => top[0] < pair[0]);
    before.set(pair, tops[pile - 1]);
    tops[pile] = pair;
  }
  const chain: Pair[] = [];
  for (let pair = tops.at(-1); pair; pair = before.get(pair)) chain.push(pair);
  return chain.reverse();
}
