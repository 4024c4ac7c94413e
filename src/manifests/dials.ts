/** The servers that a component's own flags name, which must be ones that the plan's certificates are valid for. */
import type { V1PodSpec } from '@kubernetes/client-node';
import { type Diagnostic, error } from '../diagnostics.ts';
import { hostOfUrl } from '../plan/hosts.ts';
import type { Plan } from '../plan/plan.ts';
import { flagValues, setFlag } from './command-line.ts';
import { expandedFlags } from './input.ts';
import type { Target } from './match.ts';
import type { Names } from './names.ts';
import { containersOf } from './workloads.ts';

export function followDials(plan: Plan, target: Target, names: Names, problems: Diagnostic[]): void {
  const { resource, templatePath, namespace } = target.workload;
  for (const { flag, server, remedy } of target.component.dials) {
    const spec = structuredClone(resource.read([...templatePath, 'spec'])) as V1PodSpec;
    const { container, path } = containersOf(spec).find((each) => each.container.name === target.container)!;
    const written = flagValues(container).get(flag) ?? '';
    const followed = written.replace(/(?<=:\/\/)[\w.-]+/g, (host) => names.renamed(server, host));
    if (followed !== written && setFlag(container, flag, followed)) resource.write([...templatePath, 'spec'], spec);

    // What a variable or a script computes is out of sight.
    const urls = (expandedFlags(container, namespace).get(flag) ?? '').split(',').filter((url) => /^https:[^$`]+$/i.test(url));
    const host = names.uncovered(
      server,
      urls.flatMap((url) => hostOfUrl(url) ?? []),
    );
    if (!host) continue;
    const message = `--${flag} dials ${host}, a name that the certificate of ${server} does not have. ${remedy}`;
    problems.push(error(message, resource.place([...templatePath, 'spec', ...path])));
  }
}
