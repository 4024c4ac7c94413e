/** Changes several files of a folder, or none. */
import { copyFileSync, existsSync, mkdirSync, renameSync, rmSync, rmdirSync, writeFileSync } from 'node:fs';
import { dirname, join, posix } from 'node:path';

export interface FileChange {
  /** Below the folder. */
  name: string;
  /** Undefined removes the file. */
  text: string | undefined;
  mode?: number;
}

/** Its files end in no .yaml and Git ignores them, so that what a killed run leaves is neither applied nor committed. */
const STAGE = '.certplan-stage';

function removeEmptyFolders(root: string, name: string): void {
  try {
    for (let folder = posix.dirname(name); folder !== '.'; folder = posix.dirname(folder)) rmdirSync(join(root, folder));
  } catch {
    // It holds something else.
  }
}

/** Everything that needs space is written first, and a failure after that is undone. The caller holds the folder's lock. */
export function changeFiles(root: string, changes: readonly FileChange[]): void {
  if (changes.length === 0) return;
  const stage = join(root, STAGE);
  const steps = changes.map((change, index) => ({
    ...change,
    target: join(root, change.name),
    fresh: join(stage, `${index}.new`),
    former: join(stage, `${index}.old`),
  }));
  const done: typeof steps = [];
  let subject = root;
  try {
    rmSync(stage, { recursive: true, force: true });
    mkdirSync(stage, { mode: 0o700 });
    writeFileSync(join(stage, '.gitignore'), '*\n');
    for (const { text, mode, target, fresh, former } of steps) {
      subject = target;
      if (text !== undefined) writeFileSync(fresh, text, { mode });
      if (existsSync(target)) copyFileSync(target, former);
    }
    for (const step of steps) {
      subject = step.target;
      mkdirSync(dirname(step.target), { recursive: true });
      if (step.text === undefined) rmSync(step.target);
      else renameSync(step.fresh, step.target);
      done.push(step);
    }
  } catch (thrown) {
    for (const { target, former } of done.reverse()) {
      if (existsSync(former)) renameSync(former, target);
      else rmSync(target);
    }
    throw Object.assign(thrown as Error, { path: subject });
  } finally {
    rmSync(stage, { recursive: true, force: true });
    for (const { name, target } of done) if (!existsSync(target)) removeEmptyFolders(root, name);
  }
}
