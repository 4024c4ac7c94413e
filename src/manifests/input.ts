import type { Resource } from '../krm/resource.ts';
import type { Survey } from '../plan/blueprint.ts';
import { flagValues } from './command-line.ts';
import { type Hook, findHooks } from './hooks.ts';
import { type Service, findServices } from './services.ts';
import { isLocalConfig, typeOf } from './shape.ts';
import { type Workload, findWorkloads } from './workloads.ts';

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

/** The input as a profile may see it. */
export function surveyOf({ objects, workloads }: Input, defaultNamespace: string): Survey {
  return {
    containers: workloads.flatMap(({ resource, namespace, spec, templatePath }) =>
      spec.containers.map((container, index) => ({
        workload: { kind: resource.kind, name: resource.name, namespace },
        name: container.name,
        flags: flagValues(container),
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
