/** Keeps a plan compatible with what is already running. */
import type { State } from '../config/types.ts';
import { type Content, type Plan, type SecretPlan, TLS_TYPE, controlPlaneSecrets } from './plan.ts';
import { own } from './resolve.ts';

/** Adds the Secrets and data keys of the plan that old pods still run on. Where both have a file, the new one stands. */
export function keepBeside(plan: Plan, installed: Plan): void {
  const secrets = new Map(controlPlaneSecrets(plan).map((secret) => [secret.name, secret]));
  const components = new Map(plan.components.map((component) => [component.name, component]));
  for (const { name, secrets: oldSecrets } of installed.components.filter(({ remote }) => !remote)) {
    for (const old of oldSecrets) {
      const secret = secrets.get(old.name) ?? old;
      secret.leaving ||= secret === old || Object.keys(old.data).some((file) => !Object.hasOwn(secret.data, file));
      Object.assign(secret, { type: old.type, data: { ...old.data, ...secret.data } });
      const held = components.get(name)?.secrets;
      if (!held?.includes(secret)) held?.push(secret);
    }
  }
  for (const [id, identity] of installed.identities) if (!plan.identities.has(id)) plan.identities.set(id, identity);
}

/** Gives a Secret the type that it was installed with, which Kubernetes will not change, and the files that the type demands. */
export function keepType(secret: SecretPlan, type: string): void {
  secret.type = type;
  if (type !== TLS_TYPE) return;
  const contents = Object.values(secret.data);
  const certificate = contents.find((content) => content.kind === 'certificate');
  const key: Content | undefined = certificate && { kind: 'key', identity: certificate.identity };
  if (certificate && key) secret.data = { 'tls.crt': certificate, 'tls.key': key, ...secret.data };
}

export function keepRecorded(plan: Plan, state: State | undefined): void {
  for (const secret of controlPlaneSecrets(plan)) {
    for (const [file, sealed] of Object.entries(own(state?.retained, secret.name) ?? {}))
      secret.data[file] ??= { kind: 'retained', sealed };
    keepType(secret, own(state?.secretTypes, secret.name) ?? secret.type);
  }
}
