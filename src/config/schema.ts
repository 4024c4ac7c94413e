import {
  ABSOLUTE_PATH,
  ALGORITHM,
  DATA_KEY,
  KARMADA_LAYOUT,
  LABEL,
  LABEL_KEY,
  LABEL_VALUE,
  LIMITS,
  OBJECT_NAME,
  fields,
  listOf,
  mapOf,
  oneOf,
  text,
} from './schema-parts.ts';
import { stateSchema } from './state-schema.ts';

export const API_VERSION = 'certplan.dev/v1alpha1';
export const KIND = 'CertificateLayout';

const pem = text('Public CA certificates in PEM. Give several for an overlap.');
const subjectText = {
  pattern: '^[^\\u0000-\\u001f\\u007f]{1,64}$',
  title: '1 to 64 characters on one line, as X.509 allows no more',
};
const role = oneOf('The file whose path is given, or their folder.', ['cert', 'key', 'ca', 'dir']);
const keys = fields('Key settings.', { algorithm: ALGORITHM });
const duration = (description: string): ReturnType<typeof text> => text(`${description} Such as 365d or 8760h.`);

export const outsideProviderSchema = fields('Who makes the certificates: `generated` (the default), or one of these.', {
  generated: fields('certplan derives them.', {}),
  filesystem: fields(
    'The platform delivers the files through a volume.',
    {
      volume: {
        type: 'object',
        description: 'A pod volume. A `name` alone means one that the pod has. {component} and {credential} are filled in.',
        properties: { name: text('The name of the volume.', LABEL) },
        minProperties: 1,
      },
      trust: pem,
    },
    ['volume'],
  ),
  certManager: fields(
    'cert-manager issues them.',
    {
      issuerRef: fields(
        'The issuer.',
        { name: text('Its name.', OBJECT_NAME), kind: text('Its kind.'), group: text('Its API group.') },
        ['name'],
      ),
      trust: pem,
    },
    ['issuerRef'],
  ),
});

const provider = {
  ...outsideProviderSchema,
  type: ['object', 'string'],
  pattern: '^generated$',
  title: '`generated`, or a map with one key: `filesystem: {volume: ...}` or `certManager: {issuerRef: ...}`',
  minProperties: 1,
  maxProperties: 1,
} as const;

const caBundle = fields('The caBundle of the webhooks, APIServices and conversions that dial a component.', {
  writer: oneOf('Who writes it.', ['certplan', 'workload', 'cainjector', 'external']),
  alsoTrust: pem,
});

export const credentialSchema = fields('A certificate and its key.', {
  usage: oneOf('What it is for; a peer both serves and dials.', ['server', 'client', 'peer']),
  authority: text('Who signs it. Optional when there is only one authority.', LABEL),
  commonName: text("The subject's CN. Default: the component's name.", subjectText),
  groups: listOf("The subject's O, which Kubernetes reads as groups.", text('A group.', subjectText), 100),
  secretName: text('Default: <component>-cert for `server`, else <component>-<credential>-cert.', OBJECT_NAME),
  mountPath: text('Default: where the Secret is already mounted, else /etc/certplan/<credential>.', ABSOLUTE_PATH),
  dataKeys: fields('File names.', {
    cert: text('Default: tls.crt.', DATA_KEY),
    key: text('Default: tls.key.', DATA_KEY),
    ca: text('Default: ca.crt.', DATA_KEY),
  }),
  keys: fields('Key settings.', { algorithm: ALGORITHM, encoding: oneOf('Default: PKCS8.', ['PKCS8', 'PKCS1', 'SEC1']) }),
  flags: mapOf('Flags to set, without their dashes.', { pattern: '^-{0,2}[A-Za-z][\\w.-]*$', title: "a flag's name" }, role),
  env: mapOf('Variables to set.', { pattern: '^(?!__proto__$)[A-Za-z_][\\w.-]*$', title: "a variable's name" }, role),
  provider,
});

export const componentSchema = fields('A program that needs certificates.', {
  workload: text("The workload's name, when it is not the component's.", OBJECT_NAME),
  container: text("The container's name, when it is not the component's.", LABEL),
  reload: oneOf('`live` when it rereads its files, so that a renewal need not restart it.', ['restart', 'live']),
  hosts: listOf('More names and addresses for its serving certificates.', text('A name or an address.'), LIMITS.hosts),
  caBundle,
  credentials: mapOf('Its certificates, by name.', LABEL, credentialSchema, LIMITS.credentials),
});

const secretFields = {
  name: text("The Secret's name.", OBJECT_NAME),
  namespace: text("It must be the layout's.", LABEL),
} as const;
const secretKey = fields('One file of a Secret of yours.', { ...secretFields, key: text('The data key.', DATA_KEY) }, [
  'name',
  'key',
]);

export const externalEtcdSchema = fields(
  'An etcd that certplan issues nothing for.',
  {
    endpoints: { type: ['array', 'string'], description: 'Client URLs.', items: text('A URL.'), minItems: 1, maxItems: 100 },
    keyPrefix: text('Where the data is kept in etcd.', {
      pattern: '^[\\w./@+-]+$',
      title: 'a path of letters, digits and _./@+-',
    }),
    secretRef: fields('A Secret of yours with ca.crt, tls.crt and tls.key.', secretFields, ['name']),
    caSecret: secretKey,
    certSecret: secretKey,
    keySecret: secretKey,
  },
  ['endpoints'],
);

export const specSchema = fields('The PKI.', {
  profile: oneOf('A ready set of components.', ['karmada', 'spark-operator']),
  layout: KARMADA_LAYOUT,
  clusterDomain: text('Default: cluster.local.'),
  keys,
  validity: fields('Lifetimes.', {
    leaf: duration('Default: 365d.'),
    authority: duration('Default: 3650d.'),
    renewal: oneOf('Under `manual`, only `certplan renew` renews.', ['automatic', 'manual']),
  }),
  secrets: oneOf('Which Secrets to emit. Default: those that a workload in the input uses.', ['used', 'all', 'none']),
  provider,
  caBundle,
  authorities: mapOf('Certificate authorities, by name.', LABEL, fields('An authority.', { keys, provider }), LIMITS.authorities),
  components: mapOf("Your own components, and changes to the profile's.", LABEL, componentSchema, LIMITS.components),
  karmada: fields('Settings of the karmada profile.', {
    endpoint: text("The API server's URL for agents and people."),
    members: listOf('Member clusters that run karmada-agent.', text("A member's name.", LABEL), LIMITS.members),
    etcd: fields('etcd.', { external: externalEtcdSchema }),
  }),
  sparkOperator: fields('Settings of the spark-operator profile.', {
    mode: oneOf('How the webhook gets its certificate. Default: secret.', ['secret', 'filesystem', 'self-signed']),
  }),
  encryption: fields(
    'Encrypts the Secrets.',
    {
      sops: fields('SOPS.', { age: { ...listOf('Recipients.', text('An age recipient.'), 100), minItems: 1 } }, ['age']),
    },
    ['sops'],
  ),
  monitoring: fields('Alerts.', {
    prometheusRule: fields('Emits a PrometheusRule.', {
      labels: mapOf('Labels by which Prometheus selects it.', LABEL_KEY, text('A value.', LABEL_VALUE)),
    }),
  }),
  state: stateSchema,
});

/** The one source of the layout's types, its validation and editors' completion. */
export const layoutSchema = {
  $schema: 'http://json-schema.org/draft-07/schema#',
  ...fields(
    'The PKI that certplan renders.',
    {
      apiVersion: { enum: [API_VERSION] },
      kind: { enum: [KIND] },
      metadata: {
        type: 'object',
        properties: { name: text("The layout's name.", OBJECT_NAME), namespace: text('Where the components run.', LABEL) },
        required: ['name', 'namespace'],
      },
      spec: specSchema,
    },
    ['apiVersion', 'kind', 'metadata', 'spec'],
  ),
} as const;
