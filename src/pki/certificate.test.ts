import { X509Certificate } from 'node:crypto';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { issueLeaf, selfSign } from './certificate.ts';
import { deriveKey } from './derive.ts';
import { privateKeyPem } from './key.ts';
import { seedOf } from './keyring.ts';
import { CA, make, openssl, read, refusalOf, write } from './openssl.fixture.ts';
import { readCertificates, readPrivateKey } from './read.ts';
import { BACKDATE } from './window.ts';

const DAY = 86400;
const start = Math.floor(Date.now() / 1000) + 600;
const validity = { start, end: start + 365 * DAY };
const source = { seed: seedOf(Buffer.alloc(32, 1)), salt: '' };
const keyFor = (id, algorithm = 'ECDSA-P256') => deriveKey(source, { kind: 'authority', id, algorithm, generation: 1 });
const authority = (key, window = validity) => ({ key, certificate: selfSign({ key, commonName: 'ca', validity: window }) });
const imported = (name) => ({ certificate: readCertificates(read(`${name}.crt`))[0], key: readPrivateKey(read(`${name}.key`)) });
const request = {
  issuer: authority(await keyFor('ca')),
  key: await keyFor('leaf'),
  subject: { commonName: 'system:node:é', groups: ['b', 'a'] },
  usage: 'peer',
  names: ['api.prod.svc', '192.0.2.10', '*.etcd.prod.svc', '2001:db8::1', '::ffff:c000:20b'],
  validity,
};

function verify(leaf, root, options = '') {
  write('root.pem', root.pem);
  return openssl(`verify -trusted root.pem -check_ss_sig -attime ${start} ${options}`, leaf.pem);
}

for (const algorithm of ['ECDSA-P256', 'ECDSA-P384', 'RSA-2048']) {
  test(`${algorithm}: openssl accepts each usage for its purposes and no other`, async () => {
    const [issuer, key] = [authority(await keyFor('ca', algorithm)), await keyFor('leaf', algorithm)];
    for (const usage of ['server', 'client', 'peer']) {
      const leaf = issueLeaf({ ...request, issuer, key, usage });
      for (const purpose of ['server', 'client']) {
        const judge = () => verify(leaf, issuer.certificate, `-x509_strict -auth_level 2 -purpose ssl${purpose}`);
        if (usage === 'peer' || usage === purpose) assert.match(judge(), 'OK');
        else assert.throws(judge, /certificate purpose/);
      }
      assert.is(openssl('x509 -noout -pubkey', leaf.pem), openssl('pkey -pubout', privateKeyPem(key)));
    }
  });
}

test('openssl finds each kind of name, and no other', () => {
  const leaf = issueLeaf(request);
  const judge = (option) => verify(leaf, request.issuer.certificate, `-x509_strict -verify_${option}`);
  for (const option of ['hostname api.prod.svc', 'hostname etcd-0.etcd.prod.svc', 'ip 192.0.2.10', 'ip 2001:db8:0::1'])
    assert.match(judge(option), 'OK');
  for (const option of ['hostname prod.svc', 'hostname a.b.etcd.prod.svc', 'ip 192.0.2.1', 'ip 2001:db8::'])
    assert.throws(() => judge(option), /mismatch/);
  assert.equal(leaf.names, request.names);
  assert.is(new X509Certificate(leaf.pem).subject, 'O=b\nO=a\nCN=system:node:é');
});

test('dates are backdated, cut at the issuer, and right on both sides of 2050', () => {
  const dates = ({ pem }) => ['validFrom', 'validTo'].map((field) => Date.parse(new X509Certificate(pem)[field]) / 1000);
  const year2050 = Date.UTC(2050, 0) / 1000;
  const issuer = authority(request.issuer.key, { start, end: year2050 + DAY });
  for (const end of [year2050 - 1, year2050, year2050 + 2 * DAY]) {
    const leaf = issueLeaf({ ...request, issuer, validity: { start, end } });
    assert.equal(dates(leaf), [start - BACKDATE, Math.min(end, year2050 + DAY)]);
    assert.equal([leaf.notBefore, leaf.notAfter], dates(leaf));
    assert.match(verify(leaf, issuer.certificate, '-x509_strict'), 'OK');
  }
  assert.is(dates(authority(issuer.key, { start, end: 1e12 }).certificate)[1], Date.UTC(10000, 0) / 1000 - 1);
});

test('a leaf verifies under its CA re-signed for a later window', () => {
  const later = authority(request.issuer.key, { start: start + 60, end: start + 900 * DAY });
  assert.match(verify(issueLeaf(request), later.certificate, '-x509_strict'), 'OK');
});

test('the serial follows the content', () => {
  const serial = (change) => new X509Certificate(issueLeaf({ ...request, ...change }).pem).serialNumber;
  assert.is(serial({}), serial({}));
  assert.is(new Set([serial({}), serial({ names: [] }), serial({ usage: 'client' })]).size, 3);
});

for (const [name, key] of Object.entries({ 'RSA-2560': 'rsa:2560', 'P-521': 'ec -pkeyopt ec_paramgen_curve:P-521' })) {
  test(`an imported ${name} CA signs the same each time, under its own key identifier and subject bytes`, () => {
    make('old', { key, subject: '/C=DE/O=Müller+OU=管理/CN=old', extensions: [...CA, 'subjectKeyIdentifier=0102030405'] });
    const issuer = imported('old');
    const leaf = issueLeaf({ ...request, issuer });
    assert.match(verify(leaf, issuer.certificate, '-x509_strict'), 'OK');
    assert.match(openssl('x509 -noout -ext authorityKeyIdentifier', leaf.pem), '01:02:03:04:05');
    const dump = (field, { pem }) =>
      openssl(`x509 -noout -${field} -nameopt dump_all,dump_der,sep_comma_plus`, pem).slice(field.length);
    assert.is(dump('issuer', leaf), dump('subject', issuer.certificate));
    assert.is(leaf.notAfter, issuer.certificate.notAfter);
    assert.is(issueLeaf({ ...request, issuer }).pem, leaf.pem);
  });
}

test('an imported CA with no key identifier signs too', () => {
  make('bare', { extensions: [...CA, 'subjectKeyIdentifier=none', 'authorityKeyIdentifier=none'] });
  const issuer = imported('bare');
  assert.is(issuer.certificate.keyId, undefined);
  assert.match(verify(issueLeaf({ ...request, issuer }), issuer.certificate), 'OK');
});

test('what could never verify is refused', () => {
  const refusal = (change) => refusalOf(() => issueLeaf({ ...request, ...change }));
  assert.match(refusal({ issuer: { ...request.issuer, key: request.key } }), 'does not match');
  assert.match(refusal({ validity: { start: validity.end, end: validity.end + DAY } }), 'expired on');
  assert.match(refusal({ names: ['bücher.example'] }), 'ASCII');
  assert.match(refusal({ subject: { commonName: '', groups: [] } }), 'empty');
});

test.run();
