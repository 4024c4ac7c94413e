// The manual's field reference, and those of its commands that need no other tool.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { blocksOf, runBlock, runGuide } from '../../e2e/support/guides.ts';
import { projectRoot } from '../../e2e/support/tools.ts';
import { Workspace } from '../../e2e/support/workspace.ts';
import { specSchema } from '../config/schema.ts';
import { stateSchema } from '../config/state-schema.ts';
import { example } from '../testing/workloads.ts';

function fieldsOf(schema, skipped) {
  if (typeof schema !== 'object' || schema === skipped) return [];
  const { properties = {}, additionalProperties } = schema;
  const children = [...Object.values(properties), additionalProperties];
  return [...Object.keys(properties), ...children.flatMap((child) => fieldsOf(child, skipped))];
}

for (const [page, fields] of [
  ['docs/layout.md', fieldsOf(specSchema, stateSchema)],
  ['docs/state.md', fieldsOf(stateSchema)],
]) {
  test(`${page} names every field of its schema`, () => {
    const prose = readFileSync(join(projectRoot, page), 'utf8').replace(/^```[^]*?^```$/gm, '');
    const named = new Set(prose.match(/`[^`]+`/g).flatMap((code) => code.match(/\w+/g)));
    assert.ok(fields.length > 20);
    assert.equal(
      fields.filter((field) => !named.has(field)),
      [],
    );
  });
}

test('the commands that renew now', () => {
  const space = new Workspace();
  space.write('certplan.yaml', blocksOf('docs/layout.md', 'yaml')[0]);
  space.certplan('init', 'certplan.yaml');
  assert.is(runGuide(space, 'docs/renewal.md', 'Renewing now').match(/^Renewed /gm).length, 2);
});

test('the commands that check a folder, a dump and a rollout', () => {
  const space = new Workspace();
  space.write('certplan.yaml', example('webhook/layout.yaml'));
  space.write('in.yaml', example('webhook/manifests.yaml'));
  space.certplan('init', 'certplan.yaml');
  space.write('current.yaml', space.certplan('render', 'certplan.yaml', 'in.yaml'));
  space.certplan('renew', 'certplan.yaml');
  space.write('next.yaml', space.certplan('render', 'certplan.yaml', 'in.yaml'));
  space.certplan('render', 'certplan.yaml', 'in.yaml', '--out', 'rendered');
  const output = runBlock(space, `kubectl() { cat current.yaml; }\n${blocksOf('docs/check.md', 'sh')[0]}`);
  assert.is(output.match(/^[1-9]\d* links? proved, 0 failed/gm).length, 3);
});

test.run();
