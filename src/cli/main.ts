import { version } from '../../package.json';
import { suggestion } from '../config/validate.ts';
import { Refusal, error } from '../diagnostics.ts';
import { type Command, EXIT, UsageError, columns, runCommand } from './command.ts';
import { systemProblem } from './files.ts';
import { showProgress } from './progress-line.ts';
import { print, report } from './terminal.ts';

/** Each is loaded only when it runs. */
const COMMANDS = new Map<string, () => Promise<{ default: Command }>>([
  ['init', () => import('./init.ts')],
  ['render', () => import('./render.ts')],
  ['check', () => import('./check.ts')],
  ['explain', () => import('./explain.ts')],
  ['argocd', () => import('./argocd.ts')],
  ['import', () => import('./import.ts')],
  ['renew', () => import('./renew.ts')],
  ['rotate', () => import('./rotate.ts')],
  ['kubeconfig', () => import('./kubeconfig.ts')],
  ['seed', () => import('./seed.ts')],
]);

async function help(): Promise<string> {
  const commands = await Promise.all([...COMMANDS].map(async ([name, load]) => [name, (await load()).default.summary] as const));
  const variables = [
    ['CERTPLAN_SEED', 'The text of a keyring'],
    ['CERTPLAN_SEED_FILE', 'Else the keyring file (default: $XDG_CONFIG_HOME/certplan/seeds)'],
    ['CERTPLAN_NOW', 'An RFC 3339 time that replaces the clock'],
  ] as const;
  return [
    'certplan completes the PKI of Kubernetes manifests, with the same bytes on every render.\n',
    'Usage: certplan COMMAND [--help]\n       certplan < RESOURCE_LIST     (as a KRM function)\n       certplan --version\n',
    `Commands:\n${columns(commands)}`,
    `Environment:\n${columns(variables)}`,
    'Exit codes: 0 success, 1 bad input or a failed check, 2 bad command line, 3 a fault in certplan.\n',
  ].join('\n');
}

async function main([name, ...args]: string[]): Promise<number | void> {
  if (name === undefined && !process.stdin.isTTY) return (await import('./function.ts')).runFunction();
  if (name === 'help' && args[0]) return main([args[0], '--help']);
  if (name === undefined || ['--help', '-h', 'help'].includes(name)) return print(await help());
  if (name === '--version') return print(`${version}\n`);
  const load = COMMANDS.get(name);
  if (!load) throw new UsageError(`unknown command; ${suggestion(name, [...COMMANDS.keys()])}`);
  return runCommand(name, (await load()).default, args);
}

function fail(thrown: unknown): number {
  if (thrown instanceof UsageError) {
    const [name = ''] = process.argv.slice(2);
    report([error(`${thrown.message} (see \`certplan ${COMMANDS.has(name) ? `${name} ` : ''}--help\`)`)]);
    return EXIT.usage;
  }
  const problem = systemProblem(thrown);
  const problems = thrown instanceof Refusal ? thrown.diagnostics : problem && [problem];
  report(problems ?? [error(`a fault in certplan ${version}, not in your input; please report it: ${String(thrown)}`)]);
  return problems ? EXIT.refused : EXIT.fault;
}

// A failed write is reported through its callback.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});
showProgress();
void main(process.argv.slice(2))
  .catch(fail)
  .then((code) => (process.exitCode = code ?? EXIT.ok));
