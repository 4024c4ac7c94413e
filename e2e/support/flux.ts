// What Flux documents that it does with a folder, done with real kustomize and sops.
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { tempFolder, writeFile } from './folders.ts';
import { type KubeObject, parseObjects } from './objects.ts';
import { attempt, type Outcome, run } from './tools.ts';

export interface Identity {
  file: string;
  recipient: string;
}

export function newIdentity(): Identity {
  const file = join(tempFolder('age'), 'identity');
  run('age-keygen', ['-o', file]);
  return { file, recipient: run('age-keygen', ['-y', file]).trim() };
}

/** Unlike Flux, sops checks the MAC. */
export function decrypt(file: string, identity: Identity): Outcome {
  return attempt('sops', ['decrypt', file], { env: { SOPS_AGE_KEY_FILE: identity.file, HOME: tempFolder() } });
}

/** Lists every file in a kustomization, builds it with added metadata, and decrypts each object apart. */
export function fluxObjects(folder: string, identity: Identity): KubeObject[] {
  const cwd = tempFolder('flux');
  cpSync(folder, cwd, { recursive: true });
  run('kustomize', ['create', '--autodetect', '--recursive', '--annotations', 'synced-by:flux'], { cwd });
  return run('kustomize', ['build'], { cwd })
    .split(/^---\n/m)
    .flatMap((document) => {
      if (!/^sops:/m.test(document)) return parseObjects(document);
      const { status, stdout, stderr } = decrypt(writeFile(cwd, 'object.yaml', document), identity);
      if (status !== 0) throw new Error(stderr);
      return parseObjects(stdout);
    });
}
