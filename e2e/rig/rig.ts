// A cluster in miniature: it runs the pods of the objects that it is given, and restarts one only when asked.
import './isolate.ts';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { tempFolder } from '../support/folders.ts';
import { type KubeObject, ofKind } from '../support/objects.ts';
import type { Outcome } from '../support/tools.ts';
import { send } from './http.ts';
import { Network } from './network.ts';
import { type Node, Pod, type PodPlan } from './pod.ts';
import type { StandIn } from './programs.ts';
import { controlPort, type LinkResult } from './stand-ins/kit.ts';

export interface RigOptions {
  /** The workloads to run. Default: all. */
  only?: string[];
  /** By workload. Default: a StatefulSet's own count, and one of anything else. */
  replicas?: Record<string, number>;
  /** By container or program name. */
  standIns?: Record<string, StandIn>;
  /** For objects that name none. */
  namespace?: string;
  clusterDomain?: string;
}

export interface LinkReport extends LinkResult {
  pod: string;
  peer: string;
}

const refusal =
  /^refused: |x509: |tls: (bad|unknown|expired|failed to verify|client didn't provide|certificate required)|invalid bearer token/;
const drainMilliseconds = 200;

export class Rig {
  objects: KubeObject[] = [];
  /** Volumes of running pods that the last `apply` left unfillable: such a pod could not be created again. */
  mountFailures: string[] = [];
  private readonly podsByName = new Map<string, Pod>();
  private readonly network: Network;
  private readonly node: Node;
  private readonly logsRead = new Map<string, number>();

  /** Use `withRig`. */
  constructor(private readonly options: RigOptions) {
    this.network = new Network(options.clusterDomain ?? 'cluster.local');
    this.node = { folder: tempFolder('node'), standIns: options.standIns ?? {}, delivered: new Map() };
  }

  get pods(): Pod[] {
    return [...this.podsByName.values()];
  }

  /** Pods are named `<workload>-<index>`. */
  pod(name: string): Pod {
    const pod = this.podsByName.get(name);
    if (!pod) throw new Error(`There is no pod ${name}`);
    return pod;
  }

  /** Replaces all objects, as a sync with pruning does. Running pods get their new files, and new workloads start. */
  async apply(objects: KubeObject[]): Promise<void> {
    const namespace = this.options.namespace ?? 'default';
    this.objects = structuredClone(objects).map((object) => ({ ...object, metadata: { namespace, ...object.metadata } }));
    const plans = this.plans();
    for (const pod of this.pods.filter(({ name }) => !plans.some((plan) => plan.name === name))) {
      await this.stop(pod.name);
      this.podsByName.delete(pod.name);
    }
    this.mountFailures = this.pods.flatMap((pod) => pod.syncVolumes(this.objects));
    const added = plans.filter(({ name }) => !this.podsByName.has(name)).map((plan) => this.create(plan));
    await this.route();
    for (const rank of [...new Set(added.map((pod) => pod.program.rank))].sort()) {
      await Promise.all(added.filter((pod) => pod.program.rank === rank).map((pod) => this.start(pod)));
    }
  }

  /** The pods whose workload's template has changed since they started, servers first. */
  stale(): string[] {
    return this.plans()
      .filter(({ name, template }) => !isDeepStrictEqual(template, this.pod(name).plan.template))
      .map(({ name }) => name)
      .sort((a, b) => this.pod(a).program.rank - this.pod(b).program.rank);
  }

  /** Takes a pod out of its Services, then ends its process. */
  async stop(name: string): Promise<void> {
    this.pod(name).ready = false;
    await this.route();
    await sleep(drainMilliseconds);
    await this.pod(name).stop();
  }

  /** Replaces a pod with one of its workload's current template, and waits until every pod is ready. */
  async restart(name: string): Promise<void> {
    await this.stop(name);
    await this.start(this.create(this.plans().find((plan) => plan.name === name)!));
    await this.settle();
  }

  /** As after a crash: the old template, reading whatever its volumes hold now. */
  async restartContainer(name: string): Promise<void> {
    await this.stop(name);
    await this.start(this.pod(name));
    await this.settle();
  }

  /** Restarts pods one at a time, by default the stale ones. */
  async rollOut(afterEach?: (name: string) => unknown, names = this.stale()): Promise<void> {
    for (const name of names) {
      await this.restart(name);
      await afterEach?.(name);
    }
  }

  /** Plays the platform behind a CSI or emptyDir volume: its files, for running pods and later ones. */
  deliver(volume: string, files: Record<string, string>): void {
    this.node.delivered.set(volume, new Map(Object.entries(files).map(([name, text]) => [name, { text, mode: 0o644 }])));
    for (const pod of this.pods) pod.syncVolumes(this.objects);
  }

  /** Gives a Service an outside name or IP address, as a load balancer would. It exists only on the private loopback. */
  async expose(host: string, service: string): Promise<void> {
    this.network.expose(host, service);
    await this.route();
  }

  /** Runs a command in a pod's sandbox, with its declared ports on 127.0.0.1, where an exec probe looks for them. */
  async exec(name: string, command: string[]): Promise<Outcome> {
    const pod = this.pod(name);
    const routes = (pod.container.ports ?? []).map(({ containerPort: port }) => ({
      listen: { host: '127.0.0.1', port },
      targets: [{ host: pod.ip, port }],
    }));
    await this.network.update(ofKind(this.objects, 'Service'), this.pods, routes);
    const outcome = pod.exec(command);
    await this.route();
    return outcome;
  }

  /** Has every ready stand-in dial each of its peers now. */
  async links(): Promise<LinkReport[]> {
    const reports = this.pods
      .filter((pod) => pod.ready && 'node' in pod.program.files)
      .map(async (pod) => {
        const { body } = await send(`http://${pod.ip}:${controlPort}/links`);
        return Object.entries<LinkResult>(body).map(([peer, result]) => ({ pod: pod.name, peer, ...result }));
      });
    return (await Promise.all(reports)).flat();
  }

  /** The log lines since the last call in which any process refused a certificate or a token, or was refused. */
  refusals(): string[] {
    return this.pods.flatMap(({ name, log }) => {
      const end = log.lastIndexOf('\n') + 1;
      const lines = log.slice(this.logsRead.get(name), end).split('\n');
      this.logsRead.set(name, end);
      return lines.filter((line) => refusal.test(line)).map((line) => `${name}: ${line}`);
    });
  }

  /** The items of `kubectl get pods -o yaml`; `toDump` prints them. */
  podObjects(): KubeObject[] {
    return this.pods.map((pod) => pod.toObject());
  }

  async close(): Promise<void> {
    await Promise.all(this.pods.map((pod) => pod.stop(0)));
    await this.network.close();
  }

  private plans(): PodPlan[] {
    const { only, replicas } = this.options;
    return ofKind(this.objects, 'Deployment', 'StatefulSet', 'DaemonSet', 'Pod')
      .filter(({ metadata }) => only?.includes(metadata.name) ?? true)
      .flatMap((workload) => {
        const { kind, metadata, spec } = workload;
        const length = replicas?.[metadata.name] ?? (kind === 'StatefulSet' ? (spec.replicas ?? 1) : 1);
        const template = kind === 'Pod' ? { metadata, spec } : spec.template;
        return Array.from({ length }, (_, index) => ({ name: `${metadata.name}-${index}`, workload, template }));
      });
  }

  private create(plan: PodPlan): Pod {
    const pod = new Pod(plan, this.node);
    const problems = pod.syncVolumes(this.objects);
    if (problems.length > 0) throw new Error(problems.join('\n'));
    this.podsByName.set(pod.name, pod);
    return pod;
  }

  private async start(pod: Pod): Promise<void> {
    await pod.start();
    pod.ready = true;
    await this.route();
  }

  private async settle(): Promise<void> {
    await Promise.all(this.pods.filter((pod) => pod.ready).map((pod) => pod.healthy()));
  }

  private route(): Promise<void> {
    return this.network.update(ofKind(this.objects, 'Service'), this.pods);
  }
}

/** Runs `body` on a new rig, and ends every process afterwards. One rig at a time: they would share addresses. */
export async function withRig<T>(options: RigOptions, body: (rig: Rig) => Promise<T>): Promise<T> {
  const rig = new Rig(options);
  try {
    return await body(rig);
  } catch (error) {
    const exited = rig.pods.filter((pod) => pod.ready && !pod.running).map((pod) => pod.lastWords);
    console.error([...rig.refusals().slice(0, 10), ...exited].join('\n'));
    throw error;
  } finally {
    await rig.close();
  }
}
