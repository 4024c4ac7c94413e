import type { V1Container, V1ObjectMeta, V1PodSpec } from '@kubernetes/client-node';
import type { Path } from '../diagnostics.ts';
import type { Resource } from '../krm/resource.ts';
import { type Shape, readShaped, typeOf } from './shape.ts';

export interface Workload {
  resource: Resource;
  namespace: string;
  /** Where the pod's `metadata` and `spec` are. */
  templatePath: Path;
  /** Whether a change to the pod's annotations is allowed, and replaces the pods. */
  rolls: boolean;
  metadata: V1ObjectMeta;
  spec: V1PodSpec;
}

const TEMPLATE = ['spec', 'template'];
const KINDS = new Map<string, Pick<Workload, 'templatePath' | 'rolls'>>([
  ['Deployment.apps', { templatePath: TEMPLATE, rolls: true }],
  ['StatefulSet.apps', { templatePath: TEMPLATE, rolls: true }],
  ['DaemonSet.apps', { templatePath: TEMPLATE, rolls: true }],
  ['ReplicaSet.apps', { templatePath: TEMPLATE, rolls: true }],
  ['CronJob.batch', { templatePath: ['spec', 'jobTemplate', ...TEMPLATE], rolls: true }],
  ['Job.batch', { templatePath: TEMPLATE, rolls: false }],
  ['Pod', { templatePath: [], rolls: false }],
]);

const HANDLER: Shape = { exec: { command: ['scalar'] } };
const CONTAINER: Shape = {
  name: 'required',
  image: 'scalar',
  workingDir: 'scalar',
  ports: [{ name: 'scalar', containerPort: 'scalar' }],
  command: ['scalar'],
  args: ['scalar'],
  env: [{ name: 'required', value: 'scalar' }],
  volumeMounts: [{ name: 'text', mountPath: 'required', subPath: 'text' }],
  livenessProbe: HANDLER,
  readinessProbe: HANDLER,
  startupProbe: HANDLER,
  lifecycle: { postStart: HANDLER, preStop: HANDLER },
};
const ITEMS: Shape = [{ key: 'required', path: 'required' }];
const POD_SPEC: Shape = {
  serviceAccountName: 'scalar',
  containers: [CONTAINER],
  initContainers: [CONTAINER],
  volumes: [
    {
      name: 'required',
      secret: { secretName: 'text', items: ITEMS },
      configMap: { name: 'text', items: ITEMS },
      projected: { sources: [{ secret: { name: 'text', items: ITEMS }, configMap: { name: 'text', items: ITEMS } }] },
    },
  ],
};
const POD_METADATA: Shape = { labels: { '*': 'scalar' }, annotations: { '*': 'scalar' } };

/** Every object that runs pods. Those that name no namespace count as in `defaultNamespace`. */
export function findWorkloads(resources: readonly Resource[], defaultNamespace: string): Workload[] {
  return resources.flatMap((resource) => {
    const kind = KINDS.get(typeOf(resource));
    const spec = kind && readShaped<V1PodSpec>(resource, [...kind.templatePath, 'spec'], POD_SPEC);
    if (!kind || !spec?.containers) return [];
    const metadata = readShaped<V1ObjectMeta>(resource, [...kind.templatePath, 'metadata'], POD_METADATA) ?? {};
    return [{ resource, namespace: resource.namespace || defaultNamespace, ...kind, metadata, spec }];
  });
}

/** A dump holds what controllers made from a template. They make it anew from the wired one, and a Pod cannot be changed. */
export function isOffspring({ resource }: Workload): boolean {
  const owners = resource.read(['metadata', 'ownerReferences']);
  return ['Pod', 'ReplicaSet', 'Job'].includes(resource.kind) && Array.isArray(owners) && owners.length > 0;
}

export function isFinishedPod(resource: Resource): boolean {
  return resource.kind === 'Pod' && ['Succeeded', 'Failed'].includes(resource.read(['status', 'phase']) ?? '');
}

/** Init containers first, each with its path inside the pod's spec. */
export function containersOf(spec: V1PodSpec): { container: V1Container; path: Path }[] {
  return (['initContainers', 'containers'] as const).flatMap((list) =>
    (spec[list] ?? []).map((container, index) => ({ container, path: [list, index] })),
  );
}

/** The commands that the kubelet runs in a container beside its main one. */
export function handlerCommands(container: V1Container): string[][] {
  const { livenessProbe, readinessProbe, startupProbe, lifecycle } = container;
  return [livenessProbe, readinessProbe, startupProbe, lifecycle?.postStart, lifecycle?.preStop].flatMap((handler) =>
    handler?.exec?.command ? [handler.exec.command] : [],
  );
}
