// Turns the gate's decisions on a rewound merge into a finding. The gate itself is `decide`.
import { decide } from '../decide.ts';
import type { Evidence } from '../evidence/evidence.ts';
import type { Past } from '../evidence/rewind.ts';
import { coverageOf } from '../policy/grants.ts';
import type { Policy } from '../policy/policy.ts';
import type { Outcome, Result } from '../result.ts';
import { BREACHES, breachOf, type Doubt, doubtOf } from './causes.ts';
import type { Cause, MergeFinding } from './finding.ts';

export type Judged = Pick<MergeFinding, 'finding' | 'causes'>;

const BREACH_ORDER = Object.keys(BREACHES);
/** The rules' messages are written for an open pull request. These reword them for a merged one. */
const IN_HINDSIGHT: Readonly<Record<string, (message: string) => string>> = {
  'review-edited': () =>
    "The reviewer's post was edited after the merge or by someone else, so what it said then is not known.",
  'approver-unconfirmed': (message) =>
    message.replace(/did not say whether (.*) can write/, 'does not say whether $1 could write then'),
};
const IN_DOUBT =
  'This depends on something that the forge keeps no history of: protection, teams, label names, or the order of runs around the merge.';

/** Clean if the gate allows both views. Premature if some rule is broken in both, whatever else is unknown. */
export function judgePast(policy: Policy, { strict, lenient }: Past): Judged {
  const harsh = decide(policy, strict, strict.readAt);
  const mild = decide(policy, lenient, lenient.readAt);
  if (harsh.verdict === 'allow' && mild.verdict === 'allow') return { finding: 'clean', causes: [] };

  const breaches = mild.results.flatMap((result) => {
    const isPassable = harsh.results.some((other) => isSameRule(other, result) && isMet(other));
    return isPassable || mayBeWaived(policy, result, lenient)
      ? []
      : brokenIn(result).map((leaf) => causeOf(breachOf(leaf), result, leaf));
  });
  if (breaches.length > 0) return { finding: 'premature', causes: distinct(breaches) };
  const unsettled = (harsh.verdict === 'allow' ? mild : harsh).results.filter((result) => !isMet(result));
  return { finding: 'unknown', causes: distinct(unsettled.flatMap((result) => doubtsIn(policy, result, lenient))) };
}

/** Whether a grant would have let the merge go unattended. */
export function isGranted(policy: Policy, { strict }: Past): boolean {
  return coverageOf(policy, strict, strict.readAt).grants.length > 0;
}

/** A reason for doubt that comes from no rule. */
export function doubted(cause: Doubt, message: string): Cause {
  return { cause, rule: null, code: null, message };
}

export function undecidable(cause: Cause): Judged {
  return { finding: 'unknown', causes: [cause] };
}

function isMet({ status }: Outcome): boolean {
  return status === 'passed' || status === 'skipped';
}

function isSameRule(a: Result, b: Result): boolean {
  return a.id === b.id && a.floor === b.floor;
}

/**
 * A waiver that cannot be read leaves a rule failed, which holds a live pull request but proves nothing of a past one.
 */
function mayBeWaived({ rules }: Policy, result: Result, { labels, history }: Evidence): boolean {
  const waivers = rules.find(({ id, floor }) => id === result.id && floor === result.floor)?.waivers ?? [];
  return waivers.some(({ label }) => !labels.observed || (labels.value.includes(label) && !history.observed));
}

/** The leaf outcomes that prove a rule was broken. An `any` is broken only if all of its alternatives are. */
function brokenIn(outcome: Outcome): Outcome[] {
  if (isMet(outcome)) return [];
  if (!outcome.children) return outcome.status === 'unknown' ? [] : [outcome];
  const branches = outcome.children.filter(({ code }) => code !== 'waiver-void').map(brokenIn);
  if (outcome.needs === 'all') return branches.flat();
  if (branches.some((leaves) => leaves.length === 0)) return [];
  const rank = (leaves: Outcome[]): number => Math.min(...leaves.map((leaf) => BREACH_ORDER.indexOf(breachOf(leaf))));
  return branches.toSorted((a, b) => rank(a) - rank(b))[0] ?? [];
}

function unknownIn(outcome: Outcome): Outcome[] {
  if (isMet(outcome)) return [];
  return outcome.children?.flatMap(unknownIn) ?? (outcome.status === 'unknown' ? [outcome] : []);
}

function doubtsIn(policy: Policy, result: Result, evidence: Evidence): Cause[] {
  const unknowns = unknownIn(result);
  if (unknowns.length > 0) {
    return unknowns.map((leaf) =>
      causeOf(doubtOf(leaf), result, { ...leaf, message: IN_HINDSIGHT[leaf.code]?.(leaf.message) ?? leaf.message }),
    );
  }
  const [cause, why] = mayBeWaived(policy, result, evidence)
    ? ['unread', 'Whether it was waived could not be read.']
    : ['no-history', IN_DOUBT];
  return [causeOf(cause, result, { ...result, message: `${result.message} ${why}` })];
}

function causeOf(cause: string, { id }: Result, { code, message }: Outcome): Cause {
  return { cause, rule: id, code, message };
}

function distinct(causes: readonly Cause[]): Cause[] {
  return [...new Map(causes.toReversed().map((cause) => [cause.message, cause])).values()].toReversed();
}
