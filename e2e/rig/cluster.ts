// An ordinary cluster for workloads under test: a real etcd and kube-apiserver, whose PKI is openssl's and not certplan's.
import { type Rig, type RigOptions, withRig } from './rig.ts';
import { setTimeout as sleep } from 'node:timers/promises';
import { deployScript } from '../support/installations.ts';
import type { KubeObject } from '../support/objects.ts';
import { Api, asExternalName } from './api.ts';
import { apiServerOnly } from './karmada.ts';

export class Cluster {
  constructor(
    readonly rig: Rig,
    readonly admin: Api,
    readonly adminKubeconfig: string,
    private readonly controlPlane: KubeObject[],
    private readonly namespace: string,
  ) {}

  /** Server-side applies objects to the API server. No pod starts or changes. */
  async store(objects: KubeObject[]): Promise<void> {
    const placed = objects.map((object) => ({ ...object, metadata: { namespace: this.namespace, ...object.metadata } }));
    await this.admin.apply(placed.map((object) => (object.kind === 'Service' ? asExternalName(object) : object)));
  }

  /** Starts new workloads and updates mounted files. `rig.rollOut` replaces the pods that are then stale. */
  run(objects: KubeObject[]): Promise<void> {
    return this.rig.apply([...this.controlPlane, ...objects]);
  }

  async sync(objects: KubeObject[]): Promise<void> {
    await this.store(objects);
    await this.run(objects);
  }

  /** A client that is a ServiceAccount of the namespace, which is made if it is missing. */
  async serviceAccount(name: string): Promise<Api> {
    await this.store([{ apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name } }]);
    const request = { apiVersion: 'authentication.k8s.io/v1', kind: 'TokenRequest', spec: { expirationSeconds: 86_400 } };
    const path = `/api/v1/namespaces/${this.namespace}/serviceaccounts/${name}/token`;
    return this.admin.withToken((await this.admin.call('POST', path, request)).status.token);
  }
}

/** `only` names the workloads to run beside the API server. */
export function withCluster<T>(options: RigOptions & { namespace: string }, body: (cluster: Cluster) => Promise<T>): Promise<T> {
  return withRig({ ...options, only: [...apiServerOnly, ...(options.only ?? [])] }, async (rig) => {
    const { live, adminKubeconfig } = deployScript();
    const cluster = new Cluster(rig, Api.from(adminKubeconfig), adminKubeconfig, live.host, options.namespace);
    await cluster.run([]);
    await cluster.store([{ apiVersion: 'v1', kind: 'Namespace', metadata: { name: options.namespace } }]);
    return body(cluster);
  });
}

/** Repeats `probe` all through `work`, and once after it. Returns the failures, with no retry to hide one. */
export async function failuresDuring(probe: () => Promise<unknown>, work: () => Promise<unknown>): Promise<string[]> {
  const failures: string[] = [];
  const attempt = (): Promise<unknown> => probe().catch((error) => failures.push(String(error)));
  let working = true;
  const probing = (async () => {
    for (; working; await sleep(50)) await attempt();
  })();
  try {
    await work();
  } finally {
    working = false;
    await probing;
  }
  await attempt();
  return failures;
}
