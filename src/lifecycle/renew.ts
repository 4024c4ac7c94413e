/** `renew`: starts a new window now, for every leaf or for one component's. */
import { abridged } from '../abridged.ts';
import { formatTime } from '../config/time.ts';
import type { KeyRecord, Layout, State } from '../config/types.ts';
import { suggestion } from '../config/validate.ts';
import { refuse } from '../diagnostics.ts';
import { storedCertificates } from '../pki/stored.ts';
import { currentWindow } from '../pki/window.ts';
import { type Identity, type Plan, contentsReadBy, isPrivate, signersOf } from '../plan/plan.ts';
import { anchorOf, signingRecord, timeOf, trustedKeys, usersOf, windowClock } from '../plan/schedule.ts';
import { planFor } from '../profiles/index.ts';
import { type Change, type Keyring, requireState, sealState } from './state.ts';

/** Why an authority can give no new certificate. */
function obstacleOf(state: State, name: string, now: number): string | undefined {
  const { imported } = signingRecord(state, name);
  if (imported && !imported.key) return `${name} was imported without its key`;
  return storedCertificates(imported?.chain).some(({ notAfter }) => notAfter <= now) ? `${name} has expired` : undefined;
}

function restartsOf(
  layout: Layout,
  plan: Plan,
  [before, after]: [State, State],
  renewed: readonly Identity[],
  now: number,
): string[] {
  const signedAt = (state: State, { since }: KeyRecord): number =>
    currentWindow(timeOf(since), layout.lifetimes.authority, windowClock(state, now)).start;
  // Under manual renewal this is also when a CA that is due gets re-signed, which no pod rereads.
  const resigned = plan.authorities
    .map(({ name }) => name)
    .filter((name) =>
      trustedKeys(after, name).some(({ record }) => !record.imported && signedAt(before, record) !== signedAt(after, record)),
    );
  const trusting = new Set(usersOf(plan, resigned));
  const holders = new Set(renewed.flatMap((identity) => identity.holders));
  return plan.components
    .filter((component) => trusting.has(component) || (holders.has(component.name) && component.reload === 'restart'))
    .map(({ name }) => name);
}

/** A pod may hold more than its leaves: a CA's key, or the token key. */
function cureFor(plan: Plan, component: string | undefined): string {
  const held = plan.components.filter(({ name }) => name === component).flatMap(contentsReadBy);
  const names = new Set(held.filter(isPrivate).flatMap((content) => signersOf(content, plan.identities)));
  const flags = [...names].sort().map((name) => `--authority ${name}`);
  return flags.length > 0
    ? `If the keys of ${component} have leaked, the cure is \`certplan rotate FILE ${flags.join(' ')}\``
    : 'If a key has leaked, the cure is `certplan rotate FILE --authority NAME` for its authority';
}

export function renew(layout: Layout, keyring: Keyring, component: string | undefined, now: number): Change {
  const plan = planFor(layout);
  const { state, seed } = requireState(layout, plan, keyring);
  const holders = [...new Set([...plan.identities.values()].flatMap((identity) => identity.holders))];
  if (component !== undefined && !holders.includes(component)) {
    refuse(
      `has no component ${component} with a generated certificate; ${suggestion(component, holders)}`,
      layout.place('components'),
    );
  }
  const identities = [...plan.identities.values()].filter(
    (identity) => component === undefined || identity.holders.includes(component),
  );
  const authorities = [...new Set(identities.map(({ authority }) => authority))];
  const obstacles = new Map(authorities.map((name) => [name, obstacleOf(state, name, now)]));
  const renewed = identities.filter(({ authority }) => obstacles.get(authority) === undefined);
  const stuck = [...obstacles].flatMap(([name, obstacle]) =>
    obstacle
      ? [`${obstacle}, so its certificates cannot be renewed; replace it with \`certplan rotate --authority ${name}\``]
      : [],
  );
  if (renewed.length === 0 && stuck.length > 0) refuse(stuck.join('. '), layout.place('state', 'authorities'));

  // A window that began in this very second would give the same keys again.
  const starts = renewed.map(
    (identity) => currentWindow(anchorOf(state, identity), identity.lifetime, windowClock(state, now)).start,
  );
  const time = formatTime(starts.reduce((latest, start) => Math.max(latest, start + 1), now));
  const change =
    component === undefined
      ? { renewed: time, renewedComponents: undefined, held: state.held && time }
      : { renewedComponents: { ...state.renewedComponents, [component]: time } };
  const next = sealState({ ...state, ...change }, seed);

  const notes = [
    `Renewed ${renewed.length === 1 ? '1 certificate' : `${renewed.length} certificates`}. Commit the layout, render and apply.`,
    `Restarts, where installed: ${abridged(restartsOf(layout, plan, [state, next], renewed, now), 40).join(', ') || 'none'}.`,
    ...stuck.map((message) => `${message}.`),
    ...renewed
      .filter(({ usesTokenKey }) => usesTokenKey)
      .map(
        ({ commonName }) =>
          `The certificate of ${commonName} keeps its key, which also signs tokens. Only \`certplan rotate\` replaces that key.`,
      ),
    `Kubernetes revokes nothing: the old certificates are accepted until they expire. ${cureFor(plan, component)}. ` +
      'If the seed has leaked, it is `certplan rotate FILE`.',
  ];
  return { state: next, notes };
}
