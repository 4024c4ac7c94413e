import { type Diagnostic, type Path, type Place, error, refuse, refuseOnErrors } from '../diagnostics.ts';
import { API_VERSION, KIND } from './schema.ts';
import { DAY, parseDuration } from './time.ts';
import type { Layout, Spec } from './types.ts';
import { schemaProblems, tidy } from './validate.ts';

export const STATE_VERSION = 1;
export const RESTORE_STATE = 'Restore spec.state from Git to keep the keys; `certplan init --new-keys` makes new ones';
/** No command reads past a state that does not fit the schema. */
const RESTORE_DAMAGED = 'Restore spec.state from Git to keep the keys; for new ones, delete it and run `certplan init`';

/** A third of it is left when a renewal is due, and Argo CD may serve a cached render for a day. */
const SHORTEST_LIFETIME = 4 * DAY;
const LONGEST_LIFETIME = 36_500 * DAY;
const DEFAULT_LIFETIMES = { leaf: '365d', authority: '3650d' };

/** A parsed layout file, and where its fields stand. */
export interface LayoutSource {
  read(): unknown;
  place(path?: Path): Place;
}

export function isLayout({ apiVersion, kind }: { apiVersion: string; kind: string }): boolean {
  return kind === KIND && apiVersion.split('/')[0] === API_VERSION.split('/')[0];
}

function readLifetimes({ validity }: Spec, report: (message: string, ...field: Path) => void): Layout['lifetimes'] {
  const read = (field: 'leaf' | 'authority'): number => {
    const seconds = parseDuration(validity?.[field] ?? DEFAULT_LIFETIMES[field]);
    if (seconds === undefined) report('must be a duration with its unit, such as 365d or 8760h', 'validity', field);
    else if (seconds < SHORTEST_LIFETIME)
      report('is too short for a renewal to be applied in time; give at least 4d', 'validity', field);
    else if (seconds > LONGEST_LIFETIME) report('is too long; give at most 36500d', 'validity', field);
    return seconds ?? NaN;
  };
  const lifetimes = { leaf: read('leaf'), authority: read('authority') };
  if (lifetimes.leaf > lifetimes.authority) {
    report("is longer than its authority's validity; shorten it, or lengthen validity.authority", 'validity', 'leaf');
  }
  return lifetimes;
}

const PROFILE_FIELDS = { layout: 'karmada', karmada: 'karmada', sparkOperator: 'spark-operator' } as const;

/** Validates a layout, and refuses it with every problem at once. */
export function readLayout(source: LayoutSource): Layout {
  const document = tidy(source.read()) as { metadata: { name: string; namespace: string }; spec?: Spec };
  const place = (...field: Path): Place => source.place(['spec', ...field]);
  const version = document.spec?.state?.version;
  if (typeof version === 'number' && version > STATE_VERSION) {
    refuse(`was written by a later certplan (format ${version}); upgrade certplan`, place('state', 'version'));
  }
  refuseOnErrors(
    schemaProblems(document).map(([path, message]) =>
      error(path[1] === 'state' ? `the state is damaged (${message}). ${RESTORE_DAMAGED}` : message, source.place(path)),
    ),
  );

  const {
    metadata: { name, namespace },
    spec = {},
  } = document;
  const problems: Diagnostic[] = [];
  const report = (message: string, ...field: Path): void => void problems.push(error(message, place(...field)));
  const lifetimes = readLifetimes(spec, report);
  for (const [field, profile] of Object.entries(PROFILE_FIELDS)) {
    if (field in spec && spec.profile !== profile)
      report(`belongs to a profile; set \`profile: ${profile}\` or remove it`, field);
  }
  const clusterDomain = (spec.clusterDomain ?? 'cluster.local').toLowerCase().replace(/\.$/, '');
  if (!/^(?=.{1,120}$)[a-z0-9-]{1,63}(\.[a-z0-9-]{1,63})*$/.test(clusterDomain))
    report('must be a DNS name, such as cluster.local', 'clusterDomain');
  refuseOnErrors(problems);

  const algorithm = spec.keys?.algorithm ?? 'ECDSA-P256';
  return { name, namespace, id: `${namespace}/${name}`, clusterDomain, algorithm, lifetimes, spec, place };
}
