// Prometheus's own evaluator runs the rendered rules, on the day before each alert and on its first day.
import { X509Certificate } from 'node:crypto';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { parse } from 'yaml';
import { blocksOf } from './support/guides.ts';
import { ofKind, parseObjects, toYaml } from './support/objects.ts';
import { newAuthority } from './support/openssl.ts';
import { Workspace } from './support/workspace.ts';

const DAY = 86_400;
const [OVERDUE, EXPIRING, IMPORTED, STALLED] = [
  'RenewalOverdue',
  'CertificateExpiring',
  'ImportedAuthorityEnding',
  'RotationStalled',
];

/** Counts days from the epoch, where promtool's clock starts. */
class Installation extends Workspace {
  constructor(validity: object, day = 1) {
    super();
    const { spec } = parse(blocksOf('docs/monitoring.md', 'yaml')[0]!);
    const components = { api: { credentials: { server: { usage: 'server', commonName: '{{ .Broken' } } } };
    const head = {
      apiVersion: 'certplan.dev/v1alpha1',
      kind: 'CertificateLayout',
      metadata: { name: 'prod', namespace: 'apps' },
    };
    this.write('layout.yaml', toYaml([{ ...head, spec: { ...spec, validity, components } }]));
    this.moveTo(day);
  }

  moveTo(day: number): void {
    this.env.CERTPLAN_NOW = new Date(day * DAY * 1000).toISOString();
  }

  /** Renders now, and has promtool confirm that exactly these alerts fire on these days. */
  assertFiring(expected: [day: number, alerts: string[]][], interval = '1d'): void {
    const { spec } = ofKind(parseObjects(this.certplan('render', 'layout.yaml')), 'PrometheusRule')[0]!;
    this.write('rules.yaml', toYaml([spec]));
    const cases = expected.flatMap(([day, alerts]) =>
      [OVERDUE, EXPIRING, IMPORTED, STALLED].map((name) => ({
        eval_time: `${Math.round(day * 24)}h`,
        alertname: `Certplan${name}`,
        exp_alerts: (alerts.includes(name) ? [name] : []).map(() => ({
          exp_labels: {
            ...{ severity: name === EXPIRING ? 'critical' : 'warning', namespace: 'apps', layout: 'prod' },
            ...(name !== STALLED && { authority: 'main' }),
          },
          // After Prometheus has run them as templates, they are still the text that was written.
          exp_annotations: spec.groups[0].rules.find(({ alert }: { alert: string }) => alert === `Certplan${name}`)?.annotations,
        })),
      })),
    );
    const tests = [{ interval, input_series: [], alert_rule_test: cases }];
    this.write('tests.yaml', toYaml([{ rule_files: ['rules.yaml'], evaluation_interval: interval, tests }]));
    this.run('promtool', ['check', 'rules', '--lint-fatal', 'rules.yaml']);
    const { status, stdout, stderr } = this.attempt('promtool', ['test', 'rules', 'tests.yaml']);
    if (status !== 0) throw new Error(stdout + stderr);
  }
}

test('a renewal that is not applied fires, and applying it ends that', () => {
  const site = new Installation({ leaf: '360d' });
  site.certplan('init', 'layout.yaml');
  site.assertFiring([
    [242, []],
    [243, [OVERDUE]],
    [346, [OVERDUE]],
    [347, [OVERDUE, EXPIRING]],
  ]);
  assert.throws(() => site.assertFiring([[243, []]]), /CertplanRenewalOverdue/);
  site.moveTo(350);
  site.assertFiring([
    [350, []],
    [482, []],
    [483, [OVERDUE]],
  ]);
});

test('the shortest lifetime outlasts a day of caching, and still warns before the end', () => {
  const site = new Installation({ leaf: '4d' });
  site.certplan('init', 'layout.yaml');
  const due = 24 + 64;
  const hours: [number, string[]][] = [
    [due + 25, []],
    [due + 26, [OVERDUE]],
    [due + 28, [OVERDUE, EXPIRING]],
  ];
  site.assertFiring(
    hours.map(([hour, alerts]) => [hour / 24, alerts]),
    '1h',
  );
});

test('a manual renewal fires when it is due, until `renew`', () => {
  const site = new Installation({ leaf: '360d', renewal: 'manual' });
  site.certplan('init', 'layout.yaml');
  site.moveTo(250);
  site.assertFiring([
    [240, []],
    [241, [OVERDUE]],
  ]);
  site.certplan('renew', 'layout.yaml');
  site.assertFiring([
    [250, []],
    [489, []],
    [490, [OVERDUE]],
  ]);
});

test('a rotation fires after a week at stage 1 or 2, and never at stage 3', () => {
  const site = new Installation({});
  site.certplan('init', 'layout.yaml');
  for (const [day, flags, alerts] of [
    [10, [], [STALLED]],
    [30, ['--force'], [STALLED]],
    [50, ['--force'], []],
  ] as const) {
    site.moveTo(day);
    site.certplan('rotate', 'layout.yaml', ...flags);
    site.assertFiring([
      [day + 6, []],
      [day + 7, [...alerts]],
    ]);
  }
});

test('an imported CA fires 90 days before it ends, until another signs', () => {
  const { cert, key } = newAuthority('{{ .Broken', { days: 200, keyForm: 'ec-pkcs8' });
  const end = Math.ceil(Date.parse(new X509Certificate(cert).validTo) / 1000 / DAY);
  const site = new Installation({}, end - 199);
  site.certplan(
    'import',
    'layout.yaml',
    '--authority',
    'main',
    '--from',
    site.write('ca.crt', cert),
    '--from',
    site.write('ca.key', key),
  );
  site.assertFiring([
    [end - 91, []],
    [end - 90, [IMPORTED]],
    [end - 14, [IMPORTED, EXPIRING]],
  ]);
  site.moveTo(end - 80);
  site.certplan('rotate', 'layout.yaml', '--authority', 'main');
  site.certplan('rotate', 'layout.yaml', '--force');
  site.assertFiring([
    [end - 80, []],
    [end, [STALLED]],
  ]);
});

test.run();
