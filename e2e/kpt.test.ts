import { cpSync, readFileSync, readdirSync } from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { blocksOf, runGuide } from './support/guides.ts';
import { assertWired } from './support/judge.ts';
import { ofKind, parseObjects, secret, toYaml } from './support/objects.ts';
import { memberKubeconfig, upstreamPath } from './support/upstream.ts';
import { Workspace } from './support/workspace.ts';

const LAYOUT = 'karmada/certplan.yaml';
const EVAL = ['fn', 'eval', 'karmada', '--exec', 'certplan'];

function repository() {
  const space = new Workspace();
  space.run('git', ['init', '-q']);
  cpSync(upstreamPath('karmada-deploy'), space.path('karmada'), { recursive: true });
  space.run('chmod', ['-R', 'u+w', 'karmada']);
  return space;
}

const files = (space) =>
  Object.fromEntries(readdirSync(space.path('karmada')).map((name) => [name, space.read(`karmada/${name}`)]));
const manifests = (space) =>
  Object.entries(files(space)).flatMap(([name, text]) => (name.endsWith('.yaml') ? parseObjects(text) : []));
const comments = (text) => text.match(/(?<=^\s*)#.*/gm);

test('in place: comments survive, a second run changes no byte, and Git stages no key', () => {
  const space = repository();
  const before = files(space);
  runGuide(space, 'docs/kpt.md', 'Once, in place');
  space.set(LAYOUT, ['spec', 'karmada'], { endpoint: 'https://192.0.2.10:5443' });
  space.set(LAYOUT, ['spec', 'components'], { 'karmada-interpreter-webhook-example': { hosts: ['192.0.2.20'] } });
  space.run('kpt', EVAL);
  const first = files(space);
  for (const [name, text] of Object.entries(before)) assert.equal(comments(first[name]), comments(text), name);
  assert.is(assertWired([...manifests(space), memberKubeconfig]), 22);

  space.run('kpt', EVAL);
  assert.equal(files(space), first);

  space.run('git', ['add', '-A']);
  const staged = space.run('git', ['diff', '--cached']);
  const decoded = (text) =>
    (text.match(/[A-Za-z0-9+/]{40,}/g) ?? []).map((data) => Buffer.from(data, 'base64').toString('latin1')).join();
  assert.match(decoded(staged), 'BEGIN CERTIFICATE');
  assert.not.match(staged + decoded(staged), /PRIVATE KEY|client-key-data|certplan-seed-v1/);
  assert.is(Object.keys(first).filter((name) => name.endsWith('.certplan-secret.yaml')).length, 27);
});

test('as a pipeline it gives the same Secrets, and a move in place prunes the old ones at its end', () => {
  const space = repository();
  space.certplan('init', LAYOUT, '--profile', 'karmada');
  const secrets = (objects) => Object.fromEntries(ofKind(objects, 'Secret').map(({ metadata, data }) => [metadata.name, data]));
  const expected = secrets(parseObjects(space.certplan('render', LAYOUT, 'karmada')));
  space.write('karmada/Kptfile', blocksOf('docs/kpt.md', 'yaml')[0]);
  runGuide(space, 'docs/kpt.md', 'In a pipeline');
  assert.equal(secrets(manifests(space)), expected);

  space.set(LAYOUT, ['spec', 'layout'], 'split');
  runGuide(space, 'docs/kpt.md', 'In a pipeline');
  assert.ok(files(space)['karmada-cert.certplan-secret.yaml']);
  space.certplan('init', LAYOUT);
  runGuide(space, 'docs/kpt.md', 'In a pipeline');
  assert.not(files(space)['karmada-cert.certplan-secret.yaml']);
  assert.is(ofKind(manifests(space), 'Secret').length, 27);
});

test('a package that is fetched into another repository keeps its keys out of Git', () => {
  const space = repository();
  space.certplan('init', LAYOUT, '--profile', 'karmada');
  const git = (...args) => space.run('git', ['-c', 'user.name=test', '-c', 'user.email=test@example.com', ...args]);
  git('add', '-A');
  git('commit', '-qm', 'Add the package');
  git('clone', '-q', '--bare', '.', 'origin.git');
  git('init', '-q', 'other');
  space.run('kpt', [
    'pkg',
    'get',
    `file://${space.path('origin.git')}/karmada@${git('branch', '--show-current').trim()}`,
    'other/karmada',
  ]);
  space.run('kpt', EVAL, { cwd: space.path('other') });
  assert.match(git('-C', 'other', 'ls-files', '--others'), 'karmada-cert.certplan-secret.yaml');
  assert.not.match(git('-C', 'other', 'ls-files', '--others', '--exclude-standard'), 'certplan-secret');
});

const BAD_INPUT = {
  'a missing seed': [(space) => (space.env.CERTPLAN_SEED_FILE = 'none'), /spec\.state\.seed: needs seed/],
  'a renamed layout': [(space) => space.set(LAYOUT, ['metadata', 'name'], 'other'), /spec\.state\.name: belongs to layout/],
  'a damaged state': [(space) => space.set(LAYOUT, ['spec', 'state', 'salt'], 'n0'), /spec\.state: does not match its check/],
  'an unknown field': [(space) => space.set(LAYOUT, ['spec', 'key'], {}), /spec\.key: unknown field; did you mean keys/],
  'a foreign Secret': [
    (space) => space.write('karmada/old.yaml', toYaml([secret('karmada-system', 'etcd-cert', { a: 'b' })])),
    /Secret.karmada-system.etcd-cert.*certplan import/,
  ],
};

for (const [name, [spoil, message]] of Object.entries(BAD_INPUT)) {
  test(`${name} fails in kpt's results, and changes no file`, () => {
    const space = repository();
    space.certplan('init', LAYOUT, '--profile', 'karmada');
    spoil(space);
    const before = files(space);
    const { status, stderr } = space.attempt('kpt', [...EVAL, '--fn-config', LAYOUT]);
    assert.equal([status, files(space)], [1, before]);
    assert.match(stderr.match(/\[error\].*/g)?.join('\n') ?? stderr, message, stderr);
  });
}

function withSubpackage(selectors = '') {
  const space = new Workspace();
  const [kptfile] = blocksOf('docs/kpt.md', 'yaml');
  space.write('karmada/Kptfile', `${kptfile.trimEnd()}\n${selectors}`);
  space.write('karmada/sub/Kptfile', kptfile.replace(/^pipeline:[^]*/m, '').replace('name: karmada', 'name: sub'));
  space.write('karmada/sub/deep/webhook.yaml', readFileSync(`${upstreamPath('karmada-deploy')}/karmada-webhook.yaml`, 'utf8'));
  space.certplan('init', LAYOUT, '--profile', 'karmada', '--layout', 'split');
  return { space, render: () => space.attempt('kpt', ['fn', 'render', 'karmada', '--allow-exec']).stderr };
}

test("a parent's pipeline saves a Secret in the subpackage of its workload", () => {
  const { space, render } = withSubpackage();
  for (const stderr of [render(), render()]) assert.not.match(stderr, 'warning');
  const saved = readdirSync(space.path('karmada'), { recursive: true }).filter((name) => String(name).includes('-secret.'));
  assert.equal(
    saved.sort(),
    ['cert', 'config'].map((name) => `sub/deep/karmada-webhook-${name}.certplan-secret.yaml`),
  );
  assert.not.match(space.read(`karmada/${saved[0]}`), 'package-path');
});

test('selectors that hide the Secrets get a warning, and those that it asks for get none', () => {
  const selectors = '      selectors:\n        - kind: Deployment\n';
  assert.match(withSubpackage(selectors).render(), 'selectors showed none of its Secrets');
  const { space, render } = withSubpackage(
    `${selectors}        - annotations: {certplan.dev/made-by: karmada-system/certplan}\n`,
  );
  render();
  assert.not.match(render(), 'warning');
  assert.is(parseObjects(space.read('karmada/sub/deep/karmada-webhook-cert.certplan-secret.yaml')).length, 1);
});

test.run();
