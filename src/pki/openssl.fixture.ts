/** For tests: a scratch folder in which openssl makes and judges keys and certificates. */
import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Refusal } from '../diagnostics.ts';

const folder = mkdtempSync(join(tmpdir(), 'certplan-pki-'));
process.on('exit', () => rmSync(folder, { recursive: true }));

export const read = (name: string): string => readFileSync(join(folder, name), 'utf8');
export const write = (name: string, text: string): void => writeFileSync(join(folder, name), text);

/** Runs a command whose arguments hold no spaces, and throws what it printed if it fails. */
export function openssl(command: string, input = ''): string {
  const { status, stdout, stderr, error } = spawnSync('openssl', command.trim().split(/ +/), {
    cwd: folder,
    input,
    encoding: 'utf8',
  });
  if (status !== 0) throw error ?? new Error(stdout + stderr);
  return stdout;
}

interface Recipe {
  issuer?: string;
  subject?: string;
  key?: string;
  extensions?: string[];
  options?: string;
}

export const CA = ['basicConstraints=critical,CA:true', 'keyUsage=keyCertSign'];

/** Writes NAME.key and NAME.crt, and gives the certificate. */
export function make(name: string, recipe: Recipe = {}): string {
  const { issuer, subject = `/CN=${name}`, key = 'ec -pkeyopt ec_paramgen_curve:P-256', extensions = [], options = '' } = recipe;
  write('request.cnf', '[req]\ndistinguished_name=dn\nstring_mask=default\n[dn]\n');
  write('extensions.cnf', extensions.join('\n'));
  const request = openssl(
    `req -config request.cnf -new -utf8 -multivalue-rdn -newkey ${key} -nodes -keyout ${name}.key -subj ${subject}`,
  );
  const signer = issuer ? `-CA ${issuer}.crt -CAkey ${issuer}.key -CAcreateserial` : `-signkey ${name}.key`;
  openssl(`x509 -req -days 30 ${signer} -extfile extensions.cnf -out ${name}.crt ${options}`, request);
  return read(`${name}.crt`);
}

/** The message with which the work is refused. Anything else that it throws is a fault, and passes through. */
export function refusalOf(work: () => unknown): string {
  try {
    work();
  } catch (thrown) {
    if (thrown instanceof Refusal) return thrown.message;
    throw thrown;
  }
  return '';
}
