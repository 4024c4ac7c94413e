/** Gives one workload its volumes, mounts, flags and restart checksum. */
import { createHash } from 'node:crypto';
import { type Diagnostic, type Path, error } from '../diagnostics.ts';
import type { Resource } from '../krm/resource.ts';
import type { Component, Content, Plan } from '../plan/plan.ts';
import { CHECKSUM, COMPONENTS, KEYS, VOLUMES, WIRED_BY } from './marks.ts';
import type { Target } from './match.ts';
import type { Material } from './material.ts';
import { isBorrowed, replaceNamed, volumeFor, yieldingVolumes } from './volumes.ts';
import { type Placed, type Pod, type Report, rewireNeighbour, wireOwnContainer } from './wire-container.ts';
import { type Workload, containersOf } from './workloads.ts';

function visibleContents({ source, selective, named, files }: Placed): Content[] {
  return source.kind === 'planned'
    ? [...(selective ? named : files)].sort().flatMap((file) => source.secret.data[file] ?? [])
    : [];
}

/** Changes when a pod must restart to read its files. A live component rereads all but its trust. */
export function checksumOf(reads: readonly { live: boolean; contents: Content[] }[], material: Material): string | undefined {
  const parts = reads.flatMap(({ live, contents }) =>
    contents.flatMap((content) => material.file(content)[live ? 'trustPart' : 'publicPart'] ?? []),
  );
  return parts.length > 0 ? `sha256:${createHash('sha256').update(parts.join('\n')).digest('hex').slice(0, 32)}` : undefined;
}

/** The annotations that restart pods when their files change. */
function restartMarks(components: readonly Component[], pod: Pod, material: Material): Record<string, string | undefined> {
  const reads = components.map((component) => {
    const mounts = pod.mounts.filter(({ source }) => component.mounts.some((mount) => mount.source === source));
    return { live: component.reload === 'live', contents: [...mounts.flatMap(visibleContents), ...component.fetched] };
  });
  return {
    [CHECKSUM]: checksumOf(reads, material),
    [KEYS]: material.stamp(reads.flatMap(({ contents }) => contents)) || undefined,
  };
}

function writeVolumes(pod: Pod, report: (message: string) => void): Placed[] {
  const { spec, yielding } = pod;
  const mounted = new Set(containersOf(spec).flatMap(({ container }) => (container.volumeMounts ?? []).map(({ name }) => name)));
  const used = pod.mounts.filter(({ volume }) => mounted.has(volume));
  for (const mount of used) {
    const exists = spec.volumes?.some(({ name }) => name === mount.volume);
    if (!exists && isBorrowed(mount))
      report(`has no volume ${mount.volume}, which the layout's provider names; add it here, or give its source in the layout`);
    if (exists && !yielding.has(mount.volume)) report(`has a volume ${mount.volume}, and certplan needs that name; rename yours`);
  }
  const wanted = used.map((mount) => volumeFor(mount, mount.named, yielding.get(mount.volume), spec));
  const volumes = replaceNamed(spec.volumes ?? [], ({ name }) => yielding.has(name), wanted);
  if (volumes.length > 0 || spec.volumes?.length) spec.volumes = volumes.length > 0 ? volumes : undefined;
  return used;
}

export function wireWorkload(
  plan: Plan,
  workload: Workload,
  targets: readonly Target[],
  material: Material,
  problems: Diagnostic[],
): void {
  const { resource, templatePath, metadata, rolls } = workload;
  const report = (message: string, ...field: Path): void =>
    void problems.push(error(message, resource.place([...templatePath, ...field])));
  const components = [...new Set(targets.map(({ component }) => component))];
  const names = components
    .map(({ name }) => name)
    .sort()
    .join(',');
  const { [WIRED_BY]: formerOwner = plan.owner, [COMPONENTS]: formerNames, [VOLUMES]: recorded } = metadata.annotations ?? {};
  // A renamed layout still has the same components.
  if (formerOwner !== plan.owner && formerNames !== names) {
    return report(
      `is already wired by layout ${formerOwner}; declare all of a workload's credentials in one layout`,
      'metadata',
      'annotations',
      WIRED_BY,
    );
  }

  // Through JSON, so that two uses of one YAML anchor become two values.
  const spec = JSON.parse(JSON.stringify(workload.spec)) as Workload['spec'];
  const pod: Pod = {
    spec,
    yielding: yieldingVolumes(spec, components, String(recorded ?? '').split(',')),
    moved: new Map(),
    mounts: [],
  };
  const containers = containersOf(spec).map(({ container, path }) => {
    const reportHere: Report = (message, field) =>
      report(`container ${container.name} ${message}`, 'spec', ...path, ...(field ? [field] : []));
    const served = targets.filter((target) => target.container === container.name).map(({ component }) => component);
    return { container, isInit: path[0] === 'initContainers', served, reportHere };
  });
  for (const { container, served, reportHere } of containers)
    if (served.length > 0) wireOwnContainer(container, served, pod, reportHere);
  for (const { container, served, isInit, reportHere } of containers)
    if (served.length === 0) rewireNeighbour(container, isInit, pod, reportHere);
  const used = writeVolumes(pod, (message) => report(message, 'spec', 'volumes'));

  const ownVolumes = new Set(used.filter((mount) => !isBorrowed(mount)).map(({ volume }) => volume));
  const annotations = {
    ...metadata.annotations,
    [WIRED_BY]: plan.owner,
    [COMPONENTS]: names,
    [VOLUMES]: [...ownVolumes].join(',') || undefined,
    // A Job's template cannot change, and a bare Pod's annotations would claim a restart that never happens.
    ...(rolls && restartMarks(components, pod, material)),
  };
  resource.write([...templatePath, 'metadata', 'annotations'], annotations);
  resource.write([...templatePath, 'spec'], spec);
}

/** An owner's controller acts only when the owner changes, so new files must show there too. */
export function wireOwner({ owner, secrets }: Component, resource: Resource, material: Material): void {
  for (const { path, value } of owner?.fields ?? []) resource.write(path, value);
  const stored = secrets.flatMap(({ data }) => Object.entries(data));
  for (const { path, files } of owner?.restarts ?? []) {
    const read = stored.filter(([file, { kind }]) => kind !== 'retained' && (files?.includes(file) ?? true));
    resource.write([...path, CHECKSUM], checksumOf([{ live: false, contents: read.map(([, content]) => content) }], material));
  }
}
