/**
 * Compiling the program is a third of a small render, so the build saves V8's bytecode beside it. That holds code and no
 * data, and is never written at run time.
 */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Script } from 'node:vm';

/** V8 does not tell all its builds apart, so only the Node that made a cache finds it. Any other compiles the source. */
export function cacheFile(folder: string): string {
  return join(folder, `cli-${process.version}-${process.platform}-${process.arch}.cache`);
}

/** The bundled commands, as a script whose value is a function of `require`. */
export function compileProgram(folder: string, cachedData?: Buffer): Script {
  const filename = join(folder, 'cli.cjs');
  return new Script(`(function (require) {${readFileSync(filename, 'utf8')}\n})`, { filename, cachedData });
}
