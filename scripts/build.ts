// Compiles the layout's validator, writes the JSON Schema, and bundles the executable and the library.
import { Ajv } from 'ajv';
import standaloneCode from 'ajv/dist/standalone/index.js';
import { type BuildOptions, type Plugin, build, transform } from 'esbuild';
import { chmodSync, mkdirSync, readFileSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { cacheFile, compileProgram } from '../src/cli/code-cache.ts';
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

/** js-yaml makes its state by spreading objects. Node 20 gives each such object a shape of its own, which slows every use of it. */
const yamlWithoutSpread: Plugin = {
  name: 'yaml-without-spread',
  setup: (bundler) =>
    bundler.onLoad({ filter: /node_modules.js-yaml./ }, async ({ path }) => ({
      contents: (await transform(readFileSync(path, 'utf8'), { supported: { 'object-rest-spread': false } })).code,
    })),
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

/** Compiles every function now. A cache records V8's flags, so they are put back before it is made. */
function writeCodeCache(): void {
  setFlagsFromString('--no-lazy');
  const program = compileProgram('dist');
  setFlagsFromString('--lazy');
  writeFileSync(cacheFile('dist'), program.createCachedData());
}

// V8 knows a cache's source only by its length, so no cache may outlive its bundle.
mkdirSync('dist', { recursive: true });
for (const name of readdirSync('dist')) if (name.endsWith('.cache')) rmSync(join('dist', name));
const plugins = [ageApart, yamlWithoutSpread];
const inputs = await Promise.all([
  bundle('cli', 'src/cli/main.ts', { plugins }),
  bundle('certplan', 'src/cli/launch.ts', { banner: { js: '#!/usr/bin/env node' }, minify: false }),
  bundle('index', 'src/index.ts', { plugins }),
  bundle('age', 'age-encryption'),
]);
writeCodeCache();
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
