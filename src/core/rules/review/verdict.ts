// Turns what one reviewer posted into an outcome. Identity, tampering and currency are settled here, for all of them.
import { whyEarly, whyStale } from '../../evidence/currency.ts';
import type { Account, Check, Facts, Post, Review } from '../../evidence/evidence.ts';
import { sameLogin } from '../../evidence/people.ts';
import { failed, type Outcome, passed, pending, unknown } from '../../result.ts';
import {
  type Activity,
  type Reading,
  type Reviewer,
  type Situation,
  type Thresholds,
  writtenAt,
} from '../../reviewers/reviewer.ts';
import { listOf, shortSha } from '../../text/phrases.ts';
import type { Instant } from '../../time.ts';
import { latestRuns } from '../checks/latest-runs.ts';
import type { Context } from '../rule.ts';

export interface Assignment {
  readonly reviewer: Reviewer;
  /** The login that the policy names. Null for the reviewer's own bot on GitHub. */
  readonly account: string | null;
  readonly thresholds: Thresholds;
}

export type ReviewFacts = Pick<Facts, 'reviews' | 'history'> & Partial<Pick<Facts, 'comments' | 'checks'>>;

interface Tampering {
  readonly verdict: 'tampered';
  readonly commit: null;
  readonly said: string;
}

interface Statement {
  readonly reading: Reading | Tampering;
  readonly at: Instant;
  readonly sequence: number;
  readonly post: Post | null;
}

/** Of two statements that nothing orders, the more cautious counts. */
const CAUTION = { clean: 0, declined: 1, running: 2, unrecognised: 3, tampered: 4, objects: 5 };

export function assessReviewer(assignment: Assignment, facts: ReviewFacts, context: Context): Outcome {
  const { reviewer, thresholds } = assignment;
  const { change } = context;
  const head = shortSha(change.head);
  if (isReviewer(change.author, assignment)) {
    return pending(
      'review-missing',
      `${reviewer.title}'s account opened this change, so its review does not count.`,
      'Get another review.',
    );
  }
  const situation: Situation = {
    head: change.head,
    thresholds,
    activity: activityOf(assignment, facts, context),
    whyStale: (commit, at) => whyStale(commit, at, change, facts.history),
  };
  // A verdict must name the head. A notice that names no commit is taken to be about the head of its time.
  const staleness = ({ reading: { verdict, commit }, at }: Statement): string | null =>
    commit === null && verdict !== 'clean' ? whyEarly(at, change, facts.history) : situation.whyStale(commit, at);

  const statements = statementsOf(reviewer, situation).toSorted(newestFirst);
  const current = statements.filter((statement) => staleness(statement) === null);
  const [newest] = statements;
  if (!newest)
    return pending(
      'review-missing',
      `${reviewer.title} has not reviewed ${head}.${imitations(assignment, facts, context)}`,
      reviewer.askAgain,
    );
  // Running out of quota afterwards takes back no objection, and must not open the door to a fallback.
  const decisive =
    current[0]?.reading.verdict === 'declined'
      ? current.find(({ reading }) => reading.verdict !== 'declined')
      : undefined;
  const counted = decisive && CAUTION[decisive.reading.verdict] >= CAUTION.unrecognised ? decisive : current[0];
  if (!counted)
    return pending(
      'review-stale',
      `${reviewer.title} ${newest.reading.said}, but that ${staleness(newest)?.replace(', but', ' and')}.`,
      reviewer.askAgain,
    );
  return outcomeOf(counted, reviewer, situation);
}

function outcomeOf({ reading, post }: Statement, reviewer: Reviewer, situation: Situation): Outcome {
  const message = `On ${shortSha(situation.head)}, ${reviewer.title} ${reading.said}.`;
  switch (reading.verdict) {
    case 'clean':
      return (post && reviewer.corroborate?.(post, situation)) ?? passed(message);
    case 'objects':
      return failed(reading.code, message, 'Address what it found, and push.');
    case 'declined':
      return pending('review-declined', message, reviewer.askAgain);
    case 'running':
      return pending('review-missing', message, reviewer.askAgain);
    case 'unrecognised':
      return unknown('review-unrecognised', message, reviewer.askAgain);
    case 'tampered':
      return unknown(
        'review-edited',
        `A post of ${reviewer.title} ${reading.said}, so it was discarded.`,
        `Delete that post. ${reviewer.askAgain}`,
      );
  }
}

/** Anyone can register a login that looks like a bot's, so the built-in identity needs the type and the id too. */
function isReviewer({ login, id, bot }: Account, { reviewer, account }: Assignment): boolean {
  if (account !== null) return sameLogin(login, account) && (bot || !account.endsWith('[bot]'));
  return bot && id === reviewer.bot?.id && sameLogin(login, reviewer.bot.login);
}

function activityOf(assignment: Assignment, facts: ReviewFacts, { change }: Context): Activity {
  const byReviewer = (post: Post): boolean => isReviewer(post.author, assignment);
  const app = appOf(assignment);
  return {
    reviews: facts.reviews.filter(byReviewer),
    // Any writer can edit any comment on Gitea, and it keeps no record of who did.
    comments: change.forge === 'gitea' ? [] : (facts.comments ?? []).filter(byReviewer),
    checks: latestRuns((facts.checks ?? []).filter((check) => check.app === app && check.appId !== null)).map(
      ({ check }) => check,
    ),
  };
}

/** The slug of the app whose checks carry the reviewer's verdict. */
export function appOf({ reviewer, account }: Assignment): string | undefined {
  return reviewer.outputOf && (account?.replace('[bot]', '') ?? reviewer.outputOf);
}

function statementsOf(reviewer: Reviewer, situation: Situation): Statement[] {
  const { comments, reviews, checks } = situation.activity;
  const fromPost = (post: Post | Review): Statement | [] => {
    const reading = tamperingOf(post, reviewer) ?? reviewer.read(post, situation);
    // An edit dates a comment anew. It does not renew a review's verdict.
    const at = 'state' in post && reading?.verdict !== 'tampered' ? post.at : writtenAt(post);
    return reading ? { reading, post, at, sequence: 'sequence' in post ? post.sequence : 0 } : [];
  };
  const fromCheck = (check: Check): Statement | [] => {
    const reading = reviewer.readCheck?.(check, situation);
    const at = check.completedAt ?? check.startedAt ?? check.triggeredAt;
    return reading && at ? { reading, post: null, at, sequence: 0 } : [];
  };
  return [...[...comments, ...reviews].flatMap(fromPost), ...checks.flatMap(fromCheck)];
}

/** Whatever the text says now, it may have been a worse verdict. Nobody can edit the state of a formal review. */
function tamperingOf({ otherEditors }: Post, reviewer: Reviewer): Tampering | null {
  if (otherEditors?.length === 0 || reviewer.ignoresText) return null;
  return {
    verdict: 'tampered',
    commit: null,
    said: otherEditors ? `was edited by ${listOf(otherEditors)}` : 'was edited, and the forge does not say by whom',
  };
}

function newestFirst(a: Statement, b: Statement): number {
  const areBothReviews = a.sequence > 0 && b.sequence > 0;
  return (
    Date.parse(b.at) - Date.parse(a.at) ||
    (areBothReviews ? b.sequence - a.sequence : 0) ||
    CAUTION[b.reading.verdict] - CAUTION[a.reading.verdict]
  );
}

/** Explains a reviewer that seems to have spoken, but whose posts were discarded. */
function imitations(assignment: Assignment, facts: ReviewFacts, { change }: Context): string {
  const bare = (login: string): string => login.toLowerCase().replace('[bot]', '');
  const expected = bare(assignment.account ?? assignment.reviewer.bot?.login ?? '');
  const post = [...facts.reviews, ...(facts.comments ?? [])].find(
    ({ author }) => bare(author.login) === expected && !isReviewer(author, assignment),
  );
  if (post)
    return ` Posts by ${post.author.login} were discarded: that is not its account. If it is, name it in "account".`;
  return change.forge === 'gitea' && assignment.reviewer.readsComments
    ? ' On Gitea only review bodies count, not comments.'
    : '';
}
