import type { ErrorObject } from 'ajv';
import { closest, distance } from 'fastest-levenshtein';
import type { Path } from '../diagnostics.ts';
import { layoutSchema } from './schema.ts';
import { validate } from './validator.js';

interface Node {
  properties?: Record<string, Node>;
  additionalProperties?: Node | boolean;
  propertyNames?: Node;
  items?: Node;
  enum?: readonly unknown[];
  title?: string;
}

const ROOT = layoutSchema as Node;

function childOf(node: Node | undefined, step: string | number): Node | undefined {
  if (typeof step === 'number') return node?.items;
  if (node?.properties && Object.hasOwn(node.properties, step)) return node.properties[step];
  return typeof node?.additionalProperties === 'object' ? node.additionalProperties : undefined;
}

/** Takes a listed word in any letter case, a field with no value as absent, and a name with no value as having no settings. */
export function tidy(value: unknown, node: Node | undefined = ROOT): unknown {
  if (typeof value === 'string') return node?.enum?.find((word) => String(word).toLowerCase() === value.toLowerCase()) ?? value;
  if (Array.isArray(value)) return value.map((item) => tidy(item, node?.items ?? {}));
  if (typeof value !== 'object' || value === null) return value;
  const entries = Object.entries(value).flatMap(([key, item]) => {
    const child = childOf(node, key);
    if (!child) return [[key, item]];
    if (item !== null) return [[key, tidy(item, child)]];
    return node?.propertyNames ? [[key, {}]] : [];
  });
  return Object.fromEntries(entries);
}

export function suggestion(word: string, known: readonly string[]): string {
  if (known.length === 0) return 'remove it';
  const near = closest(word, known);
  const isNear = distance(word.toLowerCase(), near.toLowerCase()) <= Math.max(2, word.length / 3);
  return isNear ? `did you mean ${near}?` : `choose from ${known.slice(0, 20).join(', ')}`;
}

/** A generated layout may repeat one mistake a great many times. */
const MOST_PROBLEMS = 200;
const INLINE_DATA = /^(ca|cert|key)Data$/;
const TYPE_NAMES: Record<string, string> = { object: 'a map', array: 'a list', string: 'a string', integer: 'a whole number' };

function pathOf(document: unknown, pointer: string): Path {
  let value = document;
  return pointer
    .split('/')
    .slice(1)
    .map((escaped) => {
      const step = Array.isArray(value) ? Number(escaped) : escaped.replaceAll('~1', '/').replaceAll('~0', '~');
      value = (value as Record<string, unknown>)[step];
      return step;
    });
}

function explain(document: unknown, { instancePath, keyword, params, propertyName, message }: ErrorObject): [Path, string] {
  const path = pathOf(document, instancePath);
  const node = path.reduce<Node | undefined>(childOf, ROOT);
  if (propertyName !== undefined) return [[...path, propertyName], `this name must be ${node?.propertyNames?.title}`];
  switch (keyword) {
    case 'additionalProperties': {
      const field = String(params.additionalProperty);
      const remedy = INLINE_DATA.test(field)
        ? 'a layout holds no credentials. Put them in a Secret, and name it with secretRef, or with caSecret, certSecret and keySecret'
        : suggestion(field, Object.keys(node?.properties ?? {}));
      return [[...path, field], `unknown field; ${remedy}`];
    }
    case 'required':
      return [[...path, String(params.missingProperty)], 'is required; add it'];
    case 'enum':
      return [path, `must be ${node?.enum?.length === 1 ? '' : 'one of '}${node?.enum?.join(', ')}`];
    case 'type':
      return [
        path,
        `must be ${[params.type]
          .flat()
          .map((type: string) => TYPE_NAMES[type])
          .join(' or ')}`,
      ];
    case 'maxItems':
    case 'maxProperties':
      return [
        path,
        node?.title ? `must be ${node.title}` : `has more than the limit of ${params.limit} entries; divide them among layouts`,
      ];
    default:
      return [path, node?.title ? `must be ${node.title}` : String(message)];
  }
}

/** What the schema has against a document: each field, and what to do about it. */
export function schemaProblems(document: unknown): [Path, string][] {
  if (validate(document)) return [];
  // A bad name is reported twice, and only the other report says why.
  return (validate.errors ?? [])
    .filter(({ keyword }) => keyword !== 'propertyNames')
    .slice(0, MOST_PROBLEMS)
    .map((problem) => explain(document, problem));
}
