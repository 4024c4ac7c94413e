/** The two sides of a TLS connection, as far as manifests show them. */
import { normaliseHost } from '../plan/hosts.ts';
import type { Protocol } from '../profiles/flags.ts';
import type { Certificates, Identity } from './material.ts';
import type { Obstacle, Party, Seen, Spot } from './obstacle.ts';
import type { Process } from './processes.ts';
import type { LinkKind } from './report.ts';

export interface Address {
  /** Undefined when a variable hides it. */
  host: string | undefined;
  port: number;
  tls: boolean;
}

export interface Listener {
  process: Process;
  protocol: Protocol;
  addresses: Address[];
  identity: Identity;
  clientTrust?: Seen<Certificates>;
  demandsClient: boolean;
  /** Further conditions on clients, which are not modelled. */
  doubts: Obstacle[];
}

export interface Dial {
  kind: LinkKind;
  from: Party & { at: Spot };
  /** Undefined for a dial that no pod makes. */
  process?: Process;
  /** Where short names are looked up. */
  namespace: string;
  address: Address;
  /** The server must have one of them. */
  names: string[];
  /** An API server looks such a Service up in its own cluster, where it may be an ExternalName. */
  byService?: boolean;
  /** Undefined when it relies on the system's roots. */
  trust?: Seen<Certificates>;
  skipsVerification?: boolean;
  identity?: Identity;
  hasOtherCredential?: boolean;
  /** What is wrong before any connection is made. */
  obstacles?: Obstacle[];
}

/** Takes what `new URL` would not: no scheme, or a variable for the host. */
export function parseAddress(url: string, tlsByDefault = true): Address {
  const [, scheme, host = '', port] = /^(?:(\w+):\/\/)?(?:[^/@]*@)?(\[[^\]]*\]|[^/:]*)(?::([^/]*))?/.exec(url) ?? [];
  const tls = scheme ? scheme.toLowerCase() === 'https' : tlsByDefault;
  return { host: normaliseHost(host), port: port ? Number(port) : tls ? 443 : 80, tls };
}

export function dialTo(address: Address): Pick<Dial, 'address' | 'names'> {
  return { address, names: address.host ? [address.host] : [] };
}
