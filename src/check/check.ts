/** Proves, from finished manifests alone, that their TLS links would work. */
import type { Resource } from '../krm/resource.ts';
import { followLinks } from './links.ts';
import { Network } from './network.ts';
import type { CheckOptions, Report } from './report.ts';
import { followRollout } from './rollout.ts';
import { readScene } from './scene.ts';
import { writeReport } from './verdicts.ts';
import { findWeaknesses } from './weaknesses.ts';

export type { CheckOptions, Finding, Report } from './report.ts';

function run(resources: readonly Resource[], old: readonly Resource[] | undefined, options: CheckOptions): Report {
  const scene = readScene(resources, options);
  const side = { scene, network: new Network(scene.services, scene.actors) };
  const outcomes = followLinks(side, side);
  const weaknesses = options.errorsOnly ? [] : findWeaknesses(scene, options.warnWithin);
  const certificates = scene.material.met.size;
  const rollout = old ? followRollout([old, resources], scene, outcomes, options) : { outcomes: [], noted: [] };
  const noted = [...scene.noted, ...rollout.noted, ...weaknesses];
  return writeReport([...outcomes, ...rollout.outcomes], noted, certificates, options.errorsOnly);
}

export function check(resources: readonly Resource[], options: CheckOptions): Report {
  return run(resources, undefined, options);
}

/** Checks `next`, and that its pods and those of `old` accept each other on the way there. */
export function checkRollout(old: readonly Resource[], next: readonly Resource[], options: CheckOptions): Report {
  return run(next, old, options);
}
