/** What stands between a link and its proof: a fault, or something out of sight. */
import { type Path, type Refusal, type Severity, unlessRefused } from '../diagnostics.ts';
import type { Resource } from '../krm/resource.ts';
import type { Code } from './report.ts';

/** A place whose line is looked up only if it is reported. */
export interface Spot {
  resource: Resource;
  path: Path;
}

export interface Party {
  name: string;
  at?: Spot;
}

export class Hidden {
  constructor(readonly reason: string) {}
}

export class Fault {
  constructor(
    readonly code: Code,
    readonly at: Spot,
    readonly message: string,
    readonly severity: Severity = 'error',
  ) {}

  asWarning(): Fault {
    return new Fault(this.code, this.at, this.message, 'warning');
  }
}

/** Keeps a reader's refusal, whose class may say more than its words. */
export class Unreadable extends Fault {
  constructor(
    at: Spot,
    message: string,
    readonly refusal: Refusal,
  ) {
    super('unreadable', at, message);
  }
}

export type Obstacle = Hidden | Fault;
export type Seen<T> = T | Obstacle;

export function isObstacle(value: unknown): value is Obstacle {
  return value instanceof Hidden || value instanceof Fault;
}

export function isError(value: unknown): value is Fault {
  return value instanceof Fault && value.severity === 'error';
}

export function weakness(code: Code, at: Spot, message: string): Fault {
  return new Fault(code, at, message, 'warning');
}

/** Goes on with a value that is in sight, and hands an obstacle through. */
export function then<T, U>(value: Seen<T>, next: (seen: T) => U): Seen<U> {
  return isObstacle(value) ? value : next(value);
}

/** Turns a reader's refusal into a fault, so that the rest of the input is still checked. */
export function attempt<T>(at: Spot, read: () => T): T | Fault {
  return unlessRefused(read, (refusal) => {
    const [problem] = refusal.diagnostics;
    if (!problem) throw refusal;
    return new Unreadable({ ...at, path: at.path.length > 0 ? at.path : (problem.field ?? []) }, problem.message, refusal);
  });
}

/** A message's last sentence is its remedy. */
export function splitRemedy(message: string): [cause: string, remedy?: string] {
  const start = [...message.matchAll(/\. (?=[A-Z])/g)].at(-1)?.index;
  return start === undefined ? [message] : [message.slice(0, start), message.slice(start + 2)];
}
