import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import tseslint from 'typescript-eslint';

/** Each folder under src/, and the folders that it may import. */
const layers = {
  config: [],
  plan: ['config'],
  profiles: ['config', 'plan'],
  pki: [],
  krm: [],
  manifests: ['plan', 'krm'],
  render: ['config', 'plan', 'profiles', 'pki', 'krm', 'manifests'],
  lifecycle: ['config', 'plan', 'profiles', 'pki'],
  check: ['pki', 'krm', 'manifests', 'profiles', 'plan'],
};
const folders = [...Object.keys(layers), 'cli'];
const tests = ['src/testing/**', '**/*.test.ts', '**/*.fixture.ts'];

function layerRules([folder, allowed]) {
  const barred = folders.filter((other) => other !== folder && !allowed.includes(other));
  const patterns = [
    { regex: `^(\\.\\./)+(${barred.join('|')})/`, message: `${folder}/ may import: ${allowed.join(', ') || 'no other folder'}.` },
    { regex: '^(\\.\\./)+(pipeline|index)\\.ts$', message: 'The pipeline is built from the folders, not the other way round.' },
    { regex: '^(node:)?(fs|os|child_process|process|https?|tls|dns)(/|$)', message: 'Only cli/ touches the outside world.' },
    { regex: '^@kubernetes/client-node', allowTypeImports: true, message: 'Types only: the client stays out of the bundle.' },
  ];
  if (folder === 'plan' || folder === 'profiles') patterns.push({ regex: '^(node:)?crypto$', message: 'A plan is plain data.' });
  if (folder === 'check')
    patterns.push({ regex: '/(profiles/(?!flags\\.ts$)|plan/(?!hosts\\.ts$))', message: 'check/ consults no plan.' });
  return {
    files: [`src/${folder}/**/*.ts`],
    ignores: tests,
    rules: {
      '@typescript-eslint/no-restricted-imports': ['error', { patterns }],
      'no-restricted-globals': ['error', 'process', 'console', 'fetch'],
      'no-restricted-syntax': [
        'error',
        {
          selector:
            "NewExpression[callee.name='Date'][arguments.length=0], MemberExpression[object.name='Date'][property.name='now']",
          message: 'The clock is an argument.',
        },
      ],
    },
  };
}

export default defineConfig(
  { ignores: ['dist', '.tools', 'demo-output', 'src/config/validator.js'] },
  js.configs.recommended,
  tseslint.configs.recommended,
  {
    files: ['src/**/*.ts', 'scripts/**/*.ts'],
    ignores: tests,
    rules: { '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }] },
  },
  Object.entries(layers).map(layerRules),
);
