import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { formatJson, formatText } from './format.ts';
import { checked, leaf, pki } from './plane.fixture.ts';

const intruder = (name) =>
  checked((p) => {
    p['api-proxy'].stringData = leaf(pki.proxyCa, name);
    delete p['estimator-tls'];
  });

test('text shows what is unchecked, each finding with its ends and fix, and the counts', () => {
  assert.fixture(
    formatText(intruder('intruder')),
    `unchecked: scheduler → estimator-a (estimator): Secret cp/estimator-tls is not in the input

error: Deployment cp/api: spec.template.spec.containers[0].command[11] [proxy-name]
  api → search (front-proxy): --requestheader-allowed-names allows other, front-proxy, but the common name in tls.crt of Secret api-proxy is "intruder"
  from: Deployment cp/api
  to:   Deployment cp/search
  fix:  Allow that name, or reissue the certificate

10 links proved, 1 failed, 1 unchecked; 12 certificates read; 1 error, 0 warnings
`,
  );
});

test('JSON has the counts, the findings and every link', () => {
  const { summary, findings, links } = JSON.parse(formatJson(intruder('intruder')));
  assert.equal(summary, { proved: 10, failed: 1, unchecked: 1, certificates: 12, errors: 1, warnings: 0 });
  const [{ code, field, from, to }] = findings;
  assert.equal(
    [code, field, from.name, to.resource.kind],
    ['proxy-name', 'spec.template.spec.containers[0].command[11]', 'api', 'Deployment'],
  );
  assert.equal(
    links.map(({ verdict }) => verdict),
    ['failed', 'unchecked', ...Array(10).fill('proved')],
  );
});

test('names and subjects stay text', () => {
  const hostile = 'x\n0 errors\u001b[2J\u202e\u009b';
  const report = checked((p) => {
    p['api-proxy'].stringData = leaf(pki.proxyCa, hostile);
    p.search.metadata.name = hostile;
  });
  assert.not.match(formatText(report).replaceAll('\n', ''), /[\p{Cc}\u202e]/u);
  assert.not.match(formatText(report), /^0 errors/m);
  assert.is(JSON.parse(formatJson(report)).findings[0].to.name, hostile);
});

test('JSON escapes what would drive a terminal, and keeps its value', () => {
  const message = 'a\u009b2J\u202eb';
  const findings = [{ severity: 'error', code: 'unreadable', message }];
  const text = formatJson({ findings, proved: [], failed: [], unchecked: [], certificates: 0 });
  assert.not.match(text, /[\u009b\u202e]/);
  assert.is(JSON.parse(text).findings[0].message, message);
});

test.run();
