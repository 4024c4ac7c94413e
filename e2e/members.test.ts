// Upstream's agent, on the credential and roles that three renders of one layout give it.
import { withRig } from './rig/rig.ts';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { Api } from './rig/api.ts';
import { apiServerOnly, install } from './rig/karmada.ts';
import { eventually } from './rig/wait.ts';
import { KarmadaProject, outsideAddresses } from './support/karmada-project.ts';
import { secretFile } from './support/objects.ts';
import { karmadaObjects, upstreamObjects } from './support/upstream.ts';

const works = (member) => `/apis/work.karmada.io/v1alpha1/namespaces/karmada-es-${member}/works`;
const work = (member) => ({
  apiVersion: 'work.karmada.io/v1alpha1',
  kind: 'Work',
  metadata: { name: 'web', namespace: `karmada-es-${member}` },
  spec: {},
});

test("an agent reads its own Works and no other member's, until it leaves the list", () =>
  withRig({ only: [...apiServerOnly, 'karmada-agent'] }, async (rig) => {
    const karmada = { ...outsideAddresses.karmada, members: ['member1', 'member3'] };
    const project = new KarmadaProject('split', { ...outsideAddresses, karmada });
    const upstream = karmadaObjects('karmada-deploy');
    const { host, api } = project.renderClusters(upstream);
    const member = project.render(project.file, upstreamObjects('karmada-agent/karmada-agent.yaml'));
    assert.equal(
      member.map(({ metadata }) => metadata.name),
      ['karmada-agent-config', 'karmada-agent'],
    );

    await rig.expose('192.0.2.10', 'karmada-apiserver');
    const admin = await install(rig, { host, api }, project.adminKubeconfig());
    const crd = upstreamObjects('karmada-crds/crds.yaml').filter(({ spec }) => spec.names.kind === 'Work');
    await admin.apply([...crd, ...karmada.members.map(work)]);
    await rig.apply([...rig.objects, ...member]);
    assert.equal(
      (await rig.links()).map(({ detail }) => detail),
      ['system:karmada:agent:member3'],
    );

    const agent = Api.from(secretFile(member, 'karmada-agent-config', 'karmada.config'));
    assert.equal((await agent.whoAmI()).groups, ['system:karmada:agents', 'system:authenticated']);
    assert.is((await agent.get(works('member3'))).items[0].metadata.name, 'web');
    const status = async (path) => (await agent.send('GET', path)).status;
    const secrets = '/api/v1/namespaces/karmada-cluster/secrets';
    const denied = [works('member1'), '/apis/work.karmada.io/v1alpha1/works', secrets, `${secrets}/member1`];
    for (const path of denied) assert.is(await status(path), 403, path);
    assert.is(await status(`${secrets}/member3`), 404);

    project.set(project.file, ['spec', 'karmada', 'members'], ['member1']);
    const remaining = project.render(project.file, api);
    const pruned = api.filter(
      (old) => old.kind !== 'Namespace' && !remaining.some(({ metadata }) => metadata.name === old.metadata.name),
    );
    assert.is(pruned.length, 6);
    for (const object of pruned) await admin.call('DELETE', await admin.pathOf(object));
    await eventually(async () => assert.is(await status(works('member3')), 403), 10);
  }));

test.run();
