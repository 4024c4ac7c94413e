// Importing this runs the test file again with a loopback, a process table and an /etc/hosts of its own.
// Whatever it starts ends with it, even when it is killed.
import { spawnSync } from 'node:child_process';
import { tempFolder, writeFile } from '../support/folders.ts';
import { tool } from '../support/tools.ts';

export const baseHosts = '127.0.0.1 localhost\n';

if (!process.env.RIG_ISOLATED) {
  const folder = tempFolder('isolated');
  const sandbox = [
    ...['--dev-bind', '/', '/', '--unshare-net', '--unshare-pid', '--proc', '/proc', '--die-with-parent'],
    ...['--bind', writeFile(folder, 'hosts', baseHosts), '/etc/hosts'],
  ];
  const inherited = Object.entries(process.env).filter(([name]) => !/_proxy$/i.test(name));
  const { status } = spawnSync(tool('bwrap'), [...sandbox, process.execPath, ...process.execArgv, ...process.argv.slice(1)], {
    env: { ...Object.fromEntries(inherited), RIG_ISOLATED: 'yes', TMPDIR: folder },
    stdio: 'inherit',
  });
  process.exit(status ?? 1);
}
