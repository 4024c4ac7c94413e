/** Fits the roles of a component's ServiceAccount to what the plan says it needs. */
import type { RbacV1Subject, V1PolicyRule, V1RoleRef } from '@kubernetes/client-node';
import { type Diagnostic, warning } from '../diagnostics.ts';
import type { Resource } from '../krm/resource.ts';
import type { Access } from '../plan/plan.ts';
import type { Target } from './match.ts';
import { type Shape, readShaped, typeOf } from './shape.ts';

export const RBAC = 'rbac.authorization.k8s.io';
const RULES: Shape = [{ apiGroups: ['text'], resources: ['text'], resourceNames: ['text'], verbs: ['text'] }];

function rulesOf(role: Resource): V1PolicyRule[] {
  return readShaped<V1PolicyRule[]>(role, ['rules'], RULES) ?? [];
}

function isReplaced({ apiGroups, resources, resourceNames, verbs }: V1PolicyRule, access: Access): boolean {
  if (!apiGroups?.includes(access.apiGroup) || !resources?.some((resource) => access.resources.includes(resource))) return false;
  if (resourceNames?.length) return resourceNames.every((name) => access.replaces.names.includes(name));
  return (verbs ?? []).every((verb) => access.replaces.verbs.includes(verb));
}

/** The new rules stand where the first replaced one stood. A rule that also covers other resources keeps those. */
function fitRules(rules: readonly V1PolicyRule[], access: Access, grants: boolean): V1PolicyRule[] {
  const { apiGroup, resources, names, verbs, namedVerbs } = access;
  const base = { apiGroups: [apiGroup], resources };
  const wanted = [
    { ...base, verbs },
    { ...base, resourceNames: names, verbs: namedVerbs },
  ].filter((rule) => grants && rule.verbs.length > 0);
  const fitted = rules.flatMap((rule) => {
    if (!isReplaced(rule, access)) return [rule];
    const others = rule.resources?.filter((resource) => !resources.includes(resource)) ?? [];
    return [...(others.length > 0 ? [{ ...rule, resources: others }] : []), ...wanted.splice(0)];
  });
  return [...fitted, ...wanted];
}

export function fitAccess({ component, workload }: Target, objects: readonly Resource[], problems: Diagnostic[]): void {
  const { namespace, spec } = workload;
  const account = spec.serviceAccountName ?? 'default';
  const isAccount = (subject: RbacV1Subject): boolean =>
    subject.kind === 'ServiceAccount' && subject.name === account && (subject.namespace || namespace) === namespace;

  for (const access of component.access) {
    const { scope } = access;
    const inScope = (kind: string): Resource[] =>
      objects.filter(
        (object) =>
          typeOf(object) === `${kind}.${RBAC}` && (scope === 'ClusterRole' || (object.namespace || namespace) === namespace),
      );
    const subjectsOf = (role: Resource): RbacV1Subject[] =>
      inScope(`${scope}Binding`).flatMap((binding) => {
        const reference = binding.read<V1RoleRef>(['roleRef']);
        return reference?.kind === scope && reference.name === role.name
          ? (readShaped<RbacV1Subject[]>(binding, ['subjects'], [{}]) ?? [])
          : [];
      });
    const hasReplaced = (role: Resource): boolean => rulesOf(role).some((rule) => isReplaced(rule, access));
    const bound = inScope(scope).filter((role) => subjectsOf(role).some(isAccount));
    const own = bound.filter((role) => subjectsOf(role).every(isAccount));
    for (const role of bound.filter((each) => !own.includes(each) && hasReplaced(each))) {
      problems.push(
        warning(
          `is not narrowed, as others than ${account} are bound to it; give ${account} a role of its own`,
          role.place(['rules']),
        ),
      );
    }
    const grantor = own.find(hasReplaced) ?? own[0];
    for (const role of own) {
      const rules = fitRules(rulesOf(role), access, role === grantor);
      if (rules.length > 0 || hasReplaced(role)) role.write(['rules'], rules);
    }
  }
}
