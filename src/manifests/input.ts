import type { V1Container } from '@kubernetes/client-node';
import type { Resource } from '../krm/resource.ts';
import type { Survey } from '../plan/blueprint.ts';
import { expandVariables, flagValues } from './command-line.ts';
import { type Hook, findHooks } from './hooks.ts';
import { type Service, findServices } from './services.ts';
import { isLocalConfig, typeOf } from './shape.ts';
import { type Workload, findWorkloads, isOffspring } from './workloads.ts';

/** What a render is given, sorted by what it is. */
export interface Input {
  /** All but those that are never applied: local config, and a kustomization. */
  objects: Resource[];
  workloads: Workload[];
  services: Service[];
  hooks: Hook[];
}

export function isApplied(resource: Resource): boolean {
  return (
    resource.kind !== '' &&
    !/^(certplan\.dev|kpt\.dev|kustomize\.config\.k8s\.io)\//.test(resource.apiVersion) &&
    !isLocalConfig(resource)
  );
}

export function readInput(resources: readonly Resource[], namespace: string): Input {
  const objects = resources.filter(isApplied);
  return {
    objects,
    workloads: findWorkloads(objects, namespace),
    services: findServices(objects, namespace),
    hooks: findHooks(objects, namespace),
  };
}

/** Flags as the program gets them, as far as the manifest tells. */
export function expandedFlags(container: V1Container, namespace: string): Map<string, string> {
  const variables = new Map<string, string | undefined>();
  const expand = (text: string): string => expandVariables(text, (name) => variables.get(name));
  for (const { name, value, valueFrom } of container.env ?? []) {
    const fromField = valueFrom?.fieldRef?.fieldPath === 'metadata.namespace' ? namespace : undefined;
    variables.set(name, valueFrom ? fromField : expand(String(value ?? '')));
  }
  return new Map([...flagValues(container)].map(([name, value]) => [name, expand(value)]));
}

/** The input as a profile may see it. */
export function surveyOf({ objects, workloads }: Input, defaultNamespace: string): Survey {
  return {
    containers: workloads
      .filter((workload) => !isOffspring(workload))
      .flatMap(({ resource, namespace, spec, templatePath }) =>
        spec.containers.map((container, index) => ({
          workload: { kind: resource.kind, name: resource.name, namespace },
          name: container.name,
          flags: expandedFlags(container, namespace),
          get place() {
            return resource.place([...templatePath, 'spec', 'containers', index]);
          },
        })),
      ),
    objects: (type) =>
      objects
        .filter((resource) => typeOf(resource) === type)
        .map((resource) => ({
          name: resource.name,
          namespace: resource.namespace || defaultNamespace,
          read: (path) => resource.read(path),
          place: (path) => resource.place(path),
        })),
  };
}
