/** Renders a tenant's chart. It takes no flag from the tenant, builds no dependency, and finds no plugin. */
import { copyFileSync } from 'node:fs';
import { join } from 'node:path';
import { refuse } from '../diagnostics.ts';
import type { Resource } from '../krm/resource.ts';
import { buildWith } from './argocd-child.ts';
import type { Repository } from './argocd-repository.ts';

export const CHART = 'Chart.yaml';

export interface Release {
  name: string;
  namespace: string;
  /** Real paths in the repository. */
  valueFiles: string[];
}

export function buildChart({ folder }: Repository, { name, namespace, valueFiles }: Release): Resource[] {
  if (!/^[a-z0-9][a-z0-9.-]*$/.test(name)) refuse("the Helm release has no valid name; set the plugin's parameter `release`");
  const { KUBE_VERSION: version, KUBE_API_VERSIONS: apiVersions } = process.env;
  return buildWith('helm', (scratch) => [
    'template',
    name,
    folder,
    `--namespace=${namespace}`,
    '--include-crds',
    // A $ref in values.schema.json has Helm read any file or URL.
    '--skip-schema-validation',
    ...(version ? [`--kube-version=${version}`] : []),
    ...(apiVersions ? [`--api-versions=${apiVersions}`] : []),
    // Copied, since Helm takes a comma in a file's name for the start of a second path.
    ...valueFiles.map((file, index) => {
      copyFileSync(file, join(scratch, `values-${index}.yaml`));
      return `--values=values-${index}.yaml`;
    }),
  ]);
}
