import { createHash } from 'node:crypto';
import { decodeStream } from '../../../core/text/encoding.ts';
import { readJsonLines } from './json-lines.ts';
import { withinLineLimit } from './line-limit.ts';
import type { RowSink } from './row.ts';

/** Gives each row of a scores file to `sink` as it arrives, and then the file's SHA-256. The name tells the format. */
export async function readScoresFile(name: string, chunks: AsyncIterable<Uint8Array>, sink: RowSink): Promise<string> {
  const read = /\.[ct]sv$/i.test(name) ? (await import('./csv.ts')).readCsv : readJsonLines;
  const digest = createHash('sha256');
  async function* hashed(): AsyncGenerator<Uint8Array> {
    for await (const chunk of withinLineLimit(chunks)) {
      digest.update(chunk);
      yield chunk;
    }
  }
  await read(decodeStream(hashed(), 'it'), sink);
  return digest.digest('hex');
}
