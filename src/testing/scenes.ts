// Whole layouts with their manifests, before and after a render, and everything that reads them.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { generateIdentity, identityToRecipient } from 'age-encryption';
import { projectRoot } from '../../e2e/support/tools.ts';
import { check, checkRollout } from '../check/check.ts';
import { formatJson, formatText } from '../check/format.ts';
import { readLayout } from '../config/layout.ts';
import { Refusal } from '../diagnostics.ts';
import { createResource } from '../krm/resource.ts';
import { writeStream } from '../krm/stream.ts';
import { peekState } from '../lifecycle/state.ts';
import { runPipeline } from '../pipeline.ts';
import { planFor } from '../profiles/index.ts';
import { formatDiagram } from '../render/explain/diagram.ts';
import { takeInventory } from '../render/explain/inventory.ts';
import { formatTable } from '../render/explain/table.ts';
import { prepare } from '../render/render.ts';
import { proveStage } from '../render/rollout.ts';
import { rotate } from './explain.ts';
import { outcomeOf } from './fuzz.ts';
import { Project, ofKind, parseObjects } from './project.ts';
import { sample } from './sample.ts';
import { example, exampleProject } from './workloads.ts';

/** The objects as a cluster gives them back, with a ReplicaSet and a Pod for each Deployment. */
export function asLive(objects) {
  const children = ofKind(objects, 'Deployment').flatMap(({ metadata: { name, namespace }, spec }) => {
    const below = (kind, owner) => ({
      name: `${owner}-5d8f`,
      namespace,
      ownerReferences: [{ apiVersion: 'apps/v1', kind, name: owner, controller: true }],
    });
    const status = { phase: 'Running', conditions: [{ type: 'Ready', status: 'True' }] };
    return [
      { apiVersion: 'apps/v1', kind: 'ReplicaSet', metadata: below('Deployment', name), spec: { replicas: 1, ...spec } },
      {
        apiVersion: 'v1',
        kind: 'Pod',
        metadata: { ...spec.template.metadata, ...below('ReplicaSet', `${name}-5d8f`) },
        spec: spec.template.spec,
        status,
      },
    ];
  });
  return [...objects, ...children].map((object) => {
    const annotations = {
      ...object.metadata.annotations,
      'kubectl.kubernetes.io/last-applied-configuration': '{"kind":"Old"}\n',
    };
    const managedFields = [{ manager: 'kubectl', fieldsV1: { 'f:spec': { '.': {}, 'k:{"name":"a"}': {} } } }];
    const metadata = { ...object.metadata, annotations, uid: 'u', creationTimestamp: null, managedFields };
    return JSON.parse(JSON.stringify({ status: { loadBalancer: { ingress: [{ ip: '192.0.2.1' }] } }, ...object, metadata }));
  });
}

async function scenesOf(project: Project, input: string) {
  if (project.spec.state && !input.includes('kind: Karmada')) await rotate(project);
  const rendered = (await project.render(input)).objects;
  return [parseObjects(input), asLive(rendered)].map((objects) => ({ project, rendered, objects }));
}

export async function allScenes() {
  const keys = { algorithm: 'ECDSA-P256' };
  const karmada = { endpoint: 'https://karmada.example.com:5443', members: ['east'] };
  const encryption = { sops: { age: [await identityToRecipient(await generateIdentity())] } };
  const [own, ownInput] = ['layout', 'input'].map((name) =>
    readFileSync(join(projectRoot, `testdata/golden/own-components/${name}.yaml`), 'utf8'),
  );
  const { api } = parseObjects(own)[0].spec.components;
  const scenes = [
    ...['split', 'legacy'].map(async (layout) =>
      scenesOf(await Project.create({ profile: 'karmada', layout, karmada }), `${sample('host')}---\n${sample('karmada-api')}`),
    ),
    scenesOf(await Project.create({ components: { api }, encryption, validity: { leaf: '90d' }, keys }), ownInput),
    ...['cert-manager', 'filesystem'].map(async (name) =>
      scenesOf(await exampleProject(`${name}/layout.yaml`), example('webhook/manifests.yaml')),
    ),
    ...EXAMPLES.map(async (name) => scenesOf(await exampleProject(`${name}/layout.yaml`), example(`${name}/manifests.yaml`))),
  ];
  return (await Promise.all(scenes)).flat();
}

const EXAMPLES = ['components', 'karmada-operator', 'members', 'spark-operator', 'webhook'];

/** Does what render, check, explain and `rotate --from` do, and returns all that they would say beside the manifests. */
export async function messagesOn({ project: { keyring, now }, rendered }, document, objects) {
  const read = (list = objects) => list.map((object) => createResource(object, 'input.yaml'));
  const layout = () => readLayout(createResource(document));
  const works = [
    async () => {
      const { resources, diagnostics } = await runPipeline({
        layout: layout(),
        resources: read(),
        readKeyring: () => keyring,
        now,
      });
      writeStream(resources);
      return diagnostics;
    },
    () => formatText(check(read(), { now })),
    () => formatJson(checkRollout(read(), read(rendered), { now })),
    () => {
      const unlock = (plan) => peekState(layout(), plan, () => keyring);
      const inventory = takeInventory(prepare({ layout: layout(), now, resources: read(), unlock }));
      return formatTable(inventory, 80) + formatDiagram(inventory);
    },
    () => layout().spec.state?.rotation && proveStage(planFor(layout()), layout().spec.state, read()),
  ];
  const said = [];
  for (const work of works) said.push(await outcomeOf(work));
  return JSON.stringify(said.map((each) => (each instanceof Refusal ? each.message : each)));
}
