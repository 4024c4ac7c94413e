// A user's machine: a working folder, a home with an empty keyring, and the built certplan on PATH.
import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { parseDocument } from 'yaml';
import { tempFolder, writeFile } from './folders.ts';
import { type KubeObject, parseObjects, toYaml } from './objects.ts';
import { attempt, type Outcome, projectRoot, run, type RunOptions, toolPath } from './tools.ts';

export const bundle = join(projectRoot, 'dist/certplan.cjs');

export class Workspace {
  readonly folder = tempFolder('work');
  readonly home = tempFolder('home');
  readonly keyring = join(this.home, '.config/certplan/seeds');
  readonly executable = writeFile(this.home, 'bin/certplan', `#!/bin/sh\nexec '${process.execPath}' '${bundle}' "$@"\n`);
  /** Every command's environment. Set CERTPLAN_NOW here to move the clock. */
  readonly env: Record<string, string | undefined> = {
    ...Object.fromEntries(Object.keys(process.env).flatMap((name) => (name.startsWith('CERTPLAN_') ? [[name, undefined]] : []))),
    HOME: this.home,
    XDG_CONFIG_HOME: join(this.home, '.config'),
    KUBECONFIG: undefined,
    PATH: [join(this.home, 'bin'), toolPath].join(delimiter),
  };

  constructor() {
    if (!existsSync(bundle)) throw new Error(`${bundle} is missing: run make build`);
    chmodSync(this.executable, 0o755);
  }

  path(name: string): string {
    return join(this.folder, name);
  }

  read(name: string): string {
    return readFileSync(this.path(name), 'utf8');
  }

  write(name: string, content: string | Uint8Array): string {
    return writeFile(this.folder, name, content);
  }

  /** Edits a YAML file as a person would: `set('layout.yaml', ['spec', 'layout'], 'split')`. */
  set(name: string, path: string[], value: unknown): void {
    const document = parseDocument(this.read(name));
    document.setIn(path, document.createNode(value));
    this.write(name, document.toString({ lineWidth: 0 }));
  }

  /** Runs any program here, `certplan` included, whatever its exit status. */
  attempt(program: string, args: string[], options?: RunOptions): Outcome {
    return attempt(...this.command(program, args, options));
  }

  /** Runs a program that must succeed, and returns its stdout. */
  run(program: string, args: string[], options?: RunOptions): string {
    return run(...this.command(program, args, options));
  }

  certplan(...args: string[]): string {
    return this.run('certplan', args);
  }

  render(layout: string, objects: KubeObject[]): KubeObject[] {
    return parseObjects(this.run('certplan', ['render', layout, '-'], { input: toYaml(objects) }));
  }

  private command(program: string, args: string[], options?: RunOptions): [string, string[], RunOptions] {
    const env = { ...this.env, ...options?.env };
    return [program === 'certplan' ? this.executable : program, args, { cwd: this.folder, ...options, env }];
  }
}
