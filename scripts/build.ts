// Compiles the layout's validator, writes the JSON Schema, and bundles the executable and the library.
import { Ajv } from 'ajv';
import standaloneCode from 'ajv/dist/standalone/index.js';
import { type BuildOptions, type Plugin, build } from 'esbuild';
import { chmodSync, mkdirSync, readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { layoutSchema } from '../src/config/schema.ts';

const ajv = new Ajv({
  allErrors: true,
  allowUnionTypes: true,
  strictTypes: false,
  ownProperties: true,
  code: { source: true, esm: true },
});
writeFileSync('src/config/validator.js', standaloneCode(ajv, ajv.compile(layoutSchema)));
mkdirSync('fn-config', { recursive: true });
writeFileSync('fn-config/schema.json', `${JSON.stringify(layoutSchema, null, 2)}\n`);

/** age is a file of its own, so that a render that encrypts nothing does not even parse it. */
const ageApart: Plugin = {
  name: 'age-apart',
  setup: (bundler) => bundler.onResolve({ filter: /^age-encryption$/ }, () => ({ path: './age.cjs', external: true })),
};

/** Returns the files that went into it. */
async function bundle(name: string, entry: string, options: BuildOptions = {}): Promise<string[]> {
  const { metafile } = await build({
    entryPoints: [entry],
    outfile: `dist/${name}.cjs`,
    bundle: true,
    platform: 'node',
    format: 'cjs',
    target: 'node20',
    supported: { 'dynamic-import': false },
    minify: true,
    legalComments: 'none',
    logLevel: 'warning',
    ...options,
    metafile: true,
  });
  return Object.keys(metafile.inputs);
}

function licenceOf(folder: string): string {
  const { name, version, license } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  const file = readdirSync(folder).find((found) => /^licen[cs]e/i.test(found));
  if (!file) throw new Error(`${folder} is bundled, and has no licence file`);
  return `${name} ${version} (${license})\n\n${readFileSync(join(folder, file), 'utf8').trim()}\n`;
}

const inputs = await Promise.all([
  bundle('certplan', 'src/cli/main.ts', { plugins: [ageApart], banner: { js: '#!/usr/bin/env node' } }),
  bundle('index', 'src/index.ts', { plugins: [ageApart] }),
  bundle('age', 'age-encryption'),
]);
chmodSync('dist/certplan.cjs', 0o755);

// The validator is ajv's code, though no file of ajv need be bundled.
const packages = [
  'node_modules/ajv',
  ...inputs.flat().flatMap((file) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? []),
];
const licences = [...new Set(packages)].sort().map(licenceOf);
writeFileSync(
  'dist/THIRD-PARTY-LICENSES',
  ['The files in this folder contain these libraries.\n', ...licences].join(`\n${'-'.repeat(80)}\n\n`),
);
