// A running control plane that is taken through commits, and must keep serving its old clients at every step.
import './isolate.ts';
import * as assert from 'uvu/assert';
import { type KubeObject, ofKind } from '../support/objects.ts';
import type { Clusters } from '../support/upstream.ts';
import type { Api } from './api.ts';
import { admit, askAggregated, assertEtcdProbe, assertLinks, clientByCsr, install, newTokens } from './karmada.ts';
import type { Rig } from './rig.ts';
import { eventually } from './wait.ts';

export interface SyncOptions {
  /** Restart clients before their servers. */
  reverse?: boolean;
  /** First restart each old pod's container, so that its old command line reads the new files. */
  crash?: boolean;
}

const nameOf = ({ metadata }: KubeObject): string => metadata.name;

export class LiveCluster {
  private writes = 0;
  private secrets: KubeObject[] = [];

  private constructor(
    private readonly rig: Rig,
    private readonly kubeconfig: string,
    readonly admin: Api,
    private readonly oldClients: Map<Api, string>,
    /** Secrets that an installer made. A sync may overwrite one, and prunes it only from then on. */
    private unmanaged: KubeObject[],
  ) {}

  /** Starts it, and hands out the kubeconfig, tokens and signed certificate that have to keep working. */
  static async start(rig: Rig, clusters: Clusters, kubeconfig: string, unmanaged: KubeObject[] = []): Promise<LiveCluster> {
    const admin = await install(rig, clusters, kubeconfig);
    const oldClients = new Map([
      [admin, (await admin.whoAmI()).username],
      [await clientByCsr(admin, 'old-agent'), 'old-agent'],
    ]);
    for (const token of await newTokens(admin, 'old'))
      oldClients.set(admin.withToken(token), 'system:serviceaccount:default:old');
    const cluster = new LiveCluster(rig, kubeconfig, admin, oldClients, unmanaged);
    await cluster.storeSecrets(ofKind(clusters.host, 'Secret'));
    await cluster.assertServing('at the start');
    return cluster;
  }

  /** Applies a commit and restarts what it changed, one process at a time. Returns the pods that were replaced. */
  async sync(step: string, { host, api }: Clusters, { reverse, crash }: SyncOptions = {}): Promise<string[]> {
    const rendered = ofKind(host, 'Secret').map(nameOf);
    this.unmanaged = this.unmanaged.filter((secret) => !rendered.includes(nameOf(secret)));
    const objects = [...host, ...this.unmanaged];
    await this.storeSecrets(ofKind(objects, 'Secret'));
    await install(this.rig, { host: objects, api }, this.kubeconfig);
    assert.equal(this.rig.mountFailures, [], `${step} takes away what running pods mount`);
    await this.assertServing(`${step}, once applied`);

    const stale = reverse ? this.rig.stale().reverse() : this.rig.stale();
    for (const name of crash ? stale : []) await this.rig.restartContainer(name);
    if (crash) await this.assertServing(`${step}, after old pods crashed`);
    await this.rig.rollOut((name) => this.assertServing(`${step}, after ${name}`), stale);
    await this.assertSigning(step);
    await assertEtcdProbe(this.rig);
    return stale;
  }

  /** From the next sync on, the installer's remaining Secrets are gone. */
  deleteUnmanagedSecrets(): void {
    this.unmanaged = [];
  }

  /** The API server stands in for the host's, which refuses a new `type` and a TLS Secret without its keys. */
  private async storeSecrets(secrets: KubeObject[]): Promise<void> {
    await this.admin.apply(secrets);
    const pruned = this.secrets.filter((old) => !secrets.map(nameOf).includes(nameOf(old)));
    for (const secret of pruned) await this.admin.call('DELETE', await this.admin.pathOf(secret));
    this.secrets = secrets;
  }

  private async assertServing(when: string): Promise<void> {
    try {
      const labels = { written: 'yes' };
      await this.admin.apply([{ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: `write-${this.writes++}`, labels } }]);
      assert.is((await this.admin.get('/api/v1/namespaces/default/configmaps?labelSelector=written')).items.length, this.writes);
      for (const [client, user] of this.oldClients) assert.is((await client.whoAmI()).username, user);
      // With one replica, the API server takes a moment to notice that a restarted server is back. Refusals stay in the logs.
      await eventually(() => Promise.all([admit(this.admin), askAggregated(this.admin)]), 45);
      await assertLinks(this.rig);
    } catch (error) {
      (error as Error).message = `${when}: ${(error as Error).message}`;
      throw error;
    }
  }

  private async assertSigning(step: string): Promise<void> {
    const name = `new-${this.writes}`;
    assert.is((await (await clientByCsr(this.admin, name)).whoAmI()).username, name, step);
    for (const token of await newTokens(this.admin, name)) {
      assert.is((await this.admin.withToken(token).whoAmI()).username, `system:serviceaccount:default:${name}`, step);
    }
  }
}
