/** Plain data, as YAML and JSON hold it. Every key is data, `__proto__` and `constructor` too. */
import type { Path } from '../diagnostics.ts';

export type ValueMap = Record<string, unknown>;

export function isMap(value: unknown): value is ValueMap {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function isCollection(value: unknown): value is object {
  return typeof value === 'object' && value !== null;
}

export function setKey(map: ValueMap, key: string, value: unknown): void {
  if (key === '__proto__') Object.defineProperty(map, key, { value, enumerable: true, writable: true, configurable: true });
  else map[key] = value;
}

export function childOf(value: unknown, step: string | number): unknown {
  if (typeof step === 'number') return Array.isArray(value) ? value[step] : undefined;
  return isMap(value) && Object.hasOwn(value, step) ? value[step] : undefined;
}

export function valueAt(value: unknown, path: Path): unknown {
  return path.reduce(childOf, value);
}

/** A copy that shares nothing, not even with itself, and has no undefined properties. */
export function plainCopy(value: unknown): unknown {
  if (Array.isArray(value)) return Array.from(value, (item) => plainCopy(item) ?? null);
  if (!isMap(value)) return value;
  const copy: ValueMap = {};
  for (const key of Object.keys(value)) if (value[key] !== undefined) setKey(copy, key, plainCopy(value[key]));
  return copy;
}

/** The order of a map's keys does not count. */
export function equal(a: unknown, b: unknown): boolean {
  if (a === b || Object.is(a, b)) return true;
  if (Array.isArray(a)) return Array.isArray(b) && a.length === b.length && a.every((item, index) => equal(item, b[index]));
  if (!isMap(a) || !isMap(b)) return false;
  const keys = Object.keys(a);
  return keys.length === Object.keys(b).length && keys.every((key) => Object.hasOwn(b, key) && equal(a[key], b[key]));
}

/** `root` with `value` at `path`, or without it when undefined. Only the way there is copied. */
export function withValue(root: unknown, path: Path, value: unknown): unknown {
  const [step, ...rest] = path;
  if (step === undefined) return value;
  const child = withValue(childOf(root, step), rest, value);
  if (typeof step === 'number') {
    const list = [...((root ?? []) as unknown[])];
    list.splice(step, 1, ...(child === undefined ? [] : [child]));
    return list;
  }
  const map = { ...(root as ValueMap | undefined) };
  if (child === undefined) delete map[step];
  else setKey(map, step, child);
  return map;
}

/** The first part of `path` that holds something which the next step cannot enter, with what it would have to be. */
export function obstacle(root: unknown, path: Path): { field: Path; expected: string } | undefined {
  let value = root;
  for (const [depth, step] of path.entries()) {
    const holder = value ?? (typeof step === 'number' ? [] : {});
    if (typeof step === 'string' ? !isMap(holder) : !Array.isArray(holder) || step > holder.length) {
      const list = Array.isArray(holder) ? `a list of at least ${step} items` : 'a list';
      return { field: path.slice(0, depth), expected: typeof step === 'string' ? 'a map' : list };
    }
    value = childOf(holder, step);
  }
  return undefined;
}

/** How many items pass a test that holds for the start of a list and for nothing after, by binary search. */
export function countWhile<T>(sorted: readonly T[], test: (item: T) => boolean): number {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (test(sorted[middle]!)) low = middle + 1;
    else high = middle;
  }
  return low;
}
