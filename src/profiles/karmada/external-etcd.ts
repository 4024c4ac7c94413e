import type { ExternalEtcd, Layout } from '../../config/types.ts';
import { type Diagnostic, type Path, error, warning } from '../../diagnostics.ts';
import type { ComponentBlueprint } from '../../plan/blueprint.ts';
import { hostOfUrl } from '../../plan/hosts.ts';
import type { FlagSetting, MountSource } from '../../plan/plan.ts';
import { ETCD_FLAGS } from './components.ts';

export interface EtcdConnection {
  endpoints: string[];
  keyPrefix?: string;
  /** Undefined for plain HTTP. */
  files?: MountSource;
}

export const EXTERNAL_ETCD: Path = ['karmada', 'etcd', 'external'];
const SEPARATE = { caSecret: 'ca.crt', certSecret: 'tls.crt', keySecret: 'tls.key' } as const;
const SEPARATE_FIELDS = Object.keys(SEPARATE) as (keyof typeof SEPARATE)[];
type Report = (message: string, ...field: Path) => void;

function readFiles(layout: Layout, external: ExternalEtcd, report: Report): MountSource | undefined {
  for (const field of ['secretRef', ...SEPARATE_FIELDS] as const) {
    if ((external[field]?.namespace ?? layout.namespace) !== layout.namespace) {
      report(`a pod can mount Secrets of its own namespace only; put this one in ${layout.namespace}`, field, 'namespace');
    }
  }
  const files = SEPARATE_FIELDS.flatMap((field) => {
    const reference = external[field];
    return reference ? [{ name: reference.name, key: reference.key, path: SEPARATE[field] }] : [];
  });
  if (external.secretRef && files.length > 0)
    report('is given beside separate references; keep either it, or caSecret, certSecret and keySecret', 'secretRef');
  else if (files.length > 0) {
    for (const field of SEPARATE_FIELDS)
      if (!external[field]) report('is required, as caSecret, certSecret and keySecret go together; add it', field);
  }
  return external.secretRef
    ? { kind: 'secret', name: external.secretRef.name }
    : files.length > 0
      ? { kind: 'projected', files }
      : undefined;
}

export function readExternalEtcd(layout: Layout, problems: Diagnostic[]): EtcdConnection | undefined {
  const external = layout.spec.karmada?.etcd?.external;
  if (!external) return undefined;
  const report: Report = (message, ...field) => void problems.push(error(message, layout.place(...EXTERNAL_ETCD, ...field)));
  const given = [external.endpoints]
    .flat()
    .flatMap((text) => String(text).split(/[\s,]+/))
    .filter(Boolean);
  const endpoints = given.map((url) => url.replace(/^https?/i, (scheme) => scheme.toLowerCase()).replace(/\/$/, ''));
  const plain = endpoints.filter((url) => url.startsWith('http://'));
  const files = readFiles(layout, external, report);

  if (endpoints.length === 0 || !endpoints.every((url) => /^https?:\/\/[\w.:[\]-]+$/.test(url) && hostOfUrl(url))) {
    report('must be URLs with no path, such as https://etcd.example.com:2379', 'endpoints');
  } else if (plain.length === endpoints.length) {
    if (files)
      report(
        'are plain http://, so the credentials given would not be used; write https://, or remove the credentials',
        'endpoints',
      );
    const message = "are plain http://: all of the control plane's data, its Secrets too, travels unencrypted. Prefer https://";
    problems.push(warning(message, layout.place(...EXTERNAL_ETCD, 'endpoints')));
  } else if (plain.length > 0) report('mix http:// and https://; use one scheme', 'endpoints');
  else if (!files) report('is required for https:// endpoints; or give caSecret, certSecret and keySecret', 'secretRef');
  return { endpoints, keyPrefix: external.keyPrefix, files };
}

export const INTERNAL_ETCD_CLASH =
  'runs an etcd of its own, but spec.karmada.etcd.external is set; move the data and remove this, or remove that setting';

/** Points a component that uses etcd at the external one. */
export function useExternalEtcd(
  component: ComponentBlueprint,
  { endpoints, keyPrefix, files }: EtcdConnection,
  mountPath: string,
): void {
  const { 'etcd-client': client, ...others } = component.credentials;
  if (!client) return;
  const settings: FlagSetting[] = [{ name: 'etcd-servers', value: endpoints.join(',') }];
  if (keyPrefix !== undefined) settings.push({ name: 'etcd-prefix', value: keyPrefix });
  if (!files) settings.push(...Object.keys(ETCD_FLAGS).map((name) => ({ name, value: undefined })));
  component.flags = [...(component.flags ?? []), ...settings];
  const { formerPaths } = client;
  const supplied = {
    usage: 'client',
    authority: 'etcd',
    supplied: files,
    volume: 'etcd-client-cert',
    mountPath,
    mount: 'named',
    flags: ETCD_FLAGS,
    formerPaths,
  } as const;
  component.credentials = files ? { ...component.credentials, 'etcd-client': supplied } : others;
}
