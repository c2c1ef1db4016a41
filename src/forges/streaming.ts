// Files that are too large to hold: what every forge's `streamFile` shares.
import type { HttpClient, Request } from './http/client.ts';
import { ForgeError, unusableAnswer } from './http/error.ts';

/** The most that GitHub serves. One limit, so that a file reads the same on every forge. */
const MAX_FILE_MEGABYTES = 100;

/** Takes a file's bytes. It is called afresh for each attempt, and must read to the end. */
export type Consumer<T> = (chunks: AsyncIterable<Uint8Array>) => Promise<T>;

/** A file as its commit's tree lists it. */
export interface ListedFile {
  readonly mode: number;
  readonly size: number;
}

/** The tree's size proves the stream whole, even where a proxy has cut it and ended it cleanly. */
export async function streamListed<T>(
  http: HttpClient,
  file: ListedFile | null,
  [path, request]: readonly [string, Request],
  consume: Consumer<T>,
): Promise<T> {
  if (!file) throw new ForgeError('The default branch has no such file.', 'Commit it there.');
  // What a link points to would not count as a file that controls the gate, so it could be changed unattended.
  if ((file.mode & 0o170000) !== 0o100000) throw new ForgeError('it is not a plain file.', 'Name the file itself.');
  if (file.size > MAX_FILE_MEGABYTES * 2 ** 20)
    throw new ForgeError(`it is over the limit of ${MAX_FILE_MEGABYTES} MB.`, 'Remove the oldest rows.');
  return http.stream(path, request, (chunks) => consume(exactly(file.size, chunks)));
}

async function* exactly(size: number, chunks: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  let received = 0;
  for await (const chunk of chunks) {
    received += chunk.length;
    if (received > size) break;
    yield chunk;
  }
  if (received !== size) throw unusableAnswer(`The forge sent ${received} bytes of a file that has ${size}`);
}
