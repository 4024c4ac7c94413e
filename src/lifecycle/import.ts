/** `import`: makes the keys of a running installation the layout's own. */
import { DAY, formatTime } from '../config/time.ts';
import type { KeyRecord, Layout, State } from '../config/types.ts';
import { suggestion } from '../config/validate.ts';
import { formatPlace, placedAt, refuse } from '../diagnostics.ts';
import { groupBy } from '../group.ts';
import type { KeySource } from '../pki/derive.ts';
import type { Seed } from '../pki/keyring.ts';
import { readPublicKeys } from '../pki/read.ts';
import { fingerprintOf, sealKey } from '../pki/stored.ts';
import { type Plan, TOKEN, keyNames, plannedKeys } from '../plan/plan.ts';
import { own } from '../plan/resolve.ts';
import { timeOf } from '../plan/schedule.ts';
import { ADOPTIONS, type Adoption, NO_ADOPTION } from '../profiles/adoption.ts';
import { planFor, selectedLayout } from '../profiles/index.ts';
import { findAuthority, importedAuthority } from './adopt-authority.ts';
import { addedHosts, adoptedTypes, installedDomain, installedLayout, retainedFiles } from './adopt-surroundings.ts';
import { newState } from './init.ts';
import { type Folder, Installation } from './installation.ts';
import { type Change, type Draft, type Keyring, type Records, recordsOf, requireState, sealState, withRecords } from './state.ts';

export interface ImportRequest {
  layout: Layout;
  keyring: Keyring;
  folders: readonly Folder[];
  /** Adopts just this authority, from files of any name. */
  only: string | undefined;
  /** Discards the state that the layout has. */
  newKeys: boolean;
  takeSeed(): Seed;
  now: number;
}

export interface Import extends Change {
  hosts: Map<string, string[]>;
  /** The Secret layout to select, when the layout file selects none. */
  select: State['layout'];
  /** The cluster's domain, when it is not the default and the layout file gives none. */
  clusterDomain?: string;
}

interface Adopted {
  records: Records;
  notes: string[];
  replaced: Folder[];
}

function adopt(
  request: ImportRequest,
  plan: Plan,
  installation: Installation,
  adoption: Adoption,
  source: KeySource,
  generation: number,
): Adopted {
  const { only, now } = request;
  const adopted: Adopted = { records: {}, notes: [], replaced: [] };
  const record = (spki: Buffer, imported: KeyRecord['imported']): KeyRecord => ({
    generation,
    since: formatTime(now),
    fingerprint: fingerprintOf(spki),
    imported,
  });

  for (const { name } of plan.authorities.filter((authority) => (only ?? authority.name) === authority.name)) {
    const known = own(adoption.authorities, name);
    const found = findAuthority(installation, plan, name, known, only !== undefined || plan.authorities.length === 1, now);
    if (!found) continue;
    const [{ spki, subject, notAfter }] = found.chain;
    adopted.records[name] = record(spki, importedAuthority(installation, plan, found, source));
    if (found.location.replaced) adopted.replaced.push(found.folder);
    const what = `${name}: CA ${subject.commonName}${found.chain.length > 1 ? ' and its chain' : ''}, valid until ${formatTime(notAfter)}, from ${formatPlace(found.place)}.`;
    const keyless = ` Its key is not there, so the running certificates under it stay in use and cannot be renewed. Once this is applied, run \`certplan rotate FILE --authority ${name}\`.`;
    adopted.notes.push(`Adopted ${what}${found.key ? '' : keyless}`);
  }

  const wantsToken = plan.tokenAlgorithm !== undefined && (only ?? TOKEN) === TOKEN;
  const [token, ...others] = wantsToken ? installation.find(adoption.token.map((cert) => ({ cert }))) : [];
  if (token) {
    const { folder, location } = token;
    const key = installation.key(folder, location.cert);
    const rival = others.find(
      (other) =>
        other.folder !== folder &&
        !adoption.token.some(
          (file) => other.folder.files.get(file)?.trim() && installation.key(other.folder, file).spki.equals(key.spki),
        ),
    );
    if (rival)
      refuse(
        `is another token key than ${formatPlace(folder.place(location.cert))}; give only the one in use`,
        rival.folder.place(rival.location.cert),
      );
    adopted.records[TOKEN] = record(key.spki, { key: sealKey(source, key) });
    adopted.notes.push(`Adopted the token key from ${formatPlace(folder.place(location.cert))}.`);
    for (const file of adoption.tokenVerifiers ?? []) {
      const keys = placedAt(
        () => folder.place(file),
        () => readPublicKeys(folder.files.get(file) ?? ''),
      );
      if (keys.some((spki) => !spki.equals(key.spki)))
        adopted.notes.push(
          `Not adopted: the other keys in ${formatPlace(folder.place(file))}. Their tokens stop working, unless you mount those keys from a volume of your own and name them in one more --service-account-key-file.`,
        );
    }
  }
  return adopted;
}

/** certplan sees no cluster, so it goes by the signs that a PKI has been applied. */
function signOfUse({ layout, folders, now }: ImportRequest, state: State, replaced: readonly string[]): string | undefined {
  const records = recordsOf(state);
  const imported = replaced.find((name) => records[name]?.imported);
  const made = folders.find(({ secret }) => secret?.madeBy === layout.id);
  if (imported) return `${imported} was already imported`;
  if (made) return `the input has Secret ${made.name}, which this layout made`;
  if (state.rotation ?? state.renewed ?? state.renewedComponents) return 'it has been renewed or rotated';
  const old = replaced.find((name) => now - timeOf(records[name]?.since) > DAY);
  return old && `${old} has existed since ${records[old]?.since}`;
}

function summary(plan: Plan, records: Records, adopted: Records): string[] {
  const sharing = [...groupBy(Object.entries(adopted), ([, { fingerprint }]) => [fingerprint]).values()].filter(
    ({ length }) => length > 1,
  );
  return [
    ...plannedKeys(plan)
      .filter(({ name }) => !records[name]?.imported)
      .map(
        ({ name }) =>
          `Not adopted: ${name}. It has a new key, which no running pod trusts; if pods are running, import its files too before you apply.`,
      ),
    ...sharing.map(
      (group) =>
        `${group.map(([name]) => name).join(', ')} are one CA, so a certificate for one role opens the others. \`certplan rotate FILE\` gives each its own.`,
    ),
  ];
}

export async function importInstallation(request: ImportRequest): Promise<Import> {
  const { keyring, only, newKeys, takeSeed, now } = request;
  const adoption = request.layout.spec.profile ? ADOPTIONS[request.layout.spec.profile] : NO_ADOPTION;
  const installation = new Installation(request.folders);
  const installed = installedLayout(installation, adoption);
  const select = request.layout.spec.layout === undefined ? installed : undefined;
  const clusterDomain = installedDomain(request.layout, installation, adoption);
  const newDomain = clusterDomain === request.layout.clusterDomain ? undefined : clusterDomain;
  if (newDomain && request.layout.spec.clusterDomain !== undefined)
    refuse(
      `is not the installation's, ${newDomain}, so kubeconfigs would dial a name that does not resolve; correct it`,
      request.layout.place('clusterDomain'),
    );
  const layout = {
    ...request.layout,
    clusterDomain,
    spec: { ...request.layout.spec, layout: request.layout.spec.layout ?? select },
  };
  const plan = planFor(layout);
  const names = keyNames(plan);
  if (names.length === 0) refuse('generates no key, so it has no use for an imported one', layout.place('provider'));
  if (only !== undefined && !names.includes(only))
    refuse(`has no authority ${only}; ${suggestion(only, names)}`, layout.place('authorities'));

  const existing = layout.spec.state && !newKeys ? requireState(layout, plan, keyring) : undefined;
  const seed = existing?.seed ?? takeSeed();
  const base: Draft = existing?.state ?? (await newState(layout, plan, seed, now));
  const source = { seed, salt: base.salt };
  const generation = base.generation + 1;
  const { records: found, notes, replaced } = adopt(request, plan, installation, adoption, source, generation);
  if (Object.keys(found).length === 0) {
    const remedy = `give a dump of the installation's Secrets, or one CA's certificate and key with --authority (${names.join(', ')})`;
    refuse(`the input holds no CA that this layout can adopt; ${remedy}`, layout.place('authorities'));
  }

  const current = recordsOf(base);
  const isSame = ([name, { imported }]: [string, KeyRecord]): boolean => {
    const former = current[name]?.imported;
    return former !== undefined && String([former.chain, former.key]) === String([imported?.chain, imported?.key]);
  };
  const changed = Object.fromEntries(Object.entries(found).filter((entry) => !isSame(entry)));
  if (Object.keys(changed).length === 0)
    return {
      state: existing?.state,
      notes: ['These keys are already imported; nothing has changed.'],
      hosts: new Map(),
      select: undefined,
    };
  const sign = existing && signOfUse(request, existing.state, Object.keys(changed));
  if (sign) {
    const remedy =
      'An import would replace its keys at once, and lock out whatever runs on them. If nothing does, or the seed is lost, add --new-keys';
    refuse(`is a PKI that seems to be in use: ${sign}. ${remedy}`, layout.place('state'));
  }

  const records = { ...current, ...changed };
  const draft: Draft = {
    ...base,
    generation,
    ...withRecords(records),
    layout: installed ?? base.layout,
    secretTypes: { ...base.secretTypes, ...adoptedTypes(layout, installation) },
  };
  const adoptedLayout = { ...layout, spec: { ...layout.spec, state: sealState(draft, seed) } };
  const retained = { ...base.retained, ...retainedFiles(adoptedLayout, installation, replaced, source) };
  const hosts = addedHosts(layout, plan, installation, adoption);
  const unfinished = Object.keys(retained).length > 0 || draft.layout !== selectedLayout(layout);
  return {
    state: sealState({ ...draft, retained }, seed),
    hosts,
    select,
    clusterDomain: newDomain,
    notes: [
      ...notes,
      ...(newDomain ? [`Set clusterDomain to ${newDomain}, as the installation has it.`] : []),
      ...[...hosts].map(([component, added]) => `Added to the hosts of ${component}: ${added.join(', ')}.`),
      ...summary(plan, records, found),
      'Next: commit the layout, render and apply. Pods restart with new certificates under the same CAs.' +
        (unfinished
          ? ' What only the old pods read stays in the output; once all have restarted, run `certplan init FILE` to drop it.'
          : ''),
    ],
  };
}
