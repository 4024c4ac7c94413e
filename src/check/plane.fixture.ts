/** A small control plane with a sound PKI, for tests to damage. */
import { createResource, type Resource } from '../krm/resource.ts';
import { formatYaml } from '../krm/stream.ts';
import { type Issuer, type LeafRequest, issueLeaf, selfSign } from '../pki/certificate.ts';
import { P256 } from '../pki/curves.ts';
import { type PrivateKey, ecKey, privateKeyPem, publicKeyPem } from '../pki/key.ts';
import { type CheckOptions, type Report, check } from './check.ts';

export const NOW = Date.UTC(2027, 0, 1) / 1000;
export const DAY = 86400;
export const API_SERVER = 'https://api.cp.svc.cluster.local:6443';

type Files = Record<string, string>;
type Objects = Record<string, object>;
interface LeafOptions extends Partial<Pick<LeafRequest, 'usage' | 'names' | 'validity' | 'key'>> {
  groups?: string[];
}

let keys = 0n;
export const newKey = (): PrivateKey => ecKey(P256, ++keys);
export const base64 = (text: string): string => Buffer.from(text).toString('base64');

export function authority(commonName: string, end = NOW + 3650 * DAY, key = newKey()): Issuer {
  return { key, certificate: selfSign({ key, commonName, validity: { start: NOW - 400 * DAY, end } }) };
}

/** The files of a TLS Secret. A leaf with names is a server's. */
export function leaf(issuer: Issuer, commonName: string, options: LeafOptions = {}): Files {
  const { names = [], groups = [], key = newKey(), validity = { start: NOW - DAY, end: NOW + 300 * DAY } } = options;
  const usage = options.usage ?? (names.length > 0 ? 'server' : 'client');
  const { pem } = issueLeaf({ issuer, key, subject: { commonName, groups }, usage, names, validity });
  return { 'ca.crt': issuer.certificate.pem, 'tls.crt': pem, 'tls.key': privateKeyPem(key) };
}

export function kubeconfig(files: Files, server = API_SERVER, changes: { cluster?: object; user?: object } = {}): Files {
  const data = (key: string): string => base64(files[key] ?? '');
  const cluster = { server, 'certificate-authority-data': data('ca.crt'), ...changes.cluster };
  const user = { 'client-certificate-data': data('tls.crt'), 'client-key-data': data('tls.key'), ...changes.user };
  const lists = { clusters: [{ name: 'c', cluster }], users: [{ name: 'u', user }] };
  const contexts = [{ name: 'main', context: { cluster: 'c', user: 'u' } }];
  return { config: formatYaml(JSON.parse(JSON.stringify({ kind: 'Config', ...lists, contexts, 'current-context': 'main' }))) };
}

export function object(apiVersion: string, kind: string, name: string, fields: object): object {
  return { apiVersion, kind, metadata: { name, namespace: 'cp' }, ...fields };
}

export function secret(name: string, stringData: Files): object {
  return object('v1', 'Secret', name, { stringData });
}

/** Mounts each Secret at `/<its name>`. */
export function deployment(name: string, command: string, secrets: string[]): object {
  const volumeMounts = secrets.map((volume) => ({ name: volume, mountPath: `/${volume}` }));
  const volumes = secrets.map((volume) => ({ name: volume, secret: { secretName: volume } }));
  const spec = { containers: [{ name, command: command.split(/\s+/), volumeMounts }], volumes };
  return object('apps/v1', 'Deployment', name, { spec: { template: { metadata: { labels: { app: name } }, spec } } });
}

export function service(name: string, port: number, targetPort = port): object {
  return object('v1', 'Service', name, { spec: { selector: { app: name }, ports: [{ port, targetPort }] } });
}

export function webhook(name: string, clientConfig: object): object {
  return object('admissionregistration.k8s.io/v1', 'ValidatingWebhookConfiguration', name, { webhooks: [{ clientConfig }] });
}

export function newAuthorities(): Record<'ca' | 'etcdCa' | 'proxyCa', Issuer> & { token: PrivateKey } {
  return { ca: authority('main'), etcdCa: authority('etcd'), proxyCa: authority('proxy'), token: newKey() };
}

export const pki = newAuthorities();

function secrets({ ca, etcdCa, proxyCa, token }: typeof pki): Record<string, Files> {
  return {
    'etcd-tls': leaf(etcdCa, 'etcd', { names: ['etcd.cp.svc'] }),
    'api-tls': leaf(ca, 'api', { names: ['api.cp.svc.cluster.local'] }),
    'api-etcd': leaf(etcdCa, 'api'),
    'api-proxy': leaf(proxyCa, 'front-proxy'),
    'api-token': { 'sa.key': privateKeyPem(token), 'sa.pub': publicKeyPem(token.spki) },
    'kcm-config': kubeconfig(leaf(ca, 'kcm')),
    'kcm-ca': { 'ca.crt': ca.certificate.pem, 'tls.crt': ca.certificate.pem, 'tls.key': privateKeyPem(ca.key) },
    'kcm-token': { 'sa.key': privateKeyPem(token) },
    'search-tls': leaf(ca, 'search', { names: ['search.cp.svc'] }),
    'search-config': kubeconfig(leaf(ca, 'search')),
    'hook-tls': leaf(ca, 'hook', { names: ['hook.cp.svc'] }),
    'scheduler-tls': leaf(ca, 'scheduler'),
    'estimator-tls': leaf(ca, 'estimator', { names: ['*.cp.svc'] }),
  };
}

const COMMANDS = {
  etcd: `/bin/etcd --listen-client-urls https://0.0.0.0:2379 --cert-file=/etcd-tls/tls.crt --key-file=/etcd-tls/tls.key
    --trusted-ca-file=/etcd-tls/ca.crt`,
  api: `kube-apiserver --tls-cert-file=/api-tls/tls.crt --tls-private-key-file=/api-tls/tls.key --client-ca-file=/api-tls/ca.crt
    --etcd-servers=https://etcd.cp.svc:2379 --etcd-cafile=/api-etcd/ca.crt --etcd-certfile=/api-etcd/tls.crt
    --etcd-keyfile=/api-etcd/tls.key --proxy-client-cert-file=/api-proxy/tls.crt --proxy-client-key-file=/api-proxy/tls.key
    --requestheader-client-ca-file=/api-proxy/ca.crt --requestheader-allowed-names=other,front-proxy
    --service-account-key-file=/api-token/sa.pub --service-account-signing-key-file=/api-token/sa.key`,
  kcm: `kube-controller-manager --kubeconfig=/kcm-config/config --root-ca-file=/kcm-ca/ca.crt
    --cluster-signing-cert-file=/kcm-ca/tls.crt --cluster-signing-key-file=/kcm-ca/tls.key
    --service-account-private-key-file=/kcm-token/sa.key`,
  search: `karmada-search --tls-cert-file=/search-tls/tls.crt --tls-private-key-file=/search-tls/tls.key
    --kubeconfig=/search-config/config --authentication-kubeconfig=/search-config/config`,
  hook: 'karmada-webhook --cert-dir=/hook-tls',
  scheduler: `karmada-scheduler --enable-scheduler-estimator --scheduler-estimator-service-namespace=cp
    --scheduler-estimator-service-prefix=estimator --scheduler-estimator-ca-file=/scheduler-tls/ca.crt
    --scheduler-estimator-cert-file=/scheduler-tls/tls.crt --scheduler-estimator-key-file=/scheduler-tls/tls.key`,
  'estimator-a': `karmada-scheduler-estimator --grpc-auth-cert-file=/estimator-tls/tls.crt
    --grpc-auth-key-file=/estimator-tls/tls.key --grpc-client-ca-file=/estimator-tls/ca.crt`,
};

/** Workloads and Secrets by their names, and Services as `<name>.svc`. */
export function plane(authorities = pki): Objects {
  const files = Object.entries(secrets(authorities));
  const own = (workload: string): string[] =>
    files.map(([name]) => name).filter((name) => name.split('-')[0] === workload.split('-')[0]);
  const caBundle = base64(authorities.ca.certificate.pem);
  const conversion = { webhook: { clientConfig: { url: 'https://hook.cp.svc/convert', caBundle } } };
  return {
    ...Object.fromEntries(files.map(([name, content]) => [name, secret(name, content)])),
    ...Object.fromEntries(Object.entries(COMMANDS).map(([name, command]) => [name, deployment(name, command, own(name))])),
    'etcd.svc': service('etcd', 2379),
    'api.svc': service('api', 6443),
    'search.svc': service('search', 443),
    'hook.svc': service('hook', 443, 8443),
    'estimator.svc': service('estimator-a', 10352),
    alias: object('v1', 'Service', 'search', { spec: { type: 'ExternalName', externalName: 'search.cp.svc.cluster.local' } }),
    admission: webhook('admission', { url: 'https://hook.cp.svc:443/validate', caBundle }),
    crd: object('apiextensions.k8s.io/v1', 'CustomResourceDefinition', 'things', { spec: { conversion } }),
    apiService: object('apiregistration.k8s.io/v1', 'APIService', 'v1.search', {
      spec: { service: { name: 'search', namespace: 'cp' }, caBundle },
    }),
  };
}

interface Deployment {
  spec: { template: { spec: { containers: [{ command: string[] }] } } };
}

export function podOf(workload: Deployment): Deployment['spec']['template']['spec'] {
  return workload.spec.template.spec;
}

/** Replaces a flag written as one item; with no value, removes it. */
export function setFlag(workload: Deployment, name: string, value?: string): void {
  const [container] = podOf(workload).containers;
  const others = container.command.filter((word) => word.split('=')[0] !== `--${name}`);
  container.command = value === undefined ? others : [...others, `--${name}=${value}`];
}

export function resourcesOf(objects: Objects): Resource[] {
  return Object.values(objects).map((value) => createResource(value));
}

/** Checks a fresh plane after a change. */
export function checked(change: (objects: Objects) => void, options: Partial<CheckOptions> = {}, objects = plane()): Report {
  change(objects);
  return check(resourcesOf(objects), { now: NOW, ...options });
}

/** Each finding as its code and the object at fault. */
export function found({ findings }: Report, severity = 'error'): string[] {
  return findings.filter((finding) => finding.severity === severity).map(({ code, resource }) => `${code} ${resource?.name}`);
}

export function linksOf(links: Report['proved']): string[] {
  return links.map(({ kind, from, to }) => `${from.name} > ${to.name} ${kind}`).sort();
}
