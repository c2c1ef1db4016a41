import type { Check, Post, Review } from '../evidence/evidence.ts';
import type { Outcome } from '../result.ts';
import type { Instant } from '../time.ts';

export const SEVERITIES = ['info', 'low', 'medium', 'high', 'critical'] as const;

/** The options of a `review` rule that a reviewer may take. */
export interface Thresholds {
  readonly 'min-score'?: number;
  readonly 'max-risk'?: number;
  readonly 'max-severity'?: (typeof SEVERITIES)[number];
}

/**
 * What one post says of `commit`. `said` completes "Greptile …", as in "scored 4/5". `declined` means out of quota,
 * skipped or failed: the one case in which a fallback reviewer counts.
 */
export type Reading = { readonly commit: string | null; readonly said: string } & (
  | { readonly verdict: 'clean' | 'declined' | 'running' | 'unrecognised' }
  | { readonly verdict: 'objects'; readonly code: string }
);

/** Everything that the reviewer's own account put on the change. */
export interface Activity {
  readonly comments: readonly Post[];
  readonly reviews: readonly Review[];
  /** The latest runs of its checks on the head, for a reviewer that names an `outputOf` app. */
  readonly checks: readonly Check[];
}

export interface Situation {
  readonly head: string;
  readonly thresholds: Thresholds;
  readonly activity: Activity;
  /** Why a statement about a commit, made at a time, does not cover the head; null if it does. */
  readonly whyStale: (commit: string | null, at: Instant) => string | null;
}

export interface Reviewer {
  /** As a policy names it in `by`. */
  readonly name: string;
  readonly title: string;
  /** Its account on github.com. Null where the policy must name one. */
  readonly bot: { readonly login: string; readonly id: number } | null;
  /** The slug of the app whose checks' output holds its verdict, if it reports that way. */
  readonly outputOf?: string;
  /** False for a reviewer that speaks only through formal reviews or checks. */
  readonly readsComments: boolean;
  /** Set where no text of its posts is read, so that an edit changes nothing. */
  readonly ignoresText?: true;
  readonly thresholds: readonly (keyof Thresholds)[];
  /** The next step that gets a new review. */
  readonly askAgain: string;
  /** What a comment or review says, or null for one that is known to carry no verdict. */
  read(post: Post | Review, situation: Situation): Reading | null;
  readCheck?(check: Check, situation: Situation): Reading | null;
  /** Further conditions on a clean, current reading of `post`. Null if they are met. */
  corroborate?(post: Post, situation: Situation): Outcome | null;
}

export function isReview(post: Post | Review): post is Review {
  return 'state' in post;
}

export function unrecognised(said: string, commit: string | null = null): Reading {
  return { verdict: 'unrecognised', commit, said };
}

/** When the text last changed. */
export function writtenAt(post: Post): Instant {
  return post.editedAt ?? post.at;
}
