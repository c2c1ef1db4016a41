// Waiting out a rate limit.
import { HeadlockError } from '../core/errors.ts';
import type { Unobserved } from '../core/evidence/part.ts';
import { type Instant, latest } from '../core/time.ts';
import { ForgeError, limitEndOf } from '../forges/http/error.ts';
import { retry } from '../system/retry.ts';

/** GitHub's limit is by the hour. */
export const DEFAULT_PAUSE_MS = 65 * 60_000;
/** A limit can outlive its stated end by some seconds. */
const LEAST_PAUSES_MS = [0, 5000, 10_000, 15_000, 20_000];

export const RESUME = 'What was read is kept. Run the audit again later, to continue.';

export interface RateLimitWait {
  /** The longest pause for a rate limit. */
  readonly timeoutMs?: number;
  readonly onPause?: (until: Instant) => void;
  readonly signal?: AbortSignal;
}

/** The rate limit lasts longer than the caller will wait. */
export class RateLimitTooLong extends HeadlockError {}

/** Runs the work again, after the limit's end, whenever a rate limit stops it. */
export async function waitingOutRateLimits<T>(work: () => Promise<T>, rateLimitWait: RateLimitWait): Promise<T> {
  const { timeoutMs = DEFAULT_PAUSE_MS, onPause, signal } = rateLimitWait;
  const attempt = async (): Promise<T> => {
    signal?.throwIfAborted();
    return work();
  };
  try {
    return await retry(attempt, {
      pauses: LEAST_PAUSES_MS,
      retryOn: (error) => isRateLimit(error) && Date.parse(error.retryAt) - Date.now() <= timeoutMs,
      notBefore: limitEndOf,
      onPause: (last) => {
        const until = limitEndOf(last);
        if (until) onPause?.(until);
      },
      signal,
    });
  } catch (error) {
    throw isRateLimit(error) ? new RateLimitTooLong(error.message, RESUME) : error;
  }
}

function isRateLimit(error: unknown): error is ForgeError & { retryAt: Instant } {
  return error instanceof ForgeError && error.retryAt !== undefined;
}

/** Every unobserved part in a value, however deep. */
export function gapsIn(value: unknown): Unobserved[] {
  if (typeof value !== 'object' || value === null) return [];
  return 'observed' in value && value.observed === false ? [value as Unobserved] : Object.values(value).flatMap(gapsIn);
}

/** A rate limit is worth waiting for. Other retryable gaps may never close once a pull request is merged. */
export function expectUnlimited(gaps: readonly Unobserved[]): void {
  const retryAt = latest(gaps.map((gap) => (gap.kind === 'rate-limited' ? gap.retryAt : null)));
  if (retryAt) throw new ForgeError(`The rate limit is reached, until ${retryAt}.`, 'Try again then.', { retryAt });
}
