/** The folder of `render --out`: what may be read beside it, and which of its files are certplan's to change. */
import { existsSync, lstatSync, mkdirSync, realpathSync, statSync } from 'node:fs';
import { join, posix } from 'node:path';
import { type Diagnostic, error, refuse, refuseOnErrors, unlessRefused, warning } from '../diagnostics.ts';
import type { Resource } from '../krm/resource.ts';
import { readStream, writeStream } from '../krm/stream.ts';
import { MADE_BY, SECRET_FILE_ENDING, SOPS_FILE_ENDING } from '../manifests/marks.ts';
import { isSecret } from '../manifests/secrets.ts';
import { annotationsOf } from '../manifests/shape.ts';
import { STDIN, isWithin, readText, withLock } from './files.ts';
import { ignoringSecretFiles } from './gitignore.ts';
import { type FoundFile, KUSTOMIZATIONS } from './manifest-files.ts';
import { type Listed, RECORD, digestOf, formatRecord, readRecord } from './out-record.ts';
import { type FileChange, changeFiles } from './transaction.ts';
import type { Tree } from './tree.ts';

/** A path's folders, outermost first. */
function foldersOf(name: string): string[] {
  const parent = posix.dirname(name);
  return parent === '.' ? [] : [...foldersOf(parent), parent];
}

export class OutFolder {
  constructor(
    private readonly path: string,
    private readonly owner: string,
  ) {
    if (existsSync(path) && !statSync(path).isDirectory()) refuse('is a file; give --out a folder', { file: path });
  }

  refuseInputsWithin(paths: readonly string[]): void {
    const within = paths.find((path) => path !== STDIN && this.holds(path));
    if (within === undefined) return;
    const message = `is an input, and lies in the output folder ${this.path}, where it would be overwritten or applied twice`;
    refuse(`${message}; give --out another folder, or render in place with kpt`, { file: within });
  }

  /** Whether a file that was found in an input folder is the output of this render or of another. */
  isOutput({ path, relative, named }: FoundFile): boolean {
    const root = path.slice(0, -relative.length);
    return !named && (this.holds(path) || foldersOf(relative).some((folder) => existsSync(join(root, folder, RECORD))));
  }

  /** The encrypted Secrets that the last render left. */
  encryptedSecrets(): Resource[] {
    const names = [...readRecord(this.path, this.owner).keys()].filter((name) => name.endsWith(SOPS_FILE_ENDING));
    return names.flatMap((name) => (this.obstacle(name) ? [] : (this.objectsIn(name) ?? [])));
  }

  async write(tree: Tree): Promise<{ written: number; removed: string[]; diagnostics: Diagnostic[] }> {
    mkdirSync(this.path, { recursive: true });
    return withLock(join(this.path, RECORD), () => {
      const changes = this.changesFor(tree, readRecord(this.path, this.owner));
      const holdsKeys = [...tree.keys()].some((name) => name.endsWith(SECRET_FILE_ENDING));
      // Git must ignore keys before they appear. The list comes last, as a file that is already right needs no listing.
      changeFiles(this.path, [
        ...(holdsKeys ? this.changeTo('.gitignore', ignoringSecretFiles(this.textOf('.gitignore') ?? '')) : []),
        ...changes,
        ...this.changeTo(RECORD, formatRecord(this.owner, tree)),
      ]);
      const removed = changes.filter(({ text }) => text === undefined).map(({ name }) => name);
      return { written: changes.length - removed.length, removed, diagnostics: this.unlisted(tree) };
    });
  }

  private holds(path: string): boolean {
    // A pipe has no real path.
    const isStored = existsSync(path) && !statSync(path).isFIFO() && !statSync(path).isSocket();
    return isStored && existsSync(this.path) && isWithin(realpathSync(this.path), realpathSync(path));
  }

  private textOf(name: string): string | undefined {
    const file = join(this.path, name);
    return existsSync(file) ? readText(file) : undefined;
  }

  /** Undefined when the file is missing, or is not manifests. */
  private objectsIn(name: string): Resource[] | undefined {
    const file = join(this.path, name);
    return existsSync(file)
      ? unlessRefused(
          () => readStream(readText(file), file),
          () => undefined,
        )
      : undefined;
  }

  /** What stands in the way of a file: a link, which may lead anywhere, or a file where a folder should be, or the reverse. */
  private obstacle(name: string): string | undefined {
    return [...foldersOf(name), name].find((step) => {
      const found = lstatSync(join(this.path, step), { throwIfNoEntry: false });
      return found && !(step === name ? found.isFile() : found.isDirectory());
    });
  }

  private isOurs(name: string, listed: Listed): boolean {
    const objects = this.objectsIn(name);
    if (!objects?.length) return false;
    // Git carries the list but not the plaintext Secrets, so these may be older than the list.
    const isMade = objects.every((object) => isSecret(object) && annotationsOf(object)[MADE_BY] === this.owner);
    return listed.get(name)?.includes(digestOf(objects)) || (isMade && name.endsWith(SECRET_FILE_ENDING));
  }

  private changeTo(name: string, text: string): FileChange[] {
    const mode = name.endsWith(SECRET_FILE_ENDING) ? 0o600 : undefined;
    const present = this.textOf(name);
    // Git may check a file out with other line ends.
    const isSame = present === text || present?.replaceAll('\r\n', '\n') === text;
    const isExposed = (): boolean => process.platform !== 'win32' && (statSync(join(this.path, name)).mode & 0o077) !== 0;
    return isSame && !(mode && isExposed()) ? [] : [{ name, text, mode }];
  }

  private changesFor(tree: Tree, listed: Listed): FileChange[] {
    const problems: Diagnostic[] = [];
    const report = (name: string, action: string): void => {
      const cause = listed.has(name) ? 'was changed after certplan wrote it' : 'was not written by certplan';
      const remedy = listed.has(name) ? 'make the change in the input, and restore or delete this' : 'move it, or delete it';
      problems.push(error(`${cause}, and this render would ${action} it; ${remedy}`, { file: join(this.path, name) }));
    };

    const writes = [...tree].flatMap(([name, resources]) => {
      const obstacle = this.obstacle(name);
      const text = writeStream(resources);
      const changes = obstacle ? [] : this.changeTo(name, text);
      const isReplaced = changes.length > 0 && ![undefined, text].includes(this.textOf(name));
      if (obstacle || (isReplaced && !this.isOurs(name, listed))) report(obstacle ?? name, 'replace');
      return changes;
    });

    const encrypted = [...tree.keys()].filter((name) => name.endsWith(SOPS_FILE_ENDING));
    const twins = encrypted.map((name) => name.slice(0, -SOPS_FILE_ENDING.length) + SECRET_FILE_ENDING);
    const removals = [...new Set([...listed.keys(), ...twins])].flatMap((name) => {
      if (tree.has(name) || this.obstacle(name) || !existsSync(join(this.path, name))) return [];
      if (this.isOurs(name, listed)) return [{ name, text: undefined }];
      if (listed.has(name)) report(name, 'remove');
      return [];
    });
    refuseOnErrors(problems);
    return [...writes, ...removals];
  }

  /** With a kustomization in the folder, Flux applies only what that lists. */
  private unlisted(tree: Tree): Diagnostic[] {
    return KUSTOMIZATIONS.flatMap((kustomization) => {
      const text = this.textOf(kustomization);
      const missing = text === undefined ? [] : [...tree.keys()].filter((name) => !text.includes(name));
      if (missing.length === 0) return [];
      const message = `does not list ${missing.join(', ')}; add them, or remove this file so that Flux applies the whole folder`;
      return [warning(message, { file: join(this.path, kustomization) })];
    });
  }
}
