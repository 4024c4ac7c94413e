import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { Refusal } from '../diagnostics.ts';
import { LIMITS } from './limits.ts';
import { createResource } from './resource.ts';
import { editYaml, formatYaml, parseYaml, readStream, rewriteFile, writeStream } from './stream.ts';

const object = (name) => `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: ${name}\n`;
const [A, B] = [object('a'), object('b')];
const CLEAN = `${A}---\n${B}`;
const through = (text, options?) => writeStream(readStream(text, 'in.yaml', options));
const json = (name) => ({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name } });
const item = (text) => `- ${text.trimEnd().replaceAll('\n', '\n  ')}\n`;

const ORDINARY = {
  CRLF: CLEAN.replaceAll('\n', '\r\n'),
  'a byte order mark on each of two joined files': `\uFEFF${A}\uFEFF---\n${B}`,
  'no last newline': CLEAN.trimEnd(),
  'empty documents': `---\n---\n${A}---\n\n--- \nnull\n---\n${B}---`,
  'end markers': `${A}...\n${B}...\n`,
  'a directive': `%YAML 1.1\n---\n${CLEAN}`,
  'tab-indented JSON': [json('a'), json('b')].map((value) => JSON.stringify(value, null, '\t')).join('\n---\n'),
  'JSON objects one after another': [json('a'), json('b')].map((value) => JSON.stringify(value, null, 2)).join('\n'),
  'a List': `apiVersion: v1\nitems:\n${item(A)}${item(B)}kind: List\n`,
  'a List in a List': `apiVersion: v1\nkind: List\nitems:\n${item(A)}${item(`kind: List\nitems:\n${item(B)}`)}`,
  'a JSON List': JSON.stringify({ apiVersion: 'v1', kind: 'List', items: [json('a'), json('b')] }),
  'empty lists': `kind: List\nitems: []\n---\nkind: SecretList\nitems:\n---\n${CLEAN}`,
};
for (const [name, text] of Object.entries(ORDINARY)) {
  test(`a file with ${name} gives the same as a clean one`, () => assert.is(through(text), CLEAN));
}

test('empty input has no objects', () => {
  for (const text of ['', '\n', '\uFEFF', '# nothing\n', '---\n']) assert.equal(readStream(text), []);
  assert.is(writeStream([]), '');
});

test('comments before, between and after documents survive', () => {
  const text = `# licence\n---\n# head\n${A}\n# foot\n---\n# Source: empty.yaml\n---\n${B}---\n# end\n`;
  assert.is(through(text), text);
  assert.is(through(`--- # on the marker\n${A}`), `# on the marker\n${A}`);
  assert.is(through(`# dump\nkind: List\nitems:\n# first\n${item(A)}`), `# dump\n# first\n${A}`);
});

test('items of a typed list get its kind and version', () => {
  const [secret] = readStream('apiVersion: v1\nkind: SecretList\nitems:\n- metadata: {name: a}\n');
  assert.equal([secret.apiVersion, secret.kind, secret.name], ['v1', 'Secret', 'a']);
  assert.is(writeStream([secret]), 'metadata: {name: a}\napiVersion: v1\nkind: Secret\n');
});

test('a kind that only ends in List is an object', () => {
  assert.is(readStream('apiVersion: x/v1\nkind: AllowList\nspec: {}\n')[0].kind, 'AllowList');
});

test('an item that uses the anchor of another stands alone in a stream', () => {
  const list = `kind: List\nitems:\n${item(`${A}data: &d {mode: 0644}`)}${item(`${B}data: *d`)}`;
  assert.is(writeStream(readStream(list).slice(1)), `${B}data:\n  mode: 0644\n`);
});

test('numbers in JSON keep their digits', () => {
  const text = '{"apiVersion":"v1","kind":"X","n1":[9007199254740993,1.0],"s":"on"}';
  assert.is(through(text), 'apiVersion: v1\nkind: X\nn1:\n- 9007199254740993\n- 1.0\ns: "on"\n');
});

test('flow YAML never starts a stream, where kubectl would take it for JSON', () => {
  const text = '---\n{apiVersion: v1, kind: X} # flow\n';
  assert.is(through(text), text);
});

test('skipForeign leaves out a whole file with no trace of an object, and never a part of one', () => {
  const found = (text) => through(text, { skipForeign: true });
  assert.is(found('replicas: 1\n---\n# none\n---\n- {op: add, value: {kind: X}}\n'), '');
  assert.throws(() => found('apiVersion: v1\n'), /has no kind/);
  assert.throws(() => found(`${A}---\nspec: {split: off}\n`), /no apiVersion and no kind/);
  assert.throws(() => found('metadata: {name: headless}\n'), /no apiVersion and no kind/);
  assert.throws(() => found('version https://git-lfs.github.com/spec/v1\noid sha256:00\n'), /not a Kubernetes object/);
  assert.throws(() => found('[{"apiVersion": "v1", "kind": "Service"}]'), /bare list/);
});

test('lines in brackets and quotes may be indented as little as Kubernetes allows', () => {
  const text = `${A}spec:\n  args: [\n  "a", # first\n  &b b\n  ]\n  note: 'x\n\nkey: y\n'\n  again: *b\nlast: {\n}\n`;
  const [resource] = readStream(text);
  assert.equal(resource.read(['spec']), { args: ['a', 'b'], note: 'x\nkey: y ', again: 'b' });
  assert.is(resource.place(['last']).line, 15);
  resource.write(['spec', 'args', 2], 'c');
  assert.is(writeStream([resource]), text.replace('&b b\n', '&b b,\n  c\n'));
});

test('template markers in strings are text', () => {
  const text = `${A}data:\n  a: "{{ x }}"\n  b: |\n    c: {{ x }}\n  d: host {{ $labels.instance }} is down\n`;
  assert.is(through(text), text);
});

const SECRET = 'c2VjcmV0';
const laughs = Array.from({ length: 12 }, (_, at) => `l${at + 1}: &l${at + 1} [${`*l${at},`.repeat(9)}]\n`).join('');
const chain = Array.from({ length: LIMITS.nesting }, (_, at) => `l${at + 1}: &l${at + 1} [*l${at}]\n`).join('');
const BAD = [
  ['a cut-off string', `key: "${SECRET}`, 10, /not closed; is the input cut off/],
  ['a cut-off list', `key: [${SECRET},\n  b`, 11, /not closed/],
  ['a cut-off key', SECRET, 10, /cut off/],
  ['an unclosed quote', `a: "${SECRET}\nb: 1\nc: "x"\nd: 1\n`, 10, /not closed/],
  ['a marker as a value', `data:\n  key: {{ ${SECRET} }}\n`, 11, /template marker/],
  ['a marker that starts a value', `key: {{ .a }}-${SECRET}\nb: 1\n`, 10, /template marker/],
  ['a template action', `{{- if ${SECRET} }}\nb: 1\n`, 10, /template marker/],
  ['a marker in a namespace', '  namespace: a-{{ b }}\n', 10, /metadata.namespace: an unrendered template marker/],
  ['duplicate keys', `data:\n  ${SECRET}: 1\n  b: 2\n  "${SECRET}": 3\n`, 13, /duplicate key.* 2 lines above/],
  ['a namespace that is a number', '  namespace: 12\n', 10, /metadata.namespace: this must be a string/],
  ['a malformed tag', `key: !${SECRET}!x y\n`, 10, /malformed tag/],
  ['an alias with no anchor', `key: *${SECRET}\n`, 10, /no anchor/],
  ['an alias inside its anchor', 'key: &a [*a]\n', 10, /without end/],
  ['a merge of a string', `<<: ${SECRET}\n`, 10, /merge key/],
  ['a list as a key', `[${SECRET}]: 1\n`, 10, /as a key/],
  ['tabs for indentation', 'data:\n\ta: 1\n', 11, /tab characters/],
  ['UTF-16', 'k\0e\0y\0', 10, /UTF-8/],
  ['a foreign document', `---\n\nkey: ${SECRET}\n`, 12, /no apiVersion and no kind/],
  ['a document that is a string', `---\n${SECRET}\n`, 11, /not a Kubernetes object/],
  ['content after a directive', `...\n%YAML 1.1\n${A}`, 12, /not valid YAML/],
  ['a list item that is a string', `---\nkind: List\nitems:\n- ${SECRET}\n`, 13, /not a Kubernetes object/],
  ['deep nesting', `key: ${'['.repeat(100_000)}`, 10, /nested deeper/],
  ['deep nesting through aliases', `l0: &l0 x\n${chain}`, 10 + LIMITS.nesting, /nested deeper/],
  ['a billion laughs', `l0: &l0 x\n${laughs}`, 17, /aliases expand/],
  ['endless lines at the margin of a list', `key: [\n${'"a",\n'.repeat(5000)}]\n`, 11, /too many lines/],
  ['too many values', `key: [${'1,'.repeat(LIMITS.entries)}]`, undefined, /lines, commas/],
  ['too much text', '#'.repeat(LIMITS.inputSize), undefined, /larger than the limit of 64 MiB/],
] as const;
for (const [name, tail, line, message] of BAD) {
  test(`${name} is refused with file and line, and without quoting the source`, () => {
    try {
      readStream(CLEAN + tail, 'in.yaml');
    } catch (thrown) {
      assert.instance(thrown, Refusal);
      assert.match(thrown.message, message);
      assert.equal([thrown.diagnostics[0].file, thrown.diagnostics[0].line], ['in.yaml', line]);
      return assert.not.match(thrown.message, SECRET);
    }
    assert.unreachable();
  });
}

test('nesting up to the limit is read', () => {
  const nested = (depth) => `${'['.repeat(depth)}1${']'.repeat(depth)}`;
  assert.is(JSON.stringify(parseYaml(nested(LIMITS.nesting))), nested(LIMITS.nesting));
  assert.throws(() => parseYaml(nested(LIMITS.nesting + 1)), /nested deeper/);
});

test('a value of many megabytes is written', () => {
  const data = 'x'.repeat(8_000_000);
  assert.ok(writeStream([createResource({ ...json('a'), data })]) === `${A}data: "${data}"\n`);
});

test('rewriteFile keeps markers, mixed line ends, the byte order mark and a missing last newline', () => {
  const text = `\uFEFF---\r\n${A}...\r\n---\r\n${B.replaceAll('\n', '\r\n')}spec:\r\n  a: 1 # one`;
  const edit = ([, second]) => second.write(['spec', 'state'], { salt: '0123' });
  assert.is(rewriteFile(text, 'in.yaml', edit), `${text}\r\n  state:\r\n    salt: "0123"`);
  assert.is(
    rewriteFile(text, 'in.yaml', () => {}),
    text,
  );
});

test('a block scalar that comes to end a file gets its last newline', () => {
  assert.is(editYaml('a: 1', ['b'], 'x\ny\n'), 'a: 1\nb: |\n  x\n  y\n');
  assert.is(editYaml('a: |\n  x\nb: 1', ['b'], undefined), 'a: |\n  x\n');
});

test('editYaml edits a document that is no object', () => {
  const text = 'clusters:\n- cluster:\n    server: https://a # here\n  name: ""\n';
  assert.is(editYaml(text, ['clusters', 0, 'cluster', 'ca'], 'QQ=='), text.replace('here\n', 'here\n    ca: QQ==\n'));
  assert.is(editYaml('', ['a', 0], 1), 'a:\n- 1\n');
  assert.is(editYaml('# head\n{}\n', ['a'], 1), '# head\na: 1\n');
  assert.throws(() => editYaml(text, ['clusters', 'x'], 1), /clusters: this must be a map/);
});

test('parseYaml takes one document', () => {
  assert.is(parseYaml('# none\n'), undefined);
  assert.throws(() => parseYaml('a: 1\n---\nb: 2\n'), /input:3: a second YAML document/);
});

test('formatYaml quotes what any reader would retype, and folds nothing', () => {
  for (const text of ['on', 'y', 'No', '~', '', '0644', '0o7', '0X1F', '1e3', '1_0', '12:30', '2027-01-01', '=', '<<']) {
    assert.is(formatYaml([text]), `- "${text}"\n`);
  }
  const long = 'word '.repeat(100).trim();
  assert.is(formatYaml({ long, gone: undefined }), `long: ${long}\n`);
});

test('too many values are refused before they are parsed, however they are spelt', () => {
  for (const unit of ['\r\n', '\r', '- ', '[']) assert.throws(() => readStream(unit.repeat(4_000_001)), /limit of 4000000/);
});

test.run();
