import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { Project, assertRefused, filesOf, find, secretFile } from '../testing/project.ts';
import { checksumIn, containerOf, namesIn, serving, templateOf, workload } from '../testing/workloads.ts';

const DIR = '/etc/certplan/server';
const VOLUME = 'certplan-server-api';
const FLAGS = { flags: { cert: 'cert', key: 'key' } };
const ARGS = [`--cert=${DIR}/tls.crt`, `--key=${DIR}/tls.key`];
const YEAR = 365 * 86400;

const settle = async (spec, input) => (await Project.create(spec)).settle(input);
const ownSecret = (more = {}) => ({ volumes: [{ name: 'tls', secret: { secretName: 'api-cert', ...more } }] });
const mounting = (mountPath, more = {}) => ({ volumeMounts: [{ name: 'tls', mountPath, ...more }] });

for (const kind of ['Deployment', 'StatefulSet', 'DaemonSet', 'CronJob', 'Job', 'Pod']) {
  test(`a ${kind} is wired, and a renewal changes its template only if that can change`, async () => {
    const project = await Project.create(serving(FLAGS));
    const first = await project.settle([workload('api', {}, {}, kind)]);
    assert.equal(templateOf(first.objects).spec.volumes, [{ name: VOLUME, secret: { secretName: 'api-cert' } }]);
    assert.equal(containerOf(first.objects).volumeMounts, [{ name: VOLUME, mountPath: DIR, readOnly: true }]);
    assert.equal(containerOf(first.objects).args, ARGS);

    project.now += YEAR;
    const renewed = await project.settle(first.text);
    assert.is.not(secretFile(renewed.objects, 'api-cert', 'tls.key'), secretFile(first.objects, 'api-cert', 'tls.key'));
    const compare = kind === 'Job' || kind === 'Pod' ? assert.equal : assert.not.equal;
    compare(templateOf(renewed.objects), templateOf(first.objects));
  });
}

test('a renewal does not restart a live component', async () => {
  const project = await Project.create(serving(FLAGS, { reload: 'live' }));
  const before = checksumIn((await project.settle([workload('api')])).objects);
  project.now += YEAR;
  assert.is(checksumIn((await project.settle([workload('api')])).objects), before);
});

test('sidecars and init containers get nothing', async () => {
  const pod = { containers: [{ name: 'proxy', args: ['--cert=/own'] }], initContainers: [{ name: 'migrate' }] };
  const { spec } = templateOf((await settle(serving(FLAGS), [workload('api', {}, pod)])).objects);
  assert.equal([spec.containers[0], spec.initContainers], [pod.containers[0], pod.initContainers]);
  assert.equal(spec.containers[1].args, ARGS);
});

test('among several containers the right one is found by name or annotation, and never guessed', async () => {
  const input = workload('api', { name: 'main' }, { containers: [{ name: 'proxy' }] });
  await assertRefused(() => settle(serving(FLAGS), [input]), 'spec.components.api.container to one of proxy, main');
  assert.equal(containerOf((await settle(serving(FLAGS, { container: 'main' }), [input])).objects).args, ARGS);
  input.spec.template.metadata.annotations = { 'kubectl.kubernetes.io/default-container': 'main' };
  assert.equal(containerOf((await settle(serving(FLAGS), [input])).objects).args, ARGS);
});

test('a sidecar that is a component of its own sees only its own key', async () => {
  const spec = { components: { ...serving().components, ...serving({}, {}, 'proxy').components } };
  const input = workload('api', {}, { initContainers: [{ name: 'proxy', restartPolicy: 'Always' }] });
  const pod = templateOf((await settle(spec, [input])).objects).spec;
  assert.equal(
    [...pod.initContainers, ...pod.containers].map(({ volumeMounts }) => volumeMounts.map(({ name }) => name)),
    [['certplan-server-proxy'], [VOLUME]],
  );
});

test('variables are set in place, over a valueFrom too', async () => {
  const env = [
    { name: 'CERT', valueFrom: { secretKeyRef: { name: 'old', key: 'path' } } },
    { name: 'OPTIONS', value: '--cert $(CERT)' },
  ];
  const { objects } = await settle(serving({ env: { CERT: 'cert', CERTS: 'dir' } }), [workload('api', { env })]);
  assert.equal(containerOf(objects).env, [{ name: 'CERT', value: `${DIR}/tls.crt` }, env[1], { name: 'CERTS', value: DIR }]);
});

test('flags go before `--`, and what follows it stays', async () => {
  const { objects } = await settle(serving(FLAGS), [workload('api', { args: ['run', '--', 'child', '--cert=theirs'] })]);
  assert.equal(containerOf(objects).args, ['run', ...ARGS, '--', 'child', '--cert=theirs']);
});

test('a shell script has its flags repointed, and one that lacks a flag is told what to write', async () => {
  const script = (text) => [workload('api', { command: ['sh', '-c', text] })];
  const { objects } = await settle(serving(FLAGS), script('migrate &&\nexec api --cert=/a --key "/b"'));
  assert.is(containerOf(objects).command[2], `migrate &&\nexec api ${ARGS[0]} --key "${DIR}/tls.key"`);
  await assertRefused(() => settle(serving(FLAGS), script('exec api --cert=/a')), 'input.yaml:', `write ${ARGS[1]}`);
});

test('an edit to one use of an anchor leaves the others, and flow style stays', async () => {
  const input = `apiVersion: apps/v1
kind: Deployment
metadata: {name: api, annotations: &notes {team: "yes"}}
spec:
  template:
    metadata: {annotations: *notes}
    spec:
      volumes: [{name: tmp, emptyDir: {}}] # scratch
      containers:
        - &base {name: api, args: &args [--v=2], volumeMounts: &mounts [{name: tmp, mountPath: /tmp}]}
        - {name: aliased, args: *args, volumeMounts: *mounts}
        - <<: *base
          name: merged
`;
  const { objects, text } = await settle(serving(FLAGS), input);
  const [own, ...others] = templateOf(objects).spec.containers;
  const untouched = { args: ['--v=2'], volumeMounts: [{ name: 'tmp', mountPath: '/tmp' }] };
  assert.equal(own.args, ['--v=2', ...ARGS]);
  assert.equal(others, [
    { name: 'aliased', ...untouched },
    { name: 'merged', ...untouched },
  ]);
  assert.equal(find(objects, 'Deployment', 'api').metadata.annotations, { team: 'yes' });
  assert.match(text, /volumes: \[\{name: tmp, emptyDir: \{\}\}, .*\] # scratch/);
});

test('a Secret that the pod already mounts stays where it is, whatever it is renamed to', async () => {
  const project = await Project.create(serving());
  const first = await project.settle([workload('api', mounting('/tmp/serving-certs'), ownSecret())]);
  assert.equal(containerOf(first.objects).volumeMounts, mounting('/tmp/serving-certs').volumeMounts);
  project.spec.components.api.credentials.server.secretName = 'renamed';
  const { objects } = await project.settle(first.text);
  assert.equal(namesIn(objects, 'Secret'), ['renamed']);
  assert.equal(containerOf(objects).volumeMounts, [{ name: VOLUME, mountPath: '/tmp/serving-certs', readOnly: true }]);
});

test('a sidecar that shared the Secret keeps its files', async () => {
  const sidecar = { name: 'proxy', ...mounting('/certs') };
  const input = workload('api', mounting('/tls'), { ...ownSecret(), containers: [sidecar] });
  const { spec } = templateOf((await settle(serving({ mountPath: '/tls' }), [input])).objects);
  assert.equal(spec.containers[0].volumeMounts, [{ name: spec.volumes[0].name, mountPath: '/certs' }]);
  assert.is(spec.volumes.length, 1);
});

test('files that a volume renamed are followed where they are named, and refused where they are not', async () => {
  const items = [{ key: 'tls.crt', path: 'cert.pem' }];
  const input = (own, sidecar) => [
    workload(
      'api',
      { ...mounting('/tls'), args: own },
      { ...ownSecret({ items }), containers: [{ name: 'proxy', ...mounting('/p'), args: sidecar }] },
    ),
  ];
  const { spec } = templateOf((await settle(serving(), input(['/tls/cert.pem'], ['/p/cert.pem']))).objects);
  assert.equal(
    spec.containers.map(({ args }) => args),
    [['/p/tls.crt'], ['/tls/tls.crt']],
  );
  await assertRefused(() => settle(serving(), input([], ['/p/cert.pem'])), 'container api', 'dataKeys');
  await assertRefused(() => settle(serving(), input(['/tls/cert.pem'], [])), 'container proxy');
});

test('a non-root container can read its key', async () => {
  const modeUnder = async (securityContext) => {
    const input = workload('api', mounting('/tls'), { ...ownSecret({ defaultMode: 0o400 }), securityContext });
    return templateOf((await settle(serving(), [input])).objects).spec.volumes[0].secret.defaultMode;
  };
  assert.is(await modeUnder({ runAsNonRoot: true }), undefined);
  assert.is(await modeUnder({ runAsUser: 1000 }), undefined);
  assert.is(await modeUnder({ runAsUser: 1000, fsGroup: 1000 }), 0o400);
  assert.is(await modeUnder({}), 0o400);
});

test('a picky consumer gets its file names, algorithm and encoding', async () => {
  const secretFor = async (keys) => {
    const credential = { dataKeys: { cert: 'a.pem', key: 'b.pem', ca: 'c.pem' }, keys, flags: { key: 'key' } };
    const { objects } = await settle(serving(credential), [workload('api')]);
    assert.equal(containerOf(objects).args, [`--key=${DIR}/b.pem`]);
    return find(objects, 'Secret', 'api-cert');
  };
  const rsa = await secretFor({ algorithm: 'RSA-2048', encoding: 'PKCS1' });
  assert.equal([rsa.type, Object.keys(rsa.data)], ['Opaque', ['a.pem', 'b.pem', 'c.pem']]);
  assert.match(filesOf(rsa)['b.pem'], 'BEGIN RSA PRIVATE KEY');
  assert.match(filesOf(await secretFor({ encoding: 'SEC1' }))['b.pem'], 'BEGIN EC PRIVATE KEY');
  await assertRefused(() => secretFor({ encoding: 'PKCS1' }), 'PKCS1 holds only RSA keys');
});

test('a component that leaves the layout does not have its Secret pruned from under its pods', async () => {
  const project = await Project.create({ components: { ...serving().components, ...serving({}, {}, 'web').components } });
  const { text } = await project.settle([workload('api'), workload('web')]);
  delete project.spec.components.web;
  await assertRefused(() => project.render(text), 'Deployment web', 'was wired as component web');
});

test("a component of the user's stands beside a profile's", async () => {
  const project = await Project.create({ profile: 'spark-operator', ...serving(FLAGS) });
  const { objects } = await project.settle([workload('api')]);
  assert.equal([namesIn(objects, 'Secret'), containerOf(objects).args], [['api-cert'], ARGS]);
});

test('a number that was left unquoted in a variable or an argument is no path', async () => {
  const project = await Project.create(serving({ env: { CERT: 'cert', KEY: 'key' } }));
  const env = [
    { name: 'CERT', value: 1 },
    { name: 'PORT', value: 443 },
    { name: 'KEY', value: '/old/key' },
  ];
  const container = containerOf((await project.settle([workload('api', { env, args: ['--port', 443] })])).objects);
  assert.equal([container.env[1].value, container.args], [443, ['--port', 443]]);
  assert.match(container.env[0].value, /tls\.crt$/);
});

test.run();
