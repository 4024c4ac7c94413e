/** Proves from a dump of live objects that a rotation's stage has reached every pod and every caBundle. */
import type { State } from '../config/types.ts';
import { type Diagnostic, Refusal, error, warning } from '../diagnostics.ts';
import type { Resource } from '../krm/resource.ts';
import { type Claim, claimHooks } from '../manifests/bundles.ts';
import type { Hook } from '../manifests/hooks.ts';
import { readInput } from '../manifests/input.ts';
import { COMPONENTS, KEYS, WIRED_BY } from '../manifests/marks.ts';
import { decodeBase64 } from '../manifests/secrets.ts';
import { secretsIn } from '../manifests/volumes.ts';
import type { Workload } from '../manifests/workloads.ts';
import { readCertificates } from '../pki/read.ts';
import { fingerprintOf, storedCertificates } from '../pki/stored.ts';
import { type Component, type Plan, TOKEN } from '../plan/plan.ts';
import { recordOf, signersUsedBy, stampOf, trustedKeys } from '../plan/schedule.ts';
import { resolveNames } from '../manifests/names.ts';
import type { KeyRecord } from '../config/types.ts';

/** The public key by which a bundle trusts an authority. */
function anchorOf({ imported, fingerprint }: KeyRecord): string {
  const root = storedCertificates(imported?.chain).at(-1);
  return root ? fingerprintOf(root.spki) : fingerprint;
}

function keysIn({ bundle }: Hook): string[] {
  try {
    return readCertificates(decodeBase64(bundle ?? '')?.toString() ?? '').map(({ spki }) => fingerprintOf(spki));
  } catch (thrown) {
    if (thrown instanceof Refusal) return [];
    throw thrown;
  }
}

function componentsOf({ metadata }: Workload): string[] {
  return String(metadata.annotations?.[COMPONENTS] ?? '').split(',');
}

function podLaggards(
  plan: Plan,
  state: State,
  rotating: readonly string[],
  affected: readonly Component[],
  workloads: readonly Workload[],
): Diagnostic[] {
  const names = new Set(affected.map(({ name }) => name));
  const secrets = new Set(affected.flatMap((component) => [...component.secrets.map(({ name }) => name), ...component.replaces]));
  const stage = `stage ${state.rotation?.stage}`;
  return workloads.flatMap((workload) => {
    const { resource, metadata, spec, namespace } = workload;
    const { [WIRED_BY]: owner, [KEYS]: stamps } = metadata.annotations ?? {};
    // Old ReplicaSets keep old templates for ever, and a finished pod holds no connection.
    const isRunning =
      resource.kind === 'Pod'
        ? !['Succeeded', 'Failed'].includes(resource.read(['status', 'phase']) ?? '')
        : workload.rolls && resource.kind !== 'ReplicaSet';
    if (!isRunning || (owner !== undefined && owner !== plan.owner)) return [];
    if (stamps === undefined) {
      const usesOurs = owner
        ? componentsOf(workload).some((name) => names.has(name))
        : namespace === plan.namespace && (spec.volumes ?? []).flatMap(secretsIn).some((name) => secrets.has(name));
      return usesOurs
        ? [
            error(
              `uses this layout's Secrets, and does not show which stage it runs; wait until it has ended or been replaced`,
              resource.place(),
            ),
          ]
        : [];
    }
    const entries = String(stamps)
      .split(',')
      .map((entry) => entry.split('='));
    const behind = entries.flatMap(([name = '', stamp]) =>
      rotating.includes(name) && stamp !== stampOf(state, name) ? [name] : [],
    );
    return behind.length > 0
      ? [
          error(
            `does not run ${stage} of ${behind.join(', ')}; apply the last commit, and wait for its restart`,
            resource.place(),
          ),
        ]
      : [];
  });
}

function hookLaggards(
  state: State,
  rotating: readonly string[],
  hooks: readonly Hook[],
  claims: readonly Claim[],
): { laggards: Diagnostic[]; ours: Set<Hook> } {
  const ours = new Set<Hook>();
  const claimed = new Map(claims.map((claim) => [claim.hook, claim]));
  const sides = rotating
    .filter((name) => name !== TOKEN)
    .map((name) => ({
      name,
      wanted: trustedKeys(state, name).map(({ record }) => anchorOf(record)),
      known: [state, state.rotation?.other].flatMap((keys) => (keys && recordOf(keys, name)) ?? []).map(anchorOf),
    }));
  const current = new Set(Object.values(state.authorities ?? {}).map(anchorOf));
  const laggards = hooks.flatMap((hook) => {
    const present = keysIn(hook);
    const claim = claimed.get(hook);
    // A hook whose Service is not in the dump is known by the CA that it holds, unless authorities share that CA.
    const holders = sides.filter(({ known }) => known.some((key) => present.includes(key)));
    const relevant = claim ? sides.filter(({ name }) => claim.trust.authorities.includes(name)) : holders;
    if (relevant.length > 0) ours.add(hook);
    const isAtStage = ({ wanted, known }: (typeof sides)[number]): boolean =>
      wanted.every((key) => present.includes(key)) &&
      known.every((key) => wanted.includes(key) || current.has(key) || !present.includes(key));
    const isBehind = claim ? !relevant.every(isAtStage) : relevant.length > 0 && !relevant.some(isAtStage);
    return isBehind
      ? [
          error(
            `does not hold the bundle of stage ${state.rotation?.stage}; apply the last commit to its cluster`,
            hook.resource.place(hook.path),
          ),
        ]
      : [];
  });
  return { laggards, ours };
}

/** Errors name what lags behind, or what the dump would have to show and does not. */
export function proveStage(plan: Plan, state: State, dump: readonly Resource[]): Diagnostic[] {
  const rotating = [...Object.keys(state.rotation?.other.authorities ?? {}), ...(state.rotation?.other.token ? [TOKEN] : [])];
  const affected = plan.components.filter((component) => signersUsedBy(component, plan).some((name) => rotating.includes(name)));
  const { workloads, hooks, services } = readInput(dump, plan.namespace);
  const wired = workloads.filter(({ metadata }) => metadata.annotations?.[WIRED_BY] === plan.owner);
  // A Deployment's template says what was applied, but only its pods say what runs.
  const isIdle = ({ resource }: Workload): boolean =>
    ['Job', 'CronJob'].includes(resource.kind) || (resource.read(['spec', 'replicas']) === 0 && resource.kind !== 'ReplicaSet');
  const seen = new Set(wired.filter((workload) => workload.resource.kind === 'Pod' || isIdle(workload)).flatMap(componentsOf));
  const expected = new Set(wired.filter(({ resource }) => resource.kind !== 'ReplicaSet').flatMap(componentsOf));

  const claims = claimHooks(plan, hooks, resolveNames(plan, { services }, []), []);
  const { laggards, ours } = hookLaggards(state, rotating, hooks, claims);
  const problems = [...podLaggards(plan, state, rotating, affected, workloads), ...laggards];
  const missing = (message: string): void => void problems.push(error(message, plan.place('state', 'rotation')));

  for (const { name, essential, remote } of affected) {
    if (seen.has(name) || !(essential || expected.has(name))) continue;
    missing(
      `the dump shows no pod of ${name}; add \`kubectl get pods,deployments,cronjobs -o yaml\` from ${remote ? 'its member cluster' : `namespace ${plan.namespace}`}`,
    );
  }
  if (seen.size === 0 && affected.length > 0 && problems.length === 0)
    missing('the dump shows no pod of this layout; add `kubectl get pods -o yaml`');

  const published = affected.filter(
    ({ name, publication }) => seen.has(name) && publication?.trust.authorities.some((each) => rotating.includes(each)),
  );
  const claimedComponents = new Set(claims.map(({ component }) => component));
  const hasUnclaimed = [...ours].some((hook) => !claims.some((claim) => claim.hook === hook));
  for (const { name } of published.filter(
    (component) => component.dialled && !claimedComponents.has(component.name) && !hasUnclaimed,
  )) {
    missing(
      `the dump shows no caBundle for ${name}; add the webhook configurations, APIServices and CRDs of the API server that dials it`,
    );
  }
  if (ours.size === 0 && published.some(({ declared }) => declared)) {
    problems.push(
      warning(
        'the dump shows no caBundle; if a webhook or an APIService dials a component, its bundle is not proved',
        plan.place('state', 'rotation'),
      ),
    );
  }
  return problems;
}
