import { ALWAYS, alwaysInForce } from './always/index.ts';
import { HeadlockError } from './errors.ts';
import { withoutUpdates } from './evidence/currency.ts';
import type { Change, Evidence } from './evidence/evidence.ts';
import { mapPart } from './evidence/part.ts';
import type { Sha } from './evidence/sha.ts';
import { restsOnUnknownSize, testConditions } from './policy/conditions.ts';
import type { Policy, PolicyIdentity, Rule } from './policy/policy.ts';
import { mayEditPolicy, policyInForce, proposalIsValid, REPAIR } from './policy/proposal.ts';
import { withWaivers } from './policy/waivers.ts';
import { type Outcome, type Result, type Status, skipped, unknown, mostSevereFirst } from './result.ts';
import { assess, type Context } from './rules/rule.ts';
import { earliest, type Instant, instantOf } from './time.ts';

export type Verdict = 'allow' | 'wait' | 'hold';

export interface Decision {
  readonly verdict: Verdict;
  readonly head: Sha;
  readonly change: Change;
  readonly policy: PolicyIdentity;
  /** Set where the built-in policy decided: there is no other, or the pull request fixes a broken one. */
  readonly builtIn?: true;
  readonly decidedAt: Instant;
  /** When the verdict may change with no event to announce it. */
  readonly retryAt: Instant | null;
  /** The most severe first. */
  readonly results: readonly Result[];
}

/** What a decision on a pull request shares with one on a merge group. */
export type Ruling = Pick<Decision, 'verdict' | 'head' | 'builtIn' | 'retryAt' | 'results'>;

export const DECISION_CODES = {
  'evidence-unobserved': 'A part of the evidence that the rule needs could not be read in full.',
  'no-rule-applies': "Every rule's `when` is false, so nothing vouches for the pull request.",
};

/** The most severe result makes the verdict. */
const VERDICT_OF: Readonly<Record<Status, Verdict>> = {
  failed: 'hold',
  unknown: 'hold',
  pending: 'wait',
  passed: 'allow',
  skipped: 'hold',
};

const NO_RULE_APPLIES = unknown(
  'no-rule-applies',
  'No rule of the policy is known to apply to this pull request.',
  'Add a rule with no "when" to the policy, in a pull request that changes nothing else.',
);

/** Whether the pull request may merge. Pure: the same policy, evidence and time always give the same decision. */
export function decide(written: Policy, collected: Evidence, now: Instant | Date | number): Decision {
  const policy = policyInForce(written, collected);
  const evidence = policy.needs.followsUpdates
    ? collected
    : { ...collected, history: mapPart(collected.history, withoutUpdates) };
  const { change } = evidence;
  const decidedAt = timeOfDecision(now);
  const context: Context = { change, evidence, now: decidedAt, agents: policy.agents };

  const ruleResults = policy.rules.map((rule) => resultOf(rule, context));
  const isUnjudged = policy.faults.length === 0 && !isVouchedFor(policy, ruleResults, evidence);
  const notes = isUnjudged ? [NO_RULE_APPLIES] : policy.isRepair ? [REPAIR] : policy.faults;
  const results = mostSevereFirst([
    ...notes.map((note) => ({ id: 'policy', ...note })),
    ...ruleResults,
    ...alwaysInForce(policy.needs.gateFiles, context),
    ...(mayEditPolicy(evidence) ? [{ id: `${ALWAYS}policy`, ...proposalIsValid(evidence) }] : []),
  ]);
  const isBuiltIn = policy.isRepair || (policy.identity.origin === 'built-in' && policy.faults.length === 0);

  return {
    verdict: verdictOf(results),
    head: change.head,
    change,
    policy: policy.identity,
    ...(isBuiltIn && { builtIn: true }),
    decidedAt,
    retryAt: earliest(results.map((result) => result.retryAt)),
    results,
  };
}

/** A rule that applies only because its `when` is unknown can block a pull request, but cannot allow one by itself. */
function isVouchedFor({ rules }: Policy, results: readonly Result[], evidence: Evidence): boolean {
  return rules.some(({ when }, index) => {
    const status = results[index]?.status;
    if (!when || status !== 'passed') return status !== 'skipped';
    return testConditions(when, evidence).status === 'passed' && !restsOnUnknownSize(when, evidence);
  });
}

/** Rejects an invalid time: it compares as before everything, so no grant or waiver would ever expire. */
function timeOfDecision(now: Instant | Date | number): Instant {
  const epochMs = typeof now === 'string' ? Date.parse(now) : now?.valueOf();
  if (!Number.isFinite(epochMs))
    throw new HeadlockError(
      'The time of the decision is not a valid time.',
      'Pass a Date, an ISO time or epoch milliseconds.',
    );
  return typeof now === 'string' ? now : instantOf(epochMs);
}

/** Of results that are ordered most severe first. */
export function verdictOf([lead]: readonly Outcome[]): Verdict {
  return VERDICT_OF[lead?.status ?? 'unknown'];
}

function resultOf(rule: Rule, context: Context): Result {
  const { id, satisfies, floor, waivers } = rule;
  const outcome = outcomeOf(rule, context);
  const isWaivable = waivers.length > 0 && outcome.status !== 'passed' && outcome.status !== 'skipped';
  return {
    id,
    ...(isWaivable ? withWaivers(outcome, waivers, context) : outcome),
    ...(satisfies && { satisfies }),
    ...(floor && { floor }),
  };
}

function outcomeOf({ when, requirement }: Rule, context: Context): Outcome {
  const scope = when && testConditions(when, context.evidence);
  if (!scope || scope.status === 'passed') return assess(requirement, context);
  return scope.status === 'failed' ? skipped(scope.message) : scope;
}
