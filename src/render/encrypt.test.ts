import { Decrypter, armor, generateIdentity, identityToRecipient } from 'age-encryption';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { Project, assertRefused, find, ofKind, secret } from '../testing/project.ts';
import { smallApp, smallSpec } from '../testing/small-app.ts';

const identities = [await generateIdentity(), await generateIdentity()];
const [first, second] = await Promise.all(identities.map(identityToRecipient));

const encrypting = (...age) => Project.create({ ...smallSpec, encryption: { sops: { age } } });
const ivs = (text) => text.match(/iv:[^,]+/g);

function dataKey(object, identity) {
  const decrypter = new Decrypter();
  decrypter.addIdentity(identity);
  return Promise.any(object.sops.age.map(({ enc }) => decrypter.decrypt(armor.decode(enc)))).then((key) =>
    Buffer.from(key).toString('hex'),
  );
}

test('every value is encrypted, under a key for each Secret and an IV for each value', async () => {
  const { text, objects, messages } = await (await encrypting(first)).render(smallApp);
  const secrets = ofKind(objects, 'Secret');
  assert.is(secrets.length, 2);
  for (const { data } of secrets) for (const value of Object.values(data)) assert.match(value, /^ENC\[AES256_GCM,/);
  assert.is(new Set(ivs(text)).size, ivs(text).length);
  assert.is.not(await dataKey(secrets[0], identities[0]), await dataKey(secrets[1], identities[0]));
  assert.match(messages, 'encrypted anew on each render unless they are saved');
});

test('its output is a fixed point on a later day, and whatever the order of the recipients', async () => {
  const project = await encrypting(first, second);
  const { text } = await project.render(smallApp);
  project.now += 86_400;
  project.spec.encryption.sops.age = [second, first, first];
  assert.fixture((await project.render(text)).text, text);
});

test('changed content gets a new key and new IVs, and leaves the other Secret alone', async () => {
  const project = await encrypting(first);
  const before = await project.render(smallApp);
  project.spec.components.api.hosts = ['api.example.com'];
  const after = await project.render(before.text);
  const [old, fresh] = [before, after].map(({ objects }) => find(objects, 'Secret', 'api-cert'));
  assert.is.not(await dataKey(old, identities[0]), await dataKey(fresh, identities[0]));
  assert.not(ivs(JSON.stringify(fresh)).some((iv) => before.text.includes(iv)));
  assert.equal(find(after.objects, 'Secret', 'worker-client-cert'), find(before.objects, 'Secret', 'worker-client-cert'));
});

test('a removed recipient holds no key to the next version', async () => {
  const project = await encrypting(first, second);
  const before = await project.render(smallApp);
  project.spec.encryption.sops.age = [first];
  const [old, fresh] = [before, await project.render(before.text)].map(({ objects }) => find(objects, 'Secret', 'api-cert'));
  assert.is.not(await dataKey(old, identities[1]), await dataKey(fresh, identities[0]));
  assert.is(await dataKey(fresh, identities[1]).catch(() => 'locked'), 'locked');
});

const edits = {
  'a value': (object) => (object.data['tls.key'] = object.data['tls.crt']),
  'an added value': (object) => (object.stringData = { extra: 'text' }),
  'a removed value': (object) => delete object.data['tls.key'],
  'the type': (object) => (object.type = 'Opaque'),
  'a recipient': (object) => (object.sops.age[0].recipient = second),
};
for (const [name, edit] of Object.entries(edits)) {
  test(`an edit after encryption is refused: ${name}`, async () => {
    const project = await encrypting(first);
    const { objects } = await project.render(smallApp);
    edit(find(objects, 'Secret', 'api-cert'));
    await assertRefused(() => project.render(objects), 'Secret apps/api-cert', 'was edited after certplan encrypted it');
  });
}

test("another Secret's ciphertext and mark are not kept", async () => {
  const project = await encrypting(first);
  const { objects } = await project.render(smallApp);
  const { data, sops, metadata } = find(objects, 'Secret', 'worker-client-cert');
  Object.assign(find(objects, 'Secret', 'api-cert'), { data, sops, metadata: { ...metadata, name: 'api-cert' } });
  assert.not.equal(find((await project.render(objects)).objects, 'Secret', 'api-cert').data, data);
});

test('a bad recipient is refused by its position, and never repeated', async () => {
  const typo = first.slice(0, -1) + (first.endsWith('q') ? 'p' : 'q');
  for (const bad of [typo, 'age1', 'ssh-ed25519 AAAA', identities[0]]) {
    const project = await encrypting(second, bad);
    await assertRefused(() => project.render(smallApp), 'spec.encryption.sops.age[1]', /^(?![^]*(AGE-SECRET-KEY-1|age1\w))/);
    project.spec.secrets = 'none';
    await assertRefused(() => project.render(smallApp), 'spec.encryption.sops.age[1]');
  }
});

test("the user's own plaintext Secret is left as it is, with a warning", async () => {
  const own = secret('apps', 'own', { password: 'text' });
  const { objects, messages } = await (await encrypting(first)).render([...smallApp, own]);
  assert.equal(find(objects, 'Secret', 'own'), own);
  assert.match(messages, /warning: .*Secret apps\/own.*is plaintext/);
});

test('turning encryption off is warned of', async () => {
  const project = await encrypting(first);
  const { text } = await project.render(smallApp);
  delete project.spec.encryption;
  assert.match((await project.render(text)).messages, /warning: .*replaced by plaintext/);
});

test.run();
