import type { V1Container } from '@kubernetes/client-node';

type CommandLine = Pick<V1Container, 'command' | 'args'>;
type ListName = keyof CommandLine;

interface Word {
  list: ListName;
  index: number;
  text: string;
}

export interface Flag {
  /** Without its dashes. */
  name: string;
  /** Undefined for a bare switch. */
  value: string | undefined;
  /** The item that holds the name. */
  word: Word;
  /** The item that holds the value, when the flag is written as two. */
  valueWord?: Word;
}

const FLAG = /^--?([A-Za-z][\w.-]*)(?:=(.*))?$/s;
const SHELL = /(^|\/)(ba|da|a|k|z)?sh$/;
/** Programs whose own `--` comes before the real command. */
const LAUNCHER = /(^|\/)(tini(-static)?|dumb-init|catatonit|go-runner|kube-log-runner|env)$/;

function allWords(container: CommandLine): Word[] {
  return (['command', 'args'] as const).flatMap((list) =>
    (container[list] ?? []).map((item, index) => ({ list, index, text: String(item) })),
  );
}

/** The items that the program reads as options, and the `--` that ends them. */
function options(container: CommandLine): { words: Word[]; terminator?: Word } {
  let words = allWords(container);
  const launched = LAUNCHER.test(words[0]?.text ?? '') ? words.findIndex(({ text }) => text === '--') : -1;
  words = words.slice(launched + 1);
  const end = words.findIndex(({ text }) => text === '--');
  return end < 0 ? { words } : { words: words.slice(0, end), terminator: words[end] };
}

/** The script of a container that runs `sh -c SCRIPT` and does not hand its further items on with `$@`. */
export function shellScript(container: CommandLine): Word | undefined {
  const { words } = options(container);
  const shell = words.findIndex(({ text }) => SHELL.test(text));
  const dashC = shell < 0 ? -1 : words.findIndex(({ text }, index) => index > shell && /^-[a-z]*c[a-z]*$/.test(text));
  const script =
    dashC < 0 ? undefined : allWords(container)[allWords(container).findIndex((word) => same(word, words[dashC])) + 1];
  return script && !/\$\{?[@*]/.test(script.text) ? script : undefined;
}

function same(a: Word, b: Word | undefined): boolean {
  return a.list === b?.list && a.index === b.index;
}

/** Flags in `command` and `args`, in order, written as one item or two. Those inside a shell script are not among them. */
export function readFlags(container: CommandLine): Flag[] {
  const { words } = options(container);
  return words.flatMap((word, position) => {
    const [, name, inline] = FLAG.exec(word.text) ?? [];
    if (name === undefined) return [];
    const next = words[position + 1];
    const valueWord = inline === undefined && next && !/^-./.test(next.text) ? next : undefined;
    return [{ name, value: inline ?? valueWord?.text, word, valueWord }];
  });
}

/** `--name=value` or `--name value` in a script: the name, what leads up to the value, its quote, and the value. */
const SCRIPT_FLAG = /(?<=^|[\s"'])(--([A-Za-z][\w.-]*)(?:=|[ \t]+(?![-\\])))(["']?)([^\s"'\\;&|]*)/g;

/** What each flag is set to, a shell script's too. The last use wins, and a bare switch is `true`. */
export function flagValues(container: CommandLine): Map<string, string> {
  const script = shellScript(container);
  if (script) return new Map([...script.text.matchAll(SCRIPT_FLAG)].map(([, , name = '', , value = '']) => [name, value]));
  return new Map(readFlags(container).map(({ name, value }) => [name, value ?? 'true']));
}

function replace(container: CommandLine, { list, index }: Word, ...items: string[]): void {
  container[list]?.splice(index, 1, ...items);
}

/** Text that means the same to a shell whether or not it stands in quotes. */
const SHELL_SAFE = /^[\w@%+=:,./-]+$/;

/**
 * Gives every use of a flag this value, but for those that `keep` picks, or adds it.
 * False when it would have to be added to a shell script.
 */
export function setFlag(container: CommandLine, name: string, value: string, keep?: (value: string) => boolean): boolean {
  const script = shellScript(container);
  if (script) {
    if (!flagValues(container).has(name) || !SHELL_SAFE.test(value)) return false;
    const edit = (use: string, lead: string, found: string, quote: string, current: string): string =>
      found === name && !keep?.(current) ? lead + quote + value : use;
    replace(container, script, script.text.replace(SCRIPT_FLAG, edit));
    return true;
  }
  const flags = readFlags(container);
  const uses = flags.filter((flag) => flag.name === name && !keep?.(flag.value ?? ''));
  for (const { word, valueWord, value: current } of uses) {
    if ((current ?? 'true') === value) continue;
    if (valueWord) replace(container, valueWord, value);
    else replace(container, word, `${word.text.split('=')[0]}=${value}`);
  }
  if (uses.length === 0) addOption(container, `--${name}=${value}`, flags.length > 0);
  return true;
}

function addOption(container: CommandLine, item: string, hasFlags: boolean): void {
  const { terminator } = options(container);
  if (terminator) return replace(container, terminator, item, terminator.text);
  const list = container.args?.length || !container.command?.length || !hasFlags ? 'args' : 'command';
  (container[list] ??= []).push(item);
}

/** False when the flag stands in a shell script, which is not ours to cut. */
export function removeFlag(container: CommandLine, name: string): boolean {
  if (shellScript(container)) return !flagValues(container).has(name);
  const uses = readFlags(container).filter((flag) => flag.name === name);
  for (const { word, valueWord } of uses.reverse()) {
    if (valueWord) replace(container, valueWord);
    replace(container, word);
  }
  return true;
}
