// Compiles the layout's validator, writes the JSON Schema, and bundles the executable.
import { Ajv } from 'ajv';
import standaloneCode from 'ajv/dist/standalone/index.js';
import { build } from 'esbuild';
import { mkdirSync, writeFileSync } from 'node:fs';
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

await build({
  entryPoints: { certplan: 'src/cli/main.ts' },
  outdir: 'dist',
  outExtension: { '.js': '.cjs' },
  bundle: true,
  platform: 'node',
  format: 'cjs',
  target: 'node20',
  minify: true,
  banner: { js: '#!/usr/bin/env node' },
  logLevel: 'warning',
});
