/** Names for the files that hold one Secret each. */
import { posix } from 'node:path';
import type { Resource } from '../krm/resource.ts';

/** An object's name as a visible file's, whatever it holds. */
export function fileStem(name: string): string {
  return name.replace(/^\.|[^\w.-]/g, '-').slice(0, 200);
}

/** Gives each Secret a path that no earlier one got: namespaces may have Secrets of one name. */
export function secretFileNamer(): (secret: Resource, folder: string, ending: string) => string {
  const counts = new Map<string, number>();
  return ({ name }, folder, ending) => {
    const stem = posix.join(folder, fileStem(name).replaceAll('_', '-') || 'secret');
    const count = (counts.get(stem) ?? 0) + 1;
    counts.set(stem, count);
    return `${stem}${count > 1 ? `_${count}` : ''}${ending}`;
  };
}
