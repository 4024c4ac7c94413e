// Runs the commands of a page of the manual, as its reader would.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { projectRoot, type RunOptions } from './tools.ts';
import type { Workspace } from './workspace.ts';

/** The fenced blocks of one language in a page, or in the section under one heading. */
export function blocksOf(page: string, language: string, heading?: string): string[] {
  const parts = readFileSync(join(projectRoot, page), 'utf8').split(/^( *```[^]*?^ *```)$/m);
  const blocks: string[] = [];
  let depth = heading === undefined ? 0 : undefined;
  for (const part of parts) {
    const [, indent, tag, body] = /^( *)```(\w*)\n([^]*?)^ *```$/m.exec(part) ?? [];
    if (body !== undefined) {
      if (tag === language && depth !== undefined) blocks.push(body.replace(new RegExp(`^${indent}`, 'gm'), ''));
      continue;
    }
    for (const [, marks, title] of part.matchAll(/^(#+) (.*)$/gm)) {
      if (title === heading) depth = marks!.length;
      else if (depth !== undefined && marks!.length <= depth) depth = undefined;
    }
  }
  if (blocks.length === 0) throw new Error(`${page} has no ${language} block${heading ? ` under "${heading}"` : ''}`);
  return blocks;
}

/** Runs shell text in the workspace, stopping at the first failure, and returns its stdout. */
export function runBlock(workspace: Workspace, block: string, options?: RunOptions): string {
  return workspace.run('bash', ['-euo', 'pipefail', '-c', block], options);
}

/** Runs every `sh` block of a page or a section, in one shell. */
export function runGuide(workspace: Workspace, page: string, heading?: string, options?: RunOptions): string {
  return runBlock(workspace, blocksOf(page, 'sh', heading).join('\n'), options);
}
