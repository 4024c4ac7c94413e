// The sample control plane of `make demo`.
import { readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { projectRoot } from '../../e2e/support/tools.ts';

export const samplePath = (cluster: 'host' | 'karmada-api') => join(projectRoot, 'testdata/control-plane', cluster);

export function sample(cluster: 'host' | 'karmada-api') {
  const names = readdirSync(samplePath(cluster)).sort();
  return names.map((name) => readFileSync(join(samplePath(cluster), name), 'utf8')).join('---\n');
}
