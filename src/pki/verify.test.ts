import { test } from 'uvu';
import * as assert from 'uvu/assert';
import * as der from './der.ts';
import { CA, make, read } from './openssl.fixture.ts';
import { parseCertificate } from './parse-certificate.ts';
import { readCertificates, readPrivateKey } from './read.ts';
import { sign } from './sign.ts';
import { coversName, findChain, isIssuedBy, violatedConstraint } from './verify.ts';

const made = (name, recipe) => readCertificates(make(name, recipe))[0];
const chainOf = (...parts) => findChain(...parts)?.map(({ subject }) => subject.commonName);
const root = made('root', { extensions: CA });
const middle = made('middle', { issuer: 'root', extensions: ['basicConstraints=CA:true,pathlen:0'] });
const leaf = made('leaf', { issuer: 'middle' });

test('builds a chain through intermediates, past a CA of the same name and another key', () => {
  const impostor = made('impostor', { subject: '/CN=root', extensions: CA });
  assert.equal(chainOf(leaf, [impostor, root, middle], [impostor, root]), ['leaf', 'middle', 'root']);
  assert.equal([isIssuedBy(middle, root), isIssuedBy(middle, impostor), isIssuedBy(leaf, root)], [true, false, false]);
  assert.is(chainOf(leaf, [middle, root], [impostor]), undefined);
  assert.is(chainOf(leaf, [], [root]), undefined);
});

test('whatever is among the roots is trusted', () => {
  assert.equal(chainOf(leaf, [], [leaf]), ['leaf']);
  assert.equal(chainOf(leaf, [], [middle]), ['leaf', 'middle']);
});

for (const [fault, issuer, extensions] of [
  ['has no CA flag', 'root', ['basicConstraints=CA:false']],
  ['may not sign certificates', 'root', ['basicConstraints=CA:true', 'keyUsage=digitalSignature']],
  ['is too deep', 'middle', CA],
  ['has an unknown critical extension', 'root', [...CA, '1.2.3.4=critical,DER:0500']],
]) {
  test(`no chain passes an issuer that ${fault}`, () => {
    const parent = made('parent', { issuer, extensions });
    const child = made('child', { issuer: 'parent' });
    assert.ok(isIssuedBy(child, parent));
    assert.is(chainOf(child, [parent, middle], [root]), undefined);
  });
}

test('a version 1 root is a CA', () => {
  // Newer openssl programs write only version 3, so this takes the version and extensions out of one.
  const [signed, algorithm] = der.itemsOf(der.decode(root.der));
  const bare = der.sequence(...der.itemsOf(signed).slice(1, 7));
  const signature = sign(readPrivateKey(read('root.key')), der.encode(bare));
  const old = parseCertificate(der.encode(der.sequence(bare, algorithm, der.bits(signature))));
  assert.equal(chainOf(leaf, [middle], [old]), ['leaf', 'middle', 'root']);
});

for (const [key, options, accepted] of [
  ['rsa:2048', '-sha512', true],
  ['rsa:2048', '-sha384 -sigopt rsa_padding_mode:pss -sigopt rsa_pss_saltlen:digest', true],
  ['ed25519', '', true],
  ['rsa:2048', '-sha1', false],
]) {
  test(`a signature by ${key} ${options} is ${accepted ? 'accepted' : 'rejected'}`, () => {
    const signer = made('signer', { key, extensions: CA });
    assert.is(isIssuedBy(made('signed', { issuer: 'signer', options }), signer), accepted);
  });
}

test("names match by Go's rules", () => {
  const named = made('common.name', {
    extensions: ['subjectAltName=DNS:Api.Prod,DNS:*.etcd.prod,DNS:10.0.0.2,IP:10.0.0.1,IP:fd00::1'],
  });
  for (const host of ['api.prod', 'API.prod.', 'a.etcd.prod', '10.0.0.1', '::ffff:10.0.0.1', 'FD00:0::1', '[fd00::1]'])
    assert.ok(coversName(named, host), host);
  for (const host of ['common.name', 'prod', 'etcd.prod', '.etcd.prod', 'a.b.etcd.prod', '10.0.0.2', 'fd00::', ''])
    assert.not(coversName(named, host), host);
});

test('name constraints forbid what they exclude or do not permit', () => {
  const permitted = 'permitted;DNS:prod,permitted;DNS:.svc,permitted;IP:10.0.0.0/255.0.0.0';
  const limited = made('limited', {
    extensions: [...CA, `nameConstraints=critical,${permitted},excluded;DNS:no.x.prod,excluded;IP:10.9.0.0/255.255.0.0`],
  });
  const allowed = 'DNS:prod,DNS:a.b.prod,DNS:*.svc,IP:10.1.2.3';
  const named = (names) => made('named', { issuer: 'limited', extensions: [`subjectAltName=${names}`] });
  assert.is(violatedConstraint(findChain(named(allowed), [], [limited])), undefined);
  for (const name of ['DNS:svc', 'DNS:xprod', 'DNS:a.no.x.prod', 'DNS:*.x.prod', 'IP:11.0.0.1', 'IP:10.9.1.1', 'IP:::1']) {
    const certificate = named(`${allowed},${name}`);
    assert.is(violatedConstraint([certificate, middle, limited]), name.replace(/^\w+:/, ''));
    assert.is(violatedConstraint([certificate, root]), undefined);
  }
});

test.run();
