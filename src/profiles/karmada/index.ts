import type { Layout } from '../../config/types.ts';
import { type Diagnostic, error, refuse } from '../../diagnostics.ts';
import type { Blueprint, ComponentBlueprint, Credential, Survey } from '../../plan/blueprint.ts';
import { hostOfUrl, normaliseHost } from '../../plan/hosts.ts';
import { DEFAULT_FILES, credentialConfig, defaultSecretName, outsideProvider, own } from '../../plan/resolve.ts';
import { API_SERVER, AUTHORITIES, PKI, splitComponents } from './components.ts';
import { INTERNAL_ETCD_CLASH, readExternalEtcd, useExternalEtcd } from './external-etcd.ts';
import { etcdAuthorityPair, kubeletClient, legacyPlacement, packedPairs } from './legacy.ts';
import { CLUSTER_NAMESPACE, agentComponents, agentGrants, readMembers } from './members.ts';
import { operatorComponent } from './operator.ts';

type Components = Record<string, ComponentBlueprint>;

/** The Secrets of `karmadactl init` and of v1.11's deploy script. */
const OLD_SECRETS = ['karmada-cert', 'etcd-cert', 'karmada-webhook-cert', 'karmada-cert-secret', 'webhook-cert'];
/** In `legacy` the PKI folder is one mount, so what cannot be packed into it stands beside it. */
const BESIDE_PKI = '/etc/karmada';

const DIALS_ETCD = {
  flag: 'etcd-servers',
  server: 'etcd',
  remedy:
    "If that is another etcd, set spec.karmada.etcd.external. If it is this one, make the flag agree with the layout's " +
    'namespace and spec.clusterDomain, or list the name in spec.components.etcd.hosts',
};

function pathsOf({ mountPath, dataKeys }: Credential): NonNullable<Credential['formerPaths']> {
  const files = Object.entries({ ...DEFAULT_FILES, ...dataKeys }).filter(([, file]) => file !== null);
  const dir = mountPath && mountPath !== PKI ? [mountPath] : [];
  return { dir, ...Object.fromEntries(files.map(([role, file]) => [role, [`${mountPath}/${file}`]])) };
}

function isOutside(layout: Layout, component: string, name: string, { authority, kind }: Credential): boolean {
  const provider = outsideProvider(layout, authority, credentialConfig(layout, component, name)?.provider);
  return Boolean(kind === 'token' ? provider?.filesystem : provider);
}

/** Gives each credential its place in the chosen layout, and notes the other's so that paths and volumes can be carried over. */
function arrange(layout: Layout, legacy: boolean): Components {
  const components = splitComponents(layout);
  for (const [component, blueprint] of Object.entries(components)) {
    const secrets = [...OLD_SECRETS];

    for (const [name, split] of Object.entries(blueprint.credentials)) {
      const packed = { ...split, ...legacyPlacement(layout, component, name, split) };
      const beside = { ...split, mountPath: split.mountPath?.replace(PKI, BESIDE_PKI) };
      const chosen = !legacy ? split : isOutside(layout, component, name, split) ? beside : packed;
      blueprint.credentials[name] = { ...chosen, formerPaths: split.formerPaths ?? pathsOf(legacy ? split : packed) };
      secrets.push(split.secretName ?? defaultSecretName(component, name));
      if (split.kubeconfig) secrets.push('kubeconfig');
    }
    if (component === 'karmada-scheduler-estimator') {
      // The first release of the split layout had estimators borrow this one.
      secrets.push('karmada-metrics-adapter-cert');
      // Where its certificate is everyone's, a new member must not restart the whole control plane.
      blueprint.ignoresServices = blueprint.credentials.server?.identity !== undefined;
    }
    if (component !== 'etcd' && blueprint.credentials['etcd-client']) blueprint.dials = [DIALS_ETCD];
    blueprint.replaces = secrets;
  }
  return components;
}

/** Adds what `karmadactl init` stores but no flag names. */
function packTheRest(layout: Layout, components: Components, authorities: string[]): void {
  const { leaves, signers } = packedPairs(layout, 'karmada-cert', authorities);
  const { etcd, [API_SERVER]: apiServer } = components;
  if (apiServer) {
    apiServer.stored = [...Object.values(leaves), ...signers];
    if (!outsideProvider(layout, 'main')) {
      const client = kubeletClient(layout);
      apiServer.flags = apiServer.flags?.filter(({ name }) => !client.flagsIfPresent?.[name]);
      apiServer.credentials = { 'kubelet-client': client, ...apiServer.credentials };
    }
  }
  if (etcd?.credentials.server?.identity) etcd.stored = [etcdAuthorityPair()];
}

/**
 * Certificates that kube-controller-manager signs come with no chain. Under an imported intermediate, the root in
 * ca.crt cannot verify them, so the API server gets a file that also has the intermediate.
 */
function trustSignedRequests({ spec: { state } }: Layout, apiServer: ComponentBlueprint): void {
  const [signs, other] = [state, state?.rotation?.other].map(
    (keys) => (own(keys?.authorities, 'main')?.imported?.chain?.length ?? 0) > 1,
  );
  const { server } = apiServer.credentials;
  if (!server || !(signs || other)) return;
  const { 'client-ca-file': role = 'ca', ...flags } = server.flags ?? {};
  const { volume, mountPath, mount, secretName = `${API_SERVER}-cert` } = server;
  const dataKeys = { cert: null, key: null, ca: 'client-ca.crt' };
  const file: Credential = { kind: 'signer', authority: 'main', link: 'api', withSigners: true, secretName, dataKeys };
  // Once the intermediate is dropped, the file stays only for the pods of the stage before.
  if (!signs && state?.rotation?.stage === 3) {
    apiServer.stored = [...(apiServer.stored ?? []), file];
    return;
  }
  server.flags = flags;
  apiServer.credentials['client-ca'] = { ...file, volume, mountPath, mount, flags: { 'client-ca-file': role } };
}

function readEndpoint(layout: Layout, problems: Diagnostic[]): { url: string; host: string } | undefined {
  const text = layout.spec.karmada?.endpoint;
  if (text === undefined) return undefined;
  const host = /^https:\/\/[^\s@*]+$/i.test(text) ? hostOfUrl(text) : undefined;
  if (host) return { url: new URL(text).href.replace(/\/$/, ''), host };
  problems.push(error('must be a URL, such as https://karmada.example.com:5443', layout.place('karmada', 'endpoint')));
  return undefined;
}

/** The chart makes its own certificates in a hook, and keeps the Karmada API's objects in strings, where no caBundle can reach. */
function refuseHelmChart({ containers }: Survey): void {
  const chartPod = containers.find(({ flags }) =>
    /^\/etc\/(kubernetes|karmada)\/pki\/server-ca\.crt$/.test(flags.get('client-ca-file') ?? ''),
  );
  if (!chartPod) return;
  const remedy = "install from Karmada's plain manifests (artifacts/deploy) or its operator";
  refuse(
    `comes from Karmada's Helm chart, which makes its own certificates in a hook Job and is not supported; ${remedy}`,
    chartPod.place,
  );
}

/** kube-controller-manager takes one CA for all its signers, or one for each, and exits when it is given both. */
function reportSeparateSigners({ namespace }: Layout, { containers }: Survey, problems: Diagnostic[]): void {
  for (const container of containers.filter(({ workload }) => workload.namespace === namespace)) {
    const flag = [...container.flags.keys()].find((name) => /^cluster-signing-.+-cert-file$/.test(name));
    if (flag && container.name.endsWith('kube-controller-manager'))
      problems.push(
        error(
          `has --${flag}, which cannot stand beside certplan's --cluster-signing-cert-file; remove it and its key`,
          container.place,
        ),
      );
  }
}

export function karmadaBlueprint(layout: Layout, survey: Survey): Blueprint {
  refuseHelmChart(survey);
  const diagnostics: Diagnostic[] = [];
  if (own(layout.spec.components, 'legacy'))
    refuse("is the name under which the profile's shared keys are derived; choose another", layout.place('components', 'legacy'));
  reportSeparateSigners(layout, survey, diagnostics);
  const legacy = layout.spec.layout !== 'split';
  const endpoint = readEndpoint(layout, diagnostics);
  const etcd = readExternalEtcd(layout, diagnostics);
  const members = readMembers(layout, diagnostics);
  const authorities = AUTHORITIES.filter(({ name }) => !(etcd && name === 'etcd'));
  const names = authorities.map(({ name }) => name);

  const components = arrange(layout, legacy);
  if (etcd) {
    components.etcd = { credentials: {}, unpublished: true, forbidden: INTERNAL_ETCD_CLASH };
    for (const component of Object.values(components))
      useExternalEtcd(component, etcd, `${legacy ? BESIDE_PKI : PKI}/etcd-client`);
  }
  if (legacy) packTheRest(layout, components, names);
  const apiServer = components[API_SERVER];
  if (apiServer) trustSignedRequests(layout, apiServer);
  if (endpoint) apiServer?.hosts?.push(endpoint.host);

  const listed = own(layout.spec.components, API_SERVER)?.hosts ?? [];
  const apiHosts = [...listed.flatMap((host) => normaliseHost(host) ?? []), ...(endpoint ? [endpoint.host] : [])];
  return {
    authorities,
    components: {
      ...components,
      ...agentComponents(members, endpoint?.url, survey, diagnostics),
      ...operatorComponent(layout, survey, { authorities: names, apiHosts, etcd }, diagnostics),
    },
    grants: members.flatMap(agentGrants),
    grantsNamespace: CLUSTER_NAMESPACE,
    expectedHooks: [
      { kind: 'ConfigMap', remedy: `set spec.karmada.endpoint to it, or list it in spec.components.${API_SERVER}.hosts` },
      {
        kind: 'ResourceInterpreterWebhookConfiguration',
        remedy: 'list it in spec.components.karmada-interpreter-webhook-example.hosts',
      },
    ],
    diagnostics,
  };
}
