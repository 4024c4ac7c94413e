import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { newAuthority, newLeaf } from '../../e2e/support/openssl.ts';
import { startRotation } from '../lifecycle/rotate.ts';
import { assertRefused, certificateIn, filesOf, find, flagValue, parseObjects, secret } from '../testing/project.ts';
import {
  bundlesIn,
  checksumIn,
  containerOf,
  example,
  exampleProject,
  namesIn,
  outsideCa,
  templateOf,
} from '../testing/workloads.ts';

const SECRET = 'jobs-webhook-certs';
const HOST = 'jobs-webhook-svc.spark.svc';
const CERT_DIR = '/etc/k8s-webhook-server/serving-certs';
const chart = example('spark-operator/manifests.yaml');
const platform = { filesystem: { volume: { csi: { driver: 'certs.example.com' } }, trust: outsideCa() } };
const certManager = { certManager: { issuerRef: { name: 'ca' } } };

const spark = (spec = {}) => exampleProject('spark-operator/layout.yaml', spec);
const inMode = (mode, spec = {}) => ({ sparkOperator: { mode }, ...spec });
const withServer = (server) => ({ components: { 'spark-operator-webhook': { credentials: { server } } } });
const settle = async (spec, input = chart) => (await (await spark(spec)).settle(input)).objects;
const addedFlags = (objects) => containerOf(objects).args.slice(containerOf(parseObjects(chart)).args.length);
const rulesOf = (objects, kind) =>
  find(objects, kind, 'jobs-webhook').rules.map(
    ({ resources, resourceNames = ['*'], verbs }) => `${resources[0]} ${resourceNames}: ${verbs}`,
  );
const EVENTS = 'events *: create,patch';

test('by default it serves the released webhook, under any release name', async () => {
  const objects = await settle({});
  const stored = find(objects, 'Secret', SECRET);
  const files = filesOf(stored);
  assert.equal([stored.type, Object.keys(files)], ['Opaque', ['ca.crt', 'tls.crt', 'tls.key']]);
  assert.match(files['tls.key'], 'BEGIN RSA PRIVATE KEY');
  assert.ok(certificateIn(objects, SECRET).checkHost(HOST));
  assert.equal([addedFlags(objects), bundlesIn(objects)], [['--enable-cert-manager=true'], [files['ca.crt']]]);
  assert.equal(templateOf(objects).spec.volumes, templateOf(parseObjects(chart)).spec.volumes);
  assert.equal([rulesOf(objects, 'Role'), rulesOf(objects, 'ClusterRole')], [[EVENTS, `secrets ${SECRET}: get`], []]);
});

test('it reads its Secret once, so a renewal restarts it; mounted files need no restart', async () => {
  for (const [mode, compare] of [
    ['secret', assert.is.not],
    ['filesystem', assert.is],
  ]) {
    const project = await spark(inMode(mode));
    const before = checksumIn((await project.render(chart)).objects);
    project.now += 300 * 86400;
    compare(checksumIn((await project.render(chart)).objects), before);
  }
});

test('names that come from variables are followed', async () => {
  const input = parseObjects(
    chart.replace('svc-namespace=spark', 'svc-namespace=$(NS)').replace(`name=${SECRET}`, 'name=$(APP)-certs'),
  );
  containerOf(input).env = [
    { name: 'NS', valueFrom: { fieldRef: { fieldPath: 'metadata.namespace' } } },
    { name: 'APP', value: 'jobs-webhook' },
  ];
  const objects = await settle({}, input);
  assert.equal(
    [namesIn(objects, 'Secret'), flagValue(containerOf(objects).args, 'webhook-secret-name')],
    [[SECRET], '$(APP)-certs'],
  );
});

test('another secretName reaches the flag and the role', async () => {
  const objects = await settle(withServer({ secretName: 'mine' }));
  assert.is(flagValue(containerOf(objects).args, 'webhook-secret-name'), 'mine');
  assert.equal([namesIn(objects, 'Secret'), rulesOf(objects, 'Role')], [['mine'], [EVENTS, 'secrets mine: get']]);
});

test('what the webhook could not run on is refused', async () => {
  await assertRefused(() => spark({ keys: { algorithm: 'ECDSA-P256' } }), 'PKCS#1 RSA');
  await assertRefused(() => spark(withServer({ keys: { encoding: 'PKCS8' } })), 'PKCS#1 RSA');
  await assertRefused(() => spark(withServer({ dataKeys: { cert: 'a.crt' } })), 'dataKeys');
  await assertRefused(() => spark({ provider: platform }), 'sparkOperator.mode: filesystem');
  await assertRefused(() => spark({ caBundle: { writer: 'workload' } }), 'cannot be workload in mode secret');
  await assertRefused(() => spark(inMode('self-signed', { caBundle: { writer: 'certplan' } })), 'choose from workload');
  await assertRefused(() => settle({}, chart.replace('secret-namespace=spark', 'secret-namespace=other')), 'namespace other');
});

test('filesystem mode mounts a whole folder, and needs no access to Secrets', async () => {
  const objects = await settle(inMode('filesystem', { keys: { algorithm: 'ECDSA-P256' } }));
  const [volume, ...more] = templateOf(objects).spec.volumes;
  assert.equal([volume.secret, more], [{ secretName: SECRET }, []]);
  assert.equal(containerOf(objects).volumeMounts, [{ name: volume.name, mountPath: CERT_DIR, readOnly: true }]);
  assert.equal(addedFlags(objects), ['--webhook-cert-provider=filesystem', '--webhook-ca-bundle-sync=disabled']);
  assert.equal([rulesOf(objects, 'Role'), rulesOf(objects, 'ClusterRole')], [[EVENTS], []]);
});

test('as the writer of its caBundle, it may patch its own configurations', async () => {
  const objects = await settle(inMode('filesystem', { caBundle: { writer: 'workload' } }));
  assert.equal([flagValue(addedFlags(objects), 'webhook-ca-bundle-sync'), bundlesIn(objects)], ['enabled', [undefined]]);
  assert.equal(rulesOf(objects, 'ClusterRole'), [
    'mutatingwebhookconfigurations *: list,watch',
    'mutatingwebhookconfigurations jobs-webhook: get,patch',
  ]);
});

test("the platform's folder and file names reach the flags", async () => {
  const server = { mountPath: '/run/certs', dataKeys: { cert: 'svid.pem', key: 'svid_key.pem', ca: 'bundle.pem' } };
  const objects = await settle(
    inMode('filesystem', { provider: platform, caBundle: { writer: 'workload' }, ...withServer(server) }),
  );
  assert.equal(
    ['cert-dir', 'cert-name', 'key-name', 'ca-bundle-file'].map((name) => flagValue(addedFlags(objects), `webhook-${name}`)),
    ['/run/certs', 'svid.pem', 'svid_key.pem', '/run/certs/bundle.pem'],
  );
});

test('with an outside provider it needs no seed', async () => {
  for (const spec of [
    { provider: certManager },
    inMode('filesystem', { provider: certManager }),
    inMode('filesystem', withServer({ provider: platform })),
  ]) {
    const project = await spark(spec);
    const { objects } = await project.settle(chart);
    assert.equal([project.keyring.seeds, project.spec.state, namesIn(objects, 'Secret')], [[], undefined, []]);
  }
  const { privateKey } = find(await settle({ provider: certManager }), 'Certificate', SECRET).spec;
  assert.equal([privateKey.algorithm, privateKey.encoding], ['RSA', 'PKCS1']);
});

test('self-signed hands back a Secret that the webhook keeps, and no CA key', async () => {
  const project = await spark(inMode('self-signed'));
  project.now += 399 * 86400;
  const { objects } = await project.settle(chart);
  const [ca, leaf] = ['ca-cert.pem', 'server-cert.pem'].map((file) => certificateIn(objects, SECRET, file));
  const stored = find(objects, 'Secret', SECRET);
  assert.ok(leaf.verify(ca.publicKey) && Date.parse(leaf.validTo) / 1000 > project.now + 180 * 86400);
  assert.is(filesOf(stored)['ca-key.pem'], filesOf(stored)['server-key.pem']);
  assert.is(stored.metadata.annotations['helm.sh/resource-policy'], 'keep');
  assert.equal([addedFlags(objects), bundlesIn(objects)], [[], [undefined]]);
  for (const kind of ['Role', 'ClusterRole']) assert.equal(rulesOf(objects, kind), rulesOf(parseObjects(chart), kind));
});

test('self-signed cannot overlap two CAs, so it is refused during a rotation', async () => {
  const project = await spark();
  project.save(await startRotation({ ...project.context, only: [] }));
  Object.assign(project.spec, inMode('self-signed'));
  await assertRefused(() => project.render(chart), 'until the rotation has ended');
});

test('from each mode to each other, rendered output becomes what the source would', async () => {
  const project = await spark();
  const { state } = project.spec;
  const modes = [
    {},
    inMode('self-signed'),
    inMode('filesystem'),
    inMode('filesystem', { provider: platform, caBundle: { writer: 'workload' } }),
  ];
  const under = (mode, input) => {
    project.document.spec = { profile: 'spark-operator', state, ...mode };
    return project.settle(input);
  };
  const essence = ({ objects }) => ({
    flags: addedFlags(objects).sort(),
    volumes: templateOf(objects).spec.volumes,
    mounts: containerOf(objects).volumeMounts.map(({ name, mountPath }) => [name, mountPath]),
    annotations: templateOf(objects).metadata.annotations,
    others: objects.filter(({ kind }) => kind !== 'Deployment'),
  });
  const rendered = [];
  for (const mode of modes) rendered.push(await under(mode, chart));
  for (const [index, to] of modes.entries())
    for (const from of rendered) assert.equal(essence(await under(to, from.text)), essence(rendered[index]));
});

test("import keeps the webhook's own CA, and its four files until init", async () => {
  const ca = newAuthority(HOST, { keyForm: 'rsa-pkcs1' });
  const leaf = newLeaf(ca, HOST, { hosts: [HOST], keyForm: 'rsa-pkcs1', days: 3650 });
  const own = { 'ca-cert.pem': ca.cert, 'ca-key.pem': ca.key, 'server-cert.pem': leaf.cert, 'server-key.pem': leaf.key };
  const project = await spark();
  project.now = Math.floor(Date.now() / 1000);
  await project.import([secret('spark', SECRET, own)], { newKeys: true });
  const { objects } = await project.settle(chart);
  const files = filesOf(find(objects, 'Secret', SECRET));
  assert.equal([{ ...files, ...own }, bundlesIn(objects)], [files, [ca.cert]]);
  await project.init();
  const after = (await project.settle(chart)).objects;
  assert.equal(Object.keys(find(after, 'Secret', SECRET).data), ['ca.crt', 'tls.crt', 'tls.key']);
  assert.is(checksumIn(after), checksumIn(objects));
});

test('it serves no chain, so under an intermediate the caBundle holds that too', async () => {
  const root = newAuthority('root', { keyForm: 'ec-pkcs8' });
  const middle = newAuthority('middle', { keyForm: 'ec-pkcs8', issuer: root });
  const project = await spark();
  project.now = Math.floor(Date.now() / 1000);
  await project.import([secret('spark', 'ca', { 'main.crt': middle.cert + root.cert, 'main.key': middle.key })], {
    newKeys: true,
  });
  assert.equal(bundlesIn((await project.settle(chart)).objects), [middle.cert + root.cert]);
});

test('rules that serve others, or more than the certificate, are left alone', async () => {
  const input = parseObjects(chart);
  find(input, 'ClusterRoleBinding', 'jobs-webhook').subjects.push({ kind: 'Group', name: 'operators' });
  const { rules } = find(input, 'Role', 'jobs-webhook');
  rules[1].resources.push('configmaps');
  rules.push({ apiGroups: [''], resources: ['secrets'], resourceNames: ['registry'], verbs: ['get'] });
  const { objects, messages } = await (await spark(inMode('filesystem'))).settle(input);
  assert.equal(rulesOf(objects, 'Role'), [EVENTS, 'configmaps *: create', 'secrets registry: get']);
  assert.equal(rulesOf(objects, 'ClusterRole'), rulesOf(input, 'ClusterRole'));
  assert.match(messages, /ClusterRole jobs-webhook.*is not narrowed/);
});

test.run();
