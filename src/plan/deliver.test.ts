// Providers, through the whole pipeline.
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { parse } from 'yaml';
import { Project, assertRefused, certificateIn, filesOf, find, ofKind, sansOf, secretFile } from '../testing/project.ts';
import { sample } from '../testing/sample.ts';
import {
  bundlesIn,
  checksumIn,
  containerOf,
  hooks,
  namesIn,
  outsideCa,
  service,
  serving,
  templateOf,
  workload,
} from '../testing/workloads.ts';

const [oldCa, newCa] = [outsideCa('old'), outsideCa('new')];
const csi = { csi: { driver: 'certs.example.com', volumeAttributes: { for: '{component}/{credential}' } } };
const filesystem = (volume = csi, trust = oldCa) => ({ filesystem: { volume, trust } });
const certManager = (trust?) => ({ certManager: { issuerRef: { name: 'ca', kind: 'ClusterIssuer' }, trust } });
const FLAGS = { flags: { cert: 'cert', 'client-ca': 'ca' } };
const app = [workload('api'), service('api'), hooks(['api'])];
const settle = async (spec, input = app) => (await (await Project.create(spec)).settle(input)).objects;

test('filesystem mounts the volume whole and read-only, with no Secret, checksum or seed', async () => {
  const project = await Project.create({ ...serving(FLAGS), provider: filesystem(csi, oldCa + newCa) });
  const { objects } = await project.settle(app);
  assert.equal([project.keyring.seeds, project.spec.state], [[], undefined]);
  assert.equal([namesIn(objects, 'Secret'), checksumIn(objects), bundlesIn(objects)], [[], undefined, [oldCa + newCa]]);
  assert.equal(templateOf(objects).spec.volumes, [
    { name: 'certplan-server-api', csi: { ...csi.csi, volumeAttributes: { for: 'api/server' } } },
  ]);
  assert.equal(containerOf(objects).volumeMounts, [
    { name: 'certplan-server-api', mountPath: '/etc/certplan/server', readOnly: true },
  ]);
});

test("an agent's emptyDir is borrowed: the agent still writes it, and the program gets all of it", async () => {
  const agent = { name: 'agent', volumeMounts: [{ name: 'certs', mountPath: '/out' }] };
  const pod = { containers: [agent], volumes: [{ name: 'certs', emptyDir: { medium: 'Memory' } }] };
  const own = { args: ['--key=/tls.key'], volumeMounts: [{ name: 'certs', mountPath: '/tls.key', subPath: 'tls.key' }] };
  const spec = { ...serving(), provider: filesystem({ name: 'certs' }) };
  const objects = await settle(spec, [workload('api', own, pod)]);
  assert.equal([templateOf(objects).spec.containers[0], templateOf(objects).spec.volumes], [agent, pod.volumes]);
  assert.equal(containerOf(objects).volumeMounts, [{ name: 'certs', mountPath: '/etc/certplan/server', readOnly: true }]);
  assert.equal(containerOf(objects).args, ['--key=/etc/certplan/server/tls.key']);
  await assertRefused(() => settle(spec), 'has no volume certs');
});

test('trust must be known, public and readable', async () => {
  const under = (trust) => settle({ ...serving(), provider: { filesystem: { volume: csi, trust } } });
  await assertRefused(() => under(undefined), 'give its provider a `trust` bundle, or name another caBundle.writer');
  await assertRefused(() => under(`${oldCa}-----BEGIN PRIVATE KEY-----\n`), 'private key');
  await assertRefused(() => under('paste it here'), 'holds no certificate');
  assert.equal(bundlesIn(await under(`# Our CA\r\n${oldCa.replaceAll('\n', '\r\n')}`)), [oldCa]);
});

test('certManager asks for the same Secret, identity and names as generated gives', async () => {
  const credential = { usage: 'peer', commonName: 'node', groups: ['nodes'], keys: { algorithm: 'RSA-2048', encoding: 'PKCS1' } };
  const spec = serving(credential, { hosts: ['192.0.2.1'] });
  const [generated, requested] = [await settle(spec), await settle({ ...spec, provider: certManager() })];
  assert.equal(find(requested, 'Certificate', 'api-cert').spec, {
    secretName: 'api-cert',
    issuerRef: { name: 'ca', kind: 'ClusterIssuer' },
    commonName: 'node',
    subject: { organizations: ['nodes'] },
    dnsNames: sansOf(certificateIn(generated, 'api-cert')).filter((name) => name !== '192.0.2.1'),
    ipAddresses: ['192.0.2.1'],
    usages: ['digital signature', 'key encipherment', 'server auth', 'client auth'],
    duration: '8760h0m0s',
    privateKey: { algorithm: 'RSA', size: 2048, encoding: 'PKCS1', rotationPolicy: 'Always' },
  });
  assert.equal(templateOf(requested).spec, templateOf(generated).spec);
  assert.equal([namesIn(requested, 'Secret'), bundlesIn(requested)], [[], [undefined]]);
  const { annotations } = find(requested, 'ValidatingWebhookConfiguration', 'hooks').metadata;
  assert.is(annotations['cert-manager.io/inject-ca-from'], 'apps/api-cert');
});

test("cert-manager's files get a picky consumer's names from the volume", async () => {
  const objects = await settle({ ...serving({ dataKeys: { key: 'server.key' } }), provider: certManager(oldCa) });
  const items = templateOf(objects).spec.volumes[0].projected.sources.flatMap(({ secret }) => secret.items);
  assert.equal(items[1], { key: 'tls.key', path: 'server.key' });
  assert.equal(bundlesIn(objects), [oldCa]);
});

function link(server, client) {
  const credentials = { client: { usage: 'client', provider: client, env: { CA: 'ca' } } };
  return { components: { ...serving({ ...FLAGS, provider: server }).components, worker: { credentials } } };
}

test("where providers are mixed, each side trusts the other's CA", async () => {
  const objects = await settle(link(filesystem(), 'generated'), [...app, workload('worker')]);
  const clientTrust = secretFile(objects, 'worker-client-cert', 'ca.crt');
  assert.ok(clientTrust.includes(oldCa));
  assert.ok(secretFile(objects, 'api-cert-trust', 'ca.crt').includes(clientTrust.replace(oldCa, '')));
  assert.equal(containerOf(objects, 'api').args, [
    '--cert=/etc/certplan/server/tls.crt',
    '--client-ca=/etc/certplan/server-trust/ca.crt',
  ]);
  await assertRefused(() => Project.create(link(certManager(), 'generated')), 'worker must verify this certificate');
});

test('two outside CAs trust each other with no seed, and one needs no help', async () => {
  const project = await Project.create(link(filesystem(), certManager(newCa)));
  const { objects } = await project.settle([...app, workload('worker')]);
  assert.equal(project.keyring.seeds, []);
  assert.equal(filesOf(find(objects, 'Secret', 'worker-client-cert-trust')), { 'ca.crt': newCa + oldCa });
  assert.equal(filesOf(find(objects, 'Secret', 'api-cert-trust')), { 'ca.crt': oldCa + newCa });
  assert.equal(namesIn(await settle(link(filesystem(), certManager(oldCa)), [...app, workload('worker')]), 'Secret'), []);
});

const PROVIDERS = { generated: 'generated', filesystem: filesystem(), certManager: certManager() };
const byName = (objects) => Object.fromEntries(objects.map((object) => [`${object.kind} ${object.metadata.name}`, object]));

test('switching provider on rendered output gives what the source would, with the same keys on the way back', async () => {
  const project = await Project.create(serving(FLAGS));
  const under = (name, input) => Object.assign(project.spec, { provider: PROVIDERS[name] }) && project.settle(input);
  for (const to of Object.keys(PROVIDERS)) {
    const direct = byName((await under(to, app)).objects);
    for (const from of Object.keys(PROVIDERS))
      assert.equal(byName((await under(to, (await under(from, app)).text)).objects), direct, `${from} to ${to}`);
  }
});

test('files stay in the folder that a program knows by itself, through every provider', async () => {
  const mounts = [{ name: 'cert', mountPath: '/tmp/serving-certs' }];
  const pod = {
    volumes: [{ name: 'cert', secret: { secretName: 'api-cert' } }],
    containers: [{ name: 'proxy', volumeMounts: mounts }],
  };
  const project = await Project.create(serving());
  let input = [workload('api', { volumeMounts: mounts }, pod)];
  for (const name of ['filesystem', 'certManager', 'filesystem', 'generated']) {
    project.spec.provider = PROVIDERS[name];
    input = (await project.settle(input)).objects;
    const { volumes, containers } = templateOf(input).spec;
    assert.equal([volumes.length, 'csi' in volumes[0]], [1, name === 'filesystem']);
    for (const { volumeMounts } of containers)
      assert.equal(
        volumeMounts.map(({ name, mountPath }) => [name, mountPath]),
        [[volumes[0].name, '/tmp/serving-certs']],
      );
  }
});

for (const layout of ['legacy', 'split']) {
  const karmada = (spec) => Project.create({ profile: 'karmada', layout, ...spec });

  test(`Karmada's ${layout} layout under filesystem holds no key, and its kubeconfigs name mounted files`, async () => {
    const project = await karmada({ provider: filesystem() });
    const { objects } = await project.settle(sample('host'));
    assert.equal(project.keyring.seeds, []);
    assert.equal(
      namesIn(objects, 'Secret').filter((name) => !name.endsWith('-config')),
      [],
    );
    const { users, clusters } = parse(secretFile(objects, 'karmada-scheduler-config', 'karmada.config'));
    const folders = containerOf(objects, 'karmada-scheduler').volumeMounts.map(({ mountPath }) => mountPath);
    for (const path of [
      users[0].user['client-key'],
      users[0].user['client-certificate'],
      clusters[0].cluster['certificate-authority'],
    ])
      assert.ok(folders.includes(path.replace(/\/[^/]+$/, '')), path);
    assert.equal(bundlesIn((await project.settle(sample('karmada-api'))).objects), [oldCa]);
  });

  test(`Karmada's ${layout} layout under certManager has a source for every Secret that a pod mounts`, async () => {
    const { objects, messages } = await (await karmada({ provider: certManager(oldCa) })).settle(sample('host'));
    const mounted = ofKind(objects, 'Deployment', 'StatefulSet').flatMap(({ spec }) =>
      spec.template.spec.volumes.flatMap(({ secret }) => secret?.secretName ?? []),
    );
    const made = [...namesIn(objects, 'Secret'), ...namesIn(objects, 'Certificate')];
    assert.equal(
      mounted.filter((name) => !made.includes(name)),
      ['kube-controller-manager-ca-cert'],
    );
    assert.match(messages, 'supply Secret kube-controller-manager-ca-cert');
    const { spec } = find(objects, 'Certificate', 'karmada-scheduler-api-client-cert');
    assert.equal([spec.commonName, spec.subject.organizations], ['system:karmada:karmada-scheduler', ['system:masters']]);
  });

  test(`Karmada's ${layout} layout can take one credential from outside, and every provider and back`, async () => {
    const project = await karmada({});
    const before = await project.settle(sample('host'));
    project.spec.components = { 'karmada-webhook': { credentials: { server: { provider: filesystem() } } } };
    const { objects, text } = await project.settle(before.text);
    assert.equal(
      namesIn(before.objects, 'Secret').filter((name) => !namesIn(objects, 'Secret').includes(name)),
      ['karmada-webhook-cert'],
    );
    assert.equal(templateOf(objects, 'karmada-apiserver'), templateOf(before.objects, 'karmada-apiserver'));
    assert.equal(bundlesIn((await project.settle(sample('karmada-api'))).objects), [oldCa]);

    delete project.spec.components;
    let current = text;
    for (const provider of [filesystem(), certManager(oldCa), 'generated']) {
      project.spec.provider = provider;
      await project.init('keep');
      current = (await project.settle(current)).text;
    }
    const after = (await project.settle(current)).objects;
    assert.equal(byName(ofKind(after, 'Secret', 'Certificate')), byName(ofKind(before.objects, 'Secret')));
  });
}

test.run();
