/** One line on a terminal's stderr that shows long work, and is gone before anything else is printed. */
import { type Progress, progress } from '../progress.ts';

const QUIET_MS = 1000;
const REDRAW_MS = 100;
const ERASE_LINE = '\r\x1b[K';

let isShown = false;

export function eraseProgress(): void {
  if (isShown) process.stderr.write(ERASE_LINE);
  isShown = false;
}

export function showProgress(): void {
  if (!process.stderr.isTTY || process.env.TERM === 'dumb') return;
  const counts = new Map<string, number>();
  let due = QUIET_MS;
  progress.subscribe((message) => {
    const { step, done, isLong } = message as Progress;
    const count = (counts.get(step) ?? 0) + done;
    counts.set(step, count);
    const now = performance.now();
    if (now < due && !isLong) return;
    process.stderr.write(`${ERASE_LINE}certplan: ${step}${count > 0 ? ` (${count})` : ''}, ${Math.floor(now / 1000)} s`);
    isShown = true;
    due = now + REDRAW_MS;
  });
  process.on('exit', eraseProgress);
}
