// What a container would see, what is out of sight, and input that is damaged.
import { generateKeyPairSync } from 'node:crypto';
import fc from 'fast-check';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { Refusal } from '../diagnostics.ts';
import { check } from './check.ts';
import { DAY, NOW, authority, base64, checked, deployment, found, kubeconfig, leaf, linksOf, object } from './plane.fixture.ts';
import { pki, plane, podOf, resourcesOf, secret, setFlag } from './plane.fixture.ts';

const { ca, etcdCa } = pki;
const container = (workload) => podOf(workload).containers[0];
const setVolume = (workload, source) => (podOf(workload).volumes[0] = { name: podOf(workload).volumes[0].name, ...source });
const toHook = ['admission > hook webhook', 'things > hook conversion'];
const foreignKey = (type, options) => generateKeyPairSync(type, options).privateKey.export({ type: 'pkcs8', format: 'pem' });
const encrypted = 'ENC[AES256_GCM,data:3q6pHg==,iv:AAAA,tag:Cy/l,type:str]';

// prettier-ignore
const outOfSight = [
  ['an absent Secret', (p) => delete p['hook-tls'], 'is not in the input'],
  ['an encrypted Secret', (p) => (p['hook-tls'] = object('v1', 'Secret', 'hook-tls', { data: { 'tls.crt': encrypted, 'tls.key': encrypted }, sops: {} })), 'is encrypted'],
  ["cert-manager's Secret", (p) => (p['hook-tls'] = object('cert-manager.io/v1', 'Certificate', 'c', { spec: { secretName: 'hook-tls' } })), 'cert-manager makes'],
  ['a blank Secret', (p) => (p['hook-tls'].stringData = { 'tls.crt': '', 'tls.key': '' }), 'for a controller to fill'],
  ['two different copies of a Secret', (p) => (p.copy = secret('hook-tls', leaf(ca, 'other'))), 'different copies'],
  ['a CSI volume', (p) => setVolume(p.hook, { csi: { driver: 'd' } }), 'csi volume'],
  ['an emptyDir', (p) => setVolume(p.hook, { emptyDir: {} }), 'emptyDir volume'],
  ['a path with a variable', (p) => setFlag(p.hook, 'cert-dir', '/hook-tls/$(POD_NAME)'), 'known only in the cluster'],
  ['a path that a script computes', (p) => (container(p.hook).command = ['sh', '-c', 'karmada-webhook --cert-dir=/hook-tls/a/"$NAME"']), 'known only in the cluster'],
  ["an injector's files", (p) => { setFlag(p.hook, 'cert-dir', '/injected'); p.hook.spec.template.metadata.annotations = { 'example.com/agent-inject': 'true' }; }, 'no volume'],
  ['files that a script may make', (p) => (container(p.hook).command = ['sh', '-c', 'cp /hook-tls/* /tmp/c && exec karmada-webhook --cert-dir=/tmp/c']), 'no volume'],
  ['a port that a proxy may answer', (p) => (p['hook.svc'].spec.ports[0].targetPort = 9000), 'listens on port 9000'],
  ['a key type that Go takes and certplan does not', (p) => (p['hook-tls'].stringData['tls.key'] = foreignKey('ed25519')), 'Ed25519'],
];

for (const [name, change, reason] of outOfSight) {
  test(`leaves unchecked ${name}`, () => {
    const report = checked(change);
    assert.equal([found(report), report.proved.length], [[], 10]);
    assert.equal(
      report.unchecked.map(({ from }) => from.name),
      ['admission', 'things'],
    );
    assert.match(report.unchecked[0].reason, reason);
  });
}

test('a server outside the input is unchecked, and its client is still examined', () => {
  const external = (p) => setFlag(p.api, 'etcd-servers', 'https://etcd.example.com:2379');
  assert.equal(linksOf(checked(external).unchecked), ['api > etcd.example.com etcd']);
  const report = checked((p) => {
    external(p);
    p['api-etcd'].stringData['tls.key'] = leaf(ca, 'x')['tls.key'];
  });
  assert.equal([found(report), linksOf(report.failed)], [['key-mismatch api-etcd'], ['api > etcd.example.com etcd']]);
});

test("an encrypted Secret's key names, and its plain values, are still checked", () => {
  const sealed = (p, files) => Object.assign(p['hook-tls'], { stringData: files, sops: {} });
  assert.equal(found(checked((p) => sealed(p, { 'tls.crt': encrypted }))), ['missing-file hook']);
  const misnamed = { ...leaf(ca, 'hook', { names: ['other'] }), 'tls.key': encrypted };
  assert.equal(found(checked((p) => sealed(p, misnamed))), ['wrong-name hook-tls']);
});

const items = (...pairs) => pairs.map(([key, path]) => ({ key, path }));
// prettier-ignore
const equivalent = [
  ['items', (p) => { setVolume(p.hook, { secret: { secretName: 'hook-tls', items: items(['tls.crt', 'a/tls.crt'], ['tls.key', './a/tls.key']) } }); setFlag(p.hook, 'cert-dir', '/hook-tls/a/'); }],
  ['a projected volume', (p) => { p.public = object('v1', 'ConfigMap', 'public', { data: { 'tls.crt': p['hook-tls'].stringData['tls.crt'] } }); setVolume(p.hook, { projected: { sources: [{ serviceAccountToken: { path: 't' } }, { configMap: { name: 'public' } }, { secret: { name: 'hook-tls', items: items(['tls.key', 'tls.key']) } }] } }); }],
  ['subPath over another volume', (p) => { podOf(p.hook).volumes.push({ name: 'under', secret: { secretName: 'api-etcd' } }); container(p.hook).volumeMounts = [{ name: 'under', mountPath: '/hook-tls' }, ...['tls.crt', 'tls.key'].map((subPath) => ({ name: 'hook-tls', subPath, mountPath: `/hook-tls/${subPath}` }))]; }],
  ['a variable', (p) => { container(p.hook).env = [{ name: 'A', value: '/hook' }, { name: 'B', value: '$(A)-tls' }]; setFlag(p.hook, 'cert-dir', '$(B)'); }],
  ['a working directory', (p) => { container(p.hook).workingDir = '/hook-tls'; setFlag(p.hook, 'cert-dir', '.'); }],
  ["the image's entry point", (p) => Object.assign(container(p.hook), { image: 'example.com:5000/karmada-webhook:v1@sha256:0', command: undefined, args: ['--cert-dir', '/hook-tls'] })],
  ['a script', (p) => (container(p.scheduler).command = ['/bin/sh', '-ec', `echo start\nexec ${container(p.scheduler).command.join(' \\\n  ')}`])],
  ["etcd's variables", (p) => { setFlag(p.etcd, 'cert-file'); container(p.etcd).env = [{ name: 'ETCD_CERT_FILE', value: '/etcd-tls/tls.crt' }]; }],
  ['a named port', (p) => { container(p.hook).ports = [{ name: 'https', containerPort: 8443 }]; p['hook.svc'].spec.ports[0].targetPort = 'https'; }],
  ['base64 data', (p) => (p['hook-tls'] = object('v1', 'Secret', 'hook-tls', { data: Object.fromEntries(Object.entries(p['hook-tls'].stringData).map(([key, text]) => [key, base64(text)])) }))],
  ["a load balancer's address", (p) => { p['etcd.svc'].status = { loadBalancer: { ingress: [{ ip: '192.0.2.1' }] } }; p['etcd-tls'].stringData = leaf(etcdCa, 'e', { names: ['192.0.2.1'] }); setFlag(p.api, 'etcd-servers', 'https://192.0.2.1:2379'); }],
  ["a StatefulSet's pod name", (p) => { p.etcd.kind = 'StatefulSet'; p['etcd-tls'].stringData = leaf(etcdCa, 'e', { names: ['*.etcd.cp.svc.example'] }); setFlag(p.api, 'etcd-servers', 'https://etcd-2.etcd.cp.svc.example:2379'); }],
  ['the Pods and old ReplicaSets of a dump', (p) => {
    const { metadata, spec } = structuredClone(p.hook.spec.template);
    p.pod = { ...object('v1', 'Pod', '', { spec }), metadata: { name: 'hook-5f-x', namespace: 'cp', labels: { ...metadata.labels, 'pod-template-hash': '5f' }, ownerReferences: [{ kind: 'ReplicaSet', name: 'hook-5f' }] } };
    p.old = { ...deployment('hook-4e', 'karmada-webhook --cert-dir=/gone', []), kind: 'ReplicaSet' };
    p.old.spec.replicas = 0;
  }],
];

for (const [name, change] of equivalent) {
  test(`sees through ${name}`, () => {
    const report = checked(change);
    assert.equal([found(report), linksOf(report.unchecked), report.proved.length], [[], [], 12]);
  });
}

test('items hide the keys that they leave out, and stop the pod when they name one that is not there', () => {
  const only = (...keys) => checked((p) => (podOf(p.hook).volumes[0].secret.items = items(...keys.map((key) => [key, key]))));
  assert.match(only('tls.crt').findings[0].message, 'holds only tls.crt');
  assert.match(only('tls.crt', 'tls.key', 'gone').findings[0].message, 'so the pod never starts');
});

test('objects with no namespace count as in the one given', () => {
  const bare = (p) => Object.values(p).forEach(({ metadata }) => delete metadata.namespace);
  assert.is(checked(bare, { namespace: 'cp' }).proved.length, 12);
  assert.is(checked(bare).proved.length, 1);
});

test("a probe's etcdctl and etcd's peers are links too", () => {
  const grow = (usage) => (p) => {
    p['etcd-tls'].stringData = leaf(etcdCa, 'etcd', { usage, names: ['etcd.cp.svc', '127.0.0.1', '*.etcd.cp.svc'] });
    const files = '--cacert /etcd-tls/ca.crt --cert /etcd-tls/tls.crt --key /etcd-tls/tls.key';
    container(p.etcd).livenessProbe = {
      exec: { command: ['sh', '-ec', `etcdctl get / --keys-only --endpoints https://127.0.0.1:2379 ${files}`] },
    };
    setFlag(p.etcd, 'listen-peer-urls', 'https://$(POD_IP):2380');
    setFlag(p.etcd, 'initial-cluster', 'a=https://etcd-0.etcd.cp.svc:2380,b=https://etcd-1.etcd.cp.svc:2380');
    for (const [flag, file] of Object.entries({ cert: 'tls.crt', key: 'tls.key', 'trusted-ca': 'ca.crt' })) {
      setFlag(p.etcd, `peer-${flag}-file`, `/etcd-tls/${file}`);
    }
  };
  assert.equal([checked(grow('peer')).findings, checked(grow('peer')).proved.length], [[], 15]);
  const ownClientPair = checked((p) => {
    grow('server')(p);
    Object.assign(p['etcd-tls'].stringData, { c: p['api-etcd'].stringData['tls.crt'], k: p['api-etcd'].stringData['tls.key'] });
    setFlag(p.etcd, 'peer-client-cert-file', '/etcd-tls/c');
    setFlag(p.etcd, 'peer-client-key-file', '/etcd-tls/k');
  });
  assert.equal(linksOf(ownClientPair.failed), ['etcd (probe) > etcd etcd']);
  assert.equal(linksOf(checked(grow('server')).failed), [
    'etcd (probe) > etcd etcd',
    'etcd > etcd etcd-peer',
    'etcd > etcd etcd-peer',
  ]);
});

test('a condition that is not modelled, or a kubeconfig with no credential, proves nothing', () => {
  assert.equal(linksOf(checked((p) => setFlag(p.etcd, 'client-cert-allowed-hostname', 'x')).unchecked), ['api > etcd etcd']);
  const anonymous = kubeconfig({ 'ca.crt': ca.certificate.pem });
  assert.equal(linksOf(checked((p) => (p['kcm-config'].stringData = anonymous)).unchecked), ['kcm > api kubeconfig']);
});

test('an unknown program that shares one flag name with Kubernetes is not held to the others', () => {
  const report = checked((p) => (p.app = deployment('app', '/app --etcd-servers=https://etcd.cp.svc:2379 --etcd-tls=/x', [])));
  assert.equal(report.findings, []);
});

// prettier-ignore
const damaged = [
  ['broken base64', (p) => { delete p['hook-tls'].stringData['tls.key']; p['hook-tls'].data = { 'tls.key': '{{ key }}' }; }, 'unreadable', 'not base64'],
  ['a certificate that is cut off', (p) => (p['hook-tls'].stringData['tls.crt'] = ca.certificate.pem.slice(0, 200)), 'unreadable', 'cut off'],
  ['a certificate that lost a line', (p) => (p['hook-tls'].stringData['tls.crt'] = ca.certificate.pem.replace(/\n.{64}/, '')), 'unreadable', 'certificate'],
  ['base64 applied twice', (p) => (p['hook-tls'].stringData['tls.crt'] = base64(ca.certificate.pem)), 'unreadable', 'once too often'],
  ['a key that Go cannot use', (p) => (p['hook-tls'].stringData['tls.key'] = foreignKey('ed448')), 'encoding', 'Ed448'],
  ['data that is not a map', (p) => (p['hook-tls'].data = ['x']), 'unreadable', 'must be a map'],
];

for (const [name, change, code, words] of damaged) {
  test(`${name} is a finding about its Secret, and the rest is checked`, () => {
    const report = checked(change);
    assert.equal([found(report), linksOf(report.failed), report.proved.length], [[`${code} hook-tls`], toHook, 10]);
    assert.match(report.findings[0].message, words);
  });
}

test('a kubeconfig that does not parse is never quoted', () => {
  const report = checked((p) => (p['kcm-config'].stringData.config = 'users: [\n  client-key-data: *SECRETKEY: : {'));
  assert.equal(found(report), ['unreadable kcm-config']);
  assert.not.match(JSON.stringify(report), 'SECRETKEY');
});

test('a Secret that no pod mounts is examined alone, and its kubeconfig is followed', () => {
  const expired = leaf(ca, 'old', { validity: { start: NOW - 9 * DAY, end: NOW - DAY } });
  assert.equal(found(checked((p) => (p.lone = secret('lone', expired)))), ['expired lone']);
  const foreign = kubeconfig(leaf(authority('stranger'), 'admin'));
  assert.equal(linksOf(checked((p) => (p.lone = secret('lone', foreign))).failed), ['lone > api kubeconfig']);
  const unrelated = {
    password: 'x',
    'app.yaml': `ca: |\n  ${ca.certificate.pem.slice(0, 99)}`,
    'id.key': 'y',
    'id.crt': ca.certificate.pem,
    'tls.key': 'shared',
  };
  assert.equal(checked((p) => (p.lone = secret('lone', unrelated))).findings, []);
});

test('a damaged file that no program reads is only a warning', () => {
  const report = checked((p) => (p['hook-tls'].stringData['ca.crt'] = ca.certificate.pem.slice(0, 99)));
  assert.equal([found(report), found(report, 'warning')], [[], ['unreadable hook-tls']]);
});

test('no value in any field makes it throw', () => {
  const sound = plane();
  container(sound.hook).ports = [{ name: 'https', containerPort: 8443 }];
  podOf(sound.hook).volumes.push({
    name: 'p',
    projected: { sources: [{ secret: { name: 'hook-tls', items: items(['tls.crt', 'c']) } }] },
  });
  container(sound.hook).env = [{ name: 'A', value: 'b' }];
  const paths = (value, path) =>
    typeof value === 'object' ? [path, ...Object.keys(value).flatMap((key) => paths(value[key], [...path, key]))] : [path];
  const fields = paths(sound, []).filter((path) => path.length > 1 && !(path.at(-2) === 'command' && path.at(-1) > 1));
  const odd = fc.constantFrom(undefined, null, 7, true, '', '__proto__', [], [null], [7], {}, { a: null });
  const property = fc.property(fc.array(fc.tuple(fc.constantFrom(...fields), odd), { minLength: 4, maxLength: 8 }), (changes) => {
    const objects = structuredClone(sound);
    for (const [path, value] of changes) {
      const parent = path.slice(0, -1).reduce((at, key) => at?.[key], objects);
      if (typeof parent === 'object' && parent) parent[path.at(-1)] = structuredClone(value);
    }
    const readable = Object.values(objects).flatMap((value) => {
      try {
        return resourcesOf({ value });
      } catch (thrown) {
        if (thrown instanceof Refusal) return [];
        throw thrown;
      }
    });
    return check(readable, { now: NOW }).findings.every(({ message }) => !/\[object |PRIVATE KEY-/.test(message));
  });
  fc.assert(property, { seed: 7, numRuns: 200 });
});

test.run();
