// explain on upstream's manifests, and against a render that the real sops encrypted.
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { ofKind, toYaml } from './support/objects.ts';
import { karmadaObjects } from './support/upstream.ts';
import { Workspace } from './support/workspace.ts';

test('encrypted Secrets are named as not compared, and restarts are still found', () => {
  const workspace = new Workspace();
  workspace.certplan('init', 'layout.yaml', '--profile', 'karmada', '--layout', 'split');
  const objects = workspace.render('layout.yaml', karmadaObjects('karmada-deploy').host);
  const secrets = ofKind(objects, 'Secret').filter(({ metadata }) => metadata.name.startsWith('karmada-webhook'));
  const [recipient] = /age1\w+/.exec(workspace.run('age-keygen', []))!;
  workspace.write('old/rest.yaml', toYaml(objects.filter((object) => !secrets.includes(object))));
  workspace.write('old/secrets.yaml', toYaml(secrets));
  workspace.run('sops', ['-e', '-i', '--age', recipient, '--encrypted-regex', '^(data|stringData)$', 'old/secrets.yaml']);
  workspace.set('layout.yaml', ['spec', 'components', 'karmada-webhook', 'hosts'], ['hooks.example']);

  const { changes } = JSON.parse(workspace.certplan('explain', 'layout.yaml', '--against', 'old', '-o', 'json'));
  assert.equal(changes, [
    { about: 'restart', reason: 'their files change', where: ['Deployment/karmada-webhook'] },
    {
      about: 'unchecked',
      reason: 'encrypted with SOPS; give --against the earlier layout to compare them',
      where: ['karmada-webhook-cert', 'karmada-webhook-config'],
    },
  ]);
});

test.run();
