// One pod as one real process, which sees its volumes and nothing else of the machine but the system's libraries.
import { type ChildProcess, spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import {
  chmodSync,
  closeSync,
  existsSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  realpathSync,
  statSync,
} from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { V1Container, V1PodSpec, V1PodTemplateSpec, V1Volume } from '@kubernetes/client-node';
import { tempFolder } from '../support/folders.ts';
import type { KubeObject } from '../support/objects.ts';
import { attempt, type Outcome, tool } from '../support/tools.ts';
import { send } from './http.ts';
import { addressOf } from './network.ts';
import { type Program, programFor, type StandIn } from './programs.ts';
import { type Files, swapFiles, volumeFiles } from './volumes.ts';

export interface PodPlan {
  name: string;
  workload: KubeObject;
  template: V1PodTemplateSpec;
}

/** What a pod needs from the rig. */
export interface Node {
  /** Outlives the pod: holds its logs, host paths and claims. */
  folder: string;
  standIns: Record<string, StandIn>;
  /** Files that the platform delivers, by volume name. */
  delivered: Map<string, Files>;
}

const graceMilliseconds = 1500;

export class Pod {
  readonly name: string;
  readonly namespace: string;
  readonly ip: string;
  readonly spec: V1PodSpec;
  readonly container: V1Container;
  readonly program: Program;
  /** Whether Services send it new connections. */
  ready = false;
  private readonly folder = tempFolder('pod');
  private readonly logFile: string;
  private readonly createdAt = new Date().toISOString().replace(/\.\d+/, '');
  private sandbox?: ChildProcess;

  constructor(
    readonly plan: PodPlan,
    private readonly node: Node,
  ) {
    this.name = plan.name;
    this.namespace = plan.workload.metadata.namespace!;
    this.ip = addressOf(`pod/${this.namespace}/${this.name}`);
    this.spec = plan.template.spec!;
    this.logFile = join(node.folder, `${this.name}.log`);
    const container = this.spec.containers.find((it) => programFor(it, node.standIns));
    if (!container) throw new Error(`The rig has no program for ${this.name}: give it a stand-in, or leave it out with \`only\``);
    this.container = container;
    this.program = programFor(container, node.standIns)!;
  }

  get running(): boolean {
    return this.sandbox?.exitCode === null && this.sandbox.signalCode === null;
  }

  /** Everything that pods of this name have printed. */
  get log(): string {
    return existsSync(this.logFile) ? readFileSync(this.logFile, 'utf8') : '';
  }

  get lastWords(): string {
    return `--- ${this.name}\n${this.log.trimEnd().split('\n').slice(-8).join('\n').slice(-3000)}`;
  }

  /** The container's arguments with $(VAR) expanded. Pods share one network, so "any address" becomes the pod's own. */
  get args(): string[] {
    const env = this.env();
    return [...(this.container.command?.slice(1) ?? []), ...(this.container.args ?? [])].map((word) =>
      expand(word, env).replace(/(?<![\d.])0\.0\.0\.0(?![\d./])/g, this.ip),
    );
  }

  matches(namespace: string, selector?: Record<string, string>): boolean {
    const labels = this.plan.template.metadata?.labels ?? {};
    return namespace === this.namespace && !!selector && Object.entries(selector).every(([key, value]) => labels[key] === value);
  }

  port(nameOrNumber: string | number): number {
    return this.container.ports?.find(({ name }) => name === nameOrNumber)?.containerPort ?? Number(nameOrNumber);
  }

  /** Brings the volumes up to date. One that cannot be filled keeps its old files, and is among the problems returned. */
  syncVolumes(objects: KubeObject[]): string[] {
    return (this.spec.volumes ?? []).flatMap((volume) => {
      try {
        const files = this.node.delivered.get(volume.name) ?? volumeFiles(volume, this.namespace, objects);
        if (files) swapFiles(this.volumeFolder(volume.name), files, this.spec.securityContext?.fsGroup);
        return [];
      } catch (error) {
        return [`${this.name}: ${(error as Error).message}`];
      }
    });
  }

  /** The text of each file in the container's Secret and ConfigMap volumes, by its path there. */
  files(): Record<string, string> {
    const entries = (this.container.volumeMounts ?? []).flatMap(({ name, mountPath, subPath }) => {
      const data = join(this.volumeFolder(name), '..data', subPath ?? '');
      if (!existsSync(data)) return [];
      const names = statSync(data).isFile() ? [''] : readdirSync(data, { recursive: true, encoding: 'utf8' });
      return names
        .filter((it) => statSync(join(data, it)).isFile())
        .map((it) => [join(mountPath, it), readFileSync(join(data, it), 'utf8')]);
    });
    return Object.fromEntries(entries);
  }

  async start(): Promise<void> {
    const log = openSync(this.logFile, 'a');
    this.sandbox = spawn(tool('bwrap'), this.inSandbox(this.program.command(this.args, this.ip)), {
      stdio: ['ignore', log, log],
    });
    closeSync(log);
    await this.healthy();
  }

  /** Waits for the readiness probe, which like the kubelet's verifies no certificate. */
  async healthy(): Promise<void> {
    const url = this.program.readyUrl(this.args, this.ip);
    for (const deadline = Date.now() + 180_000; this.running && Date.now() < deadline; await sleep(150)) {
      const answer = await send(url, { rejectUnauthorized: false }).catch(() => undefined);
      if (answer?.status === 200) return;
    }
    throw new Error(`${this.name} ${this.running ? 'never became ready' : 'exited'}\n${this.lastWords}`);
  }

  /** SIGTERM, then SIGKILL after a short grace: an API server would wait a minute for its watches. */
  async stop(grace = graceMilliseconds): Promise<void> {
    this.ready = false;
    if (!this.running) return;
    const { pid } = this.sandbox!;
    const exited = once(this.sandbox!, 'exit');
    // bwrap forwards no signal, and exits when its child has.
    const signal = (name: NodeJS.Signals): void => {
      try {
        const child = Number(readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8'));
        process.kill(child || pid!, name);
      } catch {
        // It has just exited.
      }
    };
    signal('SIGTERM');
    const timer = setTimeout(signal, grace, 'SIGKILL');
    await exited;
    clearTimeout(timer);
  }

  exec(command: string[]): Outcome {
    return attempt('bwrap', this.inSandbox(command));
  }

  /** The pod as `kubectl get` shows it. */
  toObject(): KubeObject {
    const { workload, template } = this.plan;
    const kind = workload.kind === 'Deployment' ? 'ReplicaSet' : workload.kind;
    const owner = { apiVersion: workload.apiVersion, kind, name: this.ownerName(), controller: true };
    const metadata = { ...template.metadata, name: this.name, namespace: this.namespace, creationTimestamp: this.createdAt };
    const conditions = [{ type: 'Ready', status: this.ready && this.running ? 'True' : 'False' }];
    return structuredClone({
      apiVersion: 'v1',
      kind: 'Pod',
      metadata: { ...metadata, ...(kind !== 'Pod' && { ownerReferences: [owner] }) },
      spec: this.spec,
      status: { phase: this.running ? 'Running' : 'Failed', podIP: this.ip, conditions },
    });
  }

  private ownerName(): string {
    const { kind, metadata } = this.plan.workload;
    return kind === 'Deployment'
      ? `${metadata.name}-${createHash('sha256').update(JSON.stringify(this.plan.template)).digest('hex').slice(0, 10)}`
      : metadata.name;
  }

  private env(): Record<string, string> {
    const fields: Record<string, string> = {
      'status.podIP': this.ip,
      'metadata.name': this.name,
      'metadata.namespace': this.namespace,
    };
    const env: Record<string, string> = {};
    for (const { name, value = '', valueFrom } of this.container.env ?? []) {
      env[name] = valueFrom ? (fields[valueFrom.fieldRef?.fieldPath ?? ''] ?? '') : expand(value, env);
    }
    return env;
  }

  private volumeFolder(name: string): string {
    const claims: V1Volume[] = (this.plan.workload.spec.volumeClaimTemplates ?? []).map((claim: KubeObject) => ({
      name: claim.metadata.name,
      persistentVolumeClaim: { claimName: claim.metadata.name },
    }));
    const volume = [...(this.spec.volumes ?? []), ...claims].find((it) => it.name === name);
    if (!volume) throw new Error(`${this.name} mounts ${name}, which is not one of its volumes`);
    // Each pod has a node to itself.
    const lasting = volume.hostPath?.path ?? volume.persistentVolumeClaim?.claimName;
    const folder = lasting ? join(this.node.folder, this.name, lasting) : join(this.folder, name);
    mkdirSync(folder, { recursive: true });
    if (volume.emptyDir) chmodSync(folder, 0o777);
    return folder;
  }

  private mounts(): string[] {
    const mounts = (this.container.volumeMounts ?? []).toSorted((a, b) => a.mountPath.length - b.mountPath.length);
    return mounts.flatMap(({ name, mountPath, subPath, readOnly }) => {
      const folder = this.volumeFolder(name);
      const source = join(folder, subPath ?? '');
      if (!existsSync(source)) mkdirSync(source, { recursive: true });
      const outer = mounts.findLast((it) => mountPath.startsWith(join(it.mountPath, '/')));
      if (outer && statSync(source).isDirectory()) {
        mkdirSync(join(this.volumeFolder(outer.name), relative(outer.mountPath, mountPath)), { recursive: true });
      }
      // A subPath is bound to the file of this moment, which is why it never refreshes.
      const bind = readOnly || existsSync(join(folder, '..data')) ? '--ro-bind' : '--bind';
      return ['--perms', '0755', '--dir', dirname(mountPath), bind, realpathSync(source), mountPath];
    });
  }

  private inSandbox(command: string[]): string[] {
    const { runAsUser, runAsGroup = 0, fsGroup } = { ...this.spec.securityContext, ...this.container.securityContext };
    const user = [
      '/rig/setpriv',
      `--reuid=${runAsUser}`,
      `--regid=${runAsGroup}`,
      `--groups=${fsGroup ?? runAsGroup}`,
      '--pdeathsig=keep',
    ];
    const env = {
      PATH: '/rig:/usr/bin',
      GOMAXPROCS: '2',
      RIG_POD_IP: this.ip,
      RIG_POD_NAME: this.name,
      ...this.program.env,
      ...this.env(),
    };
    return [
      ...[
        '--die-with-parent',
        '--clearenv',
        '--dev',
        '/dev',
        '--proc',
        '/proc',
        '--perms',
        '1777',
        '--tmpfs',
        '/tmp',
        '--dir',
        '/etc',
        '--dir',
        '/rig',
      ],
      ...['/usr/bin', '/usr/lib', '/usr/lib64', '/bin', '/lib', '/lib64', '/etc/hosts', '/etc/nsswitch.conf'].flatMap((path) => [
        '--ro-bind-try',
        path,
        path,
      ]),
      ...Object.entries({ ...this.program.files, setpriv: tool('setpriv') }).flatMap(([name, path]) => [
        '--ro-bind',
        path,
        `/rig/${name}`,
      ]),
      ...this.mounts(),
      ...Object.entries(env).flatMap(([name, value]) => ['--setenv', name, value]),
      ...['--chdir', '/', '--', ...(runAsUser ? user : []), ...command],
    ];
  }
}

function expand(text: string, env: Record<string, string>): string {
  return text.replace(/\$\$|\$\((\w+)\)/g, (whole, name) => (name ? (env[name] ?? whole) : '$'));
}
