import { checkPrime } from 'node:crypto';
import { promisify } from 'node:util';

export function isPrime(candidate: bigint): Promise<boolean> {
  return promisify<bigint, boolean>(checkPrime)(candidate);
}
