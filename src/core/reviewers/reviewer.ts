import type { Check, Post, Review } from '../evidence/evidence.ts';
import type { Outcome } from '../result.ts';
import type { Instant } from '../time.ts';
import type { Opinion, SamplePost } from './sample.ts';

export const SEVERITIES = ['info', 'low', 'medium', 'high', 'critical'] as const;

/** The options of a `review` rule that a reviewer may take. */
export interface Thresholds {
  readonly 'min-score'?: number;
  readonly 'max-risk'?: number;
  readonly 'max-severity'?: (typeof SEVERITIES)[number];
}

/**
 * What one post says of `commit`. `said` completes "Greptile …", as in "scored 4/5". `declined` means out of quota,
 * skipped or failed: the one case in which a fallback reviewer counts. A `withdrawn` verdict was dismissed or superseded.
 */
export type PostReading = {
  readonly commit: string | null;
  readonly said: string;
  /** Set on a finding that is separate from the verdict. A later verdict on the same head does not replace it. */
  readonly isSeparate?: true;
  /** Its score, such as "5/5". */
  readonly rating?: string;
} & (
  | { readonly verdict: 'clean' | 'declined' | 'running' | 'withdrawn' | 'unrecognised' }
  | { readonly verdict: 'objects'; readonly code: string; readonly next?: string }
);

/** Where a reviewer can put a verdict: a comment, a formal review's body, a bare approval, or a check run. */
export type Channel = 'comment' | 'review' | 'approval' | 'check';

/** For a pull request that the reviewer will not pass, however often it is asked. */
export const ASK_ANOTHER = 'get a review that the policy accepts in its place';

/** Everything that the reviewer's own account put on the pull request. */
export interface Activity {
  readonly comments: readonly Post[];
  /** Its answers within a discussion. They can object, but give no other verdict. */
  readonly replies?: readonly Post[];
  readonly reviews: readonly Review[];
  /** Every run of its checks on the head, for a reviewer that names an `outputOf` app. */
  readonly checks: readonly Check[];
}

export interface ReviewContext {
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
  /** Where it gives a clean verdict. On a forge that has none of these, it can never pass. */
  readonly verdictsIn: readonly Channel[];
  /** The slug of the app whose checks `readCheck` reads. */
  readonly outputOf?: string;
  /** False for a reviewer that speaks only through formal reviews or checks. */
  readonly readsComments: boolean;
  /** Set where no text of its posts is read, so that an edit changes nothing. */
  readonly ignoresText?: true;
  /** Set where it rewrites a review's body for a later run, and names the commit there. */
  readonly rewritesReviews?: true;
  /** Set where a clean pass means only that it found nothing new, so that its earlier findings may be open. */
  readonly incremental?: true;
  readonly thresholds: readonly (keyof Thresholds)[];
  /**
   * Globs of the files that configure it. They control the gate, since a pull request could edit them to sway the
   * review.
   */
  readonly configPaths: readonly string[];
  /** The next step that gets a new review. */
  readonly askAgain: string;
  /** The smallest post that gives this opinion. */
  sample(opinion: Opinion): SamplePost;
  /**
   * What a comment or review says, or null for one that is known to carry no verdict. It is not asked about a request
   * for changes or a dismissed review.
   */
  read(post: Post | Review, situation: ReviewContext): PostReading | null;
  readCheck?(check: Check, situation: ReviewContext): PostReading | null;
  /** Further conditions on a clean, current reading of `post`. Null if they are met. */
  corroborate?(post: Post, situation: ReviewContext): Outcome | null;
}

export function isReview(post: Post | Review): post is Review {
  return 'state' in post;
}

export function clean(said: string, commit: string | null): PostReading {
  return { verdict: 'clean', commit, said };
}

export function objects(said: string, commit: string | null, code = 'review-objects'): PostReading {
  return { verdict: 'objects', commit, said, code };
}

export function hasFindings(said: string, commit: string | null): PostReading {
  return objects(said, commit, 'review-findings-open');
}

export function asksForPerson(commit: string | null): PostReading {
  const next = `Push a version that it can approve, or ${ASK_ANOTHER}.`;
  return { verdict: 'objects', commit, said: 'asked for a person to review', code: 'review-objects', next };
}

export function separateFromVerdict(reading: PostReading): PostReading {
  return { ...reading, isSeparate: true };
}

export function declined(said: string, commit: string | null = null): PostReading {
  return { verdict: 'declined', commit, said };
}

export function running(commit: string | null = null): PostReading {
  return { verdict: 'running', commit, said: 'is still reviewing' };
}

export function unrecognised(said: string, commit: string | null = null): PostReading {
  return { verdict: 'unrecognised', commit, said };
}

/** The commit that the forge attached a review to. A comment has none. */
export function commitOf(post: Post | Review): string | null {
  return isReview(post) ? post.commit : null;
}

/** When the text last changed. */
export function writtenAt(post: Post): Instant {
  return post.editedAt ?? post.at;
}
