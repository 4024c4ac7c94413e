import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { privateKeyPem } from '../pki/key.ts';
import { DAY, NOW, authority, checked, found, leaf, pki, plane, podOf, setFlag } from './plane.fixture.ts';

const { ca, etcdCa } = pki;
const hook =
  (options, issuer = ca) =>
  (p) =>
    (p['hook-tls'].stringData = leaf(issuer, 'hook', { names: ['hook.cp.svc'], ...options }));
const ending = (days) => hook({ validity: { start: NOW - DAY, end: NOW + days * DAY } });
const withCaKey = (p) => (p['hook-tls'].stringData['ca.key'] = privateKeyPem(ca.key));

// prettier-ignore
const cases = [
  ['expiry within 30 days', ending(29), ['expiring hook-tls']],
  ['a CA key in a pod that signs nothing', withCaKey, ['idle-ca-key hook']],
  ["another CA's key in the signer's pod", (p) => (p['kcm-ca'].stringData['etcd.key'] = privateKeyPem(etcdCa.key)), ['idle-ca-key kcm']],
  ['a serving key that signs tokens', hook({ key: pki.token }), ['shared-key api-token']],
  ["etcd that trusts the API's CA", (p) => (p['etcd-tls'].stringData['ca.crt'] += ca.certificate.pem), ['etcd-open etcd']],
  ['etcd that asks for no certificate', (p) => setFlag(p.etcd, 'trusted-ca-file'), ['etcd-open etcd']],
  ['an estimator client that is an administrator', (p) => (p['scheduler-tls'].stringData = leaf(ca, 's', { groups: ['system:masters'] })), ['stray-admin api']],
  ['a front proxy that any client can be', (p) => { p['api-proxy'].stringData = leaf(ca, 'p'); setFlag(p.api, 'requestheader-allowed-names'); }, ['proxy-open api']],
  ['a subPath', (p) => Object.assign(podOf(p.kcm).containers[0].volumeMounts[0], { mountPath: '/kcm-config/config', subPath: 'config' }), ['sub-path kcm']],
];

for (const [name, change, expected] of cases) {
  test(`warns of ${name}`, () => {
    const report = checked(change);
    assert.equal([found(report), found(report, 'warning'), report.proved.length], [[], expected, 12]);
    assert.equal(checked(change, { errorsOnly: true }).findings, []);
  });
}

test('the period of the expiry warning can be set', () => {
  assert.equal(checked(ending(31)).findings, []);
  assert.equal(found(checked(ending(31), { warnWithin: 32 * DAY }), 'warning'), ['expiring hook-tls']);
});

test('a CA key that items keep out of the pod is no weakness', () => {
  const report = checked((p) => {
    withCaKey(p);
    podOf(p.hook).volumes[0].secret.items = ['tls.crt', 'tls.key'].map((key) => ({ key, path: key }));
  });
  assert.equal(report.findings, []);
});

test('warns of a leaf that outlives its CA', () => {
  const short = authority('etcd', NOW + 100 * DAY, etcdCa.key);
  const report = checked(() => {}, {}, plane({ ...pki, etcdCa: short }));
  assert.equal(report.findings, []);
  const outlived = checked((p) =>
    ['api-etcd', 'etcd-tls'].forEach((name) => (p[name].stringData['ca.crt'] = short.certificate.pem)),
  );
  assert.equal(found(outlived, 'warning').sort(), ['outlives-ca api-etcd', 'outlives-ca etcd-tls']);
});

test.run();
