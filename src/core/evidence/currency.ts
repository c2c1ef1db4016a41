import { shortSha } from '../text/phrases.ts';
import { type Instant, isAfter } from '../time.ts';
import type { Change, History, Review } from './evidence.ts';

/**
 * Why a statement made at `at` about `commit` does not cover the head, or null if it is current.
 * The commit id alone proves nothing: GitHub re-points old reviews at a force-pushed head.
 */
export function whyStale(commit: string | null, at: Instant, change: Change, history: History): string | null {
  if (commit === null) return 'names no commit';
  if (commit !== change.head) {
    return change.head.startsWith(commit)
      ? `names only the short commit id ${commit}`
      : `is for ${shortSha(commit)}, but the head is now ${shortSha(change.head)}`;
  }
  return whyEarly(at, change, history);
}

/** Why something done at `at` cannot have been about this head and base, or null. */
export function whyEarly(at: Instant, change: Change, { headArrivedAt, baseChangedAt }: History): string | null {
  // The base comes first: on Gitea a retarget also gives the head a new date, although nobody pushed.
  if (baseChangedAt && !isAfter(at, baseChangedAt)) return `came before the base changed to ${change.base}`;
  if (headArrivedAt && !isAfter(at, headArrivedAt)) return `came before the head ${shortSha(change.head)} arrived`;
  return null;
}

/** The pull request as it stood before one of the writer's updates. */
export interface BeforeUpdate {
  readonly change: Change;
  readonly history: History;
  /** When the update replaced this head. */
  readonly replacedAt: Instant | null;
  /** The commit that a review was given on, where the forge may since have re-pointed it at a later head. */
  readonly reviewed: (commit: string | null) => string | null;
}

/** Newest first. */
export function beforeUpdates(
  change: Change,
  { updatedFrom = [], headArrivedAt, baseChangedAt }: History,
): BeforeUpdate[] {
  const heads: (string | null)[] = [change.head, ...updatedFrom.map(({ head }) => head)];
  return updatedFrom.map(({ head, arrivedAt }, index) => ({
    change: { ...change, head },
    history: { headArrivedAt: arrivedAt, baseChangedAt },
    replacedAt: index === 0 ? headArrivedAt : (updatedFrom[index - 1]?.arrivedAt ?? null),
    reviewed: (commit) => (arrivedAt && heads.slice(0, index + 1).includes(commit) ? head : commit),
  }));
}

export function withoutUpdates({ headArrivedAt, baseChangedAt }: History): History {
  return { headArrivedAt, baseChangedAt };
}

/** Each account's last approval, request for changes or dismissed review. A later comment replaces none of them. */
export function latestVerdicts(reviews: readonly Review[]): Review[] {
  const byLogin = new Map<string, Review>();
  for (const review of reviews) {
    if (review.state === 'commented') continue;
    const login = review.author.login.toLowerCase();
    const rival = byLogin.get(login);
    if (!rival || supersedes(review, rival)) byLogin.set(login, review);
  }
  return [...byLogin.values()];
}

/** If two reviews cannot be ordered, the more cautious one counts. */
const CAUTION: Readonly<Record<Review['state'], number>> = {
  commented: 0,
  approved: 1,
  dismissed: 2,
  'changes-requested': 3,
};

function supersedes(review: Review, rival: Review): boolean {
  const order =
    Date.parse(review.at) - Date.parse(rival.at) ||
    review.sequence - rival.sequence ||
    CAUTION[review.state] - CAUTION[rival.state];
  return order > 0;
}
