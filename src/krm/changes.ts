/** What the comparison asks of the block and flow editors. */
import { listTree, mapTree, treeOf, type Model, type Tree } from './emit.ts';
import type { Entry } from './spans.ts';

/** A value to write; in a map, with its key. */
export interface Addition {
  key?: string;
  value: unknown;
  model?: Model;
}

/** What becomes of a map's or list's entries. At least one of the old ones stays. */
export interface Changes {
  removed: ReadonlySet<Entry>;
  /** By the entry that stays and that they go before; under undefined, those for the end. */
  added: ReadonlyMap<Entry | undefined, readonly Addition[]>;
}

/** The additions as a map or list of their own. */
export function additionsTree(additions: readonly Addition[]): Tree {
  if (additions[0]?.key === undefined) return listTree(additions.map(({ value, model }) => treeOf(value, model)));
  return mapTree(additions.map(({ key, value, model }) => [key!, treeOf(value, model)]));
}
