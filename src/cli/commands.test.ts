// The executable, as a process.
import { spawn } from 'node:child_process';
import { X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import { chmodSync, existsSync, lstatSync, mkdirSync, readFileSync, readdirSync, statSync, symlinkSync } from 'node:fs';
import { dirname } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { parse } from 'yaml';
import { parseObjects, toDump } from '../../e2e/support/objects.ts';
import { Workspace } from '../../e2e/support/workspace.ts';
import { sample, samplePath } from '../testing/sample.ts';
import { smallLayout } from '../testing/small-app.ts';

const INIT = ['init', 'pki.yaml', '--profile', 'karmada'];

function initialised() {
  const space = new Workspace();
  space.certplan(...INIT);
  return space;
}

function assertFails({ status, stdout, stderr }, code, ...parts) {
  assert.equal([status, stdout], [code, ''], stderr);
  for (const part of parts) assert.match(stderr, part, stderr);
  assert.not.match(stderr, /^\s+at |certplan-seed-v1-\w|PRIVATE KEY/m);
}

test('init makes a private keyring, and has Git ignore plaintext Secrets from the root', () => {
  const space = new Workspace();
  space.run('git', ['init', '-q']);
  space.write('.gitignore', 'dist');
  space.certplan('init', 'envs/prod/pki.yaml', '--profile', 'karmada');
  space.certplan('init', 'envs/prod/pki.yaml');
  assert.is(statSync(space.keyring).mode & 0o777, 0o600);
  assert.match(readFileSync(space.keyring, 'utf8'), /^[^=\n]+\n$/);
  assert.match(space.read('.gitignore'), /^dist\n#.*\n\*\.certplan-secret\.yaml\n$/);
});

test("init keeps a layout's comments, line ends and link", () => {
  const space = new Workspace();
  const lines = [
    '# ours',
    'apiVersion: certplan.dev/v1alpha1',
    'kind: CertificateLayout',
    'metadata: {name: a, namespace: b}',
    'spec:',
    '  profile: Karmada # why',
    '',
    '  # more',
    "  layout: 'split'",
  ];
  space.write('real.yaml', `\uFEFF${lines.join('\r\n')}`);
  symlinkSync('real.yaml', space.path('pki.yaml'));
  space.certplan('init', 'pki.yaml');
  assert.ok(lstatSync(space.path('pki.yaml')).isSymbolicLink());
  assert.ok(
    space.read('real.yaml').startsWith('\uFEFF# ours\r\n') && space.read('real.yaml').includes(lines.slice(4).join('\r\n')),
  );
  assert.is(parse(space.read('real.yaml')).metadata.annotations['config.kubernetes.io/local-config'], 'true');
});

test('a refused init writes nothing', () => {
  const space = new Workspace();
  assertFails(space.attempt('certplan', ['init', 'pki.yaml', '--profile', 'karmada', '--layout', 'splitt']), 1, 'legacy, split');
  assertFails(space.attempt('certplan', [...INIT, '--seed', 'nope']), 1, 'no seed of that id');
  assertFails(space.attempt('certplan', ['init', 'pki.yaml']), 2, '--profile');
  assert.equal([readdirSync(space.folder), existsSync(space.keyring)], [[], false]);
});

test('a seed travels to a teammate, by keyring or by variable, and gives the same bytes', () => {
  const [ours, theirs] = [initialised(), new Workspace()];
  const [expected, seed] = [ours.certplan('render', 'pki.yaml'), ours.certplan('seed', 'export', 'pki.yaml')];
  theirs.write('pki.yaml', ours.read('pki.yaml'));
  assertFails(theirs.attempt('certplan', ['render', 'pki.yaml']), 1, 'spec.state.seed', 'certplan seed add');
  const pasted = `Here it is:\r\n  ${seed.trim()} \r\n`;
  assert.is(theirs.run('certplan', ['render', 'pki.yaml'], { env: { CERTPLAN_SEED: pasted, TZ: 'Asia/Kathmandu' } }), expected);
  assertFails(theirs.attempt('certplan', ['render', 'pki.yaml'], { env: { CERTPLAN_SEED: seed.slice(0, -9) } }), 1, 'cut short');
  assertFails(theirs.attempt('certplan', ['render', 'pki.yaml'], { env: { CERTPLAN_SEED_FILE: seed } }), 1, 'not a path');
  assertFails(theirs.attempt('certplan', ['seed', 'add', seed]), 2, 'standard input');
  theirs.run('certplan', ['seed', 'add'], { input: pasted });
  assert.equal(
    [theirs.certplan('seed', 'list'), theirs.certplan('render', 'pki.yaml')],
    [ours.certplan('seed', 'list'), expected],
  );
});

test('commands at once lose no seed', async () => {
  const space = new Workspace();
  const files = ['a.yaml', 'b.yaml', 'c.yaml', 'a.yaml', 'b.yaml'];
  const run = (file) =>
    once(
      spawn(space.executable, ['init', file, '--profile', 'karmada'], {
        cwd: space.folder,
        env: { ...process.env, ...space.env },
        stdio: 'ignore',
      }),
      'exit',
    );
  assert.equal(
    (await Promise.all(files.map(run))).map(([code]) => code),
    [0, 0, 0, 0, 0],
  );
  const used = new Set(files.map((file) => parse(space.read(file)).spec.state.seed));
  assert.equal(space.certplan('seed', 'list').trim().split('\n').sort(), [...used].sort());
});

test('a keyring that cannot be written leaves no layout that needs it', () => {
  const space = initialised();
  const keyring = readFileSync(space.keyring, 'utf8');
  chmodSync(space.keyring, 0o400);
  assertFails(space.attempt('certplan', ['init', 'other.yaml', '--profile', 'karmada']), 1, 'read-only');
  assert.equal(
    [readFileSync(space.keyring, 'utf8'), readdirSync(dirname(space.keyring)), existsSync(space.path('other.yaml'))],
    [keyring, ['seeds'], false],
  );
});

test('output that cannot be written is a failure', () => {
  const { stderr } = initialised().attempt('sh', [
    '-c',
    'mkfifo pipe; true < pipe & exec 3> pipe; wait; certplan render pki.yaml >&3; echo "exit $?" >&2',
  ]);
  assert.match(stderr, /^error: stdout: broken pipe\nexit 1\n$/);
});

test('a folder may hold other things, and manifests may be a JSON List', () => {
  const space = initialised();
  const expected = parseObjects(space.certplan('render', 'pki.yaml', samplePath('host')));
  space.write('app/all.YML', sample('host').replaceAll('\n', '\r\n'));
  space.write('app/pki.yaml', space.read('pki.yaml'));
  const others = {
    'README.md': '# {{',
    'values.yaml': 'kind: DaemonSet\n',
    '.sops.yaml': 'creation_rules: []',
    'kustomization.yaml': 'resources: [all.YML]',
    'prod-values.yaml': 'image: {{ image }}\n',
    'package.json': '{}',
    'empty.yaml': '# nothing\n',
  };
  for (const [name, text] of Object.entries(others)) space.write(`app/${name}`, text);
  assert.equal(parseObjects(space.certplan('render', 'pki.yaml', 'app', 'app/all.YML')), expected);
  space.write('list.json', JSON.stringify(parse(toDump(parseObjects(sample('host')))), null, '\t'));
  assert.equal(parseObjects(space.certplan('render', 'pki.yaml', 'list.json')), expected);
});

test('input that is empty, missing or not UTF-8 is named', () => {
  const space = initialised();
  mkdirSync(space.path('empty'));
  space.write('wide.yaml', Buffer.from(`\uFEFF${sample('host')}`, 'utf16le'));
  assertFails(space.attempt('certplan', ['render', 'pki.yaml', '-']), 1, 'stdin: holds no Kubernetes object');
  assertFails(space.attempt('certplan', ['render', 'pki.yaml', 'empty']), 1, 'empty: holds no');
  assertFails(space.attempt('certplan', ['render', 'pki.yaml', 'gone']), 1, 'gone: no such file');
  assertFails(space.attempt('certplan', ['render', 'pki.yaml', 'wide.yaml']), 1, 'wide.yaml: is not UTF-8');
  assertFails(space.attempt('certplan', []), 1, 'ResourceList');
  assertFails(space.attempt('certplan', ['rendr']), 2, 'did you mean render?');
});

test('the function reports a failure in results and on stderr, and hands the items back', () => {
  const space = initialised();
  const [layout, items] = [parse(space.read('pki.yaml')), parseObjects(sample('host'))];
  layout.spec.layuot = 'split';
  const input = JSON.stringify({ apiVersion: 'config.kubernetes.io/v1', kind: 'ResourceList', functionConfig: layout, items });
  const { status, stdout, stderr } = space.attempt('certplan', [], { input });
  const {
    results: [result],
    items: returned,
  } = parse(stdout);
  assert.equal(
    [status, result.severity, result.resourceRef.kind, result.field.path, returned],
    [1, 'error', 'CertificateLayout', 'spec.layuot', items],
  );
  assert.match(stderr, 'did you mean layout?');
});

test("a person's kubeconfig is short-lived, has only the groups asked for, and keeps text as text", () => {
  const space = initialised();
  const issue = (...args) => parse(space.certplan('kubeconfig', 'pki.yaml', '--server', 'https://localhost:5443', ...args));
  const certificateOf = ({ users }) => new X509Certificate(atob(users[0].user['client-certificate-data']));
  const plain = certificateOf(issue('--user', 'auditor'));
  assert.equal([plain.subject, Date.parse(plain.validTo) - Date.parse(plain.validFrom)], ['CN=auditor', 9 * 3600_000]);
  const odd = issue('--user', 'a: "$(id)" #', '--group', 'system:masters');
  assert.equal([odd.users[0].name, certificateOf(odd).subject.split('\n')[0]], ['a: "$(id)" #', 'O=system:masters']);
  const warningsFor = (server) => space.attempt('certplan', ['kubeconfig', 'pki.yaml', '--user', 'a', '--server', server]).stderr;
  assert.match(warningsFor('https://elsewhere.example.com'), 'does not have elsewhere.example.com');
  assert.not.match(warningsFor('https://localhost:5443'), 'does not have');
  assertFails(space.attempt('certplan', ['kubeconfig', 'pki.yaml', '--user', 'a']), 2, '--server');
  assertFails(
    space.attempt('certplan', ['kubeconfig', 'pki.yaml', '--user', 'a', '--server', 'https://a', '--valid-for', '10y']),
    1,
    'cannot be revoked',
  );
});

test('a damaged manifest in a folder is never passed over, whatever its name', () => {
  const space = initialised();
  space.write('app/all.yaml', sample('host'));
  const render = () => space.attempt('certplan', ['render', 'pki.yaml', 'app']);
  space.write('app/values-map.yaml', 'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata: {a: b, a: c}\n');
  assertFails(render(), 1, 'app/values-map.yaml:4', 'duplicate key');
  space.write('app/values-map.yaml', 'apiVersion: v1\nkind: Conf');
  assertFails(render(), 1, 'app/values-map.yaml:1', 'metadata.name', 'cut off');
  assertFails(space.attempt('certplan', ['render', 'app']), 1, 'app: is a folder');
});

test('a seed in the wrong place is not repeated', () => {
  const space = initialised();
  const seed = readFileSync(space.keyring, 'utf8').trim();
  assertFails(space.attempt('certplan', ['render', 'pki.yaml', seed]), 2, 'must not stand on a command line');
  space.set('pki.yaml', ['spec', 'state', 'seed'], seed);
  assertFails(space.attempt('certplan', ['explain', 'pki.yaml']), 1, 'spec.state.seed', 'never the seed');
});

test('init refuses a mistyped age recipient before it makes a seed', () => {
  const space = new Workspace();
  space.write('pki.yaml', smallLayout({ encryption: { sops: { age: ['age1typo'] } } }));
  assertFails(space.attempt('certplan', ['init', 'pki.yaml']), 1, 'spec.encryption.sops.age[0]');
  assert.not(existsSync(space.keyring));
});

test('import says how to name a PEM file that it took for a dump', () => {
  const space = initialised();
  space.write('ca.txt', '-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n');
  assertFails(space.attempt('certplan', ['import', 'pki.yaml', '--from', 'ca.txt']), 1, 'ca.txt:1', 'ends in .pem');
});

test.run();
