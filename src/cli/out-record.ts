/** The list, kept in an output folder, of the files that certplan wrote there. */
import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { refuse } from '../diagnostics.ts';
import { groupBy } from '../group.ts';
import type { Resource } from '../krm/resource.ts';
import { sortedJson } from '../krm/sorted.ts';
import { isPlaintextSecret } from '../manifests/secrets.ts';
import { readText } from './files.ts';
import type { Tree } from './tree.ts';

export const RECORD = '.certplan-files';

/** The digests that each file may have: two, after a merge that kept both sides. */
export type Listed = Map<string, string[]>;

const HEADING = '# The files that `certplan render --out` wrote here, and may replace or remove. Commit it with them.';

/** Of values and not of text, so that a formatter does not disown a file. A digest of a Secret would confirm a guess at it. */
export function digestOf(resources: readonly Resource[]): string {
  if (resources.length > 0 && resources.every(isPlaintextSecret)) return 'plaintext-secret';
  const values = sortedJson(resources.map((resource) => resource.read()));
  return createHash('sha256').update(values).digest('hex').slice(0, 16);
}

export function formatRecord(owner: string, tree: Tree): string {
  const lines = [...tree.keys()].sort().map((name) => `${digestOf(tree.get(name)!)} ${encodeURI(name)}`);
  return [HEADING, `layout ${owner}`, ...lines, ''].join('\n');
}

function nameOf(encoded: string, file: string): string {
  try {
    const name = decodeURI(encoded);
    if (!name.includes('\0') && name.split(/[/\\]/).every((step) => !['', '.', '..'].includes(step))) return name;
  } catch {
    // Refused below.
  }
  return refuse(`lists ${encoded}, which is not a file of this folder; restore the list from Git`, { file });
}

export function readRecord(folder: string, owner: string): Listed {
  const file = join(folder, RECORD);
  if (!existsSync(file)) return new Map();
  const text = readText(file);
  const writer = /^layout (\S+)/m.exec(text)?.[1];
  if (writer !== undefined && writer !== owner) {
    refuse(`holds the output of layout ${writer}; give ${owner} a folder of its own or, after a rename, empty this one`, {
      file: folder,
    });
  }
  const lines = [...text.matchAll(/^([0-9a-f]{16}|plaintext-secret) (\S+)/gm)];
  const byName = groupBy(lines, ([, , name = '']) => [nameOf(name, file)]);
  return new Map([...byName].map(([name, found]) => [name, found.map(([, digest = '']) => digest)]));
}
