// Stands in for every Karmada binary. It reads the files that its flags name, as often as the real one does, and makes the same handshakes.
import { basename, dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { RequestOptions } from 'node:https';
import { Api } from '../api.ts';
import { connectionOf, send } from '../http.ts';
import { eventually } from '../wait.ts';
import {
  flag,
  flagFile,
  type Handler,
  type Link,
  read,
  ready,
  serve,
  tryLink,
  Unauthorized,
  verifiedClient,
  webhook,
} from './kit.ts';

const program = basename(process.argv[1]!, '.cjs');
const links: Record<string, Link> = {};

async function get(url: string, tls: RequestOptions): Promise<Record<string, string>> {
  const { status, text, body } = await send(url, tls);
  if (status !== 200) throw Object.assign(new Error(`${url}: ${status} ${text}`), { status });
  return body;
}

/** The real binaries cannot start without their API server or their etcd. */
async function requireLink(name: string, link: Link): Promise<void> {
  links[name] = link;
  for (let result = await tryLink(name, link); result.outcome !== 'ok'; result = await tryLink(name, link)) {
    if (result.outcome === 'refused') process.exit(1);
    await sleep(200);
  }
}

/** client-go reads a kubeconfig and its CA once, and rereads only a client certificate that is given as a file. */
async function dialApi(flagName: string, context?: string): Promise<() => Api> {
  const kubeconfig = flagFile(flagName);
  const load = () => connectionOf(kubeconfig, context, dirname(flag(flagName)!));
  const { ca } = load();
  const api = (): Api => new Api({ ...load(), ca });
  await requireLink(flagName, async () => (await api().whoAmI()).username);
  return api;
}

/** etcd's client reads its CA once, and its own certificate for each handshake. */
async function dialEtcd(): Promise<void> {
  for (const server of flag('etcd-servers')?.split(',') ?? []) {
    const ca = server.startsWith('https:') ? flagFile('etcd-cafile') : undefined;
    const tls = (): RequestOptions => (ca ? { ca, cert: flagFile('etcd-certfile'), key: flagFile('etcd-keyfile') } : {});
    await requireLink(server, async () => `etcd ${(await get(`${server}/version`, tls())).etcdserver}`);
  }
}

async function serveAggregatedApi(): Promise<void> {
  await dialEtcd();
  await dialApi('authorization-kubeconfig');
  const api = await dialApi('authentication-kubeconfig');
  if (flag('client-ca-file')) flagFile('client-ca-file');

  const published = async (): Promise<Record<string, string>> =>
    (await api().get('/api/v1/namespaces/kube-system/configmaps/extension-apiserver-authentication')).data;
  let proxy = await eventually(published);
  // The real one watches this ConfigMap.
  setInterval(
    () =>
      published().then(
        (data) => (proxy = data),
        () => {},
      ),
    1000,
  );

  const handler: Handler = (request) => {
    const [, root, group, version, resource] = request.url!.split('?')[0]!.split('/');
    if (root !== 'apis' || !version) return undefined;
    const client = verifiedClient(request);
    const allowed: string[] = JSON.parse(proxy['requestheader-allowed-names'] ?? '[]');
    if (allowed.length > 0 && !allowed.includes(client)) throw new Unauthorized(`${client} is not an allowed front proxy`);
    if (!resource) return { apiVersion: 'v1', kind: 'APIResourceList', groupVersion: `${group}/${version}`, resources: [] };
    return { servedBy: process.env.RIG_POD_NAME, proxy: client, user: request.headers['x-remote-user'] };
  };
  const material = () => ({
    cert: flagFile('tls-cert-file'),
    key: flagFile('tls-private-key-file'),
    ca: proxy['requestheader-client-ca-file'],
  });
  await serve(Number(flag('secure-port') ?? 443), material, handler);
}

/** controller-runtime watches its certificate folder. */
function serveWebhook(): Promise<void> {
  const file = (name: string): string => read(join(flag('cert-dir') ?? '/tmp/k8s-webhook-server/serving-certs', name));
  const material = () => ({
    cert: file(flag('tls-cert-file-name') ?? 'tls.crt'),
    key: file(flag('tls-private-key-file-name') ?? 'tls.key'),
  });
  return serve(Number(flag('secure-port') ?? 8443), material, webhook);
}

/** Its --kubeconfig is the member's, and no member runs here. */
function serveEstimator(): Promise<void> {
  const material = {
    cert: flagFile('grpc-auth-cert-file'),
    key: flagFile('grpc-auth-key-file'),
    ca: flagFile('grpc-client-ca-file'),
  };
  return serve(
    Number(flag('server-port') ?? 10352),
    () => material,
    (request) => ({ client: verifiedClient(request) }),
  );
}

/** The real one learns its members from Cluster objects; this one dials every estimator that has a Service. */
function estimatorLinks(): () => Record<string, Link> {
  if (!flag('scheduler-estimator-ca-file')) return () => ({});
  const [ca, cert, key] = ['ca', 'cert', 'key'].map((part) => flagFile(`scheduler-estimator-${part}-file`));
  const prefix = flag('scheduler-estimator-service-prefix') ?? 'karmada-scheduler-estimator';
  const namespace = flag('scheduler-estimator-service-namespace') ?? 'karmada-system';
  // A Service's longest name comes first on its line, which is also the order that the real one tries.
  const names = new RegExp(`^\\S+ .*?(${prefix}-[^.\\s]+\\.${namespace}\\.svc(\\.cluster\\.local)?) `, 'gm');
  return () => {
    const hosts = [...read('/etc/hosts').matchAll(names)].map((match) => match[1]!);
    return Object.fromEntries(
      hosts.map((host) => [host, async () => (await get(`https://${host}:10352/`, { ca, cert, key })).client!]),
    );
  };
}

async function main(): Promise<void> {
  if (program === 'karmada-scheduler-estimator') await serveEstimator();
  else if (program === 'karmada-agent') await dialApi('karmada-kubeconfig', flag('karmada-context'));
  else await dialApi('kubeconfig');
  if (/aggregated-apiserver|search|metrics-adapter/.test(program)) await serveAggregatedApi();
  if (program.includes('webhook')) await serveWebhook();
  const estimators = estimatorLinks();
  ready(() => ({ ...links, ...estimators() }));
}

void main();
