import { addressText } from './address.ts';
import * as der from './der.ts';
import { toInteger } from './integers.ts';
import { memo } from './memo.ts';
import { DNS_NAME, IP_ADDRESS, KEY_USAGE, OID, UNDERSTOOD_EXTENSIONS } from './oids.ts';
import { formatPem } from './pem.ts';

export interface Subject {
  commonName: string;
  /** The O attributes, which Kubernetes takes for groups. */
  groups: readonly string[];
}

/** One side of a CA's name constraints. A range is an address followed by its mask. */
export interface Subtrees {
  domains: string[];
  ranges: Buffer[];
}

export interface Signature {
  signed: Buffer;
  algorithm: string;
  /** RSA-PSS names its hash apart from the algorithm. */
  pssHash: string | undefined;
  value: Buffer;
}

export interface Certificate {
  der: Buffer;
  pem: string;
  subject: Subject;
  subjectDer: Buffer;
  issuer: Subject;
  issuerDer: Buffer;
  spki: Buffer;
  notBefore: number;
  notAfter: number;
  /** It has the CA flag, or is a root from before X.509 had extensions. */
  isAuthority: boolean;
  /** Its key usage, if it has one, allows signing certificates. */
  maySignCertificates: boolean;
  mayServe: boolean;
  mayBeClient: boolean;
  /** DNS names in lower case and IP addresses in canonical text, in the certificate's order. */
  names: string[];
  /** The IP addresses among the names. */
  addresses: Buffer[];
  domains: string[];
  keyId: Buffer | undefined;
  /** How many intermediates may stand below it. */
  pathLength: number;
  permitted: Subtrees;
  excluded: Subtrees;
  /** The OID of a critical extension that Go does not know, and so refuses. */
  unknownExtension: string | undefined;
  signature: Signature;
}

type Extensions = (id: string) => der.Node | undefined;

function readName(name: der.Node | undefined): Subject {
  const attributes = der.itemsOf(name).flatMap(der.itemsOf).map(der.itemsOf);
  const values = (id: string): string[] =>
    attributes.filter(([type]) => der.oidOf(type) === id).map(([, value]) => der.textOf(value));
  return { commonName: values(OID.commonName).at(-1) ?? '', groups: values(OID.organization) };
}

/** Decodes only those asked for: others' extensions need not hold DER. */
function readExtensions(entries: der.Node[][]): Extensions {
  const values = new Map(entries.map((entry) => [der.oidOf(entry[0]), entry.at(-1)]));
  if (values.size < entries.length) der.malformed();
  return (id) => (values.has(id) ? der.decode(der.bytesOf(values.get(id))) : undefined);
}

function listed(extension: der.Node | undefined): der.Node[] {
  return extension ? der.itemsOf(extension) : [];
}

function readDomain(name: der.Node | undefined): string {
  return der.textOf(name).toLowerCase();
}

function readGeneralNames(names: (der.Node | undefined)[]): Subtrees {
  return {
    domains: names.filter((name) => der.hasTag(name, DNS_NAME)).map(readDomain),
    ranges: names.filter((name) => der.hasTag(name, IP_ADDRESS)).map(der.bytesOf),
  };
}

function readNames(extensions: Extensions): Pick<Certificate, 'names' | 'domains' | 'addresses' | 'permitted' | 'excluded'> {
  const alternatives = listed(extensions(OID.subjectAltName));
  const { domains, ranges: addresses } = readGeneralNames(alternatives);
  const names = alternatives.flatMap((name) =>
    der.hasTag(name, IP_ADDRESS) ? addressText(der.bytesOf(name)) : der.hasTag(name, DNS_NAME) ? readDomain(name) : [],
  );
  const constraints = listed(extensions(OID.nameConstraints));
  const subtrees = (tag: number): Subtrees =>
    readGeneralNames(der.itemsTagged(constraints, tag).map((tree) => der.itemsOf(tree)[0]));
  return { names, domains, addresses, permitted: subtrees(0), excluded: subtrees(1) };
}

function readUsages(extensions: Extensions): Pick<Certificate, 'maySignCertificates' | 'mayServe' | 'mayBeClient'> {
  const usage = extensions(OID.keyUsage);
  const purposes = listed(extensions(OID.extendedKeyUsage)).map(der.oidOf);
  const allows = (purpose: string): boolean =>
    purposes.length === 0 || purposes.includes(purpose) || purposes.includes(OID.anyUsage);
  return {
    maySignCertificates: !usage || ((der.bitsOf(usage)[0] ?? 0) & KEY_USAGE.keyCertSign) !== 0,
    mayServe: allows(OID.serverAuth),
    mayBeClient: allows(OID.clientAuth),
  };
}

/** Nothing signs the envelope around the signed fields, so damage there must be looked for. */
function readSignature(envelope: der.Node, signedIdentifier: der.Node): Signature {
  const [signed, identifier, value, surplus] = der.itemsOf(envelope);
  if (!signed || !identifier || surplus || !der.isType(envelope, der.Type.SEQUENCE)) der.malformed();
  if (!der.encode(identifier).equals(der.encode(signedIdentifier)) || der.bytesOf(value)[0] !== 0) der.malformed();
  const [id, parameters] = der.itemsOf(identifier);
  const algorithm = der.oidOf(id);
  const [hash] = algorithm === OID.rsaPss ? der.itemsTagged(listed(parameters), 0) : [];
  const pssHash = hash && der.oidOf(der.itemsOf(hash)[0]);
  return { signed: der.encode(signed), algorithm, pssHash, value: der.bitsOf(value) };
}

function readCertificate(bytes: Buffer): Certificate {
  const envelope = der.decode(bytes);
  const fields = der.itemsOf(der.itemsOf(envelope)[0]);
  const isVersion1 = !der.hasTag(fields[0], 0);
  const [algorithm, issuer, validity, subject, spki, ...optional] = fields.slice(isVersion1 ? 1 : 2);
  if (!algorithm || !issuer || !subject || !spki) der.malformed();
  const [notBefore, notAfter] = der.itemsOf(validity);
  const [issuerDer, subjectDer] = [der.encode(issuer), der.encode(subject)];
  const entries = listed(der.itemsTagged(optional, 3)[0]).map(der.itemsOf);
  const extensions = readExtensions(entries);
  const critical = entries.filter((entry) => entry.some(der.isTrue)).map(([id]) => der.oidOf(id));
  const constraints = listed(extensions(OID.basicConstraints));
  const pathLength = constraints.find((node) => der.isType(node, der.Type.INTEGER));
  const keyId = extensions(OID.subjectKeyIdentifier);
  return {
    der: bytes,
    pem: formatPem('CERTIFICATE', bytes),
    subject: readName(subject),
    subjectDer,
    issuer: readName(issuer),
    issuerDer,
    spki: der.encode(spki),
    notBefore: der.timeOf(notBefore),
    notAfter: der.timeOf(notAfter),
    isAuthority: constraints.some(der.isTrue) || (isVersion1 && subjectDer.equals(issuerDer)),
    keyId: keyId && der.bytesOf(keyId),
    pathLength: pathLength ? Number(toInteger(der.bytesOf(pathLength))) : Infinity,
    unknownExtension: critical.find((id) => !UNDERSTOOD_EXTENSIONS.includes(id)),
    signature: readSignature(envelope, algorithm),
    ...readUsages(extensions),
    ...readNames(extensions),
  };
}

const parsed = memo<Certificate>();

/** The same CA stands in most Secrets, so equal bytes share one result. */
export function parseCertificate(bytes: Buffer): Certificate {
  return parsed(bytes.toString('latin1'), () => der.reading('certificate', () => readCertificate(bytes)));
}
