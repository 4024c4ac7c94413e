/** The copy of a tenant's repository that Argo CD runs a plugin in. Nothing outside it may be read. */
import { readdirSync, readlinkSync, realpathSync } from 'node:fs';
import { dirname, join, posix, relative, resolve } from 'node:path';
import { refuse } from '../diagnostics.ts';
import { isWithin } from './files.ts';

/** As the system resolves it: Node's own would take `..` before following a link. */
export function realPathOf(path: string): string | undefined {
  try {
    return realpathSync.native(path);
  } catch {
    return undefined;
  }
}

/** Argo CD names no root, only the way from it to the application. A way that does not lead here, as through a link, is not believed. */
function rootAbove(folder: string, sourcePath: string): string {
  const way = posix.resolve('/', sourcePath);
  return way !== '/' && folder.endsWith(way) ? folder.slice(0, -way.length) || '/' : folder;
}

export class Repository {
  /** The application's folder. Like `root`, it is a real path. */
  readonly folder: string;
  readonly root: string;

  constructor(folder: string, sourcePath: string, seedFolder: string) {
    this.folder = realpathSync.native(folder);
    this.root = rootAbove(this.folder, sourcePath);
    if (isWithin(this.root, seedFolder) || isWithin(seedFolder, this.root)) {
      refuse('the repository and CERTPLAN_SEED_DIR overlap; mount the keyrings apart from the repositories');
    }
    this.refuseLinksOut(this.root);
  }

  /** A path's name in messages. */
  nameOf(path: string): string {
    return relative(this.folder, path) || '.';
  }

  /** The real path of what a tenant named. Missing and outside get one answer, so that it tells nothing about the sidecar. */
  locate(path: string, from = this.folder): string | undefined {
    const found = realPathOf(resolve(from, path));
    return found !== undefined && isWithin(this.root, found) ? found : undefined;
  }

  /** Helm and kustomize follow links, so every link is judged before they run. */
  private refuseLinksOut(folder: string): void {
    for (const entry of readdirSync(folder, { withFileTypes: true })) {
      const path = join(folder, entry.name);
      if (entry.isDirectory()) this.refuseLinksOut(path);
      if (!entry.isSymbolicLink()) continue;
      const target = readlinkSync(path);
      const ends = [resolve(dirname(path), target), realPathOf(path) ?? this.root];
      if (posix.isAbsolute(target) || !ends.every((end) => isWithin(this.root, end))) {
        refuse('is a symbolic link that is absolute or leaves the repository; commit the file itself', {
          file: this.nameOf(path),
        });
      }
    }
  }
}
