// A request for changes blocks the merge until someone independent of the pull request ends it.
import { latestVerdicts } from '../evidence/currency.ts';
import type { Commit, Review } from '../evidence/evidence.ts';
import { given } from '../evidence/parts.ts';
import { isPerson, sameLogin } from '../evidence/people.ts';
import { allOf, failed, type Outcome, passed, unknown } from '../result.ts';
import { whyNotIndependent } from '../rules/approvals/independence.ts';
import type { Context } from '../rules/rule.ts';
import { listOf } from '../text/phrases.ts';
import { isAfter } from '../time.ts';

export const OBJECTION_CODES = {
  'changes-requested':
    "Someone with write access has requested changes. A person's request still counts if it was dismissed by someone who is not independent.",
  'objector-unconfirmed': 'The forge would not say whether someone who requested changes can write.',
  'dismisser-unknown': "The forge would not say who dismissed a person's request for changes.",
};

const NO_OBJECTION = passed('Nobody with write access has requested changes.');

export function hasNoObjection(context: Context): Outcome {
  return given(context.evidence, ['reviews'], ({ reviews }) => {
    const verdicts = latestVerdicts(reviews).filter(({ canWrite }) => canWrite !== false);
    const objections = verdicts.filter(({ state }) => state === 'changes-requested');
    const unmet = [
      ...(objections.length > 0 ? [undismissed(objections)] : []),
      ...verdicts
        .filter((review) => wasDismissedByAnother(review, context))
        .map((review) =>
          given(context.evidence, ['commits'], ({ commits }) => afterDismissal(review, verdicts, commits, context)),
        )
        .filter(({ status }) => status !== 'passed'),
    ];
    return unmet.length > 0 ? allOf(unmet) : NO_OBJECTION;
  });
}

function undismissed(objections: readonly Review[]): Outcome {
  const who = listOf(objections.map(({ author }) => author.login));
  const next = `Address the review and ask ${who} to approve, or have an independent maintainer dismiss it.`;
  return objection(objections, `${who} requested changes.`, next);
}

function objection(objections: readonly Review[], message: string, next: string): Outcome {
  return objections.some(({ canWrite }) => canWrite)
    ? failed('changes-requested', message, next)
    : unknown('objector-unconfirmed', `${message} The forge did not say whether they can write.`, next);
}

/** Evidence of release 0.1 has no `by` at all, and its dismissals count as they did. */
function wasDismissedByAnother({ author, state, dismissal }: Review, { agents }: Context): boolean {
  if (state !== 'dismissed' || dismissal?.was !== 'changes-requested' || dismissal.by === undefined) return false;
  return isPerson(author, agents) && !(dismissal.by && sameLogin(dismissal.by.login, author.login));
}

/** The forge offers no way to dismiss it again, so an independent person ends it by approving after the dismissal. */
function afterDismissal(
  review: Review,
  verdicts: readonly Review[],
  commits: readonly Commit[],
  context: Context,
): Outcome {
  const { author, dismissal } = review;
  const isOverruled = verdicts.some(
    ({ author: approver, state, canWrite, at }) =>
      state === 'approved' &&
      canWrite === true &&
      dismissal !== undefined &&
      isAfter(at, dismissal.at) &&
      whyNotIndependent(approver, commits, context) === null,
  );
  if (isOverruled) return NO_OBJECTION;
  const next = `Address the review, and ask ${author.login} or another independent maintainer for a new approval.`;
  if (!dismissal?.by)
    return unknown(
      'dismisser-unknown',
      `${author.login} requested changes, and the forge did not say who dismissed that.`,
      next,
    );
  const dependence = whyNotIndependent(dismissal.by, commits, context);
  if (dependence === null) return NO_OBJECTION;
  const message = `${author.login} requested changes. Its dismissal by ${dismissal.by.login} does not count: ${dependence}.`;
  return objection([review], message, next);
}
