import { chmodSync, mkdtempSync, readdirSync, realpathSync, rmSync } from 'node:fs';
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
    discard(root);
    release();
  }
}

/** Removes a folder of the workspace, even one that a program has made read-only. */
export function discard(folder: string): void {
  try {
    rmSync(folder, { recursive: true, force: true });
  } catch {
    makeWritable(folder);
    rmSync(folder, { recursive: true, force: true });
  }
}

function makeWritable(folder: string): void {
  chmodSync(folder, 0o700);
  for (const entry of readdirSync(folder, { withFileTypes: true }))
    if (entry.isDirectory()) makeWritable(join(folder, entry.name));
}

/** Both paths must be real: absolute, with no link in them. */
export function isWithin(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way.split(sep)[0] !== '..' && !isAbsolute(way);
}
