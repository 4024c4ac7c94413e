import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { DAY } from '../config/time.ts';
import { mutualRefusals, presentedKeys, refusals, trustOf } from '../testing/acceptance.ts';
import { AgingProject, announced, restarted } from '../testing/lifecycle.ts';
import { START, assertRefused } from '../testing/project.ts';

/** Who presents another key than before. */
function rekeyed(before, after) {
  const [old, next] = [before, after].map(presentedKeys);
  return after.presented.filter((_, index) => old[index] !== next[index]).map(({ who }) => who);
}

for (const layout of ['split', 'legacy']) {
  test(`${layout}: renew rekeys every leaf now, and keeps the CAs and the token key`, async () => {
    const project = await AgingProject.karmada({ layout });
    const before = await project.snapshot();
    project.now = START + 100 * DAY;
    const notes = project.renew();
    const after = await project.snapshot();
    const { main, token } = trustOf(before);
    assert.equal(trustOf(after), trustOf(before));
    assert.equal(
      new Set(presentedKeys(after).filter((key) => presentedKeys(before).includes(key))),
      new Set([...main, ...token]),
    );
    assert.equal(mutualRefusals(before, after, project.now), []);
    assert.equal(refusals(after, after, project.now + 364 * DAY), []);
    assert.equal(announced(notes, after), restarted(before, after));
    assert.not(restarted(before, after).includes('etcd'));
    assert.match(notes, /Kubernetes revokes nothing.*certplan rotate/);
    assert.is(notes.includes('keeps its key, which also signs tokens'), layout === 'legacy');

    project.now += 243 * DAY;
    assert.is((await project.snapshot()).text, after.text);
  });

  test(`${layout}: renewing a component restarts whom it names`, async () => {
    const project = await AgingProject.karmada({ layout });
    let before = await project.snapshot();
    for (const component of ['etcd', 'karmada-apiserver', 'karmada-webhook']) {
      const notes = project.renew(component);
      const after = await project.snapshot();
      // In `legacy` the API server reads karmada.crt only where it has kubelet flags, which no command can see.
      const spared = layout === 'legacy' && component === 'karmada-webhook' ? ['karmada-apiserver'] : [];
      assert.equal(announced(notes, after), [...restarted(before, after), ...spared].sort(), component);
      before = after;
    }
  });
}

test('renewing one component changes no other key', async () => {
  const project = await AgingProject.karmada();
  const before = await project.snapshot();
  project.now += DAY;
  project.renew('karmada-webhook');
  assert.equal(rekeyed(before, await project.snapshot()), ['karmada-webhook --cert-dir', 'karmada-webhook --kubeconfig']);
});

test('renewals in the same second, or by a clock that is behind, never repeat a key', async () => {
  const project = await AgingProject.karmada();
  const keys = new Set();
  for (const [component, offset] of [
    ['etcd', 0],
    ['etcd', 0],
    [undefined, 0],
    [undefined, -600],
    ['etcd', -600],
  ]) {
    project.now = START + offset;
    project.renew(component);
    const { presented } = await project.snapshot();
    keys.add(presentedKeys({ presented: presented.filter(({ who }) => who === 'etcd --cert-file') })[0]);
  }
  assert.is(keys.size, 5);
});

test('the cure for a leak covers every key that the pod holds', async () => {
  const [split, legacy] = [await AgingProject.karmada(), await AgingProject.karmada({ layout: 'legacy' })];
  assert.match(split.renew('karmada-webhook'), '`certplan rotate FILE --authority main`');
  assert.match(split.renew('karmada-search'), '`certplan rotate FILE --authority etcd --authority main`');
  assert.match(split.renew('kube-controller-manager'), '`certplan rotate FILE --authority main --authority token`');
  assert.match(legacy.renew('karmada-webhook'), '`certplan rotate FILE --authority main --authority token`');
});

test('a renewal during a rotation keeps its stage', async () => {
  const project = await AgingProject.karmada();
  await project.rotate();
  const before = await project.snapshot();
  project.renew();
  const after = await project.snapshot();
  assert.is(project.spec.state.rotation.stage, 1);
  assert.equal(trustOf(after), trustOf(before));
  assert.ok(rekeyed(before, after).includes('etcd --cert-file'));
});

test('an unknown component and a missing seed are refused', async () => {
  const project = await AgingProject.karmada();
  await assertRefused(() => project.renew('karmada-webhok'), 'no component karmada-webhok', 'karmada-webhook');
  project.keyring.seeds.pop();
  await assertRefused(() => project.renew(), `needs seed ${project.spec.state.seed}`);
});

test.run();
