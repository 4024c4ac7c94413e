/** The language in which profiles describe components: the layout's own, with a few more words. */
import type { ComponentConfig, CredentialConfig, Provider } from '../config/types.ts';
import type { Diagnostic, Place } from '../diagnostics.ts';
import type { Authority, Component, FlagSetting, Grant, MountSource, Plan } from './plan.ts';

export type Role = 'cert' | 'key' | 'ca' | 'kubeconfig';

export interface Credential extends Omit<CredentialConfig, 'flags' | 'dataKeys' | 'provider'> {
  /**
   * What its files are. A `signer` is an authority's own certificate and key. A `token` has the signing key as `key`,
   * and the verification keys as `ca`.
   */
  kind?: 'leaf' | 'signer' | 'token';
  /** Wraps the leaf in a kubeconfig. */
  kubeconfig?: {
    secretName: string;
    volume: string;
    mountPath: string;
    file: string;
    server: string;
    serverComponent?: string;
    context: string;
  };
  /** Set when several credentials are the same certificate. */
  identity?: string;
  usesTokenKey?: boolean;
  /** That key's file is also the one that verifies tokens. */
  verifiesTokens?: boolean;
  names?: string[];
  minimumLifetime?: number;
  /** Servers and clients of one link must trust each other. Default: the authority's name. */
  link?: string;
  withSigners?: boolean;
  /** It serves the leaf alone, so a caBundle must hold the intermediate that signed it. */
  presentsNoChain?: boolean;
  secretType?: string;
  /** Its Secret must stay in the cluster when it leaves the output. */
  kept?: boolean;
  /** A null role has no file. */
  dataKeys?: Partial<Record<Role, string | null>>;
  volume?: string;
  /** `named` shows only the files whose paths the pod names; `never` is for a Secret that is read through the API. */
  mount?: 'whole' | 'named' | 'never';
  flags?: Record<string, Role | 'dir'>;
  /** Flags that are set only where the container already has them. */
  flagsIfPresent?: Record<string, Role>;
  repeatableFlags?: string[];
  formerPaths?: Partial<Record<Role | 'dir', string[]>>;
  /** Files of the user's, which nothing is issued for. */
  supplied?: MountSource;
  provider?: CredentialConfig['provider'];
}

export interface ComponentBlueprint
  extends
    Omit<ComponentConfig, 'credentials'>,
    Partial<
      Pick<
        Component,
        | 'remote'
        | 'essential'
        | 'dialled'
        | 'dials'
        | 'alsoConfiguredBy'
        | 'owner'
        | 'forbidden'
        | 'fallbackHosts'
        | 'ignoresServices'
        | 'replaces'
        | 'scratch'
        | 'access'
      >
    > {
  aliases?: string[];
  exactly?: Component['selector']['exactly'];
  flags?: FlagSetting[];
  credentials: Record<string, Credential>;
  /** Files that are stored for other tools' sake, and that no pod is given. */
  stored?: Credential[];
  /** Nothing finds it through a caBundle. */
  unpublished?: boolean;
}

export interface Blueprint {
  authorities: Pick<Authority, 'name' | 'commonName'>[];
  components: Record<string, ComponentBlueprint>;
  grants?: Grant[];
  grantsNamespace?: string;
  expectedHooks?: Plan['expectedHooks'];
  diagnostics?: Diagnostic[];
}

/** What a profile may know of the input. */
export interface Survey {
  containers: {
    workload: { kind: string; name: string; namespace: string };
    name: string;
    flags: Map<string, string>;
    place: Place;
  }[];
  /** The objects of a type, such as `Deployment.apps`. */
  objects(
    type: string,
  ): { name: string; namespace: string; read(path: (string | number)[]): unknown; place(path?: (string | number)[]): Place }[];
}

export const NO_INPUT: Survey = { containers: [], objects: () => [] };

export function asProvider(provider: CredentialConfig['provider']): Provider | undefined {
  return typeof provider === 'string' ? { generated: {} } : provider;
}
