import type { Content, Trust } from '../plan/plan.ts';

/** One issued file. */
export interface IssuedFile {
  text: string;
  /** Changes whenever the text does, and tells nothing of a key. */
  publicPart: string;
  /** The CA bundle in it, if it has one. */
  trustPart?: string;
  /** When the first certificate in it ends, and when a render will first replace one. In RFC 3339. */
  expires?: string;
  renews?: string;
}

export function firstDates(files: readonly IssuedFile[]): Pick<IssuedFile, 'expires' | 'renews'> {
  const first = (field: 'expires' | 'renews'): string | undefined => files.flatMap((file) => file[field] ?? []).sort()[0];
  return { expires: first('expires'), renews: first('renews') };
}

/** What the adapter needs from whoever issued a plan. */
export interface Material {
  file(content: Content): IssuedFile;
  bundle(trust: Trust): string;
  /** Says which generation of each authority some files belong to. */
  stamp(contents: readonly Content[]): string;
  /** Whether a file that certplan did not write belongs to this PKI. */
  recognises(text: string): boolean;
}
