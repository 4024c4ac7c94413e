import { generateIdentity, identityToRecipient } from 'age-encryption';
import { chmodSync, existsSync, mkdirSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { secret, toYaml } from '../../e2e/support/objects.ts';
import { Workspace } from '../../e2e/support/workspace.ts';
import { deployment, service, smallApp, smallLayout, snapshot } from '../testing/small-app.ts';

const encryption = { sops: { age: [await identityToRecipient(await generateIdentity())] } };
const RENDER = ['render', 'layout.yaml', 'in', '--out', 'out'];

function rendered(spec = {}) {
  const user = new Workspace();
  user.write('layout.yaml', smallLayout(spec));
  user.write('in/api.yaml', `# mine\n${toYaml([deployment('api'), service])}`);
  user.write('in/jobs/worker.json', JSON.stringify(deployment('worker')));
  user.certplan('init', 'layout.yaml');
  user.certplan(...RENDER);
  return user;
}

const names = (user, folder = 'out') => Object.keys(snapshot(user.path(folder)));

function assertRefused(user, args, message) {
  const before = snapshot(user.folder);
  const { status, stderr } = user.attempt('certplan', args);
  assert.is(status, 1, stderr);
  assert.match(stderr, message);
  assert.equal(snapshot(user.folder), before);
}

test('files keep their names, and keys are private and ignored wherever the folder is', () => {
  const user = rendered();
  const keys = ['api-cert.certplan-secret.yaml', 'jobs/worker-client-cert.certplan-secret.yaml'];
  assert.equal(names(user), ['.certplan-files', '.gitignore', keys[0], 'api.yaml', keys[1], 'jobs/worker.yaml']);
  assert.match(user.read('out/api.yaml'), /^# mine\n/);
  for (const name of keys) assert.is(statSync(user.path(`out/${name}`)).mode & 0o777, 0o600);
  rmSync(user.path('.gitignore'));
  user.run('git', ['init', '--quiet']);
  assert.not.match(user.run('git', ['status', '--porcelain', '--untracked-files=all']), 'secret');
});

test('a second render touches nothing but a key that others can read', () => {
  const user = rendered();
  const inodes = () => names(user).map((name) => statSync(user.path(`out/${name}`)).ino);
  const before = inodes();
  assert.match(user.certplan(...RENDER), 'Wrote 0 of the 4 files');
  assert.equal(inodes(), before);
  chmodSync(user.path('out/api-cert.certplan-secret.yaml'), 0o644);
  user.certplan(...RENDER);
  assert.is(statSync(user.path('out/api-cert.certplan-secret.yaml')).mode & 0o777, 0o600);
});

test('only its own files are removed', () => {
  const user = rendered();
  user.write('out/notes.yaml', 'mine');
  rmSync(user.path('in/jobs'), { recursive: true });
  assert.match(user.certplan(...RENDER), 'Removed out/jobs/worker.yaml');
  assert.equal(names(user), ['.certplan-files', '.gitignore', 'api-cert.certplan-secret.yaml', 'api.yaml', 'notes.yaml']);
  assert.not(existsSync(user.path('out/jobs')));
});

test("someone else's file, an edited file and a link are refused", () => {
  const user = rendered();
  user.write('in/more/extra.yaml', toYaml([{ ...service, metadata: { name: 'extra' } }]));
  user.write('out/more/extra.yaml', 'mine');
  assertRefused(user, RENDER, 'out/more/extra.yaml: was not written by certplan');
  rmSync(user.path('out/more'), { recursive: true });
  mkdirSync(user.path('elsewhere'));
  symlinkSync('../elsewhere', user.path('out/more'));
  assertRefused(user, RENDER, 'out/more: was not written by certplan');
  rmSync(user.path('out/more'));
  user.write('out/api.yaml', user.read('out/api.yaml').replace('443', '444'));
  assertRefused(user, RENDER, 'out/api.yaml: was changed after certplan wrote it');
});

test('a checkout with other line ends is still its own', () => {
  const user = rendered();
  for (const name of ['out/api.yaml', 'out/.certplan-files']) user.write(name, user.read(name).replaceAll('\n', '\r\n'));
  assert.match(user.certplan(...RENDER), 'Wrote 0 of');
  user.write('in/api.yaml', user.read('in/api.yaml').replace('443', '444'));
  assert.match(user.certplan(...RENDER), 'Wrote 1 of');
});

test('the list cannot name a file outside, and another layout cannot take the folder', () => {
  const user = rendered();
  user.write('other.yaml', smallLayout({}, 'other'));
  user.certplan('init', 'other.yaml');
  assertRefused(user, ['render', 'other.yaml', 'in', '--out', 'out'], 'holds the output of layout apps/test');
  user.write('out/.certplan-files', `${user.read('out/.certplan-files')}plaintext-secret ../layout.yaml\n`);
  assertRefused(user, RENDER, 'not a file of this folder');
});

test('output inside the input is not read again, and input inside the output is refused', () => {
  const user = rendered();
  for (const out of ['in/a', 'in/b', 'in/a']) user.certplan('render', 'layout.yaml', 'in', '--out', out);
  assert.equal(snapshot(user.path('in/a')), snapshot(user.path('out')));
  for (const out of ['in', '.']) assertRefused(user, ['render', 'layout.yaml', 'in', '--out', out], 'lies in the output folder');
});

test('a failed render leaves the tree, and makes no folder', () => {
  const user = rendered();
  user.write('in/broken.yaml', 'a: [');
  assertRefused(user, RENDER, 'broken.yaml');
  assertRefused(user, [...RENDER.slice(0, -1), 'fresh'], 'broken.yaml');
  assert.not(existsSync(user.path('fresh')));
});

test("from stdin each object gets a file, and the user's Secrets get private ones whatever their names", () => {
  const user = rendered();
  const input = toYaml([...smallApp, secret('apps', '../own', { a: 'x' }), secret('other', '../own', { a: 'y' })]);
  user.run('certplan', ['render', 'layout.yaml', '-', '--out', 'piped'], { input });
  assert.equal(
    names(user, 'piped').filter((name) => !/^\.|-cert\./.test(name)),
    [
      '-.-own.certplan-secret.yaml',
      '-.-own_2.certplan-secret.yaml',
      'deployment_api.yaml',
      'deployment_worker.yaml',
      'service_api.yaml',
    ],
  );
});

test("encryption replaces the plaintext files, takes in the user's Secrets, and then stays put", () => {
  const user = rendered();
  const own = secret('apps', 'own', { password: 'hunter2' });
  own.metadata.annotations = { 'kubectl.kubernetes.io/last-applied-configuration': JSON.stringify(own) };
  user.write('in/own.yaml', toYaml([own]));
  user.set('layout.yaml', ['spec', 'encryption'], encryption);
  user.certplan(...RENDER);
  const tree = snapshot(user.path('out'));
  assert.equal(
    Object.keys(tree).filter((name) => /sops|secret/.test(name)),
    ['api-cert.sops.yaml', 'jobs/worker-client-cert.sops.yaml', 'own.sops.yaml'],
  );
  assert.not.match(JSON.stringify(tree), own.data.password);
  user.certplan(...RENDER);
  assert.equal(snapshot(user.path('out')), tree);

  user.write('out/own.sops.yaml', tree['own.sops.yaml'].replace('\ndata:\n', '\ndata:\n  added: eA==\n'));
  assertRefused(user, RENDER, /own\.sops\.yaml.*was edited after certplan encrypted it/);
  rmSync(user.path('out/own.sops.yaml'));
  assert.match(user.certplan(...RENDER), 'Wrote 1 of');
});

test('a kustomization in the folder that misses a file is warned of', () => {
  const user = rendered({ encryption });
  user.write('out/kustomization.yaml', 'resources: [api.yaml, jobs/worker.yaml, api-cert.sops.yaml]\n');
  assert.match(user.attempt('certplan', RENDER).stderr, 'does not list jobs/worker-client-cert.sops.yaml;');
});

test.run();
