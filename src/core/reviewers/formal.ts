import type { Post, Review } from '../evidence/evidence.ts';
import { clean, isReview, objects, type PostReading, type Reviewer } from './reviewer.ts';
import { sampleFormalReview } from './sample.ts';

/** What a request for changes or a dismissal says, whoever the reviewer is and whatever the body holds. */
export function formalObjection(post: Post | Review): PostReading | null {
  if (!isReview(post)) return null;
  const { state, commit } = post;
  if (state === 'dismissed') return { verdict: 'withdrawn', commit, said: 'had its review dismissed' };
  return state === 'changes-requested' ? objects('requested changes', commit) : null;
}

export function isApproval(post: Post | Review): post is Review {
  return isReview(post) && post.state === 'approved';
}

/** Any other account, judged by its formal review. */
export function formalReviewer(login: string): Reviewer {
  return {
    name: login,
    title: login,
    bot: null,
    verdictsIn: ['approval'],
    readsComments: false,
    ignoresText: true,
    thresholds: [],
    configPaths: [],
    askAgain: `Request a review from ${login}.`,
    sample: sampleFormalReview,
    read: (post) => (isApproval(post) ? clean('approved', post.commit) : null),
  };
}
