/** Turns one credential into Secrets, mounts and settings of its component. */
import { type Diagnostic, error, warning } from '../diagnostics.ts';
import type { Role } from './blueprint.ts';
import type { Component, Content, FileRef, Kubeconfig, Mount, MountSource, SecretPlan, Trust } from './plan.ts';
import { type ResolvedCredential, isGenerated } from './resolve.ts';
import type { Store } from './store.ts';

type Locations = Partial<Record<Role | 'dir', FileRef>>;

export interface Delivery {
  component: Component;
  store: Store;
  trustFor(credential: ResolvedCredential): Trust | undefined;
  problems: Diagnostic[];
}

function contents(credential: ResolvedCredential, { store, trustFor }: Delivery, held: boolean): Partial<Record<Role, Content>> {
  const { kind, authority, keys, files } = credential;
  if (kind === 'token') return { key: { kind: 'tokenKey' }, ca: { kind: 'tokenVerifiers' } };
  const trust = files.ca ? trustFor(credential) : undefined;
  const ca: Content | undefined = trust && { kind: 'trust', trust };
  if (kind === 'signer') return { cert: { kind: 'signingCertificate', authority }, key: { kind: 'signingKey', authority }, ca };
  const { id, usesTokenKey } = store.identity(credential, held);
  const key: Content = usesTokenKey
    ? { kind: 'tokenKey', verifies: credential.verifiesTokens }
    : { kind: 'key', identity: id, encoding: keys?.encoding };
  return { cert: { kind: 'certificate', identity: id }, key, ca };
}

function clusterOf({ remote, name }: Component): string {
  return remote ? name : '';
}

function addSecret(delivery: Delivery, name: string, data: Record<string, Content>, credential: ResolvedCredential): SecretPlan {
  const { component, store } = delivery;
  const secret = store.secret(clusterOf(component), name, data, credential);
  if (!component.secrets.includes(secret)) component.secrets.push(secret);
  return secret;
}

/** Puts a generated credential's files into its Secret. */
export function storeCredential(credential: ResolvedCredential, delivery: Delivery, held: boolean): SecretPlan {
  const byRole = contents(credential, delivery, held);
  const data = Object.entries(credential.files).flatMap(([role, file]) =>
    byRole[role as Role] ? [[file, byRole[role as Role]]] : [],
  );
  return addSecret(delivery, credential.secretName, Object.fromEntries(data), credential);
}

function addMount({ component, problems }: Delivery, mount: Mount, credential: ResolvedCredential): void {
  const sourceOf = ({ source }: Mount): string =>
    source.kind === 'planned' ? source.secret.name : JSON.stringify(source.kind === 'volume' ? source.volume : source);
  const twin = component.mounts.find(({ volume, path }) => volume === mount.volume || path === mount.path);
  if (!twin) component.mounts.push(mount);
  else if (twin.volume === mount.volume && twin.path === mount.path && sourceOf(twin) === sourceOf(mount)) {
    twin.files = [...new Set([...twin.files, ...mount.files])];
  } else {
    const message = `shares its mount or its volume (${twin.volume} at ${twin.path}) with another credential, and one would hide the other; give each its own`;
    problems.push(error(message, credential.place('mountPath')));
  }
}

function fillIn(volume: Record<string, unknown>, { component, name }: ResolvedCredential): Record<string, unknown> {
  return JSON.parse(JSON.stringify(volume).replaceAll('{component}', component).replaceAll('{credential}', name));
}

function outsideSource(credential: ResolvedCredential, delivery: Delivery): MountSource {
  const { component, store, problems } = delivery;
  const { outside, secretName, kind, files, keys } = credential;
  if (outside?.filesystem)
    return { kind: 'volume', volume: fillIn(outside.filesystem.volume, credential), inPlaceOf: secretName };
  if (kind === 'signer') {
    component.references.push(secretName);
    const message = `${component.name} signs with the issuer's own CA, which cert-manager does not hand out: supply Secret ${secretName} with its tls.crt, tls.key and ca.crt`;
    problems.push(warning(message, credential.place()));
  } else if (outside?.certManager) {
    store.request(clusterOf(component), credential);
    const identity = store.identity(credential, true);
    component.requests.push({
      secretName,
      identity,
      encoding: keys?.encoding ?? 'PKCS8',
      issuerRef: outside.certManager.issuerRef,
    });
  }
  // cert-manager's data keys are fixed, so other file names are made by the volume.
  const renamed = Object.entries({ 'tls.crt': files.cert, 'tls.key': files.key, 'ca.crt': files.ca });
  if (renamed.every(([key, path]) => path === undefined || key === path)) return { kind: 'secret', name: secretName };
  return { kind: 'projected', files: renamed.flatMap(([key, path]) => (path ? [{ name: secretName, key, path }] : [])) };
}

function mountFiles(credential: ResolvedCredential, delivery: Delivery): Locations {
  const { supplied, files, mountPath: path, movable, mount } = credential;
  const source: MountSource =
    supplied ??
    (isGenerated(credential)
      ? { kind: 'planned', secret: storeCredential(credential, delivery, true) }
      : outsideSource(credential, delivery));
  if (mount === 'never') {
    if (source.kind === 'planned')
      delivery.component.fetched.push(...Object.values(files).flatMap((file) => source.secret.data[file] ?? []));
    return {};
  }
  const volume = source.kind === 'volume' && typeof source.volume.name === 'string' ? source.volume.name : credential.volume;
  addMount(delivery, { volume, path, movable, source, files: Object.values(files), selective: mount === 'named' }, credential);
  return { dir: { volume }, ...Object.fromEntries(Object.entries(files).map(([role, file]) => [role, { volume, file }])) };
}

/** A certificate from outside comes with its own CA only, which does not verify the generated ones that it talks to. */
function mountTrust(credential: ResolvedCredential, trust: Trust, delivery: Delivery): FileRef {
  const file = 'ca.crt';
  const secret = addSecret(delivery, `${credential.secretName}-trust`, { [file]: { kind: 'trust', trust } }, credential);
  const volume = `${credential.volume.slice(0, 57)}-trust`;
  addMount(
    delivery,
    { volume, path: `${credential.mountPath}-trust`, source: { kind: 'planned', secret }, files: [file] },
    credential,
  );
  return { volume, file };
}

function mountKubeconfig(
  credential: ResolvedCredential,
  form: NonNullable<ResolvedCredential['kubeconfig']>,
  delivery: Delivery,
): Locations {
  const { secretName, volume, mountPath, file, ...settings } = form;
  const mounted = (role: Role): string => `${credential.mountPath}/${credential.files[role]}`;
  const generated = isGenerated(credential);
  if (!generated) mountFiles(credential, delivery);
  const content: Kubeconfig = {
    kind: 'kubeconfig',
    ...settings,
    trust: delivery.trustFor(credential) ?? mounted('ca'),
    user: generated
      ? { identity: delivery.store.identity(credential, true).id }
      : { certificateFile: mounted('cert'), keyFile: mounted('key') },
  };
  const secret = addSecret(delivery, secretName, { [file]: content }, credential);
  addMount(delivery, { volume, path: mountPath, source: { kind: 'planned', secret }, files: [file] }, credential);
  return { kubeconfig: { volume, file }, dir: { volume } };
}

export function deliver(credential: ResolvedCredential, delivery: Delivery): void {
  const { component, problems } = delivery;
  const locations = credential.kubeconfig
    ? mountKubeconfig(credential, credential.kubeconfig, delivery)
    : mountFiles(credential, delivery);
  const trust = credential.outside && locations.ca && credential.kind !== 'token' ? delivery.trustFor(credential) : undefined;
  if (trust) locations.ca = mountTrust(credential, trust, delivery);

  const locate = (settings: Record<string, Role | 'dir'> | undefined, field: string): [string, FileRef][] =>
    Object.entries(settings ?? {}).flatMap(([name, role]) => {
      const location = locations[role];
      if (!location)
        problems.push(error(`this credential mounts no ${role} file; remove the setting`, credential.place(field, name)));
      return location ? [[name, location]] : [];
    });
  for (const [name, value] of locate(credential.flags, 'flags')) {
    if (component.flags.some((flag) => flag.name === name)) {
      problems.push(error('is set by another credential too; keep one', credential.place('flags', name)));
    }
    component.flags.push({ name, value, repeatable: credential.repeatableFlags?.includes(name) });
  }
  for (const [name, value] of locate(credential.flagsIfPresent, 'flags')) component.flags.push({ name, value, ifPresent: true });
  for (const [name, value] of locate(credential.env, 'env')) {
    if (component.env.some((variable) => variable.name === name)) {
      problems.push(error('is set by another credential too; keep one', credential.place('env', name)));
    }
    component.env.push({ name, value });
  }
  for (const [role, paths] of Object.entries(credential.formerPaths ?? {})) {
    const now = locations[role as Role];
    if (now) component.formerPaths.push(...paths.map((path) => ({ path, now })));
  }
}
