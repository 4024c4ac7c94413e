import { refuse } from '../diagnostics.ts';

export interface PemBlock {
  label: string;
  /** What stands between the markers, or nothing if the END line is missing. */
  body: string | undefined;
}

export function formatPem(label: string, der: Buffer): string {
  return `-----BEGIN ${label}-----\n${der.toString('base64').replace(/.{1,64}/g, '$&\n')}-----END ${label}-----\n`;
}

/** Pasted PEM is indented, refolded and surrounded by text, all of which a strict reader would refuse or skip. */
export function pemBlocks(text: string): PemBlock[] {
  const markers = [...text.matchAll(/-----(BEGIN|END) ([A-Z0-9 ]{1,40})-----/g)];
  return markers.flatMap(({ 0: marker, 1: edge, 2: label = '', index }, position) => {
    if (edge === 'END') return markers[position - 1]?.[0] === `-----BEGIN ${label}-----` ? [] : [{ label, body: undefined }];
    const next = markers[position + 1];
    return [{ label, body: next?.[0] === `-----END ${label}-----` ? text.slice(index + marker.length, next.index) : undefined }];
  });
}

export function pemContent({ label, body }: PemBlock): Buffer {
  const remedy = 'Copy it again from its source';
  if (body === undefined) refuse(`a ${label} block is cut off: it lacks its BEGIN or END line. ${remedy}`);
  const base64 = body.replace(/\s+/g, '');
  if (!/^[A-Za-z0-9+/]+={0,2}$/.test(base64)) refuse(`a ${label} block is damaged: it is not base64. ${remedy}`);
  return Buffer.from(base64, 'base64');
}
