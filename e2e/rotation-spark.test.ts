// Renewals, rotations and rollbacks of Spark Operator's webhook, while a real API server sends it applications.
import { sparkChart, sparkHost, sparkNamespace, withSpark } from './rig/spark.ts';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { orders, withDrill } from './rig/drill.ts';
import { send } from './rig/http.ts';
import { eventually } from './rig/wait.ts';
import { secretFile } from './support/objects.ts';
import { Workspace } from './support/workspace.ts';

const file = 'layout.yaml';

for (const [mode, share] of [
  ['secret', 1],
  ['filesystem', 0.5],
]) {
  test(`mode ${mode}: renewed by the clock, then rotated with a rollback from each stage`, () =>
    withSpark(async ({ cluster, admit, upgrade }) => {
      const work = new Workspace();
      work.env.CERTPLAN_NOW = new Date(Date.now() - 250 * 86_400_000).toISOString();
      work.certplan('init', file, '--profile', 'spark-operator', '--namespace', sparkNamespace);
      work.set(file, ['spec', 'sparkOperator', 'mode'], mode);
      if (mode === 'filesystem') upgrade();
      const render = () => work.render(file, sparkChart());
      const trustNow = () => secretFile(render(), 'spark-operator-webhook-certs', 'ca.crt');
      const verifies = (ca) =>
        send(`https://${sparkHost}:9443/`, { ca }).then(
          () => true,
          () => false,
        );
      const old = trustNow();
      await cluster.sync(render());
      await eventually(admit);

      const installation = { apply: () => cluster.sync(render()), api: () => cluster.admin, probes: [admit] };
      await withDrill(cluster.rig, work, file, installation, async (drill) => {
        work.env.CERTPLAN_NOW = undefined;
        assert.is((await drill.rollOut('the renewal', orders.serversFirst)).length, mode === 'secret' ? 2 : 0);
        assert.ok(await verifies(old));
        await drill.rotateWithRollbacks(share);
      });
      assert.equal([await verifies(old), await verifies(trustNow())], [false, true]);
    }));
}

test.run();
