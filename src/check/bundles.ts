/** Works out which CA bundle a webhook, conversion or APIService ends up with, and who writes it. */
import { type Hook, INJECT_FROM_CERTIFICATE, INJECT_FROM_SECRET, injectorAnnotations } from '../manifests/hooks.ts';
import { decodeBase64 } from '../manifests/secrets.ts';
import { annotationsOf } from '../manifests/shape.ts';
import type { Dial } from './endpoints.ts';
import type { Material } from './material.ts';
import { Fault, Hidden, type Seen, then } from './obstacle.ts';
import type { LinkKind } from './report.ts';
import type { Publisher } from './spark.ts';
import type { File, Stores } from './stores.ts';

interface Context {
  material: Material;
  stores: Stores;
  publishers: ReadonlyMap<string, Publisher>;
  namespace: string;
}

const KINDS: Record<Hook['kind'], LinkKind> = {
  webhook: 'webhook',
  apiService: 'aggregated-api',
  conversion: 'conversion',
  clusterInfo: 'cluster-info',
};

/** Scaffolds fill the field with an encoded newline, for an injector to replace. */
function writtenBundle({ resource, path, bundle }: Hook): Seen<File> | undefined {
  const at = { resource, path };
  const text = decodeBase64(bundle ?? '')?.toString();
  if (text === undefined)
    return new Fault('unreadable', at, 'the CA bundle is not base64. Encode the PEM file with `base64 -w0`');
  return text.trim() ? { text, at, name: `the CA bundle of ${resource.kind} ${resource.name}` } : undefined;
}

function injectedBundle({ resource }: Hook, annotation: string, { stores }: Context): Seen<File> {
  const source = String(annotationsOf(resource)[annotation]);
  const secret =
    annotation === INJECT_FROM_SECRET
      ? source
      : annotation === INJECT_FROM_CERTIFICATE
        ? stores.certificateSecrets.get(source)
        : undefined;
  const [namespace, name] = secret?.split('/') ?? [];
  const unseen = new Hidden(`the controller of ${annotation} writes the CA bundle in the cluster`);
  return namespace && name ? then(stores.find('Secret', namespace, name), ({ files }) => files.get('ca.crt') ?? unseen) : unseen;
}

function hookDial(hook: Hook, context: Context): Dial {
  const { resource, path, host, port, service, skipsVerification } = hook;
  const at = { resource, path };
  const written = writtenBundle(hook);
  const injectors = hook.kind === 'clusterInfo' ? [] : injectorAnnotations(resource);
  const publisher = context.publishers.get(`${resource.kind} ${resource.name}`);
  // In a dump, the bundle is what one of the others has put there.
  const isLive = resource.read(['metadata', 'uid']) !== undefined || resource.read(['metadata', 'resourceVersion']) !== undefined;
  const writers = [
    ...(written && !isLive ? ['the manifest'] : []),
    ...injectors.map((annotation) => `the annotation ${annotation}`),
    ...(publisher ? [publisher.process.name] : []),
  ];
  const rivalry = `the CA bundle is written by ${writers.join(' and by ')}, which undo one another. Keep one writer`;
  const file = written ?? (injectors[0] ? injectedBundle(hook, injectors[0], context) : undefined);
  return {
    kind: KINDS[hook.kind],
    from: { name: resource.name, at },
    namespace: service?.namespace ?? context.namespace,
    address: { host, port, tls: true },
    names: [host],
    byService: !!service,
    trust: file ? context.material.certificates(file) : publisher?.trust,
    skipsVerification,
    obstacles: writers.length > 1 ? [new Fault('two-writers', at, rivalry)] : [],
  };
}

/** The hooks of one object that dial one server with one bundle are one link. */
export function hookDials(hooks: readonly Hook[], context: Context): Dial[] {
  const distinct = new Map(hooks.toReversed().map((hook) => [`${hook.host} ${hook.port} ${hook.bundle}`, hook]));
  return [...distinct.values()].reverse().map((hook) => hookDial(hook, context));
}
