// The README, followed as written in a fresh clone.
import { cpSync, existsSync, readFileSync, readdirSync, rmSync, symlinkSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { tempFolder } from './support/folders.ts';
import { blocksOf, runBlock, runGuide } from './support/guides.ts';
import { projectRoot, tool } from './support/tools.ts';
import { upstreamPath } from './support/upstream.ts';
import { Workspace } from './support/workspace.ts';

const space = new Workspace();
const [first, install, walkThrough] = blocksOf('README.md', 'sh');
const prefix = tempFolder('prefix');
// npm keeps its own settings and cache, but none of the programs in .tools is within reach.
const env = {
  PATH: [join(prefix, 'bin'), process.env.PATH].join(delimiter),
  npm_config_prefix: prefix,
  npm_config_userconfig: join(homedir(), '.npmrc'),
  npm_config_cache: join(homedir(), '.npm'),
  MAKEFLAGS: undefined,
  MAKELEVEL: undefined,
};

test('make demo and make test', () => {
  space.run('git', ['clone', '-q', projectRoot, 'clone']);
  const { status, stdout: output, stderr } = space.attempt('bash', ['-ec', first], { cwd: space.path('clone'), env });
  assert.is(status, 0, output + stderr);
  assert.match(output, /demo-output\/host\/ +18 Secrets/);
  assert.match(output, /\n[1-9]\d* passed, 0 failed\n$/);
  assert.equal([space.run('git', ['-C', 'clone', 'status', '--short']), existsSync(space.keyring)], ['', false]);
});

test('the finding that it shows is real', () => {
  const etcd = 'clone/demo-output/host/etcd.yaml';
  space.write(etcd, space.read(etcd).replace('pki/server/tls.crt', 'pki/etcd-server.crt'));
  const { stdout } = space.attempt('certplan', ['check', 'demo-output/host', 'demo-output/karmada-api'], {
    cwd: space.path('clone'),
  });
  assert.fixture(stdout, blocksOf('README.md', 'text')[0]);
});

test("the walk-through leads from Karmada's manifests to a render through kpt", () => {
  runBlock(space, install, { cwd: space.path('clone'), env });
  rmSync(space.path('clone'), { recursive: true });
  symlinkSync(tool('kpt'), join(prefix, 'bin/kpt'));
  space.run('git', ['init', '-q']);
  cpSync(upstreamPath('karmada-deploy'), space.path('karmada'), { recursive: true });
  space.run('chmod', ['-R', 'u+w', 'karmada']);
  assert.match(runBlock(space, walkThrough, { env }), /[1-9]\d* links proved, 0 failed/);
  assert.is(space.run('git', ['ls-files', '--others']).match(/certplan-secret/g).length, 27);
});

test('the commands that hand a seed on', () => {
  const own = new Workspace();
  own.write('certplan.yaml', blocksOf('docs/layout.md', 'yaml')[0]);
  const [id] = own.certplan('init', 'certplan.yaml').match(/\bs[0-9a-f]{12}\b/);
  assert.match(runGuide(own, 'docs/state.md'), new RegExp(`^${id}$`, 'm'));
});

test('every link in the manual leads somewhere', () => {
  const pages = [
    'README.md',
    'CONTRIBUTING.md',
    'CHANGELOG.md',
    ...readdirSync(join(projectRoot, 'docs'))
      .filter((name) => name.endsWith('.md'))
      .map((name) => `docs/${name}`),
  ];
  const anchors = (file) =>
    [...readFileSync(file, 'utf8').matchAll(/^#+ (.*)$/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );
  const broken = pages.flatMap((page) =>
    [...readFileSync(join(projectRoot, page), 'utf8').matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)].flatMap(
      ([link, path, anchor]) => {
        const target = path ? join(projectRoot, dirname(page), path) : join(projectRoot, page);
        return existsSync(target) && (!anchor || anchors(target).includes(anchor)) ? [] : [`${page}: ${link}`];
      },
    ),
  );
  assert.equal(broken, []);
});

test.run();
