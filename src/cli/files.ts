/** Reading files, and writing them so that no failure leaves half of one. */
import { randomUUID } from 'node:crypto';
import { chmodSync, existsSync, readFileSync, realpathSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, sep } from 'node:path';
import { getSystemErrorMap } from 'node:util';
import { type Diagnostic, error, refuse } from '../diagnostics.ts';
import { LIMITS, formatSize } from '../krm/limits.ts';

export const STDIN = '-';

function refuseSize(file: string): never {
  return refuse(`is larger than the limit of ${formatSize(LIMITS.inputSize)}; render it in parts`, { file });
}

/** Bytes that are not UTF-8 would come out changed, so they are refused. */
function decode(bytes: Buffer, file: string): string {
  try {
    return new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch {
    return refuse('is not UTF-8 text; save it as UTF-8, not as UTF-16 or in a code page', { file });
  }
}

export function readText(file: string): string {
  const stats = statSync(file);
  if (stats.isDirectory()) refuse('is a folder; name a file', { file });
  if (stats.size > LIMITS.inputSize) refuseSize(file);
  return decode(readFileSync(file), file);
}

export function readTextIfAny(file: string): string {
  return existsSync(file) ? readText(file) : '';
}

/** Adds lines to a text that may lack its last newline. */
export function withLines(text: string, lines: readonly string[]): string {
  return text.replace(/(?<=[^\n])$/, '\n') + lines.map((line) => `${line}\n`).join('');
}

export async function readStdin(): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of process.stdin as AsyncIterable<Buffer>) {
    if ((size += chunk.length) > LIMITS.inputSize) refuseSize('stdin');
    chunks.push(chunk);
  }
  return decode(Buffer.concat(chunks), 'stdin');
}

/** Whether a path is a folder or lies below it, by their names alone. */
export function isWithin(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way.split(sep)[0] !== '..' && !isAbsolute(way);
}

function targetOf(file: string): string {
  return existsSync(file) ? realpathSync(file) : file;
}

/** Replaces a file in one step, through a symbolic link too. Without `mode` it keeps the one that it has. */
export function writeAtomically(file: string, text: string, mode?: number): void {
  const target = targetOf(file);
  const formerMode = statSync(target, { throwIfNoEntry: false })?.mode;
  if (formerMode !== undefined && !(formerMode & 0o200)) refuse('is read-only; make it writable', { file });
  const temporary = join(dirname(target), `.${basename(target)}.${randomUUID()}.tmp`);
  try {
    writeFileSync(temporary, text, { mode, flag: 'wx', flush: true });
    if (mode === undefined && formerMode !== undefined) chmodSync(temporary, formerMode);
    renameSync(temporary, target);
  } catch (thrown) {
    rmSync(temporary, { force: true });
    throw Object.assign(thrown as Error, { path: file });
  }
}

/** Keeps other certplan commands off a file. The lock of one that was killed lapses by itself. */
export async function withLock<T>(file: string, work: () => T | Promise<T>): Promise<T> {
  const { lock } = await import('proper-lockfile');
  const target = targetOf(file);
  const acquire = (retries: number): ReturnType<typeof lock> =>
    lock(target, { realpath: false, stale: 10_000, retries: { retries, factor: 1, minTimeout: 100, randomize: true } });
  const release = await acquire(0)
    .catch((thrown: NodeJS.ErrnoException) => (thrown.code === 'ELOCKED' ? acquire(200) : Promise.reject(thrown)))
    .catch((thrown: NodeJS.ErrnoException) => {
      if (thrown.code === 'ELOCKED')
        refuse('is being changed by another certplan command; try again when it has ended', { file });
      throw Object.assign(thrown, { path: file });
    });
  try {
    return await work();
  } finally {
    await release();
  }
}

const REMEDIES: Record<string, string> = {
  ENOENT: 'check the path',
  EACCES: 'check its permissions, and those of its folder',
  EROFS: 'use a writable place',
  ENOSPC: 'free some space and try again',
  EISDIR: 'name a file',
};

/** A failure of the system as a message, or undefined for anything else. */
export function systemProblem(thrown: unknown): Diagnostic | undefined {
  const { errno, code = '', path, syscall } = thrown as NodeJS.ErrnoException;
  if (errno === undefined || syscall === undefined) return undefined;
  const cause = getSystemErrorMap().get(errno)?.[1] ?? code;
  return error([cause, REMEDIES[code]].filter(Boolean).join('; '), {
    file: path ?? (syscall === 'write' ? 'stdout' : undefined),
  });
}
