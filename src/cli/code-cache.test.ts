import { cpSync, readFileSync, rmSync, truncateSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { tempFolder } from '../../e2e/support/folders.ts';
import { toYaml } from '../../e2e/support/objects.ts';
import { Workspace, bundle } from '../../e2e/support/workspace.ts';
import { smallApp, smallLayout } from '../testing/small-app.ts';
import { cacheFile, compileProgram } from './code-cache.ts';

const dist = dirname(bundle);

test('V8 accepts the cache that the build made', () => {
  assert.is(compileProgram(dist, readFileSync(cacheFile(dist))).cachedDataRejected, false);
});

test('a cut-off cache, or none, changes nothing in a render', () => {
  const user = new Workspace();
  user.write('layout.yaml', smallLayout());
  user.write('app.yaml', toYaml(smallApp));
  user.certplan('init', 'layout.yaml');
  const copy = tempFolder('dist');
  cpSync(dist, copy, { recursive: true });
  const render = () => user.attempt(process.execPath, [join(copy, 'certplan.cjs'), 'render', 'layout.yaml', 'app.yaml']);
  const cached = render();
  assert.match(cached.stdout, 'tls.key: LS0t');
  truncateSync(cacheFile(copy), 100_000);
  assert.equal(render(), cached);
  rmSync(cacheFile(copy));
  assert.equal(render(), cached);
});

test.run();
