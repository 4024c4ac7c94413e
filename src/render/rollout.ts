/** Proves from a dump of live objects that a rotation's stage has reached every pod and every caBundle. */
import type { KeyRecord, State } from '../config/types.ts';
import { type Diagnostic, error, unlessRefused, warning } from '../diagnostics.ts';
import type { Resource } from '../krm/resource.ts';
import { type Claim, claimHooks } from '../manifests/bundles.ts';
import type { Hook } from '../manifests/hooks.ts';
import { readInput } from '../manifests/input.ts';
import { COMPONENTS, KEYS, WIRED_BY } from '../manifests/marks.ts';
import { resolveNames } from '../manifests/names.ts';
import { decodeBase64 } from '../manifests/secrets.ts';
import { secretsIn } from '../manifests/volumes.ts';
import { type Workload, isFinishedPod } from '../manifests/workloads.ts';
import { readCertificates } from '../pki/read.ts';
import { fingerprintOf, storedCertificates } from '../pki/stored.ts';
import type { Component, Plan } from '../plan/plan.ts';
import { recordOf, rotatedKeys, stampOf, trustedKeys, usersOf } from '../plan/schedule.ts';

interface Stage {
  plan: Plan;
  state: State;
  rotation: NonNullable<State['rotation']>;
  /** The keys that it changes, and the components that use them. */
  names: string[];
  affected: Component[];
}

function componentsOf({ metadata }: Workload): string[] {
  return String(metadata.annotations?.[COMPONENTS] ?? '').split(',');
}

function isPod({ resource }: Workload): boolean {
  return resource.kind === 'Pod';
}

/** A finished pod holds no connection, old ReplicaSets keep old templates for ever, and a Job's pods speak for it. */
function matters(workload: Workload): boolean {
  const { resource, rolls } = workload;
  return isPod(workload) ? !isFinishedPod(resource) : rolls && resource.kind !== 'ReplicaSet';
}

function isReady({ resource }: Workload): boolean {
  const conditions = resource.read<({ type?: string; status?: unknown } | null)[]>(['status', 'conditions']);
  return Array.isArray(conditions) && conditions.some((each) => each?.type === 'Ready' && each.status === 'True');
}

function podLaggards({ plan, state, rotation, names, affected }: Stage, workloads: readonly Workload[]): Diagnostic[] {
  const components = new Set(affected.map(({ name }) => name));
  const planned = new Set(affected.flatMap(({ secrets }) => secrets.map(({ name }) => name)));
  const former = new Set(affected.flatMap(({ replaces }) => replaces));

  function fault(workload: Workload): string | undefined {
    const { [WIRED_BY]: owner, [KEYS]: annotation } = workload.metadata.annotations ?? {};
    const mounted = workload.namespace === plan.namespace ? (workload.spec.volumes ?? []).flatMap(secretsIn) : [];
    // A pod that still bears a renamed layout's old name is known by its Secrets.
    const isOurs = owner === plan.owner || mounted.some((name) => planned.has(name) || (!owner && former.has(name)));
    if (!isOurs) return undefined;
    const stamps = String(annotation ?? '')
      .split(',')
      .map((entry) => entry.split('='))
      .filter(([name = '']) => names.includes(name));
    if (stamps.length === 0) {
      const isSpared = owner === plan.owner && (annotation || !componentsOf(workload).some((name) => components.has(name)));
      return isSpared
        ? undefined
        : "uses this layout's Secrets, and does not show which stage it runs; render it with this layout, or wait until it has ended";
    }
    const behind = stamps.flatMap(([name = '', stamp]) => (stamp === stampOf(state, name) ? [] : [name]));
    if (behind.length > 0)
      return `does not run stage ${rotation.stage} of ${behind.join(', ')}; apply the last commit, and wait for its restart`;
    return isPod(workload) && !isReady(workload)
      ? `has stage ${rotation.stage} but is not ready; wait for it, or find out why it fails`
      : undefined;
  }
  return workloads.flatMap((workload) => {
    const message = fault(workload);
    return message ? [error(message, workload.resource.place())] : [];
  });
}

/** The public key by which a bundle trusts an authority. */
function anchorOf({ imported, fingerprint }: KeyRecord): string {
  const root = storedCertificates(imported?.chain).at(-1);
  return root ? fingerprintOf(root.spki) : fingerprint;
}

function keysIn({ bundle }: Hook): string[] {
  const pem = decodeBase64(bundle ?? '')?.toString() ?? '';
  return unlessRefused(
    () => readCertificates(pem),
    () => [],
  ).map(({ spki }) => fingerprintOf(spki));
}

/** The hooks that hold a rotating CA, or should, and whether each has the stage's bundle. */
function judgeHooks(
  { plan, state, rotation, names }: Stage,
  hooks: readonly Hook[],
  claims: readonly Claim[],
): { hook: Hook; claim: Claim | undefined; isAtStage: boolean }[] {
  const claimed = new Map(claims.map((claim) => [claim.hook, claim]));
  const published = new Set(plan.components.flatMap(({ publication }) => publication?.trust.authorities ?? []));
  const sides = [...published].map((name) => ({
    name,
    wanted: trustedKeys(state, name).map(({ record }) => anchorOf(record)),
    known: [state, rotation.other].flatMap((keys) => recordOf(keys, name) ?? []).map(anchorOf),
  }));
  return hooks.flatMap((hook) => {
    const [present, claim] = [keysIn(hook), claimed.get(hook)];
    // A hook whose Service is not in the dump is known by the CA that it holds, which several authorities may share.
    const own = sides.filter(({ name, known }) =>
      claim ? claim.trust.authorities.includes(name) : known.some((key) => present.includes(key)),
    );
    const rotating = own.filter(({ name }) => names.includes(name));
    const allowed = own.flatMap(({ wanted }) => wanted);
    const holds = ({ wanted, known }: (typeof sides)[number]): boolean =>
      wanted.every((key) => present.includes(key)) && known.every((key) => allowed.includes(key) || !present.includes(key));
    return rotating.length > 0 ? [{ hook, claim, isAtStage: claim ? rotating.every(holds) : rotating.some(holds) }] : [];
  });
}

/** Errors name what lags behind, or what the dump would have to show and does not. */
export function proveStage(plan: Plan, state: State, dump: readonly Resource[]): Diagnostic[] {
  const rotation = state.rotation as Stage['rotation'];
  const names = rotatedKeys(plan, rotation);
  const affected = usersOf(plan, names);
  const stage = { plan, state, rotation, names, affected };
  const { workloads: all, hooks, services } = readInput(dump, plan.namespace);
  const workloads = all.filter(matters);
  const bundles = judgeHooks(stage, hooks, claimHooks(plan, hooks, resolveNames(plan, { services }, []), []));
  const outdated = `does not hold the bundle of stage ${rotation.stage}; apply the last commit to its cluster`;
  const problems = [
    ...podLaggards(stage, workloads),
    ...bundles.flatMap(({ hook, isAtStage }) => (isAtStage ? [] : [error(outdated, hook.resource.place(hook.path))])),
  ];
  const place = plan.place('state', 'rotation');

  // A Deployment's template says what was applied, but only its pods say what runs.
  const wired = all.filter(({ metadata }) => metadata.annotations?.[WIRED_BY] === plan.owner);
  const isIdle = ({ resource }: Workload): boolean =>
    ['Job', 'CronJob'].includes(resource.kind) || (resource.read(['spec', 'replicas']) === 0 && resource.kind !== 'ReplicaSet');
  const seen = new Set(wired.filter((each) => (isPod(each) ? matters(each) : isIdle(each))).flatMap(componentsOf));
  const expected = new Set(wired.filter(matters).flatMap(componentsOf));
  for (const { name, essential, remote } of affected) {
    if (seen.has(name) || !(essential || expected.has(name))) continue;
    const source = remote ? 'its member cluster' : `namespace ${plan.namespace}`;
    problems.push(
      error(`the dump shows no pod of ${name}; add \`kubectl get pods,deployments,cronjobs -o yaml\` from ${source}`, place),
    );
  }
  if (problems.length === 0 && affected.length > 0 && !affected.some(({ name }) => seen.has(name)))
    problems.push(error('the dump shows no pod that uses these keys; add `kubectl get pods -o yaml`', place));

  const published = affected.filter(
    ({ name, publication }) => seen.has(name) && publication?.trust.authorities.some((each) => names.includes(each)),
  );
  const unproved = published.filter(({ name, dialled }) => dialled && !bundles.some(({ claim }) => claim?.component === name));
  // Each server whose name is unknown may be one of them.
  const strangers = new Set(bundles.flatMap(({ hook, claim }) => (claim ? [] : [hook.host])));
  for (const { name } of unproved.length > strangers.size ? unproved : []) {
    const remedy = 'add the webhook configurations, APIServices and CRDs of the API server that dials it';
    problems.push(error(`the dump shows no caBundle for ${name}; ${remedy}`, place));
  }
  if (bundles.length === 0 && unproved.length === 0 && published.some(({ declared }) => declared))
    problems.push(
      warning('the dump shows no caBundle; if a webhook or an APIService dials a component, its bundle is not proved', place),
    );
  return problems;
}
