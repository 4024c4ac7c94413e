/** Judges certificates as Go's crypto/x509 does, since that is what Kubernetes' programs use. Dates are left to the caller. */
import { constants, createPublicKey, type KeyObject, verify } from 'node:crypto';
import { addressBytes, addressText, sameAddress } from './address.ts';
import { memo } from './memo.ts';
import { HASH_OIDS, OID } from './oids.ts';
import type { Certificate, Signature } from './parse-certificate.ts';

/** Go's own limit on the search for one chain. */
const MAX_SIGNATURE_CHECKS = 100;

const publicKeys = memo<KeyObject>();
const verdicts = new WeakMap<Certificate, Map<string, boolean>>();

function isSignedBy({ signed, algorithm, pssHash, value }: Signature, spki: Buffer): boolean {
  const [hash] =
    Object.entries(HASH_OIDS).find(([, { alone, rsa, ec }]) => alone === pssHash || rsa === algorithm || ec === algorithm) ?? [];
  if (!hash && algorithm !== OID.ed25519) return false;
  try {
    const key = publicKeys(spki.toString('latin1'), () => createPublicKey({ key: spki, format: 'der', type: 'spki' }));
    return verify(hash, signed, pssHash ? { key, padding: constants.RSA_PKCS1_PSS_PADDING } : key, value);
  } catch {
    // OpenSSL throws on a key that it cannot read, or that is not of the signature's type.
    return false;
  }
}

/** By name and signature. A SHA-1 or MD5 signature counts for nothing, as in Go. */
export function isIssuedBy(certificate: Certificate, issuer: Certificate): boolean {
  if (!certificate.issuerDer.equals(issuer.subjectDer)) return false;
  const known = verdicts.get(certificate) ?? new Map<string, boolean>();
  const verdict = known.get(issuer.pem) ?? isSignedBy(certificate.signature, issuer.spki);
  verdicts.set(certificate, known.set(issuer.pem, verdict));
  return verdict;
}

/** From the leaf up to one of the roots. */
export function findChain(
  leaf: Certificate,
  intermediates: readonly Certificate[],
  roots: readonly Certificate[],
): Certificate[] | undefined {
  if (leaf.unknownExtension) return undefined;
  if (roots.some((root) => root.der.equals(leaf.der))) return [leaf];
  let checks = 0;
  const extend = (chain: Certificate[], last: Certificate): Certificate[] | undefined => {
    const fits = (parent: Certificate): boolean =>
      parent.subjectDer.equals(last.issuerDer) &&
      parent.isAuthority &&
      !parent.unknownExtension &&
      parent.maySignCertificates &&
      parent.pathLength >= chain.length - 1 &&
      !chain.some((link) => link.der.equals(parent.der)) &&
      ++checks <= MAX_SIGNATURE_CHECKS &&
      isIssuedBy(last, parent);
    const root = roots.find(fits);
    if (root) return [...chain, root];
    for (const parent of intermediates) {
      const found = fits(parent) && extend([...chain, parent], parent);
      if (found) return found;
    }
    return undefined;
  };
  return extend([leaf], leaf);
}

function parentDomain(name: string): string | undefined {
  return /^[^.]+\.(.+)$/.exec(name)?.[1];
}

/** The common name is never a host name, and a wildcard stands for exactly one label. */
export function coversName({ addresses, domains }: Certificate, host: string): boolean {
  const address = addressBytes(host.replace(/^\[(.*)\]$/, '$1'));
  if (address) return addresses.some((listed) => sameAddress(listed, address));
  const name = host.toLowerCase().replace(/\.$/, '');
  const parent = parentDomain(name);
  return domains.includes(name) || (parent !== undefined && domains.includes(`*.${parent}`));
}

/** A constraint with a leading dot holds only subdomains. */
function inDomain(name: string, constraint: string): boolean {
  return constraint === '' || name === constraint || name.endsWith(constraint.startsWith('.') ? constraint : `.${constraint}`);
}

function inRange(address: Buffer, range: Buffer): boolean {
  const { length } = address;
  return (
    range.length === 2 * length &&
    address.every((byte, at) => ((byte ^ range.readUInt8(at)) & range.readUInt8(length + at)) === 0)
  );
}

/** A name of the chain's leaf that one of its CAs may not vouch for. */
export function violatedConstraint([leaf, ...authorities]: readonly Certificate[]): string | undefined {
  for (const { permitted, excluded } of authorities) {
    const domain = leaf?.domains.find(
      (name) =>
        // A wildcard would also vouch for an excluded name that it stands for.
        excluded.domains.some((constraint) => inDomain(name, constraint) || name === `*.${parentDomain(constraint)}`) ||
        (permitted.domains.length > 0 && !permitted.domains.some((constraint) => inDomain(name, constraint))),
    );
    if (domain !== undefined) return domain;
    const address = leaf?.addresses.find(
      (bytes) =>
        excluded.ranges.some((range) => inRange(bytes, range)) ||
        (permitted.ranges.length > 0 && !permitted.ranges.some((range) => inRange(bytes, range))),
    );
    if (address) return addressText(address);
  }
  return undefined;
}
