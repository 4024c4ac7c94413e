/** The Secrets or PEM files of an installation that is being adopted. */
import { type Place, placedAt, refuse, unlessRefused } from '../diagnostics.ts';
import type { PrivateKey } from '../pki/key.ts';
import { type Certificate, readCertificates, readPrivateKey } from '../pki/read.ts';
import type { Location } from '../profiles/adoption.ts';

/** A Secret, or a folder of PEM files. */
export interface Folder {
  name: string;
  /** Set for a Secret. */
  secret?: { type: string; madeBy: string | undefined };
  files: ReadonlyMap<string, string>;
  place(file?: string): Place;
}

export interface Found {
  folder: Folder;
  location: Location;
}

export class Installation {
  /** Every certificate file that can be read. */
  readonly certificateFiles: { folder: Folder; file: string; certificates: Certificate[] }[];
  readonly #keys: PrivateKey[];

  constructor(readonly folders: readonly Folder[]) {
    // A dump holds other people's Secrets too, whose faults are none of ours. Files that were named one by one must all read.
    const scan = <T>(marker: string, read: (folder: Folder, file: string) => T): T[] =>
      folders.flatMap((folder) =>
        [...folder.files].flatMap(([file, text]) => {
          if (!text.includes(marker)) return [];
          const readOne = (): T[] => [read(folder, file)];
          return folder.secret ? unlessRefused(readOne, () => []) : readOne();
        }),
      );
    this.certificateFiles = scan('BEGIN CERTIFICATE-', (folder, file) => ({
      folder,
      file,
      certificates: this.certificates(folder, file),
    }));
    this.#keys = scan('PRIVATE KEY-', (folder, file) => this.key(folder, file));
  }

  find(locations: readonly Location[] = []): Found[] {
    return locations.flatMap((location) =>
      this.folders
        .filter(
          ({ name, files }) =>
            location.folder?.test(name) !== false &&
            files.get(location.cert)?.trim() &&
            files.has(location.beside ?? location.cert),
        )
        .map((folder) => ({ folder, location })),
    );
  }

  certificates(folder: Folder, file: string): [Certificate, ...Certificate[]] {
    const [first, ...rest] = this.#read(folder, file, readCertificates);
    return first
      ? [first, ...rest]
      : refuse('holds no PEM certificate; give the file as it is in the installation', folder.place(file));
  }

  key(folder: Folder, file: string): PrivateKey {
    return this.#read(folder, file, readPrivateKey);
  }

  get hasKeys(): boolean {
    return this.#keys.length > 0;
  }

  /** The key of a certificate, wherever it is kept. */
  keyOf({ spki }: Certificate): PrivateKey | undefined {
    return this.#keys.find((key) => key.spki.equals(spki));
  }

  /** The certificates at a location, the one that its key belongs to, and that key. */
  pair({ folder, location }: Found): { certificates: Certificate[]; certificate: Certificate; key: PrivateKey | undefined } {
    const certificates = this.certificates(folder, location.cert);
    if (location.key === undefined || !folder.files.get(location.key)?.trim()) {
      const certificate = certificates.find((each) => this.keyOf(each)) ?? certificates[0];
      return { certificates, certificate, key: this.keyOf(certificate) };
    }
    const key = this.key(folder, location.key);
    const certificate = certificates.find(({ spki }) => spki.equals(key.spki));
    if (!certificate)
      refuse(`is not the key of ${location.cert}; give the key that belongs to that certificate`, folder.place(location.key));
    return { certificates, certificate, key };
  }

  #read<T>(folder: Folder, file: string, read: (text: string) => T): T {
    return placedAt(
      () => folder.place(file),
      () => read(folder.files.get(file) ?? ''),
    );
  }
}
