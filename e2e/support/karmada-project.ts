// A user's repository with one Karmada layout in it.
import { toYaml } from './objects.ts';
import { apiServerUrl } from './installations.ts';
import { type Clusters, karmadaNamespace } from './upstream.ts';
import { Workspace } from './workspace.ts';

export type Layout = 'legacy' | 'split';

export class KarmadaProject extends Workspace {
  readonly file = 'layout.yaml';

  /** Writes the layout by hand, with `spec` as its other settings, and has `init` record its state. */
  constructor(layout: Layout, spec: object = {}) {
    super();
    const metadata = { name: 'prod', namespace: karmadaNamespace };
    const document = {
      apiVersion: 'certplan.dev/v1alpha1',
      kind: 'CertificateLayout',
      metadata,
      spec: { profile: 'karmada', layout, ...spec },
    };
    this.write(this.file, toYaml([document]));
    this.certplan('init', this.file);
  }

  renderClusters({ host, api }: Clusters): Clusters {
    return { host: this.render(this.file, host), api: this.render(this.file, api) };
  }

  kubeconfig(user: string, ...groups: string[]): string {
    return this.certplan(
      'kubeconfig',
      this.file,
      '--server',
      apiServerUrl,
      '--user',
      user,
      ...groups.flatMap((group) => ['--group', group]),
    );
  }

  adminKubeconfig(): string {
    return this.kubeconfig('admin', 'system:masters');
  }
}

/** The addresses that upstream's manifests dial from outside the cluster, which a user has to declare. */
export const outsideAddresses = {
  karmada: { endpoint: 'https://192.0.2.10:5443' },
  components: { 'karmada-interpreter-webhook-example': { hosts: ['192.0.2.20'] } },
};
