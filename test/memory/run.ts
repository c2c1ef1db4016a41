import { join } from 'node:path';
import { execa } from 'execa';
import { cleanEnvironment, ROOT } from '../support/cli.ts';

export const MEMORY = join(ROOT, 'dist/headlock-memory.js');

/** Runs the built verifier. `findings` are the `path:line: code` of each finding that it prints. */
export async function memory(...args) {
  const settings = { env: cleanEnvironment(), extendEnv: false, reject: false };
  const { exitCode, stdout, stderr } = await execa(process.execPath, [MEMORY, ...args], settings);
  return { exitCode, stdout, stderr, findings: stdout.match(/^.+?:\d+: [a-z-]+/gm) ?? [] };
}

export const note = (frontMatter, body = '') => `---\n${frontMatter}\n---\n${body}`;
