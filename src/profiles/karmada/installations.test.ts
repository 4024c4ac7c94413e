// Installations that differ from the sample in the ways that real ones do.
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { Project, assertRefused, find, flagValue, ofKind, parseObjects, secretFile } from '../../testing/project.ts';
import { sample } from '../../testing/sample.ts';

const PKI = '/etc/karmada/pki';
const karmada = (spec = {}, namespace?) => Project.create({ profile: 'karmada', layout: 'split', ...spec }, namespace);
const podOf = (objects, name) =>
  ofKind(objects, 'Deployment', 'StatefulSet').find(({ metadata }) => metadata.name === name).spec.template.spec;
const argv = (objects, name) => podOf(objects, name).containers.flatMap(({ command, args = [] }) => [...command, ...args]);

function host(name, edit) {
  const objects = parseObjects(sample('host'));
  const pod = podOf(objects, name);
  edit(pod.containers[0], pod);
  return objects;
}

function mount(container, pod, volume, mountPath) {
  (pod.volumes ??= []).push(volume);
  (container.volumeMounts ??= []).push({ name: volume.name, mountPath });
}

const dialling = (url) => sample('host').replace(/(?<=--etcd-servers=).*/g, url);

test('an etcd that the certificate does not name is refused, since its clients would be given the wrong CA', async () => {
  for (const layout of ['legacy', 'split']) {
    const project = await karmada({ layout });
    const input = dialling('https://localhost:2379,https://db.example.com:2379');
    await assertRefused(() => project.render(input), 'karmada-apiserver', 'dials db.example.com', 'spec.karmada.etcd.external');
    await assertRefused(() => project.render(dialling('https://etcd.karmada-system.svc.corp:2379')), 'spec.clusterDomain');
    await project.settle(dialling('https://$(FROM_ELSEWHERE):2379'));
    project.spec.components = { etcd: { hosts: ['db.example.com'] } };
    await project.settle(input);
  }
});

test("--etcd-servers follows kustomize's prefix", async () => {
  const objects = parseObjects(dialling('https://etcd-0.etcd.karmada-system.svc:2379,https://etcd:2379'));
  for (const { metadata } of objects) {
    metadata.annotations = { 'internal.config.kubernetes.io/previousNames': metadata.name };
    metadata.name = `a-${metadata.name}`;
  }
  find(objects, 'StatefulSet', 'a-etcd').spec.serviceName = 'a-etcd';
  assert.is(
    flagValue(argv((await (await karmada()).settle(objects)).objects, 'a-karmada-apiserver'), 'etcd-servers'),
    'https://a-etcd-0.a-etcd.karmada-system.svc:2379,https://a-etcd:2379',
  );
});

test("kubeconfigs dial the API server's Service by the name and port that it has", async () => {
  const input = parseObjects(sample('host'));
  const service = find(input, 'Service', 'karmada-apiserver');
  service.metadata.name = 'api';
  service.spec.ports = [{ port: 9090 }, { port: 443, targetPort: 5443 }];
  const { objects } = await (await karmada()).settle(input);
  assert.match(
    secretFile(objects, 'karmada-webhook-config', 'karmada.config'),
    'https://api.karmada-system.svc.cluster.local:443',
  );
});

const configScript = (ca, cert, key) =>
  `cat <<EOF >/conf/etcd.conf\nclient-transport-security:\n  trusted-ca-file: ${PKI}/${ca}\n  cert-file: ${PKI}/${cert}\n  key-file: ${PKI}/${key}\nEOF\n`;
const LEGACY_SCRIPT = configScript('etcd-ca.crt', 'etcd-server.crt', 'etcd-server.key');

/** As `karmadactl init` has long made it. */
function configuredEtcd(source) {
  return host('etcd', (container, pod) => {
    container.command = ['etcd', '--config-file=/conf/etcd.conf'];
    mount(container, pod, { name: 'etcd-cert', secret: { secretName: 'etcd-cert' } }, PKI);
    mount(container, pod, { name: 'conf', ...source }, '/conf');
    pod.initContainers = [
      { name: 'conf', command: ['sh', '-c', LEGACY_SCRIPT], volumeMounts: [{ name: 'conf', mountPath: '/conf' }] },
    ];
  });
}

test("the script that writes etcd's configuration follows its files to split and back", async () => {
  const project = await karmada();
  const split = (await project.settle(configuredEtcd({ emptyDir: {} }))).objects;
  assert.is(podOf(split, 'etcd').initContainers[0].command[2], configScript('server/ca.crt', 'server/tls.crt', 'server/tls.key'));
  project.spec.layout = 'legacy';
  assert.is(podOf((await project.settle(split)).objects, 'etcd').initContainers[0].command[2], LEGACY_SCRIPT);
});

test('an etcd configuration that is out of reach is refused, since etcd would ignore the flags', async () => {
  const project = await karmada();
  await assertRefused(
    () => project.render(configuredEtcd({ configMap: { name: 'etcd' } })),
    'takes its settings from /conf/etcd.conf',
  );
});

test('an etcd variable is set in place of its flag, since etcd refuses to have both', async () => {
  const input = host('etcd', (container) => (container.env = [{ name: 'ETCD_CERT_FILE', value: '/old/tls.crt' }]));
  const { objects } = await (await karmada()).settle(input);
  assert.equal(podOf(objects, 'etcd').containers[0].env, [{ name: 'ETCD_CERT_FILE', value: `${PKI}/server/tls.crt` }]);
  assert.not.match(argv(objects, 'etcd').join(' '), '--cert-file');
});

test('a second token verifier is kept, or refused where its file would go', async () => {
  const verifying = (path) =>
    host('karmada-apiserver', (container, pod) => {
      container.command.push(`--service-account-key-file=${PKI}/karmada.key`, `--service-account-key-file=${path}`);
      mount(container, pod, { name: 'certs', secret: { secretName: 'karmada-cert' } }, PKI);
      mount(container, pod, { name: 'mine', secret: { secretName: 'mine' } }, '/mine');
    });
  const project = await karmada();
  const flags = argv((await project.settle(verifying('/mine/old.pub'))).objects, 'karmada-apiserver');
  assert.equal(
    flags.flatMap((flag) => flag.match(/(?<=^--service-account-key-file=).*/) ?? []),
    [`${PKI}/service-account-key-pair/sa.pub`, '/mine/old.pub'],
  );
  await assertRefused(() => project.render(verifying(`${PKI}/old.pub`)), `names ${PKI}/old.pub`);
});

test("another installation's add-on is not taken for a stray of this one", async () => {
  const other = (await (await karmada({}, 'two')).render(sample('host').replaceAll('karmada-system', 'two'))).objects;
  const here = parseObjects(sample('host')).filter(({ metadata }) => metadata.name !== 'karmada-webhook');
  const { objects } = await (await karmada()).settle([...here, ...other]);
  assert.equal(
    objects.filter(({ metadata }) => metadata.namespace === 'two'),
    other,
  );
});

test("a flag that names the user's own file is refused, and not quietly replaced", async () => {
  const input = host('karmada-apiserver', (container, pod) => {
    container.command.push('--client-ca-file=/corp/clients.crt', '--oidc-ca-file=/corp/oidc.crt');
    mount(container, pod, { name: 'corp', configMap: { name: 'corp' } }, '/corp');
  });
  const project = await karmada();
  await assertRefused(() => project.render(input), 'has --client-ca-file in your own volume corp');
  podOf(input, 'karmada-apiserver').containers[0].command.splice(-2, 1);
  assert.is(flagValue(argv((await project.settle(input)).objects, 'karmada-apiserver'), 'oidc-ca-file'), '/corp/oidc.crt');

  const signers = host('kube-controller-manager', ({ command }) =>
    command.push('--cluster-signing-legacy-unknown-cert-file=/ca.crt'),
  );
  await assertRefused(() => project.render(signers), 'cannot stand beside');
});

test("a move never takes a Secret from under a workload of the user's", async () => {
  const project = await karmada({ layout: 'legacy' });
  const spec = { containers: [{ name: 'backup' }], volumes: [{ name: 'pki', secret: { secretName: 'karmada-cert' } }] };
  const input = [...parseObjects(sample('host')), { apiVersion: 'v1', kind: 'Pod', metadata: { name: 'backup' }, spec }];
  assert.not.match((await project.render(input)).messages, 'backup');
  project.spec.layout = 'split';
  const moving = await project.settle(input);
  assert.match(moving.messages, /Pod backup.*karmada-cert, whose old files leave/);
  await project.init();
  await assertRefused(() => project.render(moving.text), /Pod backup.*this render would prune/);
});

test('turning a move back in place warns, and the way that it names keeps both layouts', async () => {
  const project = await karmada({ layout: 'legacy' });
  project.spec.layout = 'split';
  const moving = await project.render(sample('host'));
  project.spec.layout = 'legacy';
  assert.match((await project.render(moving.text)).messages, 'If this turns a move back');
  project.spec.layout = 'split';
  await project.init();
  assert.not.match((await project.render(moving.text)).messages, 'turns a move back');
  project.spec.layout = 'legacy';
  const shapes = ({ objects }) =>
    ofKind(objects, 'Secret').map(({ metadata, type, data }) => [metadata.name, type, Object.keys(data)]);
  assert.equal(shapes(await project.settle(moving.text)), shapes(moving));
});

test('a webhook whose URL has another namespace is not left without a bundle in silence', async () => {
  const input = parseObjects(sample('karmada-api'));
  const [hook] = ofKind(input, 'ValidatingWebhookConfiguration')[0].webhooks;
  hook.clientConfig = { url: 'https://karmada-webhook.other.svc:443/validate' };
  assert.match((await (await karmada()).render(input)).messages, 'no certificate has the name karmada-webhook.other.svc');
});

test('the init that another edit demands does not end a move that was never applied', async () => {
  const project = await karmada({ layout: 'legacy' });
  Object.assign(project.spec, { layout: 'split', authorities: { mine: {} } });
  await assertRefused(() => project.render(), 'init --keep-keys');
  const hasOld = async () =>
    ofKind((await project.render()).objects, 'Secret').some(({ metadata }) => metadata.name === 'karmada-cert');
  assert.match(await project.init('keep'), 'stays in the output');
  assert.ok(await hasOld());
  assert.match(await project.init(), 'Ended the move');
  assert.not(await hasOld());
});

test("--keep-keys does not accept a state that changes a CA's subject", async () => {
  for (const commonName of ['other', undefined]) {
    const project = await karmada();
    project.spec.state.authorities.main.commonName = commonName;
    project.save(project.spec.state);
    await assertRefused(() => project.init('keep'), 'no longer gives main its subject');
  }
});

test("no component of the user's can take one of the shared identities", () =>
  assertRefused(
    () => karmada({ components: { legacy: { credentials: { karmada: { usage: 'client', authority: 'main' } } } } }),
    'choose another',
  ));

test.run();
