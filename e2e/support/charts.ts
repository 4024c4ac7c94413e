// Charts, and Helm 3 and 4 run by the commands of docs/helm.md.
import { mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { blocksOf } from './guides.ts';
import { type Outcome, projectRoot, tool } from './tools.ts';
import type { Workspace } from './workspace.ts';

/** A chart that prints these manifests, whatever markers they hold. */
export function writeChart(workspace: Workspace, folder: string, manifests: string): void {
  workspace.write(`${folder}/Chart.yaml`, 'apiVersion: v2\nname: app\nversion: 1.0.0\n');
  workspace.write(`${folder}/manifests.txt`, manifests);
  workspace.write(`${folder}/templates/all.yaml`, '{{ .Files.Get "manifests.txt" }}\n');
}

/** Renders ./chart through ./certplan.yaml. Helm's stderr is a pipe, as in CI. */
export function postRender(workspace: Workspace, version: 3 | 4, verb = 'template'): Outcome {
  const prefix = join(workspace.home, `helm${version}`);
  rmSync(prefix, { recursive: true, force: true });
  mkdirSync(join(prefix, 'lib/node_modules'), { recursive: true });
  symlinkSync(projectRoot, join(prefix, 'lib/node_modules/certplan'));
  const PATH = [dirname(tool(version === 3 ? 'helm3' : 'helm')), workspace.env.PATH].join(delimiter);
  const commands = blocksOf('docs/helm.md', 'sh', `Helm ${version}`).join('').replace('helm template', `helm ${verb}`);
  const { stdout, ...outcome } = workspace.attempt(
    'bash',
    ['-euo', 'pipefail', '-c', `{ (\n${commands}) 2>&1 >&3 | cat >&2; } 3>&1`],
    {
      env: { PATH, npm_config_prefix: prefix, HELM_DATA_HOME: join(prefix, 'data') },
    },
  );
  return { ...outcome, stdout: stdout.replace(/^Install.*\n/gm, '') };
}
