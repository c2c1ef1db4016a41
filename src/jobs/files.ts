import { readFile, stat, writeFile } from 'node:fs/promises';
import { HeadlockError, messageOf } from '../core/errors.ts';

const MEGABYTE = 1024 * 1024;

/** The text of a file that the user named. A byte-order mark stays, so that the text hashes as the file does. */
export async function readUserFile(path: string, maxMegabytes: number): Promise<string> {
  const cannotRead = (error: unknown): never => {
    throw new HeadlockError(`Cannot read ${path}: ${messageOf(error)}.`, 'Check the path and its permissions.');
  };
  const { size } = await stat(path).catch(cannotRead);
  refuseOver(maxMegabytes, size, path);
  return readFile(path, 'utf8').catch(cannotRead);
}

export async function readStandardInput(maxMegabytes: number): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of process.stdin as AsyncIterable<Buffer>) {
    size += chunk.length;
    refuseOver(maxMegabytes, size, 'Standard input');
    chunks.push(chunk);
  }
  return Buffer.concat(chunks).toString();
}

function refuseOver(maxMegabytes: number, size: number, name: string): void {
  if (size > maxMegabytes * MEGABYTE) {
    throw new HeadlockError(`${name} is over the limit of ${maxMegabytes} MB.`, 'Check that it is the right file.');
  }
}

export async function writeUserFile(
  path: string,
  content: string,
  write: (path: string, content: string) => Promise<void> = writeFile,
): Promise<void> {
  await write(path, content).catch((error: unknown) => {
    throw new HeadlockError(
      `Cannot write ${path}: ${messageOf(error)}.`,
      'Check the folder, its permissions and the free space.',
    );
  });
}
