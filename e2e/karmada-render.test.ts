// Upstream's manifests of both generations, rendered to both layouts.
import { X509Certificate, createPrivateKey } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { assertWired, containersIn, servingCertificate, subjectOf, verifies } from './support/judge.ts';
import { filesOf, find, ofKind, parseObjects } from './support/objects.ts';
import { projectRoot } from './support/tools.ts';
import { karmadaFiles, karmadaObjects, memberKubeconfig, upstreamPath } from './support/upstream.ts';
import { Workspace } from './support/workspace.ts';

function workspace(layout, algorithm = 'ECDSA-P256') {
  const space = new Workspace();
  space.certplan('init', 'pki.yaml', '--profile', 'karmada', '--layout', layout);
  space.set('pki.yaml', ['spec', 'keys'], { algorithm });
  space.set('pki.yaml', ['spec', 'karmada'], { endpoint: 'https://192.0.2.10:5443' });
  space.set('pki.yaml', ['spec', 'components'], { 'karmada-interpreter-webhook-example': { hosts: ['192.0.2.20'] } });
  return space;
}

const render = (space, folder) => parseObjects(space.certplan('render', 'pki.yaml', upstreamPath(folder)));

for (const [folder, layout, algorithm] of [
  ['karmada-deploy', 'split'],
  ['karmada-deploy', 'legacy', 'RSA-2048'],
  ['karmada-legacy', 'split', 'ECDSA-P384'],
  ['karmada-legacy', 'legacy'],
]) {
  test(`${folder} in ${layout}: every path has its file, and every handshake verifies`, () => {
    const objects = [...render(workspace(layout, algorithm), folder), memberKubeconfig];
    assert.is(assertWired(objects), folder === 'karmada-legacy' ? 23 : 22);

    const containers = containersIn(objects);
    const api = containers.find(({ name }) => name === 'karmada-apiserver');
    const authorities = ['client-ca-file', 'requestheader-client-ca-file', 'etcd-cafile'].map(
      (flag) => new X509Certificate(api.file(flag)),
    );
    assert.is(new Set(authorities.map(({ subject }) => subject)).size, 3);
    const signers = containers.filter(({ files }) =>
      [...files.values()].some(
        (text) => text.startsWith('-----BEGIN PRIVATE') && authorities.some((ca) => ca.checkPrivateKey(createPrivateKey(text))),
      ),
    );
    assert.equal(
      signers.map(({ name }) => name),
      ['kube-controller-manager'],
    );
    assert.not.match(subjectOf(api.file('etcd-certfile')), 'system:masters');
    assert.not(verifies(api.file('etcd-certfile'), api.file('client-ca-file'), 'sslclient'));
    assert.not(verifies(servingCertificate(api), api.file('client-ca-file'), 'sslclient'));

    const estimator = find(objects, 'Deployment', 'karmada-scheduler-estimator-member1').spec.template.spec;
    assert.equal(
      estimator.volumes.find(({ name }) => name === 'member-kubeconfig'),
      { name: 'member-kubeconfig', secret: { secretName: 'member1-kubeconfig' } },
    );
    assert.ok(estimator.containers[0].command.includes('--kubeconfig=/etc/member1-kubeconfig'));
  });
}

test("split has upstream's 26 Secrets and the estimator's, and no server passes for another", () => {
  const objects = render(workspace('split'), 'karmada-deploy');
  const listed = readFileSync(join(projectRoot, '../shared/facts/karmada-split-secrets.txt'), 'utf8').trim().split('\n');
  const wanted = [...listed, 'karmada-scheduler-estimator-cert kubernetes.io/tls 3'].map((line) => line.split(' '));
  assert.equal(
    ofKind(objects, 'Secret')
      .map(({ metadata, type }) => [metadata.name, type].join())
      .sort(),
    wanted.map((row) => row.slice(0, 2).join()).sort(),
  );
  for (const [name, , keys] of wanted) assert.ok(Object.keys(find(objects, 'Secret', name).data).length >= Number(keys), name);

  const servers = ['apiserver', 'search', 'webhook', 'scheduler-estimator'].map((name) => `karmada-${name}`);
  for (const server of servers) {
    const files = filesOf(find(objects, 'Secret', `${server}-cert`));
    const passesFor = servers
      .slice(0, 3)
      .filter((name) => verifies(files['tls.crt'], files['ca.crt'], 'sslserver', `${name}.karmada-system.svc`));
    assert.equal(
      passesFor,
      servers.slice(0, 3).filter((name) => name === server),
    );
  }
});

test('an address that the layout does not list is left alone, with a warning', () => {
  const space = new Workspace();
  space.certplan('init', 'pki.yaml', '--profile', 'karmada');
  const { stdout, stderr } = space.attempt('certplan', ['render', 'pki.yaml', upstreamPath('karmada-deploy')]);
  for (const [kind, name] of [
    ['ConfigMap', 'cluster-info'],
    ['ResourceInterpreterWebhookConfiguration', 'examples'],
  ]) {
    assert.equal(find(parseObjects(stdout), kind, name), find(karmadaObjects('karmada-deploy').api, kind, name));
  }
  assert.match(
    stderr,
    /^warning: .*192\.0\.2\.10; set spec\.karmada\.endpoint.*\nwarning: .*192\.0\.2\.20; list it in .*hosts\n$/,
  );
});

for (const layout of ['legacy', 'split']) {
  test(`${layout}: another home, time zone, hour or input order gives the same Secrets`, () => {
    const [ours, theirs] = [workspace(layout), new Workspace()];
    theirs.write('other.yaml', ours.read('pki.yaml'));
    const env = {
      CERTPLAN_SEED: ours.certplan('seed', 'export'),
      TZ: 'Pacific/Kiritimati',
      LC_ALL: 'tr_TR.UTF-8',
      CERTPLAN_NOW: new Date(Date.now() + 9e9).toISOString(),
    };
    const reversed = theirs.run('certplan', ['render', 'other.yaml', ...karmadaFiles('karmada-deploy').host.reverse()], { env });
    assert.equal(ofKind(parseObjects(reversed), 'Secret'), ofKind(render(ours, 'karmada-deploy'), 'Secret'));
  });

  test(`${layout}: one more SAN changes one certificate and restarts one workload`, () => {
    const space = workspace(layout);
    const before = render(space, 'karmada-deploy');
    space.set('pki.yaml', ['spec', 'components', 'karmada-apiserver'], { hosts: ['karmada.example.com'] });
    const changes = render(space, 'karmada-deploy').flatMap((object, index) => {
      if (JSON.stringify(object) === JSON.stringify(before[index])) return [];
      const files = Object.keys(object.data ?? {}).filter((file) => object.data[file] !== before[index].data[file]);
      return [[object.kind, object.metadata.name, ...files].join(' ')];
    });
    assert.equal(changes, [
      layout === 'split' ? 'Secret karmada-apiserver-cert tls.crt' : 'Secret karmada-cert apiserver.crt',
      'Deployment karmada-apiserver',
    ]);
  });
}

test('a full disk loses no seed and leaves no half-written file', () => {
  const space = workspace('split');
  const script = `mkdir disk; mount -t tmpfs -o size=64k none disk; cp "$1" disk/seeds; cp pki.yaml disk; cat /dev/zero > disk/filler 2>&-
    CERTPLAN_SEED_FILE=disk/seeds certplan rotate pki.yaml; echo $?; certplan renew disk/pki.yaml; echo $?
    cmp "$1" disk/seeds && cmp pki.yaml disk/pki.yaml && ls -A disk`;
  const { stdout, stderr } = space.attempt('unshare', ['-m', 'sh', '-c', script, 'sh', space.keyring]);
  assert.is(stdout, '1\n1\nfiller\npki.yaml\nseeds\n');
  assert.match(stderr, /disk\/seeds: no space left.*\n.*disk\/pki\.yaml: no space left/);
});

test.run();
