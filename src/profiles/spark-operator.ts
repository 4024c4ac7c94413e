/** Spark Operator's webhook, as released and as KEP-3165 proposes it. */
import { DAY } from '../config/time.ts';
import type { Layout } from '../config/types.ts';
import { type Diagnostic, error } from '../diagnostics.ts';
import type { Blueprint, ComponentBlueprint, Credential, Survey } from '../plan/blueprint.ts';
import { serviceHosts } from '../plan/hosts.ts';
import type { Access, Writer } from '../plan/plan.ts';
import { credentialConfig, outsideProvider, own } from '../plan/resolve.ts';
import { trustedKeys } from '../plan/schedule.ts';
import { SPARK } from './flags.ts';

const WEBHOOK = 'spark-operator-webhook';

/** What the chart sets for a release called spark-operator, and what the program assumes. */
const DEFAULT_FLAGS = {
  'webhook-secret-name': 'spark-operator-webhook-certs',
  'webhook-svc-name': 'spark-operator-webhook-svc',
  'mutating-webhook-name': WEBHOOK,
  'validating-webhook-name': WEBHOOK,
  'webhook-cert-dir': '/etc/k8s-webhook-server/serving-certs',
  'webhook-cert-name': 'tls.crt',
  'webhook-key-name': 'tls.key',
};
type Names = typeof DEFAULT_FLAGS;

interface Mode {
  /** Undefined removes a flag. */
  flags: Record<string, string | undefined>;
  credential: Credential;
  stored?: Credential[];
  secretVerbs: Pick<Access, 'verbs' | 'namedVerbs'>;
  writers: Writer[];
}

const PROPOSED_FLAGS = Object.fromEntries(
  ['cert-provider', 'cert-wait-timeout', 'ca-bundle-file', 'ca-bundle-sync', 'ca-bundle-sync-interval'].map((name) => [
    `webhook-${name}`,
    undefined,
  ]),
);
/** Today's program reads the Secret once, through the API, and exits on any other kind of key. */
const READ_BY_API: Credential = { mount: 'never', keys: { algorithm: 'RSA-2048', encoding: 'PKCS1' } };

function modes(names: Names, writer: Writer | undefined): Record<'secret' | 'filesystem' | 'self-signed', Mode> {
  return {
    secret: {
      flags: { 'enable-cert-manager': 'true', ...PROPOSED_FLAGS },
      credential: READ_BY_API,
      secretVerbs: { verbs: [], namedVerbs: ['get'] },
      writers: ['certplan', 'cainjector', 'external'],
    },
    filesystem: {
      flags: {
        'enable-cert-manager': undefined,
        'webhook-cert-provider': 'filesystem',
        'webhook-ca-bundle-sync': writer === 'workload' ? 'enabled' : 'disabled',
      },
      credential: {
        keys: READ_BY_API.keys,
        mountPath: names['webhook-cert-dir'],
        dataKeys: { cert: names['webhook-cert-name'], key: names['webhook-key-name'] },
      },
      secretVerbs: { verbs: [], namedVerbs: [] },
      writers: ['certplan', 'workload', 'cainjector', 'external'],
    },
    // Hands the Secret back. The program keeps a leaf that has 180 days left, and parses but never uses the CA's key.
    'self-signed': {
      flags: { 'enable-cert-manager': undefined, ...PROPOSED_FLAGS },
      credential: { ...READ_BY_API, minimumLifetime: 600 * DAY, kept: true },
      stored: [
        { dataKeys: { cert: SPARK.selfSignedKeys.cert, key: SPARK.selfSignedKeys.key, ca: null } },
        { dataKeys: { cert: null, key: SPARK.selfSignedKeys.caKey, ca: null } },
        { kind: 'signer', dataKeys: { cert: SPARK.selfSignedKeys.ca, key: null, ca: null } },
      ],
      secretVerbs: { verbs: ['create'], namedVerbs: ['get', 'update'] },
      writers: ['workload'],
    },
  };
}

function findWebhook(layout: Layout, survey: Survey, problems: Diagnostic[]): Survey['containers'][number] | undefined {
  const wanted = own(layout.spec.components, WEBHOOK)?.workload;
  const all = survey.containers.filter(
    ({ flags, workload }) => flags.has('webhook-svc-name') && (wanted ?? workload.name) === workload.name,
  );
  const [webhook = all[0], second] = all.filter(({ workload }) => workload.namespace === layout.namespace);
  if (second)
    problems.push(
      error(`is a second webhook; give each a layout, and name it in spec.components.${WEBHOOK}.workload`, second.place),
    );
  const namespaces = [
    webhook?.workload.namespace,
    webhook?.flags.get('webhook-svc-namespace'),
    webhook?.flags.get('webhook-secret-namespace'),
  ];
  const elsewhere = namespaces.find((namespace) => namespace !== undefined && namespace !== layout.namespace);
  if (elsewhere)
    problems.push(
      error(`uses namespace ${elsewhere}, and the layout's is ${layout.namespace}; make them the same`, webhook?.place),
    );
  return webhook;
}

export function sparkBlueprint(layout: Layout, survey: Survey): Blueprint {
  const diagnostics: Diagnostic[] = [];
  const report = (message: string, ...field: string[]): void => void diagnostics.push(error(message, layout.place(...field)));
  const webhook = findWebhook(layout, survey, diagnostics);
  const config = credentialConfig(layout, WEBHOOK, 'server');
  const names = { ...DEFAULT_FLAGS, ...Object.fromEntries(webhook?.flags ?? []) };
  const secretName = config?.secretName ?? names['webhook-secret-name'];
  const provider = outsideProvider(layout, 'main', config?.provider);
  const modeName = layout.spec.sparkOperator?.mode ?? 'secret';
  const writer =
    own(layout.spec.components, WEBHOOK)?.caBundle?.writer ??
    layout.spec.caBundle?.writer ??
    (modeName === 'self-signed' ? 'workload' : undefined);
  const mode = modes(names, writer)[modeName];
  const mounted = modeName === 'filesystem';
  const certDir = ((mounted && config?.mountPath) || names['webhook-cert-dir']).replace(/\/$/, '');
  const algorithm = config?.keys?.algorithm ?? layout.spec.keys?.algorithm ?? 'RSA-2048';
  const keys = algorithm.startsWith('RSA') ? { ...mode.credential.keys, algorithm } : { algorithm };

  if (writer && !mode.writers.includes(writer))
    report(`cannot be ${writer} in mode ${modeName}; choose from ${mode.writers.join(', ')}`, 'caBundle', 'writer');
  if (!mounted && (!algorithm.startsWith('RSA') || (config?.keys?.encoding ?? 'PKCS1') !== 'PKCS1')) {
    report(
      `the webhook exits on any key but PKCS#1 RSA; choose an RSA algorithm here, or in spec.components.${WEBHOOK}.credentials.server.keys`,
      'keys',
    );
  }
  if (!mounted && config?.dataKeys)
    report('are fixed by the webhook in this mode; remove them', 'components', WEBHOOK, 'credentials', 'server', 'dataKeys');
  if (provider && !mounted && (provider.filesystem || modeName === 'self-signed')) {
    report(
      `mode ${modeName} cannot take its certificate from this provider; a filesystem provider needs sparkOperator.mode: filesystem`,
      'provider',
    );
  }
  if (modeName === 'self-signed' && layout.spec.state && trustedKeys(layout.spec.state, 'main').length > 1) {
    report(
      'publishes one CA only, so it cannot overlap two; use mode secret until the rotation has ended',
      'sparkOperator',
      'mode',
    );
  }

  const flags = {
    ...mode.flags,
    ...(!mounted && secretName !== webhook?.flags.get('webhook-secret-name') && { 'webhook-secret-name': secretName }),
    ...(mounted && config?.mountPath && { 'webhook-cert-dir': config.mountPath }),
    ...(mounted && config?.dataKeys?.cert && { 'webhook-cert-name': config.dataKeys.cert }),
    ...(mounted && config?.dataKeys?.ca && { 'webhook-ca-bundle-file': `${certDir}/${config.dataKeys.ca}` }),
    ...(mounted && config?.dataKeys?.key && { 'webhook-key-name': config.dataKeys.key }),
  };
  // Opaque, as the Secret that the webhook makes for itself is, so that ours can replace it.
  const server: Credential = {
    usage: 'server',
    authority: 'main',
    secretName,
    secretType: 'Opaque',
    presentsNoChain: true,
    ...mode.credential,
    keys,
  };
  const configurations = [...new Set([names['mutating-webhook-name'], names['validating-webhook-name']])];
  const publishes = { verbs: ['list', 'watch'], namedVerbs: mounted ? ['get', 'patch'] : ['get', 'update'] };
  const component: ComponentBlueprint = {
    essential: true,
    dialled: true,
    exactly: webhook ? [{ ...webhook.workload, container: webhook.name }] : [],
    reload: mounted ? 'live' : 'restart',
    hosts: serviceHosts(names['webhook-svc-name'], layout.namespace, layout.clusterDomain),
    caBundle: writer && { writer },
    flags: Object.entries(flags).map(([name, value]) => ({ name, value })),
    credentials: { server },
    stored: mode.stored?.map((files) => ({ ...server, identity: `${WEBHOOK}/server`, ...files })),
    scratch: { volume: 'serving-certs', path: certDir },
    access: [
      {
        scope: 'Role',
        apiGroup: '',
        resources: ['secrets'],
        names: [secretName],
        ...mode.secretVerbs,
        replaces: { verbs: ['create'], names: [secretName, names['webhook-secret-name']] },
      },
      {
        scope: 'ClusterRole',
        apiGroup: 'admissionregistration.k8s.io',
        resources: ['mutatingwebhookconfigurations', 'validatingwebhookconfigurations'],
        names: configurations,
        replaces: { verbs: publishes.verbs, names: configurations },
        ...(writer === 'workload' ? publishes : { verbs: [], namedVerbs: [] }),
      },
    ],
  };
  return { authorities: [{ name: 'main', commonName: 'spark-operator-ca' }], components: { [WEBHOOK]: component }, diagnostics };
}
