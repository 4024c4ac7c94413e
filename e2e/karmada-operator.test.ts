// The operator is not run. Its part is played here: v1.11's manifests name the same files with the same flags.
import { withRig } from './rig/rig.ts';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { apiServerOnly, clientByCsr, install, newTokens } from './rig/karmada.ts';
import { apiServerUrl } from './support/installations.ts';
import { KarmadaProject } from './support/karmada-project.ts';
import { filesOf, find, secret } from './support/objects.ts';
import { kubeconfigFor, newLeaf } from './support/openssl.ts';
import { karmadaNamespace, karmadaObjects, upstreamObjects } from './support/upstream.ts';

/** Upstream's sample, with the node's address that its NodePort needs. */
function sample() {
  const [karmada] = upstreamObjects('karmada-operator/karmada.yaml');
  karmada.metadata.namespace = karmadaNamespace;
  karmada.spec.components.karmadaAPIServer.certSANs = ['192.0.2.10'];
  karmada.spec.components.etcd.local.serverCertSANs = [`etcd-client.${karmadaNamespace}.svc.cluster.local`];
  return karmada;
}

test("real servers run on the operator's Secret, and accept our Karmada under its CRD", () =>
  withRig({ only: [...apiServerOnly, 'karmada-kube-controller-manager'] }, async (rig) => {
    const project = new KarmadaProject('legacy');
    const local = project.render(project.file, [sample()]);
    const files = filesOf(find(local, 'Secret', 'karmada-demo-cert'));
    const signed = newLeaf({ cert: files['ca.crt'], key: files['ca.key'] }, 'system:admin', { groups: ['system:masters'] });
    const kubeconfig = kubeconfigFor(apiServerUrl, files['ca.crt'], signed);
    const secrets = [
      secret(karmadaNamespace, 'karmada-cert-secret', files),
      secret(karmadaNamespace, 'kubeconfig', { kubeconfig }),
    ];
    const admin = await install(rig, { host: [...karmadaObjects('karmada-legacy').host, ...secrets], api: [] }, kubeconfig);
    for (const token of await newTokens(admin, 'robot'))
      assert.is((await admin.withToken(token).whoAmI()).username, 'system:serviceaccount:default:robot');
    assert.is((await (await clientByCsr(admin, 'agent')).whoAmI()).username, 'agent');

    const namespace = { apiVersion: 'v1', kind: 'Namespace', metadata: { name: karmadaNamespace } };
    await admin.apply([namespace, ...upstreamObjects('karmada-operator/crd.yaml'), ...local]);

    const external = { endpoints: ['https://etcd.example.com:2379'], secretRef: { name: 'etcd-client' } };
    const onExternal = new KarmadaProject('legacy', { karmada: { etcd: { external: { ...external, keyPrefix: '/demo' } } } });
    const bare = { ...sample(), metadata: { name: 'bare', namespace: karmadaNamespace }, spec: {} };
    const rendered = onExternal.render(onExternal.file, [bare]);
    await admin.apply(rendered);
    const { components } = (await admin.get(await admin.pathOf(bare))).spec;
    assert.equal(components.etcd, { external: { ...external, secretRef: { name: 'etcd-client', namespace: karmadaNamespace } } });
    assert.equal(components.karmadaAPIServer.extraArgs, { 'etcd-prefix': '/demo' });
    await admin.apply(project.render(project.file, [bare]), { dryRun: true });
  }));

test.run();
