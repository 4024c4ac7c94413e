// Runs each row of fn-config/README.md through the built program.
import { readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { runGuide } from '../../e2e/support/guides.ts';
import { projectRoot } from '../../e2e/support/tools.ts';
import { Workspace } from '../../e2e/support/workspace.ts';
import { example } from '../testing/workloads.ts';

const folder = join(projectRoot, 'fn-config');
const rows = [...example('README.md').matchAll(/^\| `(\S+)` \| `(\S+)` \|/gm)];

test('every example is listed', () => {
  const files = readdirSync(folder, { recursive: true }).filter((name) => name.endsWith('.yaml'));
  assert.equal([...new Set(rows.flatMap(([, ...listed]) => listed))].sort(), files.sort());
  assert.is(example('webhook/layout.yaml').trimEnd().split('\n').length, 10);
});

for (const [, layout, manifests] of rows) {
  test(`${layout} renders with no warning, to a fixed point in which check finds no fault`, () => {
    const space = new Workspace();
    space.write('layout.yaml', example(layout));
    space.certplan('init', 'layout.yaml');
    const { status, stdout, stderr } = space.attempt('certplan', ['render', 'layout.yaml', join(folder, manifests)]);
    assert.equal([status, stderr], [0, '']);
    assert.match(stdout, /certplan\.dev\/(made|wired)-by/);
    space.write('out.yaml', stdout);
    assert.fixture(space.certplan('render', 'layout.yaml', 'out.yaml'), stdout);
    // Where the cluster makes every certificate, check has none to read, and says so.
    assert.not.match(space.attempt('certplan', ['check', 'out.yaml']).stdout, /^error \[(?!nothing-to-check)/m);
  });
}

test("the README's commands work", () => {
  const space = new Workspace();
  symlinkSync(folder, space.path('fn-config'));
  assert.match(runGuide(space, 'fn-config/README.md'), 'caBundle: LS0t');
});

test.run();
