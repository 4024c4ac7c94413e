/** What certplan has to tell a user, as data. Every folder may import this file. */

export type Severity = 'error' | 'warning' | 'info';

export interface ResourceRef {
  apiVersion: string;
  kind: string;
  name: string;
  namespace?: string;
}

/** Steps from an object's root: map keys and list positions. */
export type Path = readonly (string | number)[];

export interface Place {
  file?: string;
  line?: number;
  resource?: ResourceRef;
  field?: Path;
}

export interface Diagnostic extends Place {
  severity: Severity;
  /** The cause, then the remedy. Never a key or a seed. */
  message: string;
}

export function error(message: string, place: Place = {}): Diagnostic {
  return { severity: 'error', message, ...place };
}

export function warning(message: string, place: Place = {}): Diagnostic {
  return { severity: 'warning', message, ...place };
}

export function info(message: string, place: Place = {}): Diagnostic {
  return { severity: 'info', message, ...place };
}

/** Bad input, as opposed to a fault in certplan: it is shown without a stack trace. */
export class Refusal extends Error {
  readonly diagnostics: readonly Diagnostic[];

  constructor(diagnostics: readonly Diagnostic[]) {
    super(diagnostics.map(formatDiagnostic).join('\n'));
    this.name = 'Refusal';
    this.diagnostics = diagnostics;
  }
}

export function refuse(message: string, place: Place = {}): never {
  throw new Refusal([error(message, place)]);
}

/** Lets a stage collect every problem and then stop once. */
export function refuseOnErrors(diagnostics: readonly Diagnostic[]): void {
  if (diagnostics.some(({ severity }) => severity === 'error')) throw new Refusal(diagnostics);
}

/** Runs work that does not know where its input came from, and adds the place to what it refuses. */
export function placed<T>(locate: (diagnostic: Diagnostic) => Diagnostic, work: () => T): T {
  try {
    return work();
  } catch (thrown) {
    throw thrown instanceof Refusal ? new Refusal(thrown.diagnostics.map(locate)) : thrown;
  }
}

/** The same, where all that is refused lies at one place. Its line is looked up only then. */
export function placedAt<T>(place: () => Place, work: () => T): T {
  return placed((problem) => ({ ...problem, ...place() }), work);
}

/** Carries on past bad input. A fault in certplan still passes through. */
export function unlessRefused<T, U>(work: () => T, instead: (refusal: Refusal) => U): T | U {
  try {
    return work();
  } catch (thrown) {
    if (thrown instanceof Refusal) return instead(thrown);
    throw thrown;
  }
}

export function formatPath(path: Path): string {
  return path.map((step, index) => (typeof step === 'number' ? `[${step}]` : index === 0 ? step : `.${step}`)).join('');
}

export function formatRef({ kind, namespace, name }: ResourceRef): string {
  return `${kind} ${namespace ? `${namespace}/` : ''}${name}`;
}

/** Users' text must not start a line of its own or drive the terminal. */
export function printable(text: string): string {
  return text.replace(
    /[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

/** JSON leaves as they are some characters that drive a terminal. */
export function printableJson(value: unknown): string {
  return `${JSON.stringify(value, null, 2).split('\n').map(printable).join('\n')}\n`;
}

export function formatPlace({ file, line, resource, field }: Place): string {
  const position = line === undefined ? file : `${file ?? 'input'}:${line}`;
  return [position, resource && formatRef(resource), field?.length ? formatPath(field) : undefined].filter(Boolean).join(': ');
}

export function formatDiagnostic(diagnostic: Diagnostic): string {
  return printable([diagnostic.severity, formatPlace(diagnostic), diagnostic.message].filter(Boolean).join(': '));
}
