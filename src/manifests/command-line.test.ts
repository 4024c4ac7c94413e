import fc from 'fast-check';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { flagValues, removeFlag, setFlag } from './command-line.ts';
import { forAll } from '../testing/fuzz.ts';

function set(container, name, value) {
  assert.ok(setFlag(container, name, value));
  return container;
}

test('a flag keeps the form that it was written in', () => {
  assert.equal(set({ command: ['x', '--a=1', '-b', '2'] }, 'a', '/n'), { command: ['x', '--a=/n', '-b', '2'] });
  assert.equal(set({ command: ['x', '--a=1', '-b', '2'] }, 'b', '/n'), { command: ['x', '--a=1', '-b', '/n'] });
  assert.equal(set({ command: ['x', '--a'], args: ['1'] }, 'a', '/n'), { command: ['x', '--a'], args: ['/n'] });
  assert.equal(set({ args: ['--a=1', '--a=2'] }, 'a', '/n'), { args: ['--a=/n', '--a=/n'] });
});

test('a new flag joins the others, before any --', () => {
  assert.equal(set({ command: ['x', '--v=1'] }, 'a', '/n'), { command: ['x', '--v=1', '--a=/n'] });
  assert.equal(set({ args: ['run', '--', '--a=theirs'] }, 'a', '/n'), { args: ['run', '--a=/n', '--', '--a=theirs'] });
  assert.equal(set({ command: ['/tini', '--', 'x', '--v=1'] }, 'a', '/n'), { command: ['/tini', '--', 'x', '--v=1', '--a=/n'] });
});

test('in a shell script a value is changed, but no flag is added or removed', () => {
  const script = () => ({ command: ['/bin/sh', '-ec'], args: ['exec x --a="/old" \\\n  --b /old'] });
  assert.is(set(set(script(), 'a', '/n'), 'b', '/m').args[0], 'exec x --a="/n" \\\n  --b /m');
  assert.equal([setFlag(script(), 'c', '/n'), removeFlag(script(), 'a'), setFlag(script(), 'a', '$(id)')], [false, false, false]);
});

test('a script is found behind any options of its shell, and nowhere else', () => {
  for (const shell of [
    ['bash', '-o', 'pipefail', '-c'],
    ['sh', '-c', '-x'],
    ['bash', '-c', '--'],
    ['/tini', '--', 'sh', '-euc'],
  ])
    assert.equal(set({ command: shell, args: ['x --a=1'] }, 'a', '/n').args, ['x --a=/n']);
  for (const command of [
    ['/bin/sh', '/start.sh', '-c', 'x.conf'],
    ['x', '--shell', '/bin/sh', '-c', 'x.conf'],
  ])
    assert.equal(set({ command: [...command] }, 'a', '/n').command, [...command, '--a=/n']);
});

test('a script that hands on "$@" gets flags after its $0', () => {
  const command = ['sh', '-c', 'exec x "$@"', '--'];
  assert.equal(set({ command: [...command], args: ['--v=1'] }, 'a', '/n'), { command, args: ['--v=1', '--a=/n'] });
  assert.not(setFlag({ command: command.slice(0, 3) }, 'a', '/n'));
});

test('a value that a script computes, or a flag in a comment, is not edited', () => {
  for (const script of ['x --a="$DIR"/f', 'x --a=$(cat /f)', 'x --a=`pwd`/f', '(x --a=/f)', 'x --a="/a b"', '# x --a=/f\nx']) {
    const container = { command: ['sh', '-c', script] };
    assert.equal([setFlag(container, 'a', '/n'), container.command[2]], [false, script]);
  }
  assert.is(set({ command: ['sh', '-c', 'x "--a=${DIR}/f" --a=$(DIR)/f>log'] }, 'a', '/n').command[2], 'x "--a=/n" --a=/n>log');
});

test('whatever the command line, a flag reads back as it was set, and the others stay', async () => {
  const word = fc.constantFrom('x', '--a', '--a=1', '-a=2', '--b', '--b=3', '--c=', 'value', '--', '-', '/path', '--ab=4');
  const words = fc.option(fc.array(word, { maxLength: 6 }), { nil: undefined });
  await forAll(
    fc.record({ command: words, args: words }),
    (container) => {
      const before = flagValues(container);
      assert.equal(Object.fromEntries(flagValues(set(container, 'a', '/n'))), { ...Object.fromEntries(before), a: '/n' });
      assert.equal(set(structuredClone(container), 'a', '/n'), structuredClone(container));
      removeFlag(container, 'a');
      assert.not(flagValues(container).has('a'));
    },
    1000,
  );
});

test.run();
