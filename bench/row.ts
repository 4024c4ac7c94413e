// What a row of the results is, and its line in the table.
import type { Figures, Work } from './measure.ts';

export interface Goal {
  text: string;
  isMet(ours: Figures, peer: Figures): boolean;
}

export interface Row {
  name: string;
  work: string;
  /** What it is measured beside. */
  peer?: string;
  goal?: Goal;
  runs: number;
  /** Makes the inputs, and gives certplan's work, then the peer's. */
  prepare(): [Work] | [Work, Work];
}

const FIGURES = ['Row', 'Work', 'Time', 'Memory'];

export function heading({ peer, goal }: Row): string {
  const columns = [...FIGURES, ...(peer ? ['Beside', 'Its time', 'Its memory', 'Time ratio'] : []), ...(goal ? ['Goal'] : [])];
  return `| ${columns.join(' | ')} |\n|${' --- |'.repeat(columns.length)}`;
}

function cells({ seconds, megabytes }: Figures): string[] {
  return [`${seconds.toFixed(seconds < 1 ? 3 : 2)} s`, `${megabytes.toFixed(0)} MB`];
}

export function line({ name, work, peer, goal }: Row, ours: Figures, theirs?: Figures): string {
  const columns = [`\`${name}\``, work, ...cells(ours)];
  if (peer && theirs) {
    columns.push(peer, ...cells(theirs), (ours.seconds / theirs.seconds).toFixed(2));
    if (goal) columns.push(`${goal.text}: ${goal.isMet(ours, theirs) ? 'met' : '**missed**'}`);
  }
  return `| ${columns.join(' | ')} |`;
}
