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
const LAUNCHER = /(^|\/)(tini(-static)?|dumb-init|catatonit|go-runner|kube-log-runner|env|aws-vault|berglas|chamber|doppler|op)$/;

function allWords(container: CommandLine): Word[] {
  return (['command', 'args'] as const).flatMap((list) =>
    (container[list] ?? []).map((item, index) => ({ list, index, text: String(item) })),
  );
}

/** The position of the script in `sh -c SCRIPT`, whatever other options the shell is given, or -1. */
function scriptPosition(texts: readonly string[]): number {
  const shell = texts.findIndex((text, index) => SHELL.test(text) && !/^--[\w-]+$/.test(texts[index - 1] ?? ''));
  if (shell < 0 || texts.slice(0, shell).includes('--')) return -1;
  const isOption = (index: number): boolean => /^[-+]/.test(texts[index] ?? '') || /^[-+][a-z]*o$/i.test(texts[index - 1] ?? '');
  const script = texts.findIndex((_, index) => index > shell && !isOption(index));
  return script > 0 && texts.slice(shell, script).some((text) => /^-[a-z]*c[a-z]*$/.test(text)) ? script : -1;
}

/** The items that the program reads as options and the `--` that ends them, or the script that stands in their place. */
function options(container: CommandLine): { words: Word[]; terminator?: Word; script?: Word } {
  let words = allWords(container);
  const launched = LAUNCHER.test(words[0]?.text ?? '') ? words.findIndex(({ text }) => text === '--') : -1;
  words = words.slice(launched + 1);
  const position = scriptPosition(words.map(({ text }) => text));
  const script = words[position];
  if (script) {
    // The first item after a script is its $0, which `$@` does not hand on.
    if (!/\$\{?[@*]/.test(script.text) || !words[position + 1]) return { words: [], script };
    words = words.slice(position + 2);
  }
  const end = words.findIndex(({ text }) => text === '--');
  return end < 0 ? { words } : { words: words.slice(0, end), terminator: words[end] };
}

/** The script of a container that runs `sh -c SCRIPT` and does not hand its further items on with `$@`. */
export function shellScript(container: CommandLine): Word | undefined {
  return options(container).script;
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

/** A comment line, or `--name=value` or `--name value`: what leads up to the value, the name, its quote, and the value. */
const SCRIPT_FLAG = /^[ \t]*#.*|(?<=^|[\s"'])(--([A-Za-z][\w.-]*)(?:=|[ \t]+(?![-\\\s])))(["']?)([^\s"'\\;&|<>]*)/gm;

function scriptFlags({ text }: Word): { name: string; value: string; start: number; isWhole: boolean }[] {
  return [...text.matchAll(SCRIPT_FLAG)].flatMap(({ 0: use, 2: name, 3: quote, 4: value = '', index }) => {
    const end = index + use.length;
    // Such as "$DIR"/tls.crt, or $(cat file), of which the pattern sees only a part.
    const closes = new RegExp(`^${quote || '["\']?'}($|[\\s;&|<>]|\\\\\\n)`).test(text.slice(end, end + 3));
    const isWhole = closes && !/[`()]/.test(value.replace(/\$\(\w+\)/g, ''));
    return name ? [{ name, value, start: end - value.length, isWhole }] : [];
  });
}

/** What each flag is set to, a shell script's too. The last use wins, and a bare switch is `true`. */
export function flagValues(container: CommandLine): Map<string, string> {
  const script = shellScript(container);
  return new Map((script ? scriptFlags(script) : readFlags(container)).map(({ name, value }) => [name, value ?? 'true']));
}

/** The variable that stands for a flag, as ETCD_CERT_FILE does for --cert-file. */
export function variableName(prefix: string, flag: string): string {
  return prefix + flag.toUpperCase().replaceAll('-', '_');
}

/** Fills in `$(NAME)` as the kubelet does. The limit keeps variables that double one another from filling memory. */
export function expandVariables(text: string, valueOf: (name: string) => string | undefined): string {
  return text.replace(/\$\((\w+)\)/g, (reference, name: string) => {
    const value = valueOf(name);
    return value !== undefined && value.length < 4096 ? value : reference;
  });
}

function replace(container: CommandLine, { list, index }: Word, ...items: string[]): void {
  container[list]?.splice(index, 1, ...items);
}

/** Text that means the same to a shell whether or not it stands in quotes. */
const SHELL_SAFE = /^[\w@%+=:,./-]+$/;

/**
 * Gives every use of a flag this value, but for those that `keep` picks, or adds it.
 * False when it would have to be added to a shell script, or the script computes its value.
 */
export function setFlag(container: CommandLine, name: string, value: string, keep?: (value: string) => boolean): boolean {
  const script = shellScript(container);
  if (script) {
    const present = scriptFlags(script).filter((flag) => flag.name === name);
    const stale = present.filter((flag) => flag.value !== value && !keep?.(flag.value));
    if (present.length === 0 || stale.some(({ isWhole }) => !isWhole || !SHELL_SAFE.test(value))) return false;
    const edited = stale.reduceRight(
      (text, use) => text.slice(0, use.start) + value + text.slice(use.start + use.value.length),
      script.text,
    );
    replace(container, script, edited);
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
