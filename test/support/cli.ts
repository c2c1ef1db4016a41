import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
export const COMMAND = join(ROOT, 'dist/headlock.cjs');

const scratchRoot = mkdtempSync(join(tmpdir(), 'headlock-test-'));
export const removeScratch = () => rmSync(scratchRoot, { recursive: true, force: true });

/** A new empty folder. */
export const scratchFolder = () => mkdtempSync(join(scratchRoot, 'scratch-'));

export function scratchFile(name, content) {
  const path = join(scratchFolder(), name);
  writeFileSync(path, content);
  return path;
}

/** No token, proxy or state of the person who runs the tests reaches the product. */
export const cleanEnvironment = (env = {}) => ({ PATH: process.env.PATH, HOME: scratchFolder(), ...env });

/** Runs the built command. `json` parses its output. */
export async function headlock(args, { env = {}, ...options } = {}) {
  const { exitCode, stdout, stderr } = await execa(process.execPath, [COMMAND, ...args], {
    cwd: scratchFolder(),
    env: cleanEnvironment(env),
    extendEnv: false,
    reject: false,
    ...options,
  });
  return { exitCode, stdout, stderr, json: () => JSON.parse(stdout) };
}
