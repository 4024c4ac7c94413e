// The guides' commands, with real kubectl. An API server on the rig stands in for the host cluster: it stores what is applied and runs no pod.
import { withRig } from './rig/rig.ts';
import { execFile } from 'node:child_process';
import { readFileSync, symlinkSync } from 'node:fs';
import { basename, join } from 'node:path';
import { promisify } from 'node:util';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { parse } from 'yaml';
import { Api } from './rig/api.ts';
import { apiServerOnly } from './rig/karmada.ts';
import { blocksOf, runGuide } from './support/guides.ts';
import { apiServerUrl, karmadactlInit } from './support/installations.ts';
import { verifies } from './support/judge.ts';
import { find, flagValue, ofKind, parseObjects, secretFile, toYaml } from './support/objects.ts';
import { newAuthority, newLeaf } from './support/openssl.ts';
import { projectRoot } from './support/tools.ts';
import { karmadaFiles, karmadaObjects, memberKubeconfig } from './support/upstream.ts';
import { Workspace } from './support/workspace.ts';

const upstream = karmadaObjects('karmada-deploy');

/** The rig's proxies run in this process, so a command that dials them must not block it. */
async function shell(space, script) {
  const options = { cwd: space.folder, env: { ...process.env, ...space.env }, maxBuffer: 1 << 26 };
  return (await promisify(execFile)('bash', ['-euo', 'pipefail', '-c', script], options)).stdout;
}

const follow = (space, page, heading) => shell(space, blocksOf(page, 'sh', heading).join('\n'));
const live = async (space) =>
  parseObjects(await shell(space, 'kubectl get secrets,deployments,statefulsets,services -n karmada-system -o json'));

function copy(space, cluster, folder = cluster) {
  // The interpreter's configuration needs a CRD, and is applied in the tests of the whole control plane.
  for (const file of karmadaFiles('karmada-deploy')[cluster].filter((name) => !name.includes('/interpreter-'))) {
    space.write(`${folder}/${basename(file)}`, readFileSync(file));
  }
}

function addToSpec(space, page) {
  for (const [field, value] of Object.entries(parse(blocksOf(page, 'yaml')[0])))
    space.set('certplan.yaml', ['spec', field], value);
}

function withHostCluster(work) {
  const host = new Workspace();
  host.certplan('init', 'host.yaml', '--profile', 'karmada');
  const config = host.certplan(
    'kubeconfig',
    'host.yaml',
    '--user',
    'admin',
    '--group',
    'system:masters',
    '--server',
    apiServerUrl,
  );
  return withRig({ only: apiServerOnly }, async (rig) => {
    await rig.apply([...host.render('host.yaml', upstream.host), memberKubeconfig]);
    const space = new Workspace();
    space.env.KUBECONFIG = host.write('config', config);
    return work(space, Api.from(config));
  });
}

test('a new installation boots from what the host cluster stored', async () => {
  const [space, stored] = await withHostCluster(async (space) => {
    copy(space, 'host');
    await follow(space, 'docs/install.md', 'Make the layout');
    addToSpec(space, 'docs/install.md');
    await follow(space, 'docs/install.md', "Apply the host cluster's part");
    return [space, await live(space)];
  });
  await withRig({ only: apiServerOnly }, async (rig) => {
    await rig.apply([...stored, memberKubeconfig]);
    await rig.expose('karmada.example.com', 'karmada-apiserver');
    copy(space, 'api', 'karmada-api');
    await follow(space, 'docs/install.md', "Apply the Karmada API's part");
    const { webhooks } = await Api.from(space.read('admin.config')).get(
      '/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations/validating-config',
    );
    assert.is(atob(webhooks[0].clientConfig.caBundle), secretFile(stored, 'karmada-webhook-cert', 'ca.crt'));
  });
});

test('an installation is adopted, moved to split and put on an external etcd', () =>
  withHostCluster(async (space) => {
    const installation = karmadactlInit();
    space.write(
      'installed.yaml',
      toYaml([
        ...ofKind(installation.live.host, 'Namespace'),
        ...installation.live.host.filter(({ kind }) => kind !== 'Namespace'),
      ]),
    );
    await shell(space, 'kubectl create -f installed.yaml');
    space.write('host/all.yaml', toYaml(installation.manifests.host));
    const assertClean = async () =>
      assert.match(
        await shell(
          space,
          'kubectl get secrets,deployments,statefulsets,services -n karmada-system -o yaml > live.yaml; certplan check live.yaml',
        ),
        ' 0 failed',
      );
    for (const heading of ['Import', 'Apply', 'Finish']) await follow(space, 'docs/adopt.md', heading);
    await assertClean();
    assert.ok(
      verifies(
        secretFile(await live(space), 'karmada-cert', 'apiserver.crt'),
        installation.ca.cert,
        'sslserver',
        'karmada.example.com',
      ),
    );

    addToSpec(space, 'docs/move.md');
    for (const heading of ['Start the move', 'End the move']) await follow(space, 'docs/move.md', heading);
    await assertClean();
    const moved = await live(space);
    assert.ok(
      verifies(secretFile(moved, 'karmada-apiserver-cert', 'tls.crt'), installation.ca.cert, 'sslserver', 'karmada.example.com'),
    );
    assert.not.match(
      JSON.stringify(ofKind(moved, 'Deployment', 'StatefulSet').map(({ spec }) => spec)),
      '"secretName":"karmada-cert"',
    );

    const ca = newAuthority('etcd');
    const client = newLeaf(ca, 'karmada');
    for (const [name, text] of Object.entries({ 'ca.crt': ca.cert, 'tls.crt': client.cert, 'tls.key': client.key }))
      space.write(name, text);
    space.write('host/all.yaml', toYaml(installation.manifests.host.filter(({ metadata }) => !metadata.name.startsWith('etcd'))));
    addToSpec(space, 'docs/external-etcd.md');
    await follow(space, 'docs/external-etcd.md', 'Apply');
    const { command, args = [] } = find(await live(space), 'Deployment', 'karmada-apiserver').spec.template.spec.containers[0];
    assert.is(flagValue([...command, ...args], 'etcd-prefix'), '/karmada');
  }));

test('Argo CD and Flux are given their secrets, and the dates of Secrets are listed', () =>
  withHostCluster(async (space) => {
    space.env.HOME = space.folder;
    symlinkSync(join(projectRoot, 'deploy'), space.path('deploy'));
    copy(space, 'host');
    await follow(space, 'docs/install.md', 'Make the layout');
    await follow(space, 'docs/install.md', "Apply the host cluster's part");
    assert.match(await shell(space, blocksOf('docs/monitoring.md', 'console')[0]), /^etcd-cert +\d{4}-\S+ +\d{4}-\S+$/m);

    await shell(space, 'kubectl create namespace argocd; kubectl create namespace flux-system');
    const stored = async (namespace, kinds) => parseObjects(await shell(space, `kubectl get ${kinds} -n ${namespace} -o json`));
    await follow(space, 'docs/flux.md', 'Set up');
    assert.is(secretFile(await stored('flux-system', 'secrets'), 'sops-age', 'flux.agekey'), space.read('flux.agekey'));

    // Only the name and the two volumes of Argo CD's repo server that the patch relies on.
    await shell(space, 'kubectl -n argocd create deployment argocd-repo-server --image argocd');
    const volumes = ['var-files', 'plugins'].map((name) => ({ name, emptyDir: {} }));
    space.write('volumes.json', JSON.stringify({ spec: { template: { spec: { volumes } } } }));
    await shell(space, 'kubectl -n argocd patch deployment argocd-repo-server --patch-file volumes.json');
    await follow(space, 'docs/argocd.md', 'Install');
    const argocd = await stored('argocd', 'secrets,deployments');
    assert.is(secretFile(argocd, 'certplan-seeds', 'platform'), space.certplan('seed', 'export', 'certplan.yaml'));
    const { containers } = find(argocd, 'Deployment', 'argocd-repo-server').spec.template.spec;
    assert.equal(containers.map(({ name }) => name).sort(), ['argocd', 'certplan']);
  }));

test('a new installation goes under an intermediate', () => {
  const space = new Workspace();
  const root = newAuthority('root');
  const issuing = newAuthority('issuing', { issuer: root });
  for (const [name, text] of Object.entries({ 'root.crt': root.cert, 'issuing.crt': issuing.cert, 'issuing.key': issuing.key }))
    space.write(name, text);
  runGuide(space, 'docs/adopt.md', 'PEM files and intermediate CAs');
  const objects = space.render('certplan.yaml', upstream.host);
  assert.is(secretFile(objects, 'karmada-webhook-cert', 'ca.crt'), root.cert);
  assert.ok(secretFile(objects, 'karmada-webhook-cert', 'tls.crt').endsWith(issuing.cert));
});

test.run();
