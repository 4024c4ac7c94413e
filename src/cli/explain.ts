import { isLayout, readLayout } from '../config/layout.ts';
import type { Layout } from '../config/types.ts';
import { type Diagnostic, info, printableJson } from '../diagnostics.ts';
import { type Resource, createResource } from '../krm/resource.ts';
import { peekState } from '../lifecycle/state.ts';
import { isApplied, readInput } from '../manifests/input.ts';
import { BUNDLE_WRITER, MADE_BY, WIRED_BY } from '../manifests/marks.ts';
import { isSecret } from '../manifests/secrets.ts';
import { annotationsOf } from '../manifests/shape.ts';
import { requestFor } from '../pipeline.ts';
import { deadlinesOf } from '../render/deadlines.ts';
import { type Comparison, compareSnapshots, formatComparison } from '../render/explain/changes.ts';
import { formatDiagram } from '../render/explain/diagram.ts';
import { takeInventory } from '../render/explain/inventory.ts';
import { type Snapshot, renderSnapshot, snapshotOf } from '../render/explain/snapshot.ts';
import { formatTable } from '../render/explain/table.ts';
import { type Prepared, prepare } from '../render/render.ts';
import { UsageError, command } from './command.ts';
import { STDIN } from './files.ts';
import { readKeyring } from './keyring-file.ts';
import { onlyLayout, readLayoutFile } from './layout-file.ts';
import { readManifests } from './manifest-files.ts';
import { clock, print, report } from './terminal.ts';

const FORMATS = ['table', 'json', 'mermaid'];

function terminalWidth(): number {
  return Math.max(80, Math.min(process.stdout.columns || 80, 120));
}

/** What a render would say. Explain's exit code is not a verdict, so what has expired is a warning here. */
function remarksOn({ issuer: { layout, plan, vault, now }, diagnostics }: Prepared): Diagnostic[] {
  if (!vault) return diagnostics;
  const authorities = plan.authorities.map(({ name }) => name);
  const deadlines = deadlinesOf({ layout, state: vault.state, now }, plan, authorities, [...plan.identities.values()]);
  const unverified = info(`is shown as written: without seed ${vault.state.seed}, it cannot be verified`, layout.place('state'));
  return [
    ...diagnostics,
    ...deadlines.map((each): Diagnostic => (each.severity === 'error' ? { ...each, severity: 'warning' } : each)),
    ...(vault.seeds.size === 0 ? [unverified] : []),
  ];
}

function isRender(resources: readonly Resource[], namespace: string): boolean {
  const { objects, workloads } = readInput(resources, namespace);
  return (
    objects.some((object) => [MADE_BY, BUNDLE_WRITER].some((mark) => mark in annotationsOf(object))) ||
    workloads.some(({ metadata }) => metadata.annotations?.[WIRED_BY] !== undefined)
  );
}

/** A render edits its input. It makes its own Secrets anew, so what they hold, which may be damaged or encrypted, is left out. */
function copyAsInput(resources: readonly Resource[], { id }: Layout): Resource[] {
  return resources.filter(isApplied).flatMap((resource) => {
    const object = resource.read() as object;
    if (!isSecret(resource)) return [createResource(object, resource.file)];
    const emptied = { ...object, data: undefined, stringData: undefined, sops: undefined };
    return annotationsOf(resource)[MADE_BY] === id ? [createResource(emptied, resource.file)] : [];
  });
}

/** `old` is an earlier render, or an earlier layout with or without its manifests. A side with none borrows the other's. */
async function compare(
  layout: Layout,
  manifests: Resource[],
  old: Resource[],
  oldPath: string,
  now: number,
): Promise<Comparison> {
  const isOldLayout = old.some(isLayout) && !isRender(old, layout.namespace);
  const snapshot = (of: Layout, resources: readonly Resource[]): Promise<Snapshot> =>
    renderSnapshot(requestFor({ layout: of, resources, readKeyring, now }), { withPlan: isOldLayout });

  const resources = manifests.some(isApplied) ? manifests : copyAsInput(old, layout);
  const before = isOldLayout
    ? await snapshot(readLayout(onlyLayout(old, oldPath, 'name one')), old.some(isApplied) ? old : copyAsInput(manifests, layout))
    : snapshotOf(old, layout.namespace);
  return compareSnapshots(before, await snapshot(layout, resources));
}

export default command({
  usage: 'FILE [PATH...] [options]',
  summary: 'Shows every certificate of a layout, who trusts whom, or what a change does. It never shows a key.',
  operands: [1, Infinity],
  options: {
    output: { short: 'o', value: 'FORMAT', help: 'table (the default), json or mermaid' },
    against: { value: 'OLD', help: 'Show only what changes since an earlier render or layout: a file, a folder or -' },
  },
  examples: [
    'certplan explain certplan.yaml',
    'certplan explain certplan.yaml manifests/ -o json',
    'git show main:certplan.yaml | certplan explain certplan.yaml manifests/ --against -',
  ],
  async run([file = '', ...paths], { output = 'table', against }) {
    const format = output.toLowerCase();
    if (!FORMATS.includes(format)) throw new UsageError(`--output must be one of ${FORMATS.join(', ')}`);
    if (against !== undefined && format === 'mermaid') throw new UsageError('--against has no diagram; use -o table or -o json');
    if (against === STDIN && paths.includes(STDIN)) throw new UsageError('only one of PATH and --against can be -');
    const layout = readLayoutFile(file);
    const now = clock();
    const resources = await readManifests(paths);
    const prepared = prepare({ layout, resources, now, unlock: (plan) => peekState(layout, plan, readKeyring) });
    let text: string;
    if (against === undefined) {
      const inventory = takeInventory(prepared);
      text =
        format === 'json'
          ? printableJson(inventory)
          : format === 'table'
            ? formatTable(inventory, terminalWidth())
            : formatDiagram(inventory);
    } else {
      const comparison = await compare(layout, resources, await readManifests([against]), against, now);
      text = format === 'json' ? printableJson(comparison) : formatComparison(comparison, terminalWidth());
    }
    await print(text);
    // After the inventory, which is longer than a screen.
    report(remarksOn(prepared));
  },
});
