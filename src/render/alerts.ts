/** The PrometheusRule. It holds the dates of the render that made it, so the one in a cluster tells how old that cluster's PKI is. */
import { DAY, formatTime } from '../config/time.ts';
import { type Diagnostic, warning } from '../diagnostics.ts';
import type { Fit } from '../manifests/adapter.ts';
import { wantsEverything, plainProduct } from '../manifests/products.ts';
import type { Identity, Plan } from '../plan/plan.ts';
import { signingRecord, timeOf } from '../plan/schedule.ts';
import { IMPORT_NOTICE } from './deadlines.ts';
import type { Issuer } from './issue.ts';
import { type Moment, authorityTerm, termUnder } from './terms.ts';

/** Longer than the day for which Argo CD may serve a cached render. */
const SYNC_GRACE = 2 * DAY;
const LAST_CALL = 14 * DAY;
const STALLED_AFTER = 7 * DAY;

/** Prometheus runs labels and annotations as Go templates. Only dates, and names that the schema holds to DNS letters, go in them. */
interface Alert {
  alert: string;
  from: number;
  severity: 'warning' | 'critical';
  authority?: string;
  summary: string;
  description: string;
}

function authorityAlerts(moment: Moment, authority: string, identities: readonly Identity[]): Alert[] {
  const { layout, state } = moment;
  const record = signingRecord(state, authority);
  const { end, renewAt } = termUnder(moment, authority, identities);
  const ownEnd = authorityTerm(moment, record).end;
  const subject = `Certificates under authority ${authority} of ${layout.id}`;
  const rotate = `No render extends that. Replace the authority with \`certplan rotate --authority ${authority}\`.`;
  const expiring = (notice: number, description: string): Alert => ({
    alert: 'CertplanCertificateExpiring',
    from: end - notice,
    severity: 'critical',
    authority,
    summary: `${subject} end on ${formatTime(end)}.`,
    description,
  });
  const importEnding = (last: number): Alert => ({
    alert: 'CertplanImportedAuthorityEnding',
    from: last - IMPORT_NOTICE,
    severity: 'warning',
    authority,
    summary: `The imported authority ${authority} of ${layout.id} cannot be used after ${formatTime(last)}.`,
    description: rotate,
  });
  // An imported CA has cut its leaves short, or came without the key that would renew them.
  if (renewAt === undefined || (record.imported && end === ownEnd)) return [importEnding(end), expiring(LAST_CALL, rotate)];

  const isManual = state.held !== undefined;
  const renew = isManual ? 'Run `certplan renew`, commit and apply.' : 'Render and apply again, in every cluster.';
  // A short lifetime shrinks both periods, which keeps the warning ahead of the critical alert.
  const left = end - renewAt;
  const overdue: Alert = {
    alert: 'CertplanRenewalOverdue',
    from: renewAt + (isManual ? 0 : Math.min(SYNC_GRACE, left * 0.8)),
    severity: 'warning',
    authority,
    summary: `${subject} were due for renewal on ${formatTime(renewAt)}, and end on ${formatTime(end)}.`,
    description: renew,
  };
  return [overdue, expiring(Math.min(LAST_CALL, left / 8), renew), ...(record.imported ? [importEnding(ownEnd)] : [])];
}

function rotationAlerts({ layout, state: { rotation } }: Moment): Alert[] {
  if (!rotation || rotation.stage === 3) return [];
  return [
    {
      alert: 'CertplanRotationStalled',
      from: timeOf(rotation.since) + STALLED_AFTER,
      severity: 'warning',
      summary: `The rotation of ${layout.id} has been at stage ${rotation.stage} of 3 since ${rotation.since}.`,
      description: 'The old keys are still trusted. Advance with `certplan rotate --from DUMP`, commit and apply.',
    },
  ];
}

/** Covers the whole plan, whatever the input holds, so that renders of parts of a control plane agree on the rule. */
function alertsOf(moment: Moment, plan: Plan): Alert[] {
  const identities = [...plan.identities.values()];
  return [...plan.authorities.flatMap(({ name }) => authorityAlerts(moment, name, identities)), ...rotationAlerts(moment)];
}

/** Adds the rule to what a render makes, if the layout asks for it. */
export function planAlerts(fit: Fit, { layout, vault, now }: Issuer, problems: Diagnostic[]): void {
  const request = layout.spec.monitoring?.prometheusRule;
  if (!request) return;
  const { plan, input, targets, owners, claims, products } = fit;
  if (!vault || plan.authorities.length === 0) {
    const message = 'has no dates to watch, as certplan issues no certificate here; monitor the provider, and remove this';
    return void problems.push(warning(message, layout.place('monitoring', 'prometheusRule')));
  }
  const rules = alertsOf({ layout, state: vault.state, now }, plan).map(
    ({ alert, from, severity, authority, ...annotations }) => ({
      alert,
      expr: `vector(time()) >= ${Math.ceil(from)}`,
      labels: { severity, namespace: layout.namespace, layout: layout.name, authority },
      annotations,
    }),
  );
  const name = `certplan-${layout.name}`.slice(0, 200).replace(/[.-]+$/, '');
  const rule = {
    apiVersion: 'monitoring.coreos.com/v1',
    kind: 'PrometheusRule',
    metadata: { name, namespace: layout.namespace, labels: request.labels },
    spec: { groups: [{ name, rules }] },
  };
  // The Karmada API and the members have no such kind, and would refuse the whole sync.
  const beside = targets.find(({ component }) => !component.remote)?.workload.resource ?? owners[0]?.resource;
  const isGenerator = targets.length + claims.length === 0 && wantsEverything(plan, input);
  products.set(...plainProduct(rule, beside !== undefined || isGenerator, beside));
}
