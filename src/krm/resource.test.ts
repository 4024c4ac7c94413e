import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { createResource } from './resource.ts';
import { readStream, writeStream } from './stream.ts';

const HEAD = 'apiVersion: v1\nkind: Thing\n';
const thing = (body) => readStream(HEAD + body, 'thing.yaml')[0];

/** Edits as callers do: on a copy of a large part, which is written back whole. */
function edits(name, before, mutate, after) {
  test(name, () => {
    const resource = thing(before);
    const copy = structuredClone(resource.read());
    mutate(copy);
    resource.write([], copy);
    assert.equal(resource.read(), copy);
    assert.fixture(writeStream([resource]), HEAD + after);
  });
}

edits(
  'a new key ends its map, and the rest keeps its spelling',
  'a:\n    mode: 0644 # octal\n\n    s: "yes"\n      # about s\n\n# about b\nb: 1\n',
  (it) => (it.a.more = { deep: 'on' }),
  'a:\n    mode: 0644 # octal\n\n    s: "yes"\n      # about s\n    more:\n        deep: "on"\n\n# about b\nb: 1\n',
);
edits(
  'a new list is indented as the others are',
  'a:\n  - 1\n',
  (it) => (it.b = [{ name: 'x', items: [2] }]),
  'a:\n  - 1\nb:\n  - name: x\n    items:\n      - 2\n',
);
edits(
  'a changed scalar keeps its style and comment',
  `a: 'x'   # one\nb: "x"\nc: |  # three\n    x\nd: >-\n  x\ne: x\n`,
  (it) => Object.assign(it, { a: 'p', b: 'p', c: 'p\nq\n', d: 'p', e: 'true' }),
  `a: 'p'   # one\nb: "p"\nc: |  # three\n    p\n    q\nd: >-\n  p\ne: "true"\n`,
);
edits(
  'a block scalar is not written where it would take in a comment',
  'a: x\n    # deep\n',
  (it) => (it.a = 'p\nq\n'),
  'a: "p\\nq\\n"\n    # deep\n',
);
edits(
  'null and empty collections fill in as blocks',
  'a: # none\nb: [] # yet\nc: null\n',
  (it) => Object.assign(it, { a: { x: 1 }, b: [1], c: { x: 1 } }),
  'a: # none\n  x: 1\nb: # yet\n- 1\nc:\n  x: 1\n',
);
edits(
  'every comment around a value that is filled in stays',
  'a: # one\n  {} # two\nb: [\n  # three\n]\n',
  (it) => Object.assign(it, { a: { x: 1 }, b: [1] }),
  'a: # one # two\n  x: 1\nb:  # three\n- 1\n',
);
edits(
  'flags keep their comments when others come and go',
  'args:\n- --old # goes\n- --cert=a # cert\n# about v\n- "--v=2"\n',
  (it) => (it.args = ['--cert=b', '--new=1', '--v=4']),
  'args:\n- --cert=b # cert\n- --new=1\n# about v\n- "--v=4"\n',
);
edits(
  'maps in a list are matched by name',
  'volumes:\n- name: a # goes\n  x: 1\n- name: b # stays\n  mode: 0400\n',
  (it) => (it.volumes = [{ name: 'c' }, { name: 'b', mode: 256, more: true }]),
  'volumes:\n- name: c\n- name: b # stays\n  mode: 0400\n  more: true\n',
);
edits('the key beside a dash can go', 'l:\n- a: 1\n  b: 2 # b\n', (it) => delete it.l[0].a, 'l:\n- b: 2 # b\n');
edits(
  'the last entry leaves an empty collection',
  'l:\n- 1\nm:\n  a: 1\n',
  (it) => Object.assign(it, { l: [], m: {} }),
  'l: []\nm: {}\n',
);
edits(
  'a removal adds no empty line to a |+ scalar',
  'a: |+\n  x\nb: 1\n\nc: 2 # c\n',
  (it) => delete it.b,
  'a: |+\n  x\nc: 2 # c\n',
);
edits(
  'flow stays flow',
  'a: {x: 1, z: 2}\nb: [\n  p, # p\n  q # q\n]\n',
  (it) => Object.assign(it, { a: { z: 2, url: 'h/?q' }, b: ['p', 'q', 'r'] }),
  'a: {z: 2, url: "h/?q"}\nb: [\n  p, # p\n  q, # q\n  r\n]\n',
);

const SHARED = 'a: &x\n  mode: 0644\nb: *x\nc:\n  !!merge <<: *x\n  own: 1\n';
edits('anchors stay when something else changes', SHARED, (it) => (it.d = 1), `${SHARED}d: 1\n`);
edits(
  'an edit to an alias writes that one out',
  SHARED,
  (it) => (it.b.z = 1),
  SHARED.replace('b: *x', 'b:\n  mode: 0644\n  z: 1'),
);
edits('an edit to a merged key overrides it', SHARED, (it) => (it.c.mode = 1), `${SHARED}  mode: 1\n`);
edits('removing a merged key ends the merge', SHARED, (it) => delete it.c.mode, SHARED.replace('  !!merge <<: *x\n', ''));
const WRITTEN_OUT = 'b:\n  mode: 0644\nc:\n  own: 1\n  mode: 0644\n';
edits('an edit to an anchor does not reach its uses', SHARED, (it) => (it.a.mode = 1), `a: &x\n  mode: 1\n${WRITTEN_OUT}`);
edits('removing an anchor leaves its uses their value', SHARED, (it) => delete it.a, WRITTEN_OUT);
edits('the same edit to an anchor and its alias keeps both', 'a: &x 1\nb: *x\n', (it) => (it.a = it.b = 2), 'a: &x 2\nb: *x\n');
edits('an alias as a key keeps its name', 'a: &x k\nb:\n  *x : 1\n', (it) => (it.a = 'j'), 'a: &x j\nb:\n  k : 1\n');
edits(
  'an edited key is not left above a merge that Kubernetes would let override it',
  'a: &x {k: 1, j: 1}\nb:\n  k: 1\n  <<: *x\n',
  (it) => (it.b.k = 2),
  'a: &x {k: 1, j: 1}\nb:\n  k: 2\n  j: 1\n',
);

test('scalars are typed as Kubernetes types them', () => {
  const values = thing('l: [0644, 0x10, 1_000, 089, 1e3, 12e45678, yes, Off, ~, 2027-01-01, 12:30, "1", !!str 1, !!int "1"]\n');
  assert.equal(values.read(['l']), [420, 16, 1000, 89, 1000, '12e45678', true, false, null, '2027-01-01', '12:30', '1', '1', 1]);
});

test('what is absent, null or of another shape reads as undefined', () => {
  const resource = thing('a:\nb: [1]\n');
  for (const path of [['a'], ['a', 'x'], ['z'], ['b', 1], ['b', 'length'], ['kind', 0], ['constructor']]) {
    assert.is(resource.read(path), undefined);
    assert.is(createResource(resource.read()).read(path), undefined);
  }
});

test('writes overlap, create parents, and leave no trace when undone', () => {
  const resource = thing('a: {mode: 0644}\nz:\n');
  const value = { c: 1, gone: undefined };
  resource.write(['metadata', 'name'], 'n1');
  resource.write(['a'], value);
  value.c = 2;
  resource.write(['a', 'l', 0], 'x');
  assert.equal([resource.name, resource.read(['a'])], ['n1', { c: 1, l: ['x'] }]);
  resource.write(['a'], { mode: 420 });
  resource.write(['metadata'], undefined);
  resource.write(['z'], undefined);
  resource.write(['no', 'such'], undefined);
  assert.is(writeStream([resource]), `${HEAD}a: {mode: 0644}\nz:\n`);
});

test('a write through a value of the wrong type is refused', () => {
  assert.throws(() => thing('a: text\n').write(['a', 'b'], 1), /thing.yaml:3: Thing : a: this must be a map/);
});

test('__proto__ is data', () => {
  const resource = thing('a:\n  __proto__: {x: 1}\n');
  resource.write(['a', '__proto__', 'z'], 2);
  resource.write(['__proto__', 'polluted'], true);
  assert.is(writeStream([resource]), `${HEAD}a:\n  __proto__: {x: 1, z: 2}\n__proto__:\n  polluted: true\n`);
  assert.equal([{}.polluted, resource.read().polluted], [undefined, undefined]);
});

test('a place has the line of the nearest ancestor that exists', () => {
  const [, resource] = readStream(`${HEAD}---\r\n${HEAD}metadata: {name: a, namespace: b}\nl:\n- 1\n- k:\n`, 'two.yaml');
  assert.equal(resource.place(['l', 1, 'k', 'absent']), {
    file: 'two.yaml',
    line: 9,
    resource: { apiVersion: 'v1', kind: 'Thing', name: 'a', namespace: 'b' },
    field: ['l', 1, 'k', 'absent'],
  });
  assert.equal([resource.place().line, resource.place(['l']).line], [4, 7]);
});

test.run();
