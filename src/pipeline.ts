/** A whole render, with no I/O: every host calls this. */
import { check } from './check/check.ts';
import type { Layout } from './config/types.ts';
import { type Diagnostic, error, formatRef, refuse, refuseOnErrors } from './diagnostics.ts';
import type { Resource } from './krm/resource.ts';
import { type Keyring, openState } from './lifecycle/state.ts';
import { isApplied } from './manifests/input.ts';
import { encryptSecrets } from './render/encrypt.ts';
import { type Rendered, type Request, render } from './render/render.ts';

export interface Job {
  layout: Layout;
  /** These are edited in place. */
  resources: readonly Resource[];
  /** Not called for a layout that generates no key. */
  readKeyring(): Keyring;
  /** Set when the output goes to a folder: the encrypted Secrets that it holds. */
  saved?: readonly Resource[];
  now: number;
}

export function requestFor({ readKeyring, ...job }: Job): Request {
  return { ...job, unlock: (plan) => openState(job.layout, plan, readKeyring) };
}

/** What is wrong in objects that certplan neither made nor wired is their owner's affair, and must not block a render. */
function checkOutput({ layout, now }: Job, { resources, made, fit, diagnostics }: Rendered): void {
  const wired = [...fit.targets.map(({ workload }) => workload), ...fit.claims.map(({ hook }) => hook)];
  const ours = new Set([...made.keys(), ...wired.map(({ resource }) => resource)].map(formatRef));
  const { findings } = check(resources, { now, namespace: layout.namespace, errorsOnly: true });
  refuseOnErrors([...diagnostics, ...findings.filter(({ resource }) => resource && ours.has(formatRef(resource)))]);
}

export async function runPipeline(job: Job): Promise<{ resources: Resource[]; diagnostics: Diagnostic[] }> {
  const rendered = await render(requestFor(job));
  checkOutput(job, rendered);
  return { resources: await encryptSecrets(job, rendered), diagnostics: rendered.diagnostics };
}

/** What a plain stream holds: the objects to apply, of which there is at least one. */
export function appliedObjects(resources: readonly Resource[], layout: Layout): Resource[] {
  const applied = resources.filter(isApplied);
  if (applied.length === 0) refuse('makes nothing, and the input is empty; name the manifests to render', layout.place());
  const nameless = applied.filter((resource) => !resource.name && !resource.read(['metadata', 'generateName']));
  const message = "is missing, so this cannot be applied; is the file cut off? If it is a program's settings, keep it elsewhere";
  refuseOnErrors(nameless.map((resource) => error(message, resource.place(['metadata', 'name']))));
  return applied;
}
