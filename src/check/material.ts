/** Reads certificates and keys from files as a Go program would. */
import type { PrivateKey } from '../pki/key.ts';
import { UnusableKey } from '../pki/parse-key.ts';
import { type Certificate, readCertificates, readPrivateKey, readTokenVerifyingKeys } from '../pki/read.ts';
import { Fault, Hidden, type Obstacle, type Seen, Unreadable, attempt, isObstacle, then } from './obstacle.ts';
import type { File } from './stores.ts';

export interface Certificates {
  file: File;
  /** Never empty. */
  list: [Certificate, ...Certificate[]];
}

/** A certificate with its key. The certificate is still worth following when the key is out of sight. */
export interface Identity {
  certificates?: Certificates;
  obstacles: Obstacle[];
}

/** Go passes over a block whose markers do not have their lines to themselves. */
const STRICT_BLOCK =
  /(?<=^|\n)-----BEGIN [^\n-]+-----[ \t\r]*\n[^-]*(?:-(?!----)[^-]*)*(?<=\n)-----END [^\n-]+-----[ \t\r]*(?=\n|$)/g;
/** Those that Go's TLS takes and certplan cannot read. */
const UNFAMILIAR_TYPE = /^(Ed25519|RSA-\d+|multi-prime RSA)$/;

export class UnfamiliarKey extends Fault {
  constructor(
    file: File,
    readonly type: string,
  ) {
    super('unknown-key', file.at, `${file.name} is of type ${type}, which certplan cannot compare with a certificate`, 'warning');
  }
}

export function day(seconds: number): string {
  return new Date(seconds * 1000).toISOString().replace(/T00:00:00.*|\.000/, '');
}

export function called({ subject }: Certificate): string {
  return subject.commonName ? JSON.stringify(subject.commonName) : 'a nameless certificate';
}

export function dateFault(certificate: Certificate, file: File, now: number): Fault | undefined {
  const what = `${called(certificate)} in ${file.name}`;
  if (now > certificate.notAfter)
    return new Fault('expired', file.at, `${what} expired on ${day(certificate.notAfter)}. Renew it`);
  if (now >= certificate.notBefore) return undefined;
  const remedy = 'Check the clock of the machine that issued it, and issue it again';
  return new Fault('not-yet-valid', file.at, `${what} is not valid before ${day(certificate.notBefore)}. ${remedy}`);
}

function readPem<T>(file: File, wanted: string, read: (pem: string) => T[]): [T, ...T[]] | Fault {
  const strict = file.text.match(STRICT_BLOCK)?.join('\n') ?? '';
  const found = attempt(file.at, () => read(strict));
  if (isObstacle(found) || found.length > 0) return found as [T, ...T[]] | Fault;
  const lenient = attempt(file.at, () => read(file.text));
  if (isObstacle(lenient)) return lenient;
  if (lenient.length > 0) {
    const remedy = 'Give each BEGIN and END marker a line of its own, with no indent or byte order mark';
    return new Fault('encoding', file.at, `Go's PEM reader finds no ${wanted} in ${file.name}. ${remedy}`);
  }
  const twice = file.text.startsWith('LS0tLS1CRUdJTi') ? ': it was encoded in base64 once too often' : '';
  const state = file.text.trim() === '' ? 'is empty' : `holds no ${wanted} in PEM form${twice}`;
  return new Fault('unreadable', file.at, `${file.name} ${state}. Put the ${wanted} there as PEM`);
}

/** Tells a key that is whole but in the wrong form from one that is damaged. */
function classified(fault: Fault, file: File): Fault {
  if (!(fault instanceof Unreadable && fault.refusal instanceof UnusableKey)) return fault;
  const { type = '' } = fault.refusal;
  return UNFAMILIAR_TYPE.test(type) ? new UnfamiliarKey(file, type) : new Fault('encoding', fault.at, fault.message);
}

/** Parses each text once, and remembers where every certificate was first met. */
export class Material {
  readonly met = new Map<string, { certificate: Certificate; file: File }>();
  readonly #certificates = new Map<string, Certificates['list']>();
  readonly #keys = new Map<string, PrivateKey>();

  constructor(readonly now: number) {}

  certificates(seen: Seen<File>): Seen<Certificates> {
    return then(seen, (file) =>
      then(this.#certificates.get(file.text) ?? readPem(file, 'certificate', readCertificates), (list) => {
        this.#certificates.set(file.text, list);
        for (const certificate of list) if (!this.met.has(certificate.pem)) this.met.set(certificate.pem, { certificate, file });
        return { file, list };
      }),
    );
  }

  /** A key of a type that only certplan cannot read gives a warning. */
  key(file: Seen<File>): Seen<PrivateKey> {
    if (isObstacle(file)) return file;
    const known = this.#keys.get(file.text);
    if (known) return known;
    const keys = readPem(file, 'private key', (pem) => (pem.includes('PRIVATE KEY-----') ? [readPrivateKey(pem)] : []));
    if (isObstacle(keys)) return classified(keys, file);
    this.#keys.set(file.text, keys[0]);
    return keys[0];
  }

  tokenVerifyingKeys(seen: Seen<File>): Seen<Buffer[]> {
    return then(seen, (file) => {
      const keys = readPem(file, 'public key', readTokenVerifyingKeys);
      if (!isObstacle(keys)) return keys;
      const fault = classified(keys, file);
      return fault instanceof UnfamiliarKey ? new Hidden(`certplan cannot read ${file.name}`) : fault;
    });
  }

  /** As tls.LoadX509KeyPair: the key must be that of the first certificate. */
  identity(certificateFile: Seen<File>, keyFile: Seen<File>): Identity {
    const certificates = this.certificates(certificateFile);
    const key = this.key(keyFile);
    const obstacles = [certificates, key].filter(isObstacle);
    if (isObstacle(certificates)) return { obstacles };
    const { file, list } = certificates;
    if (!isObstacle(key) && !isObstacle(keyFile) && !key.spki.equals(list[0].spki)) {
      const remedy = list.some(({ spki }) => spki.equals(key.spki))
        ? "Put the key's certificate first"
        : 'Use the pair that was issued together';
      const message = `${keyFile.name} is not the key of ${called(list[0])} in ${file.name}. ${remedy}`;
      obstacles.push(new Fault('key-mismatch', keyFile.at, message));
    }
    const outOfDate = dateFault(list[0], file, this.now);
    return { certificates, obstacles: outOfDate ? [...obstacles, outOfDate] : obstacles };
  }
}
