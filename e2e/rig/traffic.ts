// Clients that never pause, and that tell a refusal from a server that is merely away.
import { setTimeout as sleep } from 'node:timers/promises';
import { isUnreachable } from './http.ts';
import type { Rig } from './rig.ts';

/** A restart drops connections and makes requests time out. It never makes anyone speak of certificates or deny an identity. */
function isUnavailable(error: Error): boolean {
  if (/x509|tls:|certificate|unauthorized|forbidden/i.test(error.message)) return false;
  return isUnreachable(error) || /"code":(429|50\d)|: (429|50\d) /.test(error.message);
}

export class Traffic {
  /** What the probes met and what any process logged. Nothing is retried, so none is hidden. */
  readonly refusals: string[] = [];
  readonly unavailable: string[] = [];
  private readonly served: number[];
  private readonly loops: Promise<void>[];
  private running = true;

  constructor(
    private readonly rig: Rig,
    probes: (() => Promise<unknown>)[],
  ) {
    this.served = probes.map(() => 0);
    this.loops = probes.map(async (probe, index) => {
      for (; this.running; await sleep(100)) {
        await probe().then(
          () => this.served[index]!++,
          (error) => (isUnavailable(error) ? this.unavailable : this.refusals).push(String(error)),
        );
      }
    });
  }

  get total(): number {
    return this.served.reduce((sum, count) => sum + count);
  }

  /** Waits until each probe has been served anew and each stand-in has reached its peers. Throws at the first refusal. */
  async flows(when: string): Promise<void> {
    // A request that is under way began before now.
    const wanted = this.served.map((count) => count + 2);
    for (const deadline = Date.now() + 180_000; ; await sleep(100)) {
      const isServed = this.served.every((count, index) => count >= wanted[index]!);
      const broken = isServed ? (await this.rig.links()).filter(({ outcome }) => outcome !== 'ok') : [];
      this.refusals.push(...this.rig.refusals());
      if (this.refusals.length > 0) throw new Error(`Refused ${when}:\n${this.refusals.slice(0, 5).join('\n')}`);
      if (isServed && broken.length === 0) return;
      if (Date.now() > deadline) throw new Error(`Not served ${when}: ${JSON.stringify(broken[0] ?? this.unavailable.at(-1))}`);
    }
  }

  async stop(): Promise<void> {
    this.running = false;
    await Promise.all(this.loops);
  }
}
