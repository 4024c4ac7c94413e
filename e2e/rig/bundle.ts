import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { tempFolder } from '../support/folders.ts';

const bundles = new Map<string, string>();

/** A TypeScript program as one file that plain Node starts quickly, with no node_modules in sight. */
export function bundled(source: string): string {
  if (!bundles.has(source)) {
    const outfile = join(tempFolder('bundle'), 'main.cjs');
    buildSync({ entryPoints: [source], outfile, bundle: true, platform: 'node', logLevel: 'error' });
    bundles.set(source, outfile);
  }
  return bundles.get(source)!;
}
