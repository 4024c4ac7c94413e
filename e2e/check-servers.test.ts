// A mutated render must fail on real servers exactly when `check` says that it will. Nothing here states which ones do.
import { withRig } from './rig/rig.ts';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { admit, askAggregated, clientByCsr, install, newTokens } from './rig/karmada.ts';
import { eventually } from './rig/wait.ts';
import { base64, filesOf, find, ofKind, secretFile, toYaml } from './support/objects.ts';
import { kubeconfigFor, newAuthority, newKey, newLeaf, publicKeyOf } from './support/openssl.ts';
import { karmadaObjects } from './support/upstream.ts';
import { Workspace } from './support/workspace.ts';

/** Each code's share of the sample. CHECK_MUTATIONS picks by a pattern instead: `.` is every mutation. */
const SAMPLE = { seed: 7, perCode: 1, harmless: 4 };
const server = 'https://karmada-apiserver.karmada-system.svc.cluster.local:5443';
const [API, KCM, AGGREGATED, WEBHOOK] = ['apiserver', 'kube-controller-manager', 'aggregated-apiserver', 'webhook'].map(
  (name) => `karmada-${name}`,
);
const only = ['etcd', API, KCM, AGGREGATED, WEBHOOK, 'karmada-scheduler', 'karmada-scheduler-estimator-member1'];

const work = new Workspace();
const inDays = (days) => ({ env: { CERTPLAN_NOW: new Date(Date.now() + days * 86_400_000).toISOString() } });
work.run(
  'certplan',
  ['init', 'layout.yaml', '--profile=karmada', '--layout=split', '--namespace=karmada-system', '--name=m'],
  inDays(-400),
);
const upstream = karmadaObjects('karmada-deploy');
const running = upstream.host.filter(
  ({ kind, metadata }) => !/Deployment|StatefulSet/.test(kind) || only.includes(metadata.name),
);
const renderAt = (days) => {
  Object.assign(work.env, inDays(days).env);
  const host = work.render('layout.yaml', running);
  delete work.env.CERTPLAN_NOW;
  return host;
};
const [past, future] = [renderAt(-400), renderAt(400)];
const sound = { host: renderAt(0), api: work.render('layout.yaml', upstream.api) };

const ec = { keyForm: 'ec-pkcs8' };
const stranger = newAuthority('stranger', ec);
const pairIn = (objects, name) => ({ cert: secretFile(objects, name, 'tls.crt'), key: secretFile(objects, name, 'tls.key') });
const ca = pairIn(sound.host, 'kube-controller-manager-ca-cert');
const edit =
  (name, change) =>
  ({ host }) => {
    const { data } = find(host, 'Secret', name);
    for (const [key, text] of Object.entries(change(filesOf(find(host, 'Secret', name))))) {
      if (text === undefined) delete data[key];
      else data[key] = base64(text);
    }
  };
const asFiles = ({ cert, key }) => ({ 'tls.crt': cert, 'tls.key': key });
const flag =
  (workload, name, value) =>
  ({ host }) => {
    const { command } = find(host, 'Deployment', workload).spec.template.spec.containers[0];
    command[command.findIndex((word) => word.startsWith(`--${name}=`))] = `--${name}=${value}`;
  };
const bundles =
  (text) =>
  ({ api }) => {
    for (const hook of api.flatMap(({ webhooks }) => webhooks ?? [])) hook.clientConfig.caBundle = base64(text);
  };
const hosts = (name) => [`${name}.karmada-system.svc`, `${name}.karmada-system.svc.cluster.local`];
const proxySecret = `${API}-front-proxy-client-cert`;
const proxyFrom = (issuer, commonName) => edit(proxySecret, () => asFiles(newLeaf(issuer, commonName, ec)));
// No render holds the front-proxy CA's key, so a second CA is trusted from the start.
const proxyCa = newAuthority('proxies', ec);
edit(proxySecret, (files) => ({ 'ca.crt': files['ca.crt'] + proxyCa.cert }))(sound);
const kcmConfig = (trust, issuer, usage) => () => ({
  'karmada.config': kubeconfigFor(server, trust.cert, newLeaf(issuer, 'admin', { ...ec, usage, groups: ['system:masters'] })),
});

const mutations = new Map([
  ['an old path in a flag', flag(API, 'etcd-cafile', '/etc/karmada/pki/etcd-ca.crt')],
  ['an old directory in a flag', flag(WEBHOOK, 'cert-dir', '/var/serving-cert')],
  ["another of etcd's names", flag(API, 'etcd-servers', 'https://etcd-0.etcd.karmada-system.svc:2379')],
  ['a stale caBundle', bundles(stranger.cert)],
  ['a caBundle of two CAs', bundles(stranger.cert + ca.cert)],
  ['a front proxy of another name', proxyFrom(proxyCa, 'intruder')],
  ['a front proxy from openssl', proxyFrom(proxyCa, 'front-proxy-client')],
  ['a front proxy from a foreign CA', proxyFrom(stranger, 'front-proxy-client')],
  ['a bundle for the signer', edit('kube-controller-manager-ca-cert', () => ({ 'tls.crt': ca.cert + stranger.cert }))],
  ['a foreign signer', edit('kube-controller-manager-ca-cert', () => asFiles(stranger))],
  ['another token key', edit('kube-controller-manager-service-account-key-pair', () => ({ 'sa.key': newKey('ec-sec1') }))],
  [
    'a second verifying key',
    edit(`${API}-service-account-key-pair`, (files) => ({ 'sa.pub': publicKeyOf(newKey()) + files['sa.pub'] })),
  ],
  ['a kubeconfig with a foreign CA', edit('kube-controller-manager-config', kcmConfig(stranger, ca))],
  ['a kubeconfig with a foreign user', edit('kube-controller-manager-config', kcmConfig(ca, stranger))],
  ["a kubeconfig with a server's usage", edit('kube-controller-manager-config', kcmConfig(ca, ca, 'serverAuth'))],
  ['a kubeconfig from openssl', edit('kube-controller-manager-config', kcmConfig(ca, ca))],
  ['an ECDSA key in PKCS#8 to verify tokens', edit(`${API}-service-account-key-pair`, () => ({ 'sa.pub': stranger.key }))],
  ['a byte order mark', edit('etcd-cert', (files) => ({ 'tls.crt': `\uFEFF${files['tls.crt']}` }))],
  ['an indented key', edit(`${API}-cert`, (files) => ({ 'tls.key': files['tls.key'].replace(/^/gm, ' ') }))],
  ['Windows line ends', edit('etcd-cert', (files) => ({ 'tls.crt': files['tls.crt'].replaceAll('\n', '\r\n') }))],
]);
// Real Go programs are the clients of these two.
for (const name of [WEBHOOK, AGGREGATED]) {
  const reissue = (options) => edit(`${name}-cert`, () => asFiles(newLeaf(ca, hosts(name)[0], { ...ec, ...options })));
  mutations.set(`${name} with only its long name`, reissue({ hosts: hosts(name).slice(1) }));
  mutations.set(`${name} with a wildcard`, reissue({ hosts: hosts('*') }));
  mutations.set(`${name} with a client's usage`, reissue({ hosts: hosts(name), usage: 'clientAuth' }));
}
for (const owner of ['etcd', `${API}-etcd-client`, WEBHOOK, 'karmada-scheduler-scheduler-estimator-client']) {
  const name = `${owner}-cert`;
  mutations.set(
    `${name} with another key`,
    edit(name, () => ({ 'tls.key': stranger.key })),
  );
  mutations.set(
    `${name} without ca.crt`,
    edit(name, () => ({ 'ca.crt': undefined })),
  );
  mutations.set(
    `${name} with a foreign ca.crt`,
    edit(name, () => ({ 'ca.crt': stranger.cert })),
  );
  mutations.set(
    `${name} with one more CA`,
    edit(name, (files) => ({ 'ca.crt': stranger.cert + files['ca.crt'] })),
  );
  mutations.set(
    `${name} from last year`,
    edit(name, () => asFiles(pairIn(past, name))),
  );
  mutations.set(
    `${name} from next year`,
    edit(name, () => asFiles(pairIn(future, name))),
  );
}

function judged([name, mutate]) {
  const mutated = structuredClone(sound);
  mutate(mutated);
  const { status, stdout } = work.attempt('certplan', ['check', '-', '-o', 'json'], {
    input: toYaml([...mutated.host, ...mutated.api]),
  });
  const code = JSON.parse(stdout).findings.find(({ severity }) => severity === 'error')?.code ?? 'none';
  assert.is(status, code === 'none' ? 0 : 1);
  return { name, mutated, code };
}

function sample() {
  const pattern = process.env.CHECK_MUTATIONS;
  if (pattern) return [...mutations].filter(([name]) => new RegExp(pattern).test(name)).map(judged);
  const [shuffled] = fc.sample(fc.shuffledSubarray([...mutations], { minLength: mutations.size }), {
    seed: SAMPLE.seed,
    numRuns: 1,
  });
  const taken = new Map();
  const chosen = shuffled.map(judged).filter(({ code }) => {
    taken.set(code, (taken.get(code) ?? 0) + 1);
    return taken.get(code) <= (code === 'none' ? SAMPLE.harmless : SAMPLE.perCode);
  });
  assert.equal(
    new Set(chosen.map(({ code }) => code)),
    new Set(
      'none missing-file key-mismatch untrusted wrong-name wrong-usage proxy-name expired not-yet-valid bundle encoding'.split(
        ' ',
      ),
    ),
  );
  return chosen;
}

let accounts = 0;
async function exercise(rig, admin, pods) {
  await admit(admin);
  await askAggregated(admin);
  assert.equal(
    (await rig.links()).filter(({ outcome }) => outcome !== 'ok'),
    [],
  );
  if (!pods.some((pod) => pod.startsWith(KCM) || pod.startsWith(API))) return;
  for (const token of await newTokens(admin, `robot-${accounts++}`)) await admin.withToken(token).whoAmI();
  await (await clientByCsr(admin, 'dana')).whoAmI();
}

/** The pods that a change reaches. */
function podsReading(rig, { host }) {
  const differs = (object) => toYaml([object]) !== toYaml([find(sound.host, object.kind, object.metadata.name)]);
  const secrets = ofKind(host, 'Secret')
    .filter(differs)
    .map(({ metadata }) => metadata.name);
  return ofKind(host, 'Deployment', 'StatefulSet')
    .filter(
      (workload) =>
        differs(workload) || workload.spec.template.spec.volumes.some(({ secret }) => secrets.includes(secret?.secretName)),
    )
    .map(({ metadata }) => rig.pod(`${metadata.name}-0`).name);
}

async function deploy(rig, admin, { host, api }, pods) {
  await rig.apply([...host, ...rig.objects.filter(({ metadata }) => metadata.name === 'member1-kubeconfig')]);
  if (pods.length > 0) return rig.rollOut(undefined, pods);
  await admin.apply(ofKind(api, 'MutatingWebhookConfiguration', 'ValidatingWebhookConfiguration'));
  // The API server learns of it through a watch.
  await sleep(1500);
}

/** A failure needs evidence: a pod that cannot start or that exits, or a logged refusal. A mere timeout fails the test. */
async function failureOf(rig, admin, mutated) {
  const pods = podsReading(rig, mutated);
  // Stopped first, so that the evidence is about a process that started on the mutation.
  const stopped = pods.map((name) => rig.pod(name));
  for (const name of pods) await rig.stop(name);
  const state = { failure: undefined, passed: false, over: false };
  const trial = deploy(rig, admin, mutated, pods)
    .then(() => eventually(() => state.over || exercise(rig, admin, pods), 60))
    .then(() => (state.passed = true))
    .catch((error) =>
      / exited\n|has no key/.test(error.message) ? (state.failure ??= error.message.split('\n')[0]) : (state.error = error),
    );
  while (!state.failure && !state.passed && !state.error) {
    await sleep(100);
    if (stopped.some((pod) => rig.pods.includes(pod))) continue;
    const exited = rig.pods.find((pod) => pod.ready && !pod.running);
    state.failure ??= exited ? `${exited.name} exited` : rig.refusals()[0];
  }
  if (state.error) throw state.error;
  state.over = true;
  const { failure } = state;
  await deploy(rig, admin, sound, pods);
  await trial;
  await eventually(() => exercise(rig, admin, []));
  await eventually(async () => {
    await sleep(300);
    assert.equal(rig.refusals(), []);
  });
  return failure;
}

test('a sample of mutated renders fails on real servers exactly when check says so', () =>
  withRig({ only }, async (rig) => {
    const chosen = sample();
    assert.ok(chosen.length > 0);
    const kubeconfig = work.certplan('kubeconfig', 'layout.yaml', '--user=admin', '--group=system:masters', `--server=${server}`);
    const admin = await install(rig, sound, kubeconfig);
    const disagreements = [];
    for (const { name, mutated, code } of chosen) {
      const failure = await failureOf(rig, admin, mutated);
      console.log(`${name}: check says ${code}; the servers say ${failure?.slice(0, 200) ?? 'it works'}`);
      if (!failure !== (code === 'none')) disagreements.push(name);
    }
    assert.equal(disagreements, []);
  }));

test.run();
