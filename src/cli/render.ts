import { refuse } from '../diagnostics.ts';
import type { Resource } from '../krm/resource.ts';
import { readStream, writeStream } from '../krm/stream.ts';
import { isApplied } from '../manifests/input.ts';
import { runPipeline } from '../pipeline.ts';
import { command } from './command.ts';
import { readStdin } from './files.ts';
import { readKeyring } from './keyring-file.ts';
import { readLayoutFile } from './layout-file.ts';
import { readManifests } from './manifest-files.ts';
import { clock, print, report } from './terminal.ts';

/** With no path, what is piped in is still read: as a post-renderer, to leave it out would uninstall it. */
async function readResources(paths: string[]): Promise<Resource[]> {
  if (paths.length > 0) return readManifests(paths);
  return process.stdin.isTTY ? [] : readStream(await readStdin(), 'stdin');
}

export default command({
  usage: 'FILE [PATH...] [options]',
  summary: 'Renders manifests from files, folders or -. With none, it prints only the Secrets.',
  operands: [1, Infinity],
  options: {},
  examples: [
    'certplan render certplan.yaml manifests/ | kubectl apply -f -',
    'kustomize build . | certplan render certplan.yaml -',
  ],
  async run([file = '', ...paths]) {
    const layout = readLayoutFile(file);
    const { resources, diagnostics } = await runPipeline({
      layout,
      resources: await readResources(paths),
      readKeyring,
      now: clock(),
    });
    const applied = resources.filter(isApplied);
    if (applied.length === 0) refuse('makes nothing, and the input is empty; name the manifests to render', layout.place());
    report(diagnostics);
    await print(writeStream(applied));
  },
});
