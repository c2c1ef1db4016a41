// Everything that a reviewer has said, in order. Tampering and staleness are checked here, for every reviewer.
import { whyEarly, whyStale } from '../../evidence/currency.ts';
import type { Change, Check, History, Post, Review } from '../../evidence/evidence.ts';
import { formalObjection } from '../../reviewers/formal.ts';
import { isReview, type PostReading, type Reviewer, type ReviewContext, writtenAt } from '../../reviewers/reviewer.ts';
import { listOf } from '../../text/phrases.ts';

interface Tampering {
  readonly verdict: 'tampered';
  readonly commit: null;
  readonly said: string;
  readonly isSeparate?: undefined;
}

export interface ReviewerStatement {
  readonly reading: PostReading | Tampering;
  /** Why it does not cover the head, or null. */
  readonly stale: string | null;
  readonly time: number;
  /** Orders reviews of the same second. Null for anything else. */
  readonly sequence: number | null;
  readonly post: Post | null;
}

/** If two statements cannot be ordered, the more cautious one counts. */
const CAUTION = { clean: 0, declined: 1, running: 2, withdrawn: 3, unrecognised: 4, tampered: 5, objects: 6 };

/** The newest first. */
export function statementsOf(
  reviewer: Reviewer,
  situation: ReviewContext,
  change: Change,
  history: History,
): ReviewerStatement[] {
  const fromPost = (post: Post | Review): ReviewerStatement | [] => {
    const formal = formalObjection(post);
    const reading = formal ?? tamperingOf(post, reviewer) ?? reviewer.read(post, situation);
    if (!reading) return [];
    // An edit gives a comment a new date. It does not renew a review, whose commit the forge may have moved.
    const isRenewed = !formal && (!isReview(post) || reviewer.rewritesReviews || reading.verdict === 'tampered');
    const at = isRenewed ? writtenAt(post) : post.at;
    // A clean verdict must name the head. Anything else that names no commit applies to whatever was the head when it
    // was posted.
    const isAboutItsTime = reading.commit === null && reading.verdict !== 'clean';
    return {
      reading,
      stale: isAboutItsTime ? whyEarly(at, change, history) : whyStale(reading.commit, at, change, history),
      time: Date.parse(at),
      sequence: isReview(post) && at === post.at ? post.sequence : null,
      post,
    };
  };
  const fromCheck = (check: Check): ReviewerStatement | [] => {
    const reading = reviewer.readCheck?.(check, situation);
    if (!reading) return [];
    const { startedAt, completedAt } = check;
    // It read the base as it started, which can be the very second in which the head arrived.
    const stale =
      (startedAt && whyEarly(startedAt, change, { ...history, headArrivedAt: null })) ??
      (completedAt && whyEarly(completedAt, change, history));
    // Findings are dated by the run's end, so that nothing which the same run posted comes after them.
    const at = reading.verdict === 'objects' ? (completedAt ?? startedAt) : (startedAt ?? completedAt);
    const time = Date.parse(at ?? '') || Number.MAX_SAFE_INTEGER;
    return { reading, stale, time, sequence: null, post: null };
  };
  const { comments, replies = [], reviews, checks } = situation.activity;
  const objections = replies.flatMap(fromPost).filter(({ reading }) => reading.verdict === 'objects');
  return newestFirst([...[...comments, ...reviews].flatMap(fromPost), ...objections, ...checks.flatMap(fromCheck)]);
}

/** Whatever the text says now, it may have been a worse verdict. */
function tamperingOf({ otherEditors }: Post, reviewer: Reviewer): Tampering | null {
  if (otherEditors?.length === 0 || reviewer.ignoresText) return null;
  const said = otherEditors
    ? `was edited by ${listOf(otherEditors.toSorted())}`
    : 'was edited, and the forge does not say by whom';
  return { verdict: 'tampered', commit: null, said };
}

/** A total order, so that the order in which the forge listed them changes nothing. */
function newestFirst(statements: readonly ReviewerStatement[]): ReviewerStatement[] {
  const unordered = new Set(statements.filter(({ sequence }) => sequence === null).map(({ time }) => time));
  const wording = ({ reading, stale, post }: ReviewerStatement): string => `${reading.said} ${stale} ${post?.body}`;
  return statements.toSorted(
    (a, b) =>
      b.time - a.time ||
      (unordered.has(a.time) ? 0 : (b.sequence ?? 0) - (a.sequence ?? 0)) ||
      CAUTION[b.reading.verdict] - CAUTION[a.reading.verdict] ||
      Number(wording(a) > wording(b)) - Number(wording(a) < wording(b)),
  );
}
