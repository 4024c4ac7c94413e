/** Creates a layout file, with what editors and hosts need beside it. */
import { existsSync, mkdirSync } from 'node:fs';
import { basename, dirname, extname, join } from 'node:path';
import { API_VERSION, KIND, layoutSchema } from '../config/schema.ts';
import type { Layout } from '../config/types.ts';
import { refuse } from '../diagnostics.ts';
import type { Resource } from '../krm/resource.ts';
import { formatYaml } from '../krm/stream.ts';
import { usualNamespace } from '../profiles/index.ts';
import { readRecipients } from '../render/encrypt.ts';
import { type Context, type Outcome, SEED_OPTION, changeLayout } from './change-layout.ts';
import { UsageError } from './command.ts';
import { readText, writeAtomically } from './files.ts';
import { ignoreSecretFiles } from './gitignore.ts';

export const LAYOUT_OPTIONS = {
  profile: { value: 'NAME', help: 'For a new file: karmada or spark-operator; with none, you declare the components' },
  layout: { value: 'NAME', help: "For a new file: Karmada's Secrets, legacy (default) or split" },
  name: { value: 'NAME', help: "For a new file: the layout's name (default: the file's)" },
  namespace: { value: 'NAME', help: "For a new file: where the components run (default: the profile's usual one)" },
  seed: SEED_OPTION,
} as const;

type Flags = { [K in keyof typeof LAYOUT_OPTIONS]?: string };

const ANNOTATIONS = { 'config.kubernetes.io/local-config': 'true', 'config.kubernetes.io/function': 'exec: {path: certplan}' };
/** It is committed beside the layout, so that every teammate's editor finds it. kpt would refuse a file that ends in .json. */
const SCHEMA_FILE = '.certplan-schema';
const SCHEMA_LINK = `# yaml-language-server: $schema=./${SCHEMA_FILE}`;

function newLayoutText(file: string, { profile, layout, name, namespace = usualNamespace(profile) }: Flags): string {
  if (namespace === undefined)
    throw new UsageError(`${file} does not exist; to create it give --profile karmada, --profile spark-operator, or --namespace`);
  const fileName = basename(file, extname(file))
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, '-')
    .replace(/^-|-$/g, '');
  const spec = profile === undefined ? { layout, authorities: { main: {} } } : { profile, layout };
  const metadata = { name: name ?? (fileName || 'pki'), namespace };
  return `${SCHEMA_LINK}\n${formatYaml({ apiVersion: API_VERSION, kind: KIND, metadata, spec })}`;
}

function refuseContradictions({ name, namespace, spec, place }: Layout, flags: Flags): void {
  const actual = { name, namespace, profile: spec.profile, layout: spec.layout ?? 'legacy' };
  for (const [flag, value] of Object.entries(actual)) {
    const given = flags[flag as keyof typeof actual];
    if (given !== undefined && given.toLowerCase() !== value) {
      refuse(
        `already exists with ${flag} ${value ?? 'unset'}, and --${flag} is only for a new file; edit the file instead`,
        place(),
      );
    }
  }
}

/** Writes this version's schema, if the layout links it. */
function writeSchema(file: string, layoutText: string): void {
  if (layoutText.includes(SCHEMA_LINK))
    writeAtomically(join(dirname(file), SCHEMA_FILE), `${JSON.stringify(layoutSchema, null, 2)}\n`);
}

function addHostAnnotations(layout: Resource): void {
  for (const [key, value] of Object.entries(ANNOTATIONS)) {
    const path = ['metadata', 'annotations', key];
    if (layout.read(path) === undefined) layout.write(path, value);
  }
}

/** Changes a layout, which is first made from the flags if the file does not exist. */
export async function setUpLayout(file: string, flags: Flags, change: (context: Context) => Promise<Outcome>): Promise<void> {
  const fresh = existsSync(file) ? undefined : newLayoutText(file, flags);
  if (fresh) mkdirSync(dirname(file), { recursive: true });
  // Another command may have made the file while this one waited for its lock.
  const read = fresh === undefined ? undefined : (): string => (existsSync(file) ? readText(file) : fresh);
  await changeLayout(file, { seedId: flags.seed, read }, async (context) => {
    refuseContradictions(context.layout, flags);
    await readRecipients(context.layout);
    const outcome = await change(context);
    const edit = (layout: Resource): void => {
      addHostAnnotations(layout);
      outcome.edit?.(layout);
    };
    const prepare = (): void => {
      ignoreSecretFiles(file);
      writeSchema(file, fresh ?? readText(file));
    };
    return { ...outcome, edit, prepare };
  });
}
