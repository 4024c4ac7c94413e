import type { State } from '../config/types.ts';
import { refuseOnErrors } from '../diagnostics.ts';
import { startRotation, stepRotation } from '../lifecycle/rotate.ts';
import { rotationNotes } from '../lifecycle/rotation-notes.ts';
import { planFor } from '../profiles/index.ts';
import { proveStage } from '../render/rollout.ts';
import { SEED_OPTION, changeLayout } from './change-layout.ts';
import { atMostOne, command } from './command.ts';
import { readManifests } from './manifest-files.ts';
import { report } from './terminal.ts';

export default command({
  usage: 'FILE [options]',
  summary: 'Replaces the CAs and the token key in three commits: trust both, sign with the new, drop the old.',
  operands: [1, 1],
  options: {
    authority: {
      value: 'NAME',
      multiple: true,
      help: 'Start a rotation of only this authority, or of `token`, under the same seed',
    },
    seed: SEED_OPTION,
    from: { value: 'DUMP', multiple: true, help: 'Advance, if these dumps of pods and caBundles show the last stage everywhere' },
    force: { help: 'Advance with no proof' },
    back: { help: 'Return one stage; with --from, only if the present one runs everywhere' },
  },
  examples: [
    'certplan rotate certplan.yaml',
    'certplan rotate certplan.yaml --from pods.yaml --from bundles.yaml',
    'certplan rotate certplan.yaml --back',
  ],
  async run([file = ''], values) {
    atMostOne(values, 'authority', 'seed', 'from');
    atMostOne(values, 'authority', 'seed', 'force', 'back');
    const { from, force, back } = values;
    await changeLayout(file, { seedId: values.seed }, async (context) => {
      const { layout, keyring, now } = context;
      const state =
        from || force || back
          ? stepRotation(layout, keyring, back ? -1 : 1, now)
          : await startRotation({ ...context, only: values.authority ?? [] });
      const [plan, before] = [planFor(layout), layout.spec.state as State];
      if (from && !force) {
        const findings = proveStage(plan, before, await readManifests(from));
        refuseOnErrors(findings);
        report(findings);
      }
      return { state, notes: rotationNotes(layout, plan, before, state) };
    });
  },
});
