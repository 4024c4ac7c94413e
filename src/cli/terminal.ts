/** The clock and the standard streams. */
import { parseTime } from '../config/time.ts';
import { type Diagnostic, formatDiagnostic, printable, refuse } from '../diagnostics.ts';
import { eraseProgress } from './progress-line.ts';

const BATCH_LENGTH = 256 * 1024;

export function clock(): number {
  const text = process.env.CERTPLAN_NOW?.trim();
  if (!text) return Math.floor(Date.now() / 1000);
  return parseTime(text) ?? refuse('CERTPLAN_NOW must be an RFC 3339 time, such as 2030-01-31T12:00:00Z; correct it or unset it');
}

/** Resolves once the text has been handed to the system, and is refused when it cannot be. */
export function print(text: string): Promise<void> {
  eraseProgress();
  return new Promise((resolve, reject) => process.stdout.write(text, (failure) => (failure ? reject(failure) : resolve())));
}

/** Joining a large output would hold it in memory twice more, so it goes out a batch at a time. */
export async function printParts(parts: readonly string[]): Promise<void> {
  let batch = '';
  for (const part of parts) {
    if (batch.length > BATCH_LENGTH) {
      await print(batch);
      batch = '';
    }
    batch += part;
  }
  await print(batch);
}

export function report(diagnostics: readonly Diagnostic[]): void {
  eraseProgress();
  if (diagnostics.length > 0) process.stderr.write(diagnostics.map((diagnostic) => `${formatDiagnostic(diagnostic)}\n`).join(''));
}

export function tell(notes: readonly string[]): Promise<void> {
  return print(notes.map((note) => `${note.split('\n').map(printable).join('\n')}\n`).join(''));
}
