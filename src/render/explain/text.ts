/** Wording that explain's formats share. */
import { printable } from '../../diagnostics.ts';
import type { Subject } from '../../pki/certificate.ts';
import type { CertificateEntry } from './certificates.ts';

/** Quotes a value that could be taken for two, as a CN of `a, O=system:masters` would be. */
export function formatSubject({ commonName, groups }: Subject): string {
  const value = (text: string): string => (/[,"]/.test(text) ? JSON.stringify(text) : text);
  return [`CN=${value(commonName)}`, ...groups.map((group) => `O=${value(group)}`)].join(', ');
}

export function dayOf(time: string | null): string {
  return time?.split('T')[0] ?? '-';
}

export function issuerOf({ source, issuer }: CertificateEntry): string {
  if (source === 'certManager') return `cert-manager ${issuer}`;
  return issuer === null ? 'a CA of your own' : `authority ${issuer}`;
}

/** Folds text after a label. A name is never cut, so that it can be copied: one that is too long starts further left. */
export function folded(label: string, text: string, width: number, indent = label.length): string[] {
  const room = width - Math.max(label.length, indent);
  const lines = printable(text).match(new RegExp(`\\S.{0,${room - 1}}(?= |$)|\\S+`, 'gu')) ?? [];
  const margin = (line: string): string => ' '.repeat(Math.max(0, Math.min(indent, width - line.length)));
  return lines.map((line, index) => (index === 0 ? label : margin(line)) + line);
}
