/** Runs kustomize and Helm on a tenant's files. */
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Refusal, error, refuse, warning } from '../diagnostics.ts';
import { LIMITS, formatSize } from '../krm/limits.ts';
import type { Resource } from '../krm/resource.ts';
import { readStream } from '../krm/stream.ts';
import { report } from './terminal.ts';

/** Below the 60 s after which Argo CD gives up with no reason. */
const TIMEOUT_SECONDS = 50;

const FAILURES: Record<string, string> = {
  ENOENT: "is not on the sidecar's PATH; use the image that the Dockerfile's argocd stage builds",
  ETIMEDOUT: `did not finish in ${TIMEOUT_SECONDS} s`,
  ENOBUFS: `printed more than the limit of ${formatSize(LIMITS.inputSize)}`,
};

/** `prepare` may fill an empty folder, and returns the arguments. The child gets no variable but PATH, and that folder as its home. */
export function buildWith(program: string, prepare: (scratch: string) => string[]): Resource[] {
  const scratch = mkdtempSync(join(tmpdir(), 'certplan-'));
  try {
    const child = spawnSync(program, prepare(scratch), {
      cwd: scratch,
      env: { PATH: process.env.PATH, HOME: scratch },
      stdio: ['ignore', 'pipe', 'pipe'],
      encoding: 'utf8',
      timeout: TIMEOUT_SECONDS * 1000,
      killSignal: 'SIGKILL',
      maxBuffer: LIMITS.inputSize,
    });
    const failure: NodeJS.ErrnoException | undefined = child.error;
    if (failure) refuse(`${program} ${FAILURES[failure.code ?? ''] ?? `could not be run (${failure.code})`}`);
    const lines = child.stderr.split('\n').flatMap((line) => (line.trim() ? [`${program}: ${line.trim()}`] : []));
    if (child.status !== 0) throw new Refusal([`${program} failed, so nothing is rendered`, ...lines].map((line) => error(line)));
    report(lines.map((line) => warning(line)));
    return readStream(child.stdout, `${program}'s output`);
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
