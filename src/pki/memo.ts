const CAPACITY = 4096;

/** Remembers results by a text, and starts afresh when full, so that a long-lived process does not grow. */
export function memo<T>(): (key: string, compute: () => T) => T {
  const results = new Map<string, T>();
  return (key, compute) => {
    if (!results.has(key)) {
      if (results.size >= CAPACITY) results.clear();
      results.set(key, compute());
    }
    return results.get(key) as T;
  };
}
