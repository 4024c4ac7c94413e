import { renew } from '../lifecycle/renew.ts';
import { changeLayout } from './change-layout.ts';
import { command } from './command.ts';

export default command({
  usage: 'FILE [COMPONENT]',
  summary: 'Gives every leaf, or those of one component, a new key and certificate now.',
  operands: [1, 2],
  options: {},
  examples: ['certplan renew certplan.yaml', 'certplan renew certplan.yaml karmada-webhook'],
  run: ([file = '', component]) =>
    changeLayout(file, {}, async ({ layout, keyring, now }) => renew(layout, keyring, component, now)),
});
