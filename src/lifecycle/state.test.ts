import fc from 'fast-check';
import { X509Certificate } from 'node:crypto';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { Refusal } from '../diagnostics.ts';
import { newSeed } from '../pki/keyring.ts';
import { Project, assertRefused, secretFile } from '../testing/project.ts';
import { forAll, pathsIn } from '../testing/fuzz.ts';

const component = (authority) => ({ credentials: { server: { usage: 'server', authority } } });
const create = () => Project.create({ authorities: { main: {} }, components: { api: component('main') } });
const caOf = async (project, secret = 'api-cert') => secretFile((await project.render()).objects, secret, 'ca.crt');

test('no state, no seed and another seed are refused', async () => {
  await assertRefused(() => new Project({ profile: 'karmada' }).render(), 'spec.state: is missing', 'certplan init');
  const project = await create();
  const { seed } = project.spec.state;
  project.keyring.seeds = [];
  await assertRefused(() => project.render(), `needs seed ${seed}`, 'has no seed', 'certplan seed add', '--new-keys');
  project.keyring.seeds = [newSeed()];
  await assertRefused(() => project.render(), `needs seed ${seed}`, `has only ${project.keyring.seeds[0].id}`);
  await assertRefused(() => project.init(), `needs seed ${seed}`);
});

for (const field of ['name', 'namespace']) {
  test(`a layout with another ${field} renders only after init has been told what to do`, async () => {
    const project = await create();
    const ca = await caOf(project);
    project.document.metadata[field] = 'other';
    await assertRefused(() => project.render(), 'belongs to layout apps/test', '--keep-keys', '--new-keys');
    await assertRefused(() => project.init(), '--keep-keys');
    await project.init('keep');
    assert.is(await caOf(project), ca);
    await project.init('new');
    assert.is.not(await caOf(project), ca);
  });
}

test('init again changes nothing', async () => {
  const project = await create();
  const { state } = structuredClone(project.spec);
  project.now += 1e6;
  await project.init();
  assert.equal(project.spec.state, state);
  assert.is(project.keyring.seeds.length, 1);
});

test('--keep-keys mends a damaged check, but never accepts other keys', async () => {
  const project = await create();
  const ca = await caOf(project);
  project.spec.state.check = 'c00';
  await assertRefused(() => project.render(), 'does not match its check', '--keep-keys');
  await project.init('keep');
  assert.is(await caOf(project), ca);
  project.spec.state.salt += '0';
  await assertRefused(() => project.init('keep'), 'no longer gives the recorded key of main');
  delete project.spec.state;
  await assertRefused(() => project.init('keep'), 'no keys to keep');
});

test('an authority is added, renamed, removed and brought back with every key kept', async () => {
  const project = await create();
  const main = await caOf(project);
  Object.assign(project.spec, { authorities: { main: {}, db: {} }, components: { api: component('main'), db: component('db') } });
  await assertRefused(() => project.render(), 'has no key for db', '--keep-keys');
  await project.init();
  const db = await caOf(project, 'db-cert');

  Object.assign(project.spec, { authorities: { root: {}, db: {} }, components: { api: component('root'), db: component('db') } });
  await assertRefused(() => project.init(), 'records main', '--keep-keys');
  await project.init('keep');
  assert.equal([await caOf(project), await caOf(project, 'db-cert')], [main, db]);

  const both = structuredClone(project.spec);
  Object.assign(project.spec, { authorities: { root: {} }, components: { api: component('root') } });
  await project.init('keep');
  Object.assign(project.spec, { authorities: both.authorities, components: both.components });
  await project.init();
  assert.equal([await caOf(project), await caOf(project, 'db-cert')], [main, db]);
});

test('`keys` changes leaves at once, and no authority', async () => {
  const project = await create();
  const before = await project.render();
  project.spec.keys = { algorithm: 'ECDSA-P384' };
  const after = await project.render();
  assert.is(secretFile(after.objects, 'api-cert', 'ca.crt'), secretFile(before.objects, 'api-cert', 'ca.crt'));
  assert.is.not(secretFile(after.objects, 'api-cert', 'tls.key'), secretFile(before.objects, 'api-cert', 'tls.key'));
  assert.match(after.messages, 'certplan rotate');
});

test('no damage to the state yields another CA, with or without --keep-keys', async () => {
  const original = await create();
  const keyOf = async (project) => new X509Certificate(await caOf(project)).publicKey.export({ type: 'spki', format: 'pem' });
  const key = await keyOf(original);
  const damage = fc.oneof(
    fc.constantFrom(undefined, null, 2, 0, 'RSA-2048', '2029-01-01T00:00:00Z', '2029-99-99T00:00:00Z', {}, [], true),
    fc.jsonValue({ maxDepth: 1 }),
  );
  await forAll(
    fc.tuple(fc.constantFrom(...pathsIn(original.spec.state)), damage),
    async ([path, value]) => {
      const project = Object.assign(new Project(original.spec), { keyring: original.keyring });
      path.slice(0, -1).reduce((parent, step) => parent[step], project.spec.state)[path.at(-1)] = value;
      project.save(project.spec.state);
      for (const step of [() => undefined, () => project.init('keep')]) {
        try {
          await step();
          assert.is(await keyOf(project), key);
        } catch (thrown) {
          if (!(thrown instanceof Refusal)) throw thrown;
        }
      }
    },
    150,
  );
});

test.run();
