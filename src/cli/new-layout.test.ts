import { Ajv } from 'ajv';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { parse } from 'yaml';
import { Workspace } from '../../e2e/support/workspace.ts';

test('init links a schema that the layout meets, and refreshes it', () => {
  const user = new Workspace();
  user.certplan('init', 'pki/layout.yaml', '--profile', 'karmada');
  const [, link] = /^# yaml-language-server: \$schema=(\S+)\n/.exec(user.read('pki/layout.yaml'));
  const schema = user.read(`pki/${link}`);
  const validate = new Ajv({ strict: false }).compile(JSON.parse(schema));
  const layout = parse(user.read('pki/layout.yaml'));
  assert.ok(validate(layout));
  assert.not(validate({ ...layout, spec: { profil: 'karmada' } }));

  user.write(`pki/${link}`, '{}');
  user.certplan('init', 'pki/layout.yaml');
  assert.is(user.read(`pki/${link}`), schema);
});

test.run();
