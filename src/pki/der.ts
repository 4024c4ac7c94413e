/** node-forge's ASN.1 trees, with Buffers in place of its binary strings. */
import type { asn1 as Forge } from 'node-forge';
import asn1 from 'node-forge/lib/asn1.js';
import { Refusal, refuse } from '../diagnostics.ts';
import { toBytes } from './integers.ts';
import { memo } from './memo.ts';

export type Node = Forge.Asn1;

export const { Type } = asn1;
const { UNIVERSAL, CONTEXT_SPECIFIC } = asn1.Class;
const encodedOids = memo<string>();
const decodedOids = memo<string>();

export function encode(node: Node): Buffer {
  return Buffer.from(asn1.toDer(node).getBytes(), 'latin1');
}

export function primitive(type: Forge.Type, bytes: Buffer): Node {
  return asn1.create(UNIVERSAL, type, false, bytes.toString('latin1'));
}

export function sequence(...items: Node[]): Node {
  return asn1.create(UNIVERSAL, Type.SEQUENCE, true, items);
}

export function set(item: Node): Node {
  return asn1.create(UNIVERSAL, Type.SET, true, [item]);
}

export function explicit(tag: number, item: Node): Node {
  return asn1.create(CONTEXT_SPECIFIC, tag, true, [item]);
}

export function implicit(tag: number, bytes: Buffer): Node {
  return asn1.create(CONTEXT_SPECIFIC, tag, false, bytes.toString('latin1'));
}

export function integer(value: bigint): Node {
  const bytes = toBytes(value);
  return primitive(Type.INTEGER, bytes.readInt8() < 0 ? Buffer.concat([Buffer.of(0), bytes]) : bytes);
}

export function octets(bytes: Buffer): Node {
  return primitive(Type.OCTETSTRING, bytes);
}

export function bits(bytes: Buffer, unused = 0): Node {
  return primitive(Type.BITSTRING, Buffer.concat([Buffer.of(unused), bytes]));
}

export function oid(dotted: string): Node {
  return asn1.create(
    UNIVERSAL,
    Type.OID,
    false,
    encodedOids(dotted, () => asn1.oidToDer(dotted).getBytes()),
  );
}

/** RFC 5280 has two-digit years until 2049, and four-digit years after. */
export function time(seconds: number): Node {
  const text = new Date(seconds * 1000).toISOString().replace(/[-:T]|\.000/g, '');
  return text < '2050' ? primitive(Type.UTCTIME, Buffer.from(text.slice(2))) : primitive(Type.GENERALIZEDTIME, Buffer.from(text));
}

export const NULL = primitive(Type.NULL, Buffer.alloc(0));
export const TRUE = primitive(Type.BOOLEAN, Buffer.of(0xff));

/** The readers below throw on anything unexpected; this turns that into a refusal which quotes nothing. */
export function reading<T>(what: string, read: () => T): T {
  try {
    return read();
  } catch (thrown) {
    if (thrown instanceof Refusal) throw thrown;
    return refuse(`the ${what} is damaged: its content is not what its PEM label says. Copy it again from its source`);
  }
}

export function malformed(): never {
  throw new Error('unexpected ASN.1');
}

export function decode(der: Buffer): Node {
  // The published types lag behind: they know only the older `strict` flag in this position.
  return asn1.fromDer(der.toString('latin1'), { decodeBitStrings: false } as unknown as boolean);
}

export function isType(node: Node | undefined, type: Forge.Type): boolean {
  return node?.tagClass === UNIVERSAL && node.type === type;
}

export function isTrue(node: Node): boolean {
  return isType(node, Type.BOOLEAN) && node.value !== '\0';
}

export function hasTag(node: Node | undefined, tag: number): boolean {
  return node?.tagClass === CONTEXT_SPECIFIC && node.type === tag;
}

export function itemsOf(node: Node | undefined): Node[] {
  return Array.isArray(node?.value) ? node.value : malformed();
}

/** The items inside the one of these nodes that has the tag, if any has. */
export function itemsTagged(nodes: Node[], tag: number): Node[] {
  const node = nodes.find((candidate) => hasTag(candidate, tag));
  return node ? itemsOf(node) : [];
}

function contentOf(node: Node | undefined): string {
  return typeof node?.value === 'string' ? node.value : malformed();
}

export function bytesOf(node: Node | undefined): Buffer {
  return Buffer.from(contentOf(node), 'latin1');
}

export function bitsOf(node: Node | undefined): Buffer {
  return isType(node, Type.BITSTRING) ? bytesOf(node).subarray(1) : malformed();
}

export function oidOf(node: Node | undefined): string {
  const content = isType(node, Type.OID) ? contentOf(node) : malformed();
  return decodedOids(content, () => asn1.derToOid(content));
}

export function textOf(node: Node | undefined): string {
  return isType(node, Type.UTF8) ? bytesOf(node).toString() : contentOf(node);
}

export function timeOf(node: Node | undefined): number {
  const text = contentOf(node);
  const century = isType(node, Type.UTCTIME) ? (text < '50' ? '20' : '19') : '';
  const parts = /^(\d{4})(\d\d)(\d\d)(\d\d)(\d\d)(\d\d)?(Z|[+-]\d{4})$/.exec(century + text) ?? malformed();
  const [, year, month, day, hour, minute, second = '00', zone] = parts;
  const seconds = Date.parse(`${year}-${month}-${day}T${hour}:${minute}:${second}${zone}`) / 1000;
  return Number.isNaN(seconds) ? malformed() : seconds;
}
