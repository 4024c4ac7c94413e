import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';

const root = mkdtempSync(join(tmpdir(), 'certplan-e2e-'));
process.on('exit', () => rmSync(root, { recursive: true, force: true, maxRetries: 5 }));

/** A new empty folder, removed when the process exits. */
export function tempFolder(label = 'test'): string {
  return mkdtempSync(join(root, `${label}-`));
}

/** Writes a file and the folders above it, and returns its path. */
export function writeFile(folder: string, name: string, content: string | Uint8Array): string {
  const path = join(folder, name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
  return path;
}
