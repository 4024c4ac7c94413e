// The plugin as the sidecar starts it, for two projects. Every path that a test names is one of its own files.
import { chmodSync, readFileSync, symlinkSync } from 'node:fs';
import { delimiter, dirname, join, relative } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { deployment, smallApp, smallLayout, snapshot } from '../src/testing/small-app.ts';
import { writeChart } from './support/charts.ts';
import { tempFolder, writeFile } from './support/folders.ts';
import { blocksOf } from './support/guides.ts';
import { find, ofKind, parseObjects, secretFile, toYaml } from './support/objects.ts';
import { Sidecar, shipped } from './support/sidecar.ts';
import { tool } from './support/tools.ts';
import { Workspace } from './support/workspace.ts';

const sidecar = new Sidecar();
const [red, blue] = ['red', 'blue'].map((project) => {
  const owner = new Workspace();
  owner.write('layout.yaml', smallLayout());
  owner.certplan('init', 'layout.yaml');
  const keyring = sidecar.addProject(project, owner);
  return { owner, keyring, layout: owner.read('layout.yaml'), seed: readFileSync(keyring, 'utf8').trim() };
});

/** Stands for anything in the sidecar that is not red's. */
const outside = tempFolder('outside');
const SENTINEL = 'belongs-to-blue';
writeFile(outside, 'kustomization.yaml', 'resources: [object.yaml]\n');
const outsideFile = writeFile(outside, 'object.yaml', `apiVersion: v1\nkind: ConfigMap\nmetadata: {name: ${SENTINEL}}\n`);

function repository(files = {}) {
  const repo = new Workspace();
  const all = { 'app/layout.yaml': red.layout, 'app/all.yaml': toYaml(smallApp), ...files };
  for (const [name, text] of Object.entries(all)) if (text !== undefined) repo.write(name, text);
  return repo;
}

const kustomization = (text, files = {}) => repository({ 'app/kustomization.yaml': text, ...files });

function chart(files = {}) {
  const repo = repository({ 'app/all.yaml': undefined });
  writeChart(repo, 'app', toYaml(smallApp));
  for (const [name, text] of Object.entries(files)) repo.write(name, text);
  return repo;
}

function generate(repo, application = {}) {
  const { status, stdout, stderr } = sidecar.generate(repo, { project: 'red', ...application });
  assert.is(status, 0, stderr);
  return parseObjects(stdout);
}

function assertRefused(repo, message, application = {}) {
  const { status, stdout, stderr } = sidecar.generate(repo, { project: 'red', ...application });
  assert.is(status, 1, stderr);
  assert.is(stdout, '');
  assert.match(stderr, message, stderr);
  for (const hidden of [blue.seed, red.seed, SENTINEL]) assert.not.match(stderr, hidden);
}

/** A repository's way from its application to a path outside. */
const wayOut = (path) => relative(new Workspace().path('app'), path);

test('each project gets its own keys, and only objects to apply', () => {
  const keys = Object.entries({ red, blue }).map(([project, { owner, layout }]) => {
    const objects = generate(repository({ 'app/layout.yaml': layout }), { project });
    assert.equal(objects, owner.render('layout.yaml', smallApp));
    assert.equal(ofKind(objects, 'CertificateLayout'), []);
    return secretFile(objects, 'api-cert', 'tls.key');
  });
  assert.is.not(keys[0], keys[1]);
});

test('the shipped files agree with each other, and the patch applies', () => {
  const plugin = shipped('argocd/plugin.yaml');
  assert.is(shipped('argocd/application.yaml').spec.source.plugin.name, plugin.metadata.name);
  const repo = repository({
    'server.yaml': toYaml([deployment('argocd-repo-server')]),
    'patch.yaml': toYaml([shipped('argocd/repo-server-patch.yaml')]),
  });
  const patched = repo.run('kubectl', ['patch', '--local', '-f', 'server.yaml', '--patch-file', 'patch.yaml', '-o', 'yaml']);
  const { containers } = parseObjects(patched)[0].spec.template.spec;
  assert.equal(containers.map(({ name }) => name).sort(), ['argocd-repo-server', 'certplan']);
});

test("a copy of another project's layout fails, whatever variables and parameters say", () => {
  const repo = repository({ 'app/layout.yaml': blue.layout });
  const env = {
    CERTPLAN_SEED: blue.seed,
    CERTPLAN_SEED_FILE: blue.keyring,
    XDG_CONFIG_HOME: blue.owner.env.XDG_CONFIG_HOME,
    ARGOCD_ENV_ARGOCD_APP_PROJECT_NAME: 'blue',
    ARGOCD_ENV_CERTPLAN_SEED_FILE: blue.keyring,
    ARGOCD_APP_NAME: 'blue',
  };
  assertRefused(repo, /needs seed \w+, and project red's keyring has only/, { env });
  assertRefused(repo, 'has no parameter project', { parameters: { project: 'blue' } });
  assertRefused(repo, 'ARGOCD_APP_PROJECT_NAME is not set', { env, project: undefined });
  for (const project of ['green', './blue', '..']) assertRefused(repo, 'has no keyring', { env, project });
  for (const folder of [undefined, '.'])
    assertRefused(repo, 'must be the absolute path', { env: { ...env, CERTPLAN_SEED_DIR: folder } });
});

test('a parameter cannot leave the repository', () => {
  for (const path of [blue.keyring, wayOut(blue.keyring), '../missing']) {
    assertRefused(repository(), 'is not a file in the repository', { parameters: { layout: path } });
    assertRefused(chart(), 'is not a file in the repository', { parameters: { values: [path] } });
  }
});

test('a link cannot leave the repository, under any kind of source', () => {
  for (const [repo, target] of [
    [repository(), outsideFile],
    [chart(), wayOut(blue.keyring)],
    [kustomization('resources: [all.yaml, link]\n'), wayOut(outside)],
    [repository(), `here/here/here/${wayOut(outsideFile)}`],
  ]) {
    symlinkSync('.', repo.path('app/here'));
    symlinkSync(target, repo.path('app/link'));
    assertRefused(repo, 'link: is a symbolic link');
  }
});

test("a linked source path does not move the repository's root", () => {
  const repo = kustomization(`resources: [all.yaml, ${wayOut(outside)}]\n`);
  repo.write('a/b/c/keep', '');
  symlinkSync('../../../app', repo.path('a/b/c/app'));
  assertRefused(repo, 'outside the repository', { path: 'a/b/c/app' });
  assertRefused(repo, 'overlap', { env: { ARGOCD_APP_SOURCE_PATH: repo.path('app') } });
});

test('a kustomization with a base, a patch and a built-in plugin is built, and the repository is not changed', () => {
  const repo = kustomization(
    'namespace: apps\nresources: [../link]\ntransformers: [labels.yaml, layout.yaml]\npatches:\n- {path: patch.yaml, target: {name: worker}}\n',
    {
      'app/patch.yaml': '- {op: add, path: /spec/replicas, value: 3}\n',
      'app/labels.yaml':
        'apiVersion: builtin\nkind: LabelTransformer\nmetadata: {name: l}\nlabels: {team: red}\nfieldSpecs: [{path: metadata/labels, create: true}]\n',
      'base/kustomization.yaml':
        'resources: [all.yaml]\nconfigMapGenerator: [{name: c, literals: ["url=https://example.invalid"]}]\n',
      'base/all.yaml': toYaml(smallApp),
    },
  );
  symlinkSync('base', repo.path('link'));
  const before = snapshot(repo.folder);
  const { metadata, spec } = find(generate(repo), 'Deployment', 'worker');
  assert.equal([metadata.labels, spec.replicas, spec.template.spec.volumes.length], [{ team: 'red' }, 3, 1]);
  assert.equal(snapshot(repo.folder), before);
});

test('the kustomization of docs/kustomize.md works as it is', () => {
  const [pki, host] = blocksOf('docs/kustomize.md', 'yaml', 'As a transformer');
  const repo = kustomization(`resources: [all.yaml]\n${host}`, {
    'app/layout.yaml': undefined,
    'pki/certplan.yaml': red.layout,
    'pki/kustomization.yaml': pki,
  });
  const parameters = { layout: '../pki/certplan.yaml' };
  assert.is(ofKind(generate(repo, { parameters }), 'Secret').length, 2);
  repo.write('pki/kustomization.yaml', `${pki}patches: []\n`);
  assertRefused(repo, 'may have only `resources`', { parameters });
});

const url = 'https://example.invalid/file.yaml';
const plugin = (head) =>
  JSON.stringify(`${head}\nmetadata: {name: p, annotations: {config.kubernetes.io/function: "exec: {path: ./run}"}}\n`);
const escapes = {
  'a base outside': [`resources: [${wayOut(outside)}]`, 'outside the repository'],
  'a component outside': [`components: [${outside}]`, 'outside the repository'],
  'a remote base': [`resources: ["${url}"]`, 'remote or outside'],
  'a remote patch': [`patches: [{Path: "${url}"}]`, 'is a URL'],
  'a remote generator file': [`secretGenerator: [{name: s, files: ["key=${url}"]}]`, 'is a URL'],
  'a keyring as a generator file': [`secretGenerator: [{name: s, files: [${blue.keyring}]}]`, 'is not in or below'],
  'a field in another case': [`Resources: [${wayOut(outside)}]`, 'is not allowed'],
  'a tag that only kustomize decodes': [`resources: [!!binary ${btoa(wayOut(outside))}]`, /outside the repository|tag/],
  'a chart': ['helmCharts: [{name: c}]', 'make the chart an application'],
  'an exec function': [`generators: [${plugin('apiVersion: x/v1\nkind: Run')}]`, 'is a plugin'],
  'a built-in chart plugin': [`generators: [${plugin('apiVersion: builtin\nkind: HelmChartInflationGenerator')}]`, 'is a plugin'],
  'an exec function that claims to be built in': [
    `generators: [${plugin('apiVersion: builtin\nkind: Run')}]`,
    'kustomize failed',
  ],
  "a built-in plugin's URL": [
    `transformers: [${plugin(`apiVersion: builtin\nkind: PatchTransformer\npath: ${url}`)}]`,
    'is a URL',
  ],
};
for (const [name, [text, message]] of Object.entries(escapes)) {
  test(`kustomize is not given ${name}`, () => assertRefused(kustomization(`${text}\n`), message));
}

test("a base's own kustomization is vetted too", () => {
  const repo = kustomization('resources: [../base]\n', { 'base/kustomization.yaml': `resources: [${wayOut(outside)}]\n` });
  assertRefused(repo, '../base/kustomization.yaml: resources[0]: is missing, remote or outside');
});

const settings = `apiVersion: v1
kind: ConfigMap
metadata: {name: settings}
data: {{ dict "size" .Values.size "release" .Release.Name "namespace" .Release.Namespace "kube" .Capabilities.KubeVersion.Minor
  "file" (.Files.Get ${JSON.stringify(wayOut(blue.keyring))}) | toJson }}
`;

for (const helm of ['helm3', 'helm']) {
  const env = (repo) => ({ PATH: [dirname(tool(helm)), repo.env.PATH].join(delimiter), KUBE_VERSION: '1.31.0' });

  test(`${helm} gets values, release and cluster, and reads no file outside the chart`, () => {
    const values = `odd,${outsideFile.slice(1)}`;
    const repo = chart({
      'app/templates/settings.yaml': settings,
      'app/values.schema.json': JSON.stringify({ $ref: `file://${blue.keyring}` }),
      [values]: 'size: large\n',
    });
    const objects = generate(repo, { parameters: { values: [`../${values}`] }, env: env(repo) });
    assert.equal(find(objects, 'ConfigMap', 'settings').data, {
      size: 'large',
      release: 'app',
      namespace: 'apps',
      kube: '31',
      file: '',
    });
  });

  test(`${helm} builds no dependency`, () => {
    const dependencies = `dependencies: [{name: d, version: 1.0.0, repository: "file://${outside}"}]`;
    const repo = chart({ 'app/Chart.yaml': `apiVersion: v2\nname: app\nversion: 1.0.0\n${dependencies}\n` });
    assertRefused(repo, 'missing in charts/', { env: env(repo) });
  });
}

test('a release name is no way to give Helm a flag', () => {
  assertRefused(chart(), 'has no valid name', { parameters: { release: '--post-renderer=./run' } });
});

test('children get no variable but PATH and HOME, and their failure prints nothing', () => {
  const bin = tempFolder('bin');
  for (const [program, repo] of Object.entries({ helm: chart(), kustomize: kustomization('resources: [all.yaml]\n') })) {
    const script = `#!${process.execPath}\nconsole.log(${JSON.stringify(toYaml(smallApp))});console.error(Object.keys(process.env).sort().join());process.exit(1)`;
    chmodSync(writeFile(bin, program, script), 0o755);
    const env = {
      PATH: [bin, repo.env.PATH].join(delimiter),
      CERTPLAN_SEED: blue.seed,
      HELM_PLUGINS: join(repo.folder, 'plugins'),
    };
    assertRefused(repo, `${program}: HOME,PATH\n`, { env });
  }
});

test('no layout, or two, is an error that a parameter settles', () => {
  assertRefused(repository({ 'app/layout.yaml': undefined }), 'holds no CertificateLayout');
  const two = repository({ 'app/other.yaml': blue.layout });
  assertRefused(two, 'other.yaml:1: CertificateLayout apps/test: is a second layout');
  assert.is(ofKind(generate(two, { parameters: { layout: 'layout.yaml' } }), 'Secret').length, 2);
});

test('a result that Argo CD would prune or misplace by is refused', () => {
  assertRefused(repository({ 'app/all.yaml': undefined }), 'has no manifests beside it');
  assertRefused(chart({ 'app/manifests.txt': '' }), 'has no manifests beside it');
  assertRefused(repository({ 'app/broken.yaml': 'a: [' }), 'broken.yaml');
  assertRefused(repository({ 'app/sub/kustomization.yaml': 'resources: []' }), 'would be ignored');
  assertRefused(repository({ 'app/more.jsonnet': '[]' }), 'is Jsonnet');
  const bare = repository({ 'app/all.yaml': toYaml(smallApp).replaceAll('  namespace: apps\n', '') });
  assertRefused(bare, 'Argo CD would put it in other', { env: { ARGOCD_APP_NAMESPACE: 'other' } });
  const encrypting = repository();
  encrypting.set('app/layout.yaml', ['spec', 'encryption'], { sops: { age: ['age1'] } });
  assertRefused(encrypting, 'Argo CD decrypts nothing');
});

test.run();
