// The package as people install it, outside the checkout.
import { existsSync, readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { smallApp, smallLayout } from '../src/testing/small-app.ts';
import { cleanCheckout, quietNpm } from './support/checkout.ts';
import { decrypt, newIdentity } from './support/flux.ts';
import { tempFolder, writeFile } from './support/folders.ts';
import { blocksOf } from './support/guides.ts';
import { ofKind, parseObjects, toYaml } from './support/objects.ts';
import { projectRoot, run } from './support/tools.ts';
import { Workspace } from './support/workspace.ts';

const npm = (cwd, ...args) => run('npm', args, { cwd, env: quietNpm });
const checkout = cleanCheckout();
const consumer = tempFolder('consumer');
const installed = join(consumer, 'node_modules/certplan');

function assertWorks(executable) {
  const [user, identity] = [new Workspace(), newIdentity()];
  const { version } = JSON.parse(readFileSync(join(projectRoot, 'package.json'), 'utf8'));
  assert.is(user.run(executable, ['--version']), `${version}\n`);
  user.write('layout.yaml', smallLayout({ encryption: { sops: { age: [identity.recipient] } } }));
  user.write('app.yaml', toYaml(smallApp));
  user.run(executable, ['init', 'layout.yaml']);
  user.run(executable, ['render', 'layout.yaml', 'app.yaml', '--out', 'out']);
  assert.match(decrypt(user.path('out/api-cert.sops.yaml'), identity).stdout, 'tls.key: LS0t');
}

test('from a Git URL, globally', () => {
  const git = (...args) =>
    run('git', ['-c', 'user.name=test', '-c', 'user.email=test@example.invalid', ...args], { cwd: checkout });
  git('init', '--quiet');
  git('add', '--all');
  git('commit', '--quiet', '--message', 'All');
  const prefix = tempFolder('prefix');
  npm(prefix, 'install', '--global', '--prefix', prefix, `git+file://${checkout}`);
  assertWorks(join(prefix, 'bin/certplan'));
});

test("from a Git URL, by the step of Flux's job", () => {
  const { steps } = parseObjects(readFileSync(join(projectRoot, 'deploy/flux/render.yml'), 'utf8'))[0].jobs.render;
  const cwd = tempFolder('runner');
  const env = { ...quietNpm, PACKAGE: `git+file://${checkout}`, RUNNER_TEMP: cwd, GITHUB_PATH: join(cwd, 'path') };
  run('bash', ['-ec', steps.find(({ name }) => name === 'Install certplan').run], { cwd, env });
  assertWorks(join(readFileSync(env.GITHUB_PATH, 'utf8').trim(), 'certplan'));
});

test('from a tarball, with no other package, and with the licences of what is bundled', () => {
  npm(checkout, 'ci');
  const tarball = npm(checkout, 'pack').trim().split('\n').at(-1);
  writeFile(consumer, 'package.json', '{}');
  npm(consumer, 'install', join(checkout, tarball));
  assertWorks(join(consumer, 'node_modules/.bin/certplan'));
  assert.equal(
    readdirSync(join(consumer, 'node_modules')).filter((name) => !name.startsWith('.')),
    ['certplan'],
  );
  const licences = readFileSync(join(installed, 'dist/THIRD-PARTY-LICENSES'), 'utf8');
  for (const name of ['js-yaml', 'node-forge', 'age-encryption', '@noble/curves']) assert.match(licences, `\n${name} `);
  for (const name of ['LICENSE', 'fn-config/schema.json', 'deploy/helm/plugin.yaml'])
    assert.ok(existsSync(join(installed, name)), name);
});

test("the library's examples compile strictly and run, as a module and as CommonJS", () => {
  const [example, kptExample] = blocksOf('docs/library.md', 'ts');
  const compile = (...files) =>
    run(join(projectRoot, 'node_modules/.bin/tsc'), ['--strict', '--module', 'node16', ...files], { cwd: consumer });
  const mistake = "// @ts-expect-error -- the types are real\nexport const wrong = () => render({ layout: '' });\n";
  for (const name of ['use.mts', 'use.cts']) writeFile(consumer, name, example + mistake);
  compile('use.mts', 'use.cts');

  const user = new Workspace();
  user.write('layout.yaml', smallLayout());
  user.certplan('init', 'layout.yaml');
  const secrets = ofKind(user.render('layout.yaml', smallApp), 'Secret');
  const inputs = JSON.stringify([user.read('layout.yaml'), toYaml(smallApp), readFileSync(user.keyring, 'utf8')]);
  for (const name of ['use.mjs', 'use.cjs']) {
    const input = `import('./${name}').then(({ withPki }) => withPki(...${inputs})).then(console.log)`;
    assert.equal(ofKind(parseObjects(run(process.execPath, [], { cwd: consumer, input })), 'Secret'), secrets);
  }

  npm(consumer, 'install', 'kpt-functions@0.16.1');
  writeFile(consumer, 'fn.cts', kptExample);
  compile('--skipLibCheck', 'fn.cts');
  user.write('package/app.yaml', toYaml(smallApp));
  user.run('kpt', ['fn', 'eval', 'package', '--fn-config', 'layout.yaml', '--exec', `${process.execPath} ${consumer}/fn.cjs`]);
  assert.equal(parseObjects(user.read('package/api-cert.certplan-secret.yaml'))[0].data, secrets[0].data);
});

test.run();
