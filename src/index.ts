/** The library. Its declarations name no type from outside this file and diagnostics.ts, so that they need no other package. */
import { keyringOf, readKeyring } from './cli/keyring-file.ts';
import { layoutOfList, parseLayoutFile } from './cli/layout-file.ts';
import { clock } from './cli/terminal.ts';
import { type Diagnostic, Refusal, formatPath, refuse } from './diagnostics.ts';
import { jsonText } from './krm/emit.ts';
import { readResourceList, writeResourceList } from './krm/resource-list.ts';
import { parseYaml, readStream, writeStream } from './krm/stream.ts';
import type { Keyring } from './lifecycle/state.ts';
import { appliedObjects, runPipeline } from './pipeline.ts';

export { type Diagnostic, type Place, type ResourceRef, type Severity, Refusal, formatDiagnostic } from './diagnostics.ts';

export interface KubernetesObject {
  apiVersion: string;
  kind: string;
  metadata: { name?: string; namespace?: string; labels?: Record<string, string>; annotations?: Record<string, string> };
}

export interface RenderOptions {
  /** A CertificateLayout on which `certplan init` has run, as YAML or as an object. */
  layout: string | object;
  /** A YAML stream, or objects, which are not changed. With none, only the Secrets are made. */
  manifests?: string | readonly object[];
  /** The text of a keyring, as `certplan seed export` prints it. */
  seeds: string;
  now: Date;
}

export interface RenderResult {
  /** What `certplan render` prints. */
  yaml: string;
  objects: (KubernetesObject & Record<string, unknown>)[];
  /** Warnings and notes. Errors are thrown, as a Refusal. */
  diagnostics: Diagnostic[];
}

function secondsOf(now: Date): number {
  return now instanceof Date && !Number.isNaN(now.getTime())
    ? Math.floor(now.getTime() / 1000)
    : refuse('now must be a valid Date');
}

function keyringFrom(seeds: string): Keyring {
  return typeof seeds === 'string' ? keyringOf(seeds, 'seeds') : refuse('seeds must be the text of a keyring');
}

/** Reads no file, variable or clock. */
export async function render({ layout, manifests = '', seeds, now }: RenderOptions): Promise<RenderResult> {
  const stream = typeof manifests === 'string' ? manifests : jsonText({ apiVersion: 'v1', kind: 'List', items: manifests });
  const job = {
    layout: parseLayoutFile(typeof layout === 'string' ? layout : jsonText(layout ?? null), 'layout'),
    resources: readStream(stream, 'manifests'),
    readKeyring: () => keyringFrom(seeds),
    now: secondsOf(now),
  };
  const { resources, diagnostics } = await runPipeline(job);
  const applied = appliedObjects(resources, job.layout);
  return { yaml: writeStream(applied), objects: applied.map((resource) => resource.read()!), diagnostics };
}

/** A `Result` of kpt-functions. */
export interface KptResult {
  severity: 'error' | 'warn' | 'info';
  message: string;
  resourceRef?: { apiVersion: string; kind: string; namespace: string; name: string };
  file?: { path?: string };
  field?: { path: string };
}

/** What certplan uses of the `Configs` of kpt-functions. */
export interface KptConfigs {
  getAll(): KubernetesObject[];
  getFunctionConfig(): KubernetesObject | undefined;
  insert(...objects: KubernetesObject[]): void;
  deleteAll(): void;
  addResults(...results: KptResult[]): void;
}

/** Can be assigned to the `KptFunc` of kpt-functions. */
export interface KptFunc {
  (configs: KptConfigs): Promise<void>;
  usage: string;
}

function kptResult({ severity, message, resource, file, field }: Diagnostic): KptResult {
  return {
    severity: severity === 'warning' ? 'warn' : severity,
    message,
    ...(resource && { resourceRef: { ...resource, namespace: resource.namespace ?? '' } }),
    ...(file && { file: { path: file } }),
    ...(field && { field: { path: formatPath(field) } }),
  };
}

/** What is not given comes from the environment, as for the executable. */
export function createKptFunc({ seeds, now }: Partial<Pick<RenderOptions, 'seeds' | 'now'>> = {}): KptFunc {
  async function run(configs: KptConfigs): Promise<void> {
    try {
      const given = { items: configs.getAll(), functionConfig: configs.getFunctionConfig() };
      const list = readResourceList(jsonText({ apiVersion: 'config.kubernetes.io/v1', kind: 'ResourceList', ...given }));
      const { resources, diagnostics } = await runPipeline({
        layout: layoutOfList(list),
        resources: list.items,
        readKeyring: seeds === undefined ? readKeyring : () => keyringFrom(seeds),
        now: now === undefined ? clock() : secondsOf(now),
      });
      // Through a ResourceList, which gives each new object the path of its file.
      const { items } = parseYaml(writeResourceList(resources, [])) as { items: KubernetesObject[] };
      configs.deleteAll();
      for (const item of items) configs.insert(item);
      configs.addResults(...diagnostics.map(kptResult));
    } catch (thrown) {
      // Thrown as well, or the pipeline would go on with manifests that have no PKI.
      if (thrown instanceof Refusal) configs.addResults(...thrown.diagnostics.map(kptResult));
      throw thrown;
    }
  }
  const usage =
    'Completes the PKI of the manifests. The function config is a CertificateLayout, and CERTPLAN_SEED holds its seed.';
  return Object.assign(run, { usage });
}

export const certplan: KptFunc = createKptFunc();
