import { createHash } from 'node:crypto';
import {
  closeSync,
  constants,
  fstatSync,
  lstatSync,
  mkdirSync,
  openSync,
  readdirSync,
  readSync,
  type Stats,
  writeSync,
} from 'node:fs';
import type { Budget } from '../../../system/limits.ts';
import { refusal } from './refusals.ts';
import { holdsPrivateKey, isKeyFileName, KEY_OVERLAP_BYTES } from './secrets.ts';

const CHUNK_BYTES = 1024 * 1024;
const READ_FLAGS = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;
const SQLITE_HEADER = 'SQLite format 3\0';
/** A second write this soon after the last may leave a file's times as they were. */
const CLOCK_GRAIN_MS = 50;
const NEVER_SIGNALLED = new Int32Array(new SharedArrayBuffer(4));

export interface TreeFile {
  /** From the root of the tree, with `/` between folders. */
  readonly path: string;
  readonly sha256: string;
  readonly isExecutable: boolean;
  readonly isDatabase: boolean;
}

interface Seen {
  readonly path: string;
  readonly stamp: readonly number[];
  /** Kept where the stamp alone could miss a write. */
  readonly sha256?: string | undefined;
}

/** Counts what `readTree` would read, and opens no file. */
export function countFolder(folder: string, budget: Budget, depth = 1): void {
  const entries = readdirSync(folder, { withFileTypes: true }).filter(({ name }) => !isGitFolder(name));
  entries.forEach(() => budget.addEntry(depth));
  for (const entry of entries) {
    const path = `${folder}/${entry.name}`;
    if (entry.isDirectory()) countFolder(path, budget, depth + 1);
    else budget.addBytes(lstatSync(path, { throwIfNoEntry: false })?.size ?? 0);
  }
}

/**
 * Hashes and screens every file under `source`, in a fixed order, and copies it to `target` if there is one. The calls
 * are synchronous because that is several times as fast on small files.
 */
export function readTree(source: string, target: string | null, budget: Budget): TreeFile[] {
  const buffer = Buffer.allocUnsafe(KEY_OVERLAP_BYTES + CHUNK_BYTES);
  const files: TreeFile[] = [];
  const seen: Seen[] = [];

  const visitFile = (path: string): void => {
    const openedAt = Date.now();
    const to = target && `${target}/${path}`;
    const { stats, sha256, isExecutable, isDatabase } = readFile(`${source}/${path}`, to, buffer, budget);
    files.push({ path, sha256, isExecutable, isDatabase });
    const isFresh = openedAt - stats.ctimeMs < CLOCK_GRAIN_MS;
    seen.push({ path, stamp: stampOf(stats), sha256: isFresh ? sha256 : undefined });
  };
  const visitFolder = (prefix: string, depth: number): void => {
    const path = prefix.slice(0, -1);
    const stats = lstatSync(`${source}/${path}`);
    if (!stats.isDirectory()) throw refusal('changed-while-copied');
    seen.push({ path, stamp: stampOf(stats) });
    const entries = readdirSync(`${source}/${path}`, { withFileTypes: true });
    for (const entry of entries.sort((a, b) => (a.name < b.name ? -1 : 1))) {
      if (entry.isSymbolicLink()) throw refusal('symlink');
      if (isGitFolder(entry.name)) continue;
      budget.addEntry(depth);
      if (entry.isDirectory()) {
        if (target) mkdirSync(`${target}/${prefix}${entry.name}`);
        visitFolder(`${prefix}${entry.name}/`, depth + 1);
      } else if (!entry.isFile()) throw refusal('special-file');
      else if (isKeyFileName(entry.name)) throw refusal('private-key');
      else visitFile(prefix + entry.name);
    }
  };
  const isAsSeen = ({ path, stamp, sha256 }: Seen): boolean => {
    const stats = lstatSync(`${source}/${path}`, { throwIfNoEntry: false });
    if (!stats || stampOf(stats).some((part, index) => part !== stamp[index])) return false;
    return !sha256 || readFile(`${source}/${path}`, null, buffer, null).sha256 === sha256;
  };

  visitFolder('', 1);
  // What was written a moment ago may be one step of many. The pause lets the next one show.
  if (target && seen.some(({ sha256 }) => sha256)) Atomics.wait(NEVER_SIGNALLED, 0, 0, CLOCK_GRAIN_MS);
  // If nothing has changed since it was read, the copy is the source as it was at one moment.
  if (target && !seen.every(isAsSeen)) throw refusal('changed-while-copied');
  return files;
}

function isGitFolder(name: string): boolean {
  return name.toLowerCase() === '.git';
}

function stampOf({ ino, size, mtimeMs, ctimeMs }: Stats): number[] {
  return [ino, size, mtimeMs, ctimeMs];
}

function readFile(
  from: string,
  to: string | null,
  buffer: Buffer,
  budget: Budget | null,
): Omit<TreeFile, 'path'> & { stats: Stats } {
  const input = openSync(from, READ_FLAGS);
  let output: number | undefined;
  try {
    const stats = fstatSync(input);
    if (!stats.isFile()) throw refusal('special-file');
    budget?.addBytes(stats.size);
    const isExecutable = (stats.mode & 0o100) !== 0;
    if (to) output = openSync(to, 'wx', isExecutable ? 0o700 : 0o600);

    const hash = createHash('sha256');
    let isDatabase = false;
    for (let done = 0, kept = 0; done < stats.size; ) {
      const count = readSync(input, buffer, kept, Math.min(CHUNK_BYTES, stats.size - done), done);
      if (count === 0) throw refusal('changed-while-copied');
      const end = kept + count;
      if (holdsPrivateKey(buffer.subarray(0, end))) throw refusal('private-key');
      if (done === 0) isDatabase = buffer.toString('latin1', 0, Math.min(count, 16)) === SQLITE_HEADER;
      hash.update(buffer.subarray(kept, end));
      if (output !== undefined) for (let at = kept; at < end; ) at += writeSync(output, buffer, at, end - at);
      done += count;
      if (done < stats.size) kept = buffer.copy(buffer, 0, Math.max(end - KEY_OVERLAP_BYTES, 0), end);
      budget?.remainingMs();
    }
    return { sha256: hash.digest('hex'), isExecutable, isDatabase, stats };
  } finally {
    closeSync(input);
    if (output !== undefined) closeSync(output);
  }
}
