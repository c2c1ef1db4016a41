// The groups that reports count findings by.
import type { Outcome } from '../result.ts';

/** Ordered by how well each explains a merge, best first. */
export const BREACHES = {
  'red-ci': 'Red CI',
  'ci-unfinished': 'CI unfinished',
  'no-ci': 'No CI result',
  'changes-requested': 'Changes requested',
  'low-score': 'Low score',
  'stale-review': 'Stale review',
  'dependent-review': 'No independent review',
  'no-review': 'No review',
  'gate-change': 'Gate changed unapproved',
  'other-rule': 'Another rule',
} as const;

export const DOUBTS = {
  unread: 'Failed read',
  'access-unknown': 'Write access unconfirmed',
  'checks-expired': 'Checks expired',
  'edited-since': 'Review edited',
  'no-history': 'No history kept',
  'head-unknown': 'Merged head unknown',
  'landed-differs': 'Landed diff differs',
  undecided: 'Policy cannot decide',
} as const;

export type Breach = keyof typeof BREACHES;
export type Doubt = keyof typeof DOUBTS;

const BREACH_OF: Readonly<Record<string, Breach>> = {
  'check-failed': 'red-ci',
  'check-skipped': 'red-ci',
  'check-reruns': 'red-ci',
  'check-running': 'ci-unfinished',
  'check-stale': 'ci-unfinished',
  'check-missing': 'ci-unfinished',
  'check-overdue': 'ci-unfinished',
  'checks-absent': 'no-ci',
  'changes-requested': 'changes-requested',
  'review-objects': 'changes-requested',
  'review-score-low': 'low-score',
  'review-findings-open': 'low-score',
  'review-risk-high': 'low-score',
  'approval-stale': 'stale-review',
  'review-stale': 'stale-review',
  'approval-missing': 'no-review',
  'empty-change-unapproved': 'no-review',
  'review-missing': 'no-review',
  'review-declined': 'no-review',
  'gate-change-unapproved': 'gate-change',
};

const DOUBT_OF: Readonly<Record<string, Doubt>> = {
  'approver-unconfirmed': 'access-unknown',
  'objector-unconfirmed': 'access-unknown',
  'review-edited': 'edited-since',
};

export function breachOf({ code, discounted }: Outcome): Breach {
  if (code === 'approval-missing' && discounted) return 'dependent-review';
  return BREACH_OF[code] ?? 'other-rule';
}

export function doubtOf({ code, failure }: Outcome): Doubt {
  if (code !== 'evidence-unobserved') return DOUBT_OF[code] ?? 'undecided';
  if (failure === 'expired') return 'checks-expired';
  return failure === 'no-history' ? 'no-history' : 'unread';
}

export function titleOf(cause: string): string {
  const titles: Readonly<Record<string, string>> = { ...BREACHES, ...DOUBTS };
  return titles[cause] ?? cause;
}
