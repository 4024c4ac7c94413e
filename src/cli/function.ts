/** certplan as a KRM function: a ResourceList in, a ResourceList out. */
import { Refusal, refuse } from '../diagnostics.ts';
import { readResourceList, resourceListParts } from '../krm/resource-list.ts';
import { runPipeline } from '../pipeline.ts';
import { readStdin } from './files.ts';
import { readKeyring } from './keyring-file.ts';
import { layoutOfList } from './layout-file.ts';
import { clock, printParts, report } from './terminal.ts';

export async function runFunction(): Promise<void> {
  const text = await readStdin();
  const { items, functionConfig } = readResourceList(text);
  try {
    const layout = layoutOfList({ items, functionConfig });
    const { resources, diagnostics } = await runPipeline({ layout, resources: items, readKeyring, now: clock() });
    if (resources.length === 0)
      refuse('makes nothing, and the input is empty; give the function the manifests to render', layout.place());
    // kustomize never shows results.
    report(diagnostics);
    await printParts(resourceListParts(resources, diagnostics));
  } catch (thrown) {
    // The items go back as they came, for a host that reads the output before the exit code.
    if (thrown instanceof Refusal) await printParts(resourceListParts(readResourceList(text).items, thrown.diagnostics));
    throw thrown;
  }
}
