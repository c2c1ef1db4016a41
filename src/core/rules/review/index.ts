import * as z from 'zod';
import type { PartName } from '../../evidence/evidence.ts';
import { given } from '../../evidence/parts.ts';
import { Login } from '../../policy/values.ts';
import { anyOf, type Outcome, pending } from '../../result.ts';
import { describedReviewer, Patterns } from '../../reviewers/described.ts';
import { formalReviewer } from '../../reviewers/formal.ts';
import { REVIEWERS } from '../../reviewers/index.ts';
import { type Reviewer, SEVERITIES, type Thresholds } from '../../reviewers/reviewer.ts';
import { shortSha } from '../../text/phrases.ts';
import { nearestWord } from '../../text/suggest.ts';
import { type Context, defineRule } from '../rule.ts';
import { reviewDecoys } from './decoys.ts';
import { whyUnusable } from './forges.ts';
import { type Assignment, appOf } from './identity.ts';
import { assessReviewer } from './verdict.ts';

const ANY_KNOWN = 'any';
const THREADS: readonly PartName[] = ['threads'];
const SILENT = ['review-missing', 'reviewer-unnamed', 'reviewer-unsupported'];
const Rating = z.int().min(1).max(5);

const assignmentShape = {
  by: Login.describe(
    `${REVIEWERS.map(({ name }) => `\`${name}\``).join(', ')}; \`any\` of those; or a login, judged by its formal review or by \`patterns\`.`,
  ),
  account: Login.optional().describe("The reviewer's login. Needed on every host but github.com."),
  patterns: Patterns.optional().describe('With a login in `by`: RE2 patterns that tell what its posts say.'),
  'min-score': Rating.optional().describe('Greptile: the lowest confidence score that passes. Default 5.'),
  'max-risk': Rating.optional().describe(
    'Fullsend: the highest risk that passes. Setting it makes the risk assessment required.',
  ),
  'max-severity': z
    .enum(SEVERITIES)
    .optional()
    .describe('Fullsend: the worst open finding that is tolerated. Default none.'),
};
const Named = z.strictObject(assignmentShape);

function assignmentsOf(
  { by, account, patterns, ...thresholds }: z.infer<typeof Named>,
  context: z.RefinementCtx,
): Assignment[] {
  const known = REVIEWERS.find(({ name, bot }) => name === by || (bot?.login === by && !patterns));
  const reviewers =
    by === ANY_KNOWN ? REVIEWERS : [known ?? (patterns ? describedReviewer(by, patterns) : otherAccount(by))];
  const refuse = (key: string): void =>
    context.addIssue({
      code: 'custom',
      path: [key],
      message: `Does not apply to "${by}"\nRemove it, or correct "by".`,
    });
  if (account && !known) refuse('account');
  if (patterns && (known || by === ANY_KNOWN)) refuse('patterns');
  for (const key of Object.keys(thresholds) as (keyof Thresholds)[]) if (!known?.thresholds.includes(key)) refuse(key);
  return reviewers.map((reviewer) => ({ reviewer, thresholds, account: account ?? (reviewer.bot ? null : by) }));
}

/** A misspelled reviewer name would be read as a login, whose review would never come. */
function otherAccount(login: string): Reviewer {
  const reviewer = formalReviewer(login);
  const meant = REVIEWERS.find(
    ({ name, bot }) => login.includes(name) || bot?.login === `${login}[bot]` || nearestWord(login, [name]),
  );
  if (!meant) return reviewer;
  return { ...reviewer, askAgain: `${reviewer.askAgain} If you meant ${meant.title}, write "by: ${meant.name}".` };
}

const Options = z
  .strictObject({
    ...assignmentShape,
    fallback: Named.transform(assignmentsOf)
      .optional()
      .describe(
        'A second reviewer, with the same options. It counts only when the first is out of quota, skipped or failed.',
      ),
  })
  .transform(({ fallback = [], ...named }, context) => ({ first: assignmentsOf(named, context), fallback }));

export const review = defineRule({
  kind: 'review',
  summary:
    "An AI reviewer's latest verdict on the head is clean. It counts only from the reviewer's own account, unedited by anyone else.",
  options: Options,
  codes: {
    'review-missing':
      'The reviewer has given no verdict on the head, or its own account opened or wrote the pull request.',
    'review-running': 'The reviewer is still at work on the head.',
    'review-withdrawn': "The reviewer's verdict on the head was dismissed or superseded.",
    'review-stale': "The reviewer's verdict is for an older head or base.",
    'review-declined': 'The reviewer is out of quota, skipped the pull request or failed.',
    'review-objects': 'The reviewer requested changes, or would not approve.',
    'review-score-low': 'The score is below `min-score`.',
    'review-findings-open': 'The reviewer has open findings.',
    'review-risk-high': 'The risk is above `max-risk`, or CodeRabbit rates it above low.',
    'review-risk-unknown': 'The required risk assessment is missing, names no commit, or was edited.',
    'review-unrecognised':
      "The reviewer's latest post, or its latest review of the head, is in no form that Headlock knows.",
    'review-edited': "Someone else edited the reviewer's post, or the forge cannot say who did.",
    'reviewer-unnamed': "The policy must name the reviewer's `account` on this forge.",
    'reviewer-unsupported': 'This forge has no place for the kind of verdict that the reviewer gives.',
  },
  needs: [],
  onCombinedCommit: () => null,
  demands({ first, fallback }) {
    const all = [...first, ...fallback];
    return {
      parts: [...all.flatMap(partsOf), ...(all.some(({ reviewer }) => reviewer.incremental) ? THREADS : [])],
      reviewers: all.flatMap(({ account, reviewer }) => account ?? reviewer.bot?.login ?? []),
      outputsOf: all.flatMap((assignment) => appOf(assignment) ?? []),
    };
  },
  assess({ first, fallback }, _facts, context) {
    const outcome = assessEither(first, context);
    const hasDeclined = (outcome.children ?? [outcome]).every(({ code }) => code === 'review-declined');
    return hasDeclined && fallback.length > 0 ? withFallback(outcome, assessEither(fallback, context)) : outcome;
  },
  decoys: ({ first, fallback }, _facts, context) => reviewDecoys([...first, ...fallback], context),
});

function partsOf({ reviewer }: Assignment): PartName[] {
  return [
    'reviews',
    'history',
    'commits',
    ...(reviewer.readsComments ? (['comments'] as const) : []),
    ...(reviewer.outputOf ? (['checks'] as const) : []),
  ];
}

function assessOne(assignment: Assignment, context: Context): Outcome {
  const { capabilities } = context.evidence;
  const refusal = whyUnusable(assignment, capabilities);
  if (refusal) return refusal;
  const parts = partsOf(assignment).filter((part) => part !== 'comments' || capabilities.tracksCommentEdits);
  return given(context.evidence, parts, (facts) => assessReviewer(assignment, facts, context));
}

/** One named reviewer, or whichever of the known ones has spoken. */
function assessEither(assignments: readonly Assignment[], context: Context): Outcome {
  const outcomes = assignments.map((assignment) => assessOne(assignment, context));
  if (outcomes.length === 1) return anyOf(outcomes);
  const heard = new Map(
    outcomes.filter(({ code }) => !SILENT.includes(code)).map((outcome) => [outcome.message, outcome]),
  );
  return heard.size > 0
    ? anyOf([...heard.values()])
    : pending(
        'review-missing',
        `No known AI reviewer has reviewed ${shortSha(context.change.head)}.`,
        "Ask one that did not write it for a review. Outside GitHub, name its account in a policy's review rule.",
      );
}

function withFallback(declined: Outcome, fallback: Outcome): Outcome {
  return { ...fallback, message: `${declined.message} ${fallback.message}` };
}
