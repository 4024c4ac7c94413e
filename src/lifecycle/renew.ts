/** `renew`: starts a new window now, for every leaf or for one component's. */
import { formatTime } from '../config/time.ts';
import type { Layout } from '../config/types.ts';
import { suggestion } from '../config/validate.ts';
import { refuse } from '../diagnostics.ts';
import { currentWindow } from '../pki/window.ts';
import { anchorOf, recordOf, windowClock } from '../plan/schedule.ts';
import { planFor } from '../profiles/index.ts';
import { type Change, type Keyring, requireState, sealState } from './state.ts';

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
  const isAdopted = (authority: string): boolean => {
    const { imported } = recordOf(state, authority) ?? {};
    return imported !== undefined && imported.key === undefined;
  };
  const renewed = identities.filter(({ authority }) => !isAdopted(authority));
  const stuck = [...new Set(identities.map(({ authority }) => authority).filter(isAdopted))];
  const rotateStuck = `${stuck.join(' and ')} came without a key, so certificates under that authority stay as they are until \`certplan rotate\``;
  if (renewed.length === 0) refuse(rotateStuck, layout.place('state', 'authorities'));

  // A window that began in this very second would give the same keys again.
  const starts = renewed.map(
    (identity) => currentWindow(anchorOf(state, identity), identity.lifetime, windowClock(state, now)).start,
  );
  const time = formatTime(starts.reduce((latest, start) => Math.max(latest, start + 1), now));
  const change =
    component === undefined
      ? { renewed: time, renewedComponents: undefined, held: state.held && time }
      : { renewedComponents: { ...state.renewedComponents, [component]: time } };

  const affected = new Set(renewed.flatMap((identity) => identity.holders));
  const restarts = plan.components
    .filter(({ name, reload }) => affected.has(name) && reload === 'restart')
    .map(({ name }) => name);
  const notes = [
    `Renewed ${renewed.length === 1 ? '1 certificate' : `${renewed.length} certificates`}. Commit the layout, render and apply. Restarts: ${restarts.join(', ') || 'none'}.`,
    ...(stuck.length > 0 ? [`${rotateStuck}.`] : []),
    ...renewed
      .filter(({ usesTokenKey }) => usesTokenKey)
      .map(
        ({ commonName }) =>
          `The certificate of ${commonName} keeps its key, which also signs tokens. Only \`certplan rotate\` replaces that key.`,
      ),
    'Kubernetes revokes nothing: the old certificates are accepted until they expire. If a key has leaked, the cure is ' +
      '`certplan rotate --authority NAME` for its authority, or `certplan rotate` if the seed has.',
  ];
  return { state: sealState({ ...state, ...change }, seed), notes };
}
