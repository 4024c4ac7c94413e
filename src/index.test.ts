import { Configs } from 'kpt-functions';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { createKptFunc, render } from './index.ts';
import { formatSeed } from './pki/keyring.ts';
import { Project, START, assertRefused, find, ofKind, toYaml } from './testing/project.ts';
import { smallApp, smallSpec } from './testing/small-app.ts';

const project = await Project.create(smallSpec);
const given = { layout: project.document, seeds: formatSeed(project.keyring.seeds[0]), now: new Date(START * 1000) };
const expected = await project.render(smallApp);

test('render takes text or objects, and changes neither', async () => {
  const manifests = structuredClone(smallApp);
  assert.equal((await render({ ...given, manifests })).objects, expected.objects);
  assert.equal(manifests, smallApp);
  assert.is((await render({ ...given, layout: toYaml([given.layout]), manifests: toYaml(smallApp) })).yaml, expected.text);
  for (const manifests of [undefined, []]) assert.is(ofKind((await render({ ...given, manifests })).objects, 'Secret').length, 2);
});

test('render takes no seed from the environment, and refuses bad options', async () => {
  process.env.CERTPLAN_SEED = given.seeds;
  await assertRefused(() => render({ ...given, seeds: '' }), 'needs seed');
  await assertRefused(() => render({ ...given, seeds: undefined }), 'seeds must be');
  await assertRefused(() => render({ ...given, now: START }), 'now must be');
  await assertRefused(() => render({ ...given, layout: undefined }), 'holds no CertificateLayout');
});

test('the KptFunc renders Configs, and sends keys to files that Git ignores', async () => {
  const configs = new Configs(smallApp, given.layout);
  await createKptFunc(given)(configs);
  const { data, metadata } = find(configs.getAll(), 'Secret', 'api-cert');
  assert.equal(data, find(expected.objects, 'Secret', 'api-cert').data);
  assert.is(metadata.annotations['config.kubernetes.io/path'], 'api-cert.certplan-secret.yaml');
  const first = configs.getAll();
  await createKptFunc(given)(configs);
  assert.equal(configs.getAll(), first);
});

test('the KptFunc reports a refusal, throws it, and changes nothing', async () => {
  const configs = new Configs(smallApp, given.layout);
  const before = structuredClone(configs.getAll());
  await assertRefused(() => createKptFunc({ ...given, seeds: '' })(configs), 'needs seed');
  assert.equal(configs.getAll(), before);
  assert.equal(
    configs.getResults().map(({ severity, field }) => [severity, field]),
    [['error', { path: 'spec.state.seed' }]],
  );
});

test.run();
