/** Reads the PEM text that people and other programs made. */
import { refuse } from '../diagnostics.ts';
import { KEY_LABELS, type KeyEncoding, type PrivateKey } from './key.ts';
import { memo } from './memo.ts';
import { type Certificate, parseCertificate } from './parse-certificate.ts';
import { UnusableKey, parsePrivateKey, parsePublicKey, refuseKeyType } from './parse-key.ts';
import { type PemBlock, pemBlocks, pemContent } from './pem.ts';

export type { Certificate };

const privateKeys = memo<PrivateKey>();

function isPrivateKey({ label }: PemBlock): boolean {
  return label.endsWith('PRIVATE KEY');
}

function privateKeyIn(block: PemBlock): PrivateKey {
  if (block.label === 'ENCRYPTED PRIVATE KEY' || block.body?.includes('Proc-Type:')) {
    throw new UnusableKey('the private key is protected by a passphrase: remove it with `openssl pkey -in KEY -out PLAIN_KEY`');
  }
  if (!Object.values(KEY_LABELS).includes(block.label)) refuseKeyType(block.label.replace(/ ?PRIVATE KEY$/, ''));
  const bytes = pemContent(block);
  return privateKeys(bytes.toString('latin1'), () => parsePrivateKey(bytes));
}

export function readCertificates(pem: string): Certificate[] {
  return pemBlocks(pem)
    .filter(({ label }) => label === 'CERTIFICATE')
    .map((block) => parseCertificate(pemContent(block)));
}

/** The first private key in the text, which is the one that Go's programs use. */
export function readPrivateKey(pem: string): PrivateKey {
  return privateKeyIn(
    pemBlocks(pem).find(isPrivateKey) ?? refuse('there is no private key here: expected a PEM block such as PRIVATE KEY'),
  );
}

export function privateKeyEncoding(pem: string): KeyEncoding | undefined {
  const label = pemBlocks(pem).find(isPrivateKey)?.label;
  return (Object.keys(KEY_LABELS) as KeyEncoding[]).find((encoding) => KEY_LABELS[encoding] === label);
}

function publicKeysIn(block: PemBlock): Buffer[] {
  if (isPrivateKey(block)) return [privateKeyIn(block).spki];
  if (block.label === 'CERTIFICATE') return [parseCertificate(pemContent(block)).spki];
  return block.label === 'PUBLIC KEY' ? [parsePublicKey(pemContent(block))] : [];
}

/** The SPKI of every public key, private key and certificate in the text. */
export function readPublicKeys(pem: string): Buffer[] {
  return pemBlocks(pem).flatMap(publicKeysIn);
}

/** Those of them that kube-apiserver takes for verifying tokens: it passes over an ECDSA private key in PKCS#8. */
export function readTokenVerifyingKeys(pem: string): Buffer[] {
  const blocks = pemBlocks(pem);
  const passedOver = new Set(blocks.filter((block) => block.label === KEY_LABELS.PKCS8 && privateKeyIn(block).type === 'ec'));
  const keys = blocks.filter((block) => !passedOver.has(block)).flatMap(publicKeysIn);
  if (keys.length === 0 && passedOver.size > 0) {
    throw new UnusableKey(
      'an ECDSA private key in PKCS#8 cannot verify tokens: give its public key, from `openssl pkey -in KEY -pubout`',
    );
  }
  return keys;
}
