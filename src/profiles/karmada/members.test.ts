import { X509Certificate } from 'node:crypto';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { parse } from 'yaml';
import { assertRefused, certificateIn, find, ofKind, parseObjects, secretFile } from '../../testing/project.ts';
import { sample } from '../../testing/sample.ts';
import { containerOf, example, exampleProject, hooks, namesIn, serving, templateOf, workload } from '../../testing/workloads.ts';

const agent = example('members/manifests.yaml');
const fleet = (spec = {}) => exampleProject('members/layout.yaml', spec);
const kubeconfigIn = (objects) => parse(secretFile(objects, 'karmada-agent-config', 'karmada.config'));
const userIn = (objects) => new X509Certificate(atob(kubeconfigIn(objects).users[0].user['client-certificate-data']));

for (const layout of ['legacy', 'split']) {
  test(`in ${layout}, a member gets its agent's kubeconfig and nothing else`, async () => {
    const project = await fleet({ layout });
    const { objects } = await project.settle(agent);
    const config = kubeconfigIn(objects);
    assert.equal(
      objects.map(({ kind }) => kind),
      ['Secret', 'Deployment'],
    );
    assert.is(userIn(objects).subject, 'O=system:karmada:agents\nCN=system:karmada:agent:east');
    assert.equal(
      [config.contexts[0].name, config.clusters[0].cluster.server],
      ['control-plane', 'https://karmada.example.com:5443'],
    );
    assert.is(containerOf(objects).command.at(-1), '--karmada-kubeconfig=/etc/karmada/config/karmada.config');

    const host = (await project.settle(sample('host'))).objects;
    const server =
      layout === 'split' ? certificateIn(host, 'karmada-apiserver-cert') : certificateIn(host, 'karmada-cert', 'apiserver.crt');
    assert.ok(server.checkHost('karmada.example.com'));
    assert.not(namesIn(host, 'Secret').includes('karmada-agent-config'));
    assert.equal(namesIn(host, 'ClusterRole'), []);
  });
}

test('each member has a key of its own, which the list does not affect', async () => {
  const project = await fleet();
  const keyOf = async (input) => userIn((await project.render(input)).objects).fingerprint256;
  const east = await keyOf(agent);
  assert.is.not(await keyOf(agent.replace('=east', '=west')), east);
  project.spec.karmada.members = ['north', 'east'];
  assert.is(await keyOf(agent), east);
});

test('an agent that karmadactl register installed, in a namespace of its own, is rewired', async () => {
  const container = {
    name: 'agent',
    args: ['--karmada-kubeconfig=/etc/kubeconfig/karmada-kubeconfig', '--cluster-name', '$(NAME)'],
    env: [{ name: 'NAME', value: 'west' }],
    volumeMounts: [{ name: 'kubeconfig', mountPath: '/etc/kubeconfig' }],
  };
  const input = workload('agent', container, { volumes: [{ name: 'kubeconfig', secret: { secretName: 'karmada-kubeconfig' } }] });
  input.metadata.namespace = 'edge';
  const { objects } = await (await fleet()).settle([input]);
  assert.match(userIn(objects).subject, 'agent:west');
  assert.is(find(objects, 'Secret', 'karmada-agent-config').metadata.namespace, 'edge');
  assert.equal(templateOf(objects).spec.volumes, [{ name: 'karmada-config', secret: { secretName: 'karmada-agent-config' } }]);
});

test('an agent can take its certificate from cert-manager', async () => {
  const { objects } = await (await fleet({ provider: { certManager: { issuerRef: { name: 'karmada' } } } })).settle(agent);
  assert.is(find(objects, 'Certificate', 'karmada-agent-api-client-cert').spec.commonName, 'system:karmada:agent:east');
  assert.is(kubeconfigIn(objects).users[0].user['client-key'], '/etc/karmada/pki/api-client/tls.key');
});

test('an agent that cannot be served is refused', async () => {
  const project = await fleet();
  await assertRefused(() => project.render(agent.replace('=east', '=south')), 'south', 'spec.karmada.members');
  await assertRefused(() => project.render(agent.replace('=east', '=$(NAME)')), 'only the cluster knows');
  await assertRefused(() => project.render(agent.replace('cluster-name', 'v')), 'no --cluster-name');
  await assertRefused(
    () => project.render(`${agent}---\n${agent.replace('=east', '=west').replace('{name: karmada-agent', '{name: second')}`),
    'render each cluster apart',
  );
  delete project.spec.karmada.endpoint;
  await assertRefused(() => project.render(agent), 'spec.karmada.endpoint');
  await assertRefused(() => fleet({ karmada: { members: ['m'.repeat(44)] } }), 'members[0]', '64');
});

test("what is left of a member's render, or of the API's, never draws the control plane's keys", async () => {
  const project = await fleet();
  for (const input of [agent, sample('karmada-api')]) {
    const left = (await project.render(input)).objects.filter(({ metadata }) => metadata.annotations?.['certplan.dev/made-by']);
    await assertRefused(() => project.render(left), 'nothing in the input matches');
  }
  assert.ok(namesIn((await project.settle()).objects, 'Secret').includes('karmada-apiserver-cert'));
});

const registrations = {
  'its caBundles': sample('karmada-api'),
  'its Namespace': 'apiVersion: v1\nkind: Namespace\nmetadata: {name: karmada-cluster}\n',
};
for (const [sign, input] of Object.entries(registrations)) {
  test(`the Karmada API, known by ${sign}, gets each agent's roles until it leaves the list`, async () => {
    const project = await fleet();
    const { objects, text } = await project.settle(input);
    assert.equal(namesIn(objects, 'Secret'), []);
    assert.equal(namesIn(objects, 'Namespace').sort(), ['karmada-cluster', 'karmada-es-east', 'karmada-es-west']);
    const binding = find(objects, 'RoleBinding', 'system:karmada:east:agent-work');
    assert.equal([binding.metadata.namespace, binding.subjects[0].name], ['karmada-es-east', 'system:karmada:agent:east']);
    assert.is(ofKind(objects, 'Role', 'RoleBinding', 'ClusterRole', 'ClusterRoleBinding').length, 12);

    project.spec.karmada.members = ['east'];
    const fewer = await project.settle(text);
    assert.not.match(fewer.text, 'west');
    assert.equal(fewer.objects, (await project.settle(input)).objects);
    project.spec.karmada.members = [];
    assert.is((await project.settle(text)).objects.length, parseObjects(input).length);
  });
}

test("a webhook of the user's own does not draw the roles into its cluster", async () => {
  const project = await fleet(serving({ authority: 'main' }));
  const { objects } = await project.settle([workload('api'), hooks([{ url: 'https://api.karmada-system.svc' }])]);
  assert.equal(
    objects.map(({ kind }) => kind),
    ['Secret', 'Deployment', 'ValidatingWebhookConfiguration'],
  );
});

test.run();
