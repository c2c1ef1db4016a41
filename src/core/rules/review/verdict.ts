// Turns what one reviewer has said into an outcome.
import { beforeUpdates, whyStale } from '../../evidence/currency.ts';
import { given } from '../../evidence/parts.ts';
import { failed, type Outcome, passed, pending, unknown } from '../../result.ts';
import { ASK_ANOTHER, commitOf, isReview, type Reviewer, type ReviewContext } from '../../reviewers/reviewer.ts';
import { countOf, shortSha } from '../../text/phrases.ts';
import type { Instant } from '../../time.ts';
import type { Context } from '../rule.ts';
import { type Assignment, activityOf, commitBy, imitations, isReviewer, type ReviewFacts } from './identity.ts';
import { type ReviewerStatement, statementsOf } from './statements.ts';

/** A reviewer does not vouch for its own work, but it can still object to it. */
export function assessReviewer(assignment: Assignment, facts: ReviewFacts, context: Context): Outcome {
  const outcome = assessAcrossUpdates(assignment, facts, context);
  if (outcome.status === 'failed') return outcome;
  const ownWork = (deed: string, remedy: string): Outcome =>
    pending(
      'review-missing',
      `${assignment.reviewer.title}'s account ${deed}, so its review does not count.`,
      `${remedy}, or ${ASK_ANOTHER}.`,
    );
  if (isReviewer(context.change.author, assignment))
    return ownWork('opened this pull request', 'Name a second reviewer in the policy');
  const commit = commitBy(assignment, facts.commits);
  return commit
    ? ownWork(`wrote or co-wrote ${shortSha(commit.sha)}`, 'Replace its commits with your own work')
    : outcome;
}

/** The reviewer gave no verdict on that head. */
const NO_VERDICT = ['review-missing', 'review-stale', 'review-declined'];

/** The newest head with a verdict decides. A verdict in a check stays with its commit, and such a reviewer runs again. */
function assessAcrossUpdates(assignment: Assignment, facts: ReviewFacts, context: Context): Outcome {
  const outcome = assessStatements(assignment, facts, context);
  if (!NO_VERDICT.includes(outcome.code) || assignment.reviewer.readCheck) return outcome;
  for (const { change, history, reviewed, replacedAt } of beforeUpdates(context.change, facts.history)) {
    const reviews = facts.reviews.map((review) => ({ ...review, commit: reviewed(review.commit) }));
    const earlier = assessStatements(assignment, { ...facts, reviews, history }, { ...context, change }, replacedAt);
    if (!NO_VERDICT.includes(earlier.code))
      return { ...earlier, message: `${earlier.message} The branch was updated since, and its patch is the same.` };
  }
  return outcome;
}

/** A reviewer that declines to review an update, made at `replacedAt`, takes back nothing. */
function assessStatements(
  assignment: Assignment,
  facts: ReviewFacts,
  context: Context,
  replacedAt: Instant | null = null,
): Outcome {
  const { reviewer, thresholds } = assignment;
  const { title, askAgain } = reviewer;
  const { change } = context;
  const situation: ReviewContext = {
    head: change.head,
    thresholds,
    activity: activityOf(assignment, facts),
    whyStale: (commit, at) => whyStale(commit, at, change, facts.history),
  };
  const statements = statementsOf(reviewer, situation, change, facts.history);
  const declinesUpdate = ({ reading, time }: ReviewerStatement): boolean =>
    reading.verdict === 'declined' && replacedAt !== null && time >= Date.parse(replacedAt);
  const counted = decisive(
    statements.filter((statement) => statement.stale === null && !declinesUpdate(statement)),
    change.head,
  );
  if (counted) return outcomeOf(counted, reviewer, situation, context);

  const [newest] = statements;
  if (!newest) {
    const message = `${title} has not reviewed ${shortSha(change.head)}.${imitations(assignment, facts, context.evidence.capabilities)}`;
    return pending('review-missing', message, askAgain);
  }
  return pending('review-stale', describeStale(newest, reviewer, change.head), askAgain);
}

function describeStale(statement: ReviewerStatement, reviewer: Reviewer, head: string): string {
  const { reading, stale } = statement;
  const subject = subjectOf(statement, reviewer);
  if (reading.commit === null || head.startsWith(reading.commit))
    return `${subject} ${reading.said}, but that ${stale}.`;
  const commit = shortSha(reading.commit);
  const what =
    reading.verdict === 'clean' || reading.verdict === 'objects'
      ? `${subject} reviewed ${commit} (${reading.rating ?? reading.said})`
      : `${subject} ${reading.said} (commit ${commit})`;
  return `${what}, but the head is now ${shortSha(head)}.`;
}

/** A finding that is separate from the verdict decides, unless the verdict is already an objection. */
function decisive(current: readonly ReviewerStatement[], head: string): ReviewerStatement | undefined {
  const verdict = latestVerdict(
    current.filter(({ reading }) => !reading.isSeparate),
    head,
  );
  if (verdict?.reading.verdict === 'objects') return verdict;
  const separate = current.filter(({ reading }) => reading.isSeparate);
  return separate.find(({ reading }) => reading.verdict === 'objects') ?? separate[0] ?? verdict;
}

/** The latest wins, with two exceptions. */
function latestVerdict(current: readonly ReviewerStatement[], head: string): ReviewerStatement | undefined {
  const [latest] = current;
  // An unreadable review may be an objection. A comment does not cancel it, since comments are edited for many reasons.
  if (latest?.reading.verdict === 'clean') {
    const review = current.find((each) => !isComment(each) && isVerdict(each));
    const isUnreadable = review?.reading.verdict === 'unrecognised' || review?.reading.verdict === 'tampered';
    const commit = (review?.post && commitOf(review.post)) ?? head;
    return isUnreadable && commit === head ? review : latest;
  }
  // Running out of quota does not cancel an objection, and must not let the fallback reviewer count instead.
  if (latest?.reading.verdict !== 'declined') return latest;
  const earlier = current.find(isVerdict);
  return earlier && earlier.reading.verdict !== 'clean' ? earlier : latest;
}

function isVerdict({ reading }: ReviewerStatement): boolean {
  return reading.verdict !== 'declined' && reading.verdict !== 'running';
}

function isComment({ post }: ReviewerStatement): boolean {
  return post !== null && !isReview(post);
}

function subjectOf({ reading }: ReviewerStatement, { title }: Reviewer): string {
  return reading.verdict === 'tampered' ? `${title}'s post` : title;
}

function outcomeOf(
  statement: ReviewerStatement,
  reviewer: Reviewer,
  situation: ReviewContext,
  context: Context,
): Outcome {
  const { reading, post } = statement;
  const { askAgain } = reviewer;
  const message = `On ${shortSha(situation.head)}, ${reviewer.title} ${reading.said}.`;
  switch (reading.verdict) {
    case 'clean': {
      const mayHaveOlderFindings = reviewer.incremental && situation.activity.reviews.some((other) => other !== post);
      const outcome = mayHaveOlderFindings ? unlessThreadsAreOpen(message, context) : passed(message);
      return (post && reviewer.corroborate?.(post, situation)) ?? outcome;
    }
    case 'objects':
      return failed(reading.code, message, reading.next ?? 'Address what it found, and push.');
    case 'declined':
      return pending('review-declined', message, `Restore its quota, or remove what made it skip or fail. ${askAgain}`);
    case 'running':
      return pending('review-running', message, `Wait for it. If it never ends, ask again. ${askAgain}`);
    case 'withdrawn':
      return pending(
        'review-withdrawn',
        message,
        `Ask again, after a new commit if it has nothing to add. ${askAgain}`,
      );
    case 'unrecognised':
      return unknown(
        'review-unrecognised',
        message,
        `Address what it says, push and ask again; or ${ASK_ANOTHER}. ${askAgain}`,
      );
    case 'tampered':
      return unknown(
        'review-edited',
        `${subjectOf(statement, reviewer)} ${reading.said}, so it was discarded.`,
        // A submitted review cannot be deleted.
        `${isComment(statement) ? 'Delete that post' : 'Push a new commit'}. ${askAgain}`,
      );
  }
}

function unlessThreadsAreOpen(message: string, { evidence }: Context): Outcome {
  return given(evidence, ['threads'], ({ threads }) => {
    const open = threads.filter(({ resolved }) => !resolved).length;
    return open === 0
      ? passed(message)
      : failed(
          'review-findings-open',
          `${message} It reports only what is new, and ${countOf(open, 'unresolved thread')} may hold its earlier findings.`,
          'Address and resolve the threads.',
        );
  });
}
