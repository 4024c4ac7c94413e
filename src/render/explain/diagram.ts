/**
 * Who trusts whom, in Mermaid: a frame for each issuer, and in it the two sides of each link.
 * A node is all the components on one side. A node for each component would make Karmada a tangle of thirty edges.
 */
import { abridged } from '../../abridged.ts';
import { printable } from '../../diagnostics.ts';
import { groupBy, unique } from '../../group.ts';
import type { Inventory, KeyEntry } from './inventory.ts';
import { dayOf, formatSubject, issuerOf } from './text.ts';

/** Mermaid refuses a diagram of more than 50,000 characters, and a fleet has thousands of members. */
const MOST_NAMES = 16;
const TOKEN_FRAME = 'token key';

interface Node {
  frame: string;
  lines: string[];
  /** Not a component of the plan. */
  outside?: boolean;
}

interface Edge {
  from: Node;
  arrow: '-->' | '<-->';
  label: string;
  to: Node;
}

/** Labels are read as Markdown, HTML, formulas and icon names, so all but the plainest characters become entity codes. */
function label(lines: readonly string[]): string {
  const escape = (line: string): string =>
    printable(line).replace(/[^A-Za-z0-9 =,()-]/gu, (character) => `#${character.codePointAt(0)};`);
  return `"${lines.map(escape).join('<br>')}"`;
}

function linkEdges({ certificates }: Inventory): Edge[] {
  const ends = certificates.flatMap((entry) => entry.links.map((use) => ({ ...use, frame: issuerOf(entry) })));
  const nodesOf = (side: typeof ends): Node[] =>
    [...groupBy(side, ({ frame }) => [frame])].map(([frame, uses]) => ({
      frame,
      lines: unique(uses.map(({ component }) => component)),
    }));
  const links = [...groupBy(ends, ({ link }) => [link]).values()].map((all) => ({
    clients: all.filter(({ usage }) => usage === 'client'),
    servers: all.filter(({ usage }) => usage !== 'client'),
  }));
  const outsider = ({ frame }: Node, ...lines: string[]): Node => ({ frame, lines, outside: true });

  const dialled = links.flatMap(({ clients, servers }): Edge[] => {
    const targets = nodesOf(servers);
    const peers = clients.length === 0 ? servers.filter(({ usage }) => usage === 'peer') : [];
    return nodesOf([...clients, ...peers]).flatMap((from): Edge[] =>
      targets.length > 0
        ? targets.map((to) => ({ from, arrow: '<-->', label: 'trust each other', to }))
        : [{ from, arrow: '-->', label: 'is trusted by', to: outsider(from, 'servers given this CA') }],
    );
  });
  const published = links.flatMap(({ clients, servers }) =>
    clients.length === 0 && servers.every(({ usage }) => usage === 'server') ? servers : [],
  );
  const byBundle = nodesOf(published).map((to): Edge => ({
    from: outsider(to, 'API servers and other clients'),
    arrow: '-->',
    label: 'trust, by caBundle',
    to,
  }));
  return [...dialled, ...byBundle];
}

function tokenEdges({ tokenKeys: [key] }: Inventory): Edge[] {
  if (!key || key.signers.length === 0 || key.verifiers.length === 0) return [];
  const node = (lines: string[]): Node => ({ frame: TOKEN_FRAME, lines });
  return [{ from: node(key.signers), arrow: '-->', label: 'sign tokens for', to: node(key.verifiers) }];
}

function frameTitles({ authorities, tokenKeys, rotation }: Inventory): Map<string, string> {
  const notes = (name: string, { source }: KeyEntry): string[] => [
    ...(source === 'derived' ? [] : ['imported']),
    ...(rotation && rotation.stage < 3 && rotation.keys.includes(name) ? [`rotation at stage ${rotation.stage}`] : []),
  ];
  const titles = new Map<string, string>();
  for (const entry of authorities.filter(({ role }) => role === 'signing')) {
    const facts = [formatSubject(entry.subject), `until ${dayOf(entry.expires)}`, ...notes(entry.name, entry)];
    titles.set(`authority ${entry.name}`, `authority ${entry.name} (${facts.join(', ')})`);
  }
  if (tokenKeys[0]) titles.set(TOKEN_FRAME, [TOKEN_FRAME, ...notes('token', tokenKeys[0])].join(', '));
  return titles;
}

export function formatDiagram(inventory: Inventory): string {
  const edges = [...linkEdges(inventory), ...tokenEdges(inventory)];
  const ids = new Map(unique(edges.flatMap(({ from, to }) => [from, to])).map((node, index) => [node, `n${index}`]));
  const titles = frameTitles(inventory);
  const frames = [...groupBy(ids.keys(), ({ frame }) => [frame])].flatMap(([frame, nodes], index) => [
    `  subgraph f${index}[${label([titles.get(frame) ?? frame])}]`,
    '    direction LR',
    ...nodes.map((node) => {
      const text = label(abridged(node.lines, MOST_NAMES));
      return `    ${ids.get(node)}${node.outside ? `([${text}])` : `[${text}]`}`;
    }),
    '  end',
  ]);
  const arrows = edges.map(({ from, arrow, label: text, to }) => `  ${ids.get(from)} ${arrow}|${label([text])}| ${ids.get(to)}`);
  const settings = ['---', 'config:', '  flowchart: {wrappingWidth: 600, nodeSpacing: 36}', '---'];
  return `${[...settings, 'flowchart LR', ...frames, ...arrows].join('\n')}\n`;
}
