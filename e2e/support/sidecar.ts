// Argo CD's sidecar as deploy/argocd/ describes it: the plugin's command, started with the variables that Argo CD documents.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { tempFolder, writeFile } from './folders.ts';
import { type KubeObject, parseObjects } from './objects.ts';
import { type Outcome, projectRoot } from './tools.ts';
import type { Workspace } from './workspace.ts';

export const shipped = (path: string): KubeObject => parseObjects(readFileSync(join(projectRoot, 'deploy', path), 'utf8'))[0]!;

export interface Application {
  project: string | undefined;
  path?: string;
  parameters?: Record<string, string | string[]>;
  env?: Record<string, string | undefined>;
}

export class Sidecar {
  /** Stands for the mounted Secret. */
  readonly seeds = tempFolder('seeds');

  addProject(project: string, { keyring }: Workspace): string {
    return writeFile(this.seeds, project, readFileSync(keyring));
  }

  /** Runs `generate` in a repository. */
  generate(repository: Workspace, { project, path = 'app', parameters = {}, env }: Application): Outcome {
    const { command, args } = shipped('argocd/plugin.yaml').spec.generate;
    const [container] = shipped('argocd/repo-server-patch.yaml').spec.template.spec.containers;
    const { mountPath } = container.volumeMounts.find(({ name }) => name === 'certplan-seeds');
    const list = Object.entries(parameters).map(([name, value]) => ({
      name,
      [Array.isArray(value) ? 'array' : 'string']: value,
    }));
    return repository.attempt(command[0], [...command.slice(1), ...args], {
      cwd: repository.path(path),
      env: {
        ...Object.fromEntries(container.env.map(({ name, value }) => [name, value.replace(mountPath, this.seeds)])),
        ARGOCD_APP_NAME: 'team_app',
        ARGOCD_APP_PROJECT_NAME: project,
        ARGOCD_APP_SOURCE_PATH: path,
        ARGOCD_APP_PARAMETERS: list.length > 0 ? JSON.stringify(list) : 'null',
        ...env,
      },
    });
  }
}
