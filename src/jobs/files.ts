import { readFile, stat, writeFile } from 'node:fs/promises';
import { HeadlockError, messageOf } from '../core/errors.ts';

const MEGABYTE = 1024 * 1024;

/** The text of a file that the user named. A byte-order mark stays, so that the text hashes as the file does. */
export async function readUserFile(path: string, maxMegabytes: number): Promise<string> {
  const cannotRead = (error: unknown): never => {
    throw new HeadlockError(`Cannot read ${path}: ${messageOf(error)}.`, 'Check the path and its permissions.');
  };
  const { size } = await stat(path).catch(cannotRead);
  if (size > maxMegabytes * MEGABYTE) {
    throw new HeadlockError(`${path} is over the limit of ${maxMegabytes} MB.`, 'Check that it is the right file.');
  }
  return readFile(path, 'utf8').catch(cannotRead);
}

export async function writeUserFile(path: string, content: string): Promise<void> {
  await writeFile(path, content).catch((error: unknown) => {
    throw new HeadlockError(
      `Cannot write ${path}: ${messageOf(error)}.`,
      'Check the folder, its permissions and the free space.',
    );
  });
}
