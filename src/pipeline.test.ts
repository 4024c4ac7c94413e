// Properties of a whole render. The `yaml` package, which shares no code with the product, writes the input and judges the output.
import fc from 'fast-check';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { Document, Pair, Scalar, isMap, isScalar, parseAllDocuments, visit } from 'yaml';
import { forAll } from './testing/fuzz.ts';
import { Project, ofKind, parseObjects } from './testing/project.ts';
import { sample } from './testing/sample.ts';
import { asLive } from './testing/scenes.ts';
import { smallApp, smallSpec } from './testing/small-app.ts';

const karmada = await Project.create({ profile: 'karmada', layout: 'split' });
const plane = parseObjects(`${sample('host')}---\n${sample('karmada-api')}`);
const SCENES = [
  { project: karmada, objects: plane },
  { project: await Project.create(smallSpec), objects: smallApp },
];

const text = fc.oneof(
  fc.constantFrom('yes', '0644', '1e3', '~', '', 'a: b', '# c', '{{ x }}', '*a', '日本語 🔑', 'one\ntwo\n', 'kept\n\n', '---'),
  fc.stringMatching(/^[a-z][ -~]{0,10}[a-z]$/),
);
const settings = fc.dictionary(
  fc.constantFrom('a', 'b', 'ключ', 'two words'),
  fc.oneof(text, fc.array(text), fc.nat(), fc.constant(null)),
);
const unrelated = (data, index) => ({ apiVersion: 'example.com/v1', kind: 'Other', metadata: { name: `other${index}` }, data });

/** Fields of the user's, beside those that a render changes. */
function decorated(object, [note, value]) {
  const copy = structuredClone(object);
  const template = copy.spec?.template;
  if (!template) return copy;
  template.metadata.annotations = { ...template.metadata.annotations, note };
  template.spec.containers[0].env = [{ name: 'NOTE', value }, ...(template.spec.containers[0].env ?? [])];
  return copy;
}

/** One object in a random spelling. Comments stand above the fields of its top three levels, which no render moves or removes. */
function spell(object, below, comment) {
  if (below(8) === 0) return `${JSON.stringify(object, null, '\t')}\n`;
  const document = new Document(object, { version: '1.1', aliasDuplicateObjects: false });
  const seen = new Map();
  visit(document, {
    Collection(_, node, ancestors) {
      const value = JSON.stringify(node);
      if (seen.has(value) && node.items.length > 0 && below(3) > 0) {
        const alias = document.createAlias(seen.get(value));
        if (!isMap(node) || below(2)) return alias;
        const key = Object.assign(new Scalar('MERGE'), { type: 'PLAIN' });
        node.items = [new Pair(key, alias)];
        return visit.SKIP;
      }
      seen.set(value, node);
      node.flow = node.items.length === 0 || (ancestors.length > 1 && below(5) === 0);
      if (!isMap(node) || ancestors.length > 5 || [...ancestors, node].some(({ flow }) => flow)) return;
      for (const { key } of node.items) if (below(5) === 0) key.commentBefore = comment();
    },
    Pair(_, { value }) {
      if (isScalar(value) && typeof value.value === 'string' && below(4) === 0)
        value.type = ['QUOTE_SINGLE', 'QUOTE_DOUBLE', 'BLOCK_LITERAL'][below(3)];
    },
  });
  const options = { directives: false, indent: 2 + below(3), indentSeq: below(2) === 0, lineWidth: 0 };
  return document.toString(options).replace(/\bMERGE\b/g, () => (below(2) ? '<<' : '!!merge <<'));
}

const valuesOf = (yaml) =>
  parseAllDocuments(yaml, { version: '1.1' }).flatMap((document) => document.toJS({ maxAliasCount: -1 }) ?? []);

test('in any spelling a render gives the same objects, keeps what it does not change, and is a fixed point', () =>
  forAll(
    fc.record({
      scene: fc.nat(3).map((pick) => Math.min(pick, 1)),
      notes: fc.tuple(text, text),
      others: fc.array(fc.tuple(fc.nat(), settings), { maxLength: 3 }),
      throws: fc.noShrink(fc.infiniteStream(fc.noBias(fc.nat()))),
    }),
    async ({ scene, notes, others, throws }) => {
      const { project, objects: own } = SCENES[scene];
      const below = (count) => throws.next().value % count;
      const objects = own.map((object) => decorated(object, notes));
      for (const [index, [at, data]] of others.entries()) objects.splice(at % objects.length, 0, unrelated(data, index));
      let comments = 0;
      const documents = objects.map((object) => spell(object, below, () => ` comment ${comments++};`));
      const input = documents.map((each) => ['---\n', '---\n---\n', '...\n---\n'][below(3)] + each).join('');

      const output = (await project.settle(below(3) ? input : `\uFEFF${input.replaceAll('\n', '\r\n')}`)).text;
      const expected = valuesOf((await project.render(objects.map((object) => JSON.stringify(object)).join('\n'))).text);
      assert.equal(valuesOf(output), expected);
      assert.equal(output.match(/# comment \d+;/g), input.match(/# comment \d+;/g));
      const unchanged = new Set(expected.map((object) => JSON.stringify(object)));
      for (const [index, document] of documents.entries()) {
        if (!document.startsWith('{') && unchanged.has(JSON.stringify(objects[index])))
          assert.ok(output.includes(document), document);
      }
    },
    20,
  ));

test("a live dump gets the same Secrets and templates, and its controllers' objects stay as they are", async () => {
  const dump = asLive(plane);
  const [clean, live] = [await karmada.render(plane), await karmada.settle(dump)].map(({ objects }) => objects);
  const wiring = (objects) => ofKind(objects, 'Secret', 'Deployment', 'StatefulSet').map(({ data, spec }) => data ?? spec);
  assert.equal(wiring(live), wiring(clean));
  assert.equal(ofKind(live, 'ReplicaSet', 'Pod'), ofKind(dump, 'ReplicaSet', 'Pod'));
});

test('so it is for a component that is found by its container', async () => {
  const project = await Project.create(smallSpec);
  const dump = asLive(
    smallApp.map((object) => ({ ...object, metadata: { ...object.metadata, name: `shop-${object.metadata.name}` } })),
  );
  assert.equal(ofKind((await project.settle(dump)).objects, 'ReplicaSet', 'Pod'), ofKind(dump, 'ReplicaSet', 'Pod'));
});

test.run();
