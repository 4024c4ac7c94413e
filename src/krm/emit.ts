/** Writes new YAML that Kubernetes, YAML 1.1 and YAML 1.2 all read alike. No line is folded. */
import {
  COLLECTION_STYLE,
  DEFAULT_SCALAR_STYLE_RULES,
  DUMP_SCHEMA,
  EVENT_ID,
  present,
  SCALAR_STYLE,
  type Node as Tree,
  type ScalarLayout,
  type ScalarNode,
  type ScalarStyle,
} from 'js-yaml';
import { align } from './align.ts';
import type { Document, Node } from './document.ts';
import { resolvePlain } from './scalars.ts';
import { equal, isMap } from './values.ts';

export type { Tree };

/** What stood where a value is written. The value's scalars take their spelling from it. */
export interface Model {
  document: Document;
  node: Node;
}

export interface Style {
  /** Columns by which a map is indented under its key. */
  indent: number;
  /** Whether a list is indented under its key. */
  indentLists: boolean;
  /** Set where the lines that follow would become part of a block scalar. */
  noBlockScalars?: boolean;
}

export const KUBERNETES_STYLE: Style = { indent: 2, indentLists: false };

const STRING = 'tag:yaml.org,2002:str';
/** Marks a number, boolean or null that is already spelled. */
const SPELLED = 'spelled';
const STRING_RULES = Object.values(DEFAULT_SCALAR_STYLE_RULES);
/** `|+` would take in the empty lines after it. Go's parser breaks lines at NEL, LS and PS, and stumbles on a leading tab. */
const NEEDS_ESCAPES = /\n\n$|^\s+$|^\n*\t|[\x85\u2028\u2029]/;

/** The dumper's patterns overflow the stack on megabytes of text, so it is handed such text only after it has tried them. */
const LONG = 256 * 1024;

type StringNode = ScalarNode & { long?: string };

function scalar(value: string, tag: string, style: ScalarStyle): ScalarNode {
  return { kind: 'scalar', tag, tagged: false, style, value };
}

function stringTree(value: string, preferred: ScalarStyle = SCALAR_STYLE.PLAIN): StringNode {
  if (value.length > LONG) return { ...scalar('', STRING, SCALAR_STYLE.DOUBLE_QUOTED), long: value };
  const unfit =
    preferred === SCALAR_STYLE.PLAIN
      ? resolvePlain(value) !== value || value === '='
      : preferred === SCALAR_STYLE.SINGLE_QUOTED && value.includes('\n');
  return scalar(value, STRING, unfit || NEEDS_ESCAPES.test(value) ? SCALAR_STYLE.DOUBLE_QUOTED : preferred);
}

function spell(value: unknown): string {
  if (typeof value !== 'number') return String(value ?? null);
  if (!Number.isFinite(value)) return Number.isNaN(value) ? '.nan' : value > 0 ? '.inf' : '-.inf';
  // YAML 1.1 knows an exponent only after a point.
  return String(value).replace(/^(-?\d+)e/, '$1.0e');
}

function scalarTree(value: unknown, model?: Model): ScalarNode {
  const event = model?.document.event(model.document.resolve(model.node));
  if (model && event?.type === EVENT_ID.SCALAR) {
    const { document, node } = model;
    if (typeof value === 'string') return stringTree(value, document.isJson ? undefined : event.style);
    const spelling = document.scalarText(node);
    if (spelling !== '' && equal(resolvePlain(spelling), value)) return scalar(spelling, SPELLED, SCALAR_STYLE.PLAIN);
  }
  return typeof value === 'string' ? stringTree(value) : scalar(spell(value), SPELLED, SCALAR_STYLE.PLAIN);
}

export function listTree(items: Tree[]): Tree {
  return { kind: 'sequence', tag: '', tagged: false, style: COLLECTION_STYLE.BLOCK, items };
}

export function mapTree(pairs: readonly (readonly [string, Tree])[]): Tree {
  const items = pairs.map(([key, value]) => ({ key: stringTree(key), value }));
  return { kind: 'mapping', tag: '', tagged: false, style: COLLECTION_STYLE.BLOCK, items };
}

export function treeOf(value: unknown, model?: Model): Tree {
  const within = (node: Node | undefined): Model | undefined =>
    model && node !== undefined ? { document: model.document, node } : undefined;
  if (Array.isArray(value)) {
    const items = model?.document.isList(model.node) ? model.document.children(model.node) : [];
    const old = items.length === value.length ? undefined : items.map((item) => model?.document.value(item));
    const origins = old ? align(old, value) : [...items.keys()];
    return listTree(value.map((item, index) => treeOf(item, within(items[origins[index] ?? -1]))));
  }
  if (!isMap(value)) return scalarTree(value, model);
  const members = model?.document.isMap(model.node) ? model.document.members(model.node) : undefined;
  const keys = Object.keys(value).filter((key) => value[key] !== undefined);
  return mapTree(keys.map((key) => [key, treeOf(value[key], within(members?.get(key)))]));
}

function holdsList(tree: Tree): boolean {
  return tree.kind === 'sequence' || (tree.kind === 'mapping' && tree.items.some(({ value }) => holdsList(value)));
}

/** Whole lines, starting at the margin. */
export function blockText(tree: Tree, { indent, indentLists, noBlockScalars }: Style = KUBERNETES_STYLE): string {
  const chooseStyle = (layout: ScalarLayout): void => {
    const node: StringNode = layout.node;
    node.value = node.long ?? node.value;
    if (node.tag === SPELLED || node.long !== undefined) return;
    for (const rule of STRING_RULES) rule(layout);
    const isBlock = layout.style === SCALAR_STYLE.LITERAL_BLOCK || layout.style === SCALAR_STYLE.FOLDED_BLOCK;
    // Go's parser ends a plain scalar at either of these inside brackets.
    const isCutShort = layout.flowOnly && layout.style === SCALAR_STYLE.PLAIN && /[?:]/.test(layout.node.value);
    if ((isBlock && noBlockScalars) || isCutShort) layout.style = SCALAR_STYLE.DOUBLE_QUOTED;
  };
  return present([{ contents: tree, directives: [] }], {
    schema: DUMP_SCHEMA,
    lineWidth: -1,
    quoteStyle: 'double',
    // Any other width would pad the space after each dash.
    indent: indent !== 2 && holdsList(tree) ? 2 : indent,
    seqNoIndent: !indentLists,
    scalarStyleRules: [chooseStyle],
  });
}

/** The entries of a map or list on one line, without the brackets. */
export function flowEntries(tree: Tree): string {
  return blockText({ ...tree, style: COLLECTION_STYLE.FLOW } as Tree).slice(1, -2);
}

/** JSON that YAML parsers read too: they refuse some characters that JSON leaves unescaped. */
export function jsonText(value: unknown, indent = ''): string {
  const escape = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return JSON.stringify(value, null, indent).replace(/[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]/g, escape);
}
