/** The executable: starts the bundle of main.ts that lies beside it. */
import { existsSync, readFileSync } from 'node:fs';
import { setFlagsFromString } from 'node:v8';
import { cacheFile, compileProgram } from './code-cache.ts';

const cache = cacheFile(__dirname);
const program = compileProgram(__dirname, existsSync(cache) ? readFileSync(cache) : undefined);
// Node 20 spends a quarter of a small render optimising code that has already run for the last time. Later ones lack this flag.
// It is set only now, since a cache is refused under other flags than it was made with.
if (process.version.startsWith('v20.')) setFlagsFromString('--interrupt-budget=1000000');
program.runInThisContext()(require);
