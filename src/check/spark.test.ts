import { generateKeyPairSync } from 'node:crypto';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { privateKeyPem } from '../pki/key.ts';
import { readPrivateKey } from '../pki/read.ts';
import { DAY, NOW, authority, base64, checked, deployment, found, leaf, pki, podOf } from './plane.fixture.ts';
import { secret, service, setFlag, webhook } from './plane.fixture.ts';

const { ca } = pki;
const pkcs1 = generateKeyPairSync('rsa', { modulusLength: 2048 }).privateKey.export({ type: 'pkcs1', format: 'pem' });
const key = readPrivateKey(pkcs1);
const served = (days = 300) => ({
  ...leaf(ca, 'spark', { key, names: ['spark.cp.svc'], validity: { start: NOW - DAY, end: NOW + days * DAY } }),
  'tls.key': pkcs1,
});
const flags = '--webhook-secret-name=certs --webhook-secret-namespace=cp --webhook-svc-name=spark --webhook-svc-namespace=cp';
const spark = (...changes) =>
  checked(
    (p) => changes.forEach((change) => change(p)),
    {},
    {
      spark: deployment('spark', `operator webhook start ${flags} --enable-cert-manager=true`, []),
      certs: secret('certs', served()),
      service: service('spark', 9443),
      hook: webhook('spark-operator-webhook', {
        service: { name: 'spark', namespace: 'cp', port: 9443 },
        caBundle: base64(ca.certificate.pem),
      }),
    },
  );
const verdict = (report) => [
  ...['proved', 'failed', 'unchecked'].filter((list) => report[list].length > 0),
  ...report.findings.map(({ code }) => code),
];

const noBundle = (p) => delete p.hook.webhooks[0].clientConfig.caBundle;
const selfSigned = (p) => setFlag(p.spark, 'enable-cert-manager');
const ownKeys = (days) => (p) => {
  const files = served(days);
  p.certs.stringData = {
    'ca-cert.pem': files['ca.crt'],
    'ca-key.pem': pkcs1,
    'server-cert.pem': files['tls.crt'],
    'server-key.pem': pkcs1,
  };
};
const mounted = (p) => {
  podOf(p.spark).volumes = [{ name: 'certs', secret: { secretName: 'certs' } }];
  podOf(p.spark).containers[0].volumeMounts = [{ name: 'certs', mountPath: '/etc/k8s-webhook-server/serving-certs' }];
};
const filesystem = (p) => setFlag(p.spark, 'webhook-cert-provider', 'filesystem');
const injector = (p) => (p.hook.metadata.annotations = { 'cert-manager.io/inject-ca-from': 'cp/certificate' });

// prettier-ignore
const cases = [
  ['its Secret is read through the API', [], ['proved']],
  ['a PKCS#8 key ends it', [(p) => (p.certs.stringData['tls.key'] = privateKeyPem(key))], ['failed', 'encoding']],
  ['so does an ECDSA key', [(p) => (p.certs.stringData = leaf(ca, 's', { names: ['spark.cp.svc'] }))], ['failed', 'encoding']],
  ['and a Secret without ca.crt', [(p) => delete p.certs.stringData['ca.crt']], ['failed', 'missing-file']],
  ['and a Secret mounted where it writes', [mounted], ['failed', 'read-only']],
  ['a stale bundle fails', [(p) => (p.hook.webhooks[0].clientConfig.caBundle = base64(authority('old').certificate.pem))], ['failed', 'untrusted']],
  ['self-signed, it publishes the CA of its Secret', [selfSigned, ownKeys(), noBundle], ['proved']],
  ['and fights a bundle in the manifest', [selfSigned, ownKeys()], ['failed', 'two-writers']],
  ['or an injector', [selfSigned, ownKeys(), noBundle, injector], ['failed', 'two-writers']],
  ['it overwrites a Secret with other key names', [selfSigned, noBundle], ['unchecked', 'overwritten']],
  ['and one with under 180 days left', [selfSigned, ownKeys(179), noBundle], ['unchecked', 'overwritten']],
  ['with no Secret it makes its own', [selfSigned, noBundle, (p) => delete p.certs], ['unchecked']],
  ['the filesystem provider publishes the mounted CA', [selfSigned, filesystem, mounted, noBundle], ['proved']],
  ['unless it is told not to', [selfSigned, filesystem, mounted, (p) => setFlag(p.spark, 'webhook-ca-bundle-sync', 'disabled')], ['proved']],
];

for (const [name, changes, expected] of cases) test(name, () => assert.equal(verdict(spark(...changes)), expected));

test('the Secret is at fault for its encoding', () => {
  assert.equal(found(spark((p) => (p.certs.stringData['tls.key'] = privateKeyPem(key)))), ['encoding certs']);
});

test.run();
