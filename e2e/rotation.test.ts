// Renewals, rotations and rollbacks of Karmada on real servers, while a client writes and a webhook admits.
import { withRig } from './rig/rig.ts';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { Api } from './rig/api.ts';
import { orders, withDrill } from './rig/drill.ts';
import { send } from './rig/http.ts';
import { admit, askAggregated, clientByCsr, install, newTokens } from './rig/karmada.ts';
import { eventually } from './rig/wait.ts';
import { karmadactlInit } from './support/installations.ts';
import { KarmadaProject } from './support/karmada-project.ts';
import { flagValue, secretFile, toDump } from './support/objects.ts';
import { karmadaObjects, memberKubeconfig, withEtcdMembers } from './support/upstream.ts';

const least = ['etcd', 'karmada-apiserver', 'karmada-webhook'];
const signers = ['kube-controller-manager', 'karmada-kube-controller-manager'];
const highlyAvailable = {
  only: [...least, ...signers, 'karmada-aggregated-apiserver', 'karmada-scheduler', 'karmada-scheduler-estimator-member1'],
  replicas: { 'karmada-apiserver': 2, 'karmada-webhook': 2 },
};
const written = '/api/v1/namespaces/default/configmaps';
const failure = (promise) => promise.then(() => 'no failure', String);
const daysAgo = (days) => new Date(Date.now() - days * 86_400_000).toISOString();

/** Installs Karmada, and runs `body` while a client that has a component's kubeconfig writes and is admitted. */
async function underTraffic(rig, project, manifests, body) {
  const runs = (name) => rig.pods.some(({ plan }) => plan.workload.metadata.name === name);
  let rendered = project.renderClusters(manifests);
  const kubeconfig = () => secretFile(rendered.host, 'karmada-controller-manager-config', 'karmada.config');
  let client = await install(rig, rendered, kubeconfig());
  let [applies, writes] = [0, 0];
  const acknowledged = [];

  const toHost = () => rig.apply([...rendered.host, memberKubeconfig]);
  const isServed = ({ kind, spec }) => /^(Mutating|Validating)/.test(kind) || (kind === 'APIService' && runs(spec.service.name));
  const toApi = () => client.apply(rendered.api.filter(isServed));
  const write = async () => {
    const name = `write-${writes++}`;
    await client.call('POST', written, { metadata: { name, labels: { drill: 'write' } } });
    acknowledged.push(name);
  };
  const installation = {
    api: () => client,
    probes: [write, () => admit(client), ...(runs('karmada-aggregated-apiserver') ? [() => askAggregated(client)] : [])],
    restartClient: () => void (client = Api.from(kubeconfig())),
    async apply() {
      rendered = project.renderClusters(manifests);
      // Either cluster may be synced first.
      for (const sync of applies++ % 2 ? [toHost, toApi] : [toApi, toHost]) await sync();
    },
  };
  await withDrill(rig, project, project.file, installation, (drill) => body(drill, installation.api));

  const stored = new Set((await client.get(`${written}?labelSelector=drill`)).items.map(({ metadata }) => metadata.name));
  assert.ok(acknowledged.length > 0);
  assert.equal(
    acknowledged.filter((name) => !stored.has(name)),
    [],
    'acknowledged writes are lost',
  );
}

/** What an intruder could copy today, and a check for each that it opens its door. */
async function credentialsOf(rig, admin, name) {
  const fileOf = (flag) => rig.pod('karmada-apiserver-0').files()[flagValue(rig.pod('karmada-apiserver-0').args, flag)];
  const [etcd, proxy] = [
    ['etcd-certfile', 'etcd-keyfile'],
    ['proxy-client-cert-file', 'proxy-client-key-file'],
  ].map(([cert, key]) => ({
    cert: fileOf(cert),
    key: fileOf(key),
  }));
  const [tokens, requested] = [await newTokens(admin, name), await clientByCsr(admin, name)];
  const opens = (request) =>
    request.then(
      ({ status }) => status === 200,
      () => false,
    );
  const asClient =
    ({ connection: { cert, key } }) =>
    (now) =>
      opens(new Api({ ...now.connection, cert, key }).send('GET', '/api'));
  const aggregated = 'https://karmada-aggregated-apiserver.karmada-system.svc/apis/cluster.karmada.io/v1alpha1/probe';
  const doors = {
    trust: (now) => opens(new Api({ ...now.connection, ca: admin.connection.ca }).send('GET', '/api')),
    kubeconfig: asClient(admin),
    csr: asClient(requested),
    token: (now) => opens(now.withToken(tokens[0]).send('GET', '/api')),
    longLivedToken: (now) => opens(now.withToken(tokens[1]).send('GET', '/api')),
    etcd: () =>
      opens(send('https://etcd-1.etcd.karmada-system.svc.cluster.local:2379/version', { ca: fileOf('etcd-cafile'), ...etcd })),
    frontProxy: (now) => opens(send(aggregated, { ca: now.connection.ca, ...proxy })),
  };
  const all = Object.keys(doors);
  const open = async (now, tried = all) =>
    (await Promise.all(tried.map(async (door) => ((await doors[door](now)) ? [door] : [])))).flat();
  return { all, open };
}

/** Rotates with rollbacks. Returns the check of the end, which provokes refusals and so must wait until the traffic has stopped. */
async function rotateEverything(rig, drill, client, share) {
  const old = await credentialsOf(rig, client(), 'old');
  let fresh;
  await drill.rotateWithRollbacks(share, async () => {
    // Servers already present the new CA, so only trust in the old one alone has stopped working.
    const credentials = old.all.filter((door) => door !== 'trust');
    assert.equal(await old.open(client(), credentials), credentials);
    fresh ??= await credentialsOf(rig, client(), 'fresh');
    // As the notes of stage 2 advise: it may hold tokens that it got from an API server of stage 1.
    await rig.restart(rig.pods.find(({ plan }) => signers.includes(plan.workload.metadata.name)).name);
  });
  return async () => {
    assert.equal(await fresh.open(client()), fresh.all);
    assert.equal(await old.open(client()), ['frontProxy']);
    await client().call('DELETE', '/api/v1/namespaces/kube-system/configmaps/extension-apiserver-authentication');
    await eventually(async () => assert.equal(await old.open(client()), []));
    await eventually(() => askAggregated(client()));
  };
}

const grown = ({ host, api }) => ({ host: withEtcdMembers(host, 3), api });

test('split: leaves and CAs are renewed by the clock, then rotated with a rollback from each whole stage', () =>
  withRig(highlyAvailable, async (rig) => {
    const project = new KarmadaProject('split', { validity: { leaf: '90d', authority: '120d' } });
    project.env.CERTPLAN_NOW = daysAgo(85);
    project.certplan('init', project.file, '--new-keys');
    let checkEnd;
    await underTraffic(rig, project, grown(karmadaObjects('karmada-deploy')), async (drill, client) => {
      const etcdKey = () => rig.pod('etcd-0').files()[flagValue(rig.pod('etcd-0').args, 'key-file')];
      const [first, tokens] = [etcdKey(), await newTokens(client(), 'robot')];
      project.env.CERTPLAN_NOW = daysAgo(20);
      const restarted = await drill.rollOut('the renewal', orders.clientsFirst);
      assert.ok(restarted.includes('karmada-apiserver-1') && !restarted.includes('etcd-0'));
      assert.is.not(etcdKey(), first);
      project.env.CERTPLAN_NOW = undefined;
      assert.ok((await drill.rollOut("the CAs' re-signing", orders.interleaved)).includes('etcd-0'));
      for (const token of tokens)
        assert.is((await client().withToken(token).whoAmI()).username, 'system:serviceaccount:default:robot');
      checkEnd = await rotateEverything(rig, drill, client, 1);
    });
    await checkEnd();
  }));

test("legacy, on karmadactl init's imported CAs: renewed, then rotated with a rollback from the middle of each stage", () =>
  withRig(highlyAvailable, async (rig) => {
    const { manifests, secrets } = karmadactlInit();
    const project = new KarmadaProject('legacy');
    project.certplan('import', project.file, '--from', project.write('secrets.yaml', toDump(secrets)));
    project.certplan('init', project.file);
    let checkEnd;
    await underTraffic(rig, project, grown(manifests), async (drill, client) => {
      project.certplan('renew', project.file);
      assert.not((await drill.rollOut('the renewal', orders.serversFirst)).includes('etcd-0'));
      checkEnd = await rotateEverything(rig, drill, client, 0.5);
    });
    await checkEnd();
  }));

for (const skipped of [1, 2]) {
  test(`skipping stage ${skipped} makes the drill fail`, () =>
    withRig({ only: least }, async (rig) => {
      const project = new KarmadaProject('split');
      if (skipped === 2) project.certplan('rotate', project.file);
      const drill = underTraffic(rig, project, karmadaObjects('karmada-deploy'), (drill) => {
        drill.rotate(...(skipped === 2 ? ['--force'] : []));
        drill.rotate('--force');
        return drill.rollOut('the leap', orders.clientsFirst);
      });
      assert.match(await failure(drill), /^Error: Refused .*the leap|unable to verify|401 Unauthorized|refused: /);
    }));
}

test.run();
