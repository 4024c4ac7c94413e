import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { DAY } from '../config/time.ts';
import { Project, START, assertRefused, ofKind } from '../testing/project.ts';
import { sample } from '../testing/sample.ts';
import { KARMADA, PAIR, underImportedCa } from '../testing/explain.ts';

const monitoring = { prometheusRule: { labels: { release: 'stack', 'example.com/on': 'true' } } };
const rulesIn = ({ objects }) => ofKind(objects, 'PrometheusRule');
const AGENT = `apiVersion: apps/v1
kind: Deployment
metadata: {name: karmada-agent, namespace: karmada-system}
spec:
  template:
    spec:
      containers:
      - {name: karmada-agent, command: [/bin/karmada-agent, --cluster-name=east]}
`;

test("only the control plane's cluster gets the rule, the same with and without manifests", async () => {
  const project = await Project.create({ ...KARMADA, monitoring });
  const rules = rulesIn(await project.settle(sample('host')));
  assert.equal(
    rules.map(({ metadata }) => [metadata.namespace, metadata.name, metadata.labels]),
    [['karmada-system', 'certplan-test', monitoring.prometheusRule.labels]],
  );
  assert.equal(rulesIn(await project.settle()), rules);
  for (const secrets of [undefined, 'all']) {
    project.spec.secrets = secrets;
    assert.equal(rulesIn(await project.settle(sample('karmada-api'))), []);
    assert.equal(rulesIn(await project.settle(AGENT)), []);
  }
});

test('the rule stands still inside a window, moves with it, and is pruned when switched off', async () => {
  const project = await Project.create({ ...PAIR, monitoring, validity: { leaf: '90d' } });
  const first = await project.render();
  project.now = START + 60 * DAY - 1;
  assert.is((await project.render(first.text)).text, first.text);
  project.now++;
  const [next, ...others] = rulesIn(await project.render(first.text));
  assert.equal(others, []);
  assert.is(next.spec.groups[0].rules[0].expr, `vector(time()) >= ${START + 122 * DAY}`);
  delete project.spec.monitoring;
  assert.equal(rulesIn(await project.render(first.text)), []);
});

test('no subject reaches the rule, where Prometheus would run it as a template', async () => {
  const components = { api: { credentials: { server: { usage: 'server', commonName: '{{ .Value }}', groups: ['{{'] } } } };
  const { project } = await underImportedCa({ components, monitoring }, 3000, '{{ query "up" }}');
  const [rule] = rulesIn(await project.render());
  assert.is(rule.spec.groups[0].rules.length, 3);
  assert.not.match(JSON.stringify(rule), '{{');
  project.document.metadata.name = '{{ .Value }}';
  await assertRefused(() => project.render(), 'metadata.name');
});

test('labels that Kubernetes would refuse are refused here', async () => {
  for (const labels of [{ 'a b': 'c' }, { a: 'two words' }, { a: 'x'.repeat(64) }]) {
    const create = () => Project.create({ ...PAIR, monitoring: { prometheusRule: { labels } } });
    await assertRefused(create, 'spec.monitoring.prometheusRule.labels', "a label's");
  }
});

test('a layout that issues nothing is told that there is no rule', async () => {
  const project = new Project({ ...PAIR, monitoring, provider: { certManager: { issuerRef: { name: 'corp' } } } });
  const output = await project.render();
  assert.equal(rulesIn(output), []);
  assert.match(output.messages, 'has no dates to watch');
});

test.run();
