import * as z from 'zod';
import { authoredCommits, sameLogin } from '../../evidence/people.ts';
import { Login, oneOrMany } from '../../policy/values.ts';
import { failed, type Outcome, passed } from '../../result.ts';
import { countOf, listOf, shortSha } from '../../text/phrases.ts';
import { APPROVAL_PARTS, approversOf } from '../approvals/approvers.ts';
import { enough } from '../approvals/index.ts';
import { defineRule } from '../rule.ts';
import { bumpsIn } from './bumps.ts';
import { dependencyDecoys } from './decoys.ts';
import { SIZES } from './versions.ts';

export const dependencies = defineRule({
  kind: 'dependencies',
  summary:
    "The pull request is a dependency bot's own, every commit but a clean merge of the base signed by it, and its largest bump is at most `max-bump`. A larger or unreadable bump needs a human approval. Below version 1, a bump of the first number that is not zero is major.",
  options: z.strictObject({
    by: oneOrMany(Login).describe(
      'The bots, such as `"dependabot[bot]"`. Renovate needs `commitBodyTable: true` to state its bumps. Its table omits digest updates, so a group of packages needs a person.',
    ),
    'max-bump': z.enum(SIZES).default('patch').describe('The largest bump that needs no human.'),
  }),
  codes: {
    'dependency-foreign': 'The pull request, or one of its commits, is not provably by the bot.',
    'bump-too-large': 'A bump is larger than `max-bump`, and no human has approved.',
    'bump-unreadable': 'The size of a bump cannot be read from the commit messages, and no human has approved.',
  },
  needs: APPROVAL_PARTS,
  onCombinedCommit: () => null,
  assess({ by, 'max-bump': limit }, facts, context) {
    const { author, fork } = context.change;
    const commits = authoredCommits(facts.commits);
    if (!by.includes(author.login.toLowerCase()))
      return failed(
        'dependency-foreign',
        `The pull request is not a dependency update: its author, ${author.login}, is not among ${listOf(by)}.`,
        `Leave the update to ${listOf(by)}. Other pull requests need a policy that gives this rule a "when", or an alternative under "any".`,
      );
    const foreign = (message: string): Outcome =>
      failed(
        'dependency-foreign',
        message,
        `Have ${author.login} recreate it in this repository, with signed commits, and put other edits in a pull request of their own.`,
      );
    if (fork || commits.length === 0)
      return foreign(
        `The pull request is not a dependency update: it ${fork ? 'comes from a fork' : 'has no commit'}.`,
      );
    // Anyone can type the bot's address into a commit. Only a signature shows who made it.
    const unproven = commits.filter(
      (commit) => ![commit.author, commit.signedBy].every((login) => login && sameLogin(login, author.login)),
    );
    if (unproven.length > 0)
      return foreign(
        `Not authored and signed by ${author.login}: ${listOf(unproven.map(({ sha }) => shortSha(sha)))}.`,
      );

    const bumps = commits.flatMap(({ message }) => bumpsIn(message));
    const large = bumps.filter(({ size }) => size && SIZES.indexOf(size) > SIZES.indexOf(limit));
    const unreadable = bumps.filter(({ size }) => size === null);
    if (large.length + unreadable.length === 0)
      return passed(`${author.login} made ${countOf(bumps.length, 'bump')}, none above ${limit}.`);

    const [code, why] =
      large.length > 0
        ? ['bump-too-large', `Above ${limit}: ${listOf(large.map(({ label, size }) => `${label} (${size})`))}.`]
        : ['bump-unreadable', `The size of this bump cannot be read: ${listOf(unreadable.map(({ label }) => label))}.`];
    const approval = enough(approversOf(facts, context), 1, [], context);
    return {
      ...approval,
      code: approval.status === 'pending' ? code : approval.code,
      message: `${why} ${approval.message}`,
    };
  },
  decoys: (options, facts, context) => dependencyDecoys(options['max-bump'] === 'major', facts, context),
});
