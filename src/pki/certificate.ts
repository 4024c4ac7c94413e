/** Writes certificates. Their bytes are part of the format in docs/derivation.md: a change restarts every pod. */
import { createHash } from 'node:crypto';
import { refuse } from '../diagnostics.ts';
import { advance } from '../progress.ts';
import { addressBytes } from './address.ts';
import * as der from './der.ts';
import { toInteger } from './integers.ts';
import type { PrivateKey } from './key.ts';
import { DNS_NAME, IP_ADDRESS, KEY_USAGE, OID } from './oids.ts';
import { type Certificate, parseCertificate, type Subject } from './parse-certificate.ts';
import { sign, signatureAlgorithm } from './sign.ts';
import { BACKDATE, type Validity } from './window.ts';

export type { Subject, Validity };

export interface Issuer {
  certificate: Certificate;
  key: PrivateKey;
}

export interface AuthorityRequest {
  key: PrivateKey;
  commonName: string;
  validity: Validity;
}

export interface LeafRequest {
  issuer: Issuer;
  key: PrivateKey;
  subject: Subject;
  usage: 'server' | 'client' | 'peer';
  /** Normalised DNS names and IP addresses. */
  names: readonly string[];
  validity: Validity;
}

interface Content {
  issuer: der.Node;
  subject: der.Node;
  key: PrivateKey;
  validity: Validity;
  extensions: der.Node[];
}

const EXTENDED_USAGES = { server: [OID.serverAuth], client: [OID.clientAuth], peer: [OID.serverAuth, OID.clientAuth] };
const LAST_X509_SECOND = Date.UTC(9999, 11, 31, 23, 59, 59) / 1000;

function sha256(bytes: Buffer): Buffer {
  return createHash('sha256').update(bytes).digest();
}

function distinguishedName({ commonName, groups }: Subject): der.Node {
  if ([commonName, ...groups].includes('')) refuse('a certificate cannot have an empty common name or group');
  const attribute = (type: string, text: string): der.Node =>
    der.set(der.sequence(der.oid(type), der.primitive(der.Type.UTF8, Buffer.from(text))));
  return der.sequence(...groups.map((group) => attribute(OID.organization, group)), attribute(OID.commonName, commonName));
}

function extension(id: string, value: der.Node, { critical = false } = {}): der.Node {
  return der.sequence(der.oid(id), ...(critical ? [der.TRUE] : []), der.octets(der.encode(value)));
}

function keyUsage(flags: number): der.Node {
  const trailingZeros = Math.log2(flags & -flags);
  return extension(OID.keyUsage, der.bits(Buffer.of(flags), trailingZeros), { critical: true });
}

/** The first method of RFC 7093. */
function keyIdentifier(key: PrivateKey): der.Node {
  return extension(OID.subjectKeyIdentifier, der.octets(sha256(key.publicBits).subarray(0, 20)));
}

function generalName(name: string): der.Node {
  const address = addressBytes(name);
  if (address) return der.implicit(IP_ADDRESS, address);
  if (!/^[!-~]+$/.test(name))
    refuse(`${JSON.stringify(name)} cannot stand in a certificate: give a DNS name in ASCII or an IP address`);
  return der.implicit(DNS_NAME, Buffer.from(name));
}

function signCertificate({ issuer, subject, key, validity, extensions }: Content, signer: PrivateKey): Certificate {
  advance('signing certificates');
  const algorithm = signatureAlgorithm(signer);
  const fields = [
    algorithm,
    issuer,
    der.sequence(der.time(validity.start - BACKDATE), der.time(Math.min(validity.end, LAST_X509_SECOND))),
    subject,
    der.decode(key.spki),
    der.explicit(3, der.sequence(...extensions)),
  ];
  // With its top bits 01, a serial is always positive and 16 bytes long.
  const serial = BigInt.asUintN(126, toInteger(sha256(der.encode(der.sequence(...fields))).subarray(0, 16))) | (1n << 126n);
  const signed = der.sequence(der.explicit(0, der.integer(2n)), der.integer(serial), ...fields);
  return parseCertificate(der.encode(der.sequence(signed, algorithm, der.bits(sign(signer, der.encode(signed))))));
}

export function selfSign({ key, commonName, validity }: AuthorityRequest): Certificate {
  const subject = distinguishedName({ commonName, groups: [] });
  const extensions = [
    keyUsage(KEY_USAGE.digitalSignature | KEY_USAGE.keyCertSign | KEY_USAGE.cRLSign),
    extension(OID.basicConstraints, der.sequence(der.TRUE), { critical: true }),
    keyIdentifier(key),
  ];
  return signCertificate({ issuer: subject, subject, key, validity, extensions }, key);
}

export function issueLeaf({ issuer, key, subject, usage, names, validity }: LeafRequest): Certificate {
  const { keyId, notAfter, spki, subjectDer } = issuer.certificate;
  const authority = `the CA ${JSON.stringify(issuer.certificate.subject.commonName)}`;
  if (!spki.equals(issuer.key.spki)) refuse(`the key of ${authority} does not match its certificate: import the pair again`);
  if (notAfter <= validity.start) {
    refuse(
      `${authority} expired on ${new Date(notAfter * 1000).toISOString().slice(0, 10)}: replace it with \`certplan rotate\``,
    );
  }
  const extensions = [
    keyUsage(KEY_USAGE.digitalSignature | (key.type === 'rsa' ? KEY_USAGE.keyEncipherment : 0)),
    extension(OID.extendedKeyUsage, der.sequence(...EXTENDED_USAGES[usage].map(der.oid))),
    extension(OID.basicConstraints, der.sequence(), { critical: true }),
    keyIdentifier(key),
  ];
  if (keyId) extensions.push(extension(OID.authorityKeyIdentifier, der.sequence(der.implicit(0, keyId))));
  if (names.length > 0) extensions.push(extension(OID.subjectAltName, der.sequence(...names.map(generalName))));
  const cut = { start: validity.start, end: Math.min(validity.end, notAfter) };
  return signCertificate(
    { issuer: der.decode(subjectDer), subject: distinguishedName(subject), key, validity: cut, extensions },
    issuer.key,
  );
}
