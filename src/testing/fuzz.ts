// Property tests are seeded and quick. `make fuzz` runs the same ones for longer, and from another seed.
import fc from 'fast-check';
import { Refusal } from '../diagnostics.ts';

const { FUZZ_SEED = '1', FUZZ_SECONDS } = process.env;

/** Asserts that a check passes for some inputs: as many as `numRuns`, or as fit into FUZZ_SECONDS. */
export async function forAll(inputs, check: (input) => unknown, numRuns: number) {
  const length = FUZZ_SECONDS ? { numRuns: 1e9, interruptAfterTimeLimit: Number(FUZZ_SECONDS) * 1000 } : { numRuns };
  let count = 0;
  const property = fc.asyncProperty(inputs, async (input) => {
    count++;
    await check(input);
  });
  await fc.assert(property, { seed: Number(FUZZ_SEED), includeErrorInReport: true, endOnFailure: true, ...length });
  if (FUZZ_SECONDS) console.log(`${count} runs`);
}

/** The result of some work, or its refusal. Anything else that it throws is a crash. */
export async function outcomeOf(work: () => unknown) {
  try {
    return await work();
  } catch (thrown) {
    if (thrown instanceof Refusal) return thrown;
    throw thrown;
  }
}

export function pathsIn(value, path = []) {
  if (typeof value !== 'object' || value === null) return [];
  return Object.keys(value).flatMap((key) => [[...path, key], ...pathsIn(value[key], [...path, key])]);
}

/** What may stand in a field by mistake. A map with a field `toString` cannot even be turned into text. */
export const MISTAKES = [
  ...[
    undefined,
    null,
    true,
    0,
    -1,
    1.5,
    1e21,
    '',
    ' ',
    'text',
    '__proto__',
    'constructor',
    '../..',
    'a\nb',
    '$(X)',
    '${X}',
    '日本語',
  ],
  ...['https://', 'https://[::1]:99999', '%', '--', '-c', '/', '*', 'AAAA', '\ud800'],
  ...[[], [null], [[]], [{}], ['text'], [1], {}, { a: null }, { name: 1 }, { toString: 1 }, [{ toString: 1 }]],
];

/** Sets or removes a field, unless an earlier edit took its parent away. */
export function put(root, path, value) {
  const [parent, key] = [path.slice(0, -1).reduce((holder, step) => holder?.[step], root), path.at(-1)];
  if (typeof parent !== 'object' || parent === null) return;
  if (value !== undefined) parent[key] = structuredClone(value);
  else if (Array.isArray(parent)) parent.splice(Number(key), 1);
  else delete parent[key];
}
