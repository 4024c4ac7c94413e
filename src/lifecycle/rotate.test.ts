import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { deployScript, karmadactlInit } from '../../e2e/support/installations.ts';
import { newAuthority } from '../../e2e/support/openssl.ts';
import { certificatesIn, mutualRefusals, presentedKeys, trustOf } from '../testing/acceptance.ts';
import { AgingProject, announced, dumpOf, memberSpec, restarted, withMember } from '../testing/lifecycle.ts';
import { assertRefused, certificateIn, filesOf, find, ofKind } from '../testing/project.ts';
import { startRotation } from './rotate.ts';

/** Renders stages 0 to 3, and asserts what must hold of every rotation. */
async function walk(project, only = [], input?) {
  const stages = [await project.snapshot(input)];
  for (const stage of [1, 2, 3, undefined]) {
    const notes = stage === 1 ? await project.rotate(...only) : project.step();
    const [before, after] = [stages.at(-1), await project.snapshot(input)];
    assert.is(project.spec.state.rotation?.stage, stage);
    assert.equal(mutualRefusals(before, after, project.now), [], `on the way to stage ${stage}`);
    assert.equal(announced(notes, after), restarted(before, after), `restarts of stage ${stage}`);
    for (const { text } of after.presented.filter(({ who }) => who.endsWith('--cluster-signing-cert-file')))
      assert.is(certificatesIn(text).length, 1);
    if (stage) {
      assert.equal(project.prove(dumpOf(after.objects)), []);
      assert.not.equal(project.prove(dumpOf(before.objects)), []);
    }
    stages.push({ ...after, notes });
  }
  assert.not.equal(mutualRefusals(stages[0], stages[2], project.now), [], 'stage 1 can be skipped');
  assert.not.equal(mutualRefusals(stages[1], stages[3], project.now), [], 'stage 2 can be skipped');
  const [old, trusting, signing, done] = stages.map(trustOf);
  for (const realm of Object.keys(old)) {
    const rotates = only.length === 0 || only.includes(realm);
    assert.is(
      done[realm].some((key) => old[realm].includes(key)),
      !rotates,
      realm,
    );
    for (const overlap of [trusting, signing]) assert.equal(new Set(overlap[realm]), new Set([...old[realm], ...done[realm]]));
  }
  assert.equal(presentedKeys(stages[1]), presentedKeys(stages[0]));
  assert.equal(presentedKeys(stages[3]), presentedKeys(stages[2]));
  return stages;
}

async function imported({ secrets }) {
  const project = new AgingProject({ profile: 'karmada' });
  project.now = Math.floor(Date.now() / 1000);
  await project.import(secrets);
  await project.init();
  return project;
}

for (const layout of ['split', 'legacy']) {
  test(`${layout}: a whole rotation reaches every Secret, caBundle and member, and leaves the old seed`, async () => {
    const project = await AgingProject.karmada({ layout, ...memberSpec });
    const stages = await walk(project, [], withMember);
    const verifiers = stages[1].trusted.map(({ who }) => who);
    for (const who of ['ConfigMap cluster-info', 'karmada-agent --karmada-kubeconfig', 'APIService v1alpha1.cluster.karmada.io'])
      assert.ok(verifiers.includes(who), who);
    for (const stage of [1, 2, 3]) assert.ok(restarted(stages[stage - 1], stages[stage]).includes('etcd'));

    const values = ({ objects }) => ofKind(objects, 'Secret').flatMap((secret) => Object.values(filesOf(secret)));
    assert.not(values(stages[3]).some((text) => values(stages[0]).includes(text)));
    const [old] = project.keyring.seeds.splice(0, 1);
    assert.is((await project.render(withMember)).text, stages[3].text);
    assert.not(JSON.stringify(project.spec.state).includes(old.id));
  });

  for (const only of ['main', 'etcd', 'front-proxy', 'token']) {
    test(`${layout}: ${only} rotates alone, under the same seed`, async () => {
      const project = await AgingProject.karmada({ layout });
      const stages = await walk(project, [only]);
      assert.is(project.keyring.seeds.length, 1);
      assert.is(restarted(stages[0], stages[1]).includes('etcd'), only === 'etcd');
      if (only === 'front-proxy') assert.equal(restarted(stages[0], stages[3]), ['karmada-apiserver']);
    });
  }

  test(`${layout}: an imported intermediate is left behind`, async () => {
    const root = newAuthority('root', { keyForm: 'ec-pkcs8' });
    const { cert, key } = newAuthority('intermediate', { keyForm: 'ec-pkcs8', issuer: root });
    const project = new AgingProject({ profile: 'karmada', layout });
    project.now = Math.floor(Date.now() / 1000);
    await project.adopt('main', { cert: cert + root.cert, key });
    const stages = await walk(project, ['main']);
    const packed = layout === 'split' ? 'karmada-apiserver-cert' : 'karmada-cert';
    assert.ok(find(stages[3].objects, 'Secret', packed).data['client-ca.crt'], 'a pod of stage 2 has lost its file');
    assert.not(JSON.stringify(project.spec.state).includes('imported'));
  });
}

test('a rotation is how the algorithm of the CAs and the token key changes', async () => {
  const project = await AgingProject.karmada();
  project.spec.keys = { algorithm: 'ECDSA-P384' };
  const stages = await walk(project);
  const curve = ({ objects }) => certificateIn(objects, 'etcd-cert', 'ca.crt').publicKey.asymmetricKeyDetails.namedCurve;
  assert.equal([curve(stages[0]), curve(stages[3])], ['prime256v1', 'secp384r1']);
  assert.match(stages[0].messages, 'keep the recorded algorithm until `certplan rotate`');
  assert.match(stages[1].notes, /^- etcd: from ECDSA-P256 key \w{8} to ECDSA-P384 key \w{8}$/m);
  assert.is(stages[3].messages, '');
});

test("karmadactl init's CAs and token key are left behind", async () => {
  const project = await imported(karmadactlInit());
  await walk(project);
  assert.not(JSON.stringify(project.spec.state).includes('imported'));
});

test('one shared CA becomes three, at once or one by one', async () => {
  const installation = deployScript();
  const distinct = (render) => new Set(['main', 'etcd', 'front-proxy'].flatMap((realm) => trustOf(render)[realm])).size;
  const whole = await walk(await imported(installation));
  assert.equal([distinct(whole[0]), distinct(whole[3])], [1, 3]);
  const project = await imported(installation);
  assert.is(distinct((await walk(project, ['etcd']))[3]), 2);
  assert.is(distinct((await walk(project, ['main']))[3]), 3);
});

test('--back and a revert in Git both give the bytes of the stage before', async () => {
  const project = await AgingProject.karmada();
  const history = [];
  const commit = async () => history.push({ state: project.spec.state, text: (await project.snapshot()).text });
  await commit();
  await project.rotate();
  await commit();
  project.step();
  await commit();
  project.step();
  for (const { state, text } of history.toReversed()) {
    const notes = project.step(-1);
    const returned = project.spec.state;
    assert.is((await project.snapshot()).text, text);
    assert.match(notes, state.rotation ? 'Only when all pods have restarted may you go further' : 'is cancelled');
    project.save(state);
    assert.is((await project.snapshot()).text, text);
    project.save(returned);
  }
  await assertRefused(() => project.step(-1), 'no rotation under way');
});

test('a rotation that was cancelled or reverted does not get the same keys again', async () => {
  const project = await AgingProject.karmada();
  const committed = project.spec.state;
  const attempt = async () => {
    await project.rotate('etcd');
    return project.spec.state.rotation.other.authorities.etcd.fingerprint;
  };
  const first = await attempt();
  project.step(-1);
  const second = await attempt();
  project.save(committed);
  project.now += 1;
  assert.is(new Set([first, second, await attempt()]).size, 3);
});

test('each step names the seeds that are needed, what is out of reach, and the next step', async () => {
  const project = await AgingProject.karmada();
  const first = await project.rotate();
  const [old, next] = project.keyring.seeds.map(({ id }) => id);
  assert.match(first, `need seed ${old} and seed ${next} (\`certplan seed export FILE\`), before you push`);
  assert.match(first, /before stage 2 is applied:\n- people's kubeconfigs.*\n- .*karmadactl register/);
  assert.match(first, /^Next: commit.*--from DUMP`\.$/m);
  const second = project.step();
  for (const item of ['before stage 3', "people's kubeconfigs", 'CSR', 'long-lived', 'extension-apiserver-authentication'])
    assert.match(second, item);
  assert.match(project.step(), `need seed ${next} (`);
  assert.match(project.step(-1), `need seed ${next} and seed ${old} (\`certplan seed export FILE\`), before you push`);

  const alone = await AgingProject.karmada();
  await alone.rotate('token');
  assert.not.match(alone.step(), /kubeconfigs|front-proxy|old CA/);
});

test('a rotation cannot start during another, but can once stage 3 has completed it', async () => {
  const project = await AgingProject.karmada();
  await project.rotate();
  await assertRefused(() => project.rotate(), 'spec.state.rotation', 'stage 1 of 3', '--from');
  project.step();
  await assertRefused(() => project.rotate('etcd'), 'stage 2 of 3');
  const signing = await project.snapshot();
  project.step();
  assert.match(await project.rotate('etcd'), /stage 1 of 3[^]*What changes/);
  assert.equal(mutualRefusals(signing, await project.snapshot(), project.now), []);
  assert.is(project.keyring.seeds.length, 2);
});

test('a rotation cannot start during a move, for an unknown authority, or to the same seed', async () => {
  const project = await AgingProject.karmada();
  await assertRefused(() => project.rotate('etc'), 'no authority etc', 'etcd');
  const takeSeed = () => project.keyring.seeds[0];
  await assertRefused(() => startRotation({ ...project.context, only: [], takeSeed }), 'needs another');
  await assertRefused(() => project.step(), 'no rotation under way');
  project.spec.layout = 'legacy';
  await assertRefused(() => project.rotate(), 'a move from the split layout has not ended', 'certplan init');
  assert.is(project.keyring.seeds.length, 1);
});

test('pods that cannot trust two CAs are not led into a rotation', async () => {
  const spark = new AgingProject({ profile: 'spark-operator', sparkOperator: { mode: 'self-signed' } });
  await spark.init();
  await assertRefused(() => spark.rotate(), 'spec.sparkOperator.mode', 'change it to secret');

  const project = await AgingProject.karmada({ layout: 'legacy' });
  const karmada = [
    { apiVersion: 'operator.karmada.io/v1alpha1', kind: 'Karmada', metadata: { name: 'demo', namespace: 'karmada-system' } },
  ];
  await project.rotate();
  await assertRefused(() => project.render(karmada), 'cannot overlap two keys');
  project.step();
  project.step();
  assert.is(
    certificatesIn(filesOf(find((await project.render(karmada)).objects, 'Secret', 'demo-karmada-cert'))['ca.crt']).length,
    1,
  );
});

test('stages 1 and 2 need both seeds, and say which is missing', async () => {
  const project = await AgingProject.karmada();
  await project.rotate();
  const { seeds } = project.keyring;
  for (const stage of [1, 2]) {
    for (const lost of seeds) {
      project.keyring.seeds = seeds.filter((seed) => seed !== lost);
      const field = lost.id === project.spec.state.seed ? 'spec.state.seed' : 'spec.state.rotation.other.seed';
      for (const work of [() => project.snapshot(), () => project.step(), () => project.step(-1)])
        await assertRefused(work, `needs seed ${lost.id}`, field);
    }
    project.keyring.seeds = seeds;
    assert.is(project.spec.state.rotation.stage, stage);
    project.step();
  }
  project.keyring.seeds = [seeds[1]];
  await project.snapshot();
  await assertRefused(() => project.step(-1), `needs seed ${seeds[0].id}`);
});

test('a stage that was edited by hand is refused, by `init --keep-keys` too', async () => {
  const project = await AgingProject.karmada();
  await project.rotate();
  for (const stage of [1, 2, 3]) {
    const { rotation } = project.spec.state;
    for (const typed of [1, 2, 3].filter((other) => other !== stage)) {
      rotation.stage = typed;
      for (const work of [() => project.snapshot(), () => project.step(), () => project.init('keep')])
        await assertRefused(work, 'spec.state.rotation.stage', `set it back to ${stage}`);
    }
    rotation.stage = stage;
    project.step();
  }
  await project.rotate();
  Object.assign(project.spec.state.rotation, { stage: 2, since: '2031-01-01T00:00:00Z' });
  await assertRefused(() => project.init('keep'), 'does not fit the keys that sign');
  project.spec.state.rotation.stage = 4;
  await assertRefused(() => project.snapshot(), 'the state is damaged');
});

for (const layout of ['split', 'legacy']) {
  test(`${layout}: seeds that are lost at any stage are recovered from the cluster`, async () => {
    for (const stage of [0, 1, 2, 3]) {
      const project = await AgingProject.karmada({ layout });
      for (let reached = 0; reached < stage; reached++) await (reached === 0 ? project.rotate() : project.step());
      const running = await project.snapshot();
      await project.import(running.objects, { newKeys: true });
      project.keyring.seeds = project.keyring.seeds.slice(-1);
      assert.equal(mutualRefusals(running, await project.snapshot(), project.now), [], `at stage ${stage}`);
    }
  });
}

test('an authority cannot come or go during a rotation', async () => {
  const components = { api: { credentials: { server: { usage: 'server', authority: 'one' } } } };
  const project = new AgingProject({ authorities: { one: {} }, components });
  await project.init();
  await project.rotate();
  project.spec.authorities.two = {};
  project.spec.components.api.credentials.client = { usage: 'client', authority: 'two' };
  await assertRefused(() => project.init('keep'), 'during a rotation');
});

test.run();
