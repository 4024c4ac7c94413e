import { X509Certificate } from 'node:crypto';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import {
  Project,
  assertRefused,
  certificateIn,
  filesOf,
  find,
  flagValue,
  ofKind,
  parseObjects,
  sansOf,
  secretFile,
} from '../../testing/project.ts';
import { sample } from '../../testing/sample.ts';

const karmada = (spec = {}, namespace?) => Project.create({ profile: 'karmada', ...spec }, namespace);
const secrets = (objects) => Object.fromEntries(ofKind(objects, 'Secret').map((secret) => [secret.metadata.name, secret]));
const podOf = (objects, name) =>
  ofKind(objects, 'Deployment', 'StatefulSet').find(({ metadata }) => metadata.name === name).spec.template;
const argv = (objects, name) => podOf(objects, name).spec.containers.flatMap(({ command, args = [] }) => [...command, ...args]);

test('legacy is the default, and packs every pair into karmada-cert', async () => {
  const all = secrets((await (await karmada()).settle()).objects);
  const pairs = ['apiserver', 'ca', 'etcd-ca', 'etcd-client', 'etcd-server', 'front-proxy-ca', 'front-proxy-client', 'karmada'];
  assert.equal(
    Object.keys(all['karmada-cert'].data),
    [...pairs.flatMap((name) => [`${name}.crt`, `${name}.key`]), 'ca-signing.crt', 'sa.pub'].sort(),
  );
  assert.equal(Object.keys(all['etcd-cert'].data), ['etcd-ca.crt', 'etcd-ca.key', 'etcd-server.crt', 'etcd-server.key']);
  assert.equal(all['karmada-webhook-cert'].data, {
    'tls.crt': all['karmada-cert'].data['karmada.crt'],
    'tls.key': all['karmada-cert'].data['karmada.key'],
  });
  assert.equal([...new Set(Object.values(all).map(({ type }) => type))], ['Opaque']);
  assert.is(new X509Certificate(filesOf(all['karmada-cert'])['karmada.crt']).subject, 'O=system:masters\nCN=system:admin');
});

test('split gives each use its own key, and system:masters to no certificate outside a kubeconfig', async () => {
  const { objects } = await (await karmada({ layout: 'split' })).settle();
  const tls = ofKind(objects, 'Secret').filter(({ type }) => type === 'kubernetes.io/tls');
  const subjects = tls.map(({ metadata }) => certificateIn(objects, metadata.name).subject);
  assert.equal(
    [ofKind(objects, 'Secret').length, new Set(tls.map(({ data }) => data['tls.key'])).size, new Set(subjects).size],
    [27, 16, 16],
  );
  assert.not.match(subjects.join(), 'system:masters');
});

test('both layouts have the same CAs and token key', async () => {
  const project = await karmada();
  const legacy = filesOf(find((await project.render()).objects, 'Secret', 'karmada-cert'));
  project.spec.layout = 'split';
  await project.init();
  const { objects } = await project.render();
  assert.equal(
    ['cert', 'etcd-client-cert', 'front-proxy-client-cert'].map((name) =>
      secretFile(objects, `karmada-apiserver-${name}`, 'ca.crt'),
    ),
    [legacy['ca.crt'], legacy['etcd-ca.crt'], legacy['front-proxy-ca.crt']],
  );
  assert.is(secretFile(objects, 'karmada-apiserver-service-account-key-pair', 'sa.key'), legacy['karmada.key']);
});

for (const [from, to] of [
  ['legacy', 'split'],
  ['split', 'legacy'],
]) {
  test(`a move from ${from} to ${to} keeps every type and file until init ends it`, async () => {
    const project = await karmada({ layout: from });
    const before = await project.render(sample('host'));
    project.spec.layout = to;
    const moving = await project.settle(sample('host'));
    assert.match(moving.messages, 'end the move with `certplan init`');
    for (const [name, old] of Object.entries(secrets(before.objects))) {
      const now = secrets(moving.objects)[name];
      assert.equal([now.type, Object.keys(old.data).filter((file) => !now.data[file])], [old.type, []], name);
    }
    assert.equal(secrets((await project.render(before.text)).objects), secrets(moving.objects), 'in place');

    await project.init();
    const after = await project.settle(sample('host'));
    const gone = from === 'legacy' ? 'karmada-cert' : 'karmada-apiserver-cert';
    assert.not(secrets(after.objects)[gone]);
    assert.not(secrets((await project.render(moving.text)).objects)[gone], 'in place');
    assert.is(secrets(after.objects)['etcd-cert'].type, secrets(before.objects)['etcd-cert'].type);
    assert.ok(secrets(after.objects)['etcd-cert'].data['tls.key']);
    assert.equal(
      ofKind(after.objects, 'Deployment', 'StatefulSet'),
      ofKind(moving.objects, 'Deployment', 'StatefulSet'),
      'ending it restarts nothing',
    );
  });
}

for (const layout of ['legacy', 'split']) {
  test(`${layout}: any namespace and domain, and the endpoint, reach the names`, async () => {
    const project = await karmada(
      { layout, clusterDomain: 'corp.example', karmada: { endpoint: 'https://[2001:DB8::1]:5443/' } },
      'fleet',
    );
    const { objects } = await project.settle(
      sample('host').replaceAll('karmada-system', 'fleet').replaceAll('cluster.local', 'corp.example'),
    );
    const [api, etcd] =
      layout === 'split'
        ? [['karmada-apiserver-cert'], ['etcd-cert']]
        : [
            ['karmada-cert', 'apiserver.crt'],
            ['etcd-cert', 'etcd-server.crt'],
          ];
    assert.ok(certificateIn(objects, ...api).checkIP('2001:db8::1'));
    assert.ok(certificateIn(objects, ...api).checkHost('karmada-apiserver.fleet.svc.corp.example'));
    assert.ok(certificateIn(objects, ...etcd).checkHost('etcd-6.etcd.fleet.svc.corp.example'));
    assert.match(
      secretFile(objects, 'karmada-webhook-config', 'karmada.config'),
      'https://karmada-apiserver.fleet.svc.corp.example:5443',
    );
  });

  const withoutEtcd = () => parseObjects(sample('host')).filter(({ metadata }) => metadata.name !== 'etcd');
  const external = (settings) =>
    karmada({
      layout,
      karmada: { etcd: { external: { endpoints: 'https://a.example:2379,https://b.example:2379', ...settings } } },
    });

  test(`${layout}: an external etcd is mounted by reference, and nothing is issued for it`, async () => {
    const project = await external({ keyPrefix: '/karmada', secretRef: { name: 'mine' } });
    const { objects } = await project.settle(withoutEtcd());
    assert.equal(Object.keys(project.spec.state.authorities), ['main', 'front-proxy']);
    assert.not.match(
      JSON.stringify(ofKind(objects, 'Secret').map(({ metadata, data }) => [metadata.name, Object.keys(data)])),
      /etcd|mine/,
    );
    for (const name of ['karmada-apiserver', 'karmada-aggregated-apiserver']) {
      assert.equal(
        ['etcd-servers', 'etcd-prefix'].map((flag) => flagValue(argv(objects, name), flag)),
        ['https://a.example:2379,https://b.example:2379', '/karmada'],
      );
      assert.ok(podOf(objects, name).spec.volumes.some(({ secret }) => secret.secretName === 'mine'));
    }
  });

  test(`${layout}: three references become one folder, and plain http needs none`, async () => {
    const project = await external({
      caSecret: { name: 'a', key: 'root' },
      certSecret: { name: 'b', key: 'c' },
      keySecret: { name: 'b', key: 'k' },
    });
    const { objects, text } = await project.settle(withoutEtcd());
    const { sources } = podOf(objects, 'karmada-apiserver').spec.volumes.find(({ projected }) => projected).projected;
    assert.equal(
      sources.map(({ secret }) => `${secret.name}/${secret.items[0].key}>${secret.items[0].path}`),
      ['a/root>ca.crt', 'b/c>tls.crt', 'b/k>tls.key'],
    );

    project.spec.karmada.etcd.external = { endpoints: ['http://a.example:2379'] };
    const plain = await project.settle(text);
    assert.match(plain.messages, /warning.*unencrypted/);
    assert.not.match(JSON.stringify(podOf(plain.objects, 'karmada-apiserver')), /etcd-(ca|cert|key)file|projected/);
  });
}

test('external etcd settings that cannot work', async () => {
  const external = (settings) => () =>
    karmada({ karmada: { etcd: { external: { endpoints: ['https://a.example'], ...settings } } } });
  const reference = { name: 'a', key: 'b' };
  await assertRefused(external({ caData: 'AAAA' }), 'caData', 'secretRef');
  await assertRefused(external({ secretRef: { name: 'a' }, caSecret: reference }), 'keep either');
  await assertRefused(external({ caSecret: reference }), 'certSecret: is required', 'keySecret: is required');
  await assertRefused(external({ secretRef: { name: 'a', namespace: 'other' } }), 'secretRef.namespace', 'its own namespace');
  await assertRefused(external({}), 'secretRef: is required');
  await assertRefused(external({ endpoints: ['a.example:2379'] }), 'must be URLs');
  await assertRefused(external({ endpoints: ['http://a', 'https://b'] }), 'one scheme');
  await assertRefused(external({ secretRef: { name: 'karmada-cert' } }), 'rename yours');
  const project = await external({ secretRef: { name: 'a' } })();
  await assertRefused(() => project.render(sample('host')), 'StatefulSet karmada-system/etcd', 'runs an etcd of its own');
});

test("an estimator in sight gets its Service's names and no wildcard", async () => {
  const project = await karmada({ layout: 'split' });
  const names = async (input) =>
    sansOf(certificateIn((await project.render(input)).objects, 'karmada-scheduler-estimator-cert')).join();
  assert.match(await names(sample('host')), 'karmada-scheduler-estimator-east.karmada-system.svc');
  assert.not.match(await names(sample('host')), '*');
  assert.match(await names(''), '*.karmada-system.svc');
});

test("in legacy, a new member's estimator changes no Secret", async () => {
  const project = await karmada();
  const [east, west] = await Promise.all(
    ['-east', '-west'].map((member) => project.render(sample('host').replaceAll('-east', member))),
  );
  assert.equal(secrets(west.objects), secrets(east.objects));
});

test('a mistyped component is named', () =>
  assertRefused(
    () => karmada({ components: { 'karmada-api-server': { hosts: ['a.example'] } } }),
    'did you mean karmada-apiserver?',
  ));

test.run();
