import { X509Certificate } from 'node:crypto';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { parse } from 'yaml';
import { newAuthority, newLeaf } from '../../../e2e/support/openssl.ts';
import { DAY, formatTime } from '../../config/time.ts';
import { printableJson } from '../../diagnostics.ts';
import { Project, START, assertRefused, filesOf, find, ofKind, sansOf, secret } from '../../testing/project.ts';
import { sample } from '../../testing/sample.ts';
import { formatDiagram } from './diagram.ts';
import { KARMADA, PAIR, inventoryOf, rotate, underImportedCa } from '../../testing/explain.ts';
import { formatTable } from './table.ts';

const entry = (inventory, id) => inventory.certificates.find((each) => each.id === id);

function leavesIn(object) {
  const pems = Object.entries(filesOf(object)).map(([file, text]) =>
    file.endsWith('.config') ? atob(parse(text).users[0].user['client-certificate-data']) : text,
  );
  return pems.flatMap((pem) => (pem.includes('CERTIFICATE') ? [new X509Certificate(pem)] : [])).filter(({ ca }) => !ca);
}

for (const layout of ['split', 'legacy']) {
  test(`the inventory of ${layout} is what a render issues, and no more or less`, async () => {
    const project = await Project.create({ profile: 'karmada', layout, secrets: 'all' });
    project.now += 300 * DAY;
    const { certificates } = inventoryOf(project, sample('host'));
    const listed = certificates.flatMap(({ secrets, subject, names, expires }) =>
      secrets.map((name) =>
        [name, ...subject.groups.map((group) => `O=${group}`), `CN=${subject.commonName}`, expires, ...names].join(' '),
      ),
    );
    const issued = ofKind((await project.render(sample('host'))).objects, 'Secret').flatMap((object) =>
      leavesIn(object).map((leaf) =>
        [object.metadata.name, ...leaf.subject.split('\n'), formatTime(Date.parse(leaf.validTo) / 1000), ...sansOf(leaf)].join(
          ' ',
        ),
      ),
    );
    assert.ok(issued.length > 15);
    assert.equal(listed.sort(), [...new Set(issued)].sort());
  });
}

test('it needs no seed, and with one it refuses a state that was edited', async () => {
  const project = await Project.create(KARMADA);
  const verified = inventoryOf(project);
  const seeds = project.keyring.seeds.splice(0);
  assert.equal(inventoryOf(project), verified);
  project.spec.state.authorities.main.imported = { chain: [] };
  await assertRefused(() => inventoryOf(project), 'state.authorities.main');
  project.keyring.seeds = seeds;
  await assertRefused(() => inventoryOf(project), 'does not match its check');
  delete project.spec.state;
  await assertRefused(() => inventoryOf(project), 'certplan init');
});

test("it has members' agents, the holders of signing keys, workloads and caBundles", async () => {
  const project = await Project.create(KARMADA);
  const inventory = inventoryOf(project, `${sample('host')}---\n${sample('karmada-api')}`);
  assert.equal(entry(inventory, 'karmada-agent-west/api-client').secrets, ['karmada-agent-config']);
  assert.equal(
    inventory.authorities.map(({ name, secrets, signers }) => [name, ...secrets, ...signers]),
    [['main', 'kube-controller-manager-ca-cert', 'kube-controller-manager'], ['front-proxy'], ['etcd']],
  );
  assert.equal(inventory.tokenKeys[0].verifiers, ['karmada-apiserver']);
  assert.equal(inventory.components[0].workloads, ['StatefulSet karmada-system/etcd']);
  assert.equal(inventory.caBundles.map(({ component }) => component).sort(), ['karmada-aggregated-apiserver', 'karmada-webhook']);
  assert.match(formatTable(inventory, 80), /No workload in these manifests: karmada-search/);
  assert.not.match(formatTable(inventoryOf(project), 80), /No workload/);
});

test('in legacy, every kubeconfig is listed as holding the token key', async () => {
  const { tokenKeys } = inventoryOf(await Project.create({ profile: 'karmada' }));
  assert.ok(['karmada-cert', 'karmada-scheduler-config'].every((name) => tokenKeys[0].secrets.includes(name)));
});

test('it follows a rotation through its stages', async () => {
  const project = await Project.create(KARMADA);
  for (const [stage, expected] of [['signing 1', 'incoming 2'], ['signing 2', 'outgoing 1'], ['signing 2']].entries()) {
    await rotate(project);
    const inventory = inventoryOf(project);
    for (const keys of [inventory.tokenKeys, inventory.authorities.filter(({ name }) => name === 'etcd')])
      assert.equal(
        keys.map(({ role, generation }) => `${role} ${generation}`),
        expected,
      );
    assert.match(formatTable(inventory, 120), `stage ${stage + 1} of 3 since 2030-01-01 (main, front-proxy, etcd, token)`);
  }
});

test("during a move, the old layout's certificates are marked", async () => {
  const project = await Project.create({ profile: 'karmada' });
  project.spec.layout = 'split';
  const { movingFrom, certificates } = inventoryOf(project);
  assert.is(movingFrom, 'legacy');
  assert.is(certificates.filter(({ leaving }) => leaving).length, 5);
  for (const { id, leaving } of certificates) assert.is(leaving, id.startsWith('legacy/'));
});

test('it lists what providers deliver, with no state at all', () => {
  const inventory = inventoryOf(
    new Project({
      provider: { certManager: { issuerRef: { name: 'corp', kind: 'ClusterIssuer' } } },
      components: {
        ...PAIR.components,
        edge: {
          hosts: ['edge.example'],
          credentials: { server: { usage: 'server', provider: { filesystem: { volume: { name: 'spiffe' } } } } },
        },
      },
    }),
  );
  assert.equal(
    inventory.certificates.map(({ id, source, issuer, secrets, volume, status }) => [
      id,
      source,
      issuer,
      secrets,
      volume,
      status,
    ]),
    [
      ['api/server', 'certManager', 'ClusterIssuer/corp', ['api-cert'], null, 'unknown'],
      ['worker/client', 'certManager', 'ClusterIssuer/corp', ['worker-client-cert'], null, 'unknown'],
      ['edge/server', 'filesystem', null, [], 'spiffe', 'unknown'],
    ],
  );
  assert.match(formatTable(inventory, 80), /needs SANs +edge\.example/);
  assert.is(formatDiagram(inventory).match(/trust each other/g).length, 2);
});

test("it lists an external etcd's Secret as the user's", async () => {
  const external = { endpoints: 'https://etcd.example:2379', secretRef: { name: 'mine' } };
  const inventory = inventoryOf(await Project.create({ profile: 'karmada', karmada: { etcd: { external } } }));
  const { source, secrets } = entry(inventory, 'karmada-apiserver/etcd-client');
  assert.equal([source, secrets], ['supplied', ['mine']]);
});

test('certificates that came with a keyless CA are shown as they are', async () => {
  const keyForm = 'ec-pkcs8';
  const [main, etcd] = ['karmada', 'their-etcd'].map((name) => newAuthority(name, { keyForm }));
  const pair = (name, { cert, key }) => ({ [`${name}.crt`]: cert, [`${name}.key`]: key });
  const server = newLeaf(etcd, 'their-server', { keyForm, days: 40, hosts: ['etcd.karmada-system.svc.cluster.local'] });
  const project = new Project({ profile: 'karmada' });
  project.now = Math.floor(Date.now() / 1000) + 60;
  await project.import([
    secret('karmada-system', 'karmada-cert', {
      ...pair('ca', main),
      ...pair('karmada', newLeaf(main, 'system:admin', { keyForm })),
      ...pair('front-proxy-ca', newAuthority('front-proxy-ca', { keyForm })),
      'etcd-ca.crt': etcd.cert,
      ...pair('etcd-server', server),
      ...pair('etcd-client', newLeaf(etcd, 'their-client', { keyForm })),
    }),
  ]);
  const end = formatTime(Date.parse(new X509Certificate(server.cert).validTo) / 1000);
  const { source, subject, names, expires, renews } = entry(inventoryOf(project), 'legacy/etcd-server');
  assert.equal([source, subject.commonName, names.length, expires, renews], ['adopted', 'their-server', 1, end, null]);
  project.spec.monitoring = { prometheusRule: {} };
  const { objects } = await project.render();
  assert.is(find(objects, 'Secret', 'etcd-cert').metadata.annotations['certplan.dev/expires'], end);
  const alerts = ofKind(objects, 'PrometheusRule')[0].spec.groups[0].rules.filter(({ labels }) => labels.authority === 'etcd');
  assert.equal(
    alerts.map(({ alert }) => alert),
    ['CertplanImportedAuthorityEnding', 'CertplanCertificateExpiring'],
  );
  assert.match(alerts[0].annotations.summary, end);
});

test('it works when certificates are due or have expired, and a render is refused', async () => {
  const manual = await Project.create({ ...PAIR, validity: { leaf: '90d', renewal: 'manual' } });
  manual.now = START + 60 * DAY;
  assert.match(formatTable(inventoryOf(manual), 80), /api\/server {2}DUE +2030-04-01 {2}2030-03-02/);
  manual.now = START + 90 * DAY;
  await assertRefused(() => manual.render(), 'expired');
  assert.is(entry(inventoryOf(manual), 'api/server').status, 'expired');

  const { project, end } = await underImportedCa(PAIR, 100);
  project.now = end + 999 * DAY;
  const { authorities, certificates } = inventoryOf(project);
  assert.equal([authorities[0].source, authorities[0].subject.commonName], ['imported', 'corporate']);
  for (const { status, expires, renews } of [...authorities, ...certificates])
    assert.equal([status, expires, renews], ['expired', formatTime(end), null]);
});

test('the table fits its terminal', async () => {
  const project = await Project.create(KARMADA);
  await rotate(project);
  for (const width of [80, 120]) {
    const wide = formatTable(inventoryOf(project, sample('host')), width)
      .split('\n')
      .filter((line) => line.length > width);
    assert.equal(wide, []);
  }
});

test('a fleet gives a diagram of the same size', async () => {
  const members = Array.from({ length: 2000 }, (_, index) => `m${index}`);
  const diagram = formatDiagram(inventoryOf(await Project.create({ ...KARMADA, karmada: { ...KARMADA.karmada, members } })));
  assert.match(diagram, 'and 1993 more');
  assert.ok(diagram.length < 3000);
});

test('subjects stay text in the table, in JSON and in the diagram', async () => {
  const commonName = '"] --> x; <b>`$$a$$`%%#1, O=root \u001b[2J';
  const { project } = await underImportedCa(PAIR, 3000, commonName);
  const inventory = inventoryOf(project);
  inventory.certificates[0].subject.groups = ['a\nAUTHORITIES\u202e\u009b'];
  const [table, json, diagram] = [formatTable(inventory, 120), printableJson(inventory), formatDiagram(inventory)];
  for (const text of [table, json, diagram]) assert.not.match(text, /[^\n -~]/);
  assert.match(table, `CN=${JSON.stringify(commonName)}`);
  assert.is(table.match(/^AUTHORITIES/gm).length, 1);
  assert.equal(JSON.parse(json), inventory);
  const [, title] = /subgraph f0\["(.*)"\]\n/.exec(diagram);
  assert.match(title, /^([\w =,()-]|#\d+;)+$/);
  assert.match(
    title.replace(/#(\d+);/g, (_, code) => String.fromCodePoint(code)),
    JSON.stringify(commonName),
  );
});

test.run();
