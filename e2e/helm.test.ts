// Real Helm 3 and 4 with certplan as the post-renderer.
import { withRig } from './rig/rig.ts';
import { readFileSync } from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { smallApp, smallLayout } from '../src/testing/small-app.ts';
import { apiServerOnly, install } from './rig/karmada.ts';
import { postRender, writeChart } from './support/charts.ts';
import { KarmadaProject } from './support/karmada-project.ts';
import { find, ofKind, parseObjects, toYaml } from './support/objects.ts';
import { karmadaObjects, upstreamPath } from './support/upstream.ts';
import { Workspace } from './support/workspace.ts';

for (const version of [3, 4] as const) {
  test(`Helm ${version} renders a chart, hook and all, whose wiring passes the check`, () => {
    const user = new Workspace();
    user.write('certplan.yaml', smallLayout());
    user.certplan('init', 'certplan.yaml');
    writeChart(user, 'chart', toYaml(smallApp));
    user.write(
      'chart/templates/hook.yaml',
      'apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {{ .Release.Name }}-hook\n  annotations: {helm.sh/hook: pre-install}\n',
    );
    const { status, stdout, stderr } = postRender(user, version);
    assert.is(status, 0, stderr);
    const objects = parseObjects(stdout);
    assert.equal(ofKind(objects, 'Secret'), ofKind(user.render('certplan.yaml', smallApp), 'Secret'));
    assert.is(find(objects, 'Deployment', 'api').spec.template.spec.volumes[0].secret.secretName, 'api-cert');
    find(objects, 'ConfigMap', 'app-hook');
    user.run('certplan', ['check', '-'], { input: stdout });
  });

  test(`Helm ${version} shows why Karmada's own chart is refused, and prints none of it`, () => {
    const user = new Workspace();
    user.certplan('init', 'certplan.yaml', '--profile', 'karmada');
    writeChart(user, 'chart', readFileSync(upstreamPath('karmada-helm/rendered.yaml'), 'utf8'));
    const { status, stdout, stderr } = postRender(user, version);
    assert.is(status, 1);
    assert.is(stdout, '');
    assert.match(stderr, "comes from Karmada's Helm chart", stderr);
  });
}

test('both install into a real API server, and an upgrade renews', async () => {
  const cluster = new KarmadaProject('split');
  await withRig({ only: apiServerOnly }, async (rig) => {
    const host = cluster.render(cluster.file, karmadaObjects('karmada-deploy').host);
    const admin = await install(rig, { host, api: [] }, cluster.adminKubeconfig());
    for (const version of [3, 4] as const) {
      const user = new Workspace();
      user.env.KUBECONFIG = user.write('kubeconfig', cluster.adminKubeconfig());
      user.write('certplan.yaml', smallLayout());
      user.certplan('init', 'certplan.yaml');
      writeChart(user, 'chart', toYaml(smallApp));
      const upgrade = async () => {
        const { status, stderr } = postRender(user, version, 'upgrade --install --create-namespace');
        assert.is(status, 0, stderr);
        const { data } = await admin.get('/api/v1/namespaces/apps/secrets/api-cert');
        assert.equal(data, find(user.render('certplan.yaml', smallApp), 'Secret', 'api-cert').data);
        return data;
      };
      const installed = await upgrade();
      user.certplan('renew', 'certplan.yaml');
      assert.not.equal(await upgrade(), installed);
      user.run('helm', ['uninstall', 'app', '--namespace', 'apps']);
    }
  });
});

test.run();
