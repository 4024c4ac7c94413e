// The outside programs that tests run, and how they run them.
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const projectRoot = fileURLToPath(new URL('../..', import.meta.url));

/** PATH with what scripts/install-tools.sh installed in front. */
export const toolPath = [join(projectRoot, '.tools/main/bin'), join(projectRoot, '.tools/debian/bin'), process.env.PATH].join(
  delimiter,
);

/** The absolute path of a program. `helm` is version 4, and `helm3` version 3. */
export function tool(name: string): string {
  const candidates =
    name === 'helm3'
      ? [join(projectRoot, '.tools/helm3/bin/helm')]
      : toolPath.split(delimiter).map((folder) => join(folder, name));
  const found = candidates.find((path) => existsSync(path));
  if (!found) throw new Error(`${name} is not installed: run scripts/install-tools.sh`);
  return found;
}

export interface RunOptions {
  cwd?: string;
  input?: string;
  /** Laid over this process's environment; `undefined` unsets. */
  env?: Record<string, string | undefined>;
}

export interface Outcome {
  status: number | null;
  stdout: string;
  stderr: string;
}

/** Runs a program, by name or by absolute path, whatever its exit status. */
export function attempt(program: string, args: string[], { cwd, input = '', env }: RunOptions = {}): Outcome {
  const { status, stdout, stderr, error } = spawnSync(program.startsWith('/') ? program : tool(program), args, {
    cwd,
    input,
    env: { ...process.env, PATH: toolPath, ...env },
    encoding: 'utf8',
    maxBuffer: 1 << 28,
    timeout: 1_200_000,
  });
  if (error && status === null) throw error;
  return { status, stdout, stderr };
}

/** Runs a program that must succeed, and returns its stdout. */
export function run(program: string, args: string[], options?: RunOptions): string {
  const { status, stdout, stderr } = attempt(program, args, options);
  if (status !== 0) throw new Error(`${[program, ...args].join(' ')} exited with ${status}:\n${stderr}`);
  return stdout;
}
