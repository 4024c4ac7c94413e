// Times whole processes. The clock is read by a shell next to the process, so that the cost of starting it from here is left out.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Outcome, type RunOptions, tool } from '../e2e/support/tools.ts';
import { Workspace } from '../e2e/support/workspace.ts';

export interface Sample {
  seconds: number;
  /** The peak resident size of the largest process. */
  megabytes: number;
  output: string;
}

const STOPWATCH = 'start=$EPOCHREALTIME; "$@" >"$0.out" || exit; echo "$start $EPOCHREALTIME" >"$0.clock"';

/** A workspace in which `attempt` is timed, and `run` is not. */
export class Bench extends Workspace {
  readonly #record = join(this.home, 'last');

  override attempt(program: string, args: string[], options?: RunOptions): Outcome {
    const timed = [tool('time'), '--format=%M', `--output=${this.#record}.memory`, program, ...args];
    return super.attempt('bash', ['-c', STOPWATCH, this.#record, ...timed], {
      ...options,
      env: { LC_ALL: 'C', ...options?.env },
    });
  }

  /** What the attempt that ended in this outcome took. */
  sample({ status, stderr }: Outcome): Sample {
    if (status !== 0) throw new Error(`exited with ${status}:\n${stderr}`);
    const [clock, memory, output] = ['clock', 'memory', 'out'].map((part) => readFileSync(`${this.#record}.${part}`, 'utf8'));
    const [start, end] = clock!.split(' ').map(Number);
    return { seconds: end! - start!, megabytes: (Number(memory) * 1024) / 1e6, output: output! };
  }

  /** `command` is split at its spaces. `stdin` names a file. */
  time(command: string, stdin?: string): Sample {
    if (stdin) return this.sample(this.attempt('sh', ['-c', `exec ${command} <${stdin}`]));
    const [program, ...args] = command.split(' ');
    return this.sample(this.attempt(program!, args));
  }
}

/** Runs once, and throws unless the work was done. */
export type Work = () => Sample;

export interface Figures {
  seconds: number;
  megabytes: number;
  outputSize: number;
}

function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1]! + sorted[sorted.length >> 1]!) / 2;
}

/** Runs the works in turn, so that a change in the machine's speed reaches all alike. Gives median time and highest peak. */
export function measure(works: Work[], runs: number): Figures[] {
  const rounds = Array.from({ length: runs }, () =>
    works.map((work) => work()).map(({ output, ...used }) => ({ ...used, outputSize: output.length })),
  );
  return works.map((_, index) => {
    const samples = rounds.map((round) => round[index]!);
    return {
      seconds: median(samples.map(({ seconds }) => seconds)),
      megabytes: Math.max(...samples.map(({ megabytes }) => megabytes)),
      outputSize: median(samples.map(({ outputSize }) => outputSize)),
    };
  });
}
