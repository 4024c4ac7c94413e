// Reading and writing YAML, against upstream's manifests and against the parsers of kubectl and kpt.
import fc from 'fast-check';
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { parseAllDocuments } from 'yaml';
import { readResourceList, writeResourceList } from '../src/krm/resource-list.ts';
import { createResource } from '../src/krm/resource.ts';
import { readStream, rewriteFile, writeStream } from '../src/krm/stream.ts';

const UPSTREAM = '../shared/upstream';
const HEAD = 'apiVersion: v1\nkind: Thing\nmetadata:\n  name: a\n';
const files = readdirSync(UPSTREAM, { recursive: true, encoding: 'utf8' }).filter((name) => name.endsWith('.yaml'));
const documents = (text) => text.split(/^---\n/m).filter((document) => document.trim() !== '');

/** What Kubernetes makes of a manifest. No cluster is asked. */
function kubectlReads(text) {
  const args = ['patch', '--local', '--filename=-', '--type=merge', '--patch={}', '--output=json'];
  return JSON.parse(
    execFileSync('kubectl', args, { input: text, encoding: 'utf8', env: { ...process.env, KUBECONFIG: '/dev/null' } }),
  );
}

test('upstream has manifests to test with', () => assert.ok(files.length >= 40));

for (const file of files) {
  test(`${file} passes through unchanged, and an edit only adds its own line`, () => {
    const text = readFileSync(join(UPSTREAM, file), 'utf8').replace(/(?<!\n)$/, '\n');
    const resources = readStream(text, file);
    const expected = parseAllDocuments(text).map((document) => document.toJS());
    assert.equal(
      resources.map((resource) => resource.read()),
      expected.filter(Boolean),
    );
    assert.is(writeStream(resources), documents(text).join('---\n'));

    const list = writeResourceList(resources, []);
    assert.is(writeResourceList(readResourceList(list).items, []), list);

    const marked = rewriteFile(text, file, (all) => all.forEach((resource) => resource.write(['metadata', 'mark'], 'here')));
    assert.is(marked.match(/^ +mark: here\n/gm).length, resources.length);
    assert.is(marked.replace(/^ +mark: here\n/gm, ''), text);
  });
}

test('unquoted scalars mean what they mean to kubectl', () => {
  const numeric = fc.string({ unit: fc.constantFrom(...'00011789_.+-:eExXoObB'), minLength: 1, maxLength: 6 });
  const words = ['y', 'N', 'yes', 'yEs', 'Off', '~', 'Null', '2027-01-01', '2027-01-01T00:00:00Z', '12e45678', '='];
  const spellings = [...words, ...fc.sample(numeric, { seed: 1, numRuns: 5000 })].filter((text) => !/^-$|:$/.test(text));
  const text = `${HEAD}values:\n${spellings.map((spelling) => `- ${spelling}\n`).join('')}`;
  const [ours, theirs] = [readStream(text)[0].read(['values']), kubectlReads(text).values];
  assert.equal(
    spellings.filter((_, at) => ours[at] !== theirs[at]),
    [],
  );
});

test('kubectl reads any text that is written, in block and in flow, as that text', () => {
  const unit = fc.constantFrom(...'0178_.+-:eExobyn~=<#&*!|>\'"%@`,[]{}?\\ \t\n\n\r\x85\xa0\u2028\uFEFFя🔑');
  const texts = fc.sample(fc.string({ unit, maxLength: 6 }), { seed: 1, numRuns: 5000 });
  const [resource] = readStream(
    `${HEAD}flow: [first]\nliteral:\n${'- |\n  old\n'.repeat(texts.length)}folded:\n${'- >\n  old\n'.repeat(texts.length)}`,
  );
  for (const field of ['block', 'literal', 'folded']) resource.write([field], texts);
  resource.write(['flow'], ['first', ...texts]);
  resource.write(['keys'], Object.fromEntries(texts.map((text) => [text, 1])));
  const written = writeStream([resource]);
  assert.match(written, 'flow: [first, ');
  assert.equal(kubectlReads(written), resource.read());
});

test("kpt's ResourceList is read, and kpt saves the answer", () => {
  const folder = mkdtempSync(join(tmpdir(), 'certplan-krm-'));
  try {
    const thing = `${HEAD}base: &b\n  mode: 0644 # octal\nuse:\n  <<: *b\nargs: [\n  "a", # first\n  "b"\n]\n`;
    writeFileSync(join(folder, 'things.yaml'), `${thing}---\n${thing.replace('name: a', 'name: b')}`);
    const kpt = (args, input?) => execFileSync('kpt', ['fn', ...args], { input, encoding: 'utf8', stdio: 'pipe' });
    const { items } = readResourceList(kpt(['source', folder]));
    items[0].write(['base', 'mode'], 256);
    const added = ['c', 'd'].map((name) =>
      createResource({ apiVersion: 'v1', kind: 'Thing', metadata: { name } }, 'things.yaml'),
    );
    kpt(['sink', join(folder, 'out')], writeResourceList([...items, ...added], []));

    const saved = readFileSync(join(folder, 'out/things.yaml'), 'utf8');
    assert.equal(
      readStream(saved).map((resource) => [resource.name, resource.read(['base', 'mode']), resource.read(['use', 'mode'])]),
      [
        ['a', 256, 420],
        ['b', 420, 420],
        ['c', undefined, undefined],
        ['d', undefined, undefined],
      ],
    );
    assert.is(saved.match(/# octal/g).length, 2);
  } finally {
    rmSync(folder, { recursive: true });
  }
});

test.run();
