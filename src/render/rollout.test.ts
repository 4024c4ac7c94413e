import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { newAuthority } from '../../e2e/support/openssl.ts';
import { AgingProject, dumpOf, hooksOf, memberSpec, podOf, withMember, workloadsOf } from '../testing/lifecycle.ts';
import { base64, find, ofKind } from '../testing/project.ts';

const project = await AgingProject.karmada(memberSpec);
const stages = [];
for (const move of [() => {}, () => project.rotate(), () => project.step(), () => project.step()]) {
  await move();
  stages.push({ state: project.spec.state, objects: (await project.render(withMember)).objects });
}

const workload = (stage, name) => workloadsOf(stages[stage].objects).find(({ metadata }) => metadata.name === name);
const without = (dump, name) => dump.filter(({ metadata }) => metadata.name !== name);

/** The findings on a complete dump of one stage, after an edit of it. */
function findings(stage, edit = (dump) => dump) {
  project.save(stages[stage].state);
  return project.prove(edit(structuredClone(dumpOf(stages[stage].objects))));
}

function assertOnly(found, ...patterns) {
  assert.is(found.length, patterns.length, found.join('\n'));
  patterns.forEach((pattern, index) => assert.match(found[index], pattern));
}

test('a stage is proved by its own pods, and one pod of any other stage is named', () => {
  for (const stage of [1, 2, 3]) {
    assert.equal(findings(stage), []);
    for (const other of [0, 1, 2, 3].filter((each) => each !== stage)) {
      for (const name of ['etcd', 'karmada-apiserver', 'karmada-agent']) {
        const found = findings(stage, (dump) => [...dump, podOf(workload(other, name), 7)]);
        assertOnly(found, new RegExp(`error.*Pod.*${name}-7.*does not run stage ${stage}`));
      }
    }
  }
});

test('every kind of caBundle is named when it lags, is empty or is foreign', () => {
  const names = ['policies', 'v1alpha1.cluster.karmada.io', 'cluster-info'];
  for (const [stage, other] of [
    [1, 0],
    [2, 3],
    [3, 2],
  ]) {
    const found = findings(stage, (dump) => [...ofKind(dump, 'Pod'), ...hooksOf(stages[other].objects)]);
    assertOnly(found, ...names.map((name) => new RegExp(`${name}.*does not hold the bundle of stage ${stage}`)));
  }
  for (const bundle of [undefined, 'not base64', base64(newAuthority('other', { keyForm: 'ec-pkcs8' }).cert)]) {
    const found = findings(1, (dump) => ((find(dump, 'APIService', names[1]).spec.caBundle = bundle), dump));
    assertOnly(found, names[1]);
  }
});

test("a hook of an unknown name is known by its CA, and excuses only one server's missing hook", () => {
  const stranger = (stage) => {
    const hook = structuredClone(find(stages[stage].objects, 'ValidatingWebhookConfiguration', 'policies'));
    hook.metadata.name = 'renamed';
    hook.webhooks[0].clientConfig.url = 'https://hooks.example.com/validate';
    return hook;
  };
  assertOnly(
    findings(1, (dump) => [...dump, stranger(0)]),
    'renamed',
  );
  assert.equal(
    findings(1, (dump) => [...without(dump, 'policies'), stranger(1)]),
    [],
  );
  assertOnly(
    findings(1, (dump) => [...ofKind(dump, 'Pod'), stranger(1)]),
    /no caBundle for karmada-agg/,
    /no caBundle for karmada-webhook/,
  );
});

test('a dump that leaves something out proves nothing', () => {
  assertOnly(
    findings(1, (dump) => without(dump, 'etcd-0')),
    /no pod of etcd.*namespace karmada-system/,
  );
  assertOnly(
    findings(1, (dump) => without(dump, 'karmada-agent-0')),
    /no pod of karmada-agent-member1.*its member cluster/,
  );
  assertOnly(
    findings(1, (dump) => without(dump, 'policies')),
    'no caBundle for karmada-webhook',
  );
  const scheduler = workload(1, 'karmada-scheduler');
  assertOnly(
    findings(1, (dump) => [...without(dump, 'karmada-scheduler-0'), scheduler]),
    'no pod of karmada-scheduler',
  );
  const idle = { ...scheduler, spec: { ...scheduler.spec, replicas: 0 } };
  assert.equal(
    findings(1, (dump) => [...without(dump, 'karmada-scheduler-0'), idle]),
    [],
  );
});

test('the rendered manifests are no dump', () => {
  assert.match(findings(1, () => stages[1].objects).join('\n'), 'no pod of karmada-apiserver');
});

test('a template that lags is named, since its next pod would, but an old ReplicaSet is not', () => {
  const old = workload(0, 'karmada-webhook');
  assertOnly(
    findings(1, (dump) => [...dump, old]),
    /Deployment.*karmada-webhook.*does not run stage 1/,
  );
  assert.equal(
    findings(1, (dump) => [...dump, { ...old, kind: 'ReplicaSet' }]),
    [],
  );
});

test('a finished pod neither lags nor proves, and one that is not ready holds the stage up', () => {
  const ended = (stage) => ({ ...podOf(workload(stage, 'etcd'), 1), status: { phase: 'Failed' } });
  assert.equal(
    findings(1, (dump) => [...dump, ended(0)]),
    [],
  );
  assertOnly(
    findings(1, (dump) => [...without(dump, 'etcd-0'), ended(1)]),
    'no pod of etcd',
  );
  for (const status of [{ phase: 'Pending' }, { phase: 'Running', conditions: [{ type: 'Ready', status: 'False' }] }, undefined])
    assertOnly(
      findings(2, (dump) => [...dump, { ...ended(2), status }]),
      /etcd-1.*is not ready/,
    );
});

test("a pod that mounts the layout's Secrets counts, whoever wired it, and others' pods do not", () => {
  const pod = (annotations, namespace = 'karmada-system') => {
    const { metadata, ...rest } = podOf(workload(0, 'karmada-webhook'), 9);
    return {
      ...rest,
      metadata: { name: 'guest', namespace, annotations: annotations && { ...metadata.annotations, ...annotations } },
    };
  };
  const otherName = { 'certplan.dev/wired-by': 'karmada-system/former-name' };
  assertOnly(
    findings(1, (dump) => [...dump, pod()]),
    /guest.*does not show which stage/,
  );
  assertOnly(
    findings(1, (dump) => [...dump, pod({ 'certplan.dev/keys': undefined })]),
    /guest.*does not show which stage/,
  );
  assertOnly(
    findings(1, (dump) => [...dump, pod(otherName)]),
    /guest.*does not run stage 1/,
  );
  assert.equal(
    findings(1, (dump) => [...dump, pod(undefined, 'elsewhere')]),
    [],
  );
  assert.equal(
    findings(1, (dump) => [...dump, pod(otherName, 'elsewhere')]),
    [],
  );
});

test('a rotation of one authority asks only for its users, even when another shares its CA', async () => {
  const shared = new AgingProject({ profile: 'karmada', layout: 'split' });
  shared.now = Math.floor(Date.now() / 1000);
  const ca = newAuthority('shared', { keyForm: 'ec-pkcs8' });
  await shared.adopt('main', ca);
  await shared.adopt('etcd', ca);
  await shared.rotate('etcd');
  const dump = dumpOf((await shared.snapshot()).objects);
  find(dump, 'ValidatingWebhookConfiguration', 'policies').webhooks[0].clientConfig.url = 'https://hooks.example.com/';
  assert.equal(shared.prove(dump), []);
  assert.equal(shared.prove(without(ofKind(dump, 'Pod'), 'karmada-webhook-0')), []);
});

test('with no profile, every declared component must show, and a dump with no caBundle gets a warning', async () => {
  const components = {
    api: { credentials: { server: { usage: 'server' } } },
    job: { credentials: { client: { usage: 'client' } } },
  };
  const own = new AgingProject({ authorities: { main: {} }, components });
  await own.init();
  await own.rotate();
  const template = (name) => ({ spec: { containers: [{ name }] } });
  const metadata = (name) => ({ name, namespace: 'apps' });
  const { objects } = await own.render([
    { apiVersion: 'apps/v1', kind: 'Deployment', metadata: metadata('api'), spec: { template: template('api') } },
    {
      apiVersion: 'batch/v1',
      kind: 'CronJob',
      metadata: metadata('job'),
      spec: { jobTemplate: { spec: { template: template('job') } } },
    },
  ]);
  assertOnly(own.prove(dumpOf(objects)), /error.*no pod of job/, /warning.*no caBundle/);
  assertOnly(own.prove([...dumpOf(objects), ...ofKind(objects, 'CronJob')]), /warning.*no caBundle/);
});

test.run();
