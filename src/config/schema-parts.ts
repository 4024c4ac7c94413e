/** Builders that keep the schemas short, and their literal types exact. */

export const LIMITS = { components: 5000, members: 5000, hosts: 1000, authorities: 100, credentials: 50 } as const;

type Fields<P, R> = { type: 'object'; description: string; properties: P; required: R; additionalProperties: false };

export function fields<const P, const R extends readonly (keyof P)[] = []>(
  description: string,
  properties: P,
  required?: R,
): Fields<P, R> {
  return { type: 'object', description, properties, required: (required ?? []) as R, additionalProperties: false };
}

/** `title` finishes the sentence "must be ..." when the pattern does not match. */
export interface Spelling {
  pattern: string;
  title: string;
}

type MapOf<V> = { type: 'object'; description: string; propertyNames: Spelling; additionalProperties: V; maxProperties: number };

export function mapOf<const V>(description: string, names: Spelling, values: V, maxProperties = 1000): MapOf<V> {
  return { type: 'object', description, propertyNames: names, additionalProperties: values, maxProperties };
}

export function listOf<const V>(
  description: string,
  items: V,
  maxItems = 1000,
): { type: 'array'; description: string; items: V; maxItems: number } {
  return { type: 'array', description, items, maxItems };
}

export function text(description: string, spelling?: Spelling): { type: 'string'; description: string } {
  return { type: 'string', description, ...spelling };
}

export function oneOf<const V extends readonly string[]>(description: string, values: V): { description: string; enum: V } {
  return { description, enum: values };
}

export const LABEL: Spelling = {
  pattern: '^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$',
  title: 'at most 63 lower-case letters, digits and inner dashes',
};
export const OBJECT_NAME: Spelling = {
  pattern: '^(?=.{1,253}$)[a-z0-9]([a-z0-9-]*[a-z0-9])?(\\.[a-z0-9]([a-z0-9-]*[a-z0-9])?)*$',
  title: 'a Kubernetes name: lower-case letters, digits, inner dashes and dots',
};
const LABEL_WORD = '[A-Za-z0-9]([\\w.-]{0,61}[A-Za-z0-9])?';
export const LABEL_KEY: Spelling = {
  pattern: `^([a-z0-9]([a-z0-9.-]{0,251}[a-z0-9])?/)?${LABEL_WORD}$`,
  title: "a label's key: at most 63 letters, digits and inner ._-, after an optional DNS name and /",
};
export const LABEL_VALUE: Spelling = {
  pattern: `^(${LABEL_WORD})?$`,
  title: "a label's value: at most 63 letters, digits and inner ._-",
};
export const DATA_KEY: Spelling = {
  pattern: '^(?!\\.\\.|\\.$|__proto__$)[\\w.-]{1,253}$',
  title: "a Secret's data key: letters, digits, dashes, underscores and dots",
};
export const ABSOLUTE_PATH: Spelling = {
  pattern: '^(/(?!\\.\\.?(/|$))[\\w.@+-]+)+/?$',
  title: 'an absolute path of letters, digits and _.@+- with no . or .. step',
};
export const ALGORITHM = oneOf('The key algorithm.', ['ECDSA-P256', 'ECDSA-P384', 'RSA-2048', 'RSA-3072', 'RSA-4096']);
export const KARMADA_LAYOUT = oneOf(
  "Karmada's Secrets: packed as karmadactl init packs them (the default), or one for each use.",
  ['legacy', 'split'],
);
