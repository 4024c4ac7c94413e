/** A report for people and for programs. */
import { type Place, formatPath, formatPlace, printable, printableJson } from '../diagnostics.ts';
import type { End, Finding, Link, Report } from './report.ts';
import { splitRemedy } from './obstacle.ts';

function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

function totals({
  proved,
  failed,
  unchecked,
  certificates,
  findings,
}: Report): Record<'proved' | 'failed' | 'unchecked' | 'certificates' | 'errors' | 'warnings', number> {
  const errors = findings.filter(({ severity }) => severity === 'error').length;
  return {
    proved: proved.length,
    failed: failed.length,
    unchecked: unchecked.length,
    certificates,
    errors,
    warnings: findings.length - errors,
  };
}

export function summaryOf(report: Report): string {
  const { proved, failed, unchecked, certificates, errors, warnings } = totals(report);
  const links = `${counted(proved, 'link')} proved, ${failed} failed, ${unchecked} unchecked`;
  return `${links}; ${counted(certificates, 'certificate')} read; ${counted(errors, 'error')}, ${counted(warnings, 'warning')}`;
}

export function describeUnchecked({ kind, from, to, reason }: Link): string {
  return `unchecked: ${from.name} → ${to.name} (${kind}): ${reason}`;
}

function findingLines(finding: Finding): string[] {
  const { severity, code, message, from, to } = finding;
  const [cause, remedy] = splitRemedy(message);
  const end = (label: string, party: End | undefined): string[] =>
    party ? [`  ${label} ${formatPlace({ ...party, field: undefined }) || party.name}`] : [];
  return [
    `${[severity, formatPlace(finding)].filter(Boolean).join(': ')} [${code}]`,
    `  ${cause}`,
    ...(to ? [...end('from:', from), ...end('to:  ', to)] : []),
    ...(remedy ? [`  fix:  ${remedy}`] : []),
    '',
  ];
}

/** Errors come last, beside the summary, where a terminal or a CI log still shows them. */
export function formatText(report: Report): string {
  const of = (severity: string): string[] =>
    report.findings.filter((finding) => finding.severity === severity).flatMap(findingLines);
  const unchecked = report.unchecked.length > 0 ? [...report.unchecked.map(describeUnchecked), ''] : [];
  return [...unchecked, ...of('warning'), ...of('error'), summaryOf(report)].map((line) => `${printable(line)}\n`).join('');
}

function plain<T extends Place>(place: T | undefined): object | undefined {
  return place && { ...place, field: place.field && formatPath(place.field) };
}

export function formatJson(report: Report): string {
  const withEnds = (item: Finding | Link): object => ({ from: plain(item.from), to: plain(item.to) });
  const findings = report.findings.map((finding) => ({ ...plain(finding), ...withEnds(finding) }));
  const links = (['failed', 'unchecked', 'proved'] as const).flatMap((verdict) =>
    report[verdict].map((link) => ({ verdict, kind: link.kind, host: link.host, reason: link.reason, ...withEnds(link) })),
  );
  return printableJson({ summary: totals(report), findings, links });
}
