import { createHash } from 'node:crypto';
import { chmodSync, copyFileSync, createReadStream, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { HeadlockError, messageOf } from '../../../core/errors.ts';
import { MEGABYTE } from '../../../system/files.ts';
import type { Workspace } from '../../../system/workspace.ts';

/** A private copy of a file that the caller named. */
export interface PinnedFile {
  readonly path: string;
  readonly sha256: string;
}

interface FileToPin {
  /** What messages call it, such as "verifier". */
  readonly role: string;
  readonly path: string;
  /** The digest that the copy must have. Without one, the copy is only hashed. */
  readonly sha256?: string | undefined;
  readonly maxMegabytes: number;
}

/** Copies first and hashes the copy, so that what is used later is what was hashed. */
export async function pinFile(workspace: Workspace, file: FileToPin): Promise<PinnedFile> {
  const path = join(workspace.folder('pinned'), basename(file.path));
  try {
    const stats = statSync(file.path);
    if (!stats.isFile()) throw new Error('it is not a regular file');
    if (stats.size > file.maxMegabytes * MEGABYTE) throw new Error(`it is over the limit of ${file.maxMegabytes} MB`);
    copyFileSync(file.path, path);
  } catch (error) {
    throw new HeadlockError(`Cannot read the ${file.role} ${file.path}: ${messageOf(error)}.`, 'Check the path.');
  }
  chmodSync(path, 0o500);
  const sha256 = await digestOfFile(path);
  if (file.sha256 !== undefined && file.sha256 !== sha256)
    throw new HeadlockError(
      `The ${file.role} does not match its pin: ${file.path} has SHA-256 ${sha256}, not ${file.sha256}.`,
      'Nothing was run. Restore the file, or review the new one and pin that.',
    );
  return { path, sha256 };
}

export async function isUnchanged({ path, sha256 }: PinnedFile): Promise<boolean> {
  return (await digestOfFile(path).catch(() => null)) === sha256;
}

async function digestOfFile(path: string): Promise<string> {
  const hash = createHash('sha256');
  for await (const chunk of createReadStream(path, { highWaterMark: MEGABYTE })) hash.update(chunk as Buffer);
  return hash.digest('hex');
}
