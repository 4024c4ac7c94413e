import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { parse } from 'yaml';
import { error, warning } from '../diagnostics.ts';
import { readResourceList, writeResourceList } from './resource-list.ts';
import { createResource } from './resource.ts';

const HEAD = 'apiVersion: config.kubernetes.io/v1\nkind: ResourceList\n';
const item = (name, index) => `# about ${name}
- apiVersion: v1
  kind: ConfigMap
  metadata:
    name: ${name}
    annotations:
      internal.config.kubernetes.io/path: 'app.yaml'
      internal.config.kubernetes.io/index: '${index}'
  data: &d {of: ${name}}
  again: *d # same anchor name in each item
`;
const LIST = `${HEAD}items:\n${item('a', 0)}${item('b', 1)}- resources: [app.yaml]\n`;
const CONFIG = 'functionConfig:\n  apiVersion: v1\n  kind: ConfigMap\n  metadata: {name: config}\n';

test('items pass through byte for byte, at any indentation', () => {
  const indented = LIST.replace(/(?<=items:\n)[^]*/, (items) => items.replace(/^(?=.)/gm, '  '));
  for (const list of [LIST, indented]) assert.is(writeResourceList(readResourceList(list + CONFIG).items, []), list);
});

test('an item knows its file but no line, and may have no identity', () => {
  const { items, functionConfig } = readResourceList(LIST + CONFIG);
  assert.equal(items[1].place(), { file: 'app.yaml', resource: { apiVersion: 'v1', kind: 'ConfigMap', name: 'b' } });
  assert.equal([items[2].apiVersion, items[2].kind, items[2].name, functionConfig.name], ['', '', '', 'config']);
});

test('an anchor name that items repeat means its own in each', () => {
  const { items } = readResourceList(LIST);
  items[1].write(['data'], undefined);
  const written = parse(writeResourceList(items, [])).items;
  assert.equal([written[0].again, written[1].again, written[1].data], [{ of: 'a' }, { of: 'b' }, undefined]);
});

test('JSON and v1beta1 are answered in block YAML', () => {
  const list = { apiVersion: 'config.kubernetes.io/v1beta1', kind: 'ResourceList', items: [{ kind: 'X', l: ['on'] }] };
  const { items, functionConfig } = readResourceList(JSON.stringify({ ...list, functionConfig: null }));
  assert.is(functionConfig, undefined);
  assert.is(writeResourceList(items, []), `${HEAD}items:\n- kind: X\n  l:\n  - "on"\n`);
  assert.is(writeResourceList(readResourceList(`${HEAD}items:\n`).items, []), `${HEAD}items: []\n`);
});

test('new items get their path, and an index that nothing else in that file has', () => {
  const files = ['app.yaml', 'new.yaml', 'new.yaml', undefined];
  const added = files.map((file) => createResource({ kind: 'Secret', metadata: { name: 's' } }, file));
  const written = parse(writeResourceList([...added, ...readResourceList(LIST).items], [])).items;
  const at = (path, index) => ({
    'internal.config.kubernetes.io/path': path,
    'config.kubernetes.io/path': path,
    'internal.config.kubernetes.io/index': index,
    'config.kubernetes.io/index': index,
  });
  assert.equal(
    written.slice(0, 4).map(({ metadata }) => metadata.annotations),
    [at('app.yaml', '2'), at('new.yaml', '0'), at('new.yaml', '1'), undefined],
  );
  assert.is(added[0].read(['metadata', 'annotations']), undefined);
});

test('results follow the specification', () => {
  const [first] = readResourceList(LIST).items;
  const results = [error('bad', first.place(['data', 'l', 0])), warning('odd', { field: ['spec', 'x'] })];
  assert.equal(parse(writeResourceList([], results)).results, [
    {
      message: 'bad',
      severity: 'error',
      resourceRef: { apiVersion: 'v1', kind: 'ConfigMap', name: 'a' },
      field: { path: 'data.l[0]' },
      file: { path: 'app.yaml' },
    },
    { message: 'spec.x: odd', severity: 'warning' },
  ]);
});

test('what is no ResourceList is refused', () => {
  for (const [text, message] of [
    ['', /the input is empty/],
    ['apiVersion: v1\nkind: Secret\n', /input:2: .*certplan render/],
    ['apiVersion: v1\nkind: Secret\n---\napiVersion: v1\nkind: Secret\n', /certplan render/],
    [`${LIST}---\n${LIST}`, /a second YAML document/],
    ['apiVersion: v2\nkind: ResourceList\nitems: []\n', /apiVersion must be/],
    [HEAD, /no items field/],
    [`${HEAD}items: {}\n`, /input:3: items must be a list/],
    [`${HEAD}items: []\nfunctionConfig: x\n`, /input:4: functionConfig must be a map/],
    [LIST.replace('name: b', 'name: [b]'), /app.yaml: .*metadata.name: this must be a string/],
  ]) {
    assert.throws(() => readResourceList(text), message);
  }
});

test.run();
