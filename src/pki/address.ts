import { malformed } from './der.ts';

/** The URL parser is the standard library's one reader and writer of IPv6 text. */
function canonicalIpv6(text: string): string | undefined {
  const url = `http://[${text}]`;
  return /^[\da-f:.]+$/i.test(text) && URL.canParse(url) ? new URL(url).hostname.slice(1, -1) : undefined;
}

/** The 4 or 16 bytes of an IP address, or nothing for any other text. */
export function addressBytes(text: string): Buffer | undefined {
  if (/^((0|[1-9]\d{0,2})\.){3}(0|[1-9]\d{0,2})$/.test(text)) {
    const parts = text.split('.').map(Number);
    return parts.every((part) => part < 256) ? Buffer.from(parts) : undefined;
  }
  const halves = text.includes(':') ? canonicalIpv6(text)?.split('::') : undefined;
  if (!halves) return undefined;
  const [head = '', tail = ''] = halves.map((half) => half.replace(/(\w+):?/g, (_, group: string) => group.padStart(4, '0')));
  return Buffer.from(head + tail.padStart(32 - head.length, '0'), 'hex');
}

export function addressText(bytes: Buffer): string {
  if (bytes.length === 4) return bytes.join('.');
  return (bytes.length === 16 && canonicalIpv6(bytes.toString('hex').replace(/.{4}(?!$)/g, '$&:'))) || malformed();
}

/** Go takes an IPv4 address and its IPv6-mapped form for the same address. */
export function sameAddress(a: Buffer, b: Buffer): boolean {
  const unmapped = (bytes: Buffer): string => bytes.toString('hex').replace(/^0{20}f{4}(?=.{8}$)/, '');
  return unmapped(a) === unmapped(b);
}
