/** A PKI as plain data: what to issue, where to store it, and how programs find it. */
import type { Algorithm } from '../config/types.ts';
import type { Diagnostic, Path, Place } from '../diagnostics.ts';
import type { ResolvedCredential } from './resolve.ts';

export type Usage = 'server' | 'client' | 'peer';
export type Encoding = 'PKCS8' | 'PKCS1' | 'SEC1';
export type Writer = 'certplan' | 'workload' | 'cainjector' | 'external';

export interface Authority {
  name: string;
  /** Both are what a new generation gets; the state records those of the current one. */
  commonName: string;
  algorithm: Algorithm;
}

export interface Identity {
  /** Part of the key's derivation, so it never changes. */
  id: string;
  authority: string;
  commonName: string;
  groups: string[];
  usage: Usage;
  algorithm: Algorithm;
  /** SANs beside the hosts of `servers`. They attract no caBundle. */
  names: string[];
  /** The components that serve with it. */
  servers: string[];
  /** The components that hold it. */
  holders: string[];
  /** In seconds. */
  lifetime: number;
  /** Certifies the token key, and has no key of its own. */
  usesTokenKey?: boolean;
}

export interface Trust {
  authorities: string[];
  /** PEM bundles from the layout. */
  extra: { pem: string; place: Place }[];
  /** Also the signing certificate of an intermediate, for clients that present no chain. */
  withSigners?: boolean;
}

export interface Kubeconfig {
  kind: 'kubeconfig';
  server: string;
  /** The component whose Service the server's host should be. */
  serverComponent?: string;
  /** The name of its cluster, user and context. */
  context: string;
  /** Embedded, or the path of a mounted file. */
  trust: Trust | string;
  user: { identity: string } | { certificateFile: string; keyFile: string };
}

/** What one file of a Secret holds. */
export type Content =
  | { kind: 'certificate'; identity: string }
  | { kind: 'key'; identity: string; encoding?: Encoding }
  | { kind: 'trust'; trust: Trust }
  | { kind: 'signingCertificate' | 'signingKey'; authority: string; encoding?: Encoding }
  /** `verifies` when kube-apiserver takes the public key from this file too. */
  | { kind: 'tokenKey' | 'tokenVerifiers'; verifies?: boolean }
  | { kind: 'retained'; sealed: string }
  | Kubeconfig;

export interface SecretPlan {
  name: string;
  type: string;
  data: Record<string, Content>;
  annotations?: Record<string, string>;
  kept?: boolean;
  /** It has files that are there only until a move ends. */
  leaving?: boolean;
}

/** A request to cert-manager. */
export interface CertificateRequest {
  secretName: string;
  identity: Identity;
  encoding: Encoding;
  issuerRef: { name: string; kind?: string; group?: string };
}

export type MountSource =
  | { kind: 'planned'; secret: SecretPlan }
  | { kind: 'secret'; name: string }
  | { kind: 'projected'; files: { name: string; key: string; path: string }[] }
  /** `inPlaceOf` is the Secret that would hold the files under another provider. */
  | { kind: 'volume'; volume: Record<string, unknown>; inPlaceOf: string };

export interface Mount {
  volume: string;
  path: string;
  /** The path is only a default: a mount of the same Secret that the container already has keeps its place. */
  movable?: boolean;
  source: MountSource;
  /** The files that this component may read. */
  files: string[];
  /** Shows only the files whose paths the pod names, and is left out when it names none. */
  selective?: boolean;
}

/** A mounted file, or with no `file` the mount's folder. */
export interface FileRef {
  volume: string;
  file?: string;
}

export interface FlagSetting {
  name: string;
  /** Undefined removes the flag. */
  value: FileRef | string | undefined;
  /** Changed when the container has it, and never added. */
  ifPresent?: boolean;
  /** Each use adds to the others, so uses that name the user's own files stay. */
  repeatable?: boolean;
}

/** The rules that a component's ServiceAccount needs on some resources, in place of those that it has. */
export interface Access {
  scope: 'Role' | 'ClusterRole';
  apiGroup: string;
  resources: string[];
  names: string[];
  /** Verbs on any object, and verbs on the named ones. */
  verbs: string[];
  namedVerbs: string[];
  /** Existing rules are replaced when they have only these verbs on any object, or name only these objects. */
  replaces: { verbs: string[]; names: string[] };
}

export interface Selector {
  workload?: string;
  container?: string;
  /** Other names that the workload may have, when `workload` is not given. */
  aliases?: string[];
  /** Only these workloads, which a profile has found by itself. */
  exactly?: { kind: string; name: string; namespace: string; container: string }[];
}

export interface Publication {
  writer: Writer;
  trust: Trust;
  /** What cainjector should read. */
  injectFrom?: { kind: 'Certificate' | 'Secret'; name: string };
  /** Why no caBundle can be written, should anything dial the component. */
  obstacle?: Diagnostic;
}

export interface Component {
  name: string;
  /** Named in the layout, and not only by a profile. */
  declared: boolean;
  /** Runs in another cluster than the rest, where Secret names start afresh. */
  remote: boolean;
  /** A dump proves a rotation's stage only when it shows this component's pods. */
  essential: boolean;
  /** Webhooks or APIServices always dial it. */
  dialled: boolean;
  selector: Selector;
  /** An object that stands for the workloads, which a controller will make from it. */
  owner?: {
    type: string;
    name: string;
    fields: { path: Path; value: unknown }[];
    /** Its maps of pod annotations, each with the files whose change must restart those pods. Default: all. */
    restarts: { path: Path; files?: string[] }[];
  };
  /** Why this component must not be in the input. */
  forbidden?: string;
  reload: 'restart' | 'live';
  /** The names by which it is dialled, beside its Services. */
  hosts: string[];
  /** Used when neither `hosts` nor the input gives it a name. */
  fallbackHosts: string[];
  /** Its certificate has a wildcard, so that Services may come and go without changing it. */
  ignoresServices?: boolean;
  /** What the rest was made from, kept to describe the plan. */
  credentials: ResolvedCredential[];
  mounts: Mount[];
  flags: FlagSetting[];
  /** Flags of the user's that list the URLs of another component, and what to do when its certificate lacks one. */
  dials: { flag: string; server: string; remedy: string }[];
  /** Other ways to set its flags: variables of this prefix, and a file that another flag names and that overrides them all. */
  alsoConfiguredBy?: { variablePrefix: string; fileFlag: string };
  env: { name: string; value: FileRef }[];
  /** Where other set-ups keep the same files. */
  formerPaths: { path: string; now: FileRef }[];
  /** Secrets of other set-ups, whose volumes give way to ours. */
  replaces: string[];
  /** A volume of the program's own that it needs back once ours is gone. */
  scratch?: { volume: string; path: string };
  secrets: SecretPlan[];
  /** Files that it reads through the API, with no mount. */
  fetched: Content[];
  requests: CertificateRequest[];
  /** Secrets that it reads and that are the user's to supply. */
  references: string[];
  publication?: Publication;
  access: Access[];
}

export interface PolicyRule {
  apiGroups: string[];
  resources: string[];
  resourceNames?: string[];
  verbs: string[];
}

/** A role and its binding, for the cluster that receives the caBundles. */
export interface Grant {
  name: string;
  namespace?: string;
  user: string;
  rules: PolicyRule[];
}

export interface Plan {
  /** The layout's `namespace/name`, which marks what it made. */
  owner: string;
  namespace: string;
  clusterDomain: string;
  emit: 'used' | 'all' | 'none';
  /** Only those that certplan holds a key or an imported certificate for. */
  authorities: Authority[];
  /** What the next rotation will give the token key, when there is one. */
  tokenAlgorithm?: Algorithm;
  identities: Map<string, Identity>;
  components: Component[];
  grants: Grant[];
  /** An input with this Namespace and no workload of ours is for the cluster of the grants, though it has no caBundle. */
  grantsNamespace?: string;
  /** Objects that should dial one of our components, and what to do when they do not. */
  expectedHooks: { kind: string; remedy: string }[];
  diagnostics: Diagnostic[];
  /** Where a field under the layout's `spec` stands. */
  place(...field: Path): Place;
}

export const TLS_TYPE = 'kubernetes.io/tls';

export type PlannedKey = Pick<Authority, 'name' | 'algorithm'> & { commonName?: string };

/** The keys that the state must record: each authority's, and the token key. A plan with none needs no seed. */
export function plannedKeys({ authorities, tokenAlgorithm }: Plan): PlannedKey[] {
  return [...authorities, ...(tokenAlgorithm ? [{ name: TOKEN, algorithm: tokenAlgorithm }] : [])];
}

export function keyNames(plan: Plan): string[] {
  return plannedKeys(plan).map(({ name }) => name);
}

export function isPrivate(content: Content): boolean {
  return !['certificate', 'trust', 'signingCertificate', 'tokenVerifiers'].includes(content.kind);
}

export function identityOf(content: Content): string | undefined {
  if (content.kind === 'kubeconfig') return 'identity' in content.user ? content.user.identity : undefined;
  return 'identity' in content ? content.identity : undefined;
}

export function trustOf(content: Content): Trust | undefined {
  return 'trust' in content && typeof content.trust !== 'string' ? content.trust : undefined;
}

/** The name that stands for the token key among those of authorities. No authority can have it. */
export const TOKEN = 'token';

/** The authorities, and the token key, whose rotation changes a file. */
export function signersOf(content: Content, identities: Plan['identities']): string[] {
  const identity = identities.get(identityOf(content) ?? '');
  return [
    ...(identity ? [identity.authority] : []),
    ...(trustOf(content)?.authorities ?? []),
    ...('authority' in content ? [content.authority] : []),
    ...(identity?.usesTokenKey || content.kind === 'tokenKey' || content.kind === 'tokenVerifiers' ? [TOKEN] : []),
  ];
}

export function controlPlaneSecrets(plan: Plan): SecretPlan[] {
  return [...new Set(plan.components.flatMap((component) => (component.remote ? [] : component.secrets)))];
}

/** The planned files that a component may read, mounted or through the API. */
export function contentsReadBy({ mounts, fetched }: Component): Content[] {
  const mounted = mounts.flatMap(({ source, files }) =>
    source.kind === 'planned' ? files.flatMap((file) => source.secret.data[file] ?? []) : [],
  );
  return [...mounted, ...fetched];
}
