import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { privateKeyPem } from '../pki/key.ts';
import { DAY, NOW, authority, base64, checked, deployment, found, leaf, pki, podOf } from './plane.fixture.ts';
import { secret, service, setFlag, webhook } from './plane.fixture.ts';

const { ca } = pki;
const names = ['app.cp.svc'];
const own = (change) =>
  checked(
    change,
    {},
    {
      app: deployment('app', '/app --tls-cert=/server/tls.crt --tls-private-key=/server/tls.key --certs=/client', [
        'client',
        'server',
      ]),
      server: secret('server', leaf(ca, 'app', { names })),
      client: secret('client', leaf(ca, 'client')),
      service: service('app', 443, 8443),
      hook: webhook('hook', { service: { name: 'app', namespace: 'cp' }, caBundle: base64(ca.certificate.pem) }),
    },
  );
const verdict = (report) => [...['proved', 'failed', 'unchecked'].filter((list) => report[list].length > 0), ...found(report)];
const mount = (p, name, source) => {
  podOf(p.app).volumes.push({ name, ...source });
  podOf(p.app).containers[0].volumeMounts.push({ name, mountPath: `/${name}` });
};
const stale = (p) => (p.hook.webhooks[0].clientConfig.caBundle = base64(authority('old').certificate.pem));
const misname = (p) => (p.server.stringData = leaf(ca, 'app', { names: ['other'] }));

// prettier-ignore
const cases = [
  ['a pair that works proves the hook', () => {}, ['proved']],
  ['so does one in a directory that no flag names', (p) => (podOf(p.app).containers[0].command = ['/app']), ['proved']],
  ['a stale bundle fails', stale, ['failed', 'untrusted hook']],
  ['a missing SAN fails', misname, ['failed', 'wrong-name server']],
  ['expiry fails', (p) => (p.server.stringData = leaf(ca, 'app', { names, validity: { start: NOW - 9 * DAY, end: NOW - 1 } })), ['failed', 'expired server']],
  ['a flag that misses its file fails', (p) => setFlag(p.app, 'tls-cert', '/server/server.crt'), ['failed', 'missing-file app']],
  ['so does a variable', (p) => (podOf(p.app).containers[0].env = [{ name: 'TLS_CA', value: '/client/root' }]), ['failed', 'missing-file app']],
  ['flags that pair the wrong files fail', (p) => setFlag(p.app, 'tls-private-key', '/client/tls.key'), ['failed', 'key-mismatch client']],
  ['a pair that no link uses must still match', (p) => (p.client.stringData['tls.key'] = leaf(ca, 'x')['tls.key']), ['proved', 'key-mismatch client']],
  ['paths in the image, and files not about TLS, are its own affair', (p) => { setFlag(p.app, 'ca-file', '/opt/ca.crt'); setFlag(p.app, 'overrides', '/server/extra.yaml'); }, ['proved']],
  ['a CSI volume may hold the pair that it serves', (p) => { stale(p); mount(p, 'platform', { csi: {} }); }, ['unchecked']],
  ['so may a Secret that is absent', (p) => delete p.server, ['unchecked']],
  ['scratch space excuses a pair of another name', (p) => { misname(p); mount(p, 'tmp', { emptyDir: {} }); }, ['unchecked']],
  ['but not one of the right name', (p) => { stale(p); mount(p, 'tmp', { emptyDir: {} }); }, ['failed', 'untrusted hook']],
  ['a pod that holds the CA may make its own leaf', (p) => (p.server.stringData = { 'tls.crt': ca.certificate.pem, 'tls.key': privateKeyPem(ca.key) }), ['unchecked']],
  ['the container that declares the port is the one that answers', (p) => podOf(p.app).containers.push({ name: 'proxy', ports: [{ containerPort: 8443 }] }), ['unchecked']],
];

for (const [name, change, expected] of cases) test(name, () => assert.equal(verdict(own(change)), expected));

test.run();
