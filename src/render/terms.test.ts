import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { DAY, formatTime, parseTime } from '../config/time.ts';
import { renew } from '../lifecycle/renew.ts';
import { Project, START, certificateIn, find, ofKind } from '../testing/project.ts';
import { PAIR, rotate, underImportedCa } from '../testing/explain.ts';

async function secretAt(project, now, name = 'api-cert') {
  project.now = now;
  const { objects } = await project.render();
  const secret = find(objects, 'Secret', name);
  const { 'certplan.dev/expires': expires, 'certplan.dev/renews': renews } = secret.metadata.annotations;
  return { objects, secret, expires: parseTime(expires), renews: renews && parseTime(renews) };
}

const endOf = (certificate) => Date.parse(certificate.validTo) / 1000;

for (const authority of ['100d', '130d', '400d']) {
  test(`a Secret changes exactly when it says it renews, with leaves of 90d under a CA of ${authority}`, async () => {
    const project = await Project.create({ ...PAIR, validity: { leaf: '90d', authority } });
    for (let now = START, windows = 0; windows < 8; windows++) {
      const { objects, secret, expires, renews } = await secretAt(project, now);
      assert.is(expires, Math.min(...['tls.crt', 'ca.crt'].map((file) => endOf(certificateIn(objects, 'api-cert', file)))));
      assert.ok(now < renews && renews < expires);
      assert.equal((await secretAt(project, renews - 1)).secret, secret);
      assert.not.equal((await secretAt(project, renews)).secret.data, secret.data);
      now = renews;
    }
  });
}

test('a leaf that its CA cuts short renews when that CA is re-signed, even with no CA beside it', async () => {
  const spec = { profile: 'karmada', validity: { leaf: '90d', authority: '90d' } };
  const project = await Project.create(spec);
  project.save(renew(project.layout, project.keyring, undefined, START + 50 * DAY).state);
  const { secret, expires, renews } = await secretAt(project, START + 50 * DAY, 'karmada-webhook-cert');
  assert.equal(Object.keys(secret.data), ['tls.crt', 'tls.key']);
  assert.equal([renews, expires], [START + 60 * DAY, START + 90 * DAY]);
});

test('under manual renewal the dates stand still until `renew`', async () => {
  const project = await Project.create({ ...PAIR, validity: { leaf: '90d', renewal: 'manual' } });
  const late = await secretAt(project, START + 80 * DAY);
  assert.equal([late.renews, late.expires], [START + 60 * DAY, START + 90 * DAY]);
  project.save(renew(project.layout, project.keyring, 'api', project.now).state);
  const renewed = await secretAt(project, START + 80 * DAY);
  assert.equal([renewed.renews, renewed.expires], [START + 140 * DAY, START + 170 * DAY]);
  assert.is((await secretAt(project, project.now, 'worker-client-cert')).expires, START + 90 * DAY);
});

test('an imported CA ends its Secrets, until a rotation signs with another', async () => {
  const { project, end } = await underImportedCa(PAIR, 100);
  const cut = await secretAt(project, project.now);
  assert.equal([cut.renews, cut.expires], [undefined, end]);
  await rotate(project);
  assert.is((await secretAt(project, project.now)).expires, end);
  await rotate(project);
  assert.is((await secretAt(project, project.now)).expires, project.now + 365 * DAY);
});

test('a Secret of trust alone has the dates of its CA', async () => {
  const provider = { certManager: { issuerRef: { name: 'corp' } } };
  const worker = { credentials: { client: { usage: 'client', provider, env: { CA: 'ca' } } } };
  const project = await Project.create({ components: { ...PAIR.components, worker } });
  const trust = ofKind((await project.render()).objects, 'Secret').find(({ metadata }) => metadata.name.endsWith('-trust'));
  assert.is(trust.metadata.annotations['certplan.dev/expires'], formatTime(START + 3650 * DAY));
});

test.run();
