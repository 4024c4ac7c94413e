import { hash } from 'node:crypto';

const BLOCK = 64;
const DIGEST = 32;

/**
 * HMAC_DRBG with SHA-256: each call of the result draws that many bytes.
 *
 * One RSA key takes thousands of HMACs, and `createHmac` spends most of its time making an object. So the two hashes of
 * RFC 2104 are taken in one call each, over buffers that keep the padded key and the value in place.
 */
export function byteStream(seed: Buffer, label: Buffer): (length: number) => Buffer {
  const inner = Buffer.alloc(BLOCK + DIGEST + 1, 0x36);
  const outer = Buffer.alloc(BLOCK + DIGEST, 0x5c);
  const keyAndValue = inner.subarray(0, BLOCK + DIGEST);
  const mac = (paddedMessage: Buffer): string => {
    outer.write(hash('sha256', paddedMessage, 'binary'), BLOCK, 'binary');
    return hash('sha256', outer, 'binary');
  };
  const nextValue = (): string => {
    const value = mac(keyAndValue);
    inner.write(value, BLOCK, 'binary');
    return value;
  };
  const rekey = (paddedMessage: Buffer): void => {
    const key = mac(paddedMessage);
    for (let at = 0; at < DIGEST; at++) {
      inner[at] = key.charCodeAt(at) ^ 0x36;
      outer[at] = key.charCodeAt(at) ^ 0x5c;
    }
    nextValue();
  };
  inner.fill(1, BLOCK).fill(0, BLOCK + DIGEST);
  for (const tag of [0, 1]) rekey(Buffer.concat([keyAndValue, Buffer.of(tag), seed, label]));
  return (length) => {
    let drawn = '';
    while (drawn.length < length) drawn += nextValue();
    rekey(inner);
    return Buffer.from(drawn.slice(0, length), 'binary');
  };
}
