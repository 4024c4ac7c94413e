import { createPublicKey, X509Certificate } from 'node:crypto';
import fc from 'fast-check';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { issueLeaf, selfSign } from './certificate.ts';
import { privateKeyDer, privateKeyPem, publicKeyPem } from './key.ts';
import { generateEcKey, generateRsaKey } from './keygen.ts';
import { P256 } from './curves.ts';
import { CA, make, openssl, refusalOf } from './openssl.fixture.ts';
import { formatPem } from './pem.ts';
import { privateKeyEncoding, readCertificates, readPrivateKey, readPublicKeys, readTokenVerifyingKeys } from './read.ts';
import { coversName, findChain, violatedConstraint } from './verify.ts';
import { forAll } from '../testing/fuzz.ts';

const spkiOf = (pem) => createPublicKey(pem).export({ type: 'spki', format: 'der' });
const ec = generateEcKey(Buffer.alloc(48), P256);
const rsa = await generateRsaKey(Buffer.alloc(48), 2048);
const validity = { start: 1.8e9, end: 1.9e9 };
const root = selfSign({ key: ec, commonName: 'root', validity });
const subject = { commonName: 'leaf', groups: ['a'] };
const leaf = issueLeaf({
  issuer: { certificate: root, key: ec },
  key: rsa,
  subject,
  usage: 'peer',
  names: ['a.b', '::1'],
  validity,
});

for (const [algorithm, options, traditional] of [
  ['RSA-2048', 'RSA', 'PKCS1'],
  ...['256', '384', '521'].map((bits) => [`ECDSA-P${bits}`, `EC -pkeyopt ec_paramgen_curve:P-${bits}`, 'SEC1']),
]) {
  test(`reads and writes openssl's ${algorithm} keys byte for byte`, () => {
    const PKCS8 = openssl(`genpkey -algorithm ${options}`);
    const forms = Object.entries({ PKCS8, [traditional]: openssl('pkey -traditional', PKCS8) });
    for (const [encoding, pem] of forms) {
      const key = readPrivateKey(pem);
      assert.equal([key.algorithm, privateKeyEncoding(pem)], [algorithm, encoding]);
      assert.is(publicKeyPem(key.spki), openssl('pkey -pubout', pem));
      for (const [other, expected] of forms) assert.is(privateKeyPem(key, other), expected);
    }
  });
}

test('reads SEC1 after its parameters, with a compressed point, and with none', () => {
  const pem = openssl('ecparam -name prime256v1 -genkey');
  assert.match(pem, 'EC PARAMETERS');
  assert.is(privateKeyEncoding(pem), 'SEC1');
  for (const form of [pem, openssl('ec -conv_form compressed', pem), openssl('ec -no_public', pem)])
    assert.equal(readPrivateKey(form).spki, spkiOf(pem));
});

test('refuses an encoding that does not fit the key', () => {
  assert.match(
    refusalOf(() => privateKeyPem(ec, 'PKCS1')),
    'use PKCS8 or SEC1',
  );
  assert.match(
    refusalOf(() => privateKeyPem(rsa, 'SEC1')),
    'use PKCS8 or PKCS1',
  );
});

test('says why it cannot use a key', () => {
  const plain = privateKeyPem(ec);
  for (const [pem, cause] of [
    [openssl('pkey -aes128 -passout pass:secret', plain), /passphrase.*openssl pkey/],
    [openssl('pkey -traditional -aes128 -passout pass:secret', plain), /passphrase.*openssl pkey/],
    [openssl('ec -param_enc explicit', plain), /named_curve/],
    [openssl('genpkey -algorithm ed25519'), /Ed25519 keys/],
    [openssl('ecparam -name secp256k1 -genkey'), /secp256k1 keys/],
    [openssl('genrsa 1024'), /RSA-1024 keys/],
    [openssl('genrsa -primes 3 1024'), /multi-prime/],
    [formatPem('OPENSSH PRIVATE KEY', Buffer.alloc(9)), /OPENSSH keys/],
    [plain.slice(0, 100), /cut off/],
    [plain.slice(40), /cut off/],
    [plain.replaceAll('\n', '\\n'), /not base64/],
    [root.pem, /no private key/],
  ]) {
    assert.match(
      refusalOf(() => readPrivateKey(pem)),
      cause,
    );
  }
});

test('pasted PEM reads as clean PEM does', () => {
  const clean = leaf.pem + privateKeyPem(rsa) + root.pem;
  for (const text of [
    `\uFEFF${clean.replaceAll('\n', ' \r\n')}`,
    `Bag Attributes\n-----\ntls.crt: |\n${clean.replace(/^/gm, '\t  ')}\nthanks`,
    clean.replaceAll('\n', ' '),
    clean.replaceAll('\n', ''),
  ]) {
    assert.equal(
      readCertificates(text).map(({ pem }) => pem),
      [leaf.pem, root.pem],
    );
    assert.equal(readPrivateKey(text).spki, rsa.spki);
  }
});

test('text with no block has nothing, and a cut-off certificate is refused', () => {
  assert.equal([readCertificates('{{ ca_crt }}'), readPublicKeys(''), privateKeyEncoding(root.pem)], [[], [], undefined]);
  assert.match(
    refusalOf(() => readCertificates(root.pem.slice(0, 200) + leaf.pem)),
    'cut off',
  );
  assert.match(
    refusalOf(() => readCertificates(root.pem.replace(/\n.{64}\n/, '\n'))),
    'damaged',
  );
});

test('finds the public keys of keys and certificates alike', () => {
  const text = publicKeyPem(ec.spki) + privateKeyPem(rsa, 'PKCS1') + root.pem + privateKeyPem(ec, 'SEC1');
  assert.equal(readPublicKeys(text), [ec.spki, rsa.spki, ec.spki, ec.spki]);
});

test('an ECDSA private key verifies tokens in SEC1, but not in PKCS#8', () => {
  assert.equal(readTokenVerifyingKeys(privateKeyPem(ec) + privateKeyPem(rsa) + privateKeyPem(ec, 'SEC1')), [rsa.spki, ec.spki]);
  assert.match(
    refusalOf(() => readTokenVerifyingKeys(privateKeyPem(ec))),
    '-pubout',
  );
});

test("reads others' certificates as OpenSSL does", () => {
  const names = 'subjectAltName=DNS:API.Example,email:a@example.com,IP:2001:DB8:0:0:1:0:0:1,URI:spiffe://a/b,IP:10.0.0.1';
  const pem = make('other', {
    key: 'ed25519',
    subject: '/O=管理/O=Müller/CN=x/CN=other',
    extensions: [names, 'extendedKeyUsage=clientAuth'],
  });
  const [certificate] = readCertificates(pem);
  const { validFrom, validTo } = new X509Certificate(pem);
  assert.equal(certificate.subject, { commonName: 'other', groups: ['管理', 'Müller'] });
  assert.equal(certificate.names, ['api.example', '2001:db8::1:0:0:1', '10.0.0.1']);
  assert.equal([certificate.notBefore * 1000, certificate.notAfter * 1000], [validFrom, validTo].map(Date.parse));
  assert.equal([certificate.isAuthority, certificate.mayServe, certificate.mayBeClient], [false, false, true]);
  assert.equal([certificate.pem, certificate.spki], [pem, spkiOf(pem)]);
  const [authority] = readCertificates(make('ca', { extensions: CA }));
  assert.equal([authority.isAuthority, authority.mayServe, authority.mayBeClient], [true, true, true]);
});

/** The bytes with a few of them changed, added or removed. */
const damaged = (bytes) =>
  fc
    .array(fc.tuple(fc.nat(bytes.length - 1), fc.nat(1), fc.array(fc.nat(255), { maxLength: 1 })), { minLength: 1, maxLength: 2 })
    .map((edits) => Buffer.from(edits.reduce((list, [at, removed, added]) => list.toSpliced(at, removed, ...added), [...bytes])));

const fuzz = (inputs, use) =>
  forAll(
    inputs,
    (input) =>
      assert.not.match(
        refusalOf(() => use(input)),
        /[A-Za-z0-9+/]{24}/,
      ),
    1000,
  );

test('a damaged certificate is refused or fails to verify, and never crashes', async () => {
  await fuzz(damaged(leaf.der), (bytes) => {
    const [certificate] = readCertificates(formatPem('CERTIFICATE', bytes));
    coversName(certificate, 'a.b');
    violatedConstraint([leaf, certificate]);
    if (findChain(certificate, [certificate], [root])) assert.equal(certificate.der, leaf.der);
  });
});

for (const key of [ec, rsa]) {
  test(`a damaged ${key.algorithm} key is refused without being quoted, and never read as another key`, async () => {
    const same = (pem) => assert.is(privateKeyPem(readPrivateKey(pem)), privateKeyPem(key));
    await fuzz(damaged(privateKeyDer(key)), (bytes) => same(formatPem('PRIVATE KEY', bytes)));
    await fuzz(damaged(Buffer.from(privateKeyPem(key))), (bytes) => same(bytes.toString()));
  });
}

test('a damaged secret is noticed when the tag of its point is damaged too', () => {
  for (const tag of [0x7a, 0xa0, 0xa2]) {
    const bytes = Buffer.from(privateKeyDer(ec));
    const point = bytes.indexOf(Buffer.from('a144034200', 'hex'));
    bytes[point] = tag;
    bytes[point - 1] ^= 1;
    assert.match(
      refusalOf(() => readPrivateKey(formatPem('PRIVATE KEY', bytes))),
      'damaged',
    );
  }
});

test.run();
