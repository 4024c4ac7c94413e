import { setTimeout as sleep } from 'node:timers/promises';

/** Repeats `probe` until it stops throwing. Only for what converges by design: a retry must not hide a refusal. */
export async function eventually<T>(probe: () => T | Promise<T>, seconds = 120): Promise<T> {
  for (const deadline = Date.now() + seconds * 1000; ; await sleep(150)) {
    try {
      return await probe();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}
