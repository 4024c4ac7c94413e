// Each host rendering through certplan, beside the same host doing all but certplan's part.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { writeChart } from '../e2e/support/charts.ts';
import { Sidecar } from '../e2e/support/sidecar.ts';
import { projectRoot, tool } from '../e2e/support/tools.ts';
import { expectCertificates, expectMatches, proven, textIn } from './evidence.ts';
import { KARMADA_CERTIFICATES, type Repository, karmada, karmadaManifests, foreignCrds } from './inputs.ts';
import type { Sample, Work } from './measure.ts';
import type { Row } from './row.ts';

type Host = (user: Repository) => [withCertplan: Work, without: Work];

/** Copies the repository's two files into a new folder. */
function app(user: Repository, folder: string, kustomization?: string): void {
  rmSync(user.path(folder), { recursive: true, force: true });
  for (const file of ['certplan.yaml', 'all.yaml']) user.write(`${folder}/${file}`, user.read(file));
  if (kustomization) user.write(`${folder}/kustomization.yaml`, kustomization);
}

const RESOURCES = 'resources: [all.yaml]\n';
const TRANSFORMER = `${RESOURCES}transformers: [certplan.yaml]\n`;
const POST_RENDERER = '--post-renderer certplan --post-renderer-args';

const kpt: Host = (user) => {
  const evaluate = (program: string): Sample => {
    app(user, 'app');
    return { ...user.time(`kpt fn eval app --exec ${program}`), output: textIn(user.path('app')) };
  };
  return [() => evaluate('certplan'), () => evaluate('cat')];
};

const kustomize: Host = (user) => {
  app(user, 'app', TRANSFORMER);
  app(user, 'plain', RESOURCES);
  return [() => user.time('kustomize build --enable-alpha-plugins --enable-exec app'), () => user.time('kustomize build plain')];
};

const helm3: Host = (user) => {
  writeChart(user, 'chart', user.read('all.yaml'));
  const template = `${tool('helm3')} template chart`;
  const args = ['render', 'certplan.yaml', '-'].join(' --post-renderer-args ');
  return [() => user.time(`${template} ${POST_RENDERER} ${args}`), () => user.time(template)];
};

const helm4: Host = (user) => {
  writeChart(user, 'chart', user.read('all.yaml'));
  user.env.HELM_DATA_HOME = join(user.home, 'helm');
  user.run('helm', ['plugin', 'install', join(projectRoot, 'deploy/helm')]);
  return [() => user.time(`helm template chart ${POST_RENDERER} certplan.yaml`), () => user.time('helm template chart')];
};

const argocd: Host = (user) => {
  const sidecar = new Sidecar();
  sidecar.addProject('platform', user);
  const [, build] = kustomize(user);
  return [() => user.sample(sidecar.generate(user, { project: 'platform', path: 'app' })), build];
};

function row(name: string, work: string, peer: string, host: Host, crdBytes = 0): Row {
  return {
    name,
    work,
    peer,
    runs: crdBytes ? 1 : 3,
    prepare: () => {
      const [ours, alone] = host(karmada({}, karmadaManifests('host') + foreignCrds(crdBytes).text));
      const hasWorkloads = (output: string): void => expectMatches(output, /^kind: StatefulSet$/gm, 1);
      return [
        () => proven(ours(), (output) => (hasWorkloads(output), expectCertificates(output, KARMADA_CERTIFICATES))),
        () => proven(alone(), hasWorkloads),
      ];
    },
  };
}

const HOSTS: Parameters<typeof row>[] = [
  ['kpt', '`kpt fn eval --exec`', '`cat` as the function', kpt],
  ['kustomize', '`kustomize build`, as a transformer', 'no transformer', kustomize],
  ['helm3', '`helm template`, Helm 3', 'no post-renderer', helm3],
  ['helm4', '`helm template`, Helm 4', 'no post-renderer', helm4],
  ['argocd', "The Argo CD plugin's `generate`, on a kustomization", '`kustomize build`', argocd],
];

/** Helm takes no file over 5 MiB. */
const CRD_BYTES = 4e6;

export const hosts: Row[] = HOSTS.flatMap(([name, work, peer, host]) => [
  row(name, work, peer, host),
  row(`${name}-large`, 'The same with 4 MB of CRDs', peer, host, CRD_BYTES),
]);
