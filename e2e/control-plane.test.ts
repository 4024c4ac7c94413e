// A new control plane on real servers, from upstream's manifests: both layouts, each from both releases, with ECDSA and RSA.
import { withRig } from './rig/rig.ts';
import { X509Certificate } from 'node:crypto';
import { AuthenticationV1Api, KubeConfig } from '@kubernetes/client-node';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { parse } from 'yaml';
import { Api } from './rig/api.ts';
import { connectionOf, send } from './rig/http.ts';
import { admit, askAggregated, assertEtcdProbe, assertLinks, clientByCsr, install, newTokens } from './rig/karmada.ts';
import { eventually } from './rig/wait.ts';
import { KarmadaProject, outsideAddresses } from './support/karmada-project.ts';
import { filesOf, find, flagValue, ofKind } from './support/objects.ts';
import { karmadaObjects, memberKubeconfig, upstreamObjects } from './support/upstream.ts';

const etcdUrl = 'https://etcd-client.karmada-system.svc.cluster.local:2379/version';
const failure = (promise) => promise.then(() => 'no failure', String);
const fileOf = (pod, flag) => pod.files()[flagValue(pod.args, flag)];

async function everyKubeconfigIsItself(host, layout) {
  const secrets = ofKind(host, 'Secret').filter((secret) => filesOf(secret)['karmada.config']);
  assert.is(secrets.length, 9);
  for (const secret of secrets) {
    const config = new KubeConfig();
    config.loadFromString(filesOf(secret)['karmada.config']);
    const { userInfo } = (await config.makeApiClient(AuthenticationV1Api).createSelfSubjectReview({ body: {} })).status;
    const user = layout === 'split' ? `system:karmada:${secret.metadata.name.replace(/-config$/, '')}` : 'system:admin';
    assert.equal([userInfo.username, userInfo.groups], [user, ['system:masters', 'system:authenticated']]);
  }
}

async function tokensAndRequestsAreSigned(admin) {
  for (const token of await newTokens(admin, 'robot')) {
    assert.is((await admin.withToken(token).whoAmI()).username, 'system:serviceaccount:default:robot');
  }
  const { data } = await admin.get('/api/v1/namespaces/default/secrets/robot');
  const inPod = new Api({ server: admin.connection.server, ca: atob(data['ca.crt']), token: atob(data.token) });
  assert.is((await inPod.whoAmI()).username, 'system:serviceaccount:default:robot');
  assert.is((await (await clientByCsr(admin, 'requester')).whoAmI()).username, 'requester');
}

async function everyCaBundleWorks(rig, admin, api) {
  await admit(admin);
  for (const { metadata, spec } of ofKind(api, 'APIService')) {
    const expected = { servedBy: `${spec.service.name}-0`, proxy: 'front-proxy-client', user: 'admin' };
    assert.equal(await askAggregated(admin, metadata.name), expected);
  }

  const spec = { resource: { apiVersion: 'v1', kind: 'Pod', name: 'web' } };
  await admin.apply([{ apiVersion: 'work.karmada.io/v1alpha2', kind: 'ResourceBinding', metadata: { name: 'web' }, spec }]);
  const converted = await admin.get('/apis/work.karmada.io/v1alpha1/namespaces/default/resourcebindings/web');
  assert.is(converted.apiVersion, 'work.karmada.io/v1alpha1');

  await rig.expose('192.0.2.20', 'karmada-interpreter-webhook-example');
  const { url, caBundle } = find(api, 'ResourceInterpreterWebhookConfiguration', 'examples').webhooks[0].clientConfig;
  assert.is((await send(url, { ca: atob(caBundle) })).status, 200);

  await rig.expose('192.0.2.10', 'karmada-apiserver');
  const [{ cluster }] = parse(find(api, 'ConfigMap', 'cluster-info').data.kubeconfig).clusters;
  const joining = new Api({ server: cluster.server, ca: atob(cluster['certificate-authority-data']) });
  assert.is((await joining.get('/api/v1/namespaces/kube-public/configmaps/cluster-info')).kind, 'ConfigMap');
}

async function aPersonGetsOnlyWhatWasAsked(project) {
  const person = Api.from(project.kubeconfig('dana', 'viewers'));
  const { username, groups } = await person.whoAmI();
  assert.equal([username, groups], ['dana', ['viewers', 'system:authenticated']]);
  assert.is((await person.send('GET', '/api/v1/secrets')).status, 403);
}

async function credentialsOpenOnlyTheirOwnDoor(rig, admin) {
  const apiServer = rig.pod('karmada-apiserver-0');
  const [ca, cert, key] = ['etcd-cafile', 'etcd-certfile', 'etcd-keyfile'].map((flag) => fileOf(apiServer, flag));
  const apiClient = connectionOf(fileOf(rig.pod('karmada-scheduler-0'), 'kubeconfig'));
  const refusedBy = (name) =>
    eventually(
      () =>
        assert.ok(
          rig.refusals().some((line) => line.startsWith(name)),
          `${name} refused nothing`,
        ),
      10,
    );

  assert.is((await send(etcdUrl, { ca, cert, key })).status, 200);
  assert.is.not(await failure(send(etcdUrl, { ca, cert: apiClient.cert, key: apiClient.key })), 'no failure');
  await refusedBy('etcd-0');

  assert.is((await new Api({ ...admin.connection, cert, key }).send('GET', '/api')).status, 401);
  await refusedBy('karmada-apiserver-0');

  const aggregated = 'https://karmada-aggregated-apiserver.karmada-system.svc/apis/cluster.karmada.io/v1alpha1/probe';
  assert.is((await send(aggregated, { ca: apiClient.ca, cert: apiClient.cert, key: apiClient.key })).status, 401);
  await refusedBy('karmada-aggregated-apiserver-0');
}

async function oneServerCannotPassForAnother(rig, admin, host) {
  const swapped = structuredClone(host);
  find(swapped, 'Secret', 'karmada-webhook-cert').data = find(host, 'Secret', 'karmada-search-cert').data;
  await rig.apply([...swapped, memberKubeconfig]);
  await rig.restart('karmada-webhook-0');
  assert.match(await failure(admit(admin)), /certificate is valid for .*karmada-search.*, not karmada-webhook/);
}

for (const [layout, algorithm, folder] of [
  ['split', 'ECDSA-P256', 'karmada-deploy'],
  ['split', 'RSA-2048', 'karmada-legacy'],
  ['legacy', 'ECDSA-P256', 'karmada-deploy'],
  ['legacy', 'RSA-3072', 'karmada-legacy'],
]) {
  test(`${layout} with ${algorithm} runs ${folder}`, () =>
    withRig({}, async (rig) => {
      const project = new KarmadaProject(layout, { ...outsideAddresses, keys: { algorithm } });
      const upstream = karmadaObjects(folder);
      const { host, api } = project.renderClusters({
        ...upstream,
        api: [...upstream.api, ...upstreamObjects('karmada-crds/crds.yaml')],
      });
      const kubeconfig = project.adminKubeconfig();
      const admin = Api.from(kubeconfig);

      await rig.apply([...host, memberKubeconfig]);
      assert.is(rig.pods.length, 12);
      const servingKey = new X509Certificate(fileOf(rig.pod('karmada-apiserver-0'), 'tls-cert-file')).publicKey;
      assert.is(servingKey.asymmetricKeyType, algorithm.startsWith('RSA') ? 'rsa' : 'ec');
      await assertEtcdProbe(rig);

      // One API server stands for both clusters, which have Services of the same names.
      await admin.apply(ofKind(host, 'Namespace'));
      await admin.apply(host, { dryRun: true });
      await admin.apply(ofKind(api, 'CustomResourceDefinition'));
      await install(rig, { host, api }, kubeconfig);
      await admin.apply(ofKind(api, 'ResourceInterpreterWebhookConfiguration'));

      await everyKubeconfigIsItself(host, layout);
      await tokensAndRequestsAreSigned(admin);
      await everyCaBundleWorks(rig, admin, api);
      await aPersonGetsOnlyWhatWasAsked(project);
      await assertLinks(rig);

      await credentialsOpenOnlyTheirOwnDoor(rig, admin);
      if (layout === 'split') await oneServerCannotPassForAnother(rig, admin, host);
    }));
}

test.run();
