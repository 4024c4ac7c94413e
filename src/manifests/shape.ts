import { type Diagnostic, type Path, error, refuseOnErrors } from '../diagnostics.ts';
import type { Resource } from '../krm/resource.ts';
import { childOf } from '../krm/values.ts';

/**
 * The types of the fields that certplan reads. `[x]` is a list of x; the key `*` stands for every key of a map.
 * A field may be absent or null, unless it is `required`, which is text.
 */
export type Shape = 'text' | 'required' | 'scalar' | readonly [Shape] | { readonly [field: string]: Shape };

function mismatches(value: unknown, shape: Shape, path: Path, report: (path: Path, wanted: string) => void): void {
  if (shape === 'text' || shape === 'required') {
    if (typeof value !== 'string') report(path, 'a string; put it in quotes');
  } else if (shape === 'scalar') {
    if (typeof value === 'object') report(path, 'a string; put it in quotes');
  } else if (Array.isArray(shape)) {
    if (!Array.isArray(value)) return report(path, 'a list');
    value.forEach((item, index) => mismatches(item, shape[0], [...path, index], report));
  } else {
    if (typeof value !== 'object' || value === null || Array.isArray(value)) return report(path, 'a map');
    const fields = shape as Record<string, Shape>;
    for (const key in fields)
      if (fields[key] === 'required' && (childOf(value, key) ?? null) === null) report([...path, key], 'given; add it');
    for (const [key, item] of Object.entries(value)) {
      const wanted = Object.hasOwn(fields, key) ? fields[key] : fields['*'];
      if (wanted && item !== null) mismatches(item, wanted, [...path, key], report);
    }
  }
}

/** Reads a field, and refuses it with its line when it, or a part of it, has the wrong type. */
export function readShaped<T>(resource: Resource, path: Path, shape: Shape): T | undefined {
  const value = resource.read<T>(path);
  if (value === undefined) return undefined;
  const problems: Diagnostic[] = [];
  mismatches(value, shape, path, (at, wanted) => problems.push(error(`must be ${wanted}`, resource.place(at))));
  refuseOnErrors(problems);
  return value;
}

/** The entries of a field such as `data`, each value as text. */
export function textEntries(resource: Resource, field: string): [string, string][] {
  const map = readShaped<object>(resource, [field], { '*': 'scalar' }) ?? {};
  return Object.entries(map).map(([key, value]) => [key, String(value ?? '')]);
}

export function groupOf({ apiVersion }: Resource): string {
  return apiVersion.slice(0, Math.max(0, apiVersion.indexOf('/')));
}

/** The kind with its API group, as in `Deployment.apps`; core kinds stand alone. */
export function typeOf(resource: Resource): string {
  const group = groupOf(resource);
  return group ? `${resource.kind}.${group}` : resource.kind;
}

export function annotationsOf(resource: Resource): Record<string, string | undefined> {
  return readShaped(resource, ['metadata', 'annotations'], { '*': 'scalar' }) ?? {};
}

/** Hosts hand such objects to functions, but never apply them. */
export function isLocalConfig(resource: Resource): boolean {
  const value = annotationsOf(resource)['config.kubernetes.io/local-config'];
  return value !== undefined && String(value) !== 'false';
}
