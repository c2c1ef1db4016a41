// A merge that the forge refused is not sent again until something changes, or an hour has passed.
import { failed, type Outcome, retryingAt } from '../../core/result.ts';
import { instantOf, isAfter } from '../../core/time.ts';
import { FORGE_PART_NAMES } from '../../core/evidence/all-parts.ts';
import type { Evidence } from '../../core/evidence/evidence.ts';
import { clocksAt } from '../../forges/http/clock.ts';
import { canonicalDigest } from '../../store/signing/canonical.ts';
import type { Judgement } from '../check/judgement.ts';
import type { Attempt } from './attempts.ts';
import type { Intent } from './records.ts';

/** No event tells that the forge's settings, or the writer's rights, have changed. */
const RETRY_AFTER_MS = 3_600_000;

/** Left out: when it was read, the repository's name, and what other services say, which may move with the clock. */
function factsIn(evidence: Evidence): object {
  const parts = Object.fromEntries(FORGE_PART_NAMES.map((name) => [name, evidence[name]]));
  return { ...parts, change: { ...evidence.change, url: null, repo: null } };
}

/** All that the forge's answer may depend on, as far as Headlock sees it. */
export function stateDigest({ decision, evidence }: Judgement, baseTip: string | null, isGreen: boolean): string {
  const { checks } = evidence;
  // The gate's own status is written again without news, so only its colour counts.
  const others = checks.observed ? { ...checks, value: checks.value.filter(({ own }) => !own) } : checks;
  const facts = factsIn({ ...evidence, checks: others });
  return canonicalDigest(JSON.parse(JSON.stringify({ facts, policy: decision.policy.sha256, baseTip, isGreen })));
}

export function retriedLater(refusal: Outcome, { at }: Intent): Outcome {
  const retryAt = instantOf(Date.parse(at) + RETRY_AFTER_MS);
  const next = `${refusal.next} Then run: headlock merge. If nothing changes, a sweep tries again after ${retryAt}.`;
  return retryingAt({ ...refusal, next }, retryAt);
}

/** The last attempt's refusal, if it is recent and nothing has changed since. */
export async function repeatedRefusal(last: Attempt | null, digest: () => Promise<string>): Promise<Outcome | null> {
  if (!last?.outcome?.refusal) return null;
  const { code, message, url, refusal } = last.outcome;
  const outcome = retriedLater(failed(code, message, refusal.next), last.intent);
  const isRecent = outcome.retryAt !== undefined && isAfter(outcome.retryAt, instantOf(clocksAt(url).later));
  return isRecent && refusal.state === (await digest()) ? outcome : null;
}
