import { setImmediate } from 'node:timers/promises';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { takingTurns } from './turns.ts';

test('runs thousands of pieces of work, never more than the limit at once, and goes on after failures', async () => {
  const inTurn = takingTurns(3);
  let [running, most] = [0, 0];
  const work = async (index) => {
    most = Math.max(most, ++running);
    await setImmediate();
    running--;
    if (index % 2) throw -index;
    return index;
  };
  const indexes = [...Array(2000).keys()];
  const results = await Promise.all(indexes.map((index) => inTurn(() => work(index)).catch((thrown) => thrown)));
  assert.equal(
    results,
    indexes.map((index) => (index % 2 ? -index : index)),
  );
  assert.is(most, 3);
  assert.is(await inTurn(() => work(2)), 2);
});

test.run();
