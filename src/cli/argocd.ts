/** Argo CD's `generate`. All that it is given comes from a tenant, but for the project's name and the sidecar's own variables. */
import { existsSync, statSync } from 'node:fs';
import { basename, isAbsolute, join } from 'node:path';
import { readLayout } from '../config/layout.ts';
import { KIND } from '../config/schema.ts';
import type { Layout } from '../config/types.ts';
import { suggestion } from '../config/validate.ts';
import { refuse } from '../diagnostics.ts';
import type { Resource } from '../krm/resource.ts';
import { streamParts } from '../krm/stream.ts';
import { isApplied, readInput } from '../manifests/input.ts';
import { CHART, buildChart } from './argocd-helm.ts';
import { buildKustomization } from './argocd-kustomize.ts';
import { Repository, realPathOf } from './argocd-repository.ts';
import { command } from './command.ts';
import { readText } from './files.ts';
import { keyringOf } from './keyring-file.ts';
import { onlyLayout, readLayoutFile } from './layout-file.ts';
import { KUSTOMIZATIONS, filesAt, manifestFilesAt, readManifestFile, readManifests } from './manifest-files.ts';
import { renderObjects } from './render.ts';
import { printParts } from './terminal.ts';

const PARAMETERS = ['layout', 'release', 'values'] as const;

type Parameters = Partial<Record<(typeof PARAMETERS)[number], string[]>>;

function projectKeyring(): { seedFolder: string; file: string; project: string } {
  const { CERTPLAN_SEED_DIR: folder = '', ARGOCD_APP_PROJECT_NAME: project = '' } = process.env;
  const seedFolder = isAbsolute(folder) ? realPathOf(folder) : undefined;
  if (!seedFolder)
    refuse('CERTPLAN_SEED_DIR must be the absolute path of a folder with a keyring for each project; set it on the sidecar');
  if (!project) refuse('ARGOCD_APP_PROJECT_NAME is not set, and nothing else may choose a keyring; use Argo CD 3.0 or later');
  const file = join(seedFolder, project);
  if (!/^[a-z0-9][a-z0-9.-]*$/.test(project) || !statSync(file, { throwIfNoEntry: false })?.isFile()) {
    refuse(`project ${project} has no keyring; add one of that name to the Secret that is mounted at CERTPLAN_SEED_DIR`);
  }
  return { seedFolder, file, project };
}

function readParameters(): Parameters {
  let given: [string, string[]][];
  try {
    const list: { name: string; string?: string; array?: string[] }[] =
      JSON.parse(process.env.ARGOCD_APP_PARAMETERS || 'null') ?? [];
    given = list.map(({ name, string, array }) => [String(name), (array ?? (string ? [string] : [])).map(String)]);
  } catch {
    return refuse('ARGOCD_APP_PARAMETERS is not the JSON list that Argo CD sends');
  }
  const [unknown] = given.find(([name]) => !PARAMETERS.some((known) => known === name)) ?? [];
  if (unknown !== undefined) refuse(`the plugin has no parameter ${unknown}; ${suggestion(unknown, [...PARAMETERS])}`);
  return Object.fromEntries(given);
}

function namedFile(repository: Repository, parameter: string, path: string): string {
  const file = repository.locate(path);
  if (file && statSync(file).isFile()) return file;
  return refuse(`parameter ${parameter}: ${path} is not a file in the repository; give a path from the application's folder`);
}

function findLayout(isChart: boolean): { layout: Layout; file: string } {
  const files = manifestFilesAt('.').filter(({ relative }) => !(isChart && /^(templates|charts)\//.test(relative)));
  // Patches and values need not be objects, so only files that may hold a layout are parsed.
  const found = files.filter(({ path }) => readText(path).includes(KIND)).flatMap(readManifestFile);
  const layout = onlyLayout(
    found,
    "the application's folder",
    "keep exactly one there, or name one in the plugin's parameter `layout`",
  );
  return { layout: readLayout(layout), file: realPathOf(layout.file!)! };
}

function readFolder(): Promise<Resource[]> {
  const [nested] = filesAt('.', (name) => name === CHART || KUSTOMIZATIONS.includes(name));
  if (nested) {
    const message = `lies in a folder of plain manifests, where its ${basename(nested.path)} would be ignored`;
    refuse(`${message}; point the application's path at it, or list it in a kustomization`, { file: nested.path });
  }
  const [jsonnet] = filesAt('.', (name) => name.endsWith('.jsonnet'));
  if (jsonnet)
    refuse('is Jsonnet, which the plugin does not run, so its objects would be pruned; commit them as YAML', {
      file: jsonnet.path,
    });
  return readManifests(['.']);
}

/** Argo CD prunes whatever is missing from the output, and puts objects with no namespace into the destination's. */
function refuseWrongInput(layout: Layout, resources: readonly Resource[]): void {
  if (!resources.some(isApplied) && layout.spec.secrets !== 'all') {
    refuse(
      'has no manifests beside it, and Argo CD would prune them all; for the Secrets alone, set `secrets: all`',
      layout.place(),
    );
  }
  const destination = process.env.ARGOCD_APP_NAMESPACE;
  if (!destination || destination === layout.namespace) return;
  const stray = readInput(resources, layout.namespace).workloads.find(({ resource }) => !resource.namespace);
  if (stray) {
    const message = `has no namespace, so Argo CD would put it in ${destination}, and its Secrets in ${layout.namespace}`;
    refuse(`${message}; make the application's destination and the layout's namespace the same`, stray.resource.place());
  }
}

export default command({
  usage: '',
  summary: "Renders the current folder as an Argo CD plugin, with the keyring of the application's project.",
  operands: [0, 0],
  options: {},
  examples: ['CERTPLAN_SEED_DIR=/etc/certplan/seeds ARGOCD_APP_PROJECT_NAME=platform certplan argocd'],
  async run() {
    const { ARGOCD_APP_SOURCE_PATH: sourcePath = '', ARGOCD_APP_NAME: app = '', ARGOCD_APP_NAMESPACE: namespace } = process.env;
    const keyring = projectKeyring();
    const repository = new Repository('.', sourcePath, keyring.seedFolder);
    const { layout: [layoutPath] = [], release: [release] = [], values = [] } = readParameters();

    const isChart = existsSync(CHART);
    const isKustomization = KUSTOMIZATIONS.some((name) => existsSync(name));
    if (isChart && isKustomization) refuse('has a kustomization beside it; keep one of the two in this folder', { file: CHART });
    if (!isChart && (release || values.length > 0)) refuse(`the parameters release and values are for a folder with a ${CHART}`);

    const named = layoutPath && namedFile(repository, 'layout', layoutPath);
    const { layout, file } = named ? { layout: readLayoutFile(repository.nameOf(named)), file: named } : findLayout(isChart);
    if (layout.spec.encryption) {
      const remedy = 'remove it, or commit what `certplan render --out` writes and sync that with a SOPS plugin';
      refuse(`is set, and Argo CD decrypts nothing that a plugin prints; ${remedy}`, layout.place('encryption'));
    }

    const resources = isChart
      ? buildChart(repository, {
          // Outside Argo CD's own namespace the name is NAMESPACE_NAME.
          name: release ?? (app.replace(/^.*_/, '') || layout.name),
          namespace: namespace || layout.namespace,
          valueFiles: values.map((path) => namedFile(repository, 'values', path)),
        })
      : isKustomization
        ? buildKustomization(repository, file)
        : await readFolder();
    refuseWrongInput(layout, resources);
    const readKeyring = (): ReturnType<typeof keyringOf> =>
      keyringOf(readText(keyring.file), `project ${keyring.project}'s keyring`);
    await printParts(streamParts(await renderObjects({ layout, resources, readKeyring })));
  },
});
