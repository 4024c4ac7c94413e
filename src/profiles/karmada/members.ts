/** Pull-mode members: each agent's kubeconfig, and its permissions in the Karmada API. */
import type { Layout } from '../../config/types.ts';
import { type Diagnostic, error } from '../../diagnostics.ts';
import type { ComponentBlueprint, Survey } from '../../plan/blueprint.ts';
import type { Grant, PolicyRule } from '../../plan/plan.ts';
import { API_SERVER, KUBECONFIG, mountedAs } from './components.ts';

const AGENT = 'karmada-agent';
export const CLUSTER_NAMESPACE = 'karmada-cluster';

function userOf(member: string): string {
  return `system:karmada:agent:${member}`;
}

function rule(apiGroup: string, resources: string[], verbs: string[], resourceNames?: string[]): PolicyRule {
  return { apiGroups: [apiGroup], resources, ...(resourceNames && { resourceNames }), verbs };
}

/** The roles that `karmadactl register` makes. */
export function agentGrants(member: string): Grant[] {
  const name = `system:karmada:${member}:agent`;
  const user = userOf(member);
  const clusterRules = [
    rule('cluster.karmada.io', ['clusters'], ['create', 'list', 'watch']),
    rule('cluster.karmada.io', ['clusters'], ['get', 'delete'], [member]),
    rule('cluster.karmada.io', ['clusters/status'], ['update'], [member]),
    rule(
      'config.karmada.io',
      ['resourceinterpreterwebhookconfigurations', 'resourceinterpretercustomizations'],
      ['get', 'list', 'watch'],
    ),
    rule('', ['namespaces'], ['get']),
    rule('', ['services'], ['list', 'watch']),
    rule('', ['events'], ['create', 'patch', 'update']),
    rule('coordination.k8s.io', ['leases'], ['get', 'create', 'update']),
    rule('certificates.k8s.io', ['certificatesigningrequests'], ['get', 'create']),
  ];
  const secretRules = [
    rule('', ['secrets'], ['create']),
    rule('', ['secrets'], ['get', 'patch'], [member, `${member}-impersonator`]),
  ];
  const workRules = [
    rule('work.karmada.io', ['works'], ['get', 'list', 'watch', 'create', 'update', 'delete']),
    rule('work.karmada.io', ['works/status'], ['patch', 'update']),
  ];
  return [
    { name, user, rules: clusterRules },
    { name: `${name}-secret`, namespace: CLUSTER_NAMESPACE, user, rules: secretRules },
    { name: `${name}-work`, namespace: `karmada-es-${member}`, user, rules: workRules },
  ];
}

export function readMembers(layout: Layout, problems: Diagnostic[]): string[] {
  const members = layout.spec.karmada?.members ?? [];
  members.forEach((member, index) => {
    if (userOf(member).length <= 64) return;
    problems.push(
      error(
        `gives the user ${userOf(member)}, longer than the 64 characters of a CN; use a shorter name`,
        layout.place('karmada', 'members', index),
      ),
    );
  });
  return [...new Set(members)];
}

export function agentComponents(
  members: readonly string[],
  endpoint: string | undefined,
  survey: Survey,
  problems: Diagnostic[],
): Record<string, ComponentBlueprint> {
  const found = new Map<string, Survey['containers']>(members.map((member) => [member, []]));
  for (const agent of survey.containers.filter(
    ({ name, flags }) => name === AGENT || (flags.has('karmada-kubeconfig') && flags.has('cluster-name')),
  )) {
    const member = agent.flags.get('cluster-name');
    const report = (message: string): void => void problems.push(error(message, agent.place));
    if (member === undefined) report('has no --cluster-name, so its member is unknown; add the flag');
    else if (member.includes('$')) report(`takes --cluster-name from ${member}, which only the cluster knows; write the name`);
    else if (!found.has(member))
      report(`is the agent of ${member}, which the layout does not list; add it to spec.karmada.members`);
    if (endpoint === undefined) report('is an agent, which dials the API server from outside; set spec.karmada.endpoint');
    found.get(member ?? '')?.push(agent);
  }
  if (endpoint === undefined) return {};

  const component = (member: string, agents: Survey['containers']): ComponentBlueprint => ({
    remote: true,
    essential: true,
    exactly: agents.map(({ workload, name }) => ({ ...workload, container: name })),
    replaces: ['karmada-kubeconfig'],
    credentials: {
      'api-client': {
        ...mountedAs('api-client'),
        secretName: `${AGENT}-api-client-cert`,
        usage: 'client',
        authority: 'main',
        link: 'api',
        commonName: userOf(member),
        groups: ['system:karmada:agents'],
        kubeconfig: {
          ...KUBECONFIG,
          secretName: `${AGENT}-config`,
          server: endpoint,
          context: agents[0]?.flags.get('karmada-context') || API_SERVER,
        },
        flags: { 'karmada-kubeconfig': 'kubeconfig' },
      },
    },
  });
  return Object.fromEntries([...found].map(([member, agents]) => [`${AGENT}-${member}`, component(member, agents)]));
}
