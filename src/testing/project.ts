// A layout and a keyring in memory, for tests that go through the whole pipeline with no process and no file.
import { X509Certificate } from 'node:crypto';
import * as assert from 'uvu/assert';
import { type KubeObject, filesOf, ofKind, parseObjects, secretFile, toYaml } from '../../e2e/support/objects.ts';
import { readLayout } from '../config/layout.ts';
import { Refusal, formatDiagnostic } from '../diagnostics.ts';
import { readStream, writeStream } from '../krm/stream.ts';
import { importInstallation } from '../lifecycle/import.ts';
import { initialise } from '../lifecycle/init.ts';
import { seedOf } from '../pki/keyring.ts';
import { runPipeline } from '../pipeline.ts';

export * from '../../e2e/support/objects.ts';

export const START = Date.UTC(2030, 0, 1) / 1000;

export class Project {
  document;
  keyring = { seeds: [], origin: 'the keyring' };
  now = START;

  constructor(spec, namespace = spec.profile === 'karmada' ? 'karmada-system' : 'apps') {
    this.document = {
      apiVersion: 'certplan.dev/v1alpha1',
      kind: 'CertificateLayout',
      metadata: { name: 'test', namespace },
      spec: structuredClone(spec),
    };
  }

  /** A project on which `init` has run. */
  static async create(spec, namespace?) {
    const project = new Project(spec, namespace);
    await project.init();
    return project;
  }

  /** Edit this as a user edits the file. */
  get spec() {
    return this.document.spec;
  }

  get layout() {
    return readLayout(readStream(toYaml([this.document]), 'layout.yaml')[0]);
  }

  /** What the functions of lifecycle/ take. */
  get context() {
    const takeSeed = () => {
      const seed = seedOf(Buffer.alloc(32, this.keyring.seeds.length + 1));
      this.keyring.seeds.push(seed);
      return seed;
    };
    return { layout: this.layout, keyring: this.keyring, takeSeed, now: this.now };
  }

  /** Stores a state as the file would. */
  save(state) {
    this.spec.state = state && JSON.parse(JSON.stringify(state));
  }

  async init(keys?: 'keep' | 'new') {
    const { state, notes } = await initialise({ ...this.context, keys });
    this.save(state);
    return notes.join('\n');
  }

  /** Imports a dump's Secrets. */
  async import(objects: KubeObject[], options = {}) {
    const folders = ofKind(objects, 'Secret').map((secret) => ({
      name: secret.metadata.name,
      secret: { type: secret.type ?? 'Opaque', madeBy: secret.metadata.annotations?.['certplan.dev/made-by'] },
      files: new Map(Object.entries(filesOf(secret))),
      place: (file) => ({ file: `${secret.metadata.name}/${file}` }),
    }));
    const { state, notes, hosts, select, clusterDomain } = await importInstallation({
      ...this.context,
      folders,
      only: undefined,
      newKeys: false,
      ...options,
    });
    this.save(state);
    if (select) this.spec.layout = select;
    if (clusterDomain) this.spec.clusterDomain = clusterDomain;
    for (const [name, added] of hosts) (((this.spec.components ??= {})[name] ??= {}).hosts ??= []).push(...added);
    return notes.join('\n');
  }

  /** Renders YAML text or objects. `messages` has the warnings, a line each. */
  async render(input: string | object[] = '') {
    const resources = readStream(typeof input === 'string' ? input : toYaml(input), 'input.yaml');
    const output = await runPipeline({ layout: this.layout, resources, readKeyring: () => this.keyring, now: this.now });
    const text = writeStream(output.resources);
    return { text, objects: parseObjects(text), messages: output.diagnostics.map(formatDiagnostic).join('\n') };
  }

  /** Renders, and asserts that the output fed back in comes out the same. */
  async settle(input: string | object[] = '') {
    const first = await this.render(input);
    assert.fixture((await this.render(first.text)).text, first.text, 'the output is not a fixed point');
    return first;
  }
}

/** Asserts that some work is refused, with a message that has all these parts. */
export async function assertRefused(work: () => unknown, ...parts: (string | RegExp)[]) {
  try {
    await work();
  } catch (thrown) {
    if (!(thrown instanceof Refusal)) throw thrown;
    for (const part of parts) assert.match(thrown.message, part, `${part} is not in: ${thrown.message}`);
    return;
  }
  assert.unreachable('it was not refused');
}

export function certificateIn(objects: KubeObject[], secret: string, file = 'tls.crt') {
  return new X509Certificate(secretFile(objects, secret, file));
}

export function sansOf(certificate: X509Certificate) {
  return certificate.subjectAltName?.split(', ').map((name) => name.replace(/^(DNS|IP Address):/, '')) ?? [];
}
