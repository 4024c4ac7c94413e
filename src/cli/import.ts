import type { Resource } from '../krm/resource.ts';
import { importInstallation } from '../lifecycle/import.ts';
import { UsageError, command } from './command.ts';
import { readInstallation } from './installation-files.ts';
import { LAYOUT_OPTIONS, setUpLayout } from './new-layout.ts';

export default command({
  usage: 'FILE --from DUMP [options]',
  summary: 'Adopts the CAs, token key and SANs of a running installation, or PEM files.',
  operands: [1, 1],
  options: {
    from: {
      value: 'PATH',
      multiple: true,
      help: 'A dump of Secrets, a .crt, .key or .pem file, a folder of them, or -; may be repeated',
    },
    authority: { value: 'NAME', help: 'Adopt only this authority, from files of any name' },
    'new-keys': { help: "Discard the layout's present keys, even if they seem to be in use or their seed is lost" },
    ...LAYOUT_OPTIONS,
  },
  examples: [
    'kubectl get secrets -n karmada-system -o yaml | certplan import certplan.yaml --profile karmada --from -',
    'certplan import certplan.yaml --authority main --from intermediate-and-root.crt --from intermediate.key',
  ],
  async run([file = ''], values) {
    const { from, authority: only } = values;
    if (!from) throw new UsageError('--from is required');
    await setUpLayout(file, values, async (context) => {
      const folders = await readInstallation(from, context.layout.namespace);
      const { hosts, select, clusterDomain, ...change } = await importInstallation({
        ...context,
        folders,
        only,
        newKeys: values['new-keys'] ?? false,
      });
      const edit = (layout: Resource): void => {
        if (select) layout.write(['spec', 'layout'], select);
        if (clusterDomain) layout.write(['spec', 'clusterDomain'], clusterDomain);
        for (const [component, added] of hosts) {
          const path = ['spec', 'components', component, 'hosts'];
          layout.write(path, [...(layout.read<string[]>(path) ?? []), ...added]);
        }
      };
      return { ...change, edit };
    });
  },
});
