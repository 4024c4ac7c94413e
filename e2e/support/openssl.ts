// Keys and certificates that certplan did not make.
import { isIP } from 'node:net';
import { tempFolder, writeFile } from './folders.ts';
import { base64, toYaml } from './objects.ts';
import { run } from './tools.ts';

export interface KeyPair {
  cert: string;
  key: string;
}

/** RSA is 2048 bits, to keep tests quick. */
export type KeyForm = 'rsa-pkcs1' | 'rsa-pkcs8' | 'ec-sec1' | 'ec-pkcs8';

export interface CertificateOptions {
  groups?: string[];
  hosts?: string[];
  /** Default: `serverAuth,clientAuth`, as upstream's. */
  usage?: string;
  days?: number;
  keyForm?: KeyForm;
}

export function newKey(form: KeyForm = 'rsa-pkcs8'): string {
  const [algorithm, size] = form.startsWith('rsa') ? ['RSA', 'rsa_keygen_bits:2048'] : ['EC', 'ec_paramgen_curve:P-256'];
  const key = run('openssl', ['genpkey', '-algorithm', algorithm, '-pkeyopt', size]);
  return form.endsWith('pkcs8') ? key : run('openssl', ['pkey', '-traditional'], { input: key });
}

export function publicKeyOf(key: string): string {
  return run('openssl', ['pkey', '-pubout'], { input: key });
}

function certify(commonName: string, extensions: string[], issuer: KeyPair | undefined, options: CertificateOptions): KeyPair {
  const folder = tempFolder('openssl');
  const key = newKey(options.keyForm);
  const subject = [...(options.groups ?? []).map((group) => `/O=${group}`), `/CN=${commonName}`].join('');
  const cert = run('openssl', [
    ...['req', '-x509', '-config', '/dev/null', '-subj', subject, '-days', String(options.days)],
    ...['-key', writeFile(folder, 'key', key)],
    ...(issuer ? ['-CA', writeFile(folder, 'ca.crt', issuer.cert), '-CAkey', writeFile(folder, 'ca.key', issuer.key)] : []),
    ...extensions.flatMap((extension) => ['-addext', extension]),
  ]);
  return { cert, key };
}

/** A root, or with `issuer` an intermediate. */
export function newAuthority(commonName: string, options: CertificateOptions & { issuer?: KeyPair } = {}): KeyPair {
  const extensions = ['basicConstraints=critical,CA:TRUE', 'keyUsage=critical,digitalSignature,keyEncipherment,keyCertSign'];
  return certify(commonName, extensions, options.issuer, { days: 3650, ...options });
}

export function newLeaf(issuer: KeyPair, commonName: string, options: CertificateOptions = {}): KeyPair {
  const names = (options.hosts ?? []).map((host) => `${isIP(host) ? 'IP' : 'DNS'}:${host}`);
  const extensions = [
    'basicConstraints=critical,CA:FALSE',
    'keyUsage=critical,digitalSignature,keyEncipherment',
    `extendedKeyUsage=${options.usage ?? 'serverAuth,clientAuth'}`,
    ...(names.length > 0 ? [`subjectAltName=${names.join(',')}`] : []),
  ];
  return certify(commonName, extensions, issuer, { days: 365, ...options });
}

export function kubeconfigFor(server: string, ca: string, { cert, key }: KeyPair, name = 'karmada-apiserver'): string {
  return toYaml([
    {
      apiVersion: 'v1',
      kind: 'Config',
      clusters: [{ name, cluster: { server, 'certificate-authority-data': base64(ca) } }],
      users: [{ name, user: { 'client-certificate-data': base64(cert), 'client-key-data': base64(key) } }],
      contexts: [{ name, context: { cluster: name, user: name } }],
      'current-context': name,
    },
  ]);
}
