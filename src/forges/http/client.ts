import type * as z from 'zod';
import { formatKeyPath } from '../../core/document/problems.ts';
import { HeadlockError, messageOf } from '../../core/errors.ts';
import { truncated } from '../../core/text/phrases.ts';
import { type Instant, instantOf } from '../../core/time.ts';
import { retry } from '../../system/retry.ts';
import { noteBudget, pauseWithdrawals, pauseWrites, type Spender, writesResumeAt } from './budget.ts';
import { clocksAt, noteDate } from './clock.ts';
import { ForgeError, limitEndOf, unusableAnswer } from './error.ts';
import { type HttpResponse, type Exchange, openTransport, TimedOut, type Transport } from './transport.ts';

const RETRY_DELAYS_MS = [200, 800];
/** A rate limit that ends later than this is reported with its time, not waited for. */
const LONGEST_PAUSE_MS = 3000;
const DEFAULT_PAUSE_MS = 60_000;
const MAX_REDIRECTS = 3;
/** GitHub answers a query that it has ended with either gateway error. */
const TIMEOUT_STATUSES = [408, 502, 504];
export const DEFAULT_TIMEOUT_MS = 15_000;

export interface ClientSettings {
  /** Paths are appended to this. No request leaves its origin. */
  readonly baseUrl: string;
  readonly headers: Readonly<Record<string, string>>;
  /** The secret inside `headers`, and where the user set it. */
  readonly credential: Spender & { readonly source: string };
  readonly timeoutMs?: number;
  /** Runs each read, and may run it again once a rate limit has ended. */
  readonly waitOutLimits?: <T>(read: () => Promise<T>) => Promise<T>;
}

export interface Request {
  readonly method?: string;
  readonly body?: unknown;
  readonly headers?: Readonly<Record<string, string>>;
  readonly consume?: Exchange['consume'];
  /** The caller has a smaller request to try, so one that was too heavy is not sent again. */
  readonly canHalve?: boolean;
}

/** The one HTTP client. Reads are retried; a write is sent once, whatever comes back. */
export class HttpClient {
  readonly host: string;
  readonly #settings: ClientSettings;
  readonly #origin: URL;
  #transport: Promise<Transport> | undefined;

  constructor(settings: ClientSettings) {
    this.#settings = settings;
    this.#origin = new URL(settings.baseUrl);
    this.host = this.#origin.host;
  }

  async get<T>(path: string, schema: z.ZodType<T>): Promise<T> {
    return this.read(path, {}, (answer) => parseJson(answer, schema));
  }

  /** `interpret` runs inside the retry, so that a body that is cut or garbled is asked for again. */
  async read<T>(path: string, request: Request, interpret: (answer: HttpResponse) => T): Promise<T> {
    const read = (): Promise<T> =>
      retry(async () => interpret(await this.#send(path, request, MAX_REDIRECTS)), {
        pauses: RETRY_DELAYS_MS,
        retryOn: (error) => isBrief(error, request),
        notBefore: limitEndOf,
      });
    return this.#settings.waitOutLimits?.(read) ?? read();
  }

  /** A read whose body goes to `consume` as it arrives. A retry calls it afresh. */
  async stream<T>(
    path: string,
    request: Request,
    consume: (chunks: AsyncIterable<Uint8Array>) => Promise<T>,
  ): Promise<T> {
    let result: T;
    const keep = async (chunks: AsyncIterable<Uint8Array>): Promise<void> => {
      result = await consume(chunks);
    };
    return this.read(path, { ...request, consume: keep }, () => result);
  }

  /** A write that `withdraws` a green status is tried even during a secondary limit, if only reads have met it. */
  async write(
    method: string,
    path: string,
    body?: unknown,
    options: { withdraws?: boolean } = {},
  ): Promise<HttpResponse> {
    const [{ href }, { credential }] = [this.#origin, this.#settings];
    const resumeAt = writesResumeAt(href, credential, options);
    if (resumeAt > Date.now()) throw limitReached(this.host, 429, instantOf(resumeAt));
    return this.#send(path, { method, body }, 0).catch((error: unknown) => {
      if (error instanceof ForgeError && error.retryAt) pauseWithdrawals(href, credential);
      throw error;
    });
  }

  /** The error for an answer that reports a rate limit. A secondary limit also stops this credential's writes. */
  rateLimited(answer: HttpResponse): ForgeError {
    const { href } = this.#origin;
    const retryAt = limitEnd(answer, clocksAt(href).leadMs);
    // An allowance that is used up leaves the others: a status can be withdrawn with no GraphQL point left.
    const isSecondary = (answer.headers['x-ratelimit-remaining'] ?? answer.headers['ratelimit-remaining']) !== '0';
    if (isSecondary) pauseWrites(href, this.#settings.credential, retryAt);
    return limitReached(this.host, answer.status, retryAt);
  }

  /** Text from the forge, fit for a message: it may echo the request. */
  quote(text: string): string {
    const { token } = this.#settings.credential;
    return truncated(token ? text.replaceAll(token, '[token]') : text, 300);
  }

  async #send(path: string, request: Request, redirectsLeft: number): Promise<HttpResponse> {
    const url = new URL(/^https?:/.test(path) ? path : this.#settings.baseUrl + path);
    if (url.origin !== this.#origin.origin) {
      throw new ForgeError(
        `${this.host} points to ${url.origin}, which the token is not for.`,
        "Use the forge's own URL and host.",
      );
    }
    const sentAt = Date.now();
    const answer = await this.#exchange(url, request);
    noteDate(url.href, answer.headers.date, sentAt);
    noteBudget(url.href, this.#settings.credential, answer);
    const { location } = answer.headers;
    if ([301, 302, 307, 308].includes(answer.status) && location && redirectsLeft > 0) {
      return this.#send(new URL(location, url).href, request, redirectsLeft - 1);
    }
    if (answer.status < 200 || answer.status > 299) throw this.#refusal(url, answer);
    return answer;
  }

  async #exchange(url: URL, { method = 'GET', body, headers, consume }: Request): Promise<HttpResponse> {
    const json = body === undefined ? undefined : JSON.stringify(body);
    try {
      const transport = await (this.#transport ??= openTransport(this.#origin));
      return await transport(url, {
        method,
        body: json,
        consume,
        headers: {
          'user-agent': 'headlock',
          ...(json && { 'content-type': 'application/json' }),
          ...this.#settings.headers,
          ...headers,
        },
        timeoutMs: this.#settings.timeoutMs ?? DEFAULT_TIMEOUT_MS,
      });
    } catch (error) {
      if (error instanceof HeadlockError) throw error;
      const cause = messageOf(error instanceof AggregateError ? error.errors[0] : error);
      const failure = new ForgeError(
        `No answer from ${this.host}: ${this.quote(cause)}.`,
        'Check the host, the network and any proxy, then try again.',
        { transient: true, tooHeavy: error instanceof TimedOut },
      );
      throw Object.assign(failure, { cause: error });
    }
  }

  #refusal(url: URL, answer: HttpResponse): ForgeError {
    const { status, text } = answer;
    const { source } = this.#settings.credential;
    const said = this.quote(/"(?:message|error)":\s*"((?:[^"\\]|\\.){1,600})/.exec(text)?.[1] ?? '').replace(/\.$/, '');
    const detail = `HTTP ${status}${said && `, ${said}`}`;
    const isLimit =
      status === 429 ||
      (status === 403 &&
        (answer.headers['x-ratelimit-remaining'] === '0' ||
          'retry-after' in answer.headers ||
          /rate limit/i.test(said)));
    if (isLimit) return this.rateLimited(answer);
    if (status === 401)
      return new ForgeError(
        `${this.host} refused the token in ${source} (${detail}).`,
        `Set ${source} to a valid token for ${this.host}.`,
        { status },
      );
    const transient = status >= 500 || status === 408;
    const next = transient ? 'Try again later.' : `Check the URL, and that the token in ${source} has access.`;
    return new ForgeError(`${this.host} answered ${url.pathname} with ${detail}.`, next, {
      status,
      said,
      transient,
      tooHeavy: TIMEOUT_STATUSES.includes(status),
    });
  }
}

function limitReached(host: string, status: number, retryAt: Instant): ForgeError {
  return new ForgeError(`The rate limit of ${host} is reached, until ${retryAt}.`, 'Try again then.', {
    status,
    retryAt,
  });
}

function limitEnd({ headers }: HttpResponse, forgeLeadMs: number): Instant {
  const now = Date.now();
  const retryAfter = String(headers['retry-after']);
  const reset = headers['x-ratelimit-remaining'] === '0' ? headers['x-ratelimit-reset'] : headers['ratelimit-reset'];
  // A stated time is by the forge's clock.
  const forgeNow = now + forgeLeadMs;
  const waitMs = [
    Number.parseInt(retryAfter, 10) * 1000,
    Date.parse(retryAfter) - forgeNow,
    Number(reset) * 1000 - forgeNow,
  ].find(Number.isFinite);
  return instantOf(now + Math.min(Math.max(waitMs ?? DEFAULT_PAUSE_MS, 0), 86_400_000));
}

/** Whether the failure may be over in a moment. A time-out has waited long enough already. */
function isBrief(error: unknown, { canHalve }: Request): boolean {
  if (!(error instanceof ForgeError) || error.cause instanceof TimedOut || (error.tooHeavy && canHalve)) return false;
  return error.retryAt ? Date.parse(error.retryAt) - Date.now() <= LONGEST_PAUSE_MS : error.transient;
}

export function parseJson<T>({ text }: HttpResponse, schema: z.ZodType<T>): T {
  let data: unknown;
  try {
    data = JSON.parse(text);
  } catch {
    throw unusableAnswer("The server's answer is cut short, or is not JSON");
  }
  return expectShape(schema, data);
}

export function expectShape<T>(schema: z.ZodType<T>, data: unknown): T {
  const parsed = schema.safeParse(data, { jitless: true });
  if (parsed.success) return parsed.data;
  throw unusableAnswer(
    `The server's answer is missing or malformed at ${formatKeyPath(parsed.error.issues[0]?.path ?? []) || 'its root'}`,
  );
}

/** A path or branch name inside a URL. Its slashes stay. */
export function encodePath(path: string): string {
  return path.split('/').map(encodeURIComponent).join('/');
}
