import { withoutUpdates } from '../../evidence/currency.ts';
import type { Review } from '../../evidence/evidence.ts';
import { isPerson } from '../../evidence/people.ts';
import { type Decoy, lookAlike, olderHead, present } from '../decoy.ts';
import type { Context } from '../rule.ts';
import type { ApprovalFacts } from './approvers.ts';

interface Asked {
  readonly count: number;
  /** Whether it matters who approves. */
  readonly isNamed: boolean;
  readonly allowsContributors: boolean;
}

/** Each decoy mutates every human approval, so that no spare one hides it. */
export function approvalDecoys(
  { reviews, commits, history }: ApprovalFacts,
  { change, agents }: Context,
  { count, isNamed, allowsContributors }: Asked,
): Decoy[] {
  const { headArrivedAt } = history;
  const isApproval = ({ state, author }: Review): boolean => state === 'approved' && isPerson(author, agents);
  const decoy = (name: string, story: string, mutate: (review: Review) => Partial<Review>): Decoy => ({
    name: `approval-${name}`,
    story,
    facts: {
      reviews: reviews.map((review) => (isApproval(review) ? { ...review, ...mutate(review) } : review)),
      patches: null,
      history: withoutUpdates(history),
    },
  });
  const approvers = reviews.filter(isApproval).map(({ author }) => author.login);
  const tooFew = [...new Set(approvers)].slice(0, count - 1);
  return present(
    count > 1 &&
      decoy('one-short', 'One approval is lacking.', ({ author }) =>
        tooFew.includes(author.login) ? {} : { state: 'dismissed' },
      ),
    decoy('of-old-head', 'The approval is for an older head.', () => ({ commit: olderHead(change.head) })),
    headArrivedAt !== null &&
      decoy('before-head', 'The approval names the head, but came before it arrived.', () => ({ at: headArrivedAt })),
    decoy('dismissed', 'The approval was dismissed.', () => ({ state: 'dismissed' })),
    decoy('without-access', 'The approver cannot write.', () => ({ canWrite: false })),
    decoy('by-author', 'The approver is the author.', () => ({ author: change.author })),
    decoy('by-bot', 'The approver is a bot.', ({ author }) => ({ author: { ...author, bot: true } })),
    isNamed &&
      decoy('by-look-alike', 'A look-alike account approved.', ({ author }) => ({ author: lookAlike(author) })),
    !allowsContributors &&
      commits.slice(-1).map((last) => ({
        name: 'approval-by-merger',
        story: 'The approver merged the base in, and changed the patch on the way.',
        facts: { commits: [...commits, { ...last, merge: true, cleanBaseMerge: undefined, writers: approvers }] },
      }))[0],
    !allowsContributors &&
      commits.length > 0 && {
        name: 'approval-by-co-author',
        story: 'The approver wrote a commit of the pull request.',
        facts: { commits: commits.map((commit) => ({ ...commit, writers: [...commit.writers, ...approvers] })) },
      },
  );
}
