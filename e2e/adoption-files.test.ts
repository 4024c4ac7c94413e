// Control planes on CAs that were imported from PEM files.
import { withRig } from './rig/rig.ts';
import { createPublicKey, verify, X509Certificate } from 'node:crypto';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { Api } from './rig/api.ts';
import { send } from './rig/http.ts';
import { assertLinks, clientByCsr, install, newTokens } from './rig/karmada.ts';
import { apiServerUrl } from './support/installations.ts';
import { KarmadaProject, outsideAddresses } from './support/karmada-project.ts';
import { secretFile } from './support/objects.ts';
import { kubeconfigFor, newAuthority, newLeaf } from './support/openssl.ts';
import { karmadaObjects } from './support/upstream.ts';

test("kubeadm's CAs, token key and names are adopted, and its own certificates still open each door", () =>
  withRig({}, async (rig) => {
    const project = new KarmadaProject('split', outsideAddresses);
    const pair = (name) => ({ cert: project.read(`pki/${name}.crt`), key: project.read(`pki/${name}.key`) });
    project.run('kubeadm', [
      ...['init', 'phase', 'certs', 'all', '--cert-dir', project.path('pki'), '--kubernetes-version', '1.34.3'],
      ...['--apiserver-advertise-address', '192.0.2.10', '--apiserver-cert-extra-sans', 'api.example.com'],
    ]);
    project.certplan('import', project.file, '--from', 'pki');

    const kubeconfig = project.adminKubeconfig();
    const admin = await install(rig, project.renderClusters(karmadaObjects('karmada-deploy')), kubeconfig);
    await rig.expose('api.example.com', 'karmada-apiserver');
    const ca = project.read('pki/ca.crt');
    const kubeadmClient = new Api({ server: 'https://api.example.com:5443', ca, ...pair('apiserver-kubelet-client') });
    assert.is((await kubeadmClient.whoAmI()).username, 'kube-apiserver-kubelet-client');

    const etcd = 'https://etcd-client.karmada-system.svc.cluster.local:2379/version';
    assert.is((await send(etcd, { ca: project.read('pki/etcd/ca.crt'), ...pair('apiserver-etcd-client') })).status, 200);
    const aggregated = 'https://karmada-search.karmada-system.svc/apis/search.karmada.io/v1alpha1/probe';
    assert.is((await send(aggregated, { ca, ...pair('front-proxy-client') })).body.proxy, 'front-proxy-client');

    for (const token of await newTokens(admin, 'robot')) {
      const [header, claims, signature] = token.split('.');
      const key = createPublicKey(project.read('pki/sa.pub'));
      assert.ok(verify('sha256', Buffer.from(`${header}.${claims}`), key, Buffer.from(signature, 'base64url')));
    }
    await assertLinks(rig);
  }));

for (const [layout, keyForm, [secretName, certFile]] of [
  ['split', 'ec-sec1', ['karmada-apiserver-cert', 'tls.crt']],
  ['legacy', 'rsa-pkcs1', ['karmada-cert', 'apiserver.crt']],
]) {
  test(`${layout} runs under an intermediate CA with a ${keyForm} key, for clients that trust only the root`, () =>
    withRig({}, async (rig) => {
      const root = newAuthority('Example Root');
      const intermediate = newAuthority('Example Karmada', { issuer: root, groups: ['Example'], days: 200, keyForm });
      const project = new KarmadaProject(layout, outsideAddresses);
      const files = [project.write('chain.crt', intermediate.cert + root.cert), project.write('issuing.key', intermediate.key)];
      project.certplan('import', project.file, '--authority', 'main', ...files.flatMap((file) => ['--from', file]));

      const clusters = project.renderClusters(karmadaObjects('karmada-deploy'));
      const served = secretFile(clusters.host, secretName, certFile);
      assert.ok(served.endsWith(intermediate.cert));
      assert.is(secretFile(clusters.host, secretName, 'ca.crt'), root.cert);
      assert.ok(Date.parse(new X509Certificate(served).validTo) <= Date.parse(new X509Certificate(intermediate.cert).validTo));

      const admin = await install(rig, clusters, project.adminKubeconfig());
      const employee = newLeaf(intermediate, 'employee');
      const outsider = Api.from(kubeconfigFor(apiServerUrl, root.cert, { ...employee, cert: employee.cert + intermediate.cert }));
      assert.is((await outsider.whoAmI()).username, 'employee');
      assert.is((await (await clientByCsr(admin, 'requester')).whoAmI()).username, 'requester');
      await assertLinks(rig);
    }));
}

test.run();
