// Each folder of testdata/golden is a stored layout, which must open and give the same keys in every release.
import { createHash } from 'node:crypto';
import { existsSync, readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { projectRoot } from '../../e2e/support/tools.ts';
import { Workspace } from '../../e2e/support/workspace.ts';

const root = join(projectRoot, 'testdata/golden');
const env = { CERTPLAN_SEED_FILE: join(root, 'public-seeds.txt'), CERTPLAN_NOW: '2031-06-01T00:00:00Z' };

/** Digests fix every byte, and keep keys out of the repository. */
const digestFiles = (text) =>
  text.replace(/(?<=: )[A-Za-z0-9+/]{100,}=*$/gm, (data) => `<${createHash('sha256').update(data).digest('hex').slice(0, 24)}>`);

for (const { name } of readdirSync(root, { withFileTypes: true }).filter((entry) => entry.isDirectory())) {
  test(name, () => {
    const [input, expected] = ['input.yaml', 'expected.yaml'].map((file) => join(root, name, file));
    const actual = digestFiles(
      new Workspace().run(
        'certplan',
        ['render', join(root, name, 'layout.yaml'), existsSync(input) ? input : join(root, '../control-plane')],
        { env },
      ),
    );
    if (process.env.UPDATE_GOLDEN) writeFileSync(expected, actual);
    assert.fixture(actual, readFileSync(expected, 'utf8'));
  });
}

test.run();
