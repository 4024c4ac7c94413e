// Small manifests of a team's own, and the examples in fn-config/.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { newAuthority } from '../../e2e/support/openssl.ts';
import { projectRoot } from '../../e2e/support/tools.ts';
import { Project, ofKind, parseObjects } from './project.ts';

export const example = (file: string) => readFileSync(join(projectRoot, 'fn-config', file), 'utf8');

/** An example's layout with more laid over its spec, after `init`. */
export function exampleProject(file: string, more = {}) {
  const [{ metadata, spec }] = parseObjects(example(file));
  return Project.create({ ...spec, ...more }, metadata.namespace);
}

export const outsideCa = (name = 'platform') => newAuthority(name, { keyForm: 'ec-pkcs8', days: 36_500 }).cert;

/** A layout's spec with one component that serves. */
export const serving = (credential = {}, component = {}, name = 'api') => ({
  components: { [name]: { ...component, credentials: { server: { usage: 'server', ...credential } } } },
});

/** `pod.containers` are sidecars, which come before the workload's own container. */
export function workload(name: string, container = {}, pod = {}, kind = 'Deployment') {
  const containers = [...(pod.containers ?? []), { name, image: name, command: [`/${name}`], ...container }];
  const template = { metadata: { labels: { app: name } }, spec: { ...pod, containers } };
  if (kind === 'Pod') return { apiVersion: 'v1', kind, ...template, metadata: { name, ...template.metadata } };
  const spec = kind === 'CronJob' ? { jobTemplate: { spec: { template } } } : { template };
  return { apiVersion: kind.endsWith('Job') ? 'batch/v1' : 'apps/v1', kind, metadata: { name }, spec };
}

export const service = (name: string, app = name) => ({
  apiVersion: 'v1',
  kind: 'Service',
  metadata: { name },
  spec: { selector: { app }, ports: [{ port: 443 }] },
});

/** A webhook configuration with a hook for each Service's name or whole clientConfig. */
export function hooks(targets: (string | object)[], annotations?: object) {
  const webhooks = targets.map((target, index) => ({
    name: `hook${index}.example.com`,
    clientConfig: typeof target === 'string' ? { service: { name: target, namespace: 'apps' } } : target,
  }));
  const metadata = { name: 'hooks', ...(annotations && { annotations }) };
  return { apiVersion: 'admissionregistration.k8s.io/v1', kind: 'ValidatingWebhookConfiguration', metadata, webhooks };
}

/** The pod template of a workload, by default the first. */
export function templateOf(objects, name?: string) {
  const workloads = ofKind(objects, 'Deployment', 'StatefulSet', 'DaemonSet', 'Job', 'CronJob', 'Pod');
  const found = workloads.find(({ metadata }) => metadata.name === (name ?? metadata.name));
  return (found.spec.jobTemplate ?? found).spec.template ?? found;
}

/** The last container of that template, which is the workload's own. */
export const containerOf = (objects, name?: string) => templateOf(objects, name).spec.containers.at(-1);

export const checksumIn = (objects, name?: string) => templateOf(objects, name).metadata.annotations['certplan.dev/checksum'];

/** Each hook's decoded caBundle. */
export const bundlesIn = (objects) =>
  objects.flatMap(({ webhooks = [] }) => webhooks.map(({ clientConfig: { caBundle } }) => caBundle && atob(caBundle)));

export const namesIn = (objects, kind: string) => ofKind(objects, kind).map(({ metadata }) => metadata.name);
