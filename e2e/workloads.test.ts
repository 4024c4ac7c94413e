// The examples of fn-config/ before a real API server: a team's webhook under each provider, Jobs, and cert-manager's CRD.
import { failuresDuring, withCluster } from './rig/cluster.ts';
import { X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { connect } from 'node:tls';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { eventually } from './rig/wait.ts';
import { pairFiles } from './support/installations.ts';
import { KarmadaProject } from './support/karmada-project.ts';
import { find, ofKind, parseObjects, secretFile } from './support/objects.ts';
import { newAuthority, newLeaf } from './support/openssl.ts';
import { projectRoot } from './support/tools.ts';
import { karmadaObjects, upstreamObjects } from './support/upstream.ts';
import { Workspace } from './support/workspace.ts';

const LAYOUT = 'layout.yaml';
const HOST = 'guard-admission.policy.svc';
const example = (file) => readFileSync(join(projectRoot, 'fn-config', file), 'utf8');
const webhook = parseObjects(example('webhook/manifests.yaml'));
const standIns = { guard: { source: new URL('rig/stand-ins/webhook.ts', import.meta.url) } };
const options = { namespace: 'policy', only: ['guard'], replicas: { guard: 2 }, standIns };

function project(layout) {
  const space = new Workspace();
  space.write(LAYOUT, example(layout));
  space.certplan('init', LAYOUT);
  return space;
}

async function admit({ admin }) {
  const guarded = { metadata: { name: 'probe', labels: { guarded: 'true' } } };
  const answer = await admin.send('POST', '/api/v1/namespaces/default/configmaps?dryRun=All', guarded);
  assert.is(answer.status, 201, answer.text);
  assert.match(String(answer.headers.warning), 'admitted by guard');
}

async function assertServes(ca: string, cert: string) {
  const socket = connect({ host: HOST, port: 443, ca });
  await once(socket, 'secureConnect');
  assert.is(socket.getPeerCertificate().fingerprint256, new X509Certificate(cert).fingerprint256);
  socket.end();
}

test('the ten-line layout wires a non-root webhook, which then moves to the filesystem and through a change of CA', () =>
  withCluster(options, async (cluster) => {
    const { rig } = cluster;
    const unnoticed = async (step, work) => assert.equal(await failuresDuring(() => admit(cluster), work), [], step);
    const generated = project('webhook/layout.yaml');
    const objects = generated.render(LAYOUT, webhook);
    await cluster.sync(objects);
    // Go caches the hosts file for some seconds, so a new Service does not resolve at once.
    await eventually(() => admit(cluster));

    const [first, second] = ['first', 'second'].map((name) => newAuthority(name, { keyForm: 'ec-pkcs8' }));
    const [issued, renewed, moved] = [first, first, second].map((ca) =>
      newLeaf(ca, 'guard', { hosts: [HOST], keyForm: 'ec-pkcs8' }),
    );
    const deliver = (pair) => rig.deliver('platform-certs', pairFiles({ tls: pair }));
    const platform = project('filesystem/layout.yaml');
    const trusting = (...bundle) => {
      platform.set(LAYOUT, ['spec', 'provider', 'filesystem', 'trust'], bundle.join(''));
      return platform.render(LAYOUT, webhook);
    };
    generated.set(LAYOUT, ['spec', 'caBundle'], { alsoTrust: first.cert });
    const move = [generated.render(LAYOUT, webhook), trusting(first.cert, secretFile(objects, 'guard-cert', 'ca.crt'))];
    const [overlap, onlySecond] = [trusting(first.cert, second.cert), trusting(second.cert)];

    deliver(issued);
    for (const step of move) await unnoticed('the move', () => cluster.sync(step).then(() => rig.rollOut()));
    await unnoticed('the overlap', () => cluster.sync(overlap));
    for (const pair of [renewed, moved]) {
      await unnoticed('a swap', async () => {
        deliver(pair);
        await sleep(1000);
      });
      await assertServes(first.cert + second.cert, pair.cert);
    }
    await unnoticed('the end of the overlap', () => cluster.sync(onlySecond).then(() => sleep(500)));
    assert.equal([rig.stale(), rig.refusals()], [[], []]);

    deliver(renewed);
    await eventually(async () => assert.match(await admit(cluster).catch(String), 'unknown authority'), 10);
  }));

test('the API server takes every workload kind again after a renewal, and our Certificates under their CRD', () =>
  withCluster({ namespace: 'shop' }, async (cluster) => {
    const shop = parseObjects(example('components/manifests.yaml'));
    const { template } = find(shop, 'CronJob', 'worker').spec.jobTemplate.spec;
    const labels = { app: 'worker' };
    const always = { metadata: { labels }, spec: { ...template.spec, restartPolicy: 'Always' } };
    const metadata = { name: 'worker' };
    const input = [
      ...shop,
      { apiVersion: 'batch/v1', kind: 'Job', metadata, spec: { template } },
      { apiVersion: 'v1', kind: 'Pod', metadata, spec: template.spec },
      { apiVersion: 'apps/v1', kind: 'DaemonSet', metadata, spec: { selector: { matchLabels: labels }, template: always } },
    ];
    const space = project('components/layout.yaml');
    const before = space.render(LAYOUT, input);
    await cluster.store(before);
    space.env.CERTPLAN_NOW = new Date(Date.now() + 300 * 86_400_000).toISOString();
    const after = space.render(LAYOUT, input);
    assert.not.equal(find(after, 'Secret', 'worker-api-client-cert'), find(before, 'Secret', 'worker-api-client-cert'));
    await cluster.store(after);

    const provider = { certManager: { issuerRef: { name: 'platform', kind: 'ClusterIssuer' } } };
    space.set(LAYOUT, ['spec', 'provider'], provider);
    const requested = [
      ...space.render(LAYOUT, shop),
      ...project('cert-manager/layout.yaml').render(LAYOUT, webhook),
      ...new KarmadaProject('split', { provider }).render(LAYOUT, karmadaObjects('karmada-deploy').host),
    ];
    const certificates = ofKind(requested, 'Certificate');
    assert.ok(certificates.length > 25);
    const namespaces = ['policy', 'karmada-system'].map((name) => ({ apiVersion: 'v1', kind: 'Namespace', metadata: { name } }));
    await cluster.store([...upstreamObjects('cert-manager-crds/certificates.yaml'), ...namespaces, ...certificates]);
    for (const certificate of certificates)
      assert.equal((await cluster.admin.get(await cluster.admin.pathOf(certificate))).spec, certificate.spec);
  }));

test.run();
