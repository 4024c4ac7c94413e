/** The executable: starts the bundle of main.ts that lies beside it. */
import { existsSync, readFileSync } from 'node:fs';
import { cacheFile, compileProgram } from './code-cache.ts';

const cache = cacheFile(__dirname);
compileProgram(__dirname, existsSync(cache) ? readFileSync(cache) : undefined).runInThisContext()(require);
