/** Finds one authority in an installation, and makes its record. */
import { formatTime } from '../config/time.ts';
import type { KeyRecord } from '../config/types.ts';
import { type Place, formatPlace, refuse } from '../diagnostics.ts';
import type { KeySource } from '../pki/derive.ts';
import type { PrivateKey } from '../pki/key.ts';
import type { Certificate } from '../pki/read.ts';
import { sealKey, storeCertificates } from '../pki/stored.ts';
import { isIssuedBy } from '../pki/verify.ts';
import { BACKDATE } from '../pki/window.ts';
import { type Plan, contentsReadBy, controlPlaneSecrets } from '../plan/plan.ts';
import { adoptedFor } from '../plan/schedule.ts';
import { type Adoption, type Location, pair } from '../profiles/adoption.ts';
import type { Found, Installation } from './installation.ts';

type Imported = NonNullable<KeyRecord['imported']>;
type Known = Adoption['authorities'][string];

export interface FoundAuthority extends Found {
  name: string;
  known: Known | undefined;
  /** The signing certificate first, up to its root. */
  chain: [Certificate, ...Certificate[]];
  key: PrivateKey | undefined;
  /** The other certificates in its file. */
  neighbours: Certificate[];
  place: Place;
}

function exactly(name: string): RegExp {
  return new RegExp(`^${name.replaceAll('.', '\\.')}$`);
}

/** Where the plan itself would keep each identity's certificate and key. */
export function plannedLocations(plan: Plan): Map<string, Location[]> {
  const locations = new Map<string, Location[]>();
  for (const { name, data } of controlPlaneSecrets(plan)) {
    for (const [cert, content] of Object.entries(data)) {
      if (content.kind !== 'certificate') continue;
      const key = Object.entries(data).find(([, other]) => other.kind === 'key' && other.identity === content.identity)?.[0];
      locations.set(content.identity, [...(locations.get(content.identity) ?? []), { folder: exactly(name), cert, key }]);
    }
  }
  return locations;
}

function plannedTrust(plan: Plan, authority: string): Location[] {
  return controlPlaneSecrets(plan).flatMap(({ name, data }) =>
    Object.entries(data).flatMap(([cert, content]) =>
      content.kind === 'trust' && content.trust.authorities[0] === authority ? [{ folder: exactly(name), cert }] : [],
    ),
  );
}

/** When the input can mean only one authority, its files may have any names. */
function anyAuthority(installation: Installation): Found[] {
  const files = installation.certificateFiles.map(({ folder, file, certificates }) => ({
    folder,
    location: { cert: file },
    certificates,
  }));
  const keyed = files.filter(({ certificates }) => certificates.some((each) => each.isAuthority && installation.keyOf(each)));
  return keyed.length > 0 ? keyed : files.filter(({ folder }) => !folder.secret).slice(0, 1);
}

function chainOf(certificate: Certificate, installation: Installation): FoundAuthority['chain'] {
  const pool = installation.certificateFiles.flatMap(({ certificates }) => certificates.filter(({ isAuthority }) => isAuthority));
  const chain: FoundAuthority['chain'] = [certificate];
  for (let top: Certificate | undefined = certificate; top && !isIssuedBy(top, top);) {
    const child: Certificate = top;
    top = pool.find((parent) => !chain.some(({ spki }) => spki.equals(parent.spki)) && isIssuedBy(child, parent));
    if (top) chain.push(top);
  }
  return chain;
}

export function findAuthority(
  installation: Installation,
  plan: Plan,
  name: string,
  known: Known | undefined,
  isOnly: boolean,
  now: number,
): FoundAuthority | undefined {
  let candidates = installation.find([...(known?.locations ?? plannedTrust(plan, name)), pair(name)]);
  if (candidates.length === 0 && isOnly) candidates = anyAuthority(installation);
  const read = candidates.map((found) => ({
    ...found,
    ...installation.pair(found),
    place: found.folder.place(found.location.cert),
  }));
  const chosen = read.find(({ key }) => key) ?? read[0];
  if (!chosen) return undefined;
  const { certificate, certificates, place } = chosen;
  if (!certificate.isAuthority)
    refuse(
      `is the certificate of ${certificate.subject.commonName}, not of a CA; give the CA that signed it, with its key`,
      place,
    );

  const chain = chainOf(certificate, installation);
  const inChain = ({ spki }: Certificate): boolean => chain.some((link) => link.spki.equals(spki));
  const rival = read.find((other) => !other.certificates.some(inChain));
  if (rival)
    refuse(`is another CA for ${name} than ${formatPlace(place)}; give only the Secrets or files that are in use`, rival.place);
  for (const { notAfter, notBefore, subject } of chain) {
    if (notAfter <= now)
      refuse(
        `CA ${subject.commonName} expired on ${formatTime(notAfter)}, so nothing under it verifies; start afresh with \`certplan init\``,
        place,
      );
    if (notBefore > now + BACKDATE)
      refuse(`CA ${subject.commonName} is not valid before ${formatTime(notBefore)}; correct the clock, or wait`, place);
  }
  return {
    ...chosen,
    name,
    known,
    chain,
    neighbours: certificates.filter((other) => other.isAuthority && other.notAfter > now && !inChain(other)),
  };
}

function adoptLeaves(installation: Installation, plan: Plan, found: FoundAuthority, source: KeySource): Imported['leaves'] {
  const { name, known } = found;
  const identities = [...plan.identities.values()].filter(({ authority }) => authority === name);
  const planned = plannedLocations(plan);
  const wanted = [
    ['server', known?.server],
    ['client', known?.client],
    ...identities.map(({ id }) => [id, planned.get(id)] as const),
  ] as const;
  const leaves: NonNullable<Imported['leaves']> = {};
  for (const [id, locations] of wanted) {
    const leaf = installation
      .find(locations)
      .map((each) => installation.pair(each))
      .find(({ certificate, key }) => key && isIssuedBy(certificate, found.chain[0]));
    const stored = leaf?.key && { chain: storeCertificates(leaf.certificates), key: sealKey(source, leaf.key) };
    const isSide = id === 'server' || id === 'client';
    // An identity falls back on its side's certificate, so that one is stored once.
    if (stored && (isSide || ![leaves.server?.key, leaves.client?.key].includes(stored.key))) leaves[id] = stored;
  }
  const orphan = identities.find((identity) => !adoptedFor(leaves, identity));
  const signer = plan.components.find((component) =>
    contentsReadBy(component).some((content) => content.kind === 'signingKey' && content.authority === name),
  );
  if (!orphan && !signer) return leaves;
  const need = signer ? `${signer.name} signs with it` : `there is no certificate under it to keep using for ${orphan?.id}`;
  const cause = installation.hasKeys ? 'none of the keys given matches it' : 'no key was given';
  return refuse(
    `cannot be ${name}: ${cause}, and ${need}. Add its key with another --from${known?.withoutKey ? `. ${known.withoutKey}` : ''}`,
    found.place,
  );
}

export function importedAuthority(installation: Installation, plan: Plan, found: FoundAuthority, source: KeySource): Imported {
  const { chain, key, neighbours } = found;
  const [signer] = chain;
  // Running pods that present a leaf with no chain would be refused by new pods that trust only the root.
  const hasBareLeaves = installation.certificateFiles.some(
    ({ certificates: [leaf, next] }) => leaf && !leaf.isAuthority && !next && isIssuedBy(leaf, signer),
  );
  const alsoTrusted = [...(chain.length > 1 && hasBareLeaves ? [signer] : []), ...neighbours];
  return {
    chain: storeCertificates(chain),
    alsoTrusted: alsoTrusted.length > 0 ? storeCertificates(alsoTrusted) : undefined,
    ...(key ? { key: sealKey(source, key) } : { leaves: adoptLeaves(installation, plan, found, source) }),
  };
}
