// The commands of docs/runbooks.md, with real kubectl, on the least control plane. One API server stands for both clusters.
import { withRig } from './rig/rig.ts';
import { rmSync } from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { Api } from './rig/api.ts';
import { admit, assertLinks, install } from './rig/karmada.ts';
import { eventually } from './rig/wait.ts';
import { blocksOf, runBlock, runGuide } from './support/guides.ts';
import { apiServerUrl } from './support/installations.ts';
import { KarmadaProject } from './support/karmada-project.ts';
import { ofKind, secretFile, toYaml } from './support/objects.ts';
import { newAuthority } from './support/openssl.ts';
import { karmadaObjects, memberKubeconfig, upstreamObjects } from './support/upstream.ts';

const page = 'docs/runbooks.md';
const file = 'certplan.yaml';
const manifests = karmadaObjects('karmada-deploy');
const interpreterCrd = upstreamObjects('karmada-crds/crds.yaml').filter(
  ({ spec }) => spec.names.kind === 'ResourceInterpreterWebhookConfiguration',
);
const failure = (promise) => promise.then(() => 'no failure', String);
const inDays = (days) => new Date(Date.now() + days * 86_400_000).toISOString();

function newProject(now?) {
  const work = new KarmadaProject('split', { karmada: { endpoint: apiServerUrl } });
  work.write(file, work.read(work.file));
  work.env.CERTPLAN_NOW = now;
  if (now) work.certplan('init', file, '--new-keys');
  return work;
}

/** Plays the reader's GitOps, and the host cluster that kubectl asks. */
class Site {
  constructor(rig, work) {
    Object.assign(this, { rig, work });
  }

  render() {
    this.rendered = { host: this.work.render(file, manifests.host), api: this.work.render(file, manifests.api) };
    this.kubeconfig = secretFile(this.rendered.host, 'karmada-webhook-config', 'karmada.config');
    this.work.env.KUBECONFIG = this.work.write('host.config', this.kubeconfig);
    return this.rendered;
  }

  async apply({ restart = true } = {}) {
    const before = this.admin;
    const { host, api } = this.render();
    await this.rig.apply([...host, memberKubeconfig]);
    await before.apply(ofKind(api, 'MutatingWebhookConfiguration', 'ValidatingWebhookConfiguration'));
    if (restart) await this.rig.rollOut();
    this.admin = Api.from(this.kubeconfig);
    await eventually(() => admit(this.admin));
    await assertLinks(this.rig);
    await this.publish();
  }

  async publish() {
    const pods = '/api/v1/namespaces/karmada-system/pods';
    await this.admin.call('DELETE', pods);
    for (const { metadata, spec, status } of this.rig.podObjects()) {
      const { name, annotations } = metadata;
      const stored = await this.admin.call('POST', pods, { metadata: { name, annotations }, spec });
      await this.admin.call('PUT', `${pods}/${name}/status`, {
        ...stored,
        status: { phase: status.phase, conditions: status.conditions },
      });
    }
  }

  follow(heading) {
    return runGuide(this.work, page, heading);
  }

  async throughAllStages() {
    await this.apply();
    for (const stage of [2, 3]) {
      assert.match(this.follow('Advance'), `stage ${stage} of 3`);
      await this.apply();
    }
  }

  /** The status that the API server gives to a kubeconfig's certificate. Only the test provokes the refusal that it may log. */
  async statusOf(kubeconfig) {
    const { cert, key } = Api.from(kubeconfig).connection;
    const { status } = await new Api({ ...this.admin.connection, cert, key }).send('GET', '/api');
    if (status === 401) await eventually(() => assert.ok(this.rig.refusals().length > 0));
    return status;
  }
}

async function anExpiredControlPlane(site) {
  const { rig, work } = site;
  const expired = site.render();
  work.env.CERTPLAN_NOW = undefined;
  // Servers cannot start on expired certificates, so they start on current ones and are then given the expired files.
  const admin = await install(rig, site.render(), site.kubeconfig);
  await admin.apply([...interpreterCrd, { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'kept' } }]);
  await rig.apply([...expired.host, memberKubeconfig]);
  await eventually(async () => assert.match(await failure(admin.get('/api')), 'certificate has expired'));

  site.follow('The leaves, or a derived CA, have expired');
  await rig.apply([...site.render().host, memberKubeconfig]);
  await rig.rollOut();
  site.admin = await install(rig, site.rendered, site.kubeconfig);
  await site.admin.get('/api/v1/namespaces/default/configmaps/kept');
  rig.refusals();
}

async function aRoutineRotation(site) {
  const { work, kubeconfig } = site;
  site.follow('Start');
  assert.is(work.read('seeds.txt').trim().split('\n').length, 2);
  await site.apply({ restart: false });
  assert.throws(() => site.follow('Advance'), /etcd-0.*does not run stage 1/);
  await site.throughAllStages();
  site.follow('Finish');
  assert.is(await site.statusOf(kubeconfig), 401);
}

async function aLeakedLeaf(site) {
  const leaked = site.kubeconfig;
  const [renew, rotate] = blocksOf(page, 'sh', 'A leaked leaf');
  assert.match(runBlock(site.work, renew), `\`${rotate.trim()}\``);
  assert.is(await site.statusOf(leaked), 200);
  runBlock(site.work, rotate);
  await site.throughAllStages();
  assert.is(await site.statusOf(leaked), 401);
}

async function aLostSeed(site) {
  const { work, kubeconfig } = site;
  const [adopt, replace] = blocksOf(page, 'sh', 'A lost seed');
  await site.admin.apply(ofKind(site.rendered.host, 'Secret'));
  rmSync(work.keyring);
  assert.throws(() => site.render(), /needs seed/);
  runBlock(work, adopt);
  await site.apply();
  runBlock(work, replace);
  await site.throughAllStages();
  site.follow('Finish');
  assert.is(await site.statusOf(kubeconfig), 200);
  assert.not.match(work.attempt('certplan', ['render', file, '-'], { input: toYaml(manifests.host) }).stderr, 'without its key');
}

async function aLeakedSeed(site) {
  const { work } = site;
  const [start, narrow] = blocksOf(page, 'sh', 'A leaked seed');
  const leaked = work.certplan('seed', 'export', file);
  work.write('stolen.yaml', work.read(file));
  const forge = () =>
    work.run('certplan', ['kubeconfig', 'stolen.yaml', '--user', 'intruder'], { env: { CERTPLAN_SEED: leaked } });
  assert.is(await site.statusOf(forge()), 200);
  runBlock(work, start);
  await site.throughAllStages();
  site.follow('Finish');
  runBlock(work, narrow);
  assert.is(await site.statusOf(forge()), 401);
  assert.not.match(work.read('seeds.txt'), leaked.trim());
  work.env.CERTPLAN_SEED = work.read('seeds.txt');
  assert.equal(work.render(file, manifests.host), site.rendered.host);
}

test('one control plane lives through the five runbooks', () =>
  withRig({ only: ['etcd', 'karmada-apiserver', 'karmada-webhook'] }, async (rig) => {
    const site = new Site(rig, newProject(inDays(-400)));
    for (const runbook of [anExpiredControlPlane, aRoutineRotation, aLeakedLeaf, aLostSeed, aLeakedSeed]) {
      await runbook(site);
      console.log(`${runbook.name}: done`);
    }
  }));

test('an imported CA that has expired is replaced', () => {
  const work = newProject();
  const { cert, key } = newAuthority('short-lived', { days: 30 });
  work.certplan('import', file, '--authority', 'main', '--from', work.write('ca.crt', cert), '--from', work.write('ca.key', key));
  work.env.CERTPLAN_NOW = inDays(31);
  assert.throws(() => work.render(file, manifests.host), /expired on/);
  runGuide(work, page, 'An imported CA has expired');
  const host = work.render(file, manifests.host);
  const [ca, leaf] = ['ca.crt', 'tls.crt'].map((name) =>
    work.write(`new-${name}`, secretFile(host, 'karmada-apiserver-cert', name)),
  );
  const time = String(Math.floor(Date.parse(inDays(120)) / 1000));
  assert.match(work.run('openssl', ['verify', '-attime', time, '-CAfile', ca, leaf]), 'OK');
});

test.run();
