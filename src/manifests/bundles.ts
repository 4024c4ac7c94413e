/** Gives each caBundle exactly one writer, and writes those that are certplan's. */
import { type Diagnostic, error, warning } from '../diagnostics.ts';
import { groupBy } from '../group.ts';
import type { Resource } from '../krm/resource.ts';
import { namesCovering } from '../plan/hosts.ts';
import type { Plan, Publication, Writer } from '../plan/plan.ts';
import { unite } from '../plan/trust.ts';
import { type Hook, INJECT_FROM_CERTIFICATE, INJECT_FROM_SECRET, injectorAnnotations } from './hooks.ts';
import { BUNDLES_LEFT, BUNDLE_WRITER } from './marks.ts';
import type { Material } from './material.ts';
import type { Names } from './names.ts';
import { decodeBase64 } from './secrets.ts';
import { annotationsOf, groupOf } from './shape.ts';

/** A hook that dials one of the plan's components. */
export interface Claim extends Publication {
  hook: Hook;
  component: string;
}

/** cainjector knows only Kubernetes' own kinds, and a webhook server only its admission configurations. */
function writerOf({ resource }: Hook, { writer }: Publication): Writer {
  return writer === 'cainjector' && !groupOf(resource).endsWith('.k8s.io') ? 'certplan' : writer;
}

export function claimHooks(plan: Plan, hooks: readonly Hook[], names: Names, problems: Diagnostic[]): Claim[] {
  const publishers = plan.components.flatMap(({ name, publication }) =>
    publication ? [{ ...publication, component: name }] : [],
  );
  const byHost = groupBy(publishers, ({ component }) => names.hostsOf(component));
  return hooks.flatMap((hook) => {
    const found = namesCovering(hook.host).flatMap((name) => byHost.get(name) ?? []);
    const [first] = found;
    if (!first) return [];
    const rival = found.find(({ writer }) => writer !== first.writer);
    if (rival) {
      const message = `has two writers, ${first.writer} for ${first.component} and ${rival.writer} for ${rival.component}; give both one caBundle.writer`;
      problems.push(error(message, hook.resource.place(hook.path)));
    }
    const obstacle = found.find((publisher) => publisher.obstacle)?.obstacle;
    return [{ ...first, hook, obstacle, writer: writerOf(hook, first), trust: unite(...found.map(({ trust }) => trust)) }];
  });
}

function warnOfUnclaimed(plan: Plan, hook: Hook, names: Names, problems: Diagnostic[]): void {
  const { resource, host, service, bundle } = hook;
  if (bundle || injectorAnnotations(resource).length > 0) return;
  const serviceName = service?.name ?? /^([^.]+)\.[^.]+\.svc(\.|$)/.exec(host)?.[1];
  const namesake =
    serviceName && plan.components.find(({ name, publication }) => publication && names.hostsOf(name).includes(serviceName));
  const remedy =
    plan.expectedHooks.find(({ kind }) => kind === resource.kind)?.remedy ??
    (namesake && `list it in spec.components.${namesake.name}.hosts`);
  if (remedy)
    problems.push(
      warning(`is left without a CA bundle, as no certificate has the name ${host}; ${remedy}`, resource.place(hook.path)),
    );
}

function setAnnotations(resource: Resource, changes: Record<string, string | undefined>): void {
  const current = annotationsOf(resource);
  if (Object.entries(changes).every(([key, value]) => current[key] === value)) return;
  const next = Object.entries({ ...current, ...changes }).filter(([, value]) => value !== undefined);
  resource.write(['metadata', 'annotations'], next.length > 0 ? Object.fromEntries(next) : undefined);
}

function isPlaceholder({ bundle }: Hook): boolean {
  return bundle !== undefined && !decodeBase64(bundle)?.includes('-----BEGIN');
}

/** The annotation that has cainjector write an object's bundles. It writes all of them, and from one source. */
function injection(
  plan: Plan,
  claims: readonly Claim[],
  hookCount: number,
  report: (message: string) => void,
): Record<string, string> {
  const [{ hook, injectFrom, component }] = claims as [Claim];
  if (claims.length < hookCount || claims.some((claim) => claim.component !== component)) {
    report(
      `would have all its hooks written by cainjector with the CA of ${component}; move the other hooks to an object of their own`,
    );
  }
  if (injectFrom)
    return {
      [injectFrom.kind === 'Secret' ? INJECT_FROM_SECRET : INJECT_FROM_CERTIFICATE]: `${plan.namespace}/${injectFrom.name}`,
    };
  if (injectorAnnotations(hook.resource).length === 0)
    report(`tells cainjector of no CA for ${component}; add ${INJECT_FROM_SECRET} or ${INJECT_FROM_CERTIFICATE}`);
  return {};
}

function writeObject(plan: Plan, claims: readonly Claim[], hookCount: number, material: Material, problems: Diagnostic[]): void {
  const [
    {
      hook: { resource },
      writer: firstWriter,
      component,
    },
  ] = claims as [Claim];
  const report = (message: string, ...key: string[]): void =>
    void problems.push(error(message, resource.place(['metadata', 'annotations', ...key])));
  const annotations = annotationsOf(resource);
  const formerWriter = annotations[BUNDLE_WRITER];
  const injected = claims.some(({ writer }) => writer === 'cainjector');
  const wanted = injected ? injection(plan, claims, hookCount, report) : {};
  const stale = formerWriter === 'cainjector' ? [INJECT_FROM_CERTIFICATE, INJECT_FROM_SECRET] : [];

  for (const key of injectorAnnotations(resource)) {
    const agrees = injected && (Object.keys(wanted).length === 0 || wanted[key] === annotations[key]);
    if (agrees || stale.includes(key)) continue;
    report(
      `has ${key} write the caBundle of ${component}, whose writer in the layout is ${firstWriter}; remove the annotation, or change caBundle.writer`,
      key,
    );
  }
  const wasOurs = (name: string): boolean =>
    formerWriter === 'certplan' && !String(annotations[BUNDLES_LEFT]).split(',').includes(name);
  for (const { hook, writer, trust, obstacle, component: name } of claims) {
    if (writer === 'certplan' && obstacle) problems.push({ ...obstacle, ...resource.place(hook.path) });
    else if (writer === 'certplan') hook.setBundle(Buffer.from(material.bundle(trust)).toString('base64'));
    // Only an external writer may keep its value in Git. Any other would fight with it on every sync.
    else hook.setBundle(writer === 'external' && !wasOurs(name) && !isPlaceholder(hook) ? hook.bundle : undefined);
  }
  const mark =
    Object.keys(wanted).length > 0 ? 'cainjector' : claims.some(({ writer }) => writer === 'certplan') ? 'certplan' : undefined;
  const left = new Set(claims.flatMap((claim) => (mark === 'certplan' && claim.writer === 'external' ? [claim.component] : [])));
  setAnnotations(resource, {
    ...Object.fromEntries(stale.map((key) => [key, undefined])),
    ...wanted,
    [BUNDLE_WRITER]: mark,
    [BUNDLES_LEFT]: [...left].join(',') || undefined,
  });
}

export function writeBundles(
  plan: Plan,
  hooks: readonly Hook[],
  claims: readonly Claim[],
  names: Names,
  material: Material,
  problems: Diagnostic[],
): void {
  const claimsOf = groupBy(claims, ({ hook }) => [hook.resource]);
  for (const [resource, all] of groupBy(hooks, (hook) => [hook.resource])) {
    const ours = claimsOf.get(resource) ?? [];
    if (ours.length > 0) writeObject(plan, ours, all.length, material, problems);
    for (const hook of all) if (!ours.some((claim) => claim.hook === hook)) warnOfUnclaimed(plan, hook, names, problems);
  }
}
