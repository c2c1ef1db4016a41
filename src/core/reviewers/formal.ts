import type { Review } from '../evidence/evidence.ts';
import { isReview, type Reading, type Reviewer } from './reviewer.ts';

/** What the state of a formal review says, whatever its body does. */
export function formalReading({ state, commit }: Review): Reading | null {
  if (state === 'commented') return null;
  if (state === 'approved') return { verdict: 'clean', commit, said: 'approved' };
  if (state === 'dismissed') return { verdict: 'running', commit, said: 'had its review dismissed' };
  return { verdict: 'objects', commit, said: 'requested changes', code: 'review-objects' };
}

/** Any other account, judged by its formal review. */
export function formalReviewer(login: string): Reviewer {
  return {
    name: login,
    title: login,
    bot: null,
    readsComments: false,
    ignoresText: true,
    thresholds: [],
    askAgain: `Request a review from ${login}.`,
    read: (post) => (isReview(post) ? formalReading(post) : null),
  };
}
