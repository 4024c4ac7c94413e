// The rig itself, on upstream's manifests and PKIs that openssl made: it must pass what is sound and notice what is not.
import { withRig } from './rig.ts';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { deployScript, oldDeployScript, pairFiles } from '../support/installations.ts';
import { base64, find, parseObjects, secret, toDump } from '../support/objects.ts';
import { newAuthority, newLeaf } from '../support/openssl.ts';
import { withEtcdMembers } from '../support/upstream.ts';
import { send } from './http.ts';
import { admit, askAggregated, assertLinks, clientByCsr, install, newTokens } from './karmada.ts';

const failure = (promise) => promise.then(() => 'no failure', String);

test("today's deploy script runs, with three etcd members and two API servers that restart under a client", () =>
  withRig({ replicas: { 'karmada-apiserver': 2 } }, async (rig) => {
    const { live, adminKubeconfig } = deployScript();
    const host = withEtcdMembers(live.host, 3);
    const admin = await install(rig, { ...live, host }, adminKubeconfig);
    assert.equal(await askAggregated(admin), {
      servedBy: 'karmada-aggregated-apiserver-0',
      proxy: 'front-proxy-client',
      user: 'system:admin',
    });
    assert.is((await (await clientByCsr(admin, 'dana')).whoAmI()).username, 'dana');
    const [, token] = await newTokens(admin, 'robot');
    assert.ok((await rig.links()).some(({ detail }) => detail === 'system:karmada:karmada-scheduler-grpc'));

    const changed = structuredClone(rig.objects);
    find(changed, 'Deployment', 'karmada-apiserver').spec.template.metadata.annotations = { round: '2' };
    find(changed, 'StatefulSet', 'etcd').spec.template.metadata.annotations = { round: '2' };
    await rig.apply(changed);
    assert.equal(rig.stale(), ['etcd-0', 'etcd-1', 'etcd-2', 'karmada-apiserver-0', 'karmada-apiserver-1']);
    assert.is(find(parseObjects(toDump(rig.podObjects())), 'Pod', 'etcd-1').metadata.annotations, undefined);
    await rig.rollOut(async (name) => {
      assert.is((await admin.withToken(token).whoAmI()).username, 'system:serviceaccount:default:robot');
      await admit(admin);
      await assertLinks(rig, `after ${name}`);
    });
    assert.equal(rig.stale(), []);
    assert.equal(find(rig.podObjects(), 'Pod', 'etcd-1').metadata.annotations, { round: '2' });
  }));

test("v1.11's deploy script runs, and a foreign certificate in it is noticed", () =>
  withRig({}, async (rig) => {
    const { live, adminKubeconfig } = oldDeployScript();
    const admin = await install(rig, live, adminKubeconfig);
    const probe = await rig.exec('etcd-0', rig.pod('etcd-0').container.livenessProbe.exec.command);
    assert.match(probe.stdout, '/registry/namespaces/default', probe.stderr);
    await assertLinks(rig);

    const broken = structuredClone(rig.objects);
    const foreign = newLeaf(newAuthority('other'), 'foreign');
    Object.assign(find(broken, 'Secret', 'karmada-cert-secret').data, {
      'etcd-client.crt': base64(foreign.cert),
      'etcd-client.key': base64(foreign.key),
    });
    find(broken, 'Secret', 'kubeconfig').data.kubeconfig = base64('replaced');
    await rig.apply(broken);
    assert.equal(rig.stale(), []);
    const failing = (await rig.links()).filter(({ outcome }) => outcome !== 'ok').map(({ pod }) => pod);
    assert.equal(failing, ['karmada-aggregated-apiserver-0', 'karmada-search-0']);
    assert.ok(rig.refusals().some((line) => line.startsWith('etcd-0')));
    assert.match(await failure(rig.restart('karmada-search-0')), 'karmada-search-0 exited');
    assert.is((await admin.whoAmI()).username, 'system:admin');
  }));

test('a stand-in of your own sees its volumes as the kubelet gives them', () =>
  withRig({ standIns: { app: { source: new URL('stand-ins/file-server.ts', import.meta.url) } } }, async (rig) => {
    const ca = newAuthority('ca', { keyForm: 'ec-pkcs8' });
    const tls = secret(
      'default',
      'tls',
      pairFiles({ tls: newLeaf(ca, 'app', { hosts: ['app.default.svc', '192.0.2.7'], keyForm: 'ec-sec1' }) }),
    );
    const volumes = [
      { name: 'tls', secret: { secretName: 'tls', defaultMode: 0o400 } },
      { name: 'some', projected: { sources: [{ secret: { name: 'notes', items: [{ key: 'a', path: 'deep/a' }] } }] } },
      { name: 'all', secret: { secretName: 'notes' } },
      { name: 'platform', csi: { driver: 'example' } },
    ];
    const volumeMounts = [
      { name: 'tls', mountPath: '/etc/app/tls' },
      { name: 'some', mountPath: '/etc/app' },
      { name: 'all', mountPath: '/frozen', subPath: 'a' },
      { name: 'platform', mountPath: '/var/run/platform' },
    ];
    const env = [{ name: 'DIR', value: '/etc/app/tls' }];
    const containers = [
      { name: 'sidecar' },
      { name: 'app', args: ['--cert-dir=$(DIR)'], env, volumeMounts, ports: [{ name: 'https', containerPort: 8443 }] },
    ];
    const objects = (notes, securityContext = { runAsUser: 1000, fsGroup: 2000 }) => [
      tls,
      secret('default', 'notes', notes),
      {
        apiVersion: 'v1',
        kind: 'Pod',
        metadata: { name: 'app', labels: { app: 'app' } },
        spec: { securityContext, containers, volumes },
      },
      {
        apiVersion: 'v1',
        kind: 'Service',
        metadata: { name: 'app' },
        spec: { selector: { app: 'app' }, ports: [{ port: 443, targetPort: 'https' }] },
      },
    ];
    const read = async (...paths) =>
      Promise.all(paths.map(async (path) => (await send(`https://app.default.svc${path}`, { ca: ca.cert })).body.text));

    rig.deliver('platform', { c: 'one' });
    await rig.apply(objects({ a: 'one', b: 'one' }));
    assert.equal(await read('/etc/app/deep/a', '/etc/app/b', '/frozen', '/var/run/platform/c'), ['one', undefined, 'one', 'one']);
    rig.deliver('platform', { c: 'two' });
    await rig.apply(objects({ a: 'two' }));
    assert.equal(await read('/etc/app/deep/a', '/frozen', '/var/run/platform/c'), ['two', 'one', 'two']);
    assert.is(rig.pod('app-0').files()['/etc/app/deep/a'], 'two');
    await rig.expose('192.0.2.7', 'app');
    assert.is((await send('https://192.0.2.7/frozen', { ca: ca.cert })).body.text, 'one');

    await rig.apply(objects({ b: 'three' }));
    assert.equal(rig.mountFailures, ['app-0: volume some: Secret notes has no key a']);
    assert.equal(await read('/etc/app/deep/a'), ['two']);
    await rig.apply(objects({ a: 'four' }, { runAsUser: 1000 }));
    assert.match(await failure(rig.restart('app-0')), 'EACCES');
  }));

test.run();
