// A project whose certificates are renewed and rotated, and the cluster that runs its renders.
import { isDeepStrictEqual } from 'node:util';
import { pairFiles } from '../../e2e/support/installations.ts';
import { formatDiagnostic } from '../diagnostics.ts';
import { readStream, writeStream } from '../krm/stream.ts';
import { renew } from '../lifecycle/renew.ts';
import { startRotation, stepRotation } from '../lifecycle/rotate.ts';
import { rotationNotes } from '../lifecycle/rotation-notes.ts';
import { runPipeline } from '../pipeline.ts';
import { planFor } from '../profiles/index.ts';
import { proveStage } from '../render/rollout.ts';
import { sidesOf } from './acceptance.ts';
import { Project, find, ofKind, secret } from './project.ts';
import { sample } from './sample.ts';

export const controlPlane = `${sample('host')}---\n${sample('karmada-api')}`;

export class AgingProject extends Project {
  static async karmada(spec = {}) {
    const project = new AgingProject({ profile: 'karmada', layout: 'split', ...spec });
    await project.init();
    return project;
  }

  /** Adopts one CA from a certificate, which may have its chain behind it, and its key. */
  adopt(authority, pair, options = {}) {
    const files = secret(this.document.metadata.namespace, 'ca', pairFiles({ [authority]: pair }));
    return this.import([files], { only: authority, ...options });
  }

  renew(component?) {
    const { state, notes } = renew(this.layout, this.keyring, component, this.now);
    this.save(state);
    return notes.join('\n');
  }

  async rotate(...only) {
    return this.#moveTo(await startRotation({ ...this.context, only }));
  }

  step(direction = 1) {
    return this.#moveTo(stepRotation(this.layout, this.keyring, direction, this.now));
  }

  /** What `rotate --from` says of a dump, a line each. */
  prove(dump) {
    const { layout } = this;
    const resources = readStream(JSON.stringify({ apiVersion: 'v1', kind: 'List', items: dump }), 'dump.json');
    return proveStage(planFor(layout), layout.spec.state, resources).map(formatDiagnostic);
  }

  /** A render of Karmada, with what it presents and trusts. */
  async snapshot(input = controlPlane) {
    // Not through `render`, which spends most of its time parsing the output again.
    const job = {
      layout: this.layout,
      resources: readStream(input, 'input.yaml'),
      readKeyring: () => this.keyring,
      now: this.now,
    };
    const { resources, diagnostics } = await runPipeline(job);
    const objects = resources.map((resource) => structuredClone(resource.read()));
    const messages = diagnostics.map(formatDiagnostic).join('\n');
    return { text: writeStream(resources), objects, messages, ...sidesOf(objects), time: this.now };
  }

  #moveTo(state) {
    const { layout } = this;
    this.save(state);
    return rotationNotes(layout, planFor(layout), layout.spec.state, state).join('\n');
  }
}

export const workloadsOf = (objects) => ofKind(objects, 'Deployment', 'StatefulSet');

/** The pod that a workload runs, as `kubectl get` shows it. */
export function podOf({ metadata: { name, namespace }, spec: { template } }, suffix = 0) {
  const status = { phase: 'Running', conditions: [{ type: 'Ready', status: 'True' }] };
  const metadata = { ...template.metadata, name: `${name}-${suffix}`, namespace };
  return structuredClone({ apiVersion: 'v1', kind: 'Pod', metadata, spec: template.spec, status });
}

export const hooksOf = (objects) => objects.filter(({ kind }) => /WebhookConfiguration$|^APIService$|^ConfigMap$/.test(kind));

/** The pods and caBundles of a cluster that has rolled a render out. */
export const dumpOf = (objects) => [...workloadsOf(objects).map((workload) => podOf(workload)), ...hooksOf(objects)];

/** The workloads whose pod template differs between two renders. */
export function restarted(before, after) {
  return workloadsOf(after.objects)
    .filter(
      ({ kind, metadata, spec }) => !isDeepStrictEqual(spec.template, find(before.objects, kind, metadata.name).spec.template),
    )
    .map(({ metadata }) => metadata.name)
    .sort();
}

/** The workloads of a render that a command's notes say will restart. */
export function announced(notes, { objects }) {
  const named = /^Restarts.*: (.*)\.$/m.exec(notes)[1].split(', ');
  return workloadsOf(objects)
    .filter(({ spec }) => named.includes(spec.template.metadata.annotations['certplan.dev/components']))
    .map(({ metadata }) => metadata.name)
    .sort();
}

/** A member's agent and the Karmada API's cluster-info, which a layout with `memberSpec` serves beside the control plane. */
export const memberSpec = { karmada: { endpoint: 'https://karmada.example.com:5443', members: ['member1'] } };
export const withMember = `${controlPlane}---
apiVersion: apps/v1
kind: Deployment
metadata: {name: karmada-agent, namespace: karmada-system}
spec:
  template:
    spec:
      containers:
        - {name: karmada-agent, command: [karmada-agent, --cluster-name=member1]}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: cluster-info, namespace: kube-public}
data:
  kubeconfig: |
    apiVersion: v1
    kind: Config
    clusters:
      - name: ""
        cluster:
          server: https://karmada.example.com:5443
`;
