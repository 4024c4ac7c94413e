/** Whole Unix seconds. */
export interface Validity {
  start: number;
  end: number;
}

/** How long before its window a certificate is valid, for machines whose clocks run behind. */
export const BACKDATE = 3600;

/** Windows follow one another from the anchor, each starting when two thirds of the last have passed. */
export function currentWindow(anchor: number, lifetime: number, now: number): Validity & { renewAt: number } {
  const period = Math.floor((2 * lifetime) / 3);
  const start = anchor + Math.max(0, Math.floor((now - anchor) / period)) * period;
  return { start, end: start + lifetime, renewAt: start + period };
}
