// Control planes that started on keys that certplan did not make are taken over while they run.
import { withRig } from './rig/rig.ts';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { Api } from './rig/api.ts';
import { apiServerOnly } from './rig/karmada.ts';
import { LiveCluster } from './rig/live-cluster.ts';
import { addedHosts, deployScript, karmadactlInit, oldDeployScript } from './support/installations.ts';
import { KarmadaProject } from './support/karmada-project.ts';
import { toDump } from './support/objects.ts';

const jsonDump = (items) => JSON.stringify({ apiVersion: 'v1', items, kind: 'List' }, null, 4);

for (const [installer, make, dump, algorithm, [installed, other]] of [
  ['karmadactl init', karmadactlInit, toDump, 'RSA-2048', ['legacy', 'split']],
  ["v1.11's deploy script", oldDeployScript, jsonDump, 'ECDSA-P256', ['legacy', 'split']],
  ["today's deploy script", deployScript, toDump, 'ECDSA-P256', ['split', 'legacy']],
]) {
  test(`what ${installer} made is adopted, moved to ${other} and back, with ${algorithm} leaves`, () =>
    withRig({}, async (rig) => {
      const { manifests, live, secrets, adminKubeconfig } = make();
      const cluster = await LiveCluster.start(rig, live, adminKubeconfig, secrets);
      const project = new KarmadaProject(installed, { keys: { algorithm } });
      const commit = (step, options) => cluster.sync(step, project.renderClusters(manifests), options);
      const finish = async (step) => {
        project.certplan('init', project.file);
        assert.equal(await commit(`the end of ${step}`), []);
      };

      const { items } = await cluster.admin.get('/api/v1/namespaces/karmada-system/secrets');
      const stored = items.map((item) => ({ apiVersion: 'v1', kind: 'Secret', ...item }));
      project.run('certplan', ['import', project.file, '--from', '-'], { input: dump(stored) });
      assert.not.match(project.read(project.file), 'PRIVATE KEY');

      const everyPod = rig.pods.length;
      assert.is((await commit('the adoption', { crash: true })).length, everyPod);
      cluster.deleteUnmanagedSecrets();
      await finish('the adoption');

      project.set(project.file, ['spec', 'layout'], other);
      assert.is((await commit(`the move to ${other}`, { reverse: true })).length, everyPod);
      await finish(`the move to ${other}`);

      project.set(project.file, ['spec', 'layout'], installed);
      assert.is((await commit('the move back')).length, everyPod);
      await finish('the move back');

      for (const host of addedHosts) {
        await rig.expose(host, 'karmada-apiserver');
        const outsider = new Api({ ...cluster.admin.connection, server: `https://${host}:5443` });
        assert.is((await outsider.whoAmI()).username, 'system:admin');
      }
    }));
}

test('an adoption and the move to split can be one commit', () =>
  withRig(
    { only: [...apiServerOnly, 'karmada-kube-controller-manager', 'karmada-webhook', 'karmada-aggregated-apiserver'] },
    async (rig) => {
      const { manifests, live, secrets, adminKubeconfig } = oldDeployScript();
      const cluster = await LiveCluster.start(rig, live, adminKubeconfig, secrets);
      const project = new KarmadaProject('split');
      project.certplan('import', project.file, '--from', project.write('dump.yaml', toDump(secrets)));
      assert.is((await cluster.sync('the adoption', project.renderClusters(manifests))).length, rig.pods.length);

      project.certplan('init', project.file);
      cluster.deleteUnmanagedSecrets();
      assert.equal(await cluster.sync('the end of the move', project.renderClusters(manifests)), []);
    },
  ));

test.run();
