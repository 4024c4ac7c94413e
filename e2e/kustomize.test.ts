import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { blocksOf, runGuide } from './support/guides.ts';
import { assertWired, bundlesIn } from './support/judge.ts';
import { ofKind, parseObjects, secretFile } from './support/objects.ts';
import { karmadaFiles, memberKubeconfig, upstreamPath } from './support/upstream.ts';
import { Workspace } from './support/workspace.ts';

const LAYOUT = 'pki/certplan.yaml';
const [pki, forHost, forApi, asGenerator] = blocksOf('docs/kustomize.md', 'yaml');
const space = new Workspace();

function kustomization(folder, files, rest) {
  for (const file of files) space.write(`${folder}/${basename(file)}`, readFileSync(file));
  space.write(`${folder}/kustomization.yaml`, `resources: [${files.map((file) => basename(file))}]\n${rest}`);
}

const attempt = (folder) => space.attempt('kustomize', ['build', '--enable-alpha-plugins', '--enable-exec', folder]);
const build = (folder) => parseObjects(space.run('kustomize', ['build', '--enable-alpha-plugins', '--enable-exec', folder]));
const { host, api } = karmadaFiles('karmada-deploy');

test.before(() => {
  space.write('pki/kustomization.yaml', pki);
  kustomization('host', host, forHost);
  kustomization('karmada-api', [...api, upstreamPath('karmada-crds/crds.yaml')], forApi);
  kustomization('generated', host, asGenerator);
  runGuide(space, 'docs/kustomize.md');
});

test('rendered apart, the host gets the Secrets and the Karmada API the caBundles, and they agree', () => {
  assert.match(attempt('karmada-api').stderr, /warning: .*cluster-info/);
  space.set(LAYOUT, ['spec', 'karmada'], { endpoint: 'https://192.0.2.10:5443' });
  space.set(LAYOUT, ['spec', 'components'], { 'karmada-interpreter-webhook-example': { hosts: ['192.0.2.20'] } });
  const [hostObjects, apiObjects] = [build('host'), build('karmada-api')];
  assert.equal(
    [hostObjects, apiObjects].map((objects) => ofKind(objects, 'Secret', 'CertificateLayout').length),
    [27, 0],
  );
  assert.is(bundlesIn(apiObjects).length, 8 + 14 + 5 + 2 + 1 + 1);
  assert.is(assertWired([...hostObjects, ...apiObjects, memberKubeconfig]), 22);
});

test("as a generator, its Secrets serve upstream's own mounts", () => {
  const objects = build('generated');
  assert.is(
    secretFile(objects, 'karmada-apiserver-cert', 'tls.crt'),
    secretFile(build('host'), 'karmada-apiserver-cert', 'tls.crt'),
  );
  assert.is(assertWired([...objects, memberKubeconfig]), 16);
});

test('the documented set-up fails where kustomize would skip the function', () => {
  for (const folder of ['host', 'karmada-api', 'generated']) {
    for (const [program, command] of [
      ['kustomize', 'build'],
      ['kubectl', 'kustomize'],
    ]) {
      const { status, stdout, stderr } = space.attempt(program, [command, '--enable-alpha-plugins', folder]);
      assert.equal([status, stdout], [1, '']);
      assert.match(stderr, /nothing selected|is missing for replacement source/);
    }
  }
});

test('a name prefix is followed, and another namespace is refused on stderr', () => {
  kustomization('prefixed', host, `namePrefix: eu-\n${forHost}`);
  const objects = build('prefixed');
  assert.match(
    secretFile(objects, 'karmada-webhook-config', 'karmada.config'),
    'https://eu-karmada-apiserver.karmada-system.svc',
  );
  kustomization('moved', host, `namespace: elsewhere\n${forHost}`);
  const { status, stdout, stderr } = attempt('moved');
  assert.equal([status, stdout], [1, '']);
  assert.match(stderr, "Deployment elsewhere/karmada-apiserver: metadata.namespace: is not the layout's namespace");
});

test.run();
