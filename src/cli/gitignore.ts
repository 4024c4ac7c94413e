/** Keeps plaintext Secrets out of Git. */
import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { SECRET_FILE_ENDING } from '../manifests/marks.ts';
import { readTextIfAny, withLines, writeAtomically } from './files.ts';

/** The root of the repository that holds a file or, outside one, the file's folder. */
function rootOf(file: string): string {
  const start = dirname(resolve(file));
  for (let folder = start; ; folder = dirname(folder)) {
    if (existsSync(join(folder, '.git'))) return folder;
    if (folder === dirname(folder)) return start;
  }
}

/** The text of a .gitignore, with the pattern of plaintext Secrets. */
export function ignoringSecretFiles(text: string): string {
  const pattern = `*${SECRET_FILE_ENDING}`;
  if (text.split(/\r?\n/).includes(pattern)) return text;
  return withLines(text, ['# Secrets that certplan renders hold private keys.', pattern]);
}

/** In the layout's own folder too, since a package is fetched into other repositories without their root. */
export function ignoreSecretFiles(file: string): void {
  for (const folder of new Set([rootOf(file), dirname(resolve(file))])) {
    const path = join(folder, '.gitignore');
    const text = readTextIfAny(path);
    if (ignoringSecretFiles(text) !== text) writeAtomically(path, ignoringSecretFiles(text));
  }
}
