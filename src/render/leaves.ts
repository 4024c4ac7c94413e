/** Issues an identity's key and certificate for the current renewal window. */
import type { KeyRecord, Layout } from '../config/types.ts';
import { refuse } from '../diagnostics.ts';
import { issueLeaf } from '../pki/certificate.ts';
import { deriveKey } from '../pki/derive.ts';
import type { PrivateKey } from '../pki/key.ts';
import type { Certificate } from '../pki/read.ts';
import { storedCertificates, unsealKey } from '../pki/stored.ts';
import { violatedConstraint } from '../pki/verify.ts';
import { type Validity } from '../pki/window.ts';
import type { Identity } from '../plan/plan.ts';
import { adoptedFor, signingRecord } from '../plan/schedule.ts';
import type { Signers } from './signers.ts';
import { type Term, leafTerm, leafWindow } from './terms.ts';

export interface Leaf {
  identity: Identity;
  key: PrivateKey;
  /** The leaf, then any intermediates. */
  chain: [Certificate, ...Certificate[]];
}

/** A CA that came without its key can sign nothing, so the installation's own certificates stay in use until a rotation. */
function adoptedLeaf(layout: Layout, signers: Signers, identity: Identity, record: KeyRecord): Leaf {
  const { state } = signers.vault;
  const stored = adoptedFor(record.imported?.leaves, identity);
  if (!stored) {
    const message = `was imported without its key, so it cannot sign for ${identity.id}; import it again with its key, or replace it with \`certplan rotate\``;
    refuse(message, layout.place('state', 'authorities', identity.authority));
  }
  return {
    identity,
    key: unsealKey(signers.source(state), stored.key),
    chain: storedCertificates(stored.chain) as Leaf['chain'],
  };
}

export async function signLeaf(
  layout: Layout,
  signers: Signers,
  identity: Identity,
  names: string[],
  validity: Validity,
): Promise<Leaf> {
  const { state } = signers.vault;
  const { id, authority, algorithm, commonName, groups, usage } = identity;
  const record = signingRecord(state, authority);
  if (record.imported && !record.imported.key) return adoptedLeaf(layout, signers, identity, record);

  const subject = { commonName, groups };
  const issuer = { id: record.id ?? authority, generation: record.generation };
  const [signer, key] = await Promise.all([
    signers.signer(authority, state, record),
    identity.usesTokenKey
      ? signers.tokenKeys().then(([signing]) => signing)
      : deriveKey(signers.source(state), { kind: 'leaf', id, algorithm, subject, validity, issuer }),
  ]);
  const certificate = issueLeaf({
    issuer: { certificate: signer.certificate, key: signer.key as PrivateKey },
    key,
    subject,
    usage,
    names,
    // Under a CA that has ended, `deadlines` refuses the render, and names the authority and the way on.
    validity: { start: Math.min(validity.start, signer.end - 1), end: Math.min(validity.end, signer.end) },
  });
  const forbidden = record.imported && violatedConstraint([certificate, ...storedCertificates(record.imported.chain)]);
  if (forbidden) {
    const message = `has name constraints that forbid ${forbidden}, which ${id} needs; import a CA that permits it, or leave this one with \`certplan rotate\``;
    refuse(message, layout.place('state', 'authorities', authority));
  }
  return { identity, key, chain: [certificate, ...signer.intermediates] };
}

export async function currentLeaf(
  layout: Layout,
  signers: Signers,
  identity: Identity,
  names: string[],
  now: number,
): Promise<Leaf & Term> {
  const moment = { layout, state: signers.vault.state, now };
  const window = leafWindow(moment, identity);
  signers.requireBegun(window);
  return { ...(await signLeaf(layout, signers, identity, names, window)), ...leafTerm(moment, identity) };
}
