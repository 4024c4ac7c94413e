import { type CheckOptions, type Finding, type Report, check, checkRollout } from '../check/check.ts';
import { describeUnchecked, formatJson, formatText, summaryOf } from '../check/format.ts';
import { parseDuration } from '../config/time.ts';
import { info } from '../diagnostics.ts';
import { readResourceList, resourceListParts } from '../krm/resource-list.ts';
import type { Resource } from '../krm/resource.ts';
import { EXIT, UsageError, command } from './command.ts';
import { STDIN, readStdin } from './files.ts';
import { readManifests } from './manifest-files.ts';
import { clock, print, printParts, report } from './terminal.ts';

const NOTHING: Finding = {
  severity: 'error',
  code: 'nothing-to-check',
  message: 'nothing could be checked: no certificate is in sight. Check the rendered manifests, with their Secrets decrypted',
};

async function examine(resources: Resource[], against: string[] | undefined, options: CheckOptions): Promise<Report> {
  const result = against ? checkRollout(await readManifests(against), resources, options) : check(resources, options);
  const isEmpty =
    result.certificates + result.proved.length === 0 && !result.findings.some(({ severity }) => severity === 'error');
  return isEmpty ? { ...result, findings: [NOTHING, ...result.findings] } : result;
}

function exitCode({ findings }: Report): number {
  return findings.some(({ severity }) => severity === 'error') ? EXIT.refused : EXIT.ok;
}

async function validate(against: string[] | undefined, options: CheckOptions): Promise<number> {
  const { items } = readResourceList(await readStdin());
  const result = await examine(items, against, options);
  const unchecked = result.unchecked.map((link) => info(describeUnchecked(link), link.from));
  // kustomize never shows results.
  report(result.findings);
  await printParts(resourceListParts(items, [...result.findings, ...unchecked, info(summaryOf(result))]));
  return exitCode(result);
}

export default command({
  usage: '[PATH...] [options]',
  summary: 'Proves offline that the TLS wiring of any manifests works.',
  operands: [0, Infinity],
  options: {
    against: { value: 'OLD', multiple: true, help: 'Also prove that a rollout from these manifests is safe; may be repeated' },
    'warn-within': { value: 'DURATION', help: 'Warn of certificates that end this soon (default: 30d)' },
    namespace: { value: 'NAME', short: 'n', help: 'For objects that name none (default: default)' },
    output: { value: 'FORMAT', short: 'o', help: 'text (default) or json' },
  },
  examples: [
    'certplan check rendered/',
    'kubectl get deploy,sts,svc,secret -n karmada-system -o yaml | certplan check -',
    'certplan check next.yaml --against current.yaml -o json',
    'kpt fn eval --exec "certplan check"     (with no PATH it is a KRM validator)',
  ],
  async run(paths, { against, namespace, output, 'warn-within': period }) {
    const warnWithin = period === undefined ? undefined : parseDuration(period);
    if (period !== undefined && warnWithin === undefined)
      throw new UsageError('--warn-within must be a duration with its unit, such as 30d');
    if (![undefined, 'text', 'json'].includes(output)) throw new UsageError('--output must be text or json');
    if (against?.includes(STDIN) && (paths.length === 0 || paths.includes(STDIN)))
      throw new UsageError('only one side can come from stdin');
    const options = { now: clock(), namespace: namespace || undefined, warnWithin };
    if (paths.length === 0) {
      if (process.stdin.isTTY || output) throw new UsageError('name the manifests to check, or - for stdin');
      return validate(against, options);
    }
    const result = await examine(await readManifests(paths), against, options);
    await print(output === 'json' ? formatJson(result) : formatText(result));
    return exitCode(result);
  },
});
