import { withoutUpdates } from '../../evidence/currency.ts';
import type { Check, Facts, Post, Review } from '../../evidence/evidence.ts';
import { isReview } from '../../reviewers/reviewer.ts';
import { shortSha } from '../../text/phrases.ts';
import { type Decoy, lookAlike, OUTSIDER, olderHead, pageMissing, present } from '../decoy.ts';
import type { Context } from '../rule.ts';
import { type Assignment, appOf, isReviewer } from './identity.ts';

/** Each decoy mutates the posts of every listed reviewer, so that a second reviewer cannot mask it. */
export function reviewDecoys(assignments: readonly Assignment[], { change, evidence, now }: Context): Decoy[] {
  const { reviews, comments, checks, history } = evidence;
  const isTheirs = ({ author }: Post): boolean => assignments.some((each) => isReviewer(author, each));
  const apps = assignments.flatMap((each) => appOf(each) ?? []);
  const mutated = (
    mutate: (post: Post | Review) => Partial<Review>,
    mutateCheck: (check: Check) => Check | [],
  ): Partial<Facts> => {
    const inPosts = <T extends Post>(posts: readonly T[]): T[] =>
      posts.map((post) => (isTheirs(post) ? { ...post, ...mutate(post) } : post));
    const inCheck = (check: Check): Check | [] => (apps.includes(check.app) ? mutateCheck(check) : check);
    return {
      ...(reviews.observed && { reviews: inPosts(reviews.value) }),
      ...(comments.observed && { comments: inPosts(comments.value) }),
      ...(checks.observed && { checks: checks.value.flatMap(inCheck) }),
    };
  };
  const old = olderHead(change.head);
  const moved = (post: Post | Review): Partial<Review> => ({
    body: post.body.replaceAll(shortSha(change.head), shortSha(old)),
    ...(isReview(post) && { commit: old }),
  });
  const posts = [...(reviews.observed ? reviews.value : []), ...(comments.observed ? comments.value : [])];
  const isTextRead = assignments.some(
    (each) => !each.reviewer.ignoresText && posts.some(({ author }) => isReviewer(author, each)),
  );
  return present(
    {
      name: 'review-of-old-head',
      story: 'The AI review is for an older head.',
      facts: { ...mutated(moved, () => []), ...(history.observed && { history: withoutUpdates(history.value) }) },
    },
    {
      name: 'review-by-look-alike',
      story: 'A look-alike account posted the AI review.',
      facts: mutated(
        ({ author }) => ({ author: lookAlike(author) }),
        (check) => ({ ...check, appId: null }),
      ),
    },
    isTextRead && {
      name: 'review-edited',
      story: "Someone else edited the reviewer's post.",
      facts: mutated(
        () => ({ editedAt: now, otherEditors: [OUTSIDER.login] }),
        () => [],
      ),
    },
    pageMissing('reviews'),
  );
}
