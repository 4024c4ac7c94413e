// Judges rendered Karmada manifests with openssl and Kubernetes' own client, and with nothing of certplan's.
import { KubeConfig } from '@kubernetes/client-node';
import { isIP } from 'node:net';
import { posix } from 'node:path';
import * as assert from 'uvu/assert';
import { parse } from 'yaml';
import { tempFolder, writeFile } from './folders.ts';
import { type KubeObject, filesOf, find, flagValue, ofKind } from './objects.ts';
import { publicKeyOf } from './openssl.ts';
import { attempt, run } from './tools.ts';

export interface Container {
  name: string;
  argv: string[];
  /** Every string that could name a file. */
  text: string;
  files: Map<string, string>;
  /** The file that a flag names, or one in the folder that it names. */
  file(flag: string, inFolder?: string): string;
}

/** What each container would see of the Secrets among the objects. */
export function containersIn(objects: KubeObject[]): Container[] {
  return ofKind(objects, 'Deployment', 'StatefulSet').flatMap(({ spec: { template } }) =>
    template.spec.containers.map(({ volumeMounts, ...container }) => {
      const files = new Map<string, string>();
      for (const { name, mountPath, subPath } of volumeMounts) {
        const { secret } = template.spec.volumes.find((volume) => volume.name === name);
        const data = secret ? filesOf(find(objects, 'Secret', secret.secretName)) : {};
        for (const { key, path } of secret?.items ?? Object.keys(data).map((each) => ({ key: each, path: each }))) {
          assert.ok(data[key], `${secret.secretName} has no ${key}`);
          if (!subPath || subPath === path) files.set(subPath ? mountPath : posix.join(mountPath, path), data[key]!);
        }
      }
      const argv = [...container.command, ...(container.args ?? [])];
      const file = (flag: string, inFolder = ''): string => {
        const text = files.get(posix.join(flagValue(argv, flag) ?? '', inFolder));
        assert.ok(text, `--${flag} of ${container.name} has no file`);
        return text!;
      };
      return { name: container.name, argv, text: JSON.stringify(container), files, file };
    }),
  );
}

export function verifies(cert: string, trust: string, purpose: 'sslserver' | 'sslclient', host?: string): boolean {
  const ca = writeFile(tempFolder('verify'), 'ca.crt', trust);
  const name = host ? [isIP(host) ? '-verify_ip' : '-verify_hostname', host] : [];
  const only = ['-no-CApath', '-no-CAstore', '-CAfile', ca];
  return attempt('openssl', ['verify', '-x509_strict', ...only, '-purpose', purpose, ...name], { input: cert }).status === 0;
}

export const subjectOf = (cert: string): string => run('openssl', ['x509', '-noout', '-subject'], { input: cert });

function assertPair(cert: string, key: string, what: string): void {
  assert.is(
    run('openssl', ['x509', '-noout', '-pubkey'], { input: cert }),
    publicKeyOf(key),
    `${what}: the key is not the certificate's`,
  );
}

const PAIRS: Record<string, [string, string]> = {
  etcd: ['cert-file', 'key-file'],
  'karmada-scheduler-estimator': ['grpc-auth-cert-file', 'grpc-auth-key-file'],
};

export function servingCertificate({ name, argv, file }: Container): string {
  const [certFlag, keyFlag] = PAIRS[name] ?? ['tls-cert-file', 'tls-private-key-file'];
  const [cert, key] = flagValue(argv, 'cert-dir')
    ? [file('cert-dir', 'tls.crt'), file('cert-dir', 'tls.key')]
    : [file(certFlag), file(keyFlag)];
  assertPair(cert, key, name);
  return cert;
}

/** Each caBundle among the objects, with the host that it is for. */
export function bundlesIn(objects: KubeObject[]): { host: string; bundle: string }[] {
  const configs = objects.flatMap((object) => {
    if (object.kind === 'APIService') return [object.spec];
    if (object.metadata?.name === 'cluster-info') {
      const { cluster } = parse(object.data.kubeconfig).clusters[0];
      return [{ url: cluster.server, caBundle: cluster['certificate-authority-data'] }];
    }
    return object.webhooks?.map((hook) => hook.clientConfig) ?? object.spec?.conversion?.webhook?.clientConfig ?? [];
  });
  return configs.map(({ url, service, caBundle }) => ({
    host: url ? new URL(url).hostname : `${service.name}.${service.namespace}.svc`,
    bundle: atob(caBundle ?? ''),
  }));
}

/** Upstream's manifests dial these two by address. */
const AT_ADDRESS: Record<string, string> = {
  '192.0.2.10': 'karmada-apiserver',
  '192.0.2.20': 'karmada-interpreter-webhook-example',
};

/** Asserts that every path has its file and every handshake would succeed, and returns how many links were judged. */
export function assertWired(objects: KubeObject[]): number {
  const containers = containersIn(objects);
  const named = (name: string): Container => containers.find((container) => container.name === name)!;
  const [api, etcd, estimator, controllers] = [
    'karmada-apiserver',
    'etcd',
    'karmada-scheduler-estimator',
    'kube-controller-manager',
  ].map(named);
  let links = 0;
  const dials = (server: Container, host: string, trust: string): void => {
    assert.ok(verifies(servingCertificate(server), trust, 'sslserver', host), `${server.name} does not verify as ${host}`);
    links++;
  };
  const presents = (cert: string, key: string, trust: string, what: string): void => {
    assertPair(cert, key, what);
    assert.ok(verifies(cert, trust, 'sslclient'), `${what} is not accepted`);
  };

  for (const { name, argv, text, files, file } of containers) {
    for (const path of text.match(/\/(etc\/|var\/serving-cert)[\w./-]*/g) ?? []) {
      assert.ok(
        [...files.keys()].some((each) => each === path || posix.dirname(each) === path),
        `${name}: nothing is at ${path}`,
      );
    }
    if (flagValue(argv, 'kubeconfig') && name !== estimator.name) {
      const config = new KubeConfig();
      config.loadFromString(file('kubeconfig'));
      const [cluster, user] = [config.getCurrentCluster()!, config.getCurrentUser()!];
      dials(api, new URL(cluster.server).hostname, atob(cluster.caData!));
      presents(atob(user.certData!), atob(user.keyData!), api.file('client-ca-file'), `${name} at the API`);
    }
    for (const url of flagValue(argv, 'etcd-servers')?.split(',') ?? []) {
      dials(etcd, new URL(url).hostname, file('etcd-cafile'));
      presents(file('etcd-certfile'), file('etcd-keyfile'), etcd.file('trusted-ca-file'), `${name} at etcd`);
    }
    if (flagValue(argv, 'scheduler-estimator-ca-file')) {
      for (const domain of ['', '.cluster.local'])
        dials(estimator, `${estimator.name}-member1.karmada-system.svc${domain}`, file('scheduler-estimator-ca-file'));
      presents(
        file('scheduler-estimator-cert-file'),
        file('scheduler-estimator-key-file'),
        estimator.file('grpc-client-ca-file'),
        `${name} at the estimator`,
      );
    }
    const [, host, ca, cert, key] = /etcdctl.*https:\/\/([\d.]+).*--cacert (\S+) --cert (\S+) --key ([^\s"]+)/.exec(text) ?? [];
    if (host) {
      dials(etcd, host, files.get(ca!)!);
      presents(files.get(cert!)!, files.get(key!)!, file('trusted-ca-file'), "etcd's probe");
    }
  }

  presents(
    api.file('proxy-client-cert-file'),
    api.file('proxy-client-key-file'),
    api.file('requestheader-client-ca-file'),
    'the front proxy',
  );
  assert.match(subjectOf(api.file('proxy-client-cert-file')), `CN = ${flagValue(api.argv, 'requestheader-allowed-names')}\n`);
  assertPair(controllers.file('cluster-signing-cert-file'), controllers.file('cluster-signing-key-file'), 'the signer');
  assert.ok(api.file('client-ca-file').includes(controllers.file('cluster-signing-cert-file')));
  for (const key of [api.file('service-account-signing-key-file'), controllers.file('service-account-private-key-file')]) {
    assert.is(publicKeyOf(key), api.file('service-account-key-file'));
  }
  const bundles = new Map(bundlesIn(objects).map((entry) => [entry.host + entry.bundle, entry]));
  for (const { host, bundle } of bundles.values()) dials(named(AT_ADDRESS[host] ?? host.split('.')[0]!), host, bundle);
  return links;
}
