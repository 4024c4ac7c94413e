import { remember } from '../remember.ts';

const CAPACITY = 4096;

/** Remembers results by a text, and starts afresh when full, so that a long-lived process does not grow. */
export function memo<T>(): (key: string, compute: () => T) => T {
  const results = new Map<string, T>();
  return (key, compute) => {
    if (results.size >= CAPACITY && !results.has(key)) results.clear();
    return remember(results, key, compute);
  };
}
