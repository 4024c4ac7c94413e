/** A list for a message, cut short when it is long. Every folder may import this file. */
export function abridged(items: readonly string[], most: number): string[] {
  return items.length > most + 1 ? [...items.slice(0, most), `and ${items.length - most} more`] : [...items];
}
