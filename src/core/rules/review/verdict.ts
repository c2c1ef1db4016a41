// Turns what one reviewer has said into an outcome.
import { whyStale } from '../../evidence/currency.ts';
import { given } from '../../evidence/parts.ts';
import { failed, type Outcome, passed, pending, unknown } from '../../result.ts';
import type { Reviewer, Situation } from '../../reviewers/reviewer.ts';
import { countOf, shortSha } from '../../text/phrases.ts';
import type { Context } from '../rule.ts';
import { type Assignment, activityOf, imitations, isReviewer, type ReviewFacts } from './identity.ts';
import { type Statement, statementsOf } from './statements.ts';

export function assessReviewer(assignment: Assignment, facts: ReviewFacts, context: Context): Outcome {
  const { reviewer, thresholds } = assignment;
  const { title, askAgain } = reviewer;
  const { change } = context;
  if (isReviewer(change.author, assignment)) {
    const message = `${title}'s account opened this change, so its review does not count.`;
    return pending('review-missing', message, 'Get another review.');
  }
  const situation: Situation = {
    head: change.head,
    thresholds,
    activity: activityOf(assignment, facts),
    whyStale: (commit, at) => whyStale(commit, at, change, facts.history),
  };
  const statements = statementsOf(reviewer, situation, change, facts.history);
  const counted = decisive(statements.filter(({ stale }) => stale === null));
  if (counted) return outcomeOf(counted, reviewer, situation, context);

  const [newest] = statements;
  if (!newest) {
    const message = `${title} has not reviewed ${shortSha(change.head)}.${imitations(assignment, facts, change)}`;
    return pending('review-missing', message, askAgain);
  }
  const why = newest.stale?.replace(', but', ' and');
  return pending('review-stale', `${subjectOf(newest, reviewer)} ${newest.reading.said}, but that ${why}.`, askAgain);
}

/** The latest wins. But running out of quota takes back no objection, and must not open the door to a fallback. */
function decisive(current: readonly Statement[]): Statement | undefined {
  const [latest] = current;
  if (latest?.reading.verdict !== 'declined') return latest;
  const earlier = current.find(({ reading }) => reading.verdict !== 'declined' && reading.verdict !== 'running');
  return earlier && earlier.reading.verdict !== 'clean' ? earlier : latest;
}

function subjectOf({ reading }: Statement, { title }: Reviewer): string {
  return reading.verdict === 'tampered' ? `A post of ${title}` : title;
}

function outcomeOf(statement: Statement, reviewer: Reviewer, situation: Situation, context: Context): Outcome {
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
      return failed(reading.code, message, 'Address what it found, and push.');
    case 'declined':
      return pending('review-declined', message, askAgain);
    case 'running':
      return pending('review-running', message, 'Wait for it.');
    case 'withdrawn':
      return pending('review-withdrawn', message, askAgain);
    case 'unrecognised':
      return unknown('review-unrecognised', message, askAgain);
    case 'tampered':
      return unknown(
        'review-edited',
        `${subjectOf(statement, reviewer)} ${reading.said}, so it was discarded.`,
        `Delete that post. ${askAgain}`,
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
