// What "the control plane works" means, as probes that tests share.
import './isolate.ts';
import * as assert from 'uvu/assert';
import { base64, type KubeObject, ofKind } from '../support/objects.ts';
import { newKey } from '../support/openssl.ts';
import { tempFolder, writeFile } from '../support/folders.ts';
import { run } from '../support/tools.ts';
import { type Clusters, memberKubeconfig, upstreamObjects } from '../support/upstream.ts';
import { Api } from './api.ts';
import type { Rig } from './rig.ts';
import { eventually } from './wait.ts';

/** The least that answers API requests, for `only`. */
export const apiServerOnly = ['etcd', 'karmada-apiserver'];

/** Upstream's CRD that `admit` needs. */
export function policyCrd(): KubeObject[] {
  return upstreamObjects('karmada-crds/crds.yaml').filter(({ spec }) => spec.names.kind === 'PropagationPolicy');
}

/** Applies the host's objects to the rig and the others to the Karmada API, and waits until hooks and aggregated APIs answer. */
export async function install(rig: Rig, { host, api }: Clusters, adminKubeconfig: string): Promise<Api> {
  await rig.apply([...host, memberKubeconfig]);
  const admin = Api.from(adminKubeconfig);
  const runs = (workload: string): boolean => rig.pods.some((pod) => pod.plan.workload.metadata.name === workload);
  // Without its server, an APIService breaks discovery and a hook blocks writes.
  const served = api.filter(
    ({ kind, spec }) =>
      kind !== 'ResourceInterpreterWebhookConfiguration' &&
      (kind !== 'APIService' || runs(spec.service.name)) &&
      (!kind.endsWith('WebhookConfiguration') || runs('karmada-webhook')),
  );
  const hooks = ofKind(served, 'MutatingWebhookConfiguration', 'ValidatingWebhookConfiguration');
  await admin.apply([...policyCrd(), ...served.filter((object) => !hooks.includes(object)), ...hooks]);
  if (hooks.length > 0) await eventually(() => admit(admin));
  for (const service of ofKind(served, 'APIService')) await eventually(() => askAggregated(admin, service.metadata.name));
  return admin;
}

/** Sends a PropagationPolicy through the webhooks without storing it. Throws unless the stand-in was called. */
export async function admit(api: Api): Promise<void> {
  const spec = { resourceSelectors: [{ apiVersion: 'apps/v1', kind: 'Deployment' }] };
  const policy = { apiVersion: 'policy.karmada.io/v1alpha1', kind: 'PropagationPolicy', metadata: { name: 'probe' }, spec };
  const answer = await api.send(
    'POST',
    '/apis/policy.karmada.io/v1alpha1/namespaces/default/propagationpolicies?dryRun=All',
    policy,
  );
  assert.is(answer.status, 201, answer.text);
  assert.match(String(answer.headers.warning), 'admitted by karmada-webhook');
}

/** Asks the stand-in behind an APIService, through the API server, who it takes the proxy and the user for. */
export function askAggregated(
  api: Api,
  apiService = 'v1alpha1.cluster.karmada.io',
): Promise<{ servedBy: string; proxy: string; user: string }> {
  const [version, ...group] = apiService.split('.');
  return api.get(`/apis/${group.join('.')}/${version}/probe`);
}

/** A token that the API server signs, and one that kube-controller-manager signs, for `system:serviceaccount:default:<name>`. */
export async function newTokens(admin: Api, name: string): Promise<string[]> {
  const annotations = { 'kubernetes.io/service-account.name': name };
  await admin.apply([
    { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name } },
    { apiVersion: 'v1', kind: 'Secret', metadata: { name, annotations }, type: 'kubernetes.io/service-account-token' },
  ]);
  const request = { apiVersion: 'authentication.k8s.io/v1', kind: 'TokenRequest', spec: { expirationSeconds: 86_400 } };
  const { status } = await admin.call('POST', `/api/v1/namespaces/default/serviceaccounts/${name}/token`, request);
  const stored = await eventually(async () => atob((await admin.get(`/api/v1/namespaces/default/secrets/${name}`)).data.token));
  return [status.token, stored];
}

/** Has kube-controller-manager sign a client certificate, and returns a client that presents it. */
export async function clientByCsr(admin: Api, user: string): Promise<Api> {
  const key = newKey('ec-pkcs8');
  const request = run('openssl', ['req', '-new', '-subj', `/CN=${user}`, '-key', writeFile(tempFolder(), 'key', key)]);
  const path = '/apis/certificates.k8s.io/v1/certificatesigningrequests';
  const spec = { request: base64(request), signerName: 'kubernetes.io/kube-apiserver-client', usages: ['client auth'] };
  const csr = await admin.call('POST', path, { metadata: { generateName: 'probe-' }, spec });
  const status = { conditions: [{ type: 'Approved', status: 'True', reason: 'Test' }] };
  await admin.call('PUT', `${path}/${csr.metadata.name}/approval`, { ...csr, status });
  const cert = await eventually(async () => {
    const { certificate } = (await admin.get(`${path}/${csr.metadata.name}`)).status;
    assert.ok(certificate, 'the CSR is not signed');
    return atob(certificate);
  });
  return new Api({ ...admin.connection, cert, key });
}

/** Every stand-in reaches every peer, and no process has logged a refusal since the last look. */
export async function assertLinks(rig: Rig, when = ''): Promise<void> {
  const links = await rig.links();
  assert.equal(
    links.filter(({ outcome }) => outcome !== 'ok'),
    [],
    `broken links ${when}`,
  );
  assert.equal(rig.refusals(), [], `refusals ${when}`);
}

/** v1.11's liveness probe runs etcdctl with certificate paths inside a shell string. Later ones use no certificate. */
export async function assertEtcdProbe(rig: Rig): Promise<void> {
  const command = rig.pod('etcd-0').container.livenessProbe?.exec?.command;
  if (!command) return;
  const { stdout, stderr } = await rig.exec('etcd-0', command);
  assert.match(stdout, '/registry/namespaces/default', stderr);
}
