// Random documents in random styles take random edits. The `yaml` package, which shares no code with the product, judges.
import fc from 'fast-check';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { parse, parseAllDocuments } from 'yaml';
import { Refusal } from '../diagnostics.ts';
import { diff } from './diff.ts';
import { Document, ROOT } from './document.ts';
import { readResourceList, writeResourceList } from './resource-list.ts';
import { Source } from './source.ts';
import { editYaml, formatYaml, parseYaml, readStream, rewriteFile, writeStream } from './stream.ts';
import { applySplices } from './text.ts';
import { forAll } from '../testing/fuzz.ts';

const ORACLE = {
  version: '1.1',
  maxAliasCount: -1,
  logLevel: 'error',
  customTags: (tags) => tags.filter(isKubernetesTag),
} as const;
const isKubernetesTag = ({ tag }) => !tag.endsWith('timestamp');

const KEYS = ['a', 'b', 'c', 'name', 'args', 'x.io/k', 'two words', 'ключ', 'constructor'];
const STRINGS = [
  ...[
    'web',
    'db',
    '--a=1',
    '--a=2',
    '--b=x',
    '--c',
    'on',
    'yes',
    '0644',
    '1e3',
    '2027-01-01',
    '',
    ' lead',
    'trail ',
    'a: b',
    'a #b',
  ],
  ...['it\'s "q"', '{{ x }}', '[x], y', '日本語 🔑', '*star', '- dash', '---', '<<', '~', 'tab\there', 'one\ntwo', 'one\ntwo\n'],
  ...[
    'keep\n\n',
    '\nlead\n',
    '  in\nout\n',
    'a\n\n# no comment\n',
    'a\n  \n',
    '\n',
    'cr\r\n',
    'a\u2028b',
    '\x7f\x1b',
    'k'.repeat(1100),
  ],
];
const SPELLINGS = [
  '0644',
  '0x1F',
  '1_000',
  '1.0',
  '-3',
  'yes',
  'Off',
  'true',
  '~',
  'null',
  '2027-01-01',
  '!!str 12',
  'web',
  '--a=1',
];

function dice(seed) {
  const [throws] = fc.sample(fc.infiniteStream(fc.noBias(fc.nat())), { seed, numRuns: 1 });
  const below = (count) => throws.next().value % count;
  return { below, pick: (list) => list[below(list.length)], oneIn: (count) => below(count) === 0 };
}

/** Writes the fields of a resource by itself, so that they take forms that no dumper prints. */
function randomText({ below, pick, oneIn }, { anchors: useAnchors = true } = {}) {
  const anchors = new Map();
  let comments = 0;
  const pad = (column) => ' '.repeat(column);
  const comment = () => (oneIn(4) ? ` # c${comments++}` : '');
  const gap = (column) => pick(['', '', '', '', '', '\n', `${pad(column)}# c${comments++}\n`, `# c${comments++}\n\n`]);
  const keys = () => [...new Set(Array.from({ length: 1 + below(4) }, () => pick(KEYS)))];
  const alias = (kind) => {
    const names = [...anchors].filter(([, held]) => held && (!kind || held === kind)).map(([name]) => `*${name}`);
    return names.length > 0 ? pick(names) : undefined;
  };
  const anchored = (kind, write) => {
    if (!useAnchors || !oneIn(4)) return write('');
    const name = pick(['p', 'q', 'r']);
    anchors.set(name, undefined);
    const text = write(`&${name} `);
    anchors.set(name, anchors.get(name) ?? kind);
    return text;
  };
  const merge = () => {
    const source = oneIn(3) && alias('map');
    return source ? [`${pick(['<<', '!!merge <<'])}: ${oneIn(3) ? `[${source}, ${alias('map')}]` : source}`] : [];
  };

  function flow(column, depth) {
    const used = oneIn(5) && alias();
    if (used) return used;
    if (depth <= 0 || oneIn(2)) {
      const forms = [
        pick(SPELLINGS),
        pick(SPELLINGS),
        JSON.stringify(pick(STRINGS.slice(0, -3))),
        "'it''s'",
        `"two\n${pad(column + 1)}lines"`,
      ];
      return anchored('scalar', (anchor) => anchor + pick(forms));
    }
    const isMap = oneIn(2);
    return anchored(isMap ? 'map' : 'list', (anchor) => {
      const merged = isMap ? merge() : [];
      const pair = (key) => (oneIn(12) ? key : oneIn(8) ? `"${key}":"v"` : `${key}: ${flow(column, depth - 1)}`);
      const item = () => (oneIn(15) ? 'a: b' : flow(column, depth - 1));
      const entries = oneIn(6) ? [] : [...merged, ...keys().map(isMap ? pair : item)];
      const [open, close] = isMap ? '{}' : '[]';
      if (!oneIn(3)) return anchor + open + pick(['', ' ']) + entries.join(pick([', ', ', ', ' , '])) + pick(['', ' ']) + close;
      const lines = entries.map(
        (entry, at) => `${pad(column + 2)}${entry}${at < entries.length - 1 || oneIn(2) ? ',' : ''}${comment()}\n`,
      );
      return `${anchor}${open}\n${lines.join('')}${pad(column + 1)}${close}`;
    });
  }

  /** What follows a colon or dash, through the end of its last line. */
  function value(column, depth, inList) {
    const inner = column + pick([2, 2, 4, 1]);
    const form = below(depth > 0 ? 11 : 5);
    if (form === 0) return `${comment()}\n`;
    if (form === 1) {
      const body = pick([['one'], ['one', '', 'two'], ['one', '  # in', 'two', '']]).map(
        (line) => `${line && pad(inner)}${line}\n`,
      );
      return anchored(
        'scalar',
        (anchor) => ` ${anchor}${pick(['|', '|-', '|+', '>', '>-', `|${inner - column}`])}${comment()}\n${body.join('')}`,
      );
    }
    if (form < 5) {
      const lead = oneIn(10) ? `${comment()}\n${pad(inner)}` : ' ';
      return `${lead}${flow(inner, depth)}${comment()}\n${oneIn(10) ? `${pad(inner + 3)}# c${comments++}\n` : ''}`;
    }
    const isMap = form < 9;
    return anchored(isMap ? 'map' : 'list', (anchor) => {
      const write = isMap ? map : list;
      if (inList && !anchor && !oneIn(5)) return write(column + 2, depth - 1).slice(column + 1);
      return `${anchor && ` ${anchor.trim()}`}${comment()}\n${write(!isMap && !inList && oneIn(2) ? column : inner, depth - 1)}`;
    });
  }

  function map(column, depth) {
    const merged = merge().map((entry) => `${pad(column)}${entry}\n`);
    const key = (name) => (oneIn(20) ? `? ${name}\n${pad(column)}` : pick([name, name, name, `"${name}"`, `${name} `]));
    return [...merged, ...keys().map((name) => `${pad(column)}${key(name)}:${value(column, depth, false)}${gap(column)}`)].join(
      '',
    );
  }

  function list(column, depth) {
    return keys()
      .map(() => `${pad(column)}-${value(column, depth, true)}${gap(column)}`)
      .join('');
  }

  return `${gap(0)}apiVersion: v1\nkind: Thing\nspec:\n${map(2, 3)}other:${value(0, 2, false)}`;
}

function randomValue(die, depth = 2) {
  const form = die.below(depth > 0 ? 6 : 4);
  if (form < 3) return die.pick(STRINGS);
  if (form === 3) return die.pick([0, 420, -1.5, 1e21, true, false, null]);
  const items = Array.from({ length: die.below(4) }, () => randomValue(die, depth - 1));
  return form === 4 ? items : Object.fromEntries(items.map((item) => [die.pick([...KEYS, 'on', '<<', 'a: b']), item]));
}

/** Changes a value in place, somewhere under `spec`. */
function mutate(die, whole, { onlyAdd = false } = {}) {
  const holders = [];
  const collect = (value) => value && typeof value === 'object' && holders.push(value) && Object.values(value).forEach(collect);
  collect(whole.spec);
  const holder = die.pick(holders);
  const keys = Object.keys(holder);
  const action = onlyAdd || keys.length === 0 ? 0 : die.below(4);
  if (action === 1) holder[die.pick(keys)] = randomValue(die);
  else if (!Array.isArray(holder)) {
    if (action === 0) holder[`new${keys.length}`] = randomValue(die);
    else delete holder[die.pick(keys)];
  } else if (action === 0)
    holder.splice(die.below(keys.length + 1), 0, onlyAdd ? { name: `new${keys.length}` } : randomValue(die));
  else if (action === 2) holder.splice(die.below(keys.length), 1);
  else holder.push(holder.shift());
}

const unshared = (value) => JSON.parse(JSON.stringify(value));
const judge = (text) => unshared(parse(text, ORACLE));
const edited = (die, value, options?) => {
  const wanted = unshared(value);
  for (let edits = 1 + die.below(5); edits > 0; edits--) mutate(die, wanted, options);
  return wanted;
};
const sorted = (value) =>
  JSON.stringify(value, (_, held) =>
    held && typeof held === 'object' && !Array.isArray(held)
      ? Object.fromEntries(Object.entries(held).sort(([a], [b]) => (a < b ? -1 : 1)))
      : held,
  );
const same = (actual, expected) => assert.is(sorted(actual), sorted(expected));

function property(name, check) {
  test(name, () =>
    forAll(
      fc.noBias(fc.integer()),
      (seed) => {
        const shown = [];
        try {
          check(dice(seed), (text) => (shown.push(text), text));
        } catch (thrown) {
          throw new Error(`${shown.join('\n=====\n')}\n${thrown.message}\n${thrown.expects}\n${thrown.actual}`, {
            cause: thrown,
          });
        }
      },
      150,
    ),
  );
}

property('a document reads as the oracle reads it, and passes through unchanged', (die, show) => {
  const text = show(randomText(die));
  const resources = readStream(text);
  same(resources[0].read(), judge(text));
  assert.is(writeStream(resources), text);
});

property('the splices alone give the wanted value, so other uses of an anchor keep theirs', (die, show) => {
  const text = show(randomText(die));
  const wanted = edited(die, judge(text));
  const document = new Document(new Source(text));
  const result = show(applySplices(text, diff(document, ROOT, document.value(ROOT), wanted)));
  same(judge(result), wanted);
  same(parseYaml(result), wanted);
  assert.is(
    rewriteFile(result, 'a.yaml', ([resource]) => resource.write([], wanted)),
    result,
  );
});

property('additions keep every comment and spelling, and the text of other fields', (die, show) => {
  const text = show(randomText(die, { anchors: false }));
  const [resource] = readStream(text);
  resource.write(['spec'], edited(die, resource.read(), { onlyAdd: true }).spec);
  const result = show(writeStream([resource]));
  const marks = (within) => within.match(/# c\d+|0644|0x1F|1_000|Off|'it''s'|[|>][-+\d]/g) ?? [];
  const left = marks(result);
  for (const mark of marks(text)) assert.ok(left.splice(0, left.indexOf(mark) + 1).length, `lost ${mark}`);
  assert.ok(result.startsWith(text.slice(0, text.indexOf('spec:'))));
  assert.ok(result.endsWith(text.slice(text.indexOf('\nother:'))));
});

property('edits give the same value through a ResourceList, a List and a file with CRLF', (die, show) => {
  const texts = [randomText(die), randomText(die)];
  const wanted = texts.map((text) => edited(die, judge(text)));
  const edit = (resources) => (resources.forEach((resource, at) => resource.write(['spec'], wanted[at].spec)), resources);
  const judgeAll = (stream) => parseAllDocuments(stream, ORACLE).map((document) => unshared(document.toJS(ORACLE)));
  const stream = show(texts.join('---\n'));
  const list = show(writeResourceList(readStream(stream), []));
  assert.is(writeResourceList(readResourceList(list).items, []), list);
  same(judge(show(writeResourceList(edit(readResourceList(list).items), []))).items, wanted);
  same(judgeAll(show(writeStream(edit(readStream(list))))), wanted);
  same(judge(show(rewriteFile(list, 'a.yaml', edit))).items, wanted);
  const windows = (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`;
  assert.is(rewriteFile(windows(stream), 'a.yaml', edit), windows(rewriteFile(stream, 'a.yaml', edit)));
});

property('damaged text is refused with a line, or else read and edited like any other', (die, show) => {
  let text = randomText(die);
  for (let faults = 1 + die.below(2); faults > 0; faults--) {
    const at = die.below(text.length);
    const junk = die.pick([
      '',
      '',
      '\n',
      ' ',
      '\t',
      '\r',
      '---\n',
      '? ',
      ': ',
      '- ',
      '{{',
      '!',
      '!!map ',
      '&z ',
      ...'#"\'[]{},|',
    ]);
    text = die.oneIn(10) ? text.slice(0, at) : text.slice(0, at) + junk + text.slice(at + die.below(4));
  }
  let resources;
  try {
    resources = readStream(show(text), 'a.yaml');
  } catch (thrown) {
    if (!(thrown instanceof Refusal)) throw thrown;
    return assert.ok(thrown.diagnostics[0].line >= 1);
  }
  if (typeof resources[0]?.read(['spec']) !== 'object') return;
  resources[0].write(['spec'], edited(die, resources[0].read()).spec);
  const values = (all) => all.map((resource) => resource.read());
  same(values(readStream(show(writeStream(resources)))), values(resources));
  same(values(readResourceList(show(writeResourceList(resources, []))).items), values(resources));
});

property('edited JSON is still JSON', (die, show) => {
  const old = { spec: { a: randomValue(die, 3), b: randomValue(die, 3) } };
  const text = show(JSON.stringify(old, null, die.pick(['', '\t', '  '])));
  const wanted = edited(die, old);
  same(JSON.parse(show(editYaml(text, ['spec'], wanted.spec))), wanted);
});

test('any text stays that text, as a key and as a value', async () => {
  const tricky = fc.string({ unit: fc.constantFrom(...'01789_.+-:eExXoObByn~=<#&*!|>\'"%@`,[]{}? \t\n\r\x85\u2028\uFEFF') });
  await forAll(
    fc.oneof(tricky, fc.string({ unit: 'binary' })),
    (text) => {
      const value = { [`${text}`]: [text], z: text };
      same(parseYaml(formatYaml(value)), value);
      // The oracle's YAML 1.1 takes `e0` for a number, which no specification does.
      if (text !== '<<' && !/^[-+]?e[-+]?\d+$/i.test(text)) same(parse(formatYaml(value), { version: '1.1' }), value);
      same(parse(formatYaml(value)), value);
    },
    750,
  );
});

test.run();
