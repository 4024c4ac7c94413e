/** Secrets that are on their way out of the plan while something still mounts them. */
import { type Diagnostic, type Place, error, warning } from '../diagnostics.ts';
import type { Resource } from '../krm/resource.ts';
import { controlPlaneSecrets } from '../plan/plan.ts';
import type { Fit } from './adapter.ts';
import { isMadeBy } from './products.ts';
import { isSecret } from './secrets.ts';
import { secretsIn } from './volumes.ts';

export function reportLeaving({ plan, input, targets }: Fit, output: readonly Resource[], problems: Diagnostic[]): void {
  const planned = new Map(controlPlaneSecrets(plan).map((secret) => [secret.name, secret]));
  const requested = plan.components.flatMap(({ requests }) => requests.map(({ secretName }) => secretName));
  const stays = new Set([...output.filter(isSecret).map(({ name }) => name), ...requested]);
  const known = new Set(plan.components.flatMap(({ replaces }) => replaces));
  const pruned = new Set(
    input.objects
      .filter((object) => isSecret(object) && isMadeBy(object, plan) && !stays.has(object.name))
      .map(({ name }) => name),
  );
  const wired = new Set(targets.map(({ workload }) => workload));
  const fromUnderPods = new Set<string>();

  for (const workload of input.workloads.filter(({ namespace }) => namespace === plan.namespace)) {
    const place = (): Place => workload.resource.place([...workload.templatePath, 'spec', 'volumes']);
    const remedy = 'point it at a Secret that stays, or declare it as a component';
    for (const name of new Set((workload.spec.volumes ?? []).flatMap(secretsIn))) {
      const isPruned = pruned.has(name) && !planned.has(name);
      if (wired.has(workload)) {
        if (isPruned && known.has(name)) fromUnderPods.add(name);
      } else if (isPruned) problems.push(error(`mounts Secret ${name}, which this render would prune; ${remedy}`, place()));
      else if (planned.get(name)?.leaving)
        problems.push(warning(`mounts Secret ${name}, whose old files leave when the move ends; first ${remedy}`, place()));
    }
  }
  const [first] = fromUnderPods;
  if (first === undefined) return;
  const message =
    `prunes Secrets that the input's workloads mounted, such as ${first}, and pods that run on that input could not restart. ` +
    'If this turns a move back, set the other layout again, run `certplan init`, and then set this one: both then stay';
  problems.push(warning(message, plan.place('layout')));
}
