import { createPrivateKey } from 'node:crypto';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { newAuthority } from '../../../e2e/support/openssl.ts';
import { startRotation } from '../../lifecycle/rotate.ts';
import { Project, assertRefused, certificateIn, filesOf, find, secret } from '../../testing/project.ts';
import { example, exampleProject, namesIn } from '../../testing/workloads.ts';

const SECRET = 'fleet-karmada-cert';
const karmada = (components?, metadata = {}, spec = {}) => ({
  apiVersion: 'operator.karmada.io/v1alpha1',
  kind: 'Karmada',
  metadata: { name: 'fleet', ...metadata },
  spec: { components, ...spec },
});
const fleet = (spec = {}) => Project.create({ profile: 'karmada', ...spec }, 'fleet');
const componentsIn = (objects) => objects.at(-1).spec.components;
const PAIRS = {
  ca: ['ca', 'karmada', 'apiserver'],
  'front-proxy-ca': ['front-proxy-ca', 'front-proxy-client'],
  'etcd-ca': ['etcd-ca', 'etcd-server', 'etcd-client'],
};

/** Each file holds one certificate, beside its key and under its CA. */
function assertPairs(objects, pairs) {
  const files = filesOf(find(objects, 'Secret', SECRET));
  const wanted = Object.values(pairs).flat();
  assert.equal(Object.keys(files), wanted.flatMap((name) => [`${name}.crt`, `${name}.key`]).sort());
  for (const [ca, names] of Object.entries(pairs)) {
    assert.is(files[`${ca}.crt`].match(/BEGIN/g).length, 1);
    for (const name of names) {
      const certificate = certificateIn(objects, SECRET, `${name}.crt`);
      assert.ok(certificate.checkPrivateKey(createPrivateKey(files[`${name}.key`])), name);
      assert.ok(name === ca || certificate.verify(certificateIn(objects, SECRET, `${ca}.crt`).publicKey), name);
    }
  }
}

for (const layout of ['legacy', 'split']) {
  test(`in ${layout}, a Karmada gets the one Secret that the operator adopts, before it`, async () => {
    const { objects } = await (await fleet({ layout })).settle([karmada()]);
    assert.equal(
      objects.map(({ kind, type }) => type ?? kind),
      ['Opaque', 'Karmada'],
    );
    assertPairs(objects, PAIRS);
    assert.match(filesOf(objects[0])['karmada.key'], 'BEGIN EC PRIVATE KEY', 'kube-apiserver verifies tokens with no other form');
  });
}

test("the Secret is named as the operator names it, and covers the operator's Services", async () => {
  const project = await fleet({
    karmada: { endpoint: 'https://api.example.com' },
    components: { etcd: { hosts: ['db.example.com'] } },
  });
  assert.equal(namesIn((await project.settle([karmada({}, { name: 'karmada-demo' })])).objects, 'Secret'), ['karmada-demo-cert']);
  const components = { karmadaAPIServer: { certSANs: ['192.0.2.1'] }, etcd: { local: { serverCertSANs: ['Etcd.example.com'] } } };
  const { objects } = await project.settle([
    karmada(components, {}, { hostCluster: { networking: { dnsDomain: 'corp.example' } } }),
  ]);
  const covered = {
    'apiserver.crt': [
      'fleet-karmada-apiserver.fleet.svc.cluster.local',
      'fleet-karmada-apiserver.fleet.svc.corp.example',
      'api.example.com',
    ],
    'karmada.crt': ['fleet-karmada-webhook.fleet.svc', 'fleet-karmada-aggregated-apiserver.karmada-system.svc'],
    'etcd-server.crt': [
      'fleet-karmada-etcd-client.fleet.svc.cluster.local',
      'fleet-karmada-etcd-0.fleet-karmada-etcd.fleet.svc.cluster.local',
      'etcd.example.com',
      'db.example.com',
    ],
  };
  for (const [file, hosts] of Object.entries(covered))
    for (const host of hosts) assert.ok(certificateIn(objects, SECRET, file).checkHost(host), host);
  assert.ok(certificateIn(objects, SECRET, 'apiserver.crt').checkIP('192.0.2.1'));
});

test('a renewal changes the Karmada, so that the operator acts on it; etcd and the token key stay', async () => {
  const project = await fleet();
  const first = await project.settle([karmada({ karmadaDescheduler: {}, karmadaWebhook: { annotations: { team: 'a' } } })]);
  project.now += 300 * 86400;
  const second = await project.settle(first.text);
  const [before, after] = [first, second].map(({ objects }) => componentsIn(objects));
  for (const name of ['karmadaAPIServer', 'karmadaWebhook', 'karmadaDescheduler']) assert.not.equal(after[name], before[name]);
  assert.equal([after.etcd, after.karmadaSearch, after.karmadaWebhook.annotations.team], [before.etcd, undefined, 'a']);
  assert.is(second.objects[0].data['karmada.key'], first.objects[0].data['karmada.key']);
});

test('an external etcd is referenced, and gets no certificate', async () => {
  const project = await exampleProject('karmada-operator/layout.yaml');
  const { objects } = await project.settle(example('karmada-operator/manifests.yaml'));
  const { etcd, karmadaAPIServer, karmadaAggregatedAPIServer, karmadaSearch } = componentsIn(objects);
  assert.equal(etcd, {
    external: { endpoints: ['https://etcd.example.com:2379'], secretRef: { name: 'etcd-client', namespace: 'fleet' } },
  });
  for (const { extraArgs } of [karmadaAPIServer, karmadaAggregatedAPIServer])
    assert.equal(extraArgs, { 'etcd-prefix': '/fleet' });
  assert.is(karmadaSearch, undefined);
  assertPairs(objects, { ca: PAIRS.ca, 'front-proxy-ca': PAIRS['front-proxy-ca'] });
  await assertRefused(() => project.render([karmada({ etcd: { local: {} } })]), 'etcd.local', 'runs an etcd of its own');
});

test("under an imported intermediate, ca.crt is ca.key's own certificate", async () => {
  const root = newAuthority('root', { keyForm: 'ec-pkcs8' });
  const middle = newAuthority('middle', { keyForm: 'ec-pkcs8', issuer: root });
  const project = await fleet();
  project.now = Math.floor(Date.now() / 1000);
  await project.import([secret('fleet', 'ca', { 'main.crt': middle.cert + root.cert, 'main.key': middle.key })], {
    newKeys: true,
    only: 'main',
  });
  assertPairs((await project.settle([karmada()])).objects, PAIRS);
});

test('the Secret that the operator made is refused, and replaced once it is imported', async () => {
  const [made] = (await (await fleet()).render([karmada()])).objects;
  delete made.metadata.annotations;
  const project = await fleet();
  await assertRefused(() => project.render([made, karmada()]), 'certplan import');
  await project.import([made]);
  const [adopted] = (await project.settle([made, karmada()])).objects;
  for (const file of ['ca.crt', 'ca.key', 'etcd-ca.crt', 'front-proxy-ca.crt', 'karmada.key'])
    assert.is(adopted.data[file], made.data[file]);
});

test('what the operator could not run on is refused', async () => {
  const project = await fleet();
  const refused = (input, ...parts) => assertRefused(() => project.render(input), ...parts);
  await refused(
    [karmada({ karmadaAPIServer: { serviceType: 'NodePort', certSANs: ['api.example.com'] } })],
    "a node's IP address",
  );
  await refused([karmada({ karmadaAPIServer: { serviceType: 'LoadBalancer' } })], "the load balancer's address");
  await refused([karmada({ karmadaAPIServer: { certSANs: ['a b'] } })], 'certSANs[0]');
  await refused([karmada({}, {}, { customCertificate: { apiServerCACert: { name: 'ca' } } })], 'certplan import');
  await refused([karmada({ etcd: { external: { endpoints: [] } } })], 'spec.karmada.etcd.external');
  await refused([karmada({}, { namespace: 'other' })], 'a layout of its own');
  await refused([karmada(), karmada({}, { name: 'second' })], 'Karmada second');
  const outside = await fleet({ provider: { certManager: { issuerRef: { name: 'ca' } } } });
  await assertRefused(() => outside.render([karmada()]), "the CAs' keys");
  project.save(await startRotation({ ...project.context, only: [] }));
  await refused([karmada()], 'rotate --back');
});

test.run();
