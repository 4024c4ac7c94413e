/** What a render must say about time: what has run out, and what will unless somebody acts. */
import { DAY, formatTime } from '../config/time.ts';
import { type Diagnostic, error, info, warning } from '../diagnostics.ts';
import { type Identity, type Plan, plannedKeys } from '../plan/plan.ts';
import { recordOf, signingRecord } from '../plan/schedule.ts';
import { isMoving } from '../profiles/index.ts';
import type { Issuer } from './issue.ts';
import { type Moment, authorityTerm, termUnder } from './terms.ts';

/** How long before its leaves are first cut short an imported CA's end is announced. */
export const IMPORT_NOTICE = 90 * DAY;

/** Of what a render has issued. */
export async function deadlines(issuer: Issuer): Promise<Diagnostic[]> {
  const { layout, plan, vault, now } = issuer;
  if (!vault) return [];
  const { leaves, authorities } = await issuer.issued();
  const identities = leaves.map(({ identity }) => identity);
  return deadlinesOf({ layout, state: vault.state, now }, plan, [...authorities.keys()], identities);
}

export function deadlinesOf(
  moment: Moment,
  plan: Plan,
  authorities: readonly string[],
  identities: readonly Identity[],
): Diagnostic[] {
  const { layout, state, now } = moment;
  const found: Diagnostic[] = [];

  for (const name of authorities) {
    const record = signingRecord(state, name);
    const { imported } = record;
    const signer = authorityTerm(moment, record);
    const { end, renewAt = Infinity } = termUnder(moment, name, identities);
    const place = layout.place(...(imported ? ['state', 'authorities', name] : ['validity', 'renewal']));
    const isLeaving = state.rotation?.stage === 1 && recordOf(state.rotation.other, name) !== undefined;
    const replace = isLeaving
      ? 'finish its rotation with `certplan rotate`'
      : `replace it with \`certplan rotate --authority ${name}\``;
    const hurry = `${replace}, and advance at once with --force`;
    if (imported && !imported.key) {
      const message = `was imported without its key, so its certificates cannot be renewed and end on ${formatTime(end)}`;
      found.push(end <= now ? error(`${message}; ${hurry}`, place) : warning(`${message}; ${replace}`, place));
    } else if (imported && signer.end <= now) {
      found.push(error(`expired on ${formatTime(signer.end)}; ${hurry}`, place));
    } else if (imported && signer.end - now < layout.lifetimes.leaf + IMPORT_NOTICE) {
      found.push(
        warning(
          `is imported and ends on ${formatTime(signer.end)}, and no certificate under it can last longer; ${replace}`,
          place,
        ),
      );
    }
    if (state.held === undefined || (imported && (!imported.key || signer.end <= now))) continue;
    const manual = layout.place('validity', 'renewal');
    if (end <= now)
      found.push(
        error(`is manual, and certificates under ${name} expired on ${formatTime(end)}; run \`certplan renew\``, manual),
      );
    else if (renewAt <= now)
      found.push(
        warning(
          `is manual, and certificates under ${name} are due: they end on ${formatTime(end)}; run \`certplan renew\``,
          manual,
        ),
      );
  }

  const waiting = plannedKeys(plan)
    .filter(({ name, algorithm }) => (recordOf(state, name)?.algorithm ?? algorithm) !== algorithm)
    .map(({ name }) => name);
  if (waiting.length > 0 && state.rotation?.stage !== 1) {
    found.push(info(`${waiting.join(', ')} keep the recorded algorithm until \`certplan rotate\``, layout.place('keys')));
  }
  if (isMoving(layout)) {
    found.push(
      info(
        `the ${state.layout} layout's Secrets are kept for old pods; once all have restarted, end the move with \`certplan init\``,
        layout.place('layout'),
      ),
    );
  }
  return found;
}
