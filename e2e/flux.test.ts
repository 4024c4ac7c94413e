// Encrypted trees: real sops, kustomize, kpt and Git, and a control plane that boots from one.
import { withRig } from './rig/rig.ts';
import { rmSync } from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { smallApp, smallLayout, snapshot } from '../src/testing/small-app.ts';
import { assertLinks, install } from './rig/karmada.ts';
import { decrypt, fluxObjects, newIdentity } from './support/flux.ts';
import { tempFolder } from './support/folders.ts';
import { runBlock, runGuide } from './support/guides.ts';
import { KarmadaProject, outsideAddresses } from './support/karmada-project.ts';
import { find, ofKind, parseObjects, toYaml } from './support/objects.ts';
import { shipped } from './support/sidecar.ts';
import { karmadaObjects } from './support/upstream.ts';
import { Workspace } from './support/workspace.ts';

const [identity, leaver] = [newIdentity(), newIdentity()];
const encryptTo = (...identities) => ({ sops: { age: identities.map(({ recipient }) => recipient) } });
const git = (user, ...args) => user.run('git', ['-c', 'user.name=test', '-c', 'user.email=test@example.invalid', ...args]);

function repository(...identities) {
  const user = new Workspace();
  git(user, 'init', '--quiet', '--initial-branch', 'main');
  user.write('certplan.yaml', smallLayout({ encryption: encryptTo(...identities) }));
  user.write('manifests/app.yaml', toYaml(smallApp));
  user.write('manifests/settings.yaml', toYaml([{ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'settings' } }]));
  user.certplan('init', 'certplan.yaml');
  return user;
}

test('a control plane boots from what sops decrypted after a kustomize build', async () => {
  const project = new KarmadaProject('split', { ...outsideAddresses, encryption: encryptTo(identity) });
  const [host, api] = Object.entries(karmadaObjects('karmada-deploy')).map(([cluster, objects]) => {
    project.run('certplan', ['render', project.file, '-', '--out', cluster], { input: toYaml(objects) });
    return fluxObjects(project.path(cluster), identity);
  });
  const { data } = find(host, 'Secret', 'karmada-apiserver-cert');
  assert.not.match(JSON.stringify(snapshot(project.folder)), data['tls.key']);
  await withRig({}, async (rig) => {
    await install(rig, { host, api }, project.adminKubeconfig());
    await assertLinks(rig);
  });
});

test('the shipped job commits nothing until a renewal, and then only what changed', () => {
  const user = repository(identity);
  const remote = tempFolder('remote');
  git(user, 'init', '--quiet', '--bare', remote);
  runGuide(user, 'docs/flux.md', 'Render');
  git(user, 'add', '--all');
  git(user, 'commit', '--quiet', '--message', 'Start');
  git(user, 'remote', 'add', 'origin', remote);
  git(user, 'push', '--quiet', '--set-upstream', 'origin', 'main');

  const steps = shipped('flux/render.yml').jobs.render.steps.filter(({ name }) => ['Render', 'Commit'].includes(name));
  const changedBy = (days) => {
    const before = git(user, 'rev-parse', 'origin/main').trim();
    const env = { CERTPLAN_NOW: new Date(Date.now() + days * 86_400_000).toISOString() };
    for (const step of steps) runBlock(user, step.run, { env });
    assert.is(git(user, 'status', '--porcelain', 'rendered'), '');
    return git(user, 'diff', '--name-only', before, 'origin/main').split('\n').slice(0, -1);
  };
  const inTree = (...names) => ['.certplan-files', ...names].map((name) => `rendered/${name}`);

  assert.equal(changedBy(1), []);
  user.certplan('renew', 'certplan.yaml', 'worker');
  assert.equal(changedBy(1), inTree('app.yaml', 'worker-client-cert.sops.yaml'));
  assert.equal(changedBy(300), inTree('api-cert.sops.yaml', 'app.yaml', 'worker-client-cert.sops.yaml'));
  assert.is(ofKind(fluxObjects(user.path(shipped('flux/sync.yaml').spec.path), identity), 'Secret').length, 2);

  user.set('certplan.yaml', ['spec', 'encryption'], null);
  assert.throws(() => changedBy(300), /not encrypted/);
});

test('sops opens each file for each recipient, and not for one that was removed', () => {
  const user = repository(identity, leaver);
  const opens = () => {
    runGuide(user, 'docs/flux.md', 'Render');
    return [identity, leaver].map((who) => decrypt(user.path('rendered/api-cert.sops.yaml'), who).status === 0);
  };
  assert.equal(opens(), [true, true]);
  user.set('certplan.yaml', ['spec', 'encryption'], encryptTo(identity));
  assert.equal(opens(), [true, false]);
});

test("the user's own Secret survives kustomize's sorting, whatever its keys and values", () => {
  const user = repository(identity);
  const keys = ['k10', 'k2', 'K', 'k_1', 'k.1', 'k-1', 'kk', '10', '9', 'a1', 'aZ', 'a_'];
  const stringData = { ...Object.fromEntries(keys.map((key) => [key, `é "${key}"\n`])), empty: '' };
  user.write(
    'manifests/own.yaml',
    toYaml([{ apiVersion: 'v1', kind: 'Secret', metadata: { name: 'own' }, stringData, data: { a: 'eA==' } }]),
  );
  runGuide(user, 'docs/flux.md', 'Render');
  const own = find(fluxObjects(user.path('rendered'), identity), 'Secret', 'own');
  assert.equal([own.stringData, own.data], [stringData, { a: 'eA==' }]);
});

test('under kpt the plaintext files give way to encrypted ones, which a second pass leaves alone', () => {
  const user = repository(identity);
  const pass = () => {
    user.run('kpt', ['fn', 'eval', '.', '--exec', 'certplan']);
    return snapshot(user.path('manifests'));
  };
  user.set('certplan.yaml', ['spec', 'encryption'], null);
  const plain = pass();
  user.set('certplan.yaml', ['spec', 'encryption'], encryptTo(identity));
  const encrypted = pass();
  assert.equal(Object.keys(encrypted), ['api-cert.sops.yaml', 'app.yaml', 'settings.yaml', 'worker-client-cert.sops.yaml']);
  assert.equal(pass(), encrypted);
  const { stdout, stderr } = decrypt(user.path('manifests/api-cert.sops.yaml'), identity);
  assert.equal(parseObjects(stdout)[0]?.data, parseObjects(plain['api-cert.certplan-secret.yaml'])[0].data, stderr);
});

test('a file that sops changed is refused, and deleting it is the way out', () => {
  const user = repository(identity);
  const render = () => user.attempt('certplan', ['render', 'certplan.yaml', 'manifests', '--out', 'rendered']);
  render();
  const file = user.path('rendered/api-cert.sops.yaml');
  user.run('sops', ['set', file, '["data"]["tls.key"]', '"eA=="'], { env: { SOPS_AGE_KEY_FILE: identity.file } });
  const before = snapshot(user.path('rendered'));
  assert.match(render().stderr, 'was edited after certplan encrypted it');
  assert.equal(snapshot(user.path('rendered')), before);
  rmSync(file);
  assert.is(render().status, 0);
});

test.run();
