// Random edits, commands, partial rollouts and clock jumps over thirty years, judged by node:crypto.
import fc from 'fast-check';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { newAuthority } from '../../e2e/support/openssl.ts';
import { DAY, parseTime } from '../config/time.ts';
import { Refusal } from '../diagnostics.ts';
import { presentedKeys, refusals, trustOf } from '../testing/acceptance.ts';
import { AgingProject, controlPlane, hooksOf, podOf, workloadsOf } from '../testing/lifecycle.ts';
import { START, ofKind, parseObjects, toYaml } from '../testing/project.ts';

const YEAR = 365 * DAY;
/** openssl dates the CAs that are imported from today. */
const BEGIN = Math.max(START, Math.ceil(Date.now() / 1000) + DAY);
const PODS = ['etcd', 'karmada-apiserver', 'kube-controller-manager', 'karmada-webhook'];
/** The pods, and then the caBundles of the other cluster. */
const PLACES = PODS.length + 1;
const input = toYaml(
  parseObjects(controlPlane).filter(({ kind, metadata }) => kind !== 'Service' && [...PODS, 'policies'].includes(metadata.name)),
);
const keysOf = (render) => new Set([...presentedKeys(render), ...Object.values(trustOf(render)).flat()]);
const partAt = (render, place) => {
  const isHere = ({ who }) => who.startsWith(PODS[place] ?? 'ValidatingWebhookConfiguration');
  return { ...render, presented: render.presented.filter(isHere), trusted: render.trusted.filter(isHere) };
};
const choose = (choices, pick) => choices[pick % choices.length];

/** How often each interesting thing happened, so that the property cannot hold for want of cases. */
const met = {};
const meet = (name) => void (met[name] = (met[name] ?? 0) + 1);

/** A user, and what runs in each place of the user's clusters. */
class World {
  /** For each key that has left the output, whether undoing something may bring it back. */
  retired = new Map();
  history = [];

  constructor(project) {
    this.project = project;
  }

  get stage() {
    return this.project.spec.state.rotation?.stage ?? 0;
  }

  get isMoving() {
    return this.project.spec.layout !== this.project.spec.state.layout;
  }

  /**
   * Renders, and holds the result against the history. `cause` is `edit` or `stage` for what can be undone,
   * `replace` for a command that swaps the whole PKI, and anything else for what is final.
   */
  async commit(cause) {
    const [before, after] = [this.latest, await this.project.snapshot(input)];
    this.latest = after;
    this.previousState = undefined;
    const [had, has] = [before ? keysOf(before) : new Set(), keysOf(after)];
    const isUndoable = cause === 'edit' || cause === 'stage';
    for (const key of has) {
      if (this.retired.has(key)) assert.ok(isUndoable && this.retired.get(key), `a retired key came back by ${cause}`);
      this.retired.delete(key);
    }
    for (const key of had) if (!has.has(key)) this.retired.set(key, isUndoable);
    if (cause === 'replace') return this.settle();
    if (cause !== 'stage') assert.equal(trustOf(after), trustOf(before), `${cause} changed a CA or the token key`);
    this.assertTogether([...this.running.map(partAt), after]);
  }

  assertTogether(parts) {
    const { now } = this.project;
    // Only a render that warned may run out before the next is applied.
    const live = parts.filter(({ messages, time }) => time === now || !/warning/.test(messages));
    if (new Set(live.map(({ text }) => text)).size > 1) meet('mixed renders');
    const all = { presented: live.flatMap(({ presented }) => presented), trusted: live.flatMap(({ trusted }) => trusted) };
    const [first] = refusals(all, all, now);
    assert.not(first, `${first}, after ${this.history.slice(-8).join(', ')}`);
  }

  settle() {
    this.running = Array(PLACES).fill(this.latest);
  }

  /** Rolls the last render out to the places whose bits are set. */
  roll(mask) {
    this.running = this.running.map((render, place) => (mask & (1 << place) ? this.latest : render));
  }

  proves() {
    const pods = PODS.map((name, place) =>
      podOf(workloadsOf(this.running[place].objects).find(({ metadata }) => metadata.name === name)),
    );
    return this.project.prove([...pods, ...hooksOf(this.running.at(-1).objects)]).length === 0;
  }

  /** Moves a stage as soon as the proof allows it, which is all that stands between a hasty user and a refusal. */
  async step(direction, mask) {
    this.roll(mask);
    if (!this.proves()) {
      meet('laggards');
      this.settle();
      assert.ok(this.proves(), 'a stage that runs everywhere is not proved');
    }
    const [state, from] = [this.project.spec.state, this.stage];
    this.project.step(direction);
    meet(`stage ${from} ${direction > 0 ? 'on' : 'back'}`);
    await this.commit('stage');
    if (direction > 0 && from < 3) this.previousState = state;
    if (this.stage === 0) this.forgetKeysOf(from === 3 ? undefined : this.beforeRotation);
  }

  /** Once a rotation has ended either way, the keys of its losing side must never return. */
  forgetKeysOf(spared) {
    for (const key of this.retired.keys()) if (!spared || this.anchors.includes(key)) this.retired.set(key, false);
  }

  /** Lets time pass. Scheduled renders keep the pods less than a day behind. */
  async passTo(time) {
    const { project } = this;
    if (time - Math.min(...this.running.map((render) => render.time)) > DAY) this.running = [];
    project.now = time;
    try {
      await this.commit('time');
    } catch (thrown) {
      if (!(thrown instanceof Refusal && /expired on/.test(thrown.message))) throw thrown;
      await this.recover(thrown.message);
    }
    if (this.running.length === 0) this.settle();
  }

  /** The runbook for an expired control plane. */
  async recover(message) {
    const { project } = this;
    this.running = [];
    project.renew();
    if (!/--force/.test(message)) {
      assert.is(project.spec.validity.renewal, 'manual', message);
      meet('manual expiry');
      return this.commit('renew');
    }
    meet('imported expiry');
    await project.init();
    while (this.stage > 0) project.step();
    await project.rotate('main');
    for (let step = 0; step < 3; step++) project.step();
    await this.commit('replace');
  }
}

const edit = (change) => async (world, pick) => {
  change(world.project.spec, pick);
  await world.commit('edit');
};

const ACTIONS = {
  hosts: edit((spec, pick) => (spec.components = { 'karmada-apiserver': { hosts: [`api-${pick}.example.com`] } })),
  algorithm: edit((spec, pick) => (spec.keys = { algorithm: choose(['ECDSA-P256', 'ECDSA-P256', 'ECDSA-P384'], pick) })),
  leafLife: edit((spec, pick) => (spec.validity.leaf = choose(['4d', '90d', '365d', '400d'], pick))),
  authorityLife: edit((spec, pick) => (spec.validity.authority = choose(['400d', '1000d', '3650d'], pick))),
  async move(world) {
    const { project } = world;
    world.settle();
    if (world.isMoving) await project.init();
    else project.spec.layout = project.spec.layout === 'split' ? 'legacy' : 'split';
    await world.commit('edit');
  },
  async renewalMode(world) {
    const { validity } = world.project.spec;
    validity.renewal = validity.renewal === 'manual' ? 'automatic' : 'manual';
    await world.project.init();
    await world.commit('init');
  },
  async renew(world, pick) {
    world.project.renew(choose([undefined, ...PODS], pick));
    await world.commit('renew');
  },
  async rotate(world, pick) {
    const { project } = world;
    if (world.stage === 1 || world.stage === 2 || (world.stage === 3 && pick % 2)) return world.step(1, pick);
    if (world.isMoving) await project.init();
    world.forgetKeysOf();
    const [state, had] = [project.spec.state, Object.values(trustOf(world.latest)).flat()];
    await project.rotate(...choose([[], [], ['main'], ['etcd', 'token'], ['front-proxy']], pick));
    await world.commit('stage');
    world.anchors = Object.values(trustOf(world.latest))
      .flat()
      .filter((key) => !had.includes(key));
    world.beforeRotation = state;
    if (!state.rotation) world.previousState = state;
  },
  back: (world, pick) => world.stage > 0 && world.step(-1, pick),
  async revert(world) {
    if (!world.previousState) return;
    meet('revert');
    world.project.save(world.previousState);
    await world.commit('stage');
    if (world.stage === 0) world.forgetKeysOf(world.beforeRotation);
  },
  async replace(world, pick) {
    const { project } = world;
    const days = Math.ceil((project.now - Date.now() / 1000) / DAY) + 500;
    if (pick % 3 === 0) await project.init('new');
    else await project.adopt('main', newAuthority('imported', { keyForm: 'ec-pkcs8', days }), { newKeys: true });
    await world.commit('replace');
  },
  roll: (world, pick) => world.roll(pick),
  /** Goes to the second before the next renewal, and over it. */
  async boundary(world) {
    const times = ofKind(world.latest.objects, 'Secret').map(({ metadata }) =>
      parseTime(metadata.annotations['certplan.dev/renews'] ?? ''),
    );
    const next = Math.min(...times.filter((time) => time > world.project.now + 1));
    if (next === Infinity) return;
    const { text } = world.latest;
    await world.passTo(next - 1);
    if (world.project.spec.validity.renewal !== 'manual') assert.is(world.latest.text, text, 'the output moved inside a window');
    await world.passTo(next);
    meet('boundary');
  },
};

const weighted = [...Object.keys(ACTIONS), ...Array(6).fill('rotate'), 'back', 'back', 'revert', 'revert', 'boundary'];
const action = fc.tuple(fc.constantFrom(...weighted), fc.integer({ min: 0, max: 2 ** PLACES - 1 }));
const era = fc.tuple(fc.array(action, { minLength: 3, maxLength: 7 }), fc.integer({ min: 0, max: YEAR }));
const ERAS = 10;

test('for thirty years, renders that run together accept each other, retired keys stay away, and CAs change only on command', async () => {
  const lifetime = fc.asyncProperty(
    fc.constantFrom('split', 'legacy'),
    fc.array(era, { minLength: ERAS, maxLength: ERAS }),
    async (layout, eras) => {
      const world = new World(await AgingProject.karmada({ layout, validity: { leaf: '365d' } }));
      world.project.now = BEGIN;
      await world.commit('replace');
      for (const [index, [actions, drift]] of eras.entries()) {
        for (const [name, pick] of actions) {
          // No two commands run in the same second.
          world.project.now++;
          world.history.push(`${name} ${pick} at stage ${world.stage}`);
          await ACTIONS[name](world, pick);
        }
        await world.passTo(Math.max(world.project.now, BEGIN + ((index + 1) * 30 * YEAR) / ERAS + drift));
      }
    },
  );
  const [seed, numRuns] = [Number(process.env.PROPERTY_SEED ?? 1), Number(process.env.PROPERTY_RUNS ?? 4)];
  await fc.assert(lifetime, { seed, numRuns, endOnFailure: true, unbiased: true, includeErrorInReport: true });

  const stages = [1, 2, 3].flatMap((stage) => [`stage ${stage} on`, `stage ${stage} back`]);
  for (const name of [...stages, 'mixed renders', 'laggards', 'revert', 'boundary', 'manual expiry', 'imported expiry'])
    assert.ok(met[name], `no run met: ${name}`);
});

test.run();
