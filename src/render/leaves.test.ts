// Renewal by the clock.
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { DAY } from '../config/time.ts';
import { certificatesIn, datesOf, mutualRefusals, presentedKeys, refusals, trustOf } from '../testing/acceptance.ts';
import { AgingProject, restarted, workloadsOf } from '../testing/lifecycle.ts';
import { START, assertRefused, certificateIn, secretFile } from '../testing/project.ts';

const LEAF_PERIOD = (365 * DAY * 2) / 3;
const AUTHORITY_PERIOD = 10 * LEAF_PERIOD;

async function at(project, time) {
  project.now = time;
  return project.snapshot();
}

const everyWorkload = ({ objects }) =>
  workloadsOf(objects)
    .map(({ metadata }) => metadata.name)
    .sort();

for (const layout of ['split', 'legacy']) {
  test(`${layout}: the output stands still inside a window, and every leaf is new at two thirds`, async () => {
    const project = await AgingProject.karmada({ layout });
    const first = await project.snapshot();
    assert.is((await at(project, START + LEAF_PERIOD - 1)).text, first.text);

    const second = await at(project, START + LEAF_PERIOD);
    assert.is(second.messages, '');
    assert.equal(trustOf(second), trustOf(first));
    assert.equal(mutualRefusals(first, second, project.now), []);
    const { main, token } = trustOf(first);
    const kept = new Set(presentedKeys(second).filter((key) => presentedKeys(first).includes(key)));
    assert.equal([...kept].sort(), [...main, ...token].sort());
    assert.equal(
      restarted(first, second),
      everyWorkload(first).filter((name) => name !== 'etcd'),
    );
    assert.is.not(
      certificateIn(first.objects, 'etcd-cert', layout === 'split' ? 'tls.crt' : 'etcd-server.crt').fingerprint,
      certificateIn(second.objects, 'etcd-cert', layout === 'split' ? 'tls.crt' : 'etcd-server.crt').fingerprint,
    );

    assert.equal(refusals(first, second, START + 365 * DAY - 1), []);
    assert.not.equal(refusals(first, second, START + 365 * DAY), []);
  });

  test(`${layout}: a CA is re-signed with its key, and pods of both sides accept each other`, async () => {
    const project = await AgingProject.karmada({ layout });
    const before = await at(project, START + AUTHORITY_PERIOD - 1);
    const after = await at(project, START + AUTHORITY_PERIOD);
    assert.equal(trustOf(after), trustOf(before));
    assert.is(datesOf(certificatesIn(after.trusted[0].text)[0]).end, project.now + 3650 * DAY);
    assert.equal(mutualRefusals(before, after, project.now), []);
    // etcd too: it never rereads its trust, whose old certificate will expire.
    assert.equal(restarted(before, after), everyWorkload(after));
  });
}

test('every render leaves a third of a life, also when the CA lives hardly longer than its leaves', async () => {
  const project = await AgingProject.karmada({ validity: { leaf: '90d', authority: '100d' } });
  for (const day of [0, 59.9, 60, 66.6, 66.7, 119.9, 133.3, 133.4, 10_000]) {
    const render = await at(project, START + Math.floor(day * DAY));
    assert.equal(refusals(render, render, project.now + 30 * DAY - 1), [], `on day ${day}`);
    const ca = datesOf(certificateIn(render.objects, 'etcd-cert', 'ca.crt'));
    assert.ok(datesOf(certificateIn(render.objects, 'etcd-cert')).end <= ca.end, 'a leaf outlives its CA');
  }
});

test('a renderer whose clock is up to an hour off gives certificates that are already valid', async () => {
  const project = await AgingProject.karmada();
  for (const boundary of [START, START + LEAF_PERIOD, START + AUTHORITY_PERIOD]) {
    const ahead = await at(project, boundary);
    const behind = await at(project, boundary - 3600);
    for (const time of [boundary - 3600, boundary]) assert.equal(mutualRefusals(ahead, behind, time), []);
  }
});

test('a clock that is before the state gives an error, and no certificate that is not valid yet', async () => {
  const project = await AgingProject.karmada();
  await assertRefused(() => at(project, START - 3601), 'is dated 2030-01-01T00:00:00Z', 'correct the clock');
  project.now = START + 10 * DAY;
  await project.rotate('etcd');
  await assertRefused(() => at(project, START + DAY), 'is dated 2030-01-11T00:00:00Z');
});

test('a live component gets its new leaf and keeps its pod', async () => {
  const project = await AgingProject.karmada({ components: { 'karmada-webhook': { reload: 'live' } } });
  const [first, second] = [await project.snapshot(), await at(project, START + LEAF_PERIOD)];
  assert.not(restarted(first, second).includes('karmada-webhook'));
  assert.is.not(...[first, second].map(({ objects }) => secretFile(objects, 'karmada-webhook-cert', 'tls.key')));
});

test('a validity that cannot be renewed in time, or that outlasts the CA, is refused', async () => {
  await assertRefused(() => AgingProject.karmada({ validity: { leaf: '3d' } }), 'spec.validity.leaf', 'at least 4d');
  await assertRefused(() => AgingProject.karmada({ validity: { authority: '300d' } }), 'spec.validity.leaf', 'is longer than');
});

test.run();
