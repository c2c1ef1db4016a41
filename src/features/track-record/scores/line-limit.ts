import { HeadlockError } from '../../../core/errors.ts';

const MAX_LINES = 5_000_000;
/** A file of 100 MB, the most that is read, has too many lines only if they are shorter than this on average. */
const SHORT_LINE_BYTES = 21;
const [LF, CR] = [0x0a, 0x0d];

/** Counting lines is far quicker than reading rows, so a file of short lines is counted before any is passed on. */
export async function* withinLineLimit(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  const held: Uint8Array[] = [];
  let [bytes, feeds, returns] = [0, 0, 0];
  for await (const chunk of chunks) {
    bytes += chunk.length;
    feeds += countIn(chunk, LF);
    returns += countIn(chunk, CR);
    const last = chunk.at(-1) ?? LF;
    const lines = Math.max(feeds, returns) + Number(last !== LF && last !== CR);
    if (lines > MAX_LINES)
      throw new HeadlockError(`it has over ${MAX_LINES.toLocaleString('en')} lines.`, 'Remove the oldest rows.');
    held.push(chunk);
    if (bytes >= lines * SHORT_LINE_BYTES) yield* held.splice(0);
  }
  yield* held;
}

function countIn(chunk: Uint8Array, byte: number): number {
  let count = 0;
  for (let at = chunk.indexOf(byte); at >= 0; at = chunk.indexOf(byte, at + 1)) count++;
  return count;
}
