// The files that a user names.
import { randomUUID } from 'node:crypto';
import { constants, createReadStream, fstatSync, type Stats } from 'node:fs';
import { access, lstat, open, readFile, realpath, rename, rm, stat, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { HeadlockError, messageOf } from '../core/errors.ts';
import { decodeText } from '../core/text/encoding.ts';

export const MEGABYTE = 1024 * 1024;

export async function readUserFile(path: string, maxMegabytes: number): Promise<string> {
  return decodeText(await readUserBytes(path, maxMegabytes), path);
}

export async function readUserBytes(path: string, maxMegabytes: number): Promise<Buffer> {
  try {
    const stats = await stat(path);
    refuseOver(maxMegabytes, stats.size, path);
    // A pipe or a device has no size until it is read.
    return await (stats.isFile() ? readFile(path) : readStream(createReadStream(path), maxMegabytes, path));
  } catch (error) {
    if (error instanceof HeadlockError) throw error;
    throw new HeadlockError(`Cannot read ${path}: ${messageOf(error)}.`, 'Check the path and its permissions.');
  }
}

export async function readStandardInput(maxMegabytes: number): Promise<string> {
  return decodeText(await readStream(process.stdin, maxMegabytes, 'Standard input'), 'Standard input');
}

async function readStream(stream: AsyncIterable<Buffer>, maxMegabytes: number, name: string): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of stream) {
    size += chunk.length;
    refuseOver(maxMegabytes, size, name);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

export function refuseOver(maxMegabytes: number, size: number, name: string): void {
  if (size > maxMegabytes * MEGABYTE) {
    throw new HeadlockError(`${name} is over the limit of ${maxMegabytes} MB.`, 'Check that it is the right file.');
  }
}

/** Follows links. A file is replaced whole; a pipe or a device is written to. */
export async function writeUserFile(path: string, content: string): Promise<void> {
  const cannotWrite = (error: unknown): never => {
    throw writeError(path, error);
  };
  const stats = await stat(path).catch(() => null);
  if (!stats) {
    const isLinkToNothing = (await lstat(path).catch(() => null)) !== null;
    return isLinkToNothing ? writeFile(path, content).catch(cannotWrite) : replaceFile(path, content);
  }
  // Opened again by name, a file that output is sent to would lose what it holds, or what is printed next.
  const output = [process.stdout, process.stderr].find(({ fd }) => isSameFile(fstatSync(fd), stats));
  if (output) return void output.write(content);
  if (!stats.isFile()) return writeFile(path, content).catch(cannotWrite);
  // A rename would ignore the file's own permissions.
  await access(path, constants.W_OK).catch(cannotWrite);
  return replaceFile(await realpath(path).catch(cannotWrite), content);
}

/** A reader sees the old file or the new one, never a part, even on a full disk. A link is replaced, not followed. */
export async function replaceFile(path: string, content: string | Uint8Array, newMode = 0o666): Promise<void> {
  const draft = join(dirname(path), `.headlock-${randomUUID()}.tmp`);
  try {
    const old = await lstat(path).catch(() => null);
    const file = await open(draft, 'wx', old?.isFile() ? 0o600 : newMode);
    try {
      await file.writeFile(content);
      if (old?.isFile()) {
        // Only root may change a file's owner, and some disks keep neither owners nor modes.
        await file.chown(old.uid, old.gid).catch(() => {});
        await file.chmod(old.mode).catch(() => {});
      }
      await file.sync();
    } finally {
      await file.close();
    }
    await rename(draft, path);
  } catch (error) {
    await rm(draft, { force: true }).catch(() => {});
    throw writeError(path, messageOf(error).replace(`'${draft}'`, 'a draft beside it'));
  }
}

function isSameFile(a: Stats, b: Stats): boolean {
  return a.dev === b.dev && a.ino === b.ino;
}

function writeError(path: string, error: unknown): HeadlockError {
  return new HeadlockError(
    `Cannot write ${path}: ${messageOf(error)}.`,
    'Check the folder, its permissions and the free space.',
  );
}
