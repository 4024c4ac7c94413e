import { join } from 'node:path';
import type { Layout } from '../config/types.ts';
import type { Resource } from '../krm/resource.ts';
import { streamParts } from '../krm/stream.ts';
import { type Job, appliedObjects, runPipeline } from '../pipeline.ts';
import { UsageError, command } from './command.ts';
import { readKeyring } from './keyring-file.ts';
import { readLayoutFile } from './layout-file.ts';
import { type FoundFile, manifestFilesAt, readManifests, readPipedManifests } from './manifest-files.ts';
import { clock, printParts, report, tell } from './terminal.ts';

/** With no path, what is piped in is still read: as a post-renderer, to leave it out would uninstall it. */
async function readResources(paths: string[], filesIn = manifestFilesAt): Promise<Resource[]> {
  if (paths.length > 0) return readManifests(paths, filesIn);
  return process.stdin.isTTY ? [] : readPipedManifests();
}

export async function renderObjects(job: Omit<Job, 'now'>): Promise<Resource[]> {
  const { resources, diagnostics } = await runPipeline({ ...job, now: clock() });
  const applied = appliedObjects(resources, job.layout);
  report(diagnostics);
  return applied;
}

async function renderTree(layout: Layout, paths: string[], out: string): Promise<void> {
  if (out === '' || out === '-') throw new UsageError('--out takes a folder; without it the output goes to stdout');
  const [{ OutFolder }, { arrangeTree }] = await Promise.all([import('./out-folder.ts'), import('./tree.ts')]);
  const folder = new OutFolder(out, layout.id);
  folder.refuseInputsWithin(paths);
  const inputs: FoundFile[][] = [];
  const resources = await readResources(paths, (path) => {
    inputs.push(manifestFilesAt(path).filter((file) => !folder.isOutput(file)));
    return inputs.at(-1)!;
  });
  const objects = await renderObjects({ layout, resources, readKeyring, saved: folder.encryptedSecrets() });
  const tree = arrangeTree(objects, inputs.flat());
  const { written, removed, diagnostics } = await folder.write(tree);
  report(diagnostics);
  await tell([
    ...removed.map((name) => `Removed ${join(out, name)}.`),
    `Wrote ${written} of the ${tree.size} files in ${out}${written < tree.size ? '; the rest are unchanged' : ''}.`,
  ]);
}

export default command({
  usage: 'FILE [PATH...] [options]',
  summary: 'Renders manifests from files, folders or -. With no input, it prints only the Secrets.',
  operands: [1, Infinity],
  options: { out: { value: 'DIR', help: 'Write files into DIR, and remove those of an earlier render that have left the plan' } },
  examples: [
    'certplan render certplan.yaml manifests/ | kubectl apply -f -',
    'kustomize build . | certplan render certplan.yaml -',
    'certplan render certplan.yaml manifests/ --out rendered/',
  ],
  async run([file = '', ...paths], { out }) {
    const layout = readLayoutFile(file);
    if (out !== undefined) return renderTree(layout, paths, out);
    await printParts(streamParts(await renderObjects({ layout, resources: await readResources(paths), readKeyring })));
  },
});
