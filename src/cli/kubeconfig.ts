import { parseDuration } from '../config/time.ts';
import { prepare } from '../render/render.ts';
import { personKubeconfig } from '../render/person.ts';
import { requestFor } from '../pipeline.ts';
import { UsageError, command } from './command.ts';
import { readKeyring } from './keyring-file.ts';
import { readLayoutFile } from './layout-file.ts';
import { clock, print, report } from './terminal.ts';

export default command({
  usage: 'FILE --user NAME [options]',
  summary: "Prints a person's kubeconfig, with a short-lived certificate.",
  operands: [1, 1],
  options: {
    user: { value: 'NAME', help: 'The user name' },
    group: { value: 'NAME', multiple: true, help: 'A group; may be repeated. There is none by default' },
    server: { value: 'URL', help: 'The API server (default: spec.karmada.endpoint)' },
    'valid-for': { value: 'DURATION', help: 'How long it works (default: 8h)' },
    authority: { value: 'NAME', help: 'Who signs it, in a layout of several authorities and no profile' },
  },
  examples: [
    '(umask 077; certplan kubeconfig certplan.yaml --user auditor --group viewers > auditor.config)',
    'certplan kubeconfig certplan.yaml --user admin --group system:masters --valid-for 1h --server https://localhost:5443',
  ],
  async run([file = ''], { user, group: groups = [], authority, ...values }) {
    if (user === undefined) throw new UsageError('--user is required');
    const validFor = parseDuration(values['valid-for'] ?? '8h');
    if (!validFor) throw new UsageError('--valid-for must be a duration with its unit, such as 8h or 7d');
    const layout = readLayoutFile(file);
    const server = values.server ?? layout.spec.karmada?.endpoint;
    if (server === undefined) throw new UsageError('--server is required, as the layout has no spec.karmada.endpoint');
    const { issuer } = prepare(requestFor({ layout, resources: [], readKeyring, now: clock() }));
    const { text, diagnostics } = await personKubeconfig(issuer, { user, groups, server, validFor, authority });
    report(diagnostics);
    await print(text);
  },
});
