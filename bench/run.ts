// Prints the tables of docs/speed.md. Arguments choose rows, or the groups goals, commands and hosts, by name.
import { cpus, loadavg, totalmem } from 'node:os';
import { commands } from './commands.ts';
import { goals } from './goals.ts';
import { hosts } from './hosts.ts';
import { measure } from './measure.ts';
import { heading, line } from './row.ts';

const groups = Object.entries({ goals, commands, hosts });
const known = groups.flatMap(([group, rows]) => [group, ...rows.map(({ name }) => name)]);
const chosen = process.argv.slice(2);
const unknown = chosen.find((name) => !known.includes(name));
if (unknown) {
  console.error(`There is no row ${unknown}; choose from ${known.join(', ')}`);
  process.exit(2);
}

const memory = `${(totalmem() / 2 ** 30).toFixed(0)} GiB`;
console.log(
  `${cpus().length} cores of ${cpus()[0]?.model}, ${memory}, Node ${process.version}, load ${loadavg()[0]} at the start.`,
);
for (const [group, all] of groups) {
  const rows = all.filter(({ name }) => chosen.length === 0 || chosen.includes(group) || chosen.includes(name));
  if (rows[0]) console.log(`\n${heading(rows[0])}`);
  for (const row of rows) {
    try {
      const [ours, theirs] = measure(row.prepare(), row.runs);
      console.log(line(row, ours!, theirs));
    } catch (thrown) {
      console.error(`${row.name} failed: ${String(thrown).slice(0, 1000)}`);
      process.exitCode = 1;
    }
  }
}
