// The one way to wait and try again.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Instant } from '../core/time.ts';

/** Scales every planned pause. Only tests change it. */
export const pace = { factor: 1 };

export interface RetryOptions<T> {
  /** Milliseconds before each further attempt. Once they run out, the last attempt stands. */
  readonly pauses: Iterable<number>;
  /** Whether a value is final. Default: any is. */
  readonly until?: (value: T) => boolean;
  /** Whether an error is worth another attempt. Default: none is. */
  readonly retryOn?: (error: unknown) => boolean;
  /** A time that the pause must reach, such as the end of a rate limit. */
  readonly notBefore?: (last: PromiseSettledResult<T>) => Instant | undefined;
  readonly onPause?: (last: PromiseSettledResult<T>) => void;
  /** No pause goes past this time from the start. */
  readonly timeoutMs?: number;
  readonly signal?: AbortSignal;
}

/** Gives the last attempt's value, or throws its error. */
export async function retry<T>(attempt: () => Promise<T>, plan: RetryOptions<T>): Promise<T> {
  const { pauses, until = () => true, retryOn = () => false, notBefore, onPause, timeoutMs = Infinity, signal } = plan;
  const deadline = Date.now() + timeoutMs;
  let [last] = await Promise.allSettled([attempt()]);
  for (const pause of pauses) {
    const isFinal = last.status === 'fulfilled' ? until(last.value) : !retryOn(last.reason);
    if (isFinal || Date.now() >= deadline) break;
    onPause?.(last);
    const limit = notBefore?.(last);
    const resumeAt = Math.max(Date.now() + pause * pace.factor, limit ? Date.parse(limit) : 0);
    await sleep(Math.max(Math.min(resumeAt, deadline) - Date.now(), 0), undefined, { signal });
    [last] = await Promise.allSettled([attempt()]);
  }
  if (last.status === 'rejected') throw last.reason;
  return last.value;
}

/** Pauses without end, each half as long again as the one before, up to `longestMs`. */
export function* backOff(firstMs: number, longestMs: number): Generator<number> {
  for (let pause = firstMs; ; pause = Math.min(pause * 1.5, longestMs)) yield pause;
}
