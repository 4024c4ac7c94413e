import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { Project, assertRefused, base64, find, secretFile, toYaml } from '../testing/project.ts';
import { bundlesIn, hooks, outsideCa, service, serving, workload } from '../testing/workloads.ts';

const theirs = outsideCa();
const app = [workload('api'), service('api')];
const dialling = (caBundle, name = 'api') => ({ service: { name, namespace: 'apps' }, caBundle });
const ourCa = (objects) => secretFile(objects, 'api-cert', 'ca.crt');
const annotationsIn = (objects) => find(objects, 'ValidatingWebhookConfiguration', 'hooks').metadata.annotations;
const settle = async (spec, input) => (await (await Project.create(spec)).settle(input)).objects;

test('every webhook, APIService and conversion that dials a component gets its CA', async () => {
  const apiService = {
    apiVersion: 'apiregistration.k8s.io/v1',
    kind: 'APIService',
    metadata: { name: 'v1.example.com' },
    spec: { ...dialling(), insecureSkipTLSVerify: true },
  };
  const crd = {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: 'things.example.com' },
    spec: { conversion: { strategy: 'Webhook', webhook: { clientConfig: dialling('Cg==') } } },
  };
  const urls = ['https://API.example.com./x', 'https://[2001:db8::1]:8443', 'https://api.apps.svc.cluster.local'];
  const input = [...app, apiService, crd, hooks(['api', ...urls.map((url) => ({ url }))])];
  const objects = await settle(serving({}, { hosts: ['api.example.com', '2001:db8:0::1'] }), input);
  const ca = ourCa(objects);
  assert.equal(bundlesIn(objects), [ca, ca, ca, ca]);
  assert.equal(find(objects, 'APIService', 'v1.example.com').spec, dialling(base64(ca)));
  assert.equal(find(objects, crd.kind, 'things.example.com').spec.conversion.webhook.clientConfig, dialling(base64(ca)));
});

for (const placeholder of ['Cg==', '""', '${CA_BUNDLE}', '<CA_BUNDLE>', '"{{ .CA }}"', 'null', '']) {
  test(`the placeholder ${placeholder} is written over`, async () => {
    const objects = await settle(
      serving(),
      toYaml([...app, hooks([dialling('HERE')])]).replace('HERE', () => placeholder),
    );
    assert.equal(bundlesIn(objects), [ourCa(objects)]);
  });
}

test("other people's hooks in the same object stay untouched", async () => {
  const others = [dialling(base64(theirs), 'web'), { service: { name: 'api', namespace: 'other' } }];
  const objects = await settle(serving(), [...app, hooks(['api', ...others])]);
  assert.equal(bundlesIn(objects), [ourCa(objects), theirs, undefined]);
});

test('a hook that shares its clientConfig through an anchor is written too', async () => {
  const text = `${toYaml(app)}---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {name: hooks}
webhooks:
  - {name: a, clientConfig: &ours {service: {name: api, namespace: apps}}}
  - {name: b, clientConfig: *ours}
  - {name: c, clientConfig: {<<: *ours, service: {name: web, namespace: apps}}}
`;
  const objects = await settle(serving(), text);
  assert.equal(bundlesIn(objects), [ourCa(objects), ourCa(objects), undefined]);
});

test("alsoTrust joins the caBundle and not the server's trust in clients", async () => {
  const objects = await settle({ ...serving(), caBundle: { alsoTrust: theirs } }, [...app, hooks(['api'])]);
  assert.equal(bundlesIn(objects), [ourCa(objects) + theirs]);
  await assertRefused(() => Project.create({ ...serving(), caBundle: { alsoTrust: theirs, writer: 'workload' } }), 'workload');
});

test('from each writer to each other, the last leaves nothing behind', async () => {
  const project = await Project.create(serving());
  const under = (writer, input) => Object.assign(project.spec, { caBundle: { writer } }) && project.settle(input);
  const source = [...app, hooks([dialling('Cg==')])];
  const writers = ['certplan', 'workload', 'cainjector', 'external'];
  for (const to of writers) {
    const { objects } = await under(to, source);
    assert.equal(bundlesIn(objects), [to === 'certplan' ? ourCa(objects) : undefined]);
    for (const from of writers)
      assert.equal((await under(to, (await under(from, source)).text)).objects, objects, `${from} to ${to}`);
  }
});

test('cainjector is pointed at our Secret, which allows it', async () => {
  const objects = await settle({ ...serving(), caBundle: { writer: 'cainjector' } }, [...app, hooks(['api'])]);
  assert.is(annotationsIn(objects)['cert-manager.io/inject-ca-from-secret'], 'apps/api-cert');
  assert.is(find(objects, 'Secret', 'api-cert').metadata.annotations['cert-manager.io/allow-direct-injection'], 'true');
});

test('cainjector is refused where it could not work, or would overwrite hooks of others', async () => {
  const caBundle = { writer: 'cainjector' };
  await assertRefused(() => settle({ ...serving(), caBundle }, [...app, hooks(['api', 'web'])]), 'all its hooks');
  await assertRefused(() => Project.create({ ...serving({ dataKeys: { ca: 'root.pem' } }), caBundle }), 'reads ca.crt');
  const provider = { filesystem: { volume: { csi: { driver: 'x' } } } };
  await assertRefused(() => settle({ ...serving(), caBundle, provider }, [...app, hooks(['api'])]), 'tells cainjector of no CA');
});

test("an external writer's value stays, beside one of ours too", async () => {
  const external = serving({}, { caBundle: { writer: 'external' } }, 'web');
  const project = await Project.create({ components: { ...serving().components, ...external.components } });
  const published = theirs + ourCa((await project.render(app)).objects);
  const input = [...app, workload('web'), service('web'), hooks(['api', dialling(base64(published), 'web')])];
  const { objects, text } = await project.settle(input);
  assert.equal(bundlesIn(objects), [ourCa(objects), published]);
  project.spec.caBundle = { writer: 'external' };
  assert.equal(bundlesIn((await project.settle(text)).objects), [undefined, published]);
});

test('a second writer of a caBundle is refused, and both are named', async () => {
  for (const key of ['cert-manager.io/inject-ca-from', 'service.beta.openshift.io/inject-cabundle']) {
    for (const writer of ['certplan', 'workload', 'external', 'cainjector']) {
      const input = [...app, hooks(['api'], { [key]: 'apps/other' })];
      await assertRefused(() => settle({ ...serving(), caBundle: { writer } }, input), key, `is ${writer}`, 'hooks');
    }
  }
  const sharing = (name, writer) => serving({}, { hosts: ['shared.example.com'], caBundle: { writer } }, name).components;
  const spec = { components: { ...sharing('api', 'certplan'), ...sharing('web', 'workload') } };
  await assertRefused(
    () => settle(spec, [hooks([{ url: 'https://shared.example.com' }])]),
    'certplan for api',
    'workload for web',
  );
});

test("an injector on an object that is wholly other people's is no rival", async () => {
  const input = [...app, hooks(['web'], { 'cert-manager.io/inject-ca-from': 'apps/web' })];
  assert.equal((await settle(serving(), input)).at(-1), input.at(-1));
});

test('a second writer of our Secret is refused, and both are named', async () => {
  const rivals = [
    { apiVersion: 'cert-manager.io/v1', kind: 'Certificate', metadata: { name: 'rival' }, spec: { secretName: 'api-cert' } },
    { apiVersion: 'external-secrets.io/v1', kind: 'ExternalSecret', metadata: { name: 'api-cert' } },
  ];
  for (const provider of ['generated', { certManager: { issuerRef: { name: 'ca' } } }]) {
    for (const rival of rivals) {
      await assertRefused(() => settle({ ...serving(), provider }, [...app, rival]), rival.kind, 'api-cert', 'layout apps/test');
    }
  }
});

test.run();
