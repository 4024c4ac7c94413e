// Whatever is wrong with an input, the answer is a result or a refusal, and no message holds a key.
import { Decrypter, armor, generateIdentity, identityToRecipient } from 'age-encryption';
import fc from 'fast-check';
import { createDecipheriv } from 'node:crypto';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { tempFolder, writeFile } from '../e2e/support/folders.ts';
import { RECORD, readRecord } from './cli/out-record.ts';
import { parseDuration, parseTime } from './config/time.ts';
import { Refusal } from './diagnostics.ts';
import { ageRecipient, encryptPayload } from './krm/sops.ts';
import { readStream, writeStream } from './krm/stream.ts';
import { flagValues, setFlag } from './manifests/command-line.ts';
import { MISTAKES, forAll, outcomeOf, pathsIn, put } from './testing/fuzz.ts';
import { toYaml } from './testing/project.ts';
import { allScenes, messagesOn } from './testing/scenes.ts';

const scenes = await allScenes();
/** PEM, PEM in base64, a seed, and a map that was taken for text. */
const UNSAYABLE = /PRIVATE KEY-|LS0tLS1CRUdJTi|certplan-seed-v1|\[object Object/;

async function assertSurvives(scene, damage: (input) => void) {
  const input = JSON.parse(JSON.stringify({ layout: scene.project.document, objects: scene.objects }));
  damage(input);
  const messages = await messagesOn(scene, input.layout, input.objects);
  assert.not.match(messages, UNSAYABLE, messages);
  return messages;
}

/** A mistake goes in a field's place, or else the value of another field does. */
const edits = fc.array(
  fc.tuple(
    fc.noBias(fc.nat()),
    fc.oneof(
      { arbitrary: fc.constantFrom(...MISTAKES), weight: 3 },
      fc.nat().map((from) => ({ from })),
    ),
  ),
  { minLength: 1, maxLength: 3 },
);

function edit(root, changes, isWanted) {
  const paths = pathsIn(root).filter(isWanted);
  // A key that is made a name would be shown, as any name is.
  const sources = paths.filter((path) => !path.includes('data'));
  const valueAt = (at) => sources[at % sources.length].reduce((holder, step) => holder?.[step], root);
  for (const [at, value] of changes) put(root, paths[at % paths.length], value?.from === undefined ? value : valueAt(value.from));
}

const scene = fc.noBias(fc.nat(scenes.length - 1));

test('any field of a manifest may be wrong', () =>
  forAll(
    fc.tuple(scene, edits),
    ([index, changes]) =>
      assertSurvives(scenes[index], ({ objects }) =>
        edit(objects, changes, (path) => path.length > 1 && !path.includes('managedFields')),
      ),
    40,
  ));

test('any field of a layout may be wrong', () =>
  forAll(
    fc.tuple(scene, edits, fc.nat(4)),
    ([index, changes, die]) =>
      assertSurvives(scenes[index], ({ layout }) => edit(layout, changes, (path) => die === 0 || !path.includes('state'))),
    40,
  ));

const NO_TEXT = { toString: 1 };
for (const [field, value, said] of [
  ['volumeMounts.0.mountPath', null, 'must be given'],
  ['env.0.name', null, 'must be given'],
  ['ports.0.containerPort', NO_TEXT, 'must be a string'],
  ['clientConfig.service.port', NO_TEXT, 'must be a string'],
  ['spec.secretName', NO_TEXT, ''],
  ['certSANs', NO_TEXT, 'not a DNS name'],
]) {
  test(`${field} may be ${JSON.stringify(value)}`, async () => {
    const pathIn = ({ objects }) => pathsIn(objects).find((path) => path.join('.').endsWith(`.${field}`));
    const found = scenes.findLast(pathIn);
    assert.match(await assertSurvives(found, ({ objects }) => put(objects, pathIn(found), value)), said);
  });
}

const spliced = (text: string, units: string[]) =>
  fc
    .array(fc.tuple(fc.noBias(fc.nat(text.length)), fc.nat(6), fc.constantFrom('', ...units)), { minLength: 1, maxLength: 4 })
    .map((changes) => changes.reduce((held, [at, count, unit]) => held.slice(0, at) + unit + held.slice(at + count), text));

test('damaged YAML is refused without being quoted, or passes through with its meaning', () => {
  const text = `${toYaml(scenes.at(-1).objects.slice(0, 3))}---\napiVersion: v1\nkind: List\nitems:\n- &a {apiVersion: v1, kind: A, x: [1]}\n- <<: *a\n  y: |\n    z\n`;
  const units = [
    ...'\n\r\t\0 "\'[]{}&*!|>%#:,?\\\uFEFF',
    '- ',
    ': ',
    '\n---\n',
    '\n...\n',
    '<<: ',
    '&a ',
    '*a',
    '!!binary ',
    '{{',
  ];
  const valuesOf = (yaml) => readStream(yaml).map((resource) => resource.read());
  return forAll(
    spliced(text, units),
    async (damaged) => {
      const values = await outcomeOf(() => valuesOf(damaged));
      if (values instanceof Refusal) assert.not.match(values.message, UNSAYABLE);
      else assert.equal(valuesOf(writeStream(readStream(damaged))), values);
    },
    300,
  );
});

test('a flag in any shell script is set or left, and never half set', () =>
  forAll(
    spliced('cd /x && exec server --a=/old/a -b "two words" \\\n  --c $(DIR)/c; echo --a', [
      ...'"\'\\\n;&|$(){}#= -`',
      '--a',
      '--a=',
    ]),
    (script) => {
      const container = { command: ['sh', '-c', script] };
      if (setFlag(container, 'a', '/new')) assert.is(flagValues(container).get('a'), '/new');
      else assert.is(container.command[2], script);
    },
    300,
  ));

test('a duration or a time is a whole number of seconds, or nothing', () =>
  forAll(
    fc.oneof(spliced('1y8760h0m0.5s', [...'019.dhM -+e']), spliced('2030-01-31T00:00:00.5+01:00', [...'01239-:.TZ +'])),
    (text) => {
      for (const seconds of [parseDuration(text), parseTime(text)]) assert.ok(seconds === undefined || Number.isInteger(seconds));
      if (parseTime(text) !== undefined)
        assert.is(new Date(`${text.slice(0, 10)}T00:00:00Z`).toISOString().slice(0, 10), text.slice(0, 10));
    },
    300,
  ));

test('a damaged list of an output folder never names a file outside it', () => {
  const folder = tempFolder('out');
  const record = 'layout a/b\n0123456789abcdef x/caf%C3%A9.yaml\nplaintext-secret y.certplan-secret.yaml\n';
  return forAll(
    spliced(record, [...'/\\.% \n\r', '../', '%2e%2e/', '%00', '%5C', '<<<<<<< ']),
    async (text) => {
      writeFile(folder, RECORD, text);
      const listed = await outcomeOf(() => readRecord(folder, 'a/b'));
      for (const name of listed instanceof Refusal ? [] : listed.keys())
        assert.not.match(name, /^[/\\]|(^|[/\\])\.\.([/\\]|$)|\0/);
    },
    100,
  );
});

test('a damaged age recipient is none, and any data decrypts to itself', async () => {
  const identity = await generateIdentity();
  const name = await identityToRecipient(identity);
  const decrypter = new Decrypter();
  decrypter.addIdentity(identity);
  await forAll(
    fc.tuple(spliced(name, [...'qp1Q \n']), fc.dictionary(fc.string(), fc.string({ unit: 'grapheme', minLength: 1 }))),
    async ([damaged, data]) => {
      assert.is((await ageRecipient(damaged)) !== undefined, damaged === name);
      const encrypted = await encryptPayload({ data }, [await ageRecipient(name)], '2030-01-01T00:00:00Z');
      const key = await decrypter.decrypt(armor.decode(encrypted.sops.age[0].enc));
      for (const [field, value] of Object.entries(data)) {
        const [bytes, iv, tag] = /data:(.*),iv:(.*),tag:(.*),/
          .exec(encrypted.data[field])
          .slice(1)
          .map((part) => Buffer.from(part, 'base64'));
        const cipher = createDecipheriv('aes-256-gcm', key, iv)
          .setAAD(Buffer.from(`data:${field}:`))
          .setAuthTag(tag);
        assert.is(Buffer.concat([cipher.update(bytes), cipher.final()]).toString(), value);
      }
    },
    10,
  );
});

test.run();
