/**
 * Builds a tenant's kustomization. kustomize keeps files below a kustomization, but takes bases from anywhere and files from URLs.
 * So it runs on a copy, in which each kustomization is the JSON of what was vetted here: no YAML that two parsers read differently.
 */
import { cpSync, existsSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { type Path, type Place, refuse } from '../diagnostics.ts';
import { jsonText } from '../krm/emit.ts';
import type { Resource } from '../krm/resource.ts';
import { parseYaml, readStream } from '../krm/stream.ts';
import { type ValueMap, isCollection, isMap } from '../krm/values.ts';
import { isLayout } from '../config/layout.ts';
import { buildWith } from './argocd-child.ts';
import type { Repository } from './argocd-repository.ts';
import { isWithin, readText } from './files.ts';
import { KUSTOMIZATIONS } from './manifest-files.ts';

const BASE_FIELDS = ['resources', 'bases', 'components'];
const PLUGIN_FIELDS = ['generators', 'transformers', 'validators'];
/** All others are refused, in any spelling: kustomize ignores case. */
const PLAIN_FIELDS = `apiVersion kind metadata openapi namePrefix nameSuffix namespace commonLabels labels commonAnnotations
  patchesStrategicMerge patchesJson6902 patches images imageTags replacements replicas vars sortOptions crds configMapGenerator
  secretGenerator generatorOptions configurations buildMetadata`.split(/\s+/);
/** The fields, at any depth, whose values kustomize loads. */
const LOADED = /^(paths?|files|envs?|crds|configurations|patchesStrategicMerge|targetFilePath)$/iu;
/** The user's own names are the keys of these. */
const FREE_FORM = /^(annotations|commonAnnotations|commonLabels|pairs)$/;
/** The validator of docs/kustomize.md, which fails a build that has not run the function. */
const SKIP_GUARD = 'fail-unless-certplan-ran';

function refuseUrls(value: unknown, place: Place, field: Path = [], isLoaded = false): void {
  if (isLoaded && typeof value === 'string' && /^([^=\n]*=)?https?:/i.test(value)) {
    refuse('is a URL, and the sidecar fetches nothing; commit the file', { ...place, field });
  }
  if (!isCollection(value)) return;
  for (const [key, item] of Object.entries(value)) {
    if (Array.isArray(value)) refuseUrls(item, place, [...field, Number(key)], isLoaded);
    else if (!FREE_FORM.test(key)) refuseUrls(item, place, [...field, key], LOADED.test(key));
  }
}

class Vetting {
  /** The vetted content of each kustomization, by its folder. */
  readonly kustomizations = new Map<string, { name: string; content: ValueMap }>();

  constructor(
    private readonly repository: Repository,
    private readonly layoutFile: string,
  ) {}

  visit(folder: string): void {
    if (this.kustomizations.has(folder)) return;
    const { name, file, content } = this.read(folder);
    this.kustomizations.set(folder, { name, content });
    refuseUrls(content, { file });

    for (const [field, entries] of Object.entries(content)) {
      if (PLAIN_FIELDS.includes(field) || entries === null) continue;
      if (![...BASE_FIELDS, ...PLUGIN_FIELDS].includes(field)) {
        const remedy = /^helm/i.test(field) ? 'make the chart an application of its own' : 'check its spelling';
        refuse(`is not allowed beside the seeds; ${remedy}`, { file, field: [field] });
      }
      if (!Array.isArray(entries) || entries.some((entry) => typeof entry !== 'string'))
        refuse('must be a list of paths', { file, field: [field] });
      content[field] = entries.flatMap((entry: string, index) => {
        const place = { file, field: [field, index] };
        return BASE_FIELDS.includes(field) ? this.base(entry, folder, place) : this.plugins(entry, folder, place);
      });
    }
  }

  private read(folder: string): { name: string; file: string; content: ValueMap } {
    const name = KUSTOMIZATIONS.find((candidate) => existsSync(join(folder, candidate)));
    if (!name) refuse('is listed in a kustomization, and has no kustomization.yaml', { file: this.repository.nameOf(folder) });
    const file = this.repository.nameOf(join(folder, name));
    const content = parseYaml(readText(join(folder, name)), file) ?? {};
    return isMap(content) ? { name, file, content } : refuse('must be a map', { file });
  }

  private locate(entry: string, folder: string, place: Place): string {
    const message = 'is missing, remote or outside the repository; commit it, and name it by a relative path';
    return this.repository.locate(entry, folder) ?? refuse(message, place);
  }

  /** With a leading ./ kustomize cannot take it for a Git URL. */
  private base(entry: string, folder: string, place: Place): string {
    const path = this.locate(entry, folder, place);
    if (statSync(path).isDirectory()) this.visit(path);
    return `./${relative(folder, path)}`;
  }

  /** The built-in plugins of an entry, inline. The layout is left out: it is rendered afterwards. */
  private plugins(entry: string, folder: string, place: Place): string[] {
    const path = /\n|^\s*\{/.test(entry) ? undefined : this.locate(entry, folder, place);
    if (path === undefined) return this.builtins(readStream(entry, place.file));
    return (statSync(path).isDirectory() ? this.pluginFiles(path) : [path]).flatMap((file) => {
      const configs = readStream(readText(file), this.repository.nameOf(file));
      return this.builtins(configs.filter((config) => !(file === this.layoutFile && isLayout(config))));
    });
  }

  /** A build of the folder could patch a URL into a plugin, so it may only list files. */
  private pluginFiles(folder: string): string[] {
    const { file, content } = this.read(folder);
    const { resources } = content;
    if (!Array.isArray(resources) || Object.keys(content).some((key) => !['apiVersion', 'kind', 'resources'].includes(key)))
      refuse('is a kustomization of plugins, which may have only `resources`; list their files there', { file });
    return resources.map((entry, index) => this.locate(String(entry), folder, { file, field: ['resources', index] }));
  }

  private builtins(configs: readonly Resource[]): string[] {
    return configs.flatMap((config) => {
      if (config.name === SKIP_GUARD) return [];
      if (config.apiVersion !== 'builtin' || /helm/i.test(config.kind))
        refuse("is a plugin, and no repository's code runs beside the seeds; commit what it makes", config.place());
      refuseUrls(config.read(), config.place());
      return [jsonText(config.read())];
    });
  }
}

/** `layoutFile` is a real path. */
export function buildKustomization(repository: Repository, layoutFile: string): Resource[] {
  const vetting = new Vetting(repository, layoutFile);
  vetting.visit(repository.folder);
  return buildWith('kustomize', (scratch) => {
    const copyOf = (path: string): string => join(scratch, 'repository', relative(repository.root, path));
    const copied: string[] = [];
    for (const folder of [...vetting.kustomizations.keys()].sort()) {
      if (copied.some((outer) => isWithin(outer, folder))) continue;
      cpSync(folder, copyOf(folder), { recursive: true, verbatimSymlinks: true });
      copied.push(folder);
    }
    for (const [folder, { name, content }] of vetting.kustomizations) {
      // It may be a link.
      rmSync(copyOf(join(folder, name)));
      writeFileSync(copyOf(join(folder, name)), jsonText(content));
    }
    return ['build', copyOf(repository.folder)];
  });
}
