import { isLayout, readLayout } from '../config/layout.ts';
import { API_VERSION, KIND } from '../config/schema.ts';
import type { Layout } from '../config/types.ts';
import { formatPlace, refuse } from '../diagnostics.ts';
import type { ResourceList } from '../krm/resource-list.ts';
import type { Resource } from '../krm/resource.ts';
import { readStream } from '../krm/stream.ts';
import { readText } from './files.ts';

/** The one layout among some objects. `where` names them in a message. */
export function onlyLayout(resources: readonly Resource[], where: string, remedy: string): Resource {
  const [layout, second] = resources.filter(isLayout);
  if (!layout) refuse(`holds no ${KIND} (apiVersion ${API_VERSION}); ${remedy}`, { file: where });
  if (second) refuse(`is a second layout beside ${formatPlace(layout.place())}; ${remedy}`, second.place());
  return layout;
}

export function layoutIn(resources: readonly Resource[], file: string): Resource {
  return onlyLayout(resources, file, 'name a file with exactly one, as `certplan init` makes');
}

export function layoutOfList({ items, functionConfig }: ResourceList): Layout {
  // With no config of its own, kpt passes an empty ConfigMap.
  const isGiven = functionConfig && (isLayout(functionConfig) || functionConfig.name !== 'function-input');
  const remedy = 'pass one layout as the function config';
  return readLayout(isGiven ? onlyLayout([functionConfig], 'functionConfig', remedy) : onlyLayout(items, 'the package', remedy));
}

export function parseLayoutFile(text: string, file: string): Layout {
  const conflict = text.split('\n').findIndex((line) => /^(<{7}|>{7})( |\r?$)/.test(line));
  if (conflict >= 0) {
    refuse("has a merge conflict. If it is in spec.state, take one side's state whole, and run the other side's command again", {
      file,
      line: conflict + 1,
    });
  }
  return readLayout(layoutIn(readStream(text, file), file));
}

export function readLayoutFile(file: string): Layout {
  return parseLayoutFile(readText(file), file);
}
