// A control plane on an etcd that somebody else runs, with a PKI that openssl made.
import { withRig } from './rig/rig.ts';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { assertLinks, install } from './rig/karmada.ts';
import { pairFiles } from './support/installations.ts';
import { KarmadaProject, outsideAddresses } from './support/karmada-project.ts';
import { flagValue, ofKind, secret } from './support/objects.ts';
import { newAuthority, newLeaf } from './support/openssl.ts';
import { karmadaNamespace, karmadaObjects } from './support/upstream.ts';

const consumers = ['karmada-apiserver', 'karmada-aggregated-apiserver', 'karmada-search'];
const names = ['one.etcd.example.com', 'two.etcd.example.com'];
const ca = newAuthority('storage team');
const client = newLeaf(ca, 'karmada', { usage: 'clientAuth' });

function storageTeamsEtcd(scheme) {
  const namespace = 'storage';
  const tls = [
    '--client-cert-auth',
    '--cert-file=/pki/server.crt',
    '--key-file=/pki/server.key',
    '--trusted-ca-file=/pki/ca.crt',
  ];
  const command = [
    ...[
      'etcd',
      '--name=only',
      '--data-dir=/tmp/data',
      '--listen-peer-urls=http://0.0.0.0:2380',
      '--initial-cluster=only=http://0.0.0.0:2380',
    ],
    ...[`--listen-client-urls=${scheme}://0.0.0.0:2379`, `--advertise-client-urls=${scheme}://${names[0]}:2379`],
    ...(scheme === 'https' ? tls : []),
  ];
  const containers = [{ name: 'etcd', command, volumeMounts: [{ name: 'pki', mountPath: '/pki' }] }];
  const metadata = { name: 'store', namespace, labels: { app: 'store' } };
  return [
    secret(namespace, 'pki', { 'ca.crt': ca.cert, ...pairFiles({ server: newLeaf(ca, 'etcd', { hosts: names }), client }) }),
    { apiVersion: 'v1', kind: 'Pod', metadata, spec: { containers, volumes: [{ name: 'pki', secret: { secretName: 'pki' } }] } },
    { apiVersion: 'v1', kind: 'Service', metadata, spec: { selector: metadata.labels, ports: [{ port: 2379 }] } },
  ];
}

const oneSecret = {
  scheme: 'https',
  settings: { endpoints: `https://${names[0]}:2379`, secretRef: { name: 'our-etcd' } },
  secrets: [secret(karmadaNamespace, 'our-etcd', { 'ca.crt': ca.cert, ...pairFiles({ tls: client }) })],
};
const threeSecrets = {
  scheme: 'https',
  settings: {
    endpoints: names.map((name) => `https://${name}:2379`),
    caSecret: { name: 'our-etcd-ca', key: 'root.pem' },
    certSecret: { name: 'our-etcd-cert', key: 'value' },
    keySecret: { name: 'our-etcd-key', key: 'value' },
  },
  secrets: [
    secret(karmadaNamespace, 'our-etcd-ca', { 'root.pem': ca.cert, 'root.key': ca.key }),
    secret(karmadaNamespace, 'our-etcd-cert', { value: client.cert }),
    secret(karmadaNamespace, 'our-etcd-key', { value: client.key }),
  ],
};
const plain = { scheme: 'http', settings: { endpoints: [`http://${names[0]}:2379`] }, secrets: [] };

for (const [layout, algorithm, folder, label, { scheme, settings, secrets }] of [
  ['split', 'ECDSA-P256', 'karmada-deploy', 'secretRef', oneSecret],
  ['split', 'RSA-2048', 'karmada-legacy', 'three references', threeSecrets],
  ['legacy', 'ECDSA-P384', 'karmada-deploy', 'three references', threeSecrets],
  ['legacy', 'RSA-2048', 'karmada-legacy', 'secretRef', oneSecret],
  ['split', 'ECDSA-P256', 'karmada-deploy', 'plain http', plain],
]) {
  test(`${layout} with ${algorithm} keeps its data under the prefix, by ${label}`, () =>
    withRig({ only: ['store', ...consumers] }, async (rig) => {
      const karmada = { ...outsideAddresses.karmada, etcd: { external: { ...settings, keyPrefix: '/tenants/karmada' } } };
      const project = new KarmadaProject(layout, { ...outsideAddresses, karmada, keys: { algorithm } });
      const upstream = karmadaObjects(folder);
      const { host, api } = project.renderClusters({
        ...upstream,
        host: upstream.host.filter(({ metadata }) => !metadata.name.startsWith('etcd')),
      });
      const issued = ofKind(host, 'Secret').flatMap(({ metadata, data }) => [metadata.name, ...Object.keys(data)]);
      assert.equal(
        issued.filter((name) => name.includes('etcd')),
        [],
      );

      for (const name of names) await rig.expose(name, 'store');
      const admin = await install(
        rig,
        { host: [...storageTeamsEtcd(scheme), ...secrets, ...host], api },
        project.adminKubeconfig(),
      );
      await admin.apply([{ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'kept' } }]);

      const tls = scheme === 'https' ? ['--cacert=/pki/ca.crt', '--cert=/pki/client.crt', '--key=/pki/client.key'] : [];
      const listing = await rig.exec('store-0', [
        'etcdctl',
        `--endpoints=${scheme}://${names[0]}:2379`,
        ...tls,
        'get',
        '/',
        '--prefix',
        '--keys-only',
      ]);
      const keys = listing.stdout.split('\n').filter(Boolean);
      assert.ok(keys.includes('/tenants/karmada/configmaps/default/kept'), listing.stderr);
      assert.equal(
        keys.filter((key) => !key.startsWith('/tenants/karmada/')),
        [],
      );

      const links = await rig.links();
      const endpoints = [settings.endpoints].flat();
      for (const name of consumers) {
        const pod = rig.pod(`${name}-0`);
        assert.equal(
          [flagValue(pod.args, 'etcd-servers'), flagValue(pod.args, 'etcd-prefix')],
          [endpoints.join(','), '/tenants/karmada'],
        );
        assert.not(Object.values(pod.files()).includes(ca.key), `${name} sees a key that no reference names`);
      }
      assert.is(links.filter(({ detail }) => detail.startsWith('etcd 3.')).length, 2 * endpoints.length);
      await assertLinks(rig);
    }));
}

test.run();
