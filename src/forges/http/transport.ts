// One request and its whole answer. node:http starts over 100 ms sooner than fetch on Node 20.
import type { Agent, ClientRequest, IncomingMessage, RequestOptions } from 'node:http';
import { getProxyForUrl } from 'proxy-from-env';

const MAX_ANSWER_BYTES = 64 * 1024 * 1024;
const MAX_SOCKETS = 16;
/** An idle connection is closed after this, or a process that checks many pull requests would run out of files. */
const IDLE_MS = 4000;
/** A streamed body may take this many time-outs in total, but may not be idle for a whole one. */
const STREAM_ALLOWANCE = 20;

export interface Exchange {
  readonly method: string;
  readonly headers: Readonly<Record<string, string>>;
  readonly body?: string;
  readonly timeoutMs: number;
  /** Takes the body of a successful answer as it arrives, in place of `text`. */
  readonly consume?: (chunks: AsyncIterable<Uint8Array>) => Promise<void>;
}

export interface HttpResponse {
  readonly status: number;
  readonly headers: Readonly<Record<string, string | string[] | undefined>>;
  readonly bytes: Uint8Array;
  /** For JSON and messages. A file's or a diff's text comes from `bytes`, by `decodeText`. */
  readonly text: string;
}

export type Transport = (url: URL, exchange: Exchange) => Promise<HttpResponse>;

export class TimedOut extends Error {}

/** A pool of kept-alive connections to one origin. */
export async function openTransport(origin: URL): Promise<Transport> {
  const isSecure = origin.protocol === 'https:';
  const { request, Agent } = isSecure ? await import('node:https') : await import('node:http');
  // A proxy would see a plain request's token, and plain requests only go to loopback.
  const proxy = isSecure ? getProxyForUrl(origin.href) : '';
  const pooling = { keepAlive: true, maxSockets: MAX_SOCKETS, timeout: IDLE_MS };
  const agent: Agent = proxy
    ? new (await import('https-proxy-agent')).HttpsProxyAgent(proxy, pooling)
    : new Agent(pooling);
  return (url, exchange) => {
    const { method, headers } = exchange;
    const options: RequestOptions = { method, agent, headers: { ...headers, 'accept-encoding': 'gzip' } };
    return readResponse(request(url, options), exchange);
  };
}

function readResponse(request: ClientRequest, { body, timeoutMs, consume }: Exchange): Promise<HttpResponse> {
  let timer: NodeJS.Timeout | undefined;
  return new Promise<HttpResponse>((resolve, reject) => {
    const restartTimer = (ms: number): void => {
      clearTimeout(timer);
      timer = setTimeout(() => {
        reject(new TimedOut(`no whole answer within ${ms / 1000} s`));
        request.destroy();
      }, ms);
    };
    // Waiting for a free connection, or for a proxy, has its own and longer allowance.
    restartTimer(4 * timeoutMs);
    request.on('socket', () => restartTimer(timeoutMs));
    request.on('error', reject);
    request.on('response', (response) => {
      const { statusCode: status = 0, headers } = response;
      if (!consume || status < 200 || status > 299) return void readAnswer(response).then(resolve, reject);
      const deadline = Date.now() + STREAM_ALLOWANCE * timeoutMs;
      consume(chunksOf(response, () => Date.now() < deadline && timer?.refresh()))
        .then(() => resolve({ status, headers, bytes: new Uint8Array(), text: '' }), reject)
        .finally(() => response.destroy());
    });
    request.end(body);
  }).finally(() => clearTimeout(timer));
}

async function* chunksOf(response: IncomingMessage, onProgress: () => void): AsyncGenerator<Uint8Array> {
  const isZipped = response.headers['content-encoding'] === 'gzip';
  // A failure of either stream reaches the loop below.
  const body = isZipped
    ? (await import('node:stream')).pipeline(response, (await import('node:zlib')).createGunzip(), () => {})
    : response;
  for await (const chunk of body as AsyncIterable<Buffer>) {
    onProgress();
    yield chunk;
  }
}

async function readAnswer(response: IncomingMessage): Promise<HttpResponse> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of response as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size > MAX_ANSWER_BYTES) throw new Error(`the answer is over ${MAX_ANSWER_BYTES / 2 ** 20} MB`);
    chunks.push(chunk);
  }
  const received = Buffer.concat(chunks);
  const isZipped = response.headers['content-encoding'] === 'gzip' && size > 0;
  const bytes = isZipped
    ? (await import('node:zlib')).gunzipSync(received, { maxOutputLength: MAX_ANSWER_BYTES })
    : received;
  return { status: response.statusCode ?? 0, headers: response.headers, bytes, text: bytes.toString() };
}
