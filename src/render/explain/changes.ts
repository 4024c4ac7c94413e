/** What changes between two renders, each reason once with all the places that it touches. The shape of `--against -o json`. */
import { abridged } from '../../abridged.ts';
import { unlessRefused } from '../../diagnostics.ts';
import { groupBy, unique } from '../../group.ts';
import { equal } from '../../krm/values.ts';
import type { Certificate } from '../../pki/read.ts';
import { isIssuedBy } from '../../pki/verify.ts';
import { remember } from '../../remember.ts';
import { type Facts, type Reason, authorityName, factsOf, keyId, reasonsFor } from './reasons.ts';
import type { Holder, Snapshot } from './snapshot.ts';
import { folded, formatSubject } from './text.ts';

export interface Change {
  about: Reason['about'] | 'restart' | 'unchecked';
  reason: string;
  where: string[];
}

export interface Comparison {
  version: 1;
  changes: Change[];
  /** False when no workload is on both sides, so that nothing is known of restarts. */
  podsCompared: boolean;
}

type Finding = Omit<Change, 'where'> & { place: string };

const TITLES: Record<Change['about'], string> = {
  certificate: 'Certificates',
  trust: 'CA certificates and public keys',
  key: 'Signing keys',
  secret: 'Secrets',
  restart: 'Restarts',
  unchecked: 'Not compared',
};
const USE_LAYOUT = 'give --against the earlier layout to compare them';
const MOST_PLACES = 3;
const MOST_PODS = 30;

function paired<T>(old: ReadonlyMap<string, T>, next: ReadonlyMap<string, T>): [string, T | undefined, T | undefined][] {
  return unique([...next.keys(), ...old.keys()]).map((name) => [name, old.get(name), next.get(name)]);
}

function holderFindings(old: Snapshot, next: Snapshot): Finding[] {
  const cache = new Map<string, Facts | string>();
  /** Or why it cannot be read. */
  const read = (text: string | undefined): Facts | string =>
    text === undefined
      ? 'its base64 is broken'
      : remember(cache, text, () =>
          unlessRefused(
            () => factsOf(text),
            ({ diagnostics }) => diagnostics.map(({ message }) => message).join('; '),
          ),
        );
  const pairs = paired(old.holders, next.holders).filter(([, before, after]) => before?.ours || after?.ours);
  const factsIn = (holder: Holder | undefined): Facts[] =>
    [...(holder?.files?.values() ?? [])].map(read).filter((facts) => typeof facts !== 'string');
  const authorities = unique(pairs.flatMap(([, ...sides]) => sides.flatMap(factsIn).flatMap((facts) => facts.authorities)));
  const issuerOf = (leaf: Certificate): string | undefined => {
    const issuer = authorities.find((candidate) => isIssuedBy(leaf, candidate));
    return issuer && authorityName(issuer);
  };
  // An intermediate may be in no file that is trusted, and is then known by its name alone.
  const issuerName = (leaf: Certificate): string => issuerOf(leaf) ?? formatSubject(leaf.issuer);

  return pairs.flatMap(([name, before, after]): Finding[] => {
    const isBundle = (after ?? before)?.kind === 'caBundle';
    // Git ignores plaintext Secrets, so a checkout of a render lacks them.
    if (!before && old.mounted.has(name))
      return [{ about: 'unchecked', reason: `not in the earlier render; ${USE_LAYOUT}`, place: name }];
    if (!before || !after) return isBundle ? [] : [{ about: 'secret', reason: after ? 'added' : 'removed', place: name }];
    if (!before.files || !after.files) return [{ about: 'unchecked', reason: `encrypted with SOPS; ${USE_LAYOUT}`, place: name }];
    const [oldFiles, newFiles] = [before.files, after.files];
    const leafKeys = new Set(factsIn(after).flatMap(({ leaf }) => (leaf ? [keyId(leaf.spki)] : [])));
    return paired(oldFiles, newFiles).flatMap(([file, oldText, newText]): Finding[] => {
      const place = isBundle ? name : `${name}[${file}]`;
      if (!oldFiles.has(file) || !newFiles.has(file))
        return isBundle ? [] : [{ about: 'secret', reason: newFiles.has(file) ? 'file added' : 'file removed', place }];
      if (oldText === newText) return [];
      const [was, is] = [read(oldText), read(newText)];
      if (typeof was === 'string' || typeof is === 'string')
        return [{ about: 'unchecked', reason: `cannot be read (${typeof was === 'string' ? was : is})`, place }];
      return reasonsFor(was, is, issuerName, leafKeys).map((reason) => ({ ...reason, place }));
    });
  });
}

function requestFindings(old: Snapshot, next: Snapshot): Finding[] {
  return paired(old.requests, next.requests).flatMap(([place, before, after]): Finding[] => {
    const fields = Object.keys({ ...before, ...after }).filter((field) => !equal(before?.[field], after?.[field]));
    const reason = !before
      ? 'requested from cert-manager'
      : after
        ? `requested from cert-manager with other ${fields.join(', ')}`
        : 'no longer requested from cert-manager';
    return fields.length > 0 ? [{ about: 'certificate', reason, place }] : [];
  });
}

export function compareSnapshots(old: Snapshot, next: Snapshot): Comparison {
  const pods = paired(old.pods, next.pods).flatMap(([place, before, after]) =>
    before && after && (before.ours || after.ours) ? [{ place, before, after }] : [],
  );
  const restarts = pods.flatMap(({ place, before, after }): Finding[] => {
    if (before.checksum !== after.checksum) return [{ about: 'restart', reason: 'their files change', place }];
    return equal(before.template, after.template) ? [] : [{ about: 'restart', reason: 'their pod template changes', place }];
  });
  const byTopic = groupBy([...holderFindings(old, next), ...requestFindings(old, next), ...restarts], ({ about }) => [about]);
  const changes = (Object.keys(TITLES) as Change['about'][]).flatMap((about) =>
    [...groupBy(byTopic.get(about) ?? [], ({ reason }) => [reason])].map(([reason, findings]) => ({
      about,
      reason,
      where: unique(findings.map(({ place }) => place)).sort(),
    })),
  );
  return { version: 1, changes, podsCompared: pods.length > 0 };
}

export function formatComparison({ changes, podsCompared }: Comparison, width: number): string {
  const topics = groupBy(changes, ({ about }) => [about]);
  const lines = [...topics].flatMap(([about, group]) => [
    TITLES[about],
    ...group.flatMap(({ reason, where }) => [
      ...folded('  ', reason, width),
      ...folded('    ', abridged(where, about === 'restart' ? MOST_PODS : MOST_PLACES).join(', '), width),
    ]),
  ]);
  if (changes.length === 0) lines.push('No certificate, key or CA bundle changes.');
  if (!podsCompared) lines.push('Restarts are unknown: no workload is in both renders.');
  else if (!topics.has('restart')) lines.push('No pod restarts.');
  return `${lines.join('\n')}\n`;
}
