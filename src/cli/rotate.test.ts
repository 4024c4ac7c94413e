// `rotate` and `renew` as processes: their flags, what a refusal leaves, and what a kill leaves.
import { readFileSync, readdirSync, utimesSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { parse } from 'yaml';
import { parseObjects, toDump } from '../../e2e/support/objects.ts';
import { Workspace } from '../../e2e/support/workspace.ts';
import { controlPlane, dumpOf } from '../testing/lifecycle.ts';

const file = 'layout.yaml';

function karmada() {
  const work = new Workspace();
  work.certplan('init', file, '--profile', 'karmada', '--layout', 'split');
  work.write('input.yaml', controlPlane);
  return work;
}

const render = (work) => work.certplan('render', file, 'input.yaml');
const dump = (work, name) => work.write(name, toDump(dumpOf(parseObjects(render(work)))));
const stageOf = (work) => parse(work.read(file)).spec.state.rotation?.stage;
const files = (work) => [work.read(file), readFileSync(work.keyring, 'utf8')];

function assertChangesNothing(work, args, status, pattern, options?) {
  const before = files(work);
  const outcome = work.attempt('certplan', args, options);
  assert.is(outcome.status, status, outcome.stderr);
  assert.match(outcome.stderr, pattern);
  assert.is(outcome.stdout, '');
  assert.equal(files(work), before);
}

test('a stage moves by a dump that proves it, by force, or back, and otherwise nothing changes', () => {
  const work = karmada();
  const old = dump(work, 'old.yaml');
  assertChangesNothing(work, ['rotate', file, '--force'], 1, 'no rotation under way');
  assert.match(work.certplan('rotate', file), /^Saved new seed[^]*`certplan rotate layout.yaml --from DUMP`/);
  assertChangesNothing(work, ['rotate', file], 1, 'another cannot start');
  assertChangesNothing(work, ['rotate', file, '--from', old], 1, /old.yaml.*etcd-0.*does not run stage 1[^]*policies/);
  assertChangesNothing(work, ['rotate', file, '--from', work.write('empty.yaml', toDump([]))], 1, 'holds no Kubernetes object');
  assertChangesNothing(work, ['rotate', file, '--force', '--back'], 2, 'cannot be used together');

  const first = dump(work, 'first.yaml');
  work.run('certplan', ['rotate', file, '--from', '-'], { input: work.read('first.yaml') });
  assert.is(stageOf(work), 2);
  assertChangesNothing(work, ['rotate', file, '--from', first], 1, 'does not run stage 2');
  assertChangesNothing(work, ['rotate', file, '--back', '--from', first], 1, 'does not run stage 2');
  work.certplan('rotate', file, '--force');
  assert.is(stageOf(work), 3);
  for (const stage of [2, 1, undefined]) {
    work.certplan('rotate', file, '--back');
    assert.is(stageOf(work), stage);
  }
  assert.is(work.certplan('seed', 'list').trim().split('\n').length, 2);
});

test('where a new seed cannot be saved, a rotation takes the one that --seed names', () => {
  const [work, other] = [karmada(), karmada()];
  const env = { CERTPLAN_SEED: work.certplan('seed', 'export') + other.certplan('seed', 'export') };
  assertChangesNothing(work, ['rotate', file], 1, '--seed ID', { env });
  const id = other.certplan('seed', 'list').trim();
  work.run('certplan', ['rotate', file, '--seed', id], { env });
  assertChangesNothing(work, ['render', file, 'input.yaml'], 1, `needs seed ${id}`);
});

test('two branches that both changed the state conflict in Git, and every command says what to do', () => {
  const work = karmada();
  const base = work.read(file);
  const after = (name, ...args) => {
    work.write(file, base);
    work.certplan(...args);
    return work.write(name, work.read(file));
  };
  const sides = [after('ours', 'rotate', file), work.write('base', base), after('theirs', 'renew', file)];
  work.write(file, work.attempt('git', ['merge-file', '-p', ...sides]).stdout);
  for (const args of [
    ['render', file, 'input.yaml'],
    ['rotate', file, '--force'],
    ['renew', file],
    ['init', file, '--keep-keys'],
  ])
    assertChangesNothing(work, args, 1, /layout.yaml:\d+.*merge conflict.*take one side's state whole/);
});

/** Kills its process at the nth change to the disk. A write is first left half done. */
const KILLER = `
const fs = require('node:fs');
let left = Number(process.env.KILL_AT);
for (const name of ['writeFileSync', 'renameSync', 'chmodSync', 'rmSync', 'rmdir']) {
  const real = fs[name];
  fs[name] = (path, ...rest) => {
    if (left-- > 0) return real(path, ...rest);
    if (name === 'writeFileSync') real(path, rest[0].slice(0, rest[0].length / 2), rest[1]);
    process.kill(process.pid, 'SIGKILL');
  };
}`;

for (const [command, least] of [
  ['rotate', 6],
  ['renew', 3],
]) {
  test(`${command}, killed at any change to the disk, leaves a layout and a keyring that render`, () => {
    const work = karmada();
    const [[layout, keyring], rendered] = [files(work), render(work)];
    const NODE_OPTIONS = `--require ${work.write('killer.cjs', KILLER)}`;
    const locks = () =>
      [work.folder, dirname(work.keyring)].flatMap((folder) =>
        readdirSync(folder).flatMap((name) => (name.endsWith('.lock') ? [join(folder, name)] : [])),
      );
    const outcomes = [];
    while (work.attempt('certplan', [command, file], { env: { NODE_OPTIONS, KILL_AT: String(outcomes.length) } }).status !== 0) {
      assert.ok(outcomes.length < 20, 'it never completes');
      const isChanged = work.read(file) !== layout;
      assert.is(render(work) !== rendered, isChanged);
      assert.ok(files(work)[1].startsWith(keyring));
      outcomes.push(isChanged);
      // The lock of a killed command lapses with time.
      for (const lock of locks()) utimesSync(lock, 0, 0);
      work.write(file, layout);
      writeFileSync(work.keyring, keyring);
    }
    assert.ok(outcomes.length >= least && outcomes.includes(true) && outcomes.includes(false), String(outcomes));
  });
}

test.run();
