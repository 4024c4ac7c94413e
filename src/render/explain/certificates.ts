/** The inventory's certificates: those that certplan issues or adopted, and those that a provider delivers. */
import { formatTime } from '../../config/time.ts';
import { groupBy, unique } from '../../group.ts';
import type { Fit } from '../../manifests/adapter.ts';
import type { Subject } from '../../pki/certificate.ts';
import { secretNames } from '../../plan/build.ts';
import { type Component, type Content, type Identity, type Plan, type Usage, identityOf } from '../../plan/plan.ts';
import { type ResolvedCredential, identityIdOf, isGenerated, serves } from '../../plan/resolve.ts';
import { signingRecord } from '../../plan/schedule.ts';
import { type Moment, type Term, adoptedCertificate, leafTerm } from '../terms.ts';

/** A date is null when certplan does not know it, or will never renew. */
export interface Dates {
  expires: string | null;
  renews: string | null;
  status: 'valid' | 'due' | 'expired' | 'missing' | 'unknown';
}

export interface CertificateEntry extends Dates {
  id: string;
  source: 'generated' | 'adopted' | 'certManager' | 'filesystem' | 'supplied';
  /** An authority's name, or a cert-manager issuer as `Kind/name`. */
  issuer: string | null;
  subject: Subject | null;
  /** A provider may also deliver a CA to sign with, or the token key. */
  usage: Usage | 'signer' | 'token';
  algorithm: string | null;
  /** Its SANs. For files of the user's, the names that they must cover. */
  names: string[];
  secrets: string[];
  volume: string | null;
  users: string[];
  /** The servers and clients of one link verify each other. */
  links: { link: string; component: string; usage: Usage }[];
  /** Kept only for old pods, until a move between layouts ends. */
  leaving: boolean;
}

export function datesOf({ end, renewAt }: Term, now: number): Dates {
  return {
    expires: formatTime(end),
    renews: renewAt === undefined ? null : formatTime(renewAt),
    status: end <= now ? 'expired' : (renewAt ?? Infinity) <= now ? 'due' : 'valid',
  };
}

/** The names of a plan's Secrets, by something that their files hold. */
export function secretsBy(plan: Plan, keyOf: (content: Content) => string | undefined): Map<string, string[]> {
  const secrets = new Set(plan.components.flatMap((component) => component.secrets));
  const groups = groupBy(secrets, ({ data }) => Object.values(data).flatMap((content) => keyOf(content) ?? []));
  return new Map([...groups].map(([key, group]) => [key, unique(group.map(({ name }) => name))]));
}

function linksOf(credentials: readonly ResolvedCredential[]): CertificateEntry['links'] {
  return credentials.filter(({ kind }) => kind === 'leaf').map(({ link, component, usage }) => ({ link, component, usage }));
}

function plannedFields({ names }: Fit, identity: Identity): Pick<CertificateEntry, 'subject' | 'algorithm' | 'names'> {
  const { commonName, groups, algorithm } = identity;
  return { subject: { commonName, groups }, algorithm, names: names.alternativeNames(identity) };
}

function ownEntries(fit: Fit, moment: Moment): CertificateEntry[] {
  const { plan } = fit;
  const secrets = secretsBy(plan, identityOf);
  const credentials = plan.components.flatMap((component) => component.credentials).filter(isGenerated);
  const uses = groupBy(credentials, (credential) => [identityIdOf(credential)]);
  const byAuthority = groupBy(plan.identities.values(), ({ authority }) => [authority]);
  return plan.authorities
    .flatMap(({ name }) => byAuthority.get(name) ?? [])
    .map((identity): CertificateEntry => {
      const { id, authority, usage, holders, usesTokenKey } = identity;
      const { imported } = signingRecord(moment.state, authority);
      const isAdopted = imported !== undefined && !imported.key;
      const adopted = adoptedCertificate(moment.state, identity);
      return {
        id,
        source: isAdopted ? 'adopted' : 'generated',
        issuer: authority,
        usage,
        ...plannedFields(fit, identity),
        ...(usesTokenKey && { algorithm: moment.state.token?.algorithm ?? null }),
        ...(isAdopted && { subject: adopted?.subject ?? null, algorithm: null, names: adopted?.names ?? [] }),
        secrets: secrets.get(id) ?? [],
        volume: null,
        users: unique(holders),
        links: linksOf(uses.get(id) ?? []),
        leaving: holders.length > 0 && !uses.has(id),
        ...datesOf(leafTerm(moment, identity), moment.now),
        ...(isAdopted && !adopted && { expires: null, status: 'missing' }),
      };
    });
}

function outsideEntry(fit: Fit, component: Component, credential: ResolvedCredential): CertificateEntry {
  const { name, kind, usage, outside, supplied, secretName } = credential;
  const request = component.requests.find((each) => each.secretName === secretName);
  const volume = outside?.filesystem && (outside.filesystem.volume.name ?? credential.volume);
  return {
    id: `${component.name}/${name}`,
    source: request ? 'certManager' : volume ? 'filesystem' : 'supplied',
    issuer: request ? `${request.issuerRef.kind ?? 'Issuer'}/${request.issuerRef.name}` : null,
    usage: kind === 'leaf' ? usage : kind,
    ...(request
      ? plannedFields(fit, request.identity)
      : { subject: null, algorithm: null, names: serves(credential) ? fit.names.hostsOf(component.name) : [] }),
    secrets: supplied ? unique(secretNames(supplied)) : volume ? [] : [secretName],
    volume: volume ?? null,
    users: [component.name],
    links: linksOf([credential]),
    leaving: false,
    expires: null,
    renews: null,
    status: 'unknown',
  };
}

/** `moment` is undefined for a plan that generates no key. */
export function certificateEntries(fit: Fit, moment: Moment | undefined): CertificateEntry[] {
  const outside = fit.plan.components.flatMap((component) =>
    component.credentials.filter((each) => !isGenerated(each)).map((each) => outsideEntry(fit, component, each)),
  );
  return [...(moment ? ownEntries(fit, moment) : []), ...outside];
}
