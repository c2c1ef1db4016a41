// Which posts and checks are a reviewer's own.
import type { Capabilities } from '../../evidence/capabilities.ts';
import type { Account, Commit, Facts, Post } from '../../evidence/evidence.ts';
import { authoredCommits, sameLogin } from '../../evidence/people.ts';
import { slugOf } from '../../reviewers/index.ts';
import type { Activity, Reviewer, Thresholds } from '../../reviewers/reviewer.ts';

export interface Assignment {
  readonly reviewer: Reviewer;
  /** The login that the policy names. Null for the reviewer's own bot on GitHub. */
  readonly account: string | null;
  readonly thresholds: Thresholds;
}

export type ReviewFacts = Pick<Facts, 'reviews' | 'history' | 'commits'> & Partial<Pick<Facts, 'comments' | 'checks'>>;

/** Anyone can register a login that looks like a bot's, so the built-in identity needs the type and the id too. */
export function isReviewer({ login, id, bot }: Account, { reviewer, account }: Assignment): boolean {
  if (account !== null) return sameLogin(login, account) && (bot || !account.endsWith('[bot]'));
  return bot && id === reviewer.bot?.id && sameLogin(login, reviewer.bot.login);
}

/** A commit that the reviewer's account wrote, helped to write or committed. */
export function commitBy({ reviewer, account }: Assignment, commits: readonly Commit[]): Commit | undefined {
  const login = account ?? reviewer.bot?.login ?? '';
  const hasItsAddress = (email: string): boolean => account === null && email.startsWith(`${reviewer.bot?.id}+`);
  return authoredCommits(commits).find(
    ({ writers, authorEmail }) => writers.some((writer) => sameLogin(writer, login)) || hasItsAddress(authorEmail),
  );
}

/** The slug of the app whose checks carry the reviewer's verdict. */
export function appOf({ reviewer, account }: Assignment): string | undefined {
  return reviewer.outputOf && (account === null ? reviewer.outputOf : slugOf(account));
}

export function activityOf(assignment: Assignment, facts: ReviewFacts): Activity {
  const byReviewer = (post: Post): boolean => isReviewer(post.author, assignment);
  const app = appOf(assignment);
  const posts = (facts.comments ?? []).filter(byReviewer);
  return {
    reviews: facts.reviews.filter(byReviewer),
    comments: posts.filter(({ isReply }) => !isReply),
    replies: posts.filter(({ isReply }) => isReply),
    // A commit status has no app id, and any user could be named like the app.
    checks: (facts.checks ?? []).filter((check) => check.app === app && check.appId !== null),
  };
}

/** Explains a reviewer that seems to have spoken, but whose posts were discarded. */
export function imitations(assignment: Assignment, facts: ReviewFacts, forge: Capabilities): string {
  const expected = slugOf(assignment.account ?? assignment.reviewer.bot?.login ?? '');
  const [login] = [...facts.reviews, ...(facts.comments ?? [])]
    .filter(({ author }) => slugOf(author.login) === expected && !isReviewer(author, assignment))
    .map(({ author }) => author.login)
    .toSorted();
  if (login) return ` Posts by ${login} were discarded: that is not its account. If it is, name it in "account".`;
  return !forge.tracksCommentEdits && assignment.reviewer.readsComments
    ? ` On ${forge.title} only review bodies count, not comments.`
    : '';
}
