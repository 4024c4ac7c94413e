import type { Diagnostic, Place } from '../diagnostics.ts';

/** docs/check.md explains each. */
export type Code =
  | 'missing-file'
  | 'unreadable'
  | 'key-mismatch'
  | 'untrusted'
  | 'wrong-name'
  | 'wrong-usage'
  | 'proxy-name'
  | 'expired'
  | 'not-yet-valid'
  | 'bundle'
  | 'encoding'
  | 'two-writers'
  | 'plaintext'
  | 'read-only'
  | 'type-change'
  | 'nothing-to-check'
  | 'expiring'
  | 'idle-ca-key'
  | 'shared-key'
  | 'etcd-open'
  | 'stray-admin'
  | 'proxy-open'
  | 'sub-path'
  | 'outlives-ca'
  | 'unverified'
  | 'unknown-key'
  | 'overwritten'
  | 'secret-removed';

export interface End extends Place {
  /** A short name for people: a workload, an object, or the host of a server outside the input. */
  name: string;
}

/** Its own place is the object at fault. */
export interface Finding extends Diagnostic {
  code: Code;
  /** The side that dials or signs, or else the reader of the file. */
  from?: End;
  to?: End;
}

export type LinkKind =
  | 'kubeconfig'
  | 'etcd'
  | 'etcd-peer'
  | 'estimator'
  | 'webhook'
  | 'conversion'
  | 'aggregated-api'
  | 'cluster-info'
  | 'front-proxy'
  | 'token'
  | 'client-signer'
  | 'published-ca'
  | 'peers';

export interface Link {
  kind: LinkKind;
  from: End;
  to: End;
  /** The name that is dialled. */
  host?: string;
  /** Why it failed or is unchecked. */
  reason?: string;
}

export interface Report {
  /** Errors first. */
  findings: Finding[];
  proved: Link[];
  failed: Link[];
  unchecked: Link[];
  /** How many different certificates were read. */
  certificates: number;
}

export interface CheckOptions {
  /** Unix seconds. */
  now: number;
  /** For objects that name none. */
  namespace?: string;
  /** Seconds before its end from which a certificate gets a warning. */
  warnWithin?: number;
  errorsOnly?: boolean;
}
