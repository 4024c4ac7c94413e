// Users' repositories, small and large. Each holds certplan.yaml and all.yaml.
import { readdirSync, readFileSync } from 'node:fs';
import { load } from 'js-yaml';
import { outsideAddresses } from '../e2e/support/karmada-project.ts';
import { toYaml } from '../e2e/support/objects.ts';
import { karmadaFiles, karmadaNamespace, memberKubeconfig, upstreamPath } from '../e2e/support/upstream.ts';
import { service, workload } from '../src/testing/workloads.ts';
import { expectCertificates, expectObjects } from './evidence.ts';
import { Bench } from './measure.ts';

export const KARMADA_CERTIFICATES = 27;
export const RENDER = 'certplan render certplan.yaml all.yaml';

const joinFiles = (files: string[]): string => files.map((file) => readFileSync(file, 'utf8')).join('\n---\n');

export class Repository extends Bench {
  constructor(
    readonly spec: object,
    manifests: string,
    readonly namespace = karmadaNamespace,
  ) {
    super();
    this.write('all.yaml', manifests);
    this.newSeed();
  }

  newSeed(): void {
    const annotations = {
      'config.kubernetes.io/local-config': 'true',
      'config.kubernetes.io/function': 'exec: {path: certplan}',
    };
    const metadata = { name: 'prod', namespace: this.namespace, annotations };
    const layout = { apiVersion: 'certplan.dev/v1alpha1', kind: 'CertificateLayout', metadata, spec: this.spec };
    this.write('certplan.yaml', toYaml([layout]));
    this.certplan('init', 'certplan.yaml');
  }

  /** Saves the layout and the manifests as a ResourceList, and gives the file's name. */
  resourceList(format: 'yaml' | 'json' = 'yaml'): string {
    const list = this.run('kustomize', ['cfg', 'cat', '--wrap-kind=ResourceList', '--wrap-version=config.kubernetes.io/v1'], {
      input: this.read('all.yaml'),
    });
    const text = `${list}functionConfig:\n${this.read('certplan.yaml').replace(/^(?=.)/gm, '  ')}`;
    this.write(`list.${format}`, format === 'yaml' ? text : JSON.stringify(load(text)));
    return `list.${format}`;
  }
}

/** Upstream's manifests as they are written: all 44 objects, or only those of one cluster. */
export function karmadaManifests(cluster?: 'host' | 'api'): string {
  const files = karmadaFiles('karmada-deploy');
  return joinFiles(cluster ? files[cluster] : [...new Set([...files.host, ...files.api])]);
}

/** The one Secret that is the user's to supply is there too, so that `check` passes. */
export function karmada(spec: object = {}, manifests = karmadaManifests()): Repository {
  const settings = { profile: 'karmada', layout: 'split', ...outsideAddresses, ...spec };
  return new Repository(settings, `${manifests}\n---\n${toYaml([memberKubeconfig])}`);
}

/** Real CRDs of three projects, repeated under other API groups until they fill so many bytes. */
export function foreignCrds(size: number): { text: string; count: number } {
  const files = ['karmada-crds', 'cert-manager-crds', 'karmada-operator'].flatMap((folder) =>
    readdirSync(upstreamPath(folder)).map((name) => upstreamPath(`${folder}/${name}`)),
  );
  const crds = joinFiles(files)
    .split(/^---\n/m)
    .filter((document) => /^kind: CustomResourceDefinition$/m.test(document) && !/^ {2}conversion:/m.test(document));
  let [text, count] = ['', 0];
  while (text.length < size) {
    text += `\n---\n${crds[count % crds.length]!.replace(/^ {2}(name|group): .*/gm, `$&.team${count++}.example`)}`;
  }
  return { text, count };
}

/** Karmada beside 25 MB of CRDs, and the proof that an output has both. */
export function large(): { user: Repository; text: string; crds: number; verify(output: string): void } {
  const { text, count } = foreignCrds(25e6);
  const verify = (output: string): void => {
    expectCertificates(output, KARMADA_CERTIFICATES);
    expectObjects(output, 'CustomResourceDefinition', count);
  };
  return { user: karmada({}, karmadaManifests() + text), text, crds: count, verify };
}

const numbered = (prefix: string, count: number): string[] => Array.from({ length: count }, (_, index) => `${prefix}${index}`);

/** So many servers, each with a Deployment and a Service, spread over the authorities. */
export function components(count: number, spec: object = {}, authorities = ['main']): Repository {
  const names = numbered('app', count);
  const flags = { 'tls-cert-file': 'cert', 'tls-private-key-file': 'key', 'client-ca-file': 'ca' };
  const declared = names.map((name, index) => {
    const server = { usage: 'server', authority: authorities[index % authorities.length], flags };
    return [name, { credentials: { server } }];
  });
  return new Repository(
    { authorities: Object.fromEntries(authorities.map((name) => [name, {}])), components: Object.fromEntries(declared), ...spec },
    toYaml(names.flatMap((name) => [workload(name), service(name)])),
    'apps',
  );
}

/** The Karmada API's manifests, which get each member's roles. */
export function members(count: number): Repository {
  return karmada({ karmada: { ...outsideAddresses.karmada, members: numbered('member', count) } }, karmadaManifests('api'));
}
