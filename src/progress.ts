/** Long work says how far it has come. Every folder may import this file; only a terminal listens. */
import { channel } from 'node:diagnostics_channel';

export interface Progress {
  step: string;
  /** How many more of the step's things are done. None, when it only says that it is still at work. */
  done: number;
  /** What follows takes seconds, and cannot report on the way. */
  isLong: boolean;
}

export const progress = channel('certplan:progress');

export function advance(step: string, done = 1, isLong = false): void {
  if (progress.hasSubscribers) progress.publish({ step, done, isLong } satisfies Progress);
}
