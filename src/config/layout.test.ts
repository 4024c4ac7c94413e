import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { Project, assertRefused } from '../testing/project.ts';
import { DAY, parseDuration, parseTime } from './time.ts';

const read = (spec) => new Project(spec).layout;

test('defaults', () => {
  const { algorithm, lifetimes, clusterDomain, id } = read({});
  assert.equal(
    [algorithm, lifetimes, clusterDomain, id],
    ['ECDSA-P256', { leaf: 365 * DAY, authority: 3650 * DAY }, 'cluster.local', 'apps/test'],
  );
});

test('other spellings mean the same', () => {
  const layout = read({
    keys: { algorithm: 'rsa-2048' },
    validity: { leaf: '8760h0m0s' },
    clusterDomain: 'Corp.Example.',
    components: null,
    authorities: { main: null },
  });
  assert.equal([layout.algorithm, layout.lifetimes.leaf, layout.clusterDomain], ['RSA-2048', 365 * DAY, 'corp.example']);
  assert.equal(layout.spec.authorities, { main: {} });
});

test('an unknown field is named with its line and the near one', () =>
  assertRefused(
    () => read({ components: { api: { host: [] } } }),
    /layout\.yaml:\d+: CertificateLayout apps\/test: spec\.components\.api\.host: unknown field; did you mean hosts\?/,
  ));

test('all problems are reported at once', () =>
  assertRefused(
    () => read({ profile: 'karmanda', keys: { algorithm: 'Ed25519' }, components: { Api: {}, web: { hosts: 'a' } } }),
    'spec.profile: must be one of karmada, spark-operator',
    'spec.keys.algorithm: must be one of',
    'spec.components.Api: this name must be',
    'spec.components.web.hosts: must be a list',
  ));

test('the namespace is required', () => {
  const project = new Project({});
  delete project.document.metadata.namespace;
  return assertRefused(() => project.layout, 'metadata.namespace: is required');
});

test("a profile's settings need the profile", () => assertRefused(() => read({ layout: 'split' }), 'set `profile: karmada`'));

test('lifetimes that cannot work', async () => {
  await assertRefused(() => read({ validity: { leaf: '1h' } }), 'too short');
  await assertRefused(() => read({ validity: { leaf: '20y' } }), "longer than its authority's");
  await assertRefused(() => read({ validity: { leaf: '365' } }), 'with its unit');
  await assertRefused(() => read({ validity: { authority: '999y' } }), 'too long');
});

test('text that could leave a path, a name or a line is refused', async () => {
  const credential = (settings) => () =>
    read({ components: { api: { credentials: { server: { usage: 'server', ...settings } } } } });
  for (const mountPath of ['/a/../b', '/a/$(id)', '/a b', 'relative', '/a\n', '/${x}', "/a'b"])
    await assertRefused(credential({ mountPath }), 'mountPath: must be');
  for (const secretName of ['../x', 'a\nb', 'a"b']) await assertRefused(credential({ secretName }), 'secretName: must be');
  for (const cert of ['../x', '..', 'a/b']) await assertRefused(credential({ dataKeys: { cert } }), 'dataKeys.cert: must be');
  await assertRefused(credential({ commonName: 'a\nb' }), 'on one line');
});

test('numbers past the limits are refused', async () => {
  await assertRefused(
    () => read({ components: { api: { hosts: Array.from({ length: 1001 }, (_, index) => `h${index}`) } } }),
    'limit of 1000',
  );
  await assertRefused(
    () => read({ components: Object.fromEntries(Array.from({ length: 5001 }, (_, index) => [`c${index}`, {}])) }),
    'limit of 5000',
  );
});

test('a state of a later format asks for an upgrade', () =>
  assertRefused(() => read({ state: { version: 2 } }), 'upgrade certplan'));

test('durations and times', () => {
  assert.equal(['90d', '1.5h', '1Y', '1h 30m', '6M', ''].map(parseDuration), [
    90 * DAY,
    5400,
    365 * DAY,
    5400,
    undefined,
    undefined,
  ]);
  assert.is(parseTime('2030-02-31T00:00:00Z'), undefined);
  assert.equal(['1970-01-01T01:00:10+01:00', '1970-01-01T00:00:10.9Z', '1970-01-01T00:00:10', '10'].map(parseTime), [
    10,
    10,
    undefined,
    undefined,
  ]);
});

test.run();
