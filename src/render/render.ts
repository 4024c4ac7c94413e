/** The pure pipeline: a layout and manifests in, the same manifests with their PKI out. */
import type { Layout } from '../config/types.ts';
import type { Diagnostic } from '../diagnostics.ts';
import type { Resource } from '../krm/resource.ts';
import { type Fit, applyPlan, fitPlan, needsOf } from '../manifests/adapter.ts';
import { readInput, surveyOf } from '../manifests/input.ts';
import type { Merged } from '../manifests/merge.ts';
import type { Plan } from '../plan/plan.ts';
import { planFor } from '../profiles/index.ts';
import { planAlerts } from './alerts.ts';
import { deadlines } from './deadlines.ts';
import { Issuer } from './issue.ts';
import { issueMaterial } from './material.ts';
import type { Vault } from './signers.ts';

export interface Request {
  layout: Layout;
  /** These are edited in place. */
  resources: readonly Resource[];
  /** Verifies the state against the plan and finds its seeds. Undefined when the plan generates no key. */
  unlock(plan: Plan): Vault | undefined;
  now: number;
}

export interface Prepared {
  fit: Fit;
  issuer: Issuer;
  diagnostics: Diagnostic[];
}

export interface Rendered extends Prepared, Merged {}

/** Plans for an input, and derives nothing yet. */
export function prepare({ layout, resources, unlock, now }: Request): Prepared {
  const input = readInput(resources, layout.namespace);
  const plan = planFor(layout, surveyOf(input, layout.namespace));
  const vault = unlock(plan);
  const diagnostics = [...plan.diagnostics];
  const fit = fitPlan(plan, input, diagnostics);
  const issuer = new Issuer(layout, plan, fit.names, vault, now);
  planAlerts(fit, issuer, diagnostics);
  return { fit, issuer, diagnostics };
}

export async function render(request: Request): Promise<Rendered> {
  const prepared = prepare(request);
  const { fit, issuer, diagnostics } = prepared;
  const material = await issueMaterial(issuer, needsOf(fit));
  diagnostics.push(...(await deadlines(issuer)));
  const merged = applyPlan(fit, request.resources, material, diagnostics);
  return { ...prepared, ...merged };
}
