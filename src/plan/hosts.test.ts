import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { hostOfUrl, namesCovering, normaliseHost } from './hosts.ts';

test('each spelling of a host gives one name', () => {
  const spellings = {
    ' API.Example.COM. ': 'api.example.com',
    'bücher.example': 'xn--bcher-kva.example',
    '*.Example.com': '*.example.com',
    '[2001:DB8:0:0::1]': '2001:db8::1',
    '192.0.2.1': '192.0.2.1',
  };
  assert.equal(Object.keys(spellings).map(normaliseHost), Object.values(spellings));
});

test('anything else is no host', () => {
  const others = [
    '',
    'a b',
    'a\nb',
    'https://a',
    'a:443',
    'a/b',
    '../a',
    '$(id)',
    '${x}',
    'a"b',
    'a.*.b',
    '010.0.0.1',
    '1.2.3',
    'fe80::1%eth0',
    'a..b',
    `${'a'.repeat(64)}.b`,
  ];
  assert.equal(others.filter(normaliseHost), []);
});

test("a URL's host", () => {
  assert.equal(['https://A.example.:443/x', 'https://[::1]:5443', 'nonsense'].map(hostOfUrl), ['a.example', '::1', undefined]);
});

test('a wildcard covers one label of a name, and no address', () => {
  assert.equal(['a.b.c', '192.0.2.1'].map(namesCovering), [['a.b.c', '*.b.c'], ['192.0.2.1']]);
});

test.run();
