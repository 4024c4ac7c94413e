/** How a command is declared, parsed and described. */
import { parseArgs } from 'node:util';

export const EXIT = { ok: 0, refused: 1, usage: 2, fault: 3 } as const;

/** The command line is wrong, as opposed to the files that it names. */
export class UsageError extends Error {}

export interface Option {
  help: string;
  /** The placeholder of its value; a switch has none. */
  value?: string;
  short?: string;
  multiple?: true;
}

type Values<O> = {
  [K in keyof O]?: O[K] extends { multiple: true } ? string[] : O[K] extends { value: string } ? string : boolean;
};

export interface Command<O extends Record<string, Option> = Record<string, Option>> {
  /** What follows the command's name. */
  usage: string;
  summary: string;
  /** The least and the most operands. */
  operands: [number, number];
  options: O;
  examples: string[];
  /** Resolves to the exit code, or to nothing for success. */
  run(operands: string[], values: Values<O>): Promise<number | void>;
}

export function command<const O extends Record<string, Option>>(declaration: Command<O>): Command {
  return declaration as Command;
}

export function columns(rows: readonly (readonly [string, string])[]): string {
  const width = Math.max(...rows.map(([left]) => left.length));
  return rows.map(([left, right]) => `  ${left.padEnd(width)}  ${right}\n`).join('');
}

function helpOf(name: string, { usage, summary, options, examples }: Command): string {
  const rows = Object.entries(options).map(
    ([flag, { short, value, help }]) => [`${short ? `-${short}, ` : ''}--${flag}${value ? ` ${value}` : ''}`, help] as const,
  );
  const optionList = rows.length > 0 ? `Options:\n${columns(rows)}\n` : '';
  return `Usage: certplan ${name} ${usage}\n\n${summary}\n\n${optionList}Examples:\n${examples.map((example) => `  ${example}\n`).join('')}`;
}

export async function runCommand(name: string, declaration: Command, args: string[]): Promise<number | void> {
  // Messages repeat paths and options.
  if (args.some((arg) => /certplan-seed-v\d+-[0-9a-f]{8}/i.test(arg))) {
    throw new UsageError(
      "a seed must not stand on a command line, which is kept in the history and seen by other users; give the seed's id, " +
        'or the seed on standard input to `certplan seed add`',
    );
  }
  const options = Object.entries(declaration.options).map(([flag, { value, short, multiple = false }]) => [
    flag,
    { type: value ? 'string' : 'boolean', multiple, ...(short && { short }) },
  ]);
  let parsed;
  try {
    parsed = parseArgs({
      args,
      allowPositionals: true,
      options: { ...Object.fromEntries(options), help: { type: 'boolean', short: 'h' } },
    });
  } catch (thrown) {
    throw new UsageError((thrown as Error).message.replace(/\. To specify a positional.*/s, ''));
  }
  const values = parsed.values as Values<Record<string, Option>>;
  if (values.help) return void process.stdout.write(helpOf(name, declaration));
  const [least, most] = declaration.operands;
  if (parsed.positionals.length < least || parsed.positionals.length > most)
    throw new UsageError(`usage: certplan ${name} ${declaration.usage}`);
  return declaration.run(parsed.positionals, values);
}

/** Refuses flags that contradict each other. */
export function atMostOne(values: Record<string, unknown>, ...flags: string[]): void {
  const given = flags.filter((flag) => values[flag] !== undefined);
  if (given.length > 1) throw new UsageError(`${given.map((flag) => `--${flag}`).join(' and ')} cannot be used together`);
}
