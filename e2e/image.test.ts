// The Dockerfile without a container engine: its steps replayed in a clean folder, and the result run under bubblewrap.
import { chmodSync, cpSync, existsSync, mkdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { smallApp, smallLayout } from '../src/testing/small-app.ts';
import { cleanCheckout, quietNpm } from './support/checkout.ts';
import { tempFolder } from './support/folders.ts';
import { ofKind, parseObjects, toYaml } from './support/objects.ts';
import { run, tool } from './support/tools.ts';
import { Workspace } from './support/workspace.ts';

const context = cleanCheckout();
const admitted = readFileSync(join(context, '.dockerignore'), 'utf8').match(/(?<=^!).*/gm);
const stages = new Map();

/** A stage is a folder that stands for its root, less the base image. */
function replay(from, name, lines) {
  const stage = { root: tempFolder(name), workdir: '/', user: 'root', entrypoint: [] };
  if (stages.has(from)) cpSync(stages.get(from).root, stage.root, { recursive: true, verbatimSymlinks: true });
  for (const line of lines) {
    const [, instruction, rest] = /^(\w+) +(.*)/.exec(line);
    if (instruction === 'WORKDIR') mkdirSync(join(stage.root, (stage.workdir = rest)), { recursive: true });
    else if (instruction === 'USER') stage.user = rest;
    else if (instruction === 'ENTRYPOINT') stage.entrypoint = JSON.parse(rest);
    else if (instruction === 'COPY') copy(stage, rest.split(' '));
    // Alpine's packages cannot be installed here.
    else if (instruction === 'RUN' && !rest.startsWith('apk add '))
      run('sh', ['-c', rest], { cwd: join(stage.root, stage.workdir), env: quietNpm });
    else assert.match(line, /^(LABEL|RUN apk add) /);
  }
  stages.set(name, stage);
}

function copy({ root, workdir }, words) {
  const from = words[0].startsWith('--from=') ? stages.get(words.shift().slice('--from='.length)).root : context;
  const target = words.pop();
  for (const source of words) {
    assert.ok(from !== context || admitted.includes(source), `.dockerignore keeps ${source} out`);
    const name = target.endsWith('/') && !source.endsWith('/') ? basename(source) : '';
    cpSync(join(from, source), join(root, target.startsWith('/') ? '' : workdir, target, name), {
      recursive: true,
      verbatimSymlinks: true,
    });
  }
}

/** This machine's Node and system libraries stand for the base image. */
function runIn({ root, user }, command, { input = '', env = {} } = {}) {
  const id = user === 'nobody' ? '65534' : user;
  chmodSync(root, 0o755);
  const system = ['/lib', '/lib64', '/usr/lib', '/usr/bin'].filter(existsSync).flatMap((path) => ['--ro-bind', path, path]);
  const variables = Object.entries({ PATH: '/usr/local/bin:/node', ...env }).flatMap((pair) => ['--setenv', ...pair]);
  const sandbox = [
    ...['--unshare-net', '--unshare-pid', '--clearenv', ...variables, '--perms', '0755', '--dir', '/usr', ...system],
    ...['--perms', '0755', '--dir', '/node', '--ro-bind', process.execPath, '/node/node'],
    ...['--ro-bind', join(root, 'usr/local'), '/usr/local', '--remount-ro', '/', '--chdir', '/'],
  ];
  const asUser = [tool('setpriv'), '--reuid', id, '--regid', id, '--clear-groups', '--no-new-privs'];
  return run('bwrap', [...sandbox, ...asUser, ...command], { input });
}

test.before(() => {
  const dockerfile = readFileSync(join(context, 'Dockerfile'), 'utf8')
    .replace(/^#.*\n/gm, '')
    .replaceAll('\\\n', '');
  for (const text of dockerfile.split(/^FROM /m).slice(1)) {
    const [head, ...lines] = text.split('\n').filter(Boolean);
    replay(...head.split(' AS '), lines);
  }
});

test('the default image renders a ResourceList as nobody, with no network and a read-only root', () => {
  const image = [...stages.values()].at(-1);
  const probe = `let code; try { fs.mkdirSync('/x') } catch (thrown) { code = thrown.code }
    console.log(process.getuid(), code, Object.keys(os.networkInterfaces()).join())`;
  assert.is(runIn(image, ['node', '-e', probe]), '65534 EROFS lo\n');

  const user = new Workspace();
  user.write('layout.yaml', smallLayout());
  user.certplan('init', 'layout.yaml');
  const [functionConfig] = parseObjects(user.read('layout.yaml'));
  const input = toYaml([{ apiVersion: 'config.kubernetes.io/v1', kind: 'ResourceList', items: smallApp, functionConfig }]);
  const output = runIn(image, image.entrypoint, { input, env: { CERTPLAN_SEED: readFileSync(user.keyring, 'utf8') } });
  const dataOf = (objects) => ofKind(objects, 'Secret').map(({ data }) => data);
  assert.is(dataOf(parseObjects(output)).length, 2);
  assert.equal(dataOf(parseObjects(output)), dataOf(user.render('layout.yaml', smallApp)));
});

test("the sidecar has the plugin's configuration where Argo CD reads it, and the command that it names", () => {
  const image = stages.get('argocd');
  const [{ spec }] = parseObjects(readFileSync(join(image.root, 'home/argocd/cmp-server/config/plugin.yaml'), 'utf8'));
  assert.is(image.user, '999');
  assert.match(runIn(image, [...spec.generate.command, ...spec.generate.args, '--help']), 'Usage: certplan argocd');
});

test.run();
