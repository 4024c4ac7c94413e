/** Finds the commands that pods run, and which known program each one is. */
import { posix } from 'node:path';
import type { V1Container, V1OwnerReference } from '@kubernetes/client-node';
import type { Path } from '../diagnostics.ts';
import { expandVariables, flagValues, readFlags, shellScript, variableName } from '../manifests/command-line.ts';
import { type Workload, containersOf, handlerCommands, isFinishedPod } from '../manifests/workloads.ts';
import { ANY_PROGRAM, PROGRAMS, type Program, SPARK, SPARK_WEBHOOK } from '../profiles/flags.ts';
import { remember } from '../remember.ts';
import type { Party, Spot } from './obstacle.ts';

export interface Setting {
  /** As a message names it: `--flag`, or a variable. */
  name: string;
  value: string;
  at: Spot;
}

export interface Process extends Party {
  at: Spot;
  /** The same in two renders of one installation. */
  id: string;
  workload: Workload;
  container: V1Container;
  program: Program;
  /** The binary's name, if its flags are known. */
  binary: string | undefined;
  /** A script may make files before the program starts. */
  scripted: boolean;
  flags: Map<string, Setting[]>;
  variables: Map<string, Setting>;
}

type Command = Pick<V1Container, 'command' | 'args' | 'image'>;

/** Leaves out what a dump holds twice, and what no longer runs. */
export function runningWorkloads(workloads: readonly Workload[]): Workload[] {
  const present = new Set(workloads.map(({ resource, namespace }) => `${resource.kind} ${namespace}/${resource.name}`));
  return workloads.filter(({ resource, namespace, metadata }) => {
    const owners = resource.read<(V1OwnerReference | null)[]>(['metadata', 'ownerReferences']);
    const suffix = `-${metadata.labels?.['pod-template-hash']}`;
    const owned = (Array.isArray(owners) ? owners : []).some((owner) => {
      const name = owner?.name;
      if (typeof name !== 'string' || typeof owner?.kind !== 'string') return false;
      const deployment = name.endsWith(suffix) && present.has(`Deployment ${namespace}/${name.slice(0, -suffix.length)}`);
      return deployment || present.has(`${owner.kind} ${namespace}/${name}`);
    });
    if (resource.kind === 'ReplicaSet') return !owned && resource.read(['spec', 'replicas']) !== 0;
    if (resource.kind === 'Job') return !owned && !resource.read(['status', 'completionTime']);
    return !owned && !isFinishedPod(resource);
  });
}

/** The one command of a script that runs a known program with all its flags spelt out. */
function commandInScript(script: string): { binary: string; flags: Map<string, string> } | undefined {
  const known = script
    .replace(/\\\r?\n/g, ' ')
    .split(/[\n;&|]/)
    .map((line) => line.trim().split(/\s+/))
    .map((words) => ({ words, binary: posix.basename(words.find((word) => !/^(exec$|\w+=)/.test(word)) ?? '') }))
    .filter(({ binary }) => PROGRAMS.has(binary));
  const [only] = known;
  if (!only || known.length > 1 || /\b(ETCD_\w+|ETCDCTL_(?!API)\w+)=/.test(script)) return undefined;
  if (only.words.some((word, index) => /^"?\$/.test(word) && !/^--[\w-]+$/.test(only.words[index - 1] ?? ''))) return undefined;
  // flagValues passes over a bare switch and stops at a quote, so switches get their value and quotes go.
  const line = only.words.map((word, at) =>
    /^--[\w-]+$/.test(word) && /^(-|$)/.test(only.words[at + 1] ?? '') ? `${word}=true` : word,
  );
  return {
    binary: only.binary,
    flags: flagValues({ command: ['sh', '-c', line.join(' ').replace(/["']/g, '').replaceAll('`', '$')] }),
  };
}

function binaryOf({ command, args, image }: Command, hasFlags: boolean): string | undefined {
  const words = [...(command ?? []), ...(args ?? [])].map(String);
  const imageName = command?.length || !hasFlags ? '' : String(image).replace(/(:[^/]*|@.*)$/, '');
  return [words[0], words[words.indexOf('--') + 1], imageName]
    .map((word) => posix.basename(word ?? ''))
    .find((name) => PROGRAMS.has(name));
}

function readVariables(container: V1Container, at: Spot): Map<string, Setting> {
  const variables = new Map<string, Setting>();
  container.env?.forEach(({ name, value, valueFrom }, index) => {
    const text = valueFrom ? `$(${name})` : expand(String(value ?? ''), variables);
    variables.set(name, { name, value: text, at: { ...at, path: [...at.path, 'env', index] } });
  });
  return variables;
}

function expand(text: string, variables: Map<string, Setting>): string {
  return expandVariables(text, (name) => variables.get(name)?.value);
}

function readProcess(workload: Workload, container: V1Container, path: Path, handler?: string[]): Process {
  const { resource, namespace, templatePath, spec } = workload;
  const at = { resource, path: [...templatePath, 'spec', ...path] };
  const command: Command = handler ? { command: handler } : container;
  const variables = readVariables(container, at);
  const flags = new Map<string, Setting[]>();
  const add = (name: string, value: string, word: { list: string; index: number }): void => {
    const spot = handler ? at : { resource, path: [...at.path, word.list, word.index] };
    const setting = { name: `--${name}`, value: expand(value, variables), at: spot };
    remember(flags, name, () => []).push(setting);
  };
  const script = shellScript(command);
  const scripted = script && commandInScript(script.text);
  if (script) for (const [name, value] of scripted?.flags ?? []) add(name, value, script);
  else for (const { name, value, word, valueWord } of readFlags(command)) add(name, value ?? 'true', valueWord ?? word);

  let binary = script ? scripted?.binary : binaryOf(command, flags.size > 0);
  let program = PROGRAMS.get(binary ?? '');
  // Its settings may then come from where we cannot read them.
  if (program?.variablePrefix && (container.envFrom || flags.has('config-file') || variables.has('ETCD_CONFIG_FILE'))) {
    [binary, program] = [undefined, undefined];
  }
  const words = [...(command.command ?? []), ...(command.args ?? [])];
  if (SPARK.marks.some((mark) => flags.has(mark)) && SPARK.subcommand.every((word) => words.includes(word))) {
    [binary, program] = ['spark-operator', SPARK_WEBHOOK];
  }
  const own =
    spec.containers.length === 1 && spec.containers[0] === container ? resource.name : `${resource.name}/${container.name}`;
  const name = handler ? `${own} (probe)` : own;
  const id = `${resource.kind} ${namespace}/${resource.name}/${container.name}${handler ? ' probe' : ''}`;
  return { id, name, at, workload, container, program: program ?? ANY_PROGRAM, binary, scripted: !!script, flags, variables };
}

/** Every container, and the probes that run a known program. */
export function processesOf(workload: Workload): Process[] {
  return containersOf(workload.spec).flatMap(({ container, path }) => [
    readProcess(workload, container, path),
    ...handlerCommands(container)
      .map((handler) => readProcess(workload, container, path, handler))
      .filter(({ binary }) => binary),
  ]);
}

/** A flag's last value, its variable or its default. An empty value is none. */
export function setting({ flags, variables, program, at }: Process, flag: string | undefined): Setting | undefined {
  if (flag === undefined) return undefined;
  const variable = program.variablePrefix && variables.get(variableName(program.variablePrefix, flag));
  const given = flags.get(flag)?.at(-1) ?? variable;
  if (given && given.value) return given;
  const value = program.defaults?.[flag];
  return value === undefined ? undefined : { name: `the default of --${flag}`, value, at };
}

export function isOn(process: Process, flag: string | undefined): boolean {
  return /^(1|t|true)$/i.test(setting(process, flag)?.value ?? '');
}

/** Every value of a flag that may be repeated and may hold a list. */
export function settingList(process: Process, flag: string): Setting[] {
  const last = setting(process, flag);
  return (process.flags.get(flag) ?? (last ? [last] : [])).flatMap((given) =>
    given.value.split(',').flatMap((value) => (value ? [{ ...given, value: value.trim() }] : [])),
  );
}
