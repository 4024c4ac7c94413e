// npm's `prepare`: builds the package. Plain JavaScript, since it may have to install the compiler first.
import { execSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import process from 'node:process';

const run = (command) => execSync(command, { stdio: ['ignore', process.stderr, 'inherit'] });

// `npm install --global GIT_URL` runs this without the development dependencies.
if (!existsSync('node_modules/tsx')) run('npm ci --global=false --prefix=. --include=dev --ignore-scripts --no-audit --no-fund');
run('node --import tsx scripts/build.ts');
run('node --import tsx scripts/declare.ts');
