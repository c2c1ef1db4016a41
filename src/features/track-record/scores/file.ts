import { createHash } from 'node:crypto';
import { readJsonLines } from './json-lines.ts';
import { withinLineLimit } from './line-limit.ts';
import type { RowSink } from './row.ts';

/** Copies of a larger piece outlive the young generation, and pile up until a full collection. */
const PIECE_BYTES = 8 * 1024;

/** Gives each row of a scores file to `sink` as it arrives, and then the file's SHA-256. The name tells the format. */
export async function readScoresFile(name: string, chunks: AsyncIterable<Uint8Array>, sink: RowSink): Promise<string> {
  const read = /\.[ct]sv$/i.test(name) ? (await import('./csv.ts')).readCsv : readJsonLines;
  const digest = createHash('sha256');
  async function* texts(): AsyncGenerator<string> {
    const decoder = new TextDecoder();
    for await (const chunk of withinLineLimit(chunks)) {
      digest.update(chunk);
      for (let start = 0; start < chunk.length; start += PIECE_BYTES)
        yield decoder.decode(chunk.subarray(start, start + PIECE_BYTES), { stream: true });
    }
    yield decoder.decode();
  }
  await read(texts(), sink);
  return digest.digest('hex');
}
