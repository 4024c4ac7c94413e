import { posix } from 'node:path';
import type { PrivateKey } from '../pki/key.ts';
import type { TlsFlags } from '../profiles/flags.ts';
import type { Certificates, Identity, Material } from './material.ts';
import { type Mount, absolutePath, fileAt, mountAt } from './mounts.ts';
import { Fault, type Obstacle, type Seen, isObstacle } from './obstacle.ts';
import { type Process, type Setting, setting } from './processes.ts';
import type { File } from './stores.ts';

export interface KeyUse {
  /** Completes "this key is used to ...". */
  role: string;
  spki: Buffer;
  file: File;
  certificates?: Certificates;
}

/** Opens files as one process would, and notes what it read and what went wrong. */
export class Reader {
  readonly faults: Fault[] = [];
  readonly files = new Set<File>();
  readonly usedMounts = new Set<Mount>();
  readonly keyUses: KeyUse[] = [];

  constructor(
    readonly process: Process,
    readonly mounts: readonly Mount[],
    readonly material: Material,
  ) {}

  note<T>(value: T): T {
    if (value instanceof Fault) this.faults.push(value);
    return value;
  }

  open(path: Setting): Seen<File> {
    const file = fileAt(this.process, this.mounts, path);
    const mount = mountAt(this.mounts, absolutePath(this.process, path.value) ?? '');
    if (mount) this.usedMounts.add(mount);
    if (!isObstacle(file)) this.files.add(file);
    return this.note(file);
  }

  /** The file that a flag names, inside the directory that another one names if there is one. */
  file(flag: string | undefined, directoryFlag?: string): Seen<File> | undefined {
    const [path, directory] = [setting(this.process, flag), setting(this.process, directoryFlag)];
    return path && this.open(directory ? { ...directory, value: posix.join(directory.value, path.value) } : path);
  }

  trust(file: Seen<File> | undefined): Seen<Certificates> | undefined {
    return file && this.note(this.material.certificates(file));
  }

  key(file: Seen<File>, role: string): Seen<PrivateKey> {
    const key = this.note(this.material.key(file));
    if (!isObstacle(key) && !isObstacle(file)) this.keyUses.push({ role, spki: key.spki, file });
    return key;
  }

  pair(certificateFile: Seen<File>, keyFile: Seen<File>, role: string): Identity {
    const identity = this.material.identity(certificateFile, keyFile);
    const { certificates, obstacles } = identity;
    obstacles.forEach((obstacle) => this.note(obstacle));
    if (certificates) {
      this.keyUses.push({
        role,
        spki: certificates.list[0].spki,
        file: isObstacle(keyFile) ? certificates.file : keyFile,
        certificates,
      });
    }
    return identity;
  }

  identity(flags: TlsFlags & { directory?: string }, role: string): Identity | undefined {
    const [certificateFile, keyFile] = [this.file(flags.cert, flags.directory), this.file(flags.key, flags.directory)];
    if (certificateFile && keyFile) return this.pair(certificateFile, keyFile, role);
    const given = setting(this.process, flags.cert) ?? setting(this.process, flags.key);
    const message = `${given?.name} is set without --${certificateFile ? flags.key : flags.cert}. Set both`;
    return given && withoutCertificate(this.note(new Fault('missing-file', given.at, message)));
  }
}

export function withoutCertificate(obstacle: Obstacle): Identity {
  return { obstacles: [obstacle] };
}
