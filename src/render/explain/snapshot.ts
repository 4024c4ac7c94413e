/** What `--against` compares: the Secrets, caBundles and pod templates of one render. */
import type { Diagnostic } from '../../diagnostics.ts';
import type { Resource } from '../../krm/resource.ts';
import { applyPlan, needsOf } from '../../manifests/adapter.ts';
import { readInput } from '../../manifests/input.ts';
import { CHECKSUM, MADE_BY, WIRED_BY } from '../../manifests/marks.ts';
import type { Material } from '../../manifests/material.ts';
import { certificateObject } from '../../manifests/objects.ts';
import { decodeBase64, isEncrypted, isSecret, secretFiles } from '../../manifests/secrets.ts';
import { annotationsOf, typeOf } from '../../manifests/shape.ts';
import { secretsIn } from '../../manifests/volumes.ts';
import { checksumOf } from '../../manifests/wire.ts';
import { type Component, contentsReadBy } from '../../plan/plan.ts';
import { recordOf } from '../../plan/schedule.ts';
import { issueMaterial } from '../material.ts';
import { type Prepared, type Request, prepare } from '../render.ts';
import { authorityTerm, earliest } from '../terms.ts';

/** A Secret, or an object's caBundles. Its files hold private keys, so no text of theirs may be shown. */
export interface Holder {
  kind: 'secret' | 'caBundle';
  /** What is not certplan's on either side is not compared. */
  ours: boolean;
  /** Undefined when it is encrypted. A file whose base64 is broken has no text. */
  files: Map<string, string | undefined> | undefined;
}

export interface Snapshot {
  holders: Map<string, Holder>;
  /** The Secrets that pods mount, whether or not they are at hand. */
  mounted: Set<string>;
  /** The specs of cert-manager Certificates. */
  requests: Map<string, Record<string, unknown>>;
  pods: Map<string, { ours: boolean; checksum: unknown; template: unknown }>;
}

export function snapshotOf(resources: readonly Resource[], namespace: string): Snapshot {
  const { objects, workloads, hooks } = readInput(resources, namespace);
  const mounted = new Set(workloads.flatMap(({ spec }) => (spec.volumes ?? []).flatMap(secretsIn)));
  const snapshot: Snapshot = { holders: new Map(), mounted, requests: new Map(), pods: new Map() };
  const nameOf = ({ name, namespace: own }: Resource): string => (own && own !== namespace ? `${own}/${name}` : name);
  for (const object of objects) {
    const ours = annotationsOf(object)[MADE_BY] !== undefined;
    if (isSecret(object)) {
      snapshot.holders.set(nameOf(object), {
        kind: 'secret',
        ours,
        files: isEncrypted(object) ? undefined : secretFiles(object),
      });
    } else if (ours && typeOf(object) === 'Certificate.cert-manager.io') {
      snapshot.requests.set(nameOf(object), object.read(['spec']) ?? {});
    }
  }
  for (const { resource, host, bundle } of hooks) {
    const name = `${resource.kind}/${resource.name}`;
    const holder = snapshot.holders.get(name) ?? { kind: 'caBundle', ours: true, files: new Map() };
    // A placeholder, such as {{caBundle}}, counts as an empty bundle.
    holder.files?.set(host, decodeBase64(bundle ?? '')?.toString() ?? '');
    snapshot.holders.set(name, holder);
  }
  // A ReplicaSet leaves its pods running when its template changes.
  for (const { resource, metadata, spec } of workloads.filter((each) => each.rolls && each.resource.kind !== 'ReplicaSet')) {
    const { [CHECKSUM]: checksum, [WIRED_BY]: owner } = metadata.annotations ?? {};
    snapshot.pods.set(`${resource.kind}/${nameOf(resource)}`, {
      ours: owner !== undefined,
      checksum,
      template: { metadata, spec },
    });
  }
  return snapshot;
}

/** Stands in for the render of a component whose manifests are not at hand. */
function addPlanned(snapshot: Snapshot, { fit }: Prepared, component: Component, material: Material): void {
  const { name, remote, reload, secrets, requests, mounts, flags, env } = component;
  const prefix = remote ? `${name}/` : '';
  for (const { name: secret, data } of secrets) {
    const files = new Map(Object.entries(data).map(([file, content]) => [file, material.file(content).text]));
    snapshot.holders.set(prefix + secret, { kind: 'secret', ours: true, files });
  }
  for (const request of requests) {
    const { spec } = certificateObject(request, fit.plan.namespace, fit.names.alternativeNames(request.identity));
    snapshot.requests.set(prefix + request.secretName, spec as Record<string, unknown>);
  }
  const checksum = checksumOf([{ live: reload === 'live', contents: contentsReadBy(component) }], material);
  const volumes = mounts.map(({ source, ...mount }) => ({
    ...mount,
    source: source.kind === 'planned' ? source.secret.name : source,
  }));
  snapshot.pods.set(name, { ours: true, checksum, template: { volumes, flags, env } });
}

/** An imported CA signs nothing once it has ended, so such a layout is rendered as it last could be. */
function prepareWhileValid(request: Request): Prepared {
  const prepared = prepare(request);
  const { layout, plan, vault, now } = prepared.issuer;
  const ends = plan.authorities.map(({ name }) => {
    const record = vault && recordOf(vault.state, name);
    return vault && record?.imported?.key ? authorityTerm({ layout, state: vault.state, now }, record).end : undefined;
  });
  const end = earliest(ends) ?? Infinity;
  return end > now ? prepared : prepare({ ...request, now: end - 1 });
}

/**
 * Renders a layout, expired or not. `withPlan` adds what the input cannot show: with no manifests every component,
 * and otherwise those of other clusters.
 */
export async function renderSnapshot(request: Request, { withPlan }: { withPlan: boolean }): Promise<Snapshot> {
  const prepared = prepareWhileValid(request);
  const { fit, issuer } = prepared;
  const matched = new Set(fit.targets.map(({ component }) => component));
  const unseen = fit.plan.components.filter(
    (each) => withPlan && !each.forbidden && (fit.input.objects.length === 0 || (each.remote && !matched.has(each))),
  );
  const { contents, trusts } = needsOf(fit);
  const more = unseen.flatMap(({ secrets }) => secrets.flatMap(({ data }) => Object.values(data)));
  const material = await issueMaterial(issuer, { contents: [...contents, ...more], trusts });
  const problems: Diagnostic[] = [];
  const snapshot = snapshotOf(applyPlan(fit, request.resources, material, problems).resources, request.layout.namespace);
  for (const component of unseen) addPlanned(snapshot, prepared, component, material);
  return snapshot;
}
