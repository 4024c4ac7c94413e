/** A plan as people read it. This is the shape of `explain -o json`; it is made from the state alone, and derives no key. */
import { RESTORE_STATE } from '../../config/layout.ts';
import { formatTime } from '../../config/time.ts';
import type { KeyRecord } from '../../config/types.ts';
import { formatRef, refuse } from '../../diagnostics.ts';
import { groupBy, unique } from '../../group.ts';
import type { Subject } from '../../pki/certificate.ts';
import { storedCertificates } from '../../pki/stored.ts';
import { type Content, type Plan, TOKEN, type Writer, identityOf, isPrivate } from '../../plan/plan.ts';
import { type ResolvedCredential, isGenerated } from '../../plan/resolve.ts';
import { rotatedKeys, trustedKeys } from '../../plan/schedule.ts';
import { isMoving, selectedLayout } from '../../profiles/index.ts';
import type { Prepared } from '../render.ts';
import { type Moment, authorityTerm } from '../terms.ts';
import { type CertificateEntry, type Dates, certificateEntries, datesOf, secretsBy } from './certificates.ts';

/** One generation of an authority's key, or of the token key. */
export interface KeyEntry {
  /** During a rotation a second key is trusted: `incoming` at stage 1, `outgoing` at stage 2. */
  role: 'signing' | 'incoming' | 'outgoing';
  source: 'derived' | 'imported' | 'imported-without-key';
  generation: number;
  algorithm: string | null;
  fingerprint: string;
  /** Those that hold the private key, and the components that sign with it. */
  secrets: string[];
  signers: string[];
}

export interface AuthorityEntry extends KeyEntry, Dates {
  name: string;
  subject: Subject;
}

export interface Inventory {
  version: 1;
  layout: string;
  time: string;
  profile: string | null;
  secretLayout: string | null;
  movingFrom: string | null;
  renewal: 'automatic' | 'manual';
  seed: string | null;
  rotation: { stage: number; since: string; keys: string[] } | null;
  authorities: AuthorityEntry[];
  tokenKeys: (KeyEntry & { verifiers: string[] })[];
  certificates: CertificateEntry[];
  /** `workloads` is null when no manifests were given. */
  components: { name: string; member: boolean; reload: string; workloads: string[] | null }[];
  caBundles: { object: string; component: string; writer: Writer; authorities: string[] }[];
}

/** The authority whose private key a file is, or the token key. */
function keyIn(content: Content, { identities }: Plan): string | undefined {
  if (content.kind === 'signingKey') return content.authority;
  const embedsToken = isPrivate(content) && identities.get(identityOf(content) ?? '')?.usesTokenKey;
  return content.kind === 'tokenKey' || embedsToken ? TOKEN : undefined;
}

function usersOf(plan: Plan, name: string, role: 'key' | 'ca'): string[] {
  const isOfKey = ({ kind, authority }: ResolvedCredential): boolean =>
    name === TOKEN ? kind === 'token' : kind === 'signer' && authority === name;
  const users = plan.components
    .flatMap(({ credentials }) => credentials)
    .filter((each) => isOfKey(each) && isGenerated(each) && Object.values(each.flags ?? {}).includes(role));
  return unique(users.map(({ component }) => component));
}

function generationsOf({ state }: Moment, plan: Plan, name: string): { record: KeyRecord; entry: KeyEntry }[] {
  return trustedKeys(state, name).map(({ record }, index) => {
    const { imported, generation, algorithm = null, fingerprint } = record;
    const source = !imported ? 'derived' : imported.key ? 'imported' : 'imported-without-key';
    const isHeld = index === 0 && source !== 'imported-without-key';
    const entry: KeyEntry = {
      role: index === 0 ? 'signing' : state.rotation?.stage === 1 ? 'incoming' : 'outgoing',
      source,
      generation,
      algorithm,
      fingerprint,
      secrets: (isHeld && secretsBy(plan, (content) => keyIn(content, plan)).get(name)) || [],
      signers: isHeld ? usersOf(plan, name, 'key') : [],
    };
    return { record, entry };
  });
}

function authorityEntries(moment: Moment, plan: Plan): AuthorityEntry[] {
  return plan.authorities.flatMap(({ name }) =>
    generationsOf(moment, plan, name).map(({ record, entry }) => {
      const [imported] = storedCertificates(record.imported?.chain);
      if (record.imported && !imported) refuse(`has no certificate. ${RESTORE_STATE}`, plan.place('state', 'authorities', name));
      const subject = imported?.subject ?? { commonName: record.commonName ?? name, groups: [] };
      return { name, subject, ...entry, ...datesOf(authorityTerm(moment, record), moment.now) };
    }),
  );
}

function rotationOf({ state: { rotation } }: Moment, plan: Plan): Inventory['rotation'] {
  if (!rotation) return null;
  const keys = rotatedKeys(plan, rotation);
  return { stage: rotation.stage, since: rotation.since, keys };
}

export function takeInventory({ fit, issuer: { layout, vault, now } }: Prepared): Inventory {
  const { plan, input, targets, owners, claims } = fit;
  const moment = vault && { layout, state: vault.state, now };
  const matched = groupBy(
    [...targets.map(({ component, workload }) => ({ component, resource: workload.resource })), ...owners],
    ({ component }) => [component],
  );
  const bundles = claims.map(({ hook: { resource }, component, writer, trust }) => ({
    object: formatRef(resource),
    component,
    writer,
    authorities: trust.authorities,
  }));
  return {
    version: 1,
    layout: layout.id,
    time: formatTime(now),
    profile: layout.spec.profile ?? null,
    secretLayout: selectedLayout(layout) ?? null,
    movingFrom: (isMoving(layout) && layout.spec.state?.layout) || null,
    renewal: layout.spec.validity?.renewal ?? 'automatic',
    seed: vault?.state.seed ?? null,
    rotation: moment ? rotationOf(moment, plan) : null,
    authorities: moment ? authorityEntries(moment, plan) : [],
    tokenKeys: (moment && plan.tokenAlgorithm ? generationsOf(moment, plan, TOKEN) : []).map(({ entry }) => ({
      ...entry,
      verifiers: usersOf(plan, TOKEN, 'ca'),
    })),
    certificates: certificateEntries(fit, moment),
    components: plan.components
      .filter(({ forbidden }) => !forbidden)
      .map((component) => ({
        name: component.name,
        member: component.remote,
        reload: component.reload,
        workloads:
          input.objects.length > 0 ? unique((matched.get(component) ?? []).map(({ resource }) => formatRef(resource))) : null,
      })),
    caBundles: [...new Map(bundles.map((bundle) => [`${bundle.object} ${bundle.component}`, bundle])).values()],
  };
}
