/** The inventory for a terminal: a row for each key and certificate, with its details folded beneath. */
import { groupBy } from '../../group.ts';
import type { CertificateEntry, Dates } from './certificates.ts';
import type { Inventory, KeyEntry } from './inventory.ts';
import { dayOf, folded, formatSubject, issuerOf } from './text.ts';

interface Row {
  name: string;
  dates?: Dates;
  details: Record<string, readonly (string | null | false)[]>;
}

const STAGES = [
  'both are trusted, and the old keys sign',
  'both are trusted, and the new keys sign',
  'done, the old keys are dropped',
];
const DATE_WIDTH = 'YYYY-MM-DD'.length;
const LABEL_WIDTH = '    verified by '.length;

function section(title: string, rows: readonly Row[], width: number): string[] {
  if (rows.length === 0) return [];
  const room = width - 2 * (DATE_WIDTH + 2);
  const line = (lead: string, name: string, ...cells: string[]): string[] =>
    folded(lead, name, room).map((text, index) =>
      [text.padEnd(room), ...(index === 0 ? cells : []).map((cell) => cell.padEnd(DATE_WIDTH))].join('  ').trimEnd(),
    );
  const body = rows.flatMap(({ name, dates, details }) => {
    const alarm = dates && ['due', 'expired', 'missing'].includes(dates.status) ? `  ${dates.status.toUpperCase()}` : '';
    return [
      ...line('  ', name + alarm, ...(dates ? [dayOf(dates.expires), dayOf(dates.renews)] : [])),
      ...Object.entries(details).flatMap(([label, items]) =>
        folded(`    ${label}`.padEnd(LABEL_WIDTH), items.filter(Boolean).join(', '), width),
      ),
    ];
  });
  return ['', ...line('', title, ...(rows.some(({ dates }) => dates) ? ['EXPIRES', 'RENEWS'] : [])), ...body];
}

function keyDetails({ source, algorithm, generation, fingerprint, secrets, signers }: KeyEntry): Row['details'] {
  return {
    key: [source.replaceAll('-', ' '), algorithm, `generation ${generation}`, `id ${fingerprint.slice(0, 8)}`],
    'key in': secrets,
    'used by': signers,
  };
}

function keyName(name: string, { role }: KeyEntry): string {
  return role === 'signing' ? name : `${name} (${role}, only trusted)`;
}

function certificateRow(entry: CertificateEntry, members: ReadonlySet<string>): Row {
  const { id, source, subject, usage, algorithm, names, secrets, volume, users, leaving } = entry;
  return {
    name: id,
    dates: entry.status === 'unknown' ? undefined : entry,
    details: {
      subject: [subject && formatSubject(subject)],
      usage: [usage, algorithm, source === 'adopted' && source, leaving && 'kept for old pods'],
      [subject ? 'SANs' : 'needs SANs']: names,
      Secret: secrets,
      volume: [volume],
      'used by': users.map((user) => (members.has(user) ? `${user} (in its member cluster)` : user)),
    },
  };
}

function heading({ layout, profile, secretLayout, movingFrom, renewal, seed, rotation, time }: Inventory): Row['details'] {
  return {
    Layout: [layout, profile && `profile ${profile}`, secretLayout, seed && `seed ${seed}`],
    Move: [movingFrom && `from ${movingFrom}, whose Secrets stay until \`certplan init\` ends the move`],
    Renewal: seed ? [renewal, `as of ${time}`] : [],
    Rotation: rotation
      ? [
          `stage ${rotation.stage} of 3 since ${dayOf(rotation.since)} (${rotation.keys.join(', ')}): ${STAGES[rotation.stage - 1]}`,
        ]
      : [seed && 'none'],
  };
}

export function formatTable(inventory: Inventory, width: number): string {
  const { authorities, tokenKeys, certificates, components, caBundles } = inventory;
  const members = new Set(components.filter(({ member }) => member).map(({ name }) => name));
  const absent = components.filter(({ workloads }) => workloads?.length === 0).map(({ name }) => name);
  const sections: [string, Row[]][] = [
    [
      'AUTHORITIES',
      authorities.map((entry) => ({
        name: keyName(entry.name, entry),
        dates: entry,
        details: { subject: [formatSubject(entry.subject)], ...keyDetails(entry) },
      })),
    ],
    [
      'TOKEN KEY',
      tokenKeys.map((entry) => ({
        name: keyName('token', entry),
        details: { ...keyDetails(entry), 'verified by': entry.verifiers },
      })),
    ],
    ...[...groupBy(certificates, (entry) => [issuerOf(entry)])].map(([issuer, entries]): [string, Row[]] => [
      `ISSUED BY ${issuer}`,
      entries.map((entry) => certificateRow(entry, members)),
    ]),
    [
      'CA BUNDLES',
      [...groupBy(caBundles, ({ component, writer }) => [`${component} (written by ${writer})`])].map(([name, bundles]) => ({
        name,
        details: { trusts: bundles[0]?.authorities ?? [], in: bundles.map(({ object }) => object) },
      })),
    ],
  ];
  const lines = [
    ...Object.entries(heading(inventory)).flatMap(([label, items]) =>
      folded(label.padEnd(10), items.filter(Boolean).join(', '), width),
    ),
    ...sections.flatMap(([title, rows]) => section(title, rows, width)),
    ...(absent.length > 0 ? ['', ...folded('', `No workload in these manifests: ${absent.join(', ')}`, width, 2)] : []),
  ];
  return `${lines.join('\n')}\n`;
}
