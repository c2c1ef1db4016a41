import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { isAbsolute, join, relative, sep } from 'node:path';
import { onExit } from 'signal-exit';
import { DEFAULT_LIMITS, type Limits } from './limits.ts';

export const SYSTEM_PATH = '/usr/local/bin:/usr/bin:/bin';

/** A folder that only this user can enter, and the limits on all that is copied to it or run in it. */
export interface Workspace {
  readonly root: string;
  readonly limits: Limits;
  /** Makes a new empty folder. */
  readonly folder: (purpose: string) => string;
}

/** The workspace is removed when the work ends, fails or is interrupted. */
export async function withWorkspace<T>(
  limits: Partial<Limits>,
  work: (workspace: Workspace) => Promise<T>,
): Promise<T> {
  const root = mkdtempSync(join(realpathSync(tmpdir()), 'headlock-'));
  const release = onExit(() => discard(root), { alwaysLast: true });
  try {
    const folder = (purpose: string): string => mkdtempSync(join(root, `${purpose}-`));
    return await work({ root, limits: { ...DEFAULT_LIMITS, ...limits }, folder });
  } finally {
    await discardSnapshots(root);
    discard(root);
    release();
  }
}

/** Removing a copy takes as long as making it, so the copies go side by side. What is left is for `discard`. */
async function discardSnapshots(root: string): Promise<void> {
  const copies = (await readdir(root).catch(() => [])).filter((name) => /^(snapshot|checkout)-/.test(name));
  const options = { cwd: root, stdio: 'ignore', env: { PATH: SYSTEM_PATH } } as const;
  await Promise.allSettled(copies.map((name) => once(spawn('rm', ['-rf', name], options), 'close')));
}

/** Removes a folder of the workspace, even one that a program has made read-only. */
export function discard(folder: string): void {
  const succeeds = (program: string, ...args: string[]): boolean =>
    spawnSync(program, [...args, folder], { stdio: 'ignore', env: { PATH: SYSTEM_PATH } }).status === 0;
  // On thousands of files, rm is several times as fast as rmSync.
  if (succeeds('rm', '-rf')) return;
  succeeds('chmod', '-R', 'u+rwx');
  rmSync(folder, { recursive: true, force: true });
}

/** Both paths must be real: absolute, with no link in them. */
export function isWithin(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way.split(sep)[0] !== '..' && !isAbsolute(way);
}
