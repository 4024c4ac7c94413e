const MIB = 1024 * 1024;

/** What one input may hold. Each is far above real use: the largest CRDs are about 2 MiB and nest some 40 deep. */
export const LIMITS = {
  /** Characters in one file or ResourceList. */
  inputSize: 64 * MIB,
  /** Lines, commas, list dashes and opening brackets in one input. A parsed value costs about 100 bytes, however short its text. */
  entries: 4_000_000,
  /** Maps and lists inside one another, with aliases expanded. */
  nesting: 200,
  /** Characters that expanding every alias would add to one input. */
  aliasExpansion: 16 * MIB,
  /** Characters parsed again in one input, once for each line in quotes or brackets that is indented no deeper than its key. */
  reparsed: 16 * MIB,
} as const;

export function formatSize(size: number): string {
  return `${size / MIB} MiB`;
}
