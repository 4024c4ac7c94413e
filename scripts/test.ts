// Runs each uvu file under the given paths in a process of its own, so that one that fails to load fails the run.
import { execFile } from 'node:child_process';
import { readdirSync, statSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';

interface Outcome {
  passed: number;
  failed: number;
  output: string;
}

function testFiles(path: string): string[] {
  if (!statSync(path).isDirectory()) return [path];
  return readdirSync(path, { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith('.test.ts'))
    .sort()
    .map((name) => join(path, name));
}

function runFile(file: string): Promise<Outcome> {
  const options = { env: { ...process.env, NO_COLOR: '1' }, maxBuffer: 1 << 28 };
  return new Promise((resolve) => {
    execFile(process.execPath, ['--import', 'tsx', file], options, (failure, stdout, stderr) => {
      const count = (label: string): number => Number(new RegExp(`^ +${label}: +(\\d+)$`, 'm').exec(stdout)?.[1] ?? 0);
      const passed = count('Passed');
      const unfinished = count('Total') - passed + count('Skipped');
      resolve({ passed, failed: Math.max(unfinished, failure || passed === 0 ? 1 : 0), output: stdout + stderr });
    });
  });
}

const { values, positionals } = parseArgs({ options: { jobs: { type: 'string' } }, allowPositionals: true });
const queue = positionals.flatMap(testFiles);
const total = { passed: 0, failed: 0 };

async function work(): Promise<void> {
  for (let file = queue.shift(); file; file = queue.shift()) {
    const { passed, failed, output } = await runFile(file);
    total.passed += passed;
    total.failed += failed;
    console.log(failed ? `FAIL ${file}\n${output}` : `ok   ${file} (${passed})`);
  }
}

await Promise.all(Array.from({ length: Number(values.jobs ?? availableParallelism()) }, work));
console.log(`${total.passed} passed, ${total.failed} failed`);
process.exitCode = total.failed > 0 || total.passed === 0 ? 1 : 0;
