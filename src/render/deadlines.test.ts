// Manual renewal, and the ends of imported CAs.
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { oldDeployScript } from '../../e2e/support/installations.ts';
import { newAuthority } from '../../e2e/support/openssl.ts';
import { DAY } from '../config/time.ts';
import { certificatesIn, datesOf, presentedKeys, refusals, trustOf } from '../testing/acceptance.ts';
import { AgingProject, announced, restarted } from '../testing/lifecycle.ts';
import { START, assertRefused, certificateIn } from '../testing/project.ts';
import { sample } from '../testing/sample.ts';

const manual = { validity: { renewal: 'manual' } };

test('manual renewal stands still, warns when due, and fails before an expired certificate', async () => {
  const project = await AgingProject.karmada(manual);
  const first = await project.snapshot();
  project.now = START + 243 * DAY;
  assert.is((await project.render(first.text)).messages, '');
  project.now = START + 365 * DAY - 1;
  const late = await project.snapshot();
  assert.is(late.text, first.text);
  assert.match(
    late.messages,
    /warning.*spec.validity.renewal.*under etcd are due: they end on 2031-01-01T00:00:00Z; run `certplan renew`/,
  );
  project.now++;
  await assertRefused(() => project.snapshot(), 'expired on 2031-01-01T00:00:00Z', 'certplan renew');

  project.renew();
  const renewed = await project.snapshot();
  assert.is(renewed.messages, '');
  assert.equal(refusals(renewed, renewed, project.now + 364 * DAY), []);
  assert.equal(trustOf(renewed), trustOf(first));
});

test('renewing one component does not silence the warning about the others', async () => {
  const project = await AgingProject.karmada(manual);
  project.now = START + 300 * DAY;
  project.renew('etcd');
  assert.match((await project.snapshot()).messages, 'under etcd are due');
});

test('under manual renewal only `renew` re-signs a CA, and says that etcd then restarts', async () => {
  const project = await AgingProject.karmada({ validity: { leaf: '300d', authority: '300d', renewal: 'manual' } });
  const first = await project.snapshot();
  project.now = START + 250 * DAY;
  assert.is((await project.snapshot()).text, first.text);
  assert.match((await project.render(sample('karmada-api'))).messages, 'under main are due');
  const notes = project.renew();
  const second = await project.snapshot();
  assert.ok(restarted(first, second).includes('etcd'));
  assert.equal(announced(notes, second), restarted(first, second));
  assert.equal(refusals(second, second, project.now + 249 * DAY), []);
});

test('a change of the renewal mode must be recorded, and brings no retired key back', async () => {
  const project = await AgingProject.karmada();
  project.now = START + 500 * DAY;
  const automatic = await project.snapshot();
  project.spec.validity = { renewal: 'manual' };
  await assertRefused(() => project.snapshot(), 'spec.validity.renewal', 'certplan init');
  await project.init();
  assert.equal(presentedKeys(await project.snapshot()), presentedKeys(automatic));

  project.now = START + 800 * DAY;
  project.spec.validity = { renewal: 'automatic' };
  await assertRefused(() => project.snapshot(), 'spec.validity.renewal');
  await project.init();
  const resumed = await project.snapshot();
  assert.equal(refusals(resumed, resumed, project.now + 121 * DAY), []);
});

test("an imported CA's end is announced long before it cuts a leaf short, and a rotation is the way out", async () => {
  const project = await AgingProject.karmada();
  const ca = newAuthority('corporate', { keyForm: 'ec-pkcs8', days: 5000 });
  const { start, end } = datesOf(certificatesIn(ca.cert)[0]);
  project.now = Math.max(START, start);
  await project.adopt('main', ca, { newKeys: true });
  const leafEnd = ({ objects }) => datesOf(certificateIn(objects, 'karmada-webhook-cert')).end;

  project.now = end - 456 * DAY;
  assert.is((await project.snapshot()).messages, '');
  project.now = end - 454 * DAY;
  const warned = await project.snapshot();
  assert.match(warned.messages, /warning.*authorities.main.*is imported and ends on .*`certplan rotate --authority main`/);
  assert.ok(leafEnd(warned) < end);

  project.now = end - DAY;
  const last = await project.snapshot();
  assert.is(leafEnd(last), end);
  assert.is(certificateIn(last.objects, 'karmada-webhook-cert', 'ca.crt').toString(), ca.cert);

  for (project.now of [end + 1000 * DAY, end])
    await assertRefused(() => project.snapshot(), 'authorities.main', 'expired on', 'rotate --authority main', '--force');
  await assertRefused(() => project.renew('karmada-webhook'), 'main has expired', 'rotate --authority main');
  await project.rotate('main');
  await assertRefused(() => project.snapshot(), 'finish its rotation', '--force');
  project.step();
  const cured = await project.snapshot();
  assert.is(cured.messages, '');
  assert.equal(refusals(cured, cured, project.now + 121 * DAY), []);
});

test('under a CA that came without its key the old leaves stay, with a warning, until it is rotated', async () => {
  const { secrets } = oldDeployScript();
  const project = new AgingProject({ profile: 'karmada' });
  project.now = Math.floor(Date.now() / 1000);
  await project.import(secrets);
  await project.init();
  const etcdKeys = ({ presented }) => presentedKeys({ presented: presented.filter(({ realm }) => realm === 'etcd') });
  const first = await project.snapshot();
  assert.match(first.messages, /authorities.etcd.*without its key.*rotate --authority etcd/);

  project.now += 400 * DAY;
  assert.match(project.renew(), 'etcd was imported without its key, so its certificates cannot be renewed');
  await assertRefused(() => project.renew('etcd'), 'rotate --authority etcd');
  await project.rotate('etcd', 'front-proxy');
  const trusting = await project.snapshot();
  assert.equal(etcdKeys(trusting), etcdKeys(first));
  project.step();
  const signing = await project.snapshot();
  assert.not(etcdKeys(signing).some((key) => etcdKeys(first).includes(key)));
  assert.equal([...refusals(trusting, signing, project.now), ...refusals(signing, trusting, project.now)], []);
  assert.is(signing.messages, '');

  project.step(-1);
  project.now += 1500 * DAY;
  await assertRefused(() => project.snapshot(), 'without its key', '--force');
});

test.run();
