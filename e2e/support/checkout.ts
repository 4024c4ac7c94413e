import { cpSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { tempFolder } from './folders.ts';
import { projectRoot, run } from './tools.ts';

/** The working tree as a fresh clone of it would be: nothing built, nothing installed. */
export function cleanCheckout(): string {
  const folder = tempFolder('checkout');
  const names = run('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard'], { cwd: projectRoot }).split('\0');
  for (const name of names) if (name && existsSync(join(projectRoot, name))) cpSync(join(projectRoot, name), join(folder, name));
  return folder;
}

/** Keeps npm to the work that is tested. */
export const quietNpm = { npm_config_prefer_offline: 'true', npm_config_audit: 'false', npm_config_fund: 'false' };
