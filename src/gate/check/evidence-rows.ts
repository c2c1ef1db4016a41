// What was read of a pull request, and which of it a rule can rest on.
import { latestVerdicts, whyStale } from '../../core/evidence/currency.ts';
import type { Check, Evidence, Review } from '../../core/evidence/evidence.ts';
import { type Part } from '../../core/evidence/part.ts';
import { latestRuns } from '../../core/rules/checks/latest-runs.ts';
import type { Instant } from '../../core/time.ts';

/** All of its text may be untrusted. */
export interface EvidenceRow {
  readonly kind: 'check' | 'review' | 'unread';
  readonly name: string;
  readonly state: string;
  readonly at: Instant | null;
  /** Why it does not count. Null for what is current. */
  readonly discarded: string | null;
}

export function evidenceRows(evidence: Evidence): EvidenceRow[] {
  const { checks, reviews } = evidence;
  return [
    ...unreadRows(evidence),
    ...(reviews.observed ? reviewRows(reviews.value, evidence) : []),
    ...(checks.observed ? checkRows(checks.value.filter(({ own }) => !own)) : []),
  ];
}

function unreadRows({
  change: _change,
  capabilities: _capabilities,
  readAt: _readAt,
  ...parts
}: Evidence): EvidenceRow[] {
  return Object.entries<Part<unknown>>(parts).flatMap(([name, part]) =>
    part.observed || part.kind === 'not-collected'
      ? []
      : { kind: 'unread', name, state: 'unknown', at: null, discarded: `could not be read: ${part.reason}` },
  );
}

function reviewRows(reviews: readonly Review[], { change, history }: Evidence): EvidenceRow[] {
  const latest = new Set(latestVerdicts(reviews));
  function whyDiscarded(review: Review): string | null {
    if (review.state === 'dismissed') return 'was dismissed';
    if (review.state !== 'commented' && !latest.has(review)) return 'was replaced by a later review';
    // A request for changes outlives a push.
    if (review.state === 'changes-requested') return null;
    return history.observed ? whyStale(review.commit, review.at, change, history.value) : 'cannot be dated';
  }
  return reviews.map((review) => {
    const { author, state, at } = review;
    return { kind: 'review', name: author.login, state, at, discarded: whyDiscarded(review) };
  });
}

function checkRows(checks: readonly Check[]): EvidenceRow[] {
  const latest = new Set(latestRuns(checks).map(({ check }) => check));
  return checks.map((check) => ({
    kind: 'check',
    name: `${check.name} (${check.workflow ?? check.app})`,
    state: check.state,
    at: check.completedAt ?? check.startedAt,
    discarded: latest.has(check) ? null : 'was replaced by a later run',
  }));
}
