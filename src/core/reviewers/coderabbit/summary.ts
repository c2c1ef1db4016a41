// The comment that CodeRabbit keeps up to date: notices, the recent review, a walkthrough and its view of the risk.
import * as z from 'zod';
import type { Post, Review } from '../../evidence/evidence.ts';
import { isAfter } from '../../time.ts';
import { formalObjection } from '../formal.ts';
import { captures, leastCurrent, markerJson, ownWords, soleMarker, splitOpening, withoutSection } from '../markers.ts';
import {
  clean,
  declined,
  hasFindings,
  objects,
  type PostReading,
  running,
  type ReviewContext,
  separateFromVerdict,
  unrecognised,
} from '../reviewer.ts';
import { RANGE, readReview } from './review.ts';

const NOTICE = /<!-- This is an auto-generated comment: (?!summarize )([a-z ]{1,40}) by coderabbit\.ai -->/g;
const NOTICE_END = '<!-- end of auto-generated comment';
/** A bare heading or one in an alert. One in a plain quotation is somebody else's. */
const NOTICE_HEADING =
  /^(?:> ?\[!\w{1,12}\]\s{1,4}> ?)?#{1,3} (rate limit exceeded|review limit reached|review skipped|review failed|reviews paused)/gi;
const STACK_LINK = /<!-- review_stack_entry_start -->.{0,4000}?<!-- review_stack_entry_end -->/s;
const REFUSALS: readonly (readonly [RegExp, string])[] = [
  [/limit/i, 'is out of quota'],
  [/skip/i, 'skipped the review'],
  [/^failure$|review failed/i, 'failed to review'],
];
const WALKTHROUGH_START = '<!-- walkthrough_start -->';
const WALKTHROUGH_END = '<!-- walkthrough_end -->';
const NOTHING_FOUND = /^\s{0,9}No actionable comments were generated in the recent review\./;
const PROCESSING = /^\s{0,9}Currently processing new changes/;
const COVERAGE = /(?:^|-->) {0,3}<!-- final_review_risk_coverage:(.{1,600}?) -->/gm;
const ASSESSED = /<!-- change_assessment_commit:"([0-9a-f]{7,64})" -->/g;
const RISK = /Merge Risk:(?:\*\*|<\/strong>)(?:<[^<>]{1,600}>|[^a-z<\n]){0,30}([a-z]{1,20})/gi;
const TOLERATED_RISKS = ['minimal', 'low'];
const CONCERNS = /\*\*Retained concerns\*\*:?\s{0,9}(?!\s|:|No\b|None\b)/;

const Coverage = z.lazy(() =>
  z.object({
    sourceCommitId: z.string(),
    coveredCommitId: z.string(),
    kind: z.enum(['reviewed', 'target_branch_merge_carry_forward']),
  }),
);

/** A notice counts only at the start of the body, where the author's text cannot appear. */
export function openingNotices(body: string): string[] {
  const { opening, rest } = splitOpening(body);
  return [...captures(opening.join(''), NOTICE), ...captures(rest, NOTICE_HEADING)];
}

/**
 * A summary's notices may follow a link, and each other. Their text is block-quoted, so outside quotations their
 * markers are adjacent.
 */
function noticesOf(body: string): string[] {
  const [top = ''] = body.split(WALKTHROUGH_START, 1);
  const unlinked = top.replace(STACK_LINK, '');
  return [...openingNotices(unlinked), ...captures(splitOpening(ownWords(unlinked)).opening.join(''), NOTICE)];
}

/** The commit that the first notice names, unless that is the head. */
function otherCommitIn(body: string, head: string): string | null {
  const end = body.indexOf(NOTICE_END);
  return captures(body.slice(0, Math.max(0, end)), RANGE).find((commit) => !head.startsWith(commit)) ?? null;
}

export function readNotice(notices: readonly string[], commit: string | null): PostReading | null {
  if (notices.some((notice) => notice.includes('in progress'))) return running();
  const refusal = REFUSALS.find(([pattern]) => notices.some((notice) => pattern.test(notice)));
  return refusal ? declined(refusal[1], commit) : null;
}

/** It can rate the whole pull request as unsafe while its recent review has no comment. */
function readRisk({ body }: Post, commit: string | null): PostReading | null {
  const risk = captures(body, RISK).find((level) => !TOLERATED_RISKS.includes(level.toLowerCase()));
  if (risk)
    return separateFromVerdict(objects(`rates the merge risk as ${risk.toLowerCase()}`, commit, 'review-risk-high'));
  return CONCERNS.test(body)
    ? separateFromVerdict(hasFindings('retains concerns about the architecture', commit))
    : null;
}

export function readSummary(summary: Post, { head, activity }: ReviewContext): PostReading | null {
  // The walkthrough repeats the author's text, so verdicts and notices inside it are ignored.
  const body = withoutSection(summary.body, WALKTHROUGH_START, WALKTHROUGH_END);
  const recent = blockOf(body, 'recent_review');
  const commit = reviewedCommit(body, recent, soleMarker(summary.body, ASSESSED), head);
  const notices = noticesOf(summary.body);
  const notice = readNotice(notices, otherCommitIn(body, head));
  const risk = readRisk(summary, commit);
  if (risk && (commit === head || (commit === null && !notice))) return risk;
  if (notice) return notice;
  if (readNotice(captures(ownWords(body), NOTICE), null))
    return unrecognised('has a notice in the middle of its summary, where others could have put it');
  // The pause notice remains after a review that was requested by hand.
  if (commit !== head && notices.some((each) => /paused/i.test(each))) return declined('has paused its reviews');
  // The summary is edited for many reasons, so an edit does not show that its verdict is newer than a review's.
  const reviews = activity.reviews.filter((review) => review.commit === (commit ?? head));
  const hasVerdict = (review: Review): boolean => (formalObjection(review) ?? readReview(review, head)) !== null;
  // Its newer layout gives the verdict a block of its own.
  const status = blockOf(body, 'recent_review_status') || recent;
  if (PROCESSING.test(status)) return running();
  if (!NOTHING_FOUND.test(status))
    return reviews.some(hasVerdict) ? null : unrecognised('posted a summary with no verdict', commit);
  if (reviews.some((review) => mayHaveObjected(review, head) && !isAfter(summary.at, review.at))) return null;
  return commit === null
    ? unrecognised('posted a verdict that does not name one commit')
    : (risk ?? clean('had no actionable comment', commit));
}

/** Any writer can dismiss a review, or edit its findings away. */
function mayHaveObjected(review: Review, head: string): boolean {
  return (
    (review.dismissal?.was ?? review.state) === 'changes-requested' ||
    review.otherEditors?.length !== 0 ||
    readReview(review, head)?.verdict === 'objects'
  );
}

/** Empty unless the reviewer wrote the block, and nothing imitates it. */
function blockOf(body: string, name: string): string {
  const start = `<!-- ${name}_start -->`;
  const [, block = '', ...others] = ownWords(body).split(start);
  const isSole = others.length === 0 && body.indexOf(start) === body.lastIndexOf(start);
  return isSole ? block.slice(0, Math.max(0, block.indexOf(`<!-- ${name}_end -->`))) : '';
}

function reviewedCommit(body: string, recent: string, assessed: string | undefined, head: string): string | null {
  const coverage = markerJson(soleMarker(body, COVERAGE)?.replace(/&(quot|#123|#125);/g, unescaped), Coverage);
  if (!coverage && body.includes('final_review_risk_coverage:')) return null;
  const ranges = captures(recent, RANGE);
  const reviewed = ranges.length > 0 || assessed === undefined ? ranges : [assessed];
  if (!coverage) return leastCurrent(reviewed, head);
  const { sourceCommitId: source, coveredCommitId: covered, kind } = coverage;
  const isCarried = kind !== 'reviewed' && reviewed.every((commit) => commit === source || commit === covered);
  return isCarried ? covered : leastCurrent([...reviewed, source, covered], head);
}

/** The marker's JSON is sometimes written with HTML entities. */
function unescaped(entity: string): string {
  return entity === '&quot;' ? '"' : String.fromCharCode(Number(entity.slice(2, -1)));
}
