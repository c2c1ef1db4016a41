import type { Commit } from '../../evidence/evidence.ts';
import { authoredCommits } from '../../evidence/people.ts';
import { type ApprovalFacts, approversOf } from '../approvals/approvers.ts';
import { type Decoy, lookAlike, OUTSIDER, present } from '../decoy.ts';
import type { Context } from '../rule.ts';

const GROUP_WITH_DIGEST = `Update all patches

| datasource | package | from  | to    |
| ---------- | ------- | ----- | ----- |
| npm        | decoy   | 1.0.0 | 1.0.1 |
`;

export function dependencyDecoys(allowsMajor: boolean, facts: ApprovalFacts, context: Context): Decoy[] {
  const withCommit = (name: string, story: string, fields: Partial<Commit>): Decoy => ({
    name,
    story,
    facts: {
      commits: [
        ...facts.commits,
        ...authoredCommits(facts.commits)
          .slice(-1)
          .map((last) => ({ ...last, ...fields })),
      ],
    },
  });
  const isUnapproved = approversOf(facts, context).logins.length === 0;
  return present(
    withCommit('bump-with-foreign-commit', 'Someone else added a commit.', { author: OUTSIDER.login }),
    withCommit('bump-with-foreign-merge', 'Someone merged the base in, and changed the patch on the way.', {
      author: OUTSIDER.login,
      merge: true,
    }),
    withCommit('bump-unsigned', "A commit has the bot's address, but not its signature.", { signedBy: null }),
    {
      name: 'bump-by-look-alike',
      story: 'A look-alike account opened the pull request.',
      change: { author: lookAlike(context.change.author) },
    },
    { name: 'bump-from-fork', story: 'The pull request comes from a fork.', change: { fork: true } },
    isUnapproved && withCommit('bump-unstated', 'A commit of the bot states no bump.', { message: 'Update things' }),
    isUnapproved &&
      withCommit('bump-hidden-digest', "A group's table lists a patch, and omits a digest.", {
        message: GROUP_WITH_DIGEST,
      }),
    isUnapproved &&
      !allowsMajor &&
      withCommit('bump-major', 'A major bump is included too.', { message: 'Bumps decoy from 1.0.0 to 2.0.0.' }),
  );
}
