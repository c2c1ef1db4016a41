import type { IncomingMessage } from 'node:http';

export const MAX_BODY_MEGABYTES = 5;
/** A body must be read whole before its signature can be checked, so anyone can make the server hold one. */
const MAX_HELD_BYTES = 48 * 2 ** 20;

export type BodyReader = (request: IncomingMessage) => Promise<Buffer | 'too-large' | 'busy' | 'cut-short'>;

/** Reads bodies within a limit for each, and one for all that are arriving. */
export function bodyReader(): BodyReader {
  const most = MAX_BODY_MEGABYTES * 2 ** 20;
  let held = 0;
  return async (request) => {
    if (Number(request.headers['content-length']) > most) return 'too-large';
    const chunks: Buffer[] = [];
    let size = 0;
    try {
      for await (const chunk of request.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>) {
        size += chunk.length;
        held += chunk.length;
        if (size > most) return 'too-large';
        if (held > MAX_HELD_BYTES) return 'busy';
        chunks.push(chunk);
      }
      return Buffer.concat(chunks);
    } catch {
      return 'cut-short';
    } finally {
      held -= size;
    }
  };
}
