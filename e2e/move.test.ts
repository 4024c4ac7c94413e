// A control plane on derived keys changes its layout while it runs.
import { withRig } from './rig/rig.ts';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { LiveCluster } from './rig/live-cluster.ts';
import { KarmadaProject, outsideAddresses } from './support/karmada-project.ts';
import { ofKind } from './support/objects.ts';
import { karmadaObjects } from './support/upstream.ts';

const secretNames = ({ host }) =>
  ofKind(host, 'Secret')
    .map(({ metadata }) => metadata.name)
    .sort();

for (const [from, to, algorithm, folder] of [
  ['legacy', 'split', 'ECDSA-P256', 'karmada-legacy'],
  ['split', 'legacy', 'RSA-2048', 'karmada-deploy'],
]) {
  test(`${from} moves to ${to} with ${algorithm}, and old pods that crash meanwhile come back`, () =>
    withRig({}, async (rig) => {
      const settings = { ...outsideAddresses, keys: { algorithm } };
      const project = new KarmadaProject(from, settings);
      const render = () => project.renderClusters(karmadaObjects(folder));
      const cluster = await LiveCluster.start(rig, render(), project.adminKubeconfig());

      project.set(project.file, ['spec', 'layout'], to);
      assert.is((await cluster.sync('the move', render(), { crash: true, reverse: to === 'legacy' })).length, rig.pods.length);

      project.certplan('init', project.file);
      assert.equal(await cluster.sync('the end of the move', render()), []);
      assert.equal(secretNames(render()), secretNames(new KarmadaProject(to, settings).renderClusters(karmadaObjects(folder))));
    }));
}

test.run();
