// One layout gives the same Secret data through every host.
import { readFileSync } from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { render } from '../src/index.ts';
import { snapshot } from '../src/testing/small-app.ts';
import { postRender, writeChart } from './support/charts.ts';
import { fluxObjects, newIdentity } from './support/flux.ts';
import { ofKind, parseObjects, toYaml } from './support/objects.ts';
import { Sidecar } from './support/sidecar.ts';
import { karmadaObjects } from './support/upstream.ts';
import { Workspace } from './support/workspace.ts';

const user = new Workspace();
const manifests = toYaml(karmadaObjects('karmada-deploy').host);
user.certplan('init', 'certplan.yaml', '--profile', 'karmada', '--layout', 'split');
const layout = user.read('certplan.yaml');
const sidecar = new Sidecar();
sidecar.addProject('platform', user);

function folder(name, kustomization?) {
  user.write(`${name}/certplan.yaml`, layout);
  user.write(`${name}/all.yaml`, manifests);
  if (kustomization) user.write(`${name}/kustomization.yaml`, kustomization);
  return name;
}

function printed({ status, stdout, stderr }) {
  assert.is(status, 0, stderr);
  return parseObjects(stdout);
}

const saved = (name) =>
  Object.entries(snapshot(user.path(name))).flatMap(([file, text]) => (file.endsWith('.yaml') ? parseObjects(text) : []));
const dataOf = (objects) =>
  Object.fromEntries(ofKind(objects, 'Secret').map(({ metadata, type, data }) => [metadata.name, { type, data }]));
const transformer = 'resources: [all.yaml]\ntransformers: [certplan.yaml]\n';
writeChart(user, 'chart', manifests);

const hosts = {
  'render --out': () => (user.certplan('render', 'certplan.yaml', folder('plain'), '--out', 'out'), saved('out')),
  kpt: () => (user.run('kpt', ['fn', 'eval', folder('package'), '--exec', 'certplan']), saved('package')),
  kustomize: () =>
    printed(user.attempt('kustomize', ['build', '--enable-alpha-plugins', '--enable-exec', folder('k', transformer)])),
  'Helm 3': () => printed(postRender(user, 3)),
  'Helm 4': () => printed(postRender(user, 4)),
  'Argo CD with a folder': () => printed(sidecar.generate(user, { project: 'platform', path: folder('plain') })),
  'Argo CD with a kustomization': () => printed(sidecar.generate(user, { project: 'platform', path: folder('k', transformer) })),
  'Argo CD with a chart': () =>
    printed(sidecar.generate(user, { project: 'platform', path: 'chart', parameters: { layout: '../certplan.yaml' } })),
  'the library': async () =>
    (await render({ layout, manifests, seeds: readFileSync(user.keyring, 'utf8'), now: new Date() })).objects,
  Flux: () => {
    const identity = newIdentity();
    user.set(`${folder('flux')}/certplan.yaml`, ['spec', 'encryption'], { sops: { age: [identity.recipient] } });
    user.certplan('render', 'flux/certplan.yaml', 'flux', '--out', 'encrypted');
    return fluxObjects(user.path('encrypted'), identity);
  },
};

const expected = dataOf(parseObjects(user.certplan('render', 'certplan.yaml', folder('plain'))));
for (const [name, objects] of Object.entries(hosts)) {
  test(name, async () => {
    assert.ok(Object.keys(expected).length > 20);
    assert.equal(dataOf(await objects()), expected);
  });
}

test.run();
