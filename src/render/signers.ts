/** Turns the records in `spec.state` into keys and CA certificates. */
import type { KeyRecord, KeySet, Layout, State } from '../config/types.ts';
import { RESTORE_STATE } from '../config/layout.ts';
import { formatTime } from '../config/time.ts';
import { refuse } from '../diagnostics.ts';
import { selfSign } from '../pki/certificate.ts';
import type { KeySource } from '../pki/derive.ts';
import type { PrivateKey } from '../pki/key.ts';
import type { Seed } from '../pki/keyring.ts';
import type { Certificate } from '../pki/read.ts';
import { fingerprintOf, recordedKey, storedCertificates } from '../pki/stored.ts';
import { BACKDATE, type Validity } from '../pki/window.ts';
import { TOKEN } from '../plan/plan.ts';
import { kindOf, trustedKeys } from '../plan/schedule.ts';
import { remember } from '../remember.ts';
import { type Moment, type Term, authorityTerm, authorityWindow } from './terms.ts';

/** A state that has been verified, with the seeds that it names. */
export interface Vault {
  state: State;
  seeds: ReadonlyMap<string, Seed>;
}

/** One generation of an authority. */
export interface Signer extends Term {
  certificate: Certificate;
  /** Undefined for a CA that was imported without its key. */
  key: PrivateKey | undefined;
  /** What a leaf's file carries after the leaf. */
  intermediates: Certificate[];
  /** What its verifiers trust. */
  anchors: Certificate[];
}

export class Signers {
  readonly #keys = new Map<string, Promise<PrivateKey | undefined>>();
  readonly #signers = new Map<string, Promise<Signer>>();

  constructor(
    private readonly layout: Layout,
    readonly vault: Vault,
    private readonly now: number,
  ) {}

  source({ seed }: KeySet): KeySource {
    return { seed: this.vault.seeds.get(seed) as Seed, salt: this.vault.state.salt };
  }

  /** Refuses to issue a certificate that is not valid yet. */
  requireBegun({ start }: Validity): void {
    if (this.now >= start - BACKDATE) return;
    const remedy = 'correct the clock, or CERTPLAN_NOW. If that date is wrong, revert the commit that wrote it';
    refuse(`is dated ${formatTime(start)}, but the clock says ${formatTime(this.now)}; ${remedy}`, this.layout.place('state'));
  }

  #key(name: string, keys: KeySet, record: KeyRecord): Promise<PrivateKey | undefined> {
    return remember(this.#keys, `${name} ${record.fingerprint}`, async () => {
      const key = await recordedKey(this.source(keys), kindOf(name), name, record);
      if (key && fingerprintOf(key.spki) !== record.fingerprint) {
        refuse(`no longer gives the recorded key of ${name}. ${RESTORE_STATE}`, this.layout.place('state'));
      }
      return key;
    });
  }

  signer(name: string, keys: KeySet, record: KeyRecord): Promise<Signer> {
    return remember(this.#signers, `${name} ${record.fingerprint}`, async (): Promise<Signer> => {
      const key = await this.#key(name, keys, record);
      const moment: Moment = { layout: this.layout, state: this.vault.state, now: this.now };
      const term = authorityTerm(moment, record);
      if (record.imported) {
        const chain = storedCertificates(record.imported.chain);
        const anchors = [...chain.slice(-1), ...storedCertificates(record.imported.alsoTrusted)];
        return { certificate: chain[0] as Certificate, key, intermediates: chain.slice(0, -1), anchors, ...term };
      }
      const validity = authorityWindow(moment, record);
      this.requireBegun(validity);
      const certificate = selfSign({ key: key as PrivateKey, commonName: record.commonName ?? name, validity });
      return { certificate, key, intermediates: [], anchors: [certificate], ...term };
    });
  }

  /** The generations of an authority that are trusted now. The one that signs is first. */
  trusted(name: string): Promise<[Signer, ...Signer[]]> {
    const signers = trustedKeys(this.vault.state, name).map(({ keys, record }) => this.signer(name, keys, record));
    return Promise.all(signers) as Promise<[Signer, ...Signer[]]>;
  }

  /** The token keys that are accepted now. The one that signs is first. */
  tokenKeys(): Promise<[PrivateKey, ...PrivateKey[]]> {
    const keys = trustedKeys(this.vault.state, TOKEN).map(({ keys: set, record }) => this.#key(TOKEN, set, record));
    return Promise.all(keys) as Promise<[PrivateKey, ...PrivateKey[]]>;
  }
}
