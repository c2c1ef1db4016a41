import type { Ruling } from '../../core/decide.ts';
import { ForgeError, limitEndOf } from '../../forges/http/error.ts';
import { backOff, retry } from '../../system/retry.ts';

const FIRST_PAUSE_MS = 1000;
const LONGEST_PAUSE_MS = 30_000;

export const DEFAULT_WAIT_MS = 30 * 60_000;

export interface WaitOptions<D> {
  readonly timeoutMs: number;
  readonly onWait?: (decision: D) => void;
  readonly signal?: AbortSignal;
}

/** Judges again, ever less often, until the verdict settles or time runs out. Gives the last judgement. */
export function untilSettled<T extends { readonly decision: Ruling }>(
  judge: () => Promise<T>,
  { timeoutMs, onWait, signal }: WaitOptions<T['decision']>,
): Promise<T> {
  let before: Ruling | undefined;
  let hasAnswered = false;
  return retry(judge, {
    pauses: backOff(FIRST_PAUSE_MS, LONGEST_PAUSE_MS),
    until: ({ decision }) => isSettled(decision, before),
    // At the first read, a forge that does not answer is more likely a wrong host than a temporary fault.
    retryOn: (error) =>
      error instanceof ForgeError && (error.retryAt !== undefined || (error.transient && hasAnswered)),
    notBefore: (last) =>
      last.status === 'fulfilled'
        ? last.value.decision.results.find(({ code }) => code === 'evidence-unobserved')?.retryAt
        : limitEndOf(last),
    onPause: (last) => {
      hasAnswered = true;
      if (last.status === 'rejected') return;
      before = last.value.decision;
      onWait?.(last.value.decision);
    },
    timeoutMs,
    signal,
  });
}

/**
 * A hold caused only by a failed read or a lagging forge can clear by itself, like a wait. A failed read gets one more
 * try.
 */
function isSettled({ verdict, results }: Ruling, before: Ruling | undefined): boolean {
  const failedBefore = before?.results.some(({ code }) => code === 'evidence-unobserved');
  const mayClear = ({ code, retryAt }: Ruling['results'][number]): boolean =>
    code === 'head-moved' || (code === 'evidence-unobserved' && (retryAt !== undefined || !failedBefore));
  return (
    verdict === 'allow' ||
    results.some((result) => result.status === 'failed' || (result.status === 'unknown' && !mayClear(result)))
  );
}
