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
  let last: T | ForgeError = await judge();
  for (let pause = FIRST_PAUSE_MS; Date.now() < deadline; pause = Math.min(pause * BACK_OFF, LONGEST_PAUSE_MS)) {
    if (!(last instanceof ForgeError)) {
      if (isSettled(last.decision)) break;
      onWait?.(last.decision);
    }
    await sleep(Math.min(Math.max(pause, limitedFor(last)), Math.max(deadline - Date.now(), 0)), undefined, { signal });
    last = await judge().catch(ifPassing);
  }
  if (last instanceof ForgeError) throw last;
  return last;
}

/** A hold that only a failed read or a lagging forge caused can clear by itself, as a wait can. */
function isSettled({ verdict, results }: Ruling): boolean {
  const mayClear = ({ code, retryAt }: Ruling['results'][number]): boolean =>
    code === 'head-moved' || (code === 'evidence-unobserved' && retryAt !== undefined);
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

function ifPassing(error: unknown): ForgeError {
  if (error instanceof ForgeError && (error.transient || error.retryAt)) return error;
  throw error;
}
