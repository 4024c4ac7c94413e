// Rolls a layout's commits out under traffic, one process at a time.
import * as assert from 'uvu/assert';
import { type KubeObject, toDump } from '../support/objects.ts';
import type { Workspace } from '../support/workspace.ts';
import type { Api } from './api.ts';
import type { Rig } from './rig.ts';
import { Traffic } from './traffic.ts';

export interface Installation {
  /** Renders the layout as it is now and applies it. Nothing restarts. */
  apply(): Promise<void>;
  /** Reads the cluster that holds the caBundles. */
  api(): Api;
  probes: (() => Promise<unknown>)[];
  /** Gives the probes the credentials of the last render, as a restart does for a pod. */
  restartClient?(): void;
}

export type Order = (serversFirst: string[]) => string[];

const CLIENT = 'the client';

export const orders = {
  serversFirst: (names) => names,
  clientsFirst: (names) => names.toReversed(),
  /** Leaves each set of replicas mixed for as long as it can. */
  interleaved: (names) => [1, 0].flatMap((parity) => names.filter((_, index) => index % 2 === parity)),
} satisfies Record<string, Order>;

const BUNDLE_LISTS = [
  'admissionregistration.k8s.io/v1/mutatingwebhookconfigurations',
  'admissionregistration.k8s.io/v1/validatingwebhookconfigurations',
  'apiregistration.k8s.io/v1/apiservices',
];

export class Drill {
  readonly traffic: Traffic;

  /** Use `withDrill`. */
  constructor(
    private readonly rig: Rig,
    private readonly work: Workspace,
    private readonly file: string,
    private readonly installation: Installation,
  ) {
    this.traffic = new Traffic(rig, installation.probes);
  }

  rotate(...flags: string[]): string {
    return this.work.certplan('rotate', this.file, ...flags);
  }

  /** Applies the layout, and restarts that share of the stale pods. Returns those that it restarted. */
  async rollOut(title: string, order: Order, share = 1): Promise<string[]> {
    await this.installation.apply();
    assert.equal(this.rig.mountFailures, []);
    await this.traffic.flows(`once ${title} was applied`);
    const stale = order([...this.rig.stale(), ...(this.installation.restartClient ? [CLIENT] : [])]);
    const names = stale.slice(0, Math.ceil(stale.length * share));
    for (const name of names) {
      if (name === CLIENT) this.installation.restartClient!();
      else await this.rig.restart(name);
      await this.traffic.flows(`in ${title}, after the restart of ${name}`);
    }
    console.log(
      `${title}: ${names.length} restarts; so far ${this.traffic.total} served, ${this.traffic.unavailable.length} unavailable`,
    );
    return names;
  }

  /** `rotate --from` with a dump of what runs now. */
  async advance(): Promise<void> {
    this.rotate('--from', await this.dump());
  }

  /** Each stage is rolled out to `share` of the pods, taken back, and rolled out whole, each time in another order. */
  async rotateWithRollbacks(share: number, beforeLastStage?: () => Promise<void>): Promise<void> {
    const cycle = Object.values(orders);
    for (const stage of [1, 2, 3]) {
      const [first, back, again] = [0, 1, 2].map((step) => cycle[(stage + step) % cycle.length]) as [Order, Order, Order];
      const forward = async (): Promise<unknown> => (stage === 1 ? this.rotate() : this.advance());
      if (stage === 3) await beforeLastStage?.();
      await forward();
      await this.rollOut(`stage ${stage}`, first, share);
      await this.assertLaggardsAreNamed();
      this.rotate('--back');
      await this.rollOut(`the rollback from stage ${stage}`, back);
      if (stage === 3) await beforeLastStage?.();
      await forward();
      await this.rollOut(`stage ${stage} again`, again);
    }
    await this.advance();
    assert.not.match(this.work.read(this.file), 'rotation:');
  }

  private async assertLaggardsAreNamed(): Promise<void> {
    if (this.rig.stale().length === 0) return;
    const { stderr } = this.work.attempt('certplan', ['rotate', this.file, '--from', await this.dump()]);
    const named = this.rig.pods
      .map(({ name }) => name)
      .filter((name) => new RegExp(`[ /]${name}\\b.*does not run stage`).test(stderr));
    assert.equal(named.sort(), this.rig.stale().sort(), stderr);
  }

  private async dump(): Promise<string> {
    const lists = await Promise.all(BUNDLE_LISTS.map((path) => this.installation.api().get(`/apis/${path}`)));
    const bundles = lists.flatMap(({ apiVersion, kind, items }) =>
      items.map((item: KubeObject) => ({ ...item, apiVersion, kind: kind.replace(/List$/, '') })),
    );
    return this.work.write('dump.yaml', toDump([...this.rig.podObjects(), ...bundles]));
  }
}

export async function withDrill(
  rig: Rig,
  work: Workspace,
  file: string,
  installation: Installation,
  body: (drill: Drill) => Promise<unknown>,
): Promise<void> {
  const drill = new Drill(rig, work, file, installation);
  try {
    await drill.traffic.flows('at the start');
    await body(drill);
    await drill.traffic.flows('at the end');
  } finally {
    await drill.traffic.stop();
  }
}
