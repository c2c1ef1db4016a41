import { HeadlockError } from '../errors.ts';

/** A byte-order mark stays, so that the text hashes as its bytes do. */
const STRICT = { fatal: true, ignoreBOM: true };

export class NotUtf8 extends HeadlockError {
  constructor(name: string) {
    super(`${name} is not UTF-8 text: it may be UTF-16, another encoding or binary.`, 'Save it as UTF-8.');
  }
}

/** Throws NotUtf8. `more` is for a piece of a stream, whose last character may end in the next piece. */
function textDecoder(name: string): (bytes?: Uint8Array, more?: boolean) => string {
  const decoder = new TextDecoder('utf-8', STRICT);
  return (bytes, more = false) => {
    try {
      return decoder.decode(bytes, { stream: more });
    } catch {
      throw new NotUtf8(name);
    }
  };
}

export function decodeText(bytes: Uint8Array, name: string): string {
  return textDecoder(name)(bytes);
}

export async function* decodeStream(chunks: AsyncIterable<Uint8Array>, name: string): AsyncGenerator<string> {
  const decode = textDecoder(name);
  for await (const chunk of chunks) yield decode(chunk, true);
  yield decode();
}

/** One spelling for texts that look the same: an accent can be a character of its own, and a space a no-break one. */
export function asItLooks(text: string): string {
  return text.normalize().replace(/\p{Zs}/gu, ' ');
}
