import { setTimeout as sleep } from 'node:timers/promises';
import type { Ruling } from '../../core/decide.ts';
import { ForgeError } from '../../forges/http/error.ts';

const FIRST_PAUSE_MS = 1000;
const LONGEST_PAUSE_MS = 30_000;
const BACK_OFF = 1.5;

export const DEFAULT_WAIT_MS = 30 * 60_000;

export interface WaitOptions<D> {
  readonly timeoutMs: number;
  readonly onWait?: (decision: D) => void;
  readonly signal?: AbortSignal;
}

/** Judges again, ever less often, until the verdict settles or time runs out. Gives the last judgement. */
export async function untilSettled<T extends { readonly decision: Ruling }>(
  judge: () => Promise<T>,
  { timeoutMs, onWait, signal }: WaitOptions<T['decision']>,
): Promise<T> {
  const deadline = Date.now() + timeoutMs;
  // At the first read, a forge that does not answer is more likely a wrong host than a passing fault.
  let last: T | ForgeError = await judge().catch(ifRateLimited);
  let before: Ruling | undefined;
  for (let pause = FIRST_PAUSE_MS; Date.now() < deadline; pause = Math.min(pause * BACK_OFF, LONGEST_PAUSE_MS)) {
    if (!(last instanceof ForgeError)) {
      if (isSettled(last.decision, before)) break;
      before = last.decision;
      onWait?.(last.decision);
    }
    await sleep(Math.min(Math.max(pause, limitedFor(last)), Math.max(deadline - Date.now(), 0)), undefined, { signal });
    last = await judge().catch(ifPassing);
  }
  if (last instanceof ForgeError) throw last;
  return last;
}

/** A hold that only a failed read or a lagging forge caused can clear by itself, as a wait can. A read gets one more try. */
function isSettled({ verdict, results }: Ruling, before: Ruling | undefined): boolean {
  const failedBefore = before?.results.some(({ code }) => code === 'evidence-unobserved');
  const mayClear = ({ code, retryAt }: Ruling['results'][number]): boolean =>
    code === 'head-moved' || (code === 'evidence-unobserved' && (retryAt !== undefined || !failedBefore));
  return (
    verdict === 'allow' ||
    results.some((result) => result.status === 'failed' || (result.status === 'unknown' && !mayClear(result)))
  );
}

/** How much longer the forge has asked to be left alone. */
function limitedFor(last: { readonly decision: Ruling } | ForgeError): number {
  const retryAt =
    last instanceof ForgeError
      ? last.retryAt
      : last.decision.results.find(({ code }) => code === 'evidence-unobserved')?.retryAt;
  return retryAt ? Date.parse(retryAt) - Date.now() : 0;
}

function ifRateLimited(error: unknown): ForgeError {
  if (error instanceof ForgeError && error.retryAt) return error;
  throw error;
}

function ifPassing(error: unknown): ForgeError {
  return error instanceof ForgeError && error.transient ? error : ifRateLimited(error);
}
