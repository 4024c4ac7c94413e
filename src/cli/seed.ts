import { refuse, warning } from '../diagnostics.ts';
import { formatSeed } from '../pki/keyring.ts';
import { UsageError, command } from './command.ts';
import { STDIN, readStdin, readText } from './files.ts';
import { isKeyringInVariable, keyringOf, keyringPath, readKeyring, saveSeeds, seedById } from './keyring-file.ts';
import { readLayoutFile } from './layout-file.ts';
import { YAML_OR_JSON } from './manifest-files.ts';
import { report, tell } from './terminal.ts';
import { seedsNeeded } from '../lifecycle/state.ts';

function idsOf(operand: string): string[] {
  if (!YAML_OR_JSON.test(operand)) return [operand];
  const layout = readLayoutFile(operand);
  return seedsNeeded(
    layout.spec.state ?? refuse('is missing, so this layout has no seed; run `certplan init`', layout.place('state')),
  );
}

async function exportSeeds(operands: string[]): Promise<void> {
  const keyring = readKeyring();
  if (operands.length === 0 && keyring.seeds.length !== 1)
    throw new UsageError('name the seed to export: an id from `certplan seed list`, or a layout file');
  const seeds = operands.length === 0 ? keyring.seeds : operands.flatMap(idsOf).map((id) => seedById(keyring, id));
  await tell(seeds.map(formatSeed));
}

async function addSeeds([source = STDIN, ...rest]: string[]): Promise<void> {
  if (rest.length > 0) throw new UsageError('give the seed on standard input or in one file');
  const { seeds, origin } = source === STDIN ? keyringOf(await readStdin(), 'stdin') : keyringOf(readText(source), source);
  if (seeds.length === 0) refuse('holds no seed; give the line that `certplan seed export` printed', { file: origin });
  const added = await saveSeeds(seeds);
  if (isKeyringInVariable())
    report([warning('CERTPLAN_SEED is set, so other commands will not read the keyring file; unset it')]);
  await tell(seeds.map((seed) => `${added.includes(seed) ? 'Added' : 'Already had'} seed ${seed.id} in ${keyringPath()}.`));
}

export default command({
  usage: 'list | export [ID | LAYOUT]... | add [FILE]',
  summary: 'Lists the ids in the keyring, prints a seed for a teammate or CI, or adds one.',
  operands: [1, Infinity],
  options: {},
  examples: ['certplan seed list', 'certplan seed export certplan.yaml > seed.txt', 'certplan seed add < seed.txt'],
  async run([action, ...operands]) {
    if (action === 'list' && operands.length === 0) return tell(readKeyring().seeds.map(({ id }) => id));
    if (action === 'export') return exportSeeds(operands);
    if (action === 'add') return addSeeds(operands);
    throw new UsageError('choose from: seed list, seed export, seed add');
  },
});
