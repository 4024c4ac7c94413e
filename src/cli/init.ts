import { initialise } from '../lifecycle/init.ts';
import { atMostOne, command } from './command.ts';
import { LAYOUT_OPTIONS, setUpLayout } from './new-layout.ts';

export default command({
  usage: 'FILE [options]',
  summary: 'Creates a layout, or records the state of one that you wrote or edited.',
  operands: [1, 1],
  options: {
    ...LAYOUT_OPTIONS,
    'keep-keys': { help: 'Accept a new name, a renamed or removed authority, or an edited state, with the same keys' },
    'new-keys': { help: 'Replace every key, as for a copy of a layout in another environment' },
  },
  examples: [
    'certplan init certplan.yaml --profile karmada --layout split --name prod',
    'certplan init certplan.yaml --keep-keys',
  ],
  async run([file = ''], values) {
    atMostOne(values, 'keep-keys', 'new-keys');
    const keys = values['new-keys'] ? 'new' : values['keep-keys'] ? 'keep' : undefined;
    await setUpLayout(file, values, async (context) => {
      const { state, notes } = await initialise({ ...context, keys });
      return { state, notes: [...notes, `Wrote ${file}, which is safe to commit.`] };
    });
  },
});
