/** Issues the files of a plan, each key and certificate once. */
import { formatTime } from '../config/time.ts';
import type { Layout } from '../config/types.ts';
import { placedAt, refuse } from '../diagnostics.ts';
import { type IssuedFile, firstDates } from '../manifests/material.ts';
import type { Names } from '../manifests/names.ts';
import { unseal } from '../pki/derive.ts';
import { type PrivateKey, privateKeyPem, publicKeyId, publicKeyPem } from '../pki/key.ts';
import { type Certificate, readCertificates } from '../pki/read.ts';
import type { Content, Encoding, Identity, Kubeconfig, Plan, Trust } from '../plan/plan.ts';
import { remember } from '../remember.ts';
import { formatKubeconfig } from './kubeconfig.ts';
import { type Leaf, currentLeaf } from './leaves.ts';
import { type Signer, Signers, type Vault } from './signers.ts';
import { type Term, earliest } from './terms.ts';

export function joinPem(certificates: readonly Certificate[]): string {
  return [...new Set(certificates.map(({ pem }) => pem))].join('');
}

function datesOf(terms: readonly Partial<Term>[]): Pick<IssuedFile, 'expires' | 'renews'> {
  const [end, renewAt] = [earliest(terms.map((term) => term.end)), earliest(terms.map((term) => term.renewAt))];
  return { expires: end === undefined ? end : formatTime(end), renews: renewAt === undefined ? renewAt : formatTime(renewAt) };
}

function keyFile(key: PrivateKey, encoding?: Encoding): IssuedFile {
  return { text: privateKeyPem(key, encoding), publicPart: `${publicKeyId(key.spki)} ${encoding ?? 'PKCS8'}` };
}

/** A layout is committed, so it may hold certificates and nothing else. */
function readBundle({ pem, place }: Trust['extra'][number]): Certificate[] {
  if (pem.includes('PRIVATE KEY')) refuse('holds a private key, which must not reach Git; leave only the CA certificates', place);
  const certificates = placedAt(
    () => place,
    () => readCertificates(pem),
  );
  if (certificates.length === 0) refuse('holds no certificate; paste the CA in PEM, from its BEGIN line to its END line', place);
  return certificates;
}

export class Issuer {
  readonly #leaves = new Map<string, Promise<Leaf & Term>>();
  readonly #bundles = new Map<string, Promise<IssuedFile>>();
  readonly #used = new Set<string>();
  readonly #signers: Signers | undefined;

  /** `vault` is undefined for a plan that generates no key. */
  constructor(
    readonly layout: Layout,
    readonly plan: Plan,
    readonly names: Names,
    readonly vault: Vault | undefined,
    readonly now: number,
  ) {
    this.#signers = vault && new Signers(layout, vault, now);
  }

  get signers(): Signers {
    return this.#signers as Signers;
  }

  leaf(id: string): Promise<Leaf & Term> {
    return remember(this.#leaves, id, () => {
      const identity = this.plan.identities.get(id) as Identity;
      this.#used.add(identity.authority);
      return currentLeaf(this.layout, this.signers, identity, this.names.alternativeNames(identity), this.now);
    });
  }

  authority(name: string): Promise<[Signer, ...Signer[]]> {
    this.#used.add(name);
    return this.signers.trusted(name);
  }

  /** All that has been issued so far. */
  async issued(): Promise<{ leaves: Leaf[]; authorities: Map<string, [Signer, ...Signer[]]> }> {
    const authorities = await Promise.all(
      [...this.#used].sort().map(async (name) => [name, await this.signers.trusted(name)] as const),
    );
    return { leaves: await Promise.all(this.#leaves.values()), authorities: new Map(authorities) };
  }

  bundle({ authorities, extra, withSigners }: Trust): Promise<IssuedFile> {
    return remember(this.#bundles, JSON.stringify([authorities, withSigners, extra.map(({ pem }) => pem)]), async () => {
      const trusted = await Promise.all(authorities.map((name) => this.authority(name)));
      const own = trusted.flat().flatMap(({ anchors, certificate }) => (withSigners ? [certificate, ...anchors] : anchors));
      const text = joinPem([...own, ...extra.flatMap(readBundle)]);
      // Nothing fails when a CA that no longer signs ends, but the bundle changes when any is re-signed.
      const terms = trusted.flatMap(([signing, ...others]) => [signing, ...others.map(({ renewAt }) => ({ renewAt }))]);
      return { text, publicPart: text, trustPart: text, ...datesOf(terms) };
    });
  }

  async #kubeconfig(content: Kubeconfig): Promise<IssuedFile> {
    const { context, trust, user } = content;
    const [bundle, certificate, key] = await Promise.all([
      typeof trust === 'string' ? { path: trust } : this.bundle(trust),
      'identity' in user ? this.file({ kind: 'certificate', ...user }) : { path: user.certificateFile },
      'identity' in user ? this.file({ kind: 'key', ...user }) : { path: user.keyFile },
    ]);
    const server = this.names.serverOf(content);
    const text = formatKubeconfig({
      server,
      names: { cluster: context, user: context, context },
      trust: bundle,
      certificate,
      key,
    });
    const publicPart = [
      server,
      context,
      ...[bundle, certificate].map((part) => ('path' in part ? part.path : part.publicPart)),
    ].join('\n');
    const dates = firstDates([bundle, certificate].flatMap((part) => ('text' in part ? [part] : [])));
    return { ...dates, text, publicPart, trustPart: 'text' in bundle ? bundle.text : undefined };
  }

  async file(content: Content): Promise<IssuedFile> {
    switch (content.kind) {
      case 'certificate': {
        const leaf = await this.leaf(content.identity);
        const text = joinPem(leaf.chain);
        return { text, publicPart: text, ...datesOf([leaf]) };
      }
      case 'key':
        return keyFile((await this.leaf(content.identity)).key, content.encoding);
      case 'trust':
        return this.bundle(content.trust);
      case 'signingCertificate': {
        const [{ certificate, ...term }] = await this.authority(content.authority);
        return { text: certificate.pem, publicPart: certificate.pem, ...datesOf([term]) };
      }
      case 'signingKey': {
        // A CA that came without its key has an empty file, as the installers write for an external etcd.
        const [{ key }] = await this.authority(content.authority);
        return key ? keyFile(key, content.encoding) : { text: '', publicPart: '' };
      }
      case 'tokenKey': {
        const [key] = await this.signers.tokenKeys();
        // kube-apiserver finds no public key in an ECDSA key in PKCS#8.
        return keyFile(key, content.verifies && key.type === 'ec' ? 'SEC1' : undefined);
      }
      case 'tokenVerifiers': {
        const text = [...new Set((await this.signers.tokenKeys()).map(({ spki }) => publicKeyPem(spki)))].join('');
        return { text, publicPart: text, trustPart: text };
      }
      case 'retained':
        return { text: unseal(this.signers.source(this.signers.vault.state), content.sealed).toString(), publicPart: '' };
      case 'kubeconfig':
        return this.#kubeconfig(content);
    }
  }
}
