// npm's `prepare`: builds the package. Plain JavaScript, since it may have to install the compiler first.
import { execSync } from 'node:child_process';
import { existsSync, lstatSync, mkdirSync, realpathSync, unlinkSync } from 'node:fs';
import { join } from 'node:path';
import process from 'node:process';

const run = (command) => execSync(command, { stdio: ['ignore', process.stderr, 'inherit'] });

/**
 * Under `npm install --global GIT_URL`, npm prepares its temporary clone with an install that is global too. That one brings no
 * development dependency, and leaves a link to the clone where the package is about to be unpacked.
 */
function removeLinkToClone() {
  const { _PACOTE_NO_PREPARE_: isGitClone, npm_config_global_prefix: prefix = '', npm_package_name: name = '' } = process.env;
  const link = join(prefix, process.platform === 'win32' ? '' : 'lib', 'node_modules', name);
  if (!isGitClone || !existsSync(link) || !lstatSync(link).isSymbolicLink() || realpathSync(link) !== process.cwd()) return;
  unlinkSync(link);
  mkdirSync(link);
}

if (!existsSync('node_modules/tsx')) run('npm ci --global=false --prefix=. --include=dev --ignore-scripts --no-audit --no-fund');
run('node --import tsx scripts/build.ts');
run('node --import tsx scripts/declare.ts');
removeLinkToClone();
