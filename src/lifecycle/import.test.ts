import { X509Certificate, createPrivateKey } from 'node:crypto';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { pairFiles } from '../../e2e/support/installations.ts';
import { newAuthority, newKey, newLeaf, publicKeyOf } from '../../e2e/support/openssl.ts';
import { DAY } from '../config/time.ts';
import { Project, assertRefused, certificateIn, filesOf, find, secret, secretFile } from '../testing/project.ts';
import { sample } from '../testing/sample.ts';

const ec = { keyForm: 'ec-sec1' } as const;
const [ca, frontProxy, etcd] = ['karmada', 'front-proxy-ca', 'etcd-ca'].map((name) => newAuthority(name, { ...ec, days: 200 }));
const etcdHosts = ['localhost', 'etcd-0.etcd.karmada-system.svc.cluster.local'];
const packed = pairFiles({
  ca,
  'front-proxy-ca': frontProxy,
  'etcd-ca': etcd,
  karmada: newLeaf(ca, 'system:admin', { keyForm: 'rsa-pkcs1' }),
  apiserver: newLeaf(ca, 'karmada-apiserver', {
    ...ec,
    hosts: ['localhost', '*.karmada-system.svc', 'Karmada.example.com', '192.0.2.10'],
  }),
  'front-proxy-client': newLeaf(frontProxy, 'front-proxy-client', ec),
  'etcd-server': newLeaf(etcd, 'etcd-server', { ...ec, hosts: etcdHosts }),
  'etcd-client': newLeaf(etcd, 'etcd-client', ec),
});
const dump = (changes = {}, name = 'karmada-cert') => [secret('karmada-system', name, { ...packed, ...changes })];
const sameKey = (a, b) => createPrivateKey(a).equals(createPrivateKey(b));

/** openssl dates its certificates by the real clock. */
function fresh(spec = {}) {
  return Object.assign(new Project({ profile: 'karmada', ...spec }), { now: Math.floor(Date.now() / 1000) });
}

test('the CAs, the token key and added names are adopted, and no key is readable in the layout', async () => {
  const project = fresh();
  assert.match(await project.import(dump()), 'Adopted the token key');
  assert.equal(project.spec.components, { 'karmada-apiserver': { hosts: ['karmada.example.com', '192.0.2.10'] } });
  assert.not.match(
    JSON.stringify(project.spec),
    createPrivateKey(ca.key).export({ type: 'pkcs8', format: 'der' }).toString('base64').slice(48, 80),
  );

  const { objects, messages } = await project.settle([
    ...dump(),
    ...(await project.render(sample('host'))).objects.filter(({ kind }) => kind !== 'Secret'),
  ]);
  const files = filesOf(find(objects, 'Secret', 'karmada-cert'));
  assert.equal([files['ca.crt'], files['etcd-ca.crt']], [ca.cert, etcd.cert]);
  assert.ok(sameKey(files['karmada.key'], packed['karmada.key']));
  const [leaf, issuer] = [files['apiserver.crt'], ca.cert].map((pem) => new X509Certificate(pem));
  assert.ok(leaf.checkIssued(issuer) && leaf.verify(issuer.publicKey) && leaf.checkHost('karmada.example.com'));
  assert.is(leaf.validTo, issuer.validTo);
  assert.match(messages, /warning.*certplan rotate/);
});

test('a CA without its key keeps the running certificates, in either layout', async () => {
  const project = fresh({ layout: 'split' });
  assert.match(
    await project.import(dump({ 'etcd-ca.key': '', 'front-proxy-ca.key': '' }, 'karmada-cert-secret')),
    'rotate FILE --authority etcd',
  );
  const { objects, messages } = await project.settle(sample('host'));
  assert.is(secretFile(objects, 'etcd-cert', 'tls.crt'), packed['etcd-server.crt']);
  assert.ok(sameKey(secretFile(objects, 'karmada-apiserver-etcd-client-cert', 'tls.key'), packed['etcd-client.key']));
  assert.match(messages, 'cannot be renewed');
});

test("files that only old pods read stay until init, and an installed Secret's type for good", async () => {
  const project = fresh({ karmada: { etcd: { external: { endpoints: 'https://etcd.example', secretRef: { name: 'mine' } } } } });
  await project.import([
    ...dump({ 'etcd-ca.key': '' }),
    secret('karmada-system', 'karmada-webhook-cert', {}, 'kubernetes.io/tls'),
  ]);
  assert.is(secretFile((await project.render()).objects, 'karmada-cert', 'etcd-client.key'), packed['etcd-client.key']);
  await project.init();
  const { objects } = await project.render();
  assert.not(find(objects, 'Secret', 'karmada-cert').data['etcd-client.key']);
  assert.is(find(objects, 'Secret', 'karmada-webhook-cert').type, 'kubernetes.io/tls');
});

test('under an intermediate, tls.crt carries the chain, ca.crt the root, and the signer one certificate', async () => {
  const root = newAuthority('root', ec);
  const intermediate = newAuthority('issuing', { ...ec, issuer: root });
  const project = fresh({ layout: 'split' });
  const notes = await project.import(
    [secret('karmada-system', 'corp', { 'a.pem': root.cert + intermediate.cert, 'b.pem': intermediate.key })],
    { only: 'main' },
  );
  assert.match(notes, 'Not adopted: etcd');
  const { objects } = await project.settle(sample('host'));
  assert.is(
    secretFile(objects, 'karmada-webhook-cert', 'tls.crt'),
    certificateIn(objects, 'karmada-webhook-cert').toString() + intermediate.cert,
  );
  assert.is(secretFile(objects, 'karmada-apiserver-cert', 'ca.crt'), root.cert);
  assert.is(secretFile(objects, 'kube-controller-manager-ca-cert', 'tls.crt'), intermediate.cert);
  assert.is(secretFile(objects, 'karmada-apiserver-cert', 'client-ca.crt'), intermediate.cert + root.cert);
});

test('what cannot be adopted', async () => {
  const locked = createPrivateKey(ca.key).export({ type: 'pkcs8', format: 'pem', cipher: 'aes-128-cbc', passphrase: 'x' });
  await assertRefused(
    () => fresh().import(dump({ 'ca.key': newKey('ec-pkcs8') })),
    'karmada-cert/ca.key: is not the key of ca.crt',
  );
  await assertRefused(
    () => fresh().import(dump({ 'ca.crt': packed['apiserver.crt'], 'ca.key': packed['apiserver.key'] })),
    'not of a CA',
  );
  await assertRefused(() => fresh().import(dump({ 'ca.key': locked })), 'passphrase');
  await assertRefused(() => fresh().import(dump({ 'ca.key': '' })), 'cannot be main');
  await assertRefused(() => fresh().import([...dump(), ...dump(pairFiles({ ca: etcd }), 'older')]), 'is another CA for main');
  await assertRefused(() => fresh().import([secret('karmada-system', 'other', { a: 'b' })]), 'holds no CA');
  const late = fresh();
  late.now += 201 * DAY;
  await assertRefused(() => late.import(dump()), 'expired on');
});

test('an import replaces a PKI that was just made, but not one that is in use', async () => {
  const project = fresh();
  await project.init();
  const own = (await project.render()).objects;
  await assertRefused(() => project.import(own), 'seems to be in use', 'which this layout made');
  project.now += 2 * DAY;
  await assertRefused(() => project.import(dump()), 'seems to be in use', '--new-keys');
  project.now -= 2 * DAY;
  await project.import(dump());
  assert.match(await project.import(dump()), 'nothing has changed');
  await assertRefused(() => project.import(dump(pairFiles({ ca: etcd }))), 'main was already imported');
});

test("the installation's cluster domain is adopted, so that kubeconfigs dial a name that resolves", async () => {
  const names = (domain) => `karmada-apiserver.karmada-system.svc.${domain}`;
  const serving = (...domains) =>
    pairFiles({ apiserver: newLeaf(ca, 'karmada-apiserver', { ...ec, hosts: domains.map(names) }) });
  const config = secret('karmada-system', 'kubeconfig', { kubeconfig: `    server: https://${names('corp')}:5443\n` });
  const elsewhere = pairFiles({ 'etcd-server': newLeaf(etcd, 'etcd-server', { ...ec, hosts: ['localhost'] }) });
  for (const secrets of [dump({ ...serving('corp'), ...elsewhere }), [...dump(serving('cluster.local', 'corp')), config]]) {
    const project = fresh();
    assert.match(await project.import(secrets), 'Set clusterDomain to corp');
    assert.match(
      secretFile((await project.render()).objects, 'karmada-webhook-config', 'karmada.config'),
      `${names('corp')}:5443`,
    );
    await assertRefused(() => fresh({ clusterDomain: 'other' }).import(secrets), 'spec.clusterDomain', "installation's, corp");
  }
});

test('a token key of another generation is refused, and further verifying keys are named as not adopted', async () => {
  const other = newKey('ec-sec1');
  const pair = (files) => secret('karmada-system', 'karmada-apiserver-service-account-key-pair', files);
  await assertRefused(
    () => fresh().import([...dump(), pair({ 'sa.key': other })]),
    'karmada-cert/karmada.key: is another token key',
  );
  const same = (verifiers) => [
    ...dump(),
    pair({ 'sa.key': packed['karmada.key'], 'sa.pub': verifiers.map((key) => publicKeyOf(key)).join('') }),
  ];
  assert.not.match(await fresh().import(same([packed['karmada.key']])), 'Not adopted');
  assert.match(await fresh().import(same([packed['karmada.key'], other])), /Not adopted: the other keys in .*sa.pub/);
});

test('the empty files of an external etcd point to that setting', async () => {
  const external = dump({ 'etcd-ca.key': '', 'etcd-server.crt': '', 'etcd-server.key': '' });
  await assertRefused(() => fresh().import(external), 'cannot be etcd', 'spec.karmada.etcd.external');
});

test.run();
