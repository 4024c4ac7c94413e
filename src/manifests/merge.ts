/** Joins what a render made to the input: replaces its own earlier objects, prunes those that left the plan, and spares the rest. */
import { type Diagnostic, type Path, error, warning } from '../diagnostics.ts';
import { isSelected, packageAnnotations } from '../krm/resource-list.ts';
import { type Resource, createResource } from '../krm/resource.ts';
import { keepType } from '../plan/installed.ts';
import type { Plan } from '../plan/plan.ts';
import type { Input } from './input.ts';
import { MADE_BY, SECRET_FILE_ENDING } from './marks.ts';
import type { Material } from './material.ts';
import { type Product, fileOf, isMadeBy, keyOf, productKey } from './products.ts';
import { isEncrypted, isSecret, secretFiles, secretType } from './secrets.ts';
import { annotationsOf, readShaped, typeOf } from './shape.ts';

const SECRET_SIZE_LIMIT = 1024 * 1024;

/** Objects whose controllers write a Secret, and the field that names it when it is not their own name. */
const SECRET_WRITERS = new Map<string, Path>([
  ['Certificate.cert-manager.io', ['spec', 'secretName']],
  ['ExternalSecret.external-secrets.io', ['spec', 'target', 'name']],
  ['SealedSecret.bitnami.com', ['spec', 'template', 'metadata', 'name']],
]);

function reportRivals(plan: Plan, input: Input, products: ReadonlyMap<string, Product>, problems: Diagnostic[]): void {
  for (const object of input.objects) {
    const field = SECRET_WRITERS.get(typeOf(object));
    if ((!field && !isSecret(object)) || isMadeBy(object, plan)) continue;
    const name = String((field && readShaped(object, field, 'scalar')) ?? object.name);
    const isPlanned = (kind: string): boolean => products.has(productKey(kind, object.namespace || plan.namespace, name));
    if (!isPlanned('Certificate') && !(field && isPlanned('Secret'))) continue;
    const message = `writes Secret ${name}, and so does certplan's layout ${plan.owner}; remove this ${object.kind}, or give the credential another secretName`;
    problems.push(error(message, object.place(field)));
  }
}

/** Whether certplan may put its own object in the place of one that it did not make. */
function mayReplace(object: Resource, material: Material, problems: Diagnostic[]): boolean {
  if (object.kind === 'Namespace') return false;
  if (
    isSecret(object) &&
    !isEncrypted(object) &&
    [...secretFiles(object).values()].some((text) => text && material.recognises(text))
  )
    return true;
  const maker = annotationsOf(object)[MADE_BY];
  const cause = maker ? `was made by layout ${maker}` : 'was not made by certplan';
  const adopt = isSecret(object) ? 'adopt its CA with `certplan import`, or ' : '';
  problems.push(error(`${cause}, and this layout makes one of that name; ${adopt}delete it`, object.place(['metadata', 'name'])));
  return false;
}

export interface Merged {
  resources: Resource[];
  /** Each object that this render made, and the input's object that it replaces. */
  made: Map<Resource, Resource | undefined>;
}

/** Gives each planned Secret the type that it has in the input, which is the type that it was installed with. */
export function keepInputTypes(plan: Plan, input: Input, products: ReadonlyMap<string, Product>): void {
  for (const object of input.objects.filter(isSecret)) {
    const secret = products.get(keyOf(object, plan))?.secret;
    if (secret) keepType(secret, secretType(object));
  }
}

export function mergeProducts(
  plan: Plan,
  resources: readonly Resource[],
  input: Input,
  products: ReadonlyMap<string, Product>,
  material: Material,
  problems: Diagnostic[],
): Merged {
  reportRivals(plan, input, products, problems);
  const made: Merged['made'] = new Map();
  const pending = new Map(products);

  function make(product: Product, former?: Resource): Resource {
    const object = product.make(material);
    const size = Object.values(product.secret?.data ?? {}).reduce(
      (sum, content) => sum + Buffer.byteLength(material.file(content).text),
      0,
    );
    // Plaintext keys go only where Git ignores them, wherever the old Secret was.
    const staysPut = former?.file && (!product.secret || former.file.endsWith(SECRET_FILE_ENDING));
    const beside = former ?? product.beside;
    const annotations = { [MADE_BY]: plan.owner, ...object.metadata.annotations, ...packageAnnotations(beside) };
    const metadata = { ...object.metadata, annotations };
    const resource = createResource({ ...object, metadata }, staysPut ? former.file : fileOf({ ...product, beside }));
    if (size > SECRET_SIZE_LIMIT)
      problems.push(
        error("would be larger than Kubernetes' limit of 1 MiB; list fewer hosts or trusted CAs", resource.place(['data'])),
      );
    made.set(resource, former);
    return resource;
  }

  // These are not planned in this render, but have not left the plan either.
  const spared = new Set(
    plan.components.flatMap(({ references, remote, secrets }) => [
      ...references,
      ...(remote ? secrets.map(({ name }) => name) : []),
    ]),
  );
  const applied = new Set(input.objects);
  const kept = resources.flatMap((resource) => {
    if (!applied.has(resource)) return [resource];
    const key = keyOf(resource, plan);
    const product = products.get(key);
    const isFirst = pending.delete(key);
    const isOurs = isMadeBy(resource, plan);
    if (!product) return isOurs && !(isSecret(resource) && spared.has(resource.name)) ? [] : [resource];
    if (!isOurs && !((product.wanted || product.secret) && mayReplace(resource, material, problems))) return [resource];
    return isFirst ? [make(product, resource)] : [];
  });

  // Secrets come before the workloads, so that a plain apply never starts a new pod on an old Secret.
  const added = [...pending].filter(([, { wanted }]) => wanted);
  const secrets = added.filter(([, { secret }]) => secret).sort(([a], [b]) => (a < b ? -1 : 1));
  if (
    secrets.some(([, { beside }]) => isSelected(beside)) &&
    !input.objects.some((object) => isSecret(object) && isMadeBy(object, plan))
  ) {
    const remedy = `they must also let through the Services, and all that has the annotation ${MADE_BY}: ${plan.owner}`;
    problems.push(
      warning(
        `kpt's selectors showed none of its Secrets. If the package has them, each is now there twice: ${remedy}`,
        plan.place(),
      ),
    );
  }
  const workloads = new Set([...input.workloads.map(({ resource }) => resource), ...secrets.map(([, { beside }]) => beside)]);
  const firstWorkload = kept.findIndex((resource) => workloads.has(resource));
  const split = firstWorkload < 0 ? kept.length : firstWorkload;
  const makeAll = (entries: typeof added): Resource[] => entries.map(([, product]) => make(product));
  return {
    resources: [
      ...kept.slice(0, split),
      ...makeAll(secrets),
      ...kept.slice(split),
      ...makeAll(added.filter(([, { secret }]) => !secret)),
    ],
    made,
  };
}
