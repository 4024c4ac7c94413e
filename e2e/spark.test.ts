// docs/spark-operator.md on the chart's manifests, with a stand-in for the webhook behind a real API server.
import { sparkChart, sparkHost, sparkNamespace, sparkWebhook, withSpark } from './rig/spark.ts';
import { setTimeout as sleep } from 'node:timers/promises';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { failuresDuring } from './rig/cluster.ts';
import { eventually } from './rig/wait.ts';
import { runGuide } from './support/guides.ts';
import { pairFiles } from './support/installations.ts';
import { filesOf, ofKind } from './support/objects.ts';
import { newAuthority, newLeaf } from './support/openssl.ts';
import { upstreamPath } from './support/upstream.ts';
import { Workspace } from './support/workspace.ts';

const LAYOUT = 'certplan.yaml';
const SECRET = `${sparkWebhook}-certs`;
const [POD, OTHER_POD] = [`${sparkWebhook}-0`, `${sparkWebhook}-1`];

const ACCESS = {
  secret: ['get own secrets'],
  filesystem: [],
  writer: ['list any hooks', 'watch any hooks', 'get own hooks', 'patch own hooks'],
  selfSigned: [
    'create any secrets',
    'get own secrets',
    'update own secrets',
    'list any hooks',
    'watch any hooks',
    'get own hooks',
    'update own hooks',
  ],
};

/** Asks the API server about every verb, on the webhook's own objects and on others. */
async function assertAccess(account, allowed: string[]) {
  const may = async (resourceAttributes) => {
    const review = { apiVersion: 'authorization.k8s.io/v1', kind: 'SelfSubjectAccessReview', spec: { resourceAttributes } };
    return (await account.call('POST', '/apis/authorization.k8s.io/v1/selfsubjectaccessreviews', review)).status.allowed;
  };
  const hooks = (kind) => [
    'hooks',
    sparkWebhook,
    { group: 'admissionregistration.k8s.io', resource: `${kind}webhookconfigurations` },
  ];
  for (const [what, own, target] of [
    ['secrets', SECRET, { resource: 'secrets', namespace: sparkNamespace }],
    hooks('mutating'),
    hooks('validating'),
  ]) {
    for (const verb of ['get', 'list', 'watch', 'create', 'update', 'patch', 'delete']) {
      const onAny = allowed.includes(`${verb} any ${what}`);
      const answers = await Promise.all(['another', own].map((name) => may({ ...target, verb, name })));
      assert.equal(answers, [onAny, onAny || allowed.includes(`${verb} own ${what}`)], `${verb} ${target.resource}`);
    }
  }
  assert.ok(await may({ verb: 'create', resource: 'events', namespace: sparkNamespace }));
  assert.ok(await may({ verb: 'list', resource: 'pods', namespace: 'default' }));
}

function newLayout(space) {
  space.certplan('init', LAYOUT, '--profile', 'spark-operator', '--namespace', sparkNamespace);
  return space;
}

test('from self-signed through every mode and back, no admission fails', () =>
  withSpark(async ({ cluster, account, admit, upgrade }) => {
    const { rig, admin } = cluster;
    const space = new Workspace();
    space.env.KUBECONFIG = space.write('kubeconfig', cluster.adminKubeconfig);
    const guide = (heading) => runGuide(space, 'docs/spark-operator.md', heading);
    const liveFiles = async () => filesOf(await admin.get(`/api/v1/namespaces/${sparkNamespace}/secrets/${SECRET}`));
    const liveBundle = async () =>
      atob(
        (await admin.get(`/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations/${sparkWebhook}`)).webhooks[0]
          .clientConfig.caBundle,
      );
    const unnoticed = async (step, work) => assert.equal(await failuresDuring(admit, work), [], step);
    const commit = async (step, changes = {}) => {
      for (const [field, value] of Object.entries(changes)) space.set(LAYOUT, ['spec', field], value);
      const objects = space.render(LAYOUT, sparkChart());
      await unnoticed(step, async () => {
        // The worst order: old pods keep their access while they see the new configurations.
        await cluster.store(objects.filter(({ kind }) => !kind.endsWith('Role')));
        await sleep(500);
        await cluster.sync(objects);
        await rig.rollOut();
      });
    };

    await cluster.sync(sparkChart());
    await eventually(admit);
    await assertAccess(account, ACCESS.selfSigned);
    const selfMade = await liveFiles();

    guide("1. Adopt the webhook's CA");
    const adopted = space.render(LAYOUT, sparkChart());
    await unnoticed('an old pod crashes during the adoption', async () => {
      await cluster.sync(adopted);
      await rig.restartContainer(POD);
    });
    await commit('adoption');
    await assertAccess(account, ACCESS.secret);
    guide('2. Drop the old files');
    await commit('the end of the adoption');
    assert.is((await liveFiles())['ca-key.pem'], selfMade['ca-key.pem'], 'the manual says that step 3 is needed');
    guide('3. Remove the CA key from the cluster');
    assert.equal(Object.keys(await liveFiles()), ['ca.crt', 'tls.crt', 'tls.key']);
    const ours = (await liveFiles())['ca.crt'];
    assert.is(ours, selfMade['ca-cert.pem']);

    assert.match(await commit("today's release", { sparkOperator: { mode: 'filesystem' } }).catch(String), `${POD} exited`);
    assert.match(rig.pod(POD).log, 'unknown flag');
    upgrade();
    await unnoticed('the upgrade', () => rig.restart(POD));
    await commit('a');
    await assertAccess(account, ACCESS.filesystem);

    const [first, second] = ['first', 'second'].map((name) => newAuthority(name, { keyForm: 'ec-pkcs8' }));
    const issue = (ca) => pairFiles({ tls: newLeaf(ca, 'webhook', { hosts: [sparkHost], keyForm: 'ec-pkcs8' }) });
    const [firstPair, secondPair] = [issue(first), issue(second)];
    const platform = ({ cert }) => ({
      filesystem: { volume: { name: 'platform', csi: { driver: 'certs.example.com' } }, trust: cert },
    });
    rig.deliver('platform', { ...firstPair, 'ca.crt': first.cert });
    await commit('b', { caBundle: { alsoTrust: first.cert } });
    space.env.CERTPLAN_SEED_FILE = space.path('no-such-keyring');
    await commit('c', { provider: platform(first), caBundle: { alsoTrust: ours } });
    await commit('d', { caBundle: {} });
    assert.is(await liveBundle(), first.cert);
    guide('Handing the caBundle over');
    await commit('e', { caBundle: { writer: 'workload' } });
    await assertAccess(account, ACCESS.writer);

    await unnoticed("the platform's change of CA", async () => {
      for (const [pair, bundle] of [
        [firstPair, first.cert + second.cert],
        [secondPair, first.cert + second.cert],
        [secondPair, second.cert],
      ]) {
        rig.deliver('platform', { ...pair, 'ca.crt': bundle });
        await eventually(async () => assert.is(await liveBundle(), bundle), 20);
        await sleep(1000);
      }
    });

    await commit('e undone', { provider: platform(second), caBundle: {} });
    await commit('d undone', { caBundle: { alsoTrust: ours } });
    space.env.CERTPLAN_SEED_FILE = undefined;
    await commit('c undone', { provider: 'generated', caBundle: { alsoTrust: second.cert } });
    await commit('b undone', { caBundle: {} });
    await commit('a undone', { sparkOperator: { mode: 'secret' } });
    guide('Handing the caBundle over');
    await commit('self-signed', { sparkOperator: { mode: 'self-signed' } });
    await assertAccess(account, ACCESS.selfSigned);
    await unnoticed('the chart alone', async () => {
      await cluster.sync(sparkChart());
      await rig.rollOut();
    });
    assert.is(await liveBundle(), ours);
    const generated = [POD, OTHER_POD].flatMap((name) => rig.pod(name).log.match(/generated a new CA/g) ?? []);
    assert.is(generated.length, 1, 'only the first start made a CA');
  }));

test('a new installation admits; and skipping the handover or the import does fail admissions', () =>
  withSpark(async ({ cluster, account, admit }) => {
    const space = newLayout(new Workspace());
    await cluster.sync(space.render(LAYOUT, sparkChart()));
    await eventually(admit);
    await assertAccess(account, ACCESS.secret);

    space.set(LAYOUT, ['spec', 'sparkOperator'], { mode: 'self-signed' });
    const [handedBack, anotherCa] = [space, newLayout(new Workspace())].map((each) => each.render(LAYOUT, sparkChart()));
    for (const objects of [handedBack, anotherCa]) {
      const failures = await failuresDuring(admit, async () => {
        await cluster.sync(objects);
        await cluster.rig.rollOut();
      });
      assert.match(failures.join(), 'x509: certificate signed by unknown authority');
      await cluster.store(ofKind(objects, 'MutatingWebhookConfiguration', 'ValidatingWebhookConfiguration'));
      await eventually(admit, 20);
    }
  }));

test("the chart's own cert-manager objects are refused as second writers", () => {
  const space = newLayout(new Workspace());
  const { status, stdout, stderr } = space.attempt('certplan', [
    'render',
    LAYOUT,
    upstreamPath('spark-operator/rendered-cert-manager.yaml'),
  ]);
  assert.equal([status, stdout], [1, '']);
  for (const kind of ['Mutating', 'Validating'])
    assert.match(stderr, new RegExp(`${kind}WebhookConfiguration.*cert-manager.io/inject-ca-from.*is certplan`));
  assert.match(stderr, new RegExp(`Certificate spark-operator/spark-operator-certificate.*Secret ${SECRET}.*certplan`));
});

test.run();
