// When a task runs again with no event to wake it.
import { FORGE_PART_NAMES } from '../../core/evidence/all-parts.ts';
import { earliest, type Instant, latest } from '../../core/time.ts';
import type { Judgement } from '../../gate/check/judgement.ts';
import type { Again } from '../queue/queue.ts';

const FIRST_PAUSE_MS = 1000;
const LONGEST_PAUSE_MS = 5 * 60_000;
/** After about four minutes of trying, the sweep takes over. */
export const MAX_TRIES = 8;

/** States that end by themselves, and that no forge announces the end of. */
const PASSING = new Set(['mergeability-pending', 'head-moved', 'evidence-unobserved']);

/** What a run leaves behind. */
export interface Sequel {
  readonly retryAt?: Instant | null;
  /** It met a state that may pass at any moment. */
  readonly isUnsettled?: boolean;
  readonly maxTries?: number;
  /** The forge asked to be left alone until then. */
  readonly limitedUntil?: Instant | null;
}

export function sequelOf({ decision, evidence, policy }: Judgement): Sequel {
  const { change, results, retryAt } = decision;
  if (change.state !== 'open') return {};
  // A track record's limit may be another service's, and a result's own time may be the end of a freeze.
  const fromForge = [policy.source.text, ...FORGE_PART_NAMES.map((name) => evidence[name])];
  return {
    retryAt,
    isUnsettled: results.some(({ code }) => PASSING.has(code)),
    limitedUntil: latest(fromForge.map((part) => (part.observed ? null : part.retryAt))),
  };
}

export function backOff(tries: number): Again {
  return { afterMs: Math.min(FIRST_PAUSE_MS * 2 ** tries, LONGEST_PAUSE_MS), tries: tries + 1 };
}

export function againAfter(
  { retryAt, isUnsettled, maxTries = MAX_TRIES, limitedUntil }: Sequel,
  tries: number,
): Again | undefined {
  const at = earliest([retryAt, limitedUntil]);
  // The floor keeps a time that has passed already from making a busy loop.
  const timer = at ? { afterMs: Math.max(Date.parse(at) - Date.now(), FIRST_PAUSE_MS), tries: 0 } : undefined;
  const retry = isUnsettled && !limitedUntil && tries < maxTries ? backOff(tries) : undefined;
  return retry && (!timer || retry.afterMs < timer.afterMs) ? retry : timer;
}
