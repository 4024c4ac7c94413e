/** Collects the identities and Secrets that credentials ask for, each once. */
import type { Layout } from '../config/types.ts';
import { type Diagnostic, error } from '../diagnostics.ts';
import { type Content, type Identity, type SecretPlan, TLS_TYPE } from './plan.ts';
import { type ResolvedCredential, identityIdOf, serves } from './resolve.ts';
import { unite } from './trust.ts';

export class Store {
  readonly identities = new Map<string, Identity>();
  readonly #secrets = new Map<string, SecretPlan>();
  readonly #requested = new Set<string>();

  constructor(
    private readonly layout: Layout,
    private readonly problems: Diagnostic[],
  ) {}

  /** `held` is false for a copy that is only stored. */
  identity(credential: ResolvedCredential, held: boolean): Identity {
    const { component, authority, usage, keys, usesTokenKey } = credential;
    const id = identityIdOf(credential);
    const identity = this.identities.get(id) ?? {
      id,
      authority,
      commonName: credential.commonName ?? component,
      groups: credential.groups ?? [],
      usage,
      algorithm: keys?.algorithm ?? this.layout.algorithm,
      names: credential.names ?? [],
      servers: [],
      holders: [],
      lifetime: Math.max(this.layout.lifetimes.leaf, credential.minimumLifetime ?? 0),
      usesTokenKey,
    };
    if (credential.outside === undefined) this.identities.set(id, identity);
    // A certificate that serves in one place may only dial in another.
    if (identity.usage !== usage) identity.usage = 'peer';
    if (held) identity.holders.push(component);
    if (held && serves(credential)) identity.servers.push(component);

    const encoding = keys?.encoding;
    if (encoding === (identity.algorithm.startsWith('RSA') ? 'SEC1' : 'PKCS1')) {
      const remedy = `${encoding} holds only ${encoding === 'PKCS1' ? 'RSA' : 'ECDSA'} keys; set keys.algorithm to match, or use PKCS8`;
      this.problems.push(error(`is ${identity.algorithm}, and ${remedy}`, credential.place('keys')));
    }
    return identity;
  }

  /** Adds files to a Secret. `cluster` keeps apart Secrets of one name that never meet. */
  secret(cluster: string, name: string, data: Record<string, Content>, credential: ResolvedCredential): SecretPlan {
    const key = `${cluster}/${name}`;
    const type = credential.secretType ?? (data['tls.crt'] && data['tls.key'] ? TLS_TYPE : 'Opaque');
    const secret = this.#secrets.get(key) ?? { name, type, data: {}, ...(credential.kept && { kept: true }) };
    this.#secrets.set(key, secret);
    let clashes = this.#requested.has(key);
    for (const [file, content] of Object.entries(data)) {
      const present = Object.hasOwn(secret.data, file) ? secret.data[file] : content;
      if (
        present?.kind === 'trust' &&
        content.kind === 'trust' &&
        String(present.trust.authorities) === String(content.trust.authorities)
      ) {
        secret.data[file] = { kind: 'trust', trust: unite(present.trust, content.trust) };
      } else if (JSON.stringify(present) === JSON.stringify(content)) secret.data[file] = content;
      else clashes = true;
    }
    if (clashes) this.#clash(name, credential);
    return secret;
  }

  /** Reserves the name of a Secret that cert-manager will write. */
  request(cluster: string, credential: ResolvedCredential): void {
    const key = `${cluster}/${credential.secretName}`;
    if (this.#secrets.has(key) || this.#requested.has(key)) this.#clash(credential.secretName, credential);
    this.#requested.add(key);
  }

  has(cluster: string, name: string): boolean {
    return this.#secrets.has(`${cluster}/${name}`);
  }

  #clash(name: string, credential: ResolvedCredential): void {
    this.problems.push(
      error(
        `Secret ${name} belongs to another credential too; give this one a secretName of its own`,
        credential.place('secretName'),
      ),
    );
  }
}
