/** Turns links and faults into a report, with one finding for each cause. */
import type { Resource } from '../krm/resource.ts';
import { remember } from '../remember.ts';
import type { Outcome } from './links.ts';
import { Fault, Hidden, type Party, isError } from './obstacle.ts';
import type { End, Finding, Link, Report } from './report.ts';
import type { Noted } from './scene.ts';

interface Cause extends Noted {
  links: Outcome[];
}

function endOf({ name, at }: Party): End {
  return { name, ...at?.resource.place(at.path) };
}

/** Lines are looked up only for a caller that reads the ends, which a render does not. */
function linkOf({ kind, from, to, host }: Outcome, reason?: string): Link {
  return {
    kind,
    get from() {
      return endOf(from);
    },
    get to() {
      return endOf(to);
    },
    host,
    reason,
  };
}

function findingOf({ fault: { severity, code, at, message }, reader, links }: Cause): Finding {
  const [link] = links;
  const place = at.resource.place(at.path);
  if (!link) return { severity, code, message, ...place, from: reader && endOf(reader) };
  const more = links.length > 1 ? `, and ${links.length - 1} more ${links.length > 2 ? 'links' : 'link'}` : '';
  const ends = `${link.from.name} → ${link.to.name} (${link.kind}${more})`;
  return { severity, code, message: `${ends}: ${message}`, ...place, from: endOf(link.from), to: endOf(link.to) };
}

function groupByCause(outcomes: readonly Outcome[], noted: readonly Noted[]): Cause[] {
  const byResource = new Map<Resource, Map<string, Cause>>();
  const causes: Cause[] = [];
  const causeOf = ({ fault, reader }: Noted): Cause => {
    const known = remember(byResource, fault.at.resource, () => new Map<string, Cause>());
    const cause = remember(known, `${fault.at.path.join('/')} ${fault.message}`, () => {
      const first: Cause = { fault, reader, links: [] };
      causes.push(first);
      return first;
    });
    if (isError(fault)) cause.fault = fault;
    return cause;
  };
  for (const outcome of outcomes) {
    for (const fault of outcome.obstacles.filter((obstacle) => obstacle instanceof Fault)) {
      const { links } = causeOf({ fault });
      if (links.at(-1) !== outcome) links.push(outcome);
    }
  }
  noted.forEach(causeOf);
  return causes;
}

export function writeReport(
  outcomes: readonly Outcome[],
  noted: readonly Noted[],
  certificates: number,
  errorsOnly = false,
): Report {
  const causes = groupByCause(outcomes, noted);
  const of = (severity: string): Finding[] => causes.filter(({ fault }) => fault.severity === severity).map(findingOf);
  const report: Report = {
    findings: [...of('error'), ...(errorsOnly ? [] : of('warning'))],
    proved: [],
    failed: [],
    unchecked: [],
    certificates,
  };
  for (const outcome of outcomes) {
    const fault = outcome.obstacles.find(isError);
    const obstacle = fault ?? outcome.obstacles[0];
    const reason = obstacle instanceof Hidden ? obstacle.reason : obstacle?.message;
    (fault ? report.failed : obstacle ? report.unchecked : report.proved).push(linkOf(outcome, reason));
  }
  return report;
}
