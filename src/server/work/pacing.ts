// When a task runs again with no event to wake it.
import { FORGE_PART_NAMES } from '../../core/evidence/all-parts.ts';
import { earliest, type Instant, instantOf, latest } from '../../core/time.ts';
import type { Judgement } from '../../gate/check/judgement.ts';
import { PASSING_CODES } from '../../gate/sweep/plan.ts';
import type { NextRun } from '../../store/queue/queue.ts';

const FIRST_PAUSE_MS = 1000;
const LONGEST_PAUSE_MS = 5 * 60_000;
/** After about four minutes of trying, the sweep takes over. */
const MAX_TRIES = 8;
/** A green status that could not be withdrawn is tried every 2 s for ten minutes, and then every 30 s. */
const URGENT = { pauseMs: 2000, tries: 300, laterPauseMs: 30_000 };

export interface RetryPlan {
  readonly retryAt?: Instant | null;
  /** It met a state that may pass at any moment. */
  readonly isUnsettled?: boolean;
  readonly maxTries?: number;
  /** The forge asked to be left alone until then. */
  readonly limitedUntil?: Instant | null;
  /** A green status stands that could be neither checked nor withdrawn. */
  readonly isUrgent?: boolean;
  /** Why the run failed. */
  readonly error?: unknown;
}

export function inMs(ms: number): Instant {
  return instantOf(Date.now() + ms);
}

export function retryPlanOf({ decision, evidence, policy }: Judgement): RetryPlan {
  const { change, results, retryAt } = decision;
  if (change.state !== 'open') return {};
  // A track record's limit may be another service's, and a result's own time may be the end of a freeze.
  const fromForge = [policy.source.text, ...FORGE_PART_NAMES.map((name) => evidence[name])];
  return {
    retryAt,
    isUnsettled: results.some(({ code }) => PASSING_CODES.has(code)),
    limitedUntil: latest(fromForge.map((part) => (part.observed ? null : part.retryAt))),
  };
}

export function nextRunOf(plan: RetryPlan, tries: number): NextRun | undefined {
  const { retryAt, isUnsettled, maxTries = MAX_TRIES, limitedUntil, isUrgent } = plan;
  const backOffMs = Math.min(FIRST_PAUSE_MS * 2 ** tries, LONGEST_PAUSE_MS);
  if (isUrgent)
    return {
      afterMs: Math.min(backOffMs, tries < URGENT.tries ? URGENT.pauseMs : URGENT.laterPauseMs),
      tries: tries + 1,
    };
  const at = earliest([retryAt, limitedUntil]);
  // The minimum keeps a time that has passed already from making a busy loop.
  const timerMs = at ? Math.max(Date.parse(at) - Date.now(), FIRST_PAUSE_MS) : Infinity;
  const isRetried = isUnsettled && !limitedUntil && tries < maxTries;
  if (isRetried) return { afterMs: Math.min(backOffMs, timerMs), tries: tries + 1 };
  return at ? { afterMs: timerMs, tries: 0 } : undefined;
}
