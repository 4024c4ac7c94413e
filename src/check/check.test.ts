import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { readStream, writeStream } from '../krm/stream.ts';
import { privateKeyPem, publicKeyPem } from '../pki/key.ts';
import { check } from './check.ts';
import { API_SERVER, DAY, NOW, authority, base64, checked, found, kubeconfig, leaf, linksOf } from './plane.fixture.ts';
import { newKey, pki, plane, podOf, resourcesOf, setFlag } from './plane.fixture.ts';

const { ca, etcdCa, proxyCa } = pki;
const stranger = authority('stranger');
const put = (secret, files, ...keys) => keys.forEach((key) => (secret.stringData[key] = files[key]));
const reissue = (secret, ...request) => put(secret, leaf(...request), 'tls.crt', 'tls.key');

test('a sound plane has every link proved and no finding', () => {
  const report = checked(() => {});
  assert.equal(report.findings, []);
  assert.equal([report.failed, report.unchecked], [[], []]);
  assert.equal(linksOf(report.proved), [
    'admission > hook webhook',
    'api > api token',
    'api > etcd etcd',
    'api > search front-proxy',
    'kcm > api client-signer',
    'kcm > api kubeconfig',
    'kcm > api published-ca',
    'kcm > api token',
    'scheduler > estimator-a estimator',
    'search > api kubeconfig',
    'things > hook conversion',
    'v1.search > search aggregated-api',
  ]);
});

const toEtcd = ['api > etcd etcd'];
const toHook = ['admission > hook webhook', 'things > hook conversion'];
const toEstimator = ['scheduler > estimator-a estimator'];
const fromKcm = ['kcm > api kubeconfig'];
const proxy = ['api > search front-proxy'];
const hookNames = { names: ['hook.cp.svc'] };

// prettier-ignore
const planted = [
  ['an old path beside new mounts', (p) => setFlag(p.api, 'etcd-cafile', '/etc/karmada/pki/etcd-ca.crt'), 'missing-file api', toEtcd],
  ['a key that the Secret lacks', (p) => delete p['hook-tls'].stringData['tls.key'], 'missing-file hook', toHook],
  ['a certificate flag without its key flag', (p) => setFlag(p.api, 'etcd-keyfile'), 'missing-file api', toEtcd],
  ['a kubeconfig that points at no file', (p) => (p['kcm-config'].stringData = kubeconfig(leaf(ca, 'kcm'), API_SERVER, { user: { 'client-key-data': undefined, 'client-key': 'tls.key' } })), 'missing-file kcm-config', fromKcm],
  ["another certificate's key", (p) => put(p['etcd-tls'], leaf(etcdCa, 'x'), 'tls.key'), 'key-mismatch etcd-tls', toEtcd],
  ['a chain in the wrong order', (p) => (p['api-etcd'].stringData['tls.crt'] = etcdCa.certificate.pem + p['api-etcd'].stringData['tls.crt']), 'key-mismatch api-etcd', toEtcd],
  ['a server that the client does not trust', (p) => put(p['api-etcd'], leaf(stranger, 'x'), 'ca.crt'), 'untrusted api-etcd', toEtcd],
  ['a client that the server does not trust', (p) => reissue(p['api-etcd'], ca, 'api'), 'untrusted api-etcd', toEtcd],
  ['a CA of the right name and another key', (p) => reissue(p['scheduler-tls'], authority('main'), 's'), 'untrusted scheduler-tls', toEstimator],
  ['a kubeconfig from another CA', (p) => (p['kcm-config'].stringData = kubeconfig({ ...leaf(stranger, 'kcm'), 'ca.crt': ca.certificate.pem })), 'untrusted kcm-config', fromKcm],
  ['no client certificate for etcd', (p) => ['etcd-certfile', 'etcd-keyfile'].forEach((flag) => setFlag(p.api, flag)), 'untrusted api', toEtcd],
  ['a stale caBundle', (p) => (p.apiService.spec.caBundle = base64(stranger.certificate.pem)), 'untrusted v1.search', ['v1.search > search aggregated-api']],
  ['a front proxy from the wrong CA', (p) => reissue(p['api-proxy'], ca, 'front-proxy'), 'untrusted api-proxy', proxy],
  ["an aggregated server's own front-proxy CA", (p) => setFlag(p.search, 'requestheader-client-ca-file', '/search-tls/ca.crt'), 'untrusted api-proxy', proxy],
  ['a signer that the API server does not trust', (p) => Object.assign(p['kcm-ca'].stringData, { 'tls.crt': stranger.certificate.pem, 'tls.key': privateKeyPem(stranger.key) }), 'untrusted kcm-ca', ['kcm > api client-signer']],
  ['a root CA that would not verify the API server', (p) => put(p['kcm-ca'], leaf(stranger, 'x'), 'ca.crt'), 'untrusted kcm-ca', ['kcm > api published-ca']],
  ['a SAN that is missing', (p) => reissue(p['hook-tls'], ca, 'hook.cp.svc', { names: ['hook.cp.svc.cluster.local'] }), 'wrong-name hook-tls', toHook],
  ["only an ExternalName's target", (p) => reissue(p['search-tls'], ca, 's', { names: ['search.cp.svc.cluster.local'] }), 'wrong-name search-tls', ['v1.search > search aggregated-api']],
  ['a wildcard one level too high', (p) => reissue(p['estimator-tls'], ca, 'e', { names: ['*.svc'] }), 'wrong-name estimator-tls', toEstimator],
  ["a client's certificate at a server", (p) => reissue(p['hook-tls'], ca, 'hook', { ...hookNames, usage: 'client' }), 'wrong-usage hook-tls', toHook],
  ["a server's certificate at a client", (p) => reissue(p['api-etcd'], etcdCa, 'api', { usage: 'server' }), 'wrong-usage api-etcd', toEtcd],
  ['a front-proxy name that is not allowed', (p) => reissue(p['api-proxy'], proxyCa, 'intruder'), 'proxy-name api', proxy],
  ['an expired leaf', (p) => reissue(p['hook-tls'], ca, 'hook', { ...hookNames, validity: { start: NOW - 9 * DAY, end: NOW - 1 } }), 'expired hook-tls', toHook],
  ['a leaf from the future', (p) => reissue(p['api-etcd'], etcdCa, 'api', { validity: { start: NOW + DAY, end: NOW + 99 * DAY } }), 'not-yet-valid api-etcd', toEtcd],
  ['an expired copy of the CA', (p) => (p['api-etcd'].stringData['ca.crt'] = authority('etcd', NOW - 1, etcdCa.key).certificate.pem), 'expired api-etcd', toEtcd],
  ['a bundle for the signer', (p) => (p['kcm-ca'].stringData['tls.crt'] += stranger.certificate.pem), 'bundle kcm-ca', ['kcm > api client-signer']],
  ['PEM behind a byte order mark', (p) => (p['api-etcd'].stringData['ca.crt'] = `\uFEFF${etcdCa.certificate.pem}`), 'encoding api-etcd', toEtcd],
  ['indented PEM', (p) => (p['hook-tls'].stringData['tls.key'] = p['hook-tls'].stringData['tls.key'].replace(/^/gm, '  ')), 'encoding hook-tls', toHook],
  ['a key with a passphrase', (p) => (p['hook-tls'].stringData['tls.key'] = p['hook-tls'].stringData['tls.key'].replaceAll('PRIVATE', 'ENCRYPTED PRIVATE')), 'encoding hook-tls', toHook],
  ['a token key that is not verified', (p) => (p['kcm-token'].stringData['sa.key'] = privateKeyPem(newKey())), 'key-mismatch kcm-token', ['kcm > api token']],
  ['an ECDSA key in PKCS#8 to verify tokens', (p) => setFlag(p.api, 'service-account-key-file', '/api-token/sa.key'), 'encoding api-token', ['api > api token', 'kcm > api token']],
  ['an injector beside a written bundle', (p) => (p.admission.metadata.annotations = { 'cert-manager.io/inject-ca-from': 'cp/x' }), 'two-writers admission', toHook.slice(0, 1)],
  ['plain HTTP to a TLS port', (p) => setFlag(p.api, 'etcd-servers', 'http://etcd.cp.svc:2379'), 'plaintext api', toEtcd],
  ['a scheduler with no CA, which then speaks plain text', (p) => setFlag(p.scheduler, 'scheduler-estimator-ca-file'), 'plaintext scheduler', toEstimator],
];

for (const [name, change, error, failed] of planted) {
  test(`finds ${name}`, () => {
    const report = checked(change);
    assert.ok(found(report).includes(error), found(report).join());
    assert.is(new Set(found(report).map((finding) => finding.split(' ')[1])).size, 1, 'one object is at fault');
    assert.equal(linksOf(report.failed), failed);
    assert.equal(found(checked(change, { errorsOnly: true })), found(report));
  });
}

// prettier-ignore
const harmless = [
  ['a bundle with other and expired CAs first', (p) => (p['api-etcd'].stringData['ca.crt'] = [stranger, authority('etcd', NOW - 1, etcdCa.key), etcdCa].map(({ certificate }) => certificate.pem).join('# next\n'))],
  ['Windows line ends', (p) => Object.entries(p['api-etcd'].stringData).forEach(([key, text]) => (p['api-etcd'].stringData[key] = text.replaceAll('\n', '\r\n')))],
  ['a chain after the leaf', (p) => (p['hook-tls'].stringData['tls.crt'] += ca.certificate.pem)],
  ['a re-signed copy of the signing CA', (p) => (p['kcm-ca'].stringData['tls.crt'] = authority('main', NOW + 999 * DAY, ca.key).certificate.pem)],
  ['several token keys', (p) => (p['api-token'].stringData['sa.pub'] = publicKeyPem(newKey().spki) + privateKeyPem(pki.token, 'SEC1'))],
  ['a repeated token key flag', (p) => podOf(p.api).containers[0].command.push('--service-account-key-file=/api-tls/tls.crt')],
  ['any front-proxy name, when none is listed', (p) => setFlag(p.api, 'requestheader-allowed-names', '')],
  ["the estimator's longer name alone", (p) => reissue(p['estimator-tls'], ca, 'e', { names: ['estimator-a.cp.svc.cluster.local'] })],
  ['tls-server-name', (p) => (p['kcm-config'].stringData = kubeconfig(leaf(ca, 'kcm'), 'https://api:6443', { cluster: { 'tls-server-name': 'api.cp.svc.cluster.local' } }))],
  ['a token beside a foreign certificate', (p) => (p['kcm-config'].stringData = kubeconfig({ ...leaf(stranger, 'kcm'), 'ca.crt': ca.certificate.pem }, API_SERVER, { user: { token: 't' } }))],
  ['a kubeconfig that points at files', (p) => (p['kcm-config'].stringData = { ...leaf(ca, 'kcm'), ...kubeconfig({}, API_SERVER, { cluster: { 'certificate-authority': '/kcm-ca/ca.crt' }, user: { 'client-certificate': 'tls.crt', 'client-key': './tls.key' } }) })],
  ['a bundle that an injector wrote into a live object', (p) => Object.assign(p.admission.metadata, { uid: '1', annotations: { 'cert-manager.io/inject-ca-from': 'cp/x' } })],
  ["a placeholder, and an injector's Secret", (p) => { p.admission.metadata.annotations = { 'cert-manager.io/inject-ca-from-secret': 'cp/hook-tls' }; p.admission.webhooks[0].clientConfig.caBundle = 'Cg=='; }],
  ['many hooks of one object, as one link', (p) => p.admission.webhooks.push(...p.admission.webhooks, ...p.admission.webhooks)],
];

for (const [name, change] of harmless) {
  test(`proves every link with ${name}`, () => {
    const report = checked(change);
    assert.equal(found(report), []);
    assert.equal([report.proved.length, report.unchecked], [12, []]);
  });
}

test('a finding names both ends, the line and the fix, once for all the links that it breaks', () => {
  const objects = plane();
  reissue(objects['api-tls'], ca, 'api', { names: ['api.cp.svc'] });
  const text = writeStream(resourcesOf(objects));
  const { findings, failed } = check(readStream(text, 'all.yaml'), { now: NOW });
  assert.equal([findings.length, failed.length], [1, 2]);
  const [{ message, file, line, from, to }] = findings;
  assert.is(
    message,
    'kcm → api (kubeconfig, and 1 more link): tls.crt of Secret api-tls is not valid for api.cp.svc.cluster.local, ' +
      'only for api.cp.svc. Add that name to its SANs, or dial one that it has',
  );
  const lineAt = (number) => text.split('\n')[number - 1].trim();
  assert.equal([file, lineAt(line), lineAt(from.line)], ['all.yaml', 'tls.crt: |', '- --kubeconfig=/kcm-config/config']);
  assert.equal([from.resource.name, to.resource.name], ['kcm', 'api']);
});

test('a context that the kubeconfig lacks is an error', () => {
  const report = checked((p) => {
    podOf(p.kcm).containers[0].command = ['karmada-agent', '--karmada-kubeconfig=/kcm-config/config', '--karmada-context=other'];
  });
  assert.equal(found(report), ['unreadable kcm']);
});

test('a link that is not verified is not proved', () => {
  for (const spec of [{ caBundle: undefined }, { caBundle: undefined, insecureSkipTLSVerify: true }]) {
    const report = checked((p) => Object.assign(p.apiService.spec, spec));
    assert.equal([found(report), found(report, 'warning')], [[], ['unverified v1.search']]);
    assert.equal(linksOf(report.unchecked), ['v1.search > search aggregated-api']);
  }
});

test.run();
