/** A whole render, with no I/O: every host calls this. */
import type { Layout } from './config/types.ts';
import type { Diagnostic } from './diagnostics.ts';
import type { Resource } from './krm/resource.ts';
import { type Keyring, openState } from './lifecycle/state.ts';
import { type Request, render } from './render/render.ts';

export interface Job {
  layout: Layout;
  /** These are edited in place. */
  resources: readonly Resource[];
  /** Not called for a layout that generates no key. */
  readKeyring(): Keyring;
  now: number;
}

export function requestFor({ readKeyring, ...job }: Job): Request {
  return { ...job, unlock: (plan) => openState(job.layout, plan, readKeyring) };
}

export async function runPipeline(job: Job): Promise<{ resources: Resource[]; diagnostics: Diagnostic[] }> {
  const { resources, diagnostics } = await render(requestFor(job));
  return { resources, diagnostics };
}
