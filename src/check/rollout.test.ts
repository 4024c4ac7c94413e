import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { privateKeyPem, publicKeyPem } from '../pki/key.ts';
import { checkRollout } from './check.ts';
import { NOW, authority, base64, deployment, found, leaf, linksOf, newKey, pki, plane, podOf } from './plane.fixture.ts';
import { resourcesOf, secret, service, setFlag } from './plane.fixture.ts';

const rollout = (old, next) => checkRollout(resourcesOf(old), resourcesOf(next), { now: NOW });
const changed = (change, objects = plane()) => (change(objects), objects);

test('a renewal is safe, and every link is proved in both directions', () => {
  const report = rollout(plane(), plane());
  assert.equal([report.findings, report.unchecked, report.proved.length], [[], [], 36]);
});

test('a CA that is swapped in one step is not, though each render is sound', () => {
  const report = rollout(plane(), plane({ ...pki, etcdCa: authority('next') }));
  assert.equal(linksOf(report.failed), ['new api > old etcd etcd', 'old api > new etcd etcd']);
  assert.match(report.findings[0].message, 'first trust both');
});

test('three stages are safe one at a time, and none can be left out', () => {
  const next = { ...pki, etcdCa: authority('next'), token: newKey() };
  const trustBoth = (p) => {
    for (const name of ['api-etcd', 'etcd-tls'])
      p[name].stringData['ca.crt'] = pki.etcdCa.certificate.pem + next.etcdCa.certificate.pem;
    p['api-token'].stringData['sa.pub'] = publicKeyPem(pki.token.spki) + publicKeyPem(next.token.spki);
  };
  const stages = [plane(), changed(trustBoth), changed(trustBoth, plane(next)), plane(next)];
  for (const [from, old] of stages.entries()) {
    for (const [to, objects] of stages.entries()) {
      assert.is(found(rollout(old, objects)).length === 0, Math.abs(from - to) < 2, `from ${from} to ${to}`);
    }
  }
});

test('a new token key refuses the tokens of old pods', () => {
  const report = rollout(plane(), plane({ ...pki, token: newKey() }));
  assert.equal(new Set(report.failed.map(({ kind }) => kind)), new Set(['token']));
  assert.is(report.failed.length, 4);
});

test('a Secret may not change its type', () => {
  const typed = (type) => changed((p) => (p['hook-tls'].type = type));
  assert.equal(found(rollout(plane(), typed('kubernetes.io/tls'))), ['type-change hook-tls']);
  assert.equal(found(rollout(plane(), typed('Opaque'))), []);
});

test('a Secret may not lose a key that an old pod reads', () => {
  const moved = (keep) =>
    changed((p) => {
      p['kcm-token'].stringData = { 'token.key': privateKeyPem(pki.token), ...(keep && p['kcm-token'].stringData) };
      setFlag(p.kcm, 'service-account-private-key-file', '/kcm-token/token.key');
    });
  assert.equal(found(rollout(plane(), moved(true))), []);
  const report = rollout(plane(), moved(false));
  assert.equal([found(report), linksOf(report.failed)], [['missing-file kcm'], ['restarted old kcm > new api token']]);
});

test('a Secret that old pods mount should outlast them', () => {
  const renamed = changed((p) => (p['hook-tls'].metadata.name = podOf(p.hook).volumes[0].secret.secretName = 'hook-tls-2'));
  const report = rollout(plane(), renamed);
  assert.equal([found(report), found(report, 'warning')], [[], ['secret-removed hook-tls']]);
});

test('a new Service name must be in the old certificate too', () => {
  const next = changed((p) => {
    p.extra = { ...service('hook', 443, 8443), metadata: { name: 'hooks', namespace: 'cp' } };
    p['hook-tls'].stringData = leaf(pki.ca, 'hook', { names: ['hook.cp.svc', 'hooks.cp.svc'] });
    p.admission.webhooks[0].clientConfig.url = 'https://hooks.cp.svc';
  });
  assert.equal(linksOf(rollout(plane(), next).failed), ['new admission > old hook webhook']);
});

test('a rollout that mends a broken link, or adds a component, is safe', () => {
  const broken = changed((p) => (p.apiService.spec.caBundle = base64(authority('stale').certificate.pem)));
  assert.equal(found(rollout(broken, plane())), []);
  assert.equal(
    found(
      rollout(
        changed((p) => delete p.hook),
        plane(),
      ),
    ),
    [],
  );
});

test('programs that are not known are held to their own ca.crt', () => {
  const app = (issuer) => ({ app: deployment('app', '/app', ['tls']), tls: secret('tls', leaf(issuer, 'app')) });
  assert.equal(linksOf(rollout(app(pki.ca), app(pki.ca)).proved), ['new tls > old tls peers', 'old tls > new tls peers']);
  assert.is(rollout(app(pki.ca), app(authority('next'))).failed.length, 2);
});

test.run();
