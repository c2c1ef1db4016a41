import { accountOf, type Who } from './accounts.ts';
import { addEvent } from './pulls.ts';
import { type Comment, nextId, type Pull, type Repo, type Review } from './state.ts';

const REVIEW_STATES = {
  approve: 'APPROVED',
  'request-changes': 'CHANGES_REQUESTED',
  comment: 'COMMENTED',
  pending: 'PENDING',
};
export type ReviewState = keyof typeof REVIEW_STATES;

export function newComment(repo: Repo, pull: Pull, by: Who, body: string): Comment {
  pull.updatedAt = repo.clock.tick();
  const author = accountOf(repo.site, by);
  return { id: nextId(repo.site), author, body, createdAt: repo.clock.now, isMinimized: false, edits: [] };
}

export function editComment(repo: Repo, pull: Pull, comment: Comment, by: Who, body: string) {
  pull.updatedAt = repo.clock.tick();
  comment.edits.push({ editor: accountOf(repo.site, by), at: repo.clock.now, replaced: comment.body });
  comment.body = body;
}

export function addReview(repo: Repo, pull: Pull, by: Who, state: ReviewState, body = '', commit = pull.head): Review {
  const review = { ...newComment(repo, pull, by, body), state: REVIEW_STATES[state], commit };
  pull.reviews.push(review);
  pull.reviewRequests = pull.reviewRequests.filter((account) => account !== review.author);
  return review;
}

/** Each reviewer's last approval or request for changes, unless it was dismissed. */
export function verdictsOf(pull: Pull): Review[] {
  const opinions = pull.reviews.filter((review) => !['COMMENTED', 'PENDING'].includes(review.state));
  return latestByAuthor(opinions).filter((review) => review.state !== 'DISMISSED');
}

export const latestByAuthor = (reviews: Review[]) => [...new Map(reviews.map((each) => [each.author, each])).values()];

export function dismissReview(repo: Repo, pull: Pull, reviewer: Who, by: Who) {
  const review = verdictsOf(pull).find(({ author }) => author === accountOf(repo.site, reviewer));
  if (!review) throw new Error('That reviewer has no verdict to dismiss.');
  repo.clock.tick();
  addEvent(repo, pull, 'ReviewDismissedEvent', by, { review, previousReviewState: review.state });
  review.state = 'DISMISSED';
}
