// `certplan check` as people run it: on PKIs that openssl made, on certplan's renders, and under kpt.
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { deployScript, karmadactlInit, oldDeployScript } from './support/installations.ts';
import { base64, find, ofKind, parseObjects, toDump, toYaml } from './support/objects.ts';
import { newAuthority, newLeaf } from './support/openssl.ts';
import { karmadaObjects, upstreamObjects, upstreamPath } from './support/upstream.ts';
import { Workspace } from './support/workspace.ts';

const work = new Workspace();
const both = ({ host, api }) => structuredClone([...host, ...api]);
const today = deployScript();

function check(objects, ...args) {
  const input = typeof objects === 'string' ? objects : toYaml(objects);
  const { status, stdout, stderr } = work.attempt('certplan', ['check', '-', '-o', 'json', ...args], { input });
  assert.is(stderr, '');
  assert.not.match(stdout, /PRIVATE KEY-|LS0tLS1CRUdJT/);
  const { summary, findings, links } = JSON.parse(stdout);
  assert.is(status, summary.errors > 0 ? 1 : 0);
  const codes = (severity) =>
    [...new Set(findings.filter((finding) => finding.severity === severity).map(({ code }) => code))].sort();
  const unchecked = links.filter(({ verdict }) => verdict === 'unchecked').map(({ from }) => from.name);
  return { summary, findings, unchecked, errors: codes('error'), warnings: codes('warning') };
}

function layout(name, ...options) {
  work.certplan('init', `${name}.yaml`, `--name=${name}`, ...options);
  return `${name}.yaml`;
}

const karmadaLayout = (name, kind) => layout(name, '--profile=karmada', `--layout=${kind}`, '--namespace=karmada-system');
const deploy = both(karmadaObjects('karmada-deploy'));
/** The member's kubeconfig is the user's, and the other two dial addresses that no Service has. */
const outside = ['karmada-scheduler-estimator-member1', 'cluster-info', 'examples'];

test("upstream's three PKIs have no error, and each has its real weaknesses", () => {
  const [split, script, init] = [today, oldDeployScript(), karmadactlInit()].map(({ live }) => check(both(live)));
  assert.equal([split.errors, script.errors, init.errors], [[], [], []]);
  assert.equal([split.unchecked, script.unchecked, init.unchecked], [outside, outside, outside.slice(0, 2)]);
  assert.equal(split.warnings, ['etcd-open', 'stray-admin', 'sub-path']);
  assert.equal(script.warnings, ['idle-ca-key', 'shared-key', 'sub-path']);
  assert.equal(init.warnings, ['idle-ca-key', 'shared-key', 'sub-path']);
  const ofSigner = ({ findings }) =>
    findings.find(({ code, from }) => code === 'idle-ca-key' && from.name.endsWith('kube-controller-manager'));
  assert.is(ofSigner(script), undefined);
  assert.match(ofSigner(init).message, /nothing: front-proxy-ca\.key of .*, etcd-ca\.key of/);
});

test('new mounts with the old paths in the flags are found, with file and line', () => {
  const text = toYaml(both(today.live)).replace(
    '--cert-file=/etc/karmada/pki/server/tls.crt',
    '--cert-file=/etc/karmada/pki/etcd-server.crt',
  );
  work.write('moved/all.yaml', text);
  const line = text.split('\n').findIndex((content) => content.includes('etcd-server.crt')) + 1;
  const { status, stdout } = work.attempt('certplan', ['check', 'moved']);
  assert.is(status, 1);
  assert.match(stdout, `error: moved/all.yaml:${line}: StatefulSet karmada-system/etcd: `);
  assert.match(stdout, '--cert-file names /etc/karmada/pki/etcd-server.crt, but no volume is mounted there');
  assert.match(stdout, /25 links proved, 3 failed, 3 unchecked; .* 1 error, 3 warnings\n$/);
});

test('a dump in YAML or JSON gives the same report as the files', () => {
  const items = both(today.live);
  const { summary } = check(items);
  assert.equal(check(toDump(items)).summary, summary);
  assert.equal(check(JSON.stringify({ apiVersion: 'v1', kind: 'List', items })).summary, summary);
});

test('an intermediate CA works only when the server sends it', () => {
  const intermediate = newAuthority('intermediate', { issuer: today.ca });
  const { cert, key } = newLeaf(intermediate, 'webhook', { hosts: ['karmada-webhook.karmada-system.svc'], days: 4000 });
  const serving = (chain) => {
    const objects = both(today.live);
    Object.assign(find(objects, 'Secret', 'karmada-webhook-cert').data, { 'tls.crt': base64(chain), 'tls.key': base64(key) });
    return check(objects);
  };
  assert.equal(serving(cert).errors, ['untrusted']);
  const { errors, warnings } = serving(cert + intermediate.cert);
  assert.equal([errors, warnings.includes('outlives-ca')], [[], true]);
});

test('--warn-within sets the period, and the clock decides what has expired', () => {
  const objects = both(today.live);
  assert.ok(check(objects, '--warn-within=1826d').warnings.includes('expiring'));
  assert.not.ok(check(objects, '--warn-within=1820d').warnings.includes('expiring'));
  const env = { CERTPLAN_NOW: new Date(Date.now() + 1826 * 86_400_000).toISOString() };
  assert.match(work.attempt('certplan', ['check', '-'], { input: toYaml(objects), env }).stdout, '[expired]');
});

test('Secrets that sops encrypted are unchecked, and their key names still count', () => {
  const recipient = /age1\w+/.exec(work.run('age-keygen', []))[0];
  const objects = both(today.live);
  const secret = find(objects, 'Secret', 'karmada-webhook-cert');
  const withEncrypted = () => {
    const file = work.write('secret.yaml', toYaml([secret]));
    const encrypted = work.run('sops', ['encrypt', '--age', recipient, '--encrypted-regex', '^data$', file]);
    return check(`${toYaml(objects.filter((object) => object !== secret))}---\n${encrypted}`);
  };
  const { errors, unchecked } = withEncrypted();
  assert.equal([errors, unchecked.filter((name) => !outside.includes(name))], [[], ['mutating-config', 'validating-config']]);
  delete secret.data['tls.key'];
  assert.equal(withEncrypted().errors, ['missing-file']);
});

test('finding nothing to check is an error, and so is a bad command line', () => {
  for (const path of ['karmada-deploy/namespace.yaml', 'karmada-deploy', 'karmada-helm', 'spark-operator/rendered.yaml']) {
    const { status, stdout } = work.attempt('certplan', ['check', upstreamPath(path), '-o', 'json']);
    const errors = JSON.parse(stdout).findings.filter(({ severity }) => severity === 'error');
    assert.equal([status, errors.map(({ code }) => code)], [1, ['nothing-to-check']], path);
  }
  for (const args of [
    ['-', '--warn-within=30'],
    ['-', '-o', 'xml'],
    ['-', '--against=-'],
    ['-o', 'json'],
  ]) {
    assert.is(work.attempt('certplan', ['check', ...args]).status, 2, args.join(' '));
  }
  assert.match(work.attempt('certplan', ['check', 'absent.yaml']).stderr, /^error: absent.yaml: no such file/);
});

test("certplan's renders of upstream's manifests have every link in sight proved", () => {
  const crds = upstreamObjects('karmada-crds/crds.yaml').filter(({ spec }) => spec.conversion);
  for (const [kind, expected] of [
    ['split', ['sub-path']],
    ['legacy', ['shared-key', 'sub-path']],
  ]) {
    const file = karmadaLayout(kind, kind);
    for (const folder of ['karmada-deploy', 'karmada-legacy']) {
      const { errors, warnings, unchecked, summary } = check(work.render(file, [...both(karmadaObjects(folder)), ...crds]));
      assert.equal([errors, warnings, unchecked], [[], expected, outside], `${kind} ${folder}`);
      assert.ok(summary.proved >= 30);
    }
  }
  const spark = work.render(layout('spark', '--profile=spark-operator'), upstreamObjects('spark-operator/rendered.yaml'));
  const { findings, summary } = check(spark, '--namespace=spark-operator');
  assert.equal([findings, summary.proved, summary.unchecked], [[], 2, 0]);
});

const against = (old, next) => check(next, '--against', work.write('old.yaml', toYaml(old)));

test('--against passes each stage of a rotation, and no jump over one', () => {
  for (const kind of ['split', 'legacy']) {
    const file = karmadaLayout(`rotating-${kind}`, kind);
    const stages = [work.render(file, deploy)];
    for (const args of [[], ['--force'], ['--force']]) {
      work.certplan('rotate', file, ...args);
      stages.push(work.render(file, deploy));
    }
    for (const from of [0, 1, 2]) assert.equal(against(stages[from], stages[from + 1]).errors, [], `${kind} from ${from}`);
    for (const from of [0, 1]) assert.equal(against(stages[from], stages[from + 2]).errors, ['key-mismatch', 'untrusted']);
  }
});

test('--against passes a move between layouts, and not one that drops the old keys at once', () => {
  for (const [from, to] of [
    ['legacy', 'split'],
    ['split', 'legacy'],
  ]) {
    const file = karmadaLayout(`moving-${from}`, from);
    const before = work.render(file, deploy);
    work.set(file, ['spec', 'layout'], to);
    const moving = work.render(file, deploy);
    work.certplan('init', file);
    const after = work.render(file, deploy);
    assert.equal([against(before, moving).errors, against(moving, after).errors], [[], []], from);
    assert.equal(against(before, after).errors, ['missing-file'], from);
  }
});

test('as a kpt validator it reports in results and changes no object', () => {
  const objects = structuredClone(today.live.host);
  const pipeline = { validators: [{ exec: 'certplan check --warn-within 1d' }] };
  work.write('pkg/Kptfile', toYaml([{ apiVersion: 'kpt.dev/v1', kind: 'Kptfile', metadata: { name: 'pkg' }, pipeline }]));
  const render = () => {
    work.write('pkg/all.yaml', toYaml(objects));
    const { status } = work.attempt('kpt', ['fn', 'render', 'pkg', '--allow-exec', '--results-dir=results']);
    const [{ results }] = parseObjects(work.read('results/results.yaml'));
    assert.equal(parseObjects(work.read('pkg/all.yaml')), objects);
    return { status, results };
  };
  const sound = render();
  assert.equal([sound.status, sound.results.at(-1).severity], [0, 'info']);
  assert.match(sound.results.at(-1).message, '0 failed');

  find(objects, 'Secret', 'etcd-cert').data['tls.key'] = base64(today.ca.key);
  const { status, results } = render();
  const [{ severity, resourceRef, field, file }] = results;
  assert.equal(
    [status, severity, resourceRef.name, field.path, file.path],
    [1, 'error', 'etcd-cert', 'data.tls.key', 'all.yaml'],
  );

  const items = ofKind(objects, 'Secret');
  const input = toYaml([{ apiVersion: 'config.kubernetes.io/v1', kind: 'ResourceList', items }]);
  assert.equal(parseObjects(work.attempt('certplan', ['check'], { input }).stdout), items);
});

test.run();
