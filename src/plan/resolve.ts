/** Lays the layout's components over a profile's, and fills in every default of their credentials. */
import type { CredentialConfig, Layout, Provider } from '../config/types.ts';
import { suggestion } from '../config/validate.ts';
import { type Diagnostic, type Path, type Place, error } from '../diagnostics.ts';
import { type Blueprint, type ComponentBlueprint, type Credential, type Role, asProvider } from './blueprint.ts';
import type { Usage } from './plan.ts';

export interface ResolvedCredential extends Credential {
  component: string;
  name: string;
  kind: 'leaf' | 'signer' | 'token';
  usage: Usage;
  authority: string;
  link: string;
  secretName: string;
  volume: string;
  mountPath: string;
  movable: boolean;
  files: Partial<Record<Role, string>>;
  /** Undefined when certplan generates it. */
  outside: Provider | undefined;
  place(...field: Path): Place;
}

export interface ResolvedComponent extends Omit<ComponentBlueprint, 'credentials' | 'stored'> {
  name: string;
  declared: boolean;
  credentials: ResolvedCredential[];
  stored: ResolvedCredential[];
}

export function own<T>(map: Readonly<Record<string, T>> | undefined, key: string): T | undefined {
  return map && Object.hasOwn(map, key) ? map[key] : undefined;
}

/** The provider that is not certplan, from the most particular setting that names one. */
export function outsideProvider(
  layout: Layout,
  authority: string | undefined,
  setting?: CredentialConfig['provider'],
): Provider | undefined {
  const provider = asProvider(setting ?? own(layout.spec.authorities, authority ?? '')?.provider ?? layout.spec.provider);
  return provider?.generated ? undefined : provider;
}

export function credentialConfig(layout: Layout, component: string, credential: string): CredentialConfig | undefined {
  return own(own(layout.spec.components, component)?.credentials, credential);
}

/** The profile's authorities and the layout's. A layout that has neither gets one, called main. */
export function authorityNames(layout: Layout, blueprint: Blueprint): string[] {
  const names = new Set([...blueprint.authorities.map(({ name }) => name), ...Object.keys(layout.spec.authorities ?? {})]);
  return names.size > 0 ? [...names] : ['main'];
}

function overlay(base: Credential | undefined, config: CredentialConfig | undefined): Credential {
  const merged: Credential = {
    ...base,
    ...config,
    dataKeys: { ...base?.dataKeys, ...config?.dataKeys },
    keys: { ...base?.keys, ...config?.keys },
    flags: {
      ...base?.flags,
      ...Object.fromEntries(Object.entries(config?.flags ?? {}).map(([flag, role]) => [flag.replace(/^-+/, ''), role])),
    },
  };
  // What holds an embedded certificate is the kubeconfig's Secret, so that is the one that the user means.
  const { secretName, mountPath } = config ?? {};
  if (base?.kubeconfig && (secretName || mountPath)) {
    merged.kubeconfig = { ...base.kubeconfig, ...(secretName && { secretName }), ...(mountPath && { mountPath }) };
    Object.assign(merged, { secretName: base.secretName, mountPath: base.mountPath });
  }
  return merged;
}

export function defaultSecretName(component: string, credential: string): string {
  return credential === 'server' ? `${component}-cert` : `${component}-${credential}-cert`;
}

export const DEFAULT_FILES = { cert: 'tls.crt', key: 'tls.key', ca: 'ca.crt' };
const FIXED_IN_PROFILES = ['usage', 'authority'] as const;
const FIXED_WHEN_SHARED = ['commonName', 'groups', 'keys'] as const;

export function resolveComponents(layout: Layout, blueprint: Blueprint, problems: Diagnostic[]): ResolvedComponent[] {
  const authorities = authorityNames(layout, blueprint);

  function resolveCredential(component: string, name: string, base?: Credential, config?: CredentialConfig): ResolvedCredential {
    const place = (...field: Path): Place => layout.place('components', component, 'credentials', name, ...field);
    const report = (message: string, ...field: Path): void => void problems.push(error(message, place(...field)));
    const credential = overlay(base, config);
    const { kind = 'leaf', usage = 'client' } = credential;
    const authority = credential.authority ?? (authorities.length === 1 || kind === 'token' ? authorities[0] : undefined);

    if (!base && !config?.usage) report('is required; say whether it is a server, a client or a peer', 'usage');
    if (!authority) report(`is required when there are several; choose from ${authorities.join(', ')}`, 'authority');
    else if (!credential.supplied && !authorities.includes(authority)) {
      report(`is not in spec.authorities; ${suggestion(authority, authorities)}`, 'authority');
    }
    for (const field of base ? FIXED_IN_PROFILES : []) {
      if (config?.[field] && config[field] !== base?.[field])
        report('is fixed by the profile, whose other components rely on it; remove it', field);
    }
    for (const field of base?.identity || kind !== 'leaf' ? FIXED_WHEN_SHARED : []) {
      if (config?.[field])
        report('cannot be set here, as other components share this key; set it on spec, or use `layout: split`', field);
    }

    const files = Object.fromEntries(
      Object.entries({ ...DEFAULT_FILES, ...credential.dataKeys }).filter(([, file]) => file !== null),
    );
    if (new Set(Object.values(files)).size < Object.keys(files).length)
      report('gives two files one name; name each apart', 'dataKeys');
    const outside = credential.supplied
      ? undefined
      : outsideProvider(layout, kind === 'token' ? undefined : authority, credential.provider);
    return {
      ...credential,
      component,
      name,
      kind,
      usage,
      authority: authority ?? '',
      link: credential.link ?? authority ?? '',
      secretName: credential.secretName ?? defaultSecretName(component, name),
      volume: credential.volume ?? `certplan-${name}-${component}`.slice(0, 63).replace(/-+$/, ''),
      mountPath: credential.mountPath?.replace(/\/$/, '') ?? `/etc/certplan/${name}`,
      movable: credential.mountPath === undefined,
      files,
      // cert-manager makes certificates only, so the token key stays ours.
      outside: kind === 'token' && outside?.certManager ? undefined : outside,
      place,
    };
  }

  const names = new Set([...Object.keys(blueprint.components), ...Object.keys(layout.spec.components ?? {})]);
  return [...names].map((name) => {
    const base = own(blueprint.components, name);
    const config = own(layout.spec.components, name);
    const credentialNames = new Set([...Object.keys(base?.credentials ?? {}), ...Object.keys(config?.credentials ?? {})]);
    if (!base && credentialNames.size === 0) {
      const known = Object.keys(blueprint.components);
      const remedy = known.length > 0 ? `, or name one of the profile's components: ${suggestion(name, known)}` : '';
      problems.push(error(`has no credentials; give it some${remedy}`, layout.place('components', name)));
    }
    return {
      ...base,
      ...config,
      name,
      declared: !base,
      hosts: [...(config?.hosts ?? []), ...(base?.hosts ?? [])],
      caBundle: { ...layout.spec.caBundle, ...base?.caBundle, ...config?.caBundle },
      credentials: [...credentialNames].map((key) =>
        resolveCredential(name, key, own(base?.credentials, key), own(config?.credentials, key)),
      ),
      stored: (base?.stored ?? []).map((credential) => resolveCredential(name, 'stored', credential)),
    };
  });
}

export function identityIdOf({ identity, component, name }: ResolvedCredential): string {
  return identity ?? `${component}/${name}`;
}

export function isGenerated({ outside, supplied }: ResolvedCredential): boolean {
  return !outside && !supplied;
}

export function serves({ kind, usage }: ResolvedCredential): boolean {
  return kind === 'leaf' && usage !== 'client';
}
