import type { Review } from '../../evidence/evidence.ts';
import { type Decoy, lookAlike, olderHead, present } from '../decoy.ts';
import type { Context } from '../rule.ts';
import type { ApprovalFacts } from './approvers.ts';

/** `isNamed`: whether it matters who approves. Each decoy spoils every human approval, so that no spare one hides it. */
export function approvalDecoys(
  { reviews, commits, history: { headArrivedAt } }: ApprovalFacts,
  { change, agents }: Context,
  count: number,
  isNamed: boolean,
): Decoy[] {
  const isApproval = ({ state, author }: Review): boolean =>
    state === 'approved' && !author.bot && !agents.has(author.login.toLowerCase());
  const decoy = (name: string, story: string, spoil: (review: Review) => Partial<Review>): Decoy => ({
    name: `approval-${name}`,
    story,
    facts: {
      reviews: reviews.map((review) => (isApproval(review) ? { ...review, ...spoil(review) } : review)),
      patches: null,
    },
  });
  const approvers = reviews.filter(isApproval).map(({ author }) => author.login);
  const tooFew = [...new Set(approvers)].slice(0, count - 1);
  return present(
    count > 1 &&
      decoy('one-short', 'One approval is lacking.', ({ author }) =>
        tooFew.includes(author.login) ? {} : { state: 'dismissed' },
      ),
    decoy('of-old-head', 'The approval is of an older head.', () => ({ commit: olderHead(change.head) })),
    headArrivedAt !== null &&
      decoy('before-head', 'The approval names the head, but came before it arrived.', () => ({ at: headArrivedAt })),
    decoy('dismissed', 'The approval was dismissed.', () => ({ state: 'dismissed' })),
    decoy('without-access', 'The approver cannot write.', () => ({ canWrite: false })),
    decoy('by-author', 'The approver is the author.', () => ({ author: change.author })),
    decoy('by-bot', 'The approver is a bot.', ({ author }) => ({ author: { ...author, bot: true } })),
    isNamed &&
      decoy('by-look-alike', 'A look-alike account approved.', ({ author }) => ({ author: lookAlike(author) })),
    commits.length > 0 && {
      name: 'approval-by-co-author',
      story: 'The approver wrote a commit of the change.',
      facts: { commits: commits.map((commit) => ({ ...commit, writers: [...commit.writers, ...approvers] })) },
    },
  );
}
