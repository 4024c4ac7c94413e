/** Times are whole Unix seconds, and durations are seconds. */

export const DAY = 86_400;
const UNITS: Record<string, number> = { y: 365 * DAY, w: 7 * DAY, d: DAY, h: 3600, m: 60, s: 1 };

/** Reads `365d`, `8760h` or Go's `8760h0m0s`. An upper-case M is refused, since it may mean months. */
export function parseDuration(spelling: string): number | undefined {
  const text = spelling.replaceAll(' ', '');
  if (!/^(\d+(\.\d+)?[ywdhmsYWDHS])+$/.test(text)) return undefined;
  const parts = [...text.toLowerCase().matchAll(/([\d.]+)(\w)/g)];
  return Math.round(parts.reduce((sum, [, count, unit = '']) => sum + Number(count) * (UNITS[unit] ?? 0), 0));
}

/** Reads an RFC 3339 time. */
export function parseTime(text: string): number | undefined {
  const milliseconds = /^\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)$/i.test(text) ? Date.parse(text) : NaN;
  // Date takes the 31st of February for a day of March.
  const isDay = new Date(text.slice(0, 10)).getUTCDate() === Number(text.slice(8, 10));
  return Number.isNaN(milliseconds) || !isDay ? undefined : Math.floor(milliseconds / 1000);
}

export function formatTime(time: number): string {
  return new Date(time * 1000).toISOString().replace('.000Z', 'Z');
}
