// Waiting out a rate limit.
import { setTimeout as sleep } from 'node:timers/promises';
import { HeadlockError } from '../core/errors.ts';
import type { Unobserved } from '../core/evidence/part.ts';
import { type Instant, latest } from '../core/time.ts';
import { ForgeError } from '../forges/http/error.ts';

/** GitHub's limit is by the hour. */
export const DEFAULT_PAUSE_MS = 65 * 60_000;
const MOST_PAUSES_IN_VAIN = 5;
/** Where a limit outlives its stated end, the forge's clock is behind this one. */
const SKEW_MS = 5000;

export const RESUME = 'What was read is kept. Run the audit again later, and it goes on.';

export interface Patience {
  /** The longest pause for a rate limit. */
  readonly timeoutMs?: number;
  readonly onPause?: (until: Instant) => void;
  readonly signal?: AbortSignal;
}

/** The rate limit lasts longer than the caller will wait. */
export class OutOfPatience extends HeadlockError {}

/** Runs the work again, after the limit's end, whenever a rate limit stops it. */
export async function patiently<T>(work: () => Promise<T>, patience: Patience): Promise<T> {
  const { timeoutMs = DEFAULT_PAUSE_MS, onPause, signal } = patience;
  for (let pauses = 0; ; pauses++) {
    signal?.throwIfAborted();
    try {
      return await work();
    } catch (error) {
      if (!(error instanceof ForgeError) || !error.retryAt) throw error;
      const ms = Date.parse(error.retryAt) - Date.now();
      if (ms > timeoutMs || pauses === MOST_PAUSES_IN_VAIN) throw new OutOfPatience(error.message, RESUME);
      onPause?.(error.retryAt);
      await sleep(Math.max(ms, pauses * SKEW_MS), undefined, { signal });
    }
  }
}

/** Every unobserved part in a value, however deep. */
export function gapsIn(value: unknown): Unobserved[] {
  if (typeof value !== 'object' || value === null) return [];
  return 'observed' in value && value.observed === false ? [value as Unobserved] : Object.values(value).flatMap(gapsIn);
}

/** A gap that a rate limit left is worth the wait. Others that invite a retry may never close on a merged change. */
export function expectUnlimited(gaps: readonly Unobserved[]): void {
  const retryAt = latest(gaps.map((gap) => (gap.kind === 'rate-limited' ? gap.retryAt : null)));
  if (retryAt) throw new ForgeError(`The rate limit is reached, until ${retryAt}.`, 'Try again then.', { retryAt });
}
