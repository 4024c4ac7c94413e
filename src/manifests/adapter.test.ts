import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { Project, assertRefused, filesOf, find, ofKind, parseObjects, secret, secretFile } from '../testing/project.ts';
import { sample } from '../testing/sample.ts';
import { smallApp, smallSpec } from '../testing/small-app.ts';

const karmada = (spec = {}) => Project.create({ profile: 'karmada', layout: 'split', ...spec });
const names = (objects) => ofKind(objects, 'Secret').map(({ metadata }) => metadata.name);

/** The sample's webhook as an old installer wires it, with more laid over its pod. */
function oldWebhook(pod = {}, container = {}) {
  const deployment = find(parseObjects(sample('host')), 'Deployment', 'karmada-webhook');
  const { spec } = deployment.spec.template;
  spec.volumes = [
    { name: 'conf', secret: { secretName: 'kubeconfig' } },
    { name: 'tls', secret: { secretName: 'webhook-cert' } },
    ...(pod.volumes ?? []),
  ];
  Object.assign(spec.containers[0], container, {
    args: ['--kubeconfig', '/etc/kubeconfig', '--cert-dir=/var/serving-cert', ...(container.args ?? [])],
    volumeMounts: [
      { name: 'conf', mountPath: '/etc/kubeconfig', subPath: 'kubeconfig' },
      { name: 'tls', mountPath: '/var/serving-cert' },
      ...(container.volumeMounts ?? []),
    ],
  });
  spec.initContainers = pod.initContainers;
  return deployment;
}

const podOf = (objects) => find(objects, 'Deployment', 'karmada-webhook').spec.template.spec;

test('a Secret is emitted where its workload is, and before it', async () => {
  const { objects } = await (await karmada()).settle([oldWebhook()]);
  assert.equal(
    objects.map(({ metadata }) => metadata.name),
    ['karmada-webhook-cert', 'karmada-webhook-config', 'karmada-webhook'],
  );
});

test('the Karmada API gets trust only, and `secrets` overrides', async () => {
  const project = await karmada();
  const { objects } = await project.settle(sample('karmada-api'));
  const ca = secretFile((await project.render()).objects, 'karmada-webhook-cert', 'ca.crt');
  assert.equal([names(objects), atob(find(objects, 'APIService', 'v1alpha1.cluster.karmada.io').spec.caBundle)], [[], ca]);
  project.spec.secrets = 'all';
  assert.is(names((await project.settle(sample('karmada-api'))).objects).length, 27);
  project.spec.secrets = 'none';
  assert.equal(names((await project.settle(sample('host'))).objects), []);
});

test('stale volumes go, and probes, variables and init containers follow the files', async () => {
  const input = oldWebhook(
    {
      initContainers: [
        {
          name: 'wait',
          command: ['sh', '-c', 'until kubectl --kubeconfig /k get ns; do sleep 1; done'],
          volumeMounts: [{ name: 'conf', mountPath: '/k', subPath: 'kubeconfig' }],
        },
      ],
    },
    {
      env: [{ name: 'KUBECONFIG', value: '/etc/kubeconfig' }],
      livenessProbe: { exec: { command: ['sh', '-c', 'test -s "/var/serving-cert/tls.crt" && curl https://a/etc/kubeconfig'] } },
    },
  );
  const {
    volumes,
    containers: [main],
    initContainers: [wait],
  } = podOf((await (await karmada()).settle([input])).objects);
  assert.equal(
    volumes.map(({ secret }) => secret.secretName),
    ['karmada-webhook-config', 'karmada-webhook-cert'],
  );
  assert.equal(main.args, ['--kubeconfig', '/etc/karmada/config/karmada.config', '--cert-dir=/etc/karmada/pki/server']);
  assert.is(main.env[0].value, '/etc/karmada/config/karmada.config');
  assert.is(main.livenessProbe.exec.command[2], 'test -s "/etc/karmada/pki/server/tls.crt" && curl https://a/etc/kubeconfig');
  assert.match(wait.command[2], '--kubeconfig /etc/karmada/config/karmada.config get');
  assert.equal(wait.volumeMounts, [{ name: 'karmada-config', mountPath: '/etc/karmada/config', readOnly: true }]);
});

test('a path that would lose its file is refused', async () => {
  const project = await karmada();
  await assertRefused(
    () => project.render([oldWebhook({}, { args: ['--audit-key=/var/serving-cert/audit.key'] })]),
    'names /var/serving-cert/audit.key',
  );
});

test('a mount that would hide another is refused', async () => {
  const project = await karmada();
  for (const mountPath of ['/etc/karmada/pki/server/', '/etc/karmada/pki/server/extra', '/etc/karmada']) {
    const input = oldWebhook(
      { volumes: [{ name: 'mine', configMap: { name: 'mine' } }] },
      { volumeMounts: [{ name: 'mine', mountPath }] },
    );
    await assertRefused(
      () => project.render([input]),
      'Deployment karmada-system/karmada-webhook: spec.template.spec.containers[0].volumeMounts',
      'hide',
    );
  }
});

test('a foreign Secret of a planned name is refused, and any other is left alone', async () => {
  const project = await karmada();
  await assertRefused(
    () => project.render([oldWebhook(), secret('karmada-system', 'karmada-webhook-cert', { a: 'b' })]),
    'certplan import',
    'delete it',
  );
  const others = [secret('elsewhere', 'karmada-webhook-cert', { a: 'b' }), secret('karmada-system', 'webhook-cert', { a: 'b' })];
  assert.equal((await project.settle([oldWebhook(), ...others])).objects.slice(-2), others);
});

test('a renamed layout takes over its own earlier output', async () => {
  const project = await karmada();
  const before = await project.render(sample('host'));
  project.document.metadata.name = 'renamed';
  await project.init('keep');
  assert.equal(
    ofKind((await project.settle(before.text)).objects, 'Secret').map(filesOf),
    ofKind(before.objects, 'Secret').map(filesOf),
  );
});

test('an input that is not ours, or has moved, is refused', async () => {
  const project = await karmada();
  await assertRefused(
    () => project.render([{ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'a' } }]),
    'nothing in the input matches',
  );
  await assertRefused(
    () => project.render(sample('host').replaceAll('karmada-system', 'moved')),
    'Deployment moved/karmada-webhook: metadata.namespace',
  );
});

test('a field of the wrong type is refused with its line', async () => {
  const project = await karmada();
  const text = sample('host').replace('          image: karmada-webhook\n', '$&          volumeMounts: none\n');
  const line = text.split('\n').indexOf('          volumeMounts: none') + 1;
  await assertRefused(() => project.render(text), `input.yaml:${line}: `, 'volumeMounts: must be a list');
});

test('null stands for an empty list or map', async () => {
  const project = await karmada();
  const text = sample('host').replace(
    '          image: karmada-webhook\n',
    '$&          volumeMounts: null\n          args:\n          env: ~\n',
  );
  assert.equal(
    podOf((await project.settle(text)).objects).containers[0].volumeMounts,
    podOf((await project.render(sample('host'))).objects).containers[0].volumeMounts,
  );
});

test('a Secret over 1 MiB is refused', async () => {
  const hosts = (prefix) => Array.from({ length: 1000 }, (_, index) => `${prefix}${index}.${`${'a'.repeat(59)}.`.repeat(4)}com`);
  const components = Object.fromEntries(
    ['apiserver', 'webhook', 'search', 'metrics-adapter'].map((name) => [`karmada-${name}`, { hosts: hosts(name[0]) }]),
  );
  const project = await karmada({ layout: 'legacy', components });
  await assertRefused(() => project.render(), 'Secret karmada-system/karmada-cert', '1 MiB');
});

test('a workload that stands twice is refused, unless the copies are the same', async () => {
  const project = await Project.create(smallSpec);
  await project.settle([...smallApp, ...smallApp]);
  const patch = { ...smallApp[0], spec: { template: { spec: { containers: [{ name: 'api', image: 'other' }] } } } };
  await assertRefused(() => project.render([...smallApp, patch]), 'Deployment apps/api', 'twice', 'first at input.yaml:1');
});

test.run();
