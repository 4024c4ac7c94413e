/** When each certificate ends and is replaced. The state alone says so: nothing here needs a key or a seed. */
import type { KeyRecord, Layout, State } from '../config/types.ts';
import type { Certificate } from '../pki/read.ts';
import { storedCertificates } from '../pki/stored.ts';
import { type Validity, currentWindow } from '../pki/window.ts';
import type { Identity } from '../plan/plan.ts';
import { adoptedFor, anchorOf, signingRecord, timeOf, windowClock } from '../plan/schedule.ts';

/** A layout at one time. */
export interface Moment {
  layout: Layout;
  state: State;
  now: number;
}

export interface Term {
  /** When the first certificate of its chain ends. */
  end: number;
  /** When it is due to be replaced. Undefined when only a rotation replaces it. */
  renewAt?: number;
}

export function earliest(times: readonly (number | undefined)[]): number | undefined {
  const first = times.reduce<number>((least, time) => Math.min(least, time ?? Infinity), Infinity);
  return first === Infinity ? undefined : first;
}

export function authorityWindow({ layout, state, now }: Moment, { since }: KeyRecord): Validity & Term {
  return currentWindow(timeOf(since), layout.lifetimes.authority, windowClock(state, now));
}

export function authorityTerm(moment: Moment, record: KeyRecord): Term {
  if (record.imported) return { end: Math.min(...storedCertificates(record.imported.chain).map(({ notAfter }) => notAfter)) };
  const { end, renewAt } = authorityWindow(moment, record);
  return { end, renewAt };
}

export function leafWindow({ state, now }: Moment, identity: Identity): Validity & { renewAt: number } {
  return currentWindow(anchorOf(state, identity), identity.lifetime, windowClock(state, now));
}

/** The installation's own certificate, under a CA that was imported without its key. */
export function adoptedCertificate(state: State, identity: Identity): Certificate | undefined {
  const { imported } = signingRecord(state, identity.authority);
  return imported?.key ? undefined : storedCertificates(adoptedFor(imported?.leaves, identity)?.chain)[0];
}

export function leafTerm(moment: Moment, identity: Identity): Term {
  const record = signingRecord(moment.state, identity.authority);
  const issuer = authorityTerm(moment, record);
  if (record.imported && !record.imported.key)
    return { end: Math.min(adoptedCertificate(moment.state, identity)?.notAfter ?? Infinity, issuer.end) };
  const { end, renewAt } = leafWindow(moment, identity);
  if (end <= issuer.end) return { end, renewAt };
  // A leaf that its CA cuts short is also issued again when that CA is re-signed.
  return { end: issuer.end, renewAt: earliest([renewAt < issuer.end ? renewAt : undefined, issuer.renewAt]) };
}

/** The first end and the first renewal of an authority's signing certificate and of those identities that it signs. */
export function termUnder(moment: Moment, name: string, identities: readonly Identity[]): Term {
  const terms = [
    authorityTerm(moment, signingRecord(moment.state, name)),
    ...identities.filter(({ authority }) => authority === name).map((identity) => leafTerm(moment, identity)),
  ];
  return { end: earliest(terms.map(({ end }) => end)) as number, renewAt: earliest(terms.map(({ renewAt }) => renewAt)) };
}
