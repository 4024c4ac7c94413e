import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { blocksOf, runBlock } from '../../e2e/support/guides.ts';
import { projectRoot } from '../../e2e/support/tools.ts';
import { Workspace } from '../../e2e/support/workspace.ts';
import { DAY, formatTime } from '../config/time.ts';
import { renew } from '../lifecycle/renew.ts';
import { formatSeed } from '../pki/keyring.ts';
import { KARMADA, PAIR, rotate, underImportedCa } from '../testing/explain.ts';
import { Project, START, base64, find, ofKind, toYaml } from '../testing/project.ts';
import { sample, samplePath } from '../testing/sample.ts';

const PAGE = 'docs/explain.md';
const HOST = samplePath('host');
const workspace = new Workspace();

function explain(project, args, options = {}) {
  workspace.write('layout.yaml', toYaml([project.document]));
  const env = { CERTPLAN_SEED: project.keyring.seeds.map(formatSeed).join('\n'), CERTPLAN_NOW: formatTime(project.now) };
  return workspace.attempt('certplan', ['explain', 'layout.yaml', ...args], { env, ...options });
}

/** The changes since `old`, as `about: reason` with their places. */
function changesSince(project, old: string, ...paths: string[]) {
  const { status, stdout, stderr } = explain(project, [...paths, '--against', '-', '-o', 'json'], { input: old });
  assert.is(status, 0, stderr);
  assert.not.match(stdout, /PRIVATE KEY|[A-Za-z0-9+]{40}/);
  return Object.fromEntries(JSON.parse(stdout).changes.map(({ about, reason, where }) => [`${about}: ${reason}`, where]));
}

const layoutOf = (project) => toYaml([project.document]);
const RESTART = 'restart: their files change';

test('the manual shows what the commands print, and the README the same diagram', () => {
  const reader = new Workspace();
  const [setUp, ...examples] = blocksOf(PAGE, 'sh');
  runBlock(reader, setUp);
  reader.env.CERTPLAN_NOW = /CERTPLAN_NOW=(\S+)/.exec(setUp)[1];
  const [table, diagram, comparison] = examples.map((block) => runBlock(reader, block));
  for (const page of [PAGE, 'README.md'].map((name) => join(projectRoot, name)).filter((path) => existsSync(path))) {
    const text = readFileSync(page, 'utf8');
    const current = text.replace(/(?<=^```mermaid\n)[^]*?(?=^```$)/m, () => diagram);
    if (process.env.UPDATE_GOLDEN) writeFileSync(page, current);
    else assert.fixture(text, current, `${page} has an old diagram; run this file with UPDATE_GOLDEN=1`);
  }
  assert.match(table, blocksOf(PAGE, 'text')[0]);
  assert.fixture(comparison, blocksOf(PAGE, 'text')[1]);
});

test('the manual names every field of the JSON', async () => {
  const project = await Project.create(KARMADA);
  const old = workspace.write('old.yaml', layoutOf(project));
  await rotate(project);
  const fields = new Set<string>();
  for (const args of [
    [HOST, samplePath('karmada-api')],
    ['--against', old],
  ])
    JSON.parse(explain(project, [...args, '-o', 'json']).stdout, (key, value) => (/^[a-z]/.test(key) && fields.add(key), value));
  const documented = readFileSync(join(projectRoot, PAGE), 'utf8')
    .split('## JSON')[1]
    .match(/`[^`]+`/g)
    .join(' ')
    .split(/\W+/);
  assert.ok(fields.size > 40);
  assert.equal(
    [...fields].filter((field) => !documented.includes(field)),
    [],
  );
});

test('what has expired is a warning, and a missing seed a note', async () => {
  const project = await Project.create({ ...PAIR, validity: { renewal: 'manual' } });
  project.now += 400 * DAY;
  project.keyring.seeds = [];
  const { status, stdout, stderr } = explain(project, []);
  assert.is(status, 0);
  assert.match(stdout, 'EXPIRED');
  assert.match(stderr, /^warning: .*expired on 2031-01-01.*\ninfo: .*cannot be verified\n$/);
});

test('bad command lines and inputs are refused with nothing on stdout', async () => {
  const project = await Project.create(PAIR);
  for (const [args, code, message] of [
    [['-o', 'yaml'], 2, 'table, json, mermaid'],
    [['--against', 'layout.yaml', '-o', 'mermaid'], 2, 'no diagram'],
    [['-', '--against', '-'], 2, 'only one'],
    [['--against', 'absent.yaml'], 1, 'absent.yaml'],
    [['--against', '-'], 1, 'holds no Kubernetes object'],
  ]) {
    const { status, stdout, stderr } = explain(project, args);
    assert.equal([status, stdout], [code, '']);
    assert.match(stderr, message);
  }
});

test('one new host is one certificate and one restart, whatever form OLD has', async () => {
  const project = await Project.create(KARMADA);
  const [layout, { text: render }] = [layoutOf(project), await project.render(sample('host'))];
  assert.is(
    explain(project, ['--against', '-'], { input: render }).stdout,
    'No certificate, key or CA bundle changes.\nNo pod restarts.\n',
  );
  project.spec.components = { 'karmada-apiserver': { hosts: ['192.0.2.1'] } };
  const expected = {
    'certificate: adds SAN 192.0.2.1; same key': ['karmada-apiserver-cert[tls.crt]'],
    [RESTART]: ['Deployment/karmada-apiserver'],
  };
  assert.equal(changesSince(project, render), expected);
  assert.equal(changesSince(project, render, HOST), expected);
  assert.equal(changesSince(project, layout, HOST), expected);
  assert.equal(changesSince(project, layout), { ...expected, [RESTART]: ['karmada-apiserver'] });
  mkdirSync(workspace.path('checkout'));
  workspace.write('checkout/certplan.yaml', layout);
  workspace.write('checkout/all.yaml', sample('host'));
  assert.match(
    explain(project, [HOST, '--against', 'checkout']).stdout,
    /adds SAN 192.0.2.1[^]*\n {4}Deployment\/karmada-apiserver\n$/,
  );
});

test('a renewal restarts exactly the pods whose template changes, and not etcd', async () => {
  const project = await Project.create({ ...KARMADA, validity: { leaf: '90d' } });
  const old = await project.render(sample('host'));
  project.now = START + 60 * DAY;
  const changed = ofKind((await project.render(sample('host'))).objects, 'Deployment', 'StatefulSet')
    .filter(({ kind, metadata, spec }) => JSON.stringify(spec) !== JSON.stringify(find(old.objects, kind, metadata.name).spec))
    .map(({ kind, metadata }) => `${kind}/${metadata.name}`);
  const changes = changesSince(project, old.text, HOST);
  assert.equal(Object.keys(changes), ['certificate: renewed until 2030-05-31; new key', RESTART]);
  assert.equal(changes[RESTART], changed.sort());
  assert.ok(changed.length > 5 && !changed.includes('StatefulSet/etcd'));
});

test("each stage of a rotation is told, with members' agents", async () => {
  const project = await Project.create(KARMADA);
  for (const wanted of [
    [/^trust: adds CN=karmada/, /^trust: adds public key/],
    [/^certificate: signed by CN=karmada \(\w+\) in place of CN=karmada \(\w+\); new key/, /^key: signs with key/],
    [/^trust: drops CN=etcd-ca/, /^trust: drops public key/],
  ]) {
    const old = layoutOf(project);
    await rotate(project);
    const changes = changesSince(project, old, HOST);
    for (const pattern of wanted)
      assert.ok(
        Object.keys(changes).some((reason) => pattern.test(reason)),
        String(pattern),
      );
    assert.ok(['StatefulSet/etcd', 'karmada-agent-east'].every((pod) => changes[RESTART].includes(pod)));
  }
});

test('subjects, algorithms, endpoints, members and cert-manager requests are told', async () => {
  const edge = {
    credentials: { server: { usage: 'server', authority: 'own', provider: { certManager: { issuerRef: { name: 'corp' } } } } },
  };
  const project = await Project.create({ ...KARMADA, authorities: { own: {} }, components: { edge } });
  const old = layoutOf(project);
  project.spec.karmada = { endpoint: 'https://karmada.example.com:6443', members: ['east', 'north'] };
  project.spec.components = {
    edge: { ...edge, hosts: ['edge.example'] },
    'karmada-search': { credentials: { 'api-client': { groups: ['viewers'] }, server: { keys: { algorithm: 'ECDSA-P384' } } } },
  };
  const subject = 'CN=system:karmada:karmada-search';
  assert.equal(changesSince(project, old), {
    [`certificate: subject ${subject}, O=viewers in place of ${subject}, O=system:masters; new key`]: [
      'karmada-search-config[karmada.config]',
    ],
    'certificate: algorithm ECDSA-P384 in place of ECDSA-P256; new key': ['karmada-search-cert[tls.crt]'],
    'certificate: requested from cert-manager with other dnsNames': ['edge-cert'],
    'secret: dials https://karmada.example.com:6443 in place of https://karmada.example.com:5443': [
      'karmada-agent-east/karmada-agent-config[karmada.config]',
    ],
    'secret: added': ['karmada-agent-north/karmada-agent-config'],
    'secret: removed': ['karmada-agent-west/karmada-agent-config'],
    [RESTART]: ['karmada-agent-east', 'karmada-search'],
  });
});

test('a move between layouts fits a screen', async () => {
  const project = await Project.create(KARMADA);
  const old = layoutOf(project);
  project.spec.layout = 'legacy';
  const { stdout } = explain(project, ['--against', '-'], { input: old });
  assert.match(stdout, 'becomes CN=system:admin, O=system:masters (peer)');
  assert.ok(stdout.split('\n').length < 30, stdout);
});

test('Secrets that are encrypted, damaged or absent are named, and the rest is compared', async () => {
  const project = await Project.create(KARMADA);
  const { objects } = await project.render(sample('host'));
  const secretOf = (name) => find(objects, 'Secret', name);
  Object.assign(secretOf('karmada-scheduler-config'), {
    data: { 'karmada.config': 'ENC[AES256_GCM,data:a]' },
    sops: { version: '3' },
  });
  secretOf('etcd-cert').data['tls.crt'] = 'not base64!';
  secretOf('etcd-cert').data['ca.crt'] = base64('-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n');
  secretOf('etcd-cert').data['tls.key'] = base64('-----BEGIN DSA PRIVATE KEY-----\nAAAA\n-----END DSA PRIVATE KEY-----\n');
  const old = toYaml(objects.filter(({ metadata }) => metadata.name !== 'karmada-webhook-config'));
  project.spec.components = { 'karmada-webhook': { hosts: ['hooks.example'] } };
  const changes = Object.entries(changesSince(project, old))
    .map(([reason, where]) => `${where} ${reason}`)
    .sort();
  const expected = [
    /^Deployment\/karmada-webhook restart/,
    /^etcd-cert\[ca.crt\] unchecked: cannot be read/,
    /^etcd-cert\[tls.crt\] unchecked: .*base64 is broken/,
    /^etcd-cert\[tls.key\] unchecked: .*DSA/,
    /^karmada-scheduler-config unchecked: encrypted with SOPS/,
    /^karmada-webhook-cert\[tls.crt\] certificate: adds SAN hooks.example/,
    /^karmada-webhook-config unchecked: not in the earlier render/,
  ];
  assert.is(changes.length, expected.length, changes.join('\n'));
  expected.forEach((pattern, index) => assert.match(changes[index], pattern));
});

test('the cure for expired certificates can be reviewed against the expired layout', async () => {
  const manual = await Project.create({ ...PAIR, validity: { renewal: 'manual' } });
  const expired = layoutOf(manual);
  manual.now += 400 * DAY;
  manual.save(renew(manual.layout, manual.keyring, undefined, manual.now).state);
  assert.equal(changesSince(manual, expired)[RESTART], ['api', 'worker']);

  const { project, end } = await underImportedCa(PAIR, 100);
  const ended = layoutOf(project);
  project.now = end + 400 * DAY;
  await rotate(project);
  await rotate(project);
  assert.match(Object.keys(changesSince(project, ended))[0], /signed by CN=main .* in place of CN=corporate/);
});

test.run();
