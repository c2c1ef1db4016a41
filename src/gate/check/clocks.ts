// Neither this machine's clock nor the forge's is trusted alone.
import { type Decision, decide } from '../../core/decide.ts';
import type { Evidence } from '../../core/evidence/evidence.ts';
import type { Policy } from '../../core/policy/policy.ts';
import { type Outcome, unknown } from '../../core/result.ts';
import { instantOf } from '../../core/time.ts';
import { clocksAt, describeSkew, SET_THE_CLOCK } from '../../forges/http/clock.ts';
import type { Judgement } from './judgement.ts';

const MAX_SKEW_MS = 5 * 60_000;

/** Decides on evidence that was just read. Where the two clocks disagree, the stricter decision wins. */
export function decideByBothClocks(policy: Policy, evidence: Evidence): Judgement {
  const own = { policy, evidence, decision: decide(policy, evidence, evidence.readAt) };
  const { leadMs } = clocksAt(evidence.change.url);
  if (leadMs === 0) return own;
  const readAt = instantOf(Date.parse(evidence.readAt) + leadMs);
  const redated = { ...evidence, readAt };
  const decision = decide(policy, redated, readAt);
  return unmetIn(decision).length > unmetIn(own.decision).length ? { policy, evidence: redated, decision } : own;
}

export function unmetIn({ results }: Pick<Decision, 'results'>): Decision['results'] {
  return results.filter(({ status }) => status !== 'passed' && status !== 'skipped');
}

/** Null unless the clocks are too far apart to time anything by. */
export function skewAt(url: string): Outcome | null {
  return Math.abs(clocksAt(url).leadMs) > MAX_SKEW_MS
    ? unknown('clock-skewed', describeSkew(url), SET_THE_CLOCK)
    : null;
}
