// What the tests of explain and of the alerts share.
import { X509Certificate } from 'node:crypto';
import { newAuthority } from '../../e2e/support/openssl.ts';
import { DAY } from '../config/time.ts';
import { readStream } from '../krm/stream.ts';
import { startRotation, stepRotation } from '../lifecycle/rotate.ts';
import { peekState } from '../lifecycle/state.ts';
import { Project, secret } from './project.ts';
import { prepare } from '../render/render.ts';
import { takeInventory } from '../render/explain/inventory.ts';

export const KARMADA = {
  profile: 'karmada',
  layout: 'split',
  karmada: { endpoint: 'https://karmada.example.com:5443', members: ['east', 'west'] },
};

export const PAIR = {
  components: {
    api: { credentials: { server: { usage: 'server' } } },
    worker: { credentials: { client: { usage: 'client' } } },
  },
};

export function inventoryOf(project: Project, input = '') {
  const { layout, now, keyring } = project;
  const unlock = (plan) => peekState(layout, plan, () => keyring);
  return takeInventory(prepare({ layout, now, resources: readStream(input, 'input.yaml'), unlock }));
}

/** Starts a rotation, or advances it. */
export async function rotate(project: Project) {
  const { layout, keyring, now } = project;
  project.save(
    project.spec.state.rotation ? stepRotation(layout, keyring, 1, now) : await startRotation({ ...project.context, only: [] }),
  );
}

/** A project whose authority `main` was made by openssl, and ends at `end`. */
export async function underImportedCa(spec, days: number, commonName = 'corporate') {
  const { cert, key } = newAuthority(commonName, { days, keyForm: 'ec-pkcs8' });
  const end = Date.parse(new X509Certificate(cert).validTo) / 1000;
  const project = new Project(spec);
  project.now = end - days * DAY + 60;
  await project.import([secret('apps', 'ca', { 'tls.crt': cert, 'tls.key': key })], { only: 'main' });
  return { project, end };
}
