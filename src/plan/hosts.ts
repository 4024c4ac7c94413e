import { isIPv4, isIPv6 } from 'node:net';
import { domainToASCII } from 'node:url';

const DNS_NAME = /^(\*\.)?([a-z0-9_]([a-z0-9_-]{0,61}[a-z0-9_])?\.)*[a-z0-9_]([a-z0-9_-]{0,61}[a-z0-9_])?$/;

/** The one spelling of a name or address that goes into a certificate, or undefined when the text is neither. */
export function normaliseHost(spelling: string): string | undefined {
  const text = spelling.trim().replace(/^\[(.*:.*)\]$/, '$1');
  if (isIPv4(text)) return text;
  if (isAddress(text)) return text.includes('%') ? undefined : new URL(`https://[${text}]`).hostname.slice(1, -1);
  // domainToASCII stops at a URL delimiter and decodes escapes, where we must refuse.
  if (/[\s/\\?#%]/.test(text)) return undefined;
  const name = domainToASCII(text).replace(/\.$/, '');
  // It also turns 010.0.0.1 or 0x7f.1 into an address that the user may not have meant.
  return name.length <= 253 && DNS_NAME.test(name) && !isAddress(name) ? name : undefined;
}

export function hostOfUrl(url: string): string | undefined {
  return URL.canParse(url) ? normaliseHost(new URL(url).hostname) : undefined;
}

export function isAddress(host: string): boolean {
  // Node's pattern for IPv6 takes milliseconds to compile.
  return host.includes(':') ? isIPv6(host) : isIPv4(host);
}

/** The names that would make a certificate valid for this host: itself, and a wildcard for its first label. */
export function namesCovering(host: string): string[] {
  return isAddress(host) || !host.includes('.') ? [host] : [host, host.replace(/^[^.]+/, '*')];
}

/** Every name by which cluster DNS answers for a Service. */
export function serviceHosts(name: string, namespace: string, clusterDomain: string): string[] {
  return [name, `${name}.${namespace}`, `${name}.${namespace}.svc`, `${name}.${namespace}.svc.${clusterDomain}`];
}

/** Wildcards for the pods behind a StatefulSet's Service, so that scaling reissues nothing. */
export function podHosts(service: string, namespace: string, clusterDomain: string): string[] {
  // The bare `*.service` is left out: OpenSSL takes no wildcard so near the top of a name.
  return serviceHosts(service, namespace, clusterDomain)
    .slice(1)
    .map((host) => `*.${host}`);
}
