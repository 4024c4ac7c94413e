// Stands in for Spark Operator's webhook. It starts as the released program does; with SPARK_RELEASE=proposed it also knows
// the filesystem mode of KEP-3165. It reaches the API as its ServiceAccount, so RBAC binds it.
import { createPrivateKey, X509Certificate } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { base64, filesOf, type KubeObject, secret } from '../../support/objects.ts';
import { Api } from '../api.ts';
import { flag, read, ready, serve, webhook } from './kit.ts';

const api = new Api(JSON.parse(process.env.RIG_API!));
const host = `${flag('webhook-svc-name')}.${flag('webhook-svc-namespace')}.svc`;
const folder = flag('webhook-cert-dir') ?? '/etc/k8s-webhook-server/serving-certs';
const certFile = join(folder, flag('webhook-cert-name') ?? 'tls.crt');
const keyFile = join(folder, flag('webhook-key-name') ?? 'tls.key');
const [secretName, secretNamespace] = [flag('webhook-secret-name')!, flag('webhook-secret-namespace')!];
const secrets = `/api/v1/namespaces/${secretNamespace}/secrets`;
const ownFiles = ['ca-cert.pem', 'ca-key.pem', 'server-cert.pem', 'server-key.pem'];

interface Material {
  ca: string;
  cert: string;
  key: string;
}

/** Only a file's first block is read. */
const firstCertificate = (pem = ''): string => new X509Certificate(pem).toString();

function pkcs1(pem = ''): string {
  if (!pem.startsWith('-----BEGIN RSA PRIVATE KEY-----')) throw new Error('failed to parse private key: not PKCS#1 RSA');
  return createPrivateKey(pem).export({ type: 'pkcs1', format: 'pem' }) as string;
}

function parseOwn(files: Record<string, string>): Material {
  pkcs1(files['ca-key.pem']);
  const [ca, cert] = [firstCertificate(files['ca-cert.pem']), firstCertificate(files['server-cert.pem'])];
  return { ca, cert, key: pkcs1(files['server-key.pem']) };
}

function lastsHalfAYear({ ca, cert }: Material): boolean {
  const [root, leaf] = [new X509Certificate(ca), new X509Certificate(cert)];
  const lasts = [root, leaf].every(({ validTo }) => Date.parse(validTo) > Date.now() + 180 * 86_400_000);
  return lasts && leaf.checkIssued(root) && leaf.verify(root.publicKey) && !!leaf.checkHost(host, { subject: 'never' });
}

async function syncOwnSecret(): Promise<Material> {
  const found = await api.send('GET', `${secrets}/${secretName}`);
  const stored: KubeObject =
    found.status === 404 ? await api.call('POST', secrets, secret(secretNamespace, secretName, {})) : found.body;
  if (stored.kind !== 'Secret') throw new Error(found.text);
  const files = filesOf(stored);
  if (ownFiles.every((name) => files[name]) && lastsHalfAYear(parseOwn(files))) return parseOwn(files);
  // Node cannot make certificates, so the test supplies what the program would generate.
  const made = JSON.parse(process.env.SPARK_GENERATES!);
  await api.call('PUT', `${secrets}/${secretName}`, { ...stored, data: { ...stored.data, ...secret('', '', made).data } });
  console.log('generated a new CA');
  return parseOwn(made);
}

/** Replicas that start together race for the Secret, and the losers try again. */
function selfSigned(): Promise<Material> {
  return syncOwnSecret().catch((error) => (error.status === 409 ? selfSigned() : Promise.reject(error)));
}

async function preMade(): Promise<Material> {
  const files = filesOf(await api.get(`${secrets}/${secretName}`));
  return { ca: firstCertificate(files['ca.crt']), cert: firstCertificate(files['tls.crt']), key: pkcs1(files['tls.key']) };
}

async function publish(kind: string, bundle: string, verb: 'update' | 'patch'): Promise<void> {
  const collection = `/apis/admissionregistration.k8s.io/v1/${kind}webhookconfigurations`;
  const name = flag(`${kind}-webhook-name`);
  const live = (await api.get(collection)).items.find(({ metadata }: KubeObject) => metadata.name === name);
  const caBundle = base64(bundle);
  const hooks: { name: string; clientConfig: { caBundle?: string } }[] = live.webhooks;
  if (hooks.every(({ clientConfig }) => clientConfig.caBundle === caBundle)) return;
  const webhooks = hooks.map((hook) => ({ ...hook, clientConfig: { ...hook.clientConfig, caBundle } }));
  if (verb === 'update') await api.call('PUT', `${collection}/${name}`, { ...live, webhooks });
  else await api.call('PATCH', `${collection}/${name}`, { metadata: live.metadata, webhooks }, 'merge-patch+json');
  console.log(`wrote the caBundle of the ${kind} configuration`);
}

/** The real controllers watch; these poll. Returns once both configurations have held the bundle. */
function keepPublished(bundle: () => string, verb: 'update' | 'patch'): Promise<void> {
  return new Promise((published) => {
    void (async () => {
      for (; ; await sleep(200)) {
        const both = ['mutating', 'validating'].map(async (kind) => publish(kind, bundle(), verb));
        await Promise.all(both).then(
          () => published(),
          (error) => console.log(`cannot publish: ${error.status}`),
        );
      }
    })();
  });
}

async function main(): Promise<void> {
  const proposed = process.argv.find((word) => /^--webhook-(cert-provider|ca-bundle-|cert-wait-timeout)/.test(word));
  if (proposed && process.env.SPARK_RELEASE !== 'proposed') throw new Error(`unknown flag: ${proposed}`);
  const isPreMade = flag('enable-cert-manager') === 'true';

  if (flag('webhook-cert-provider') === 'filesystem') {
    if (isPreMade) throw new Error('--enable-cert-manager conflicts with --webhook-cert-provider');
    const bundleFile = flag('webhook-ca-bundle-file') ?? join(folder, 'ca.crt');
    if (flag('webhook-ca-bundle-sync') !== 'disabled') await keepPublished(() => read(bundleFile), 'patch');
  } else {
    const { ca, cert, key } = await (isPreMade ? preMade() : selfSigned());
    mkdirSync(folder, { recursive: true });
    writeFileSync(certFile, cert, { mode: 0o600 });
    writeFileSync(keyFile, key, { mode: 0o600 });
    if (!isPreMade) void keepPublished(() => ca, 'update');
  }
  await serve(Number(flag('webhook-port') ?? 9443), () => ({ cert: read(certFile), key: read(keyFile) }), webhook);
  ready();
}

void main();
