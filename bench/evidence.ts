// Proof that a timed run did its work, read from its output without certplan's code.
import { equal, ok } from 'node:assert/strict';
import { createPrivateKey, X509Certificate } from 'node:crypto';
import { snapshot } from '../src/testing/small-app.ts';
import type { Sample } from './measure.ts';

export type Algorithm = 'ECDSA-P256' | 'RSA-2048' | 'RSA-3072';

/** The PEM blocks of a text, through any layers of base64, as in a kubeconfig in a Secret. */
function pemBlocks(text: string): string[] {
  const encoded = new Set(text.match(/(?<=: "?)[A-Za-z0-9+/]{200,}/g));
  const inner = [...encoded].flatMap((blob) => pemBlocks(Buffer.from(blob, 'base64').toString()));
  return [...new Set([...(text.match(/-----BEGIN [^-]+-----[^-]+-----END [^-]+-----/g) ?? []), ...inner])];
}

/** There are exactly so many certificates, of this algorithm, each signed by one of them; and each leaf's key is there. */
export function expectCertificates(text: string, count: number, algorithm: Algorithm = 'ECDSA-P256'): void {
  const blocks = pemBlocks(text);
  const certificates = blocks.filter((pem) => pem.includes('CERTIFICATE')).map((pem) => new X509Certificate(pem));
  equal(certificates.length, count, `${certificates.length} certificates were made, not ${count}`);
  const keys = blocks.filter((pem) => pem.includes('PRIVATE KEY'));
  const authorities = certificates.filter(({ ca }) => ca);
  ok(keys.length >= count - authorities.length, 'a key is missing');
  const lastKey = createPrivateKey(keys.at(-1)!);
  ok(lastKey.asymmetricKeyType === (algorithm.startsWith('RSA') ? 'rsa' : 'ec'), `a key is not ${algorithm}`);
  for (const certificate of certificates) {
    const { modulusLength, namedCurve } = certificate.publicKey.asymmetricKeyDetails!;
    equal(namedCurve === 'prime256v1' ? 'ECDSA-P256' : `RSA-${modulusLength}`, algorithm);
    ok(
      authorities.some(({ publicKey }) => certificate.verify(publicKey)),
      'no CA signed a certificate',
    );
  }
}

export function expectMatches(text: string, pattern: RegExp, count: number): void {
  const found = text.match(pattern)?.length ?? 0;
  equal(found, count, `${pattern} stands ${found} times in the output, not ${count}`);
}

export function expectObjects(text: string, kind: string, count: number): void {
  expectMatches(text, new RegExp(`^(?:- |  )?kind: "?${kind}"?$`, 'gm'), count);
}

/** Hands a sample on once `verify` has accepted its output. */
export function proven(sample: Sample, verify: (output: string) => void): Sample {
  verify(sample.output);
  return sample;
}

export const textIn = (folder: string): string => Object.values(snapshot(folder)).join('');
