import * as z from 'zod';
import type { Post } from '../../evidence/evidence.ts';
import { failed, type Outcome, pending, unknown } from '../../result.ts';
import { isAfter } from '../../time.ts';
import { captures, opensWith } from '../markers.ts';
import { ASK_ANOTHER, type ReviewContext, writtenAt } from '../reviewer.ts';
import { ASK_AGAIN, decode, isReport, runsOf } from './report.ts';

const RISK = /<!-- fullsend:review-risk-v1:(\S*) -->/g;
const RISK_HEADING = /\*\*Risk Assessment: [^\n(]{1,40}\((\d)\/5\)/g;
const ADD_MARKER =
  '"max-risk" needs the review-risk-v1 marker, which stock Fullsend does not write. Have its workflow post one and comment /fs-review, or remove "max-risk".';

const Risk = z.lazy(() => z.object({ version: z.literal(1), head_sha: z.string(), score: z.int().min(1).max(5) }));

function isAssessment(post: Post): boolean {
  return (
    opensWith(post.body, '<!-- fullsend:risk-assessment -->') ||
    ((isReport(post) || post.body.trimStart().startsWith('<!-- fullsend:review-risk')) &&
      captures(runsOf(post)[0], RISK).length > 0)
  );
}

function unusable(why: string, next: string): Outcome {
  return unknown('review-risk-unknown', `Fullsend Review's risk assessment ${why}.`, next);
}

export function whyTooRisky({ activity, thresholds, whyStale }: ReviewContext): Outcome | null {
  const limit = thresholds['max-risk'];
  if (limit === undefined) return null;
  const posts = [...activity.comments, ...activity.reviews];
  const assessments = posts.filter(isAssessment);
  if (assessments.length === 0) return unusable('is missing', ADD_MARKER);
  if (assessments.some((post) => post.otherEditors?.length !== 0))
    return unusable('may have been edited by someone else', `Delete that comment. ${ASK_AGAIN}`);

  const bound = assessments.flatMap((post) => {
    const risk = decode(runsOf(post)[0], RISK, Risk);
    return risk ? { score: risk.score, at: writtenAt(post), stale: whyStale(risk.head_sha, writtenAt(post)) } : [];
  });
  if (bound.length === 0) return unusable('names no commit', ADD_MARKER);
  const current = bound.filter(({ stale }) => stale === null);
  if (current.length === 0) {
    const [why] = bound.map(({ stale }) => String(stale)).toSorted();
    return pending('review-stale', `Fullsend Review's risk assessment ${why}.`, ASK_AGAIN);
  }
  // A heading names no commit, so it cannot vouch for one. Written since, it can still raise the risk.
  const headings = assessments
    .filter((post) => current.some(({ at }) => !isAfter(at, writtenAt(post))))
    .flatMap((post) => captures(runsOf(post)[0], RISK_HEADING).map(Number));
  const score = Math.max(...current.map((risk) => risk.score), ...headings);
  return score <= limit
    ? null
    : failed(
        'review-risk-high',
        `Fullsend Review rates the risk ${score}/5, above the limit of ${limit}.`,
        `Push a smaller or safer version, or ${ASK_ANOTHER}.`,
      );
}
