import { latestVerdicts } from '../../evidence/currency.ts';
import type { Post } from '../../evidence/evidence.ts';
import { type Outcome, pending } from '../../result.ts';
import { isAfter } from '../../time.ts';
import { isApproval } from '../formal.ts';
import { type Reviewer, type ReviewContext, unrecognised, writtenAt } from '../reviewer.ts';
import { type Opinion, type SamplePost, sampleFormalReview } from '../sample.ts';
import { ASK_AGAIN, isReport, readReport, statesApproval } from './report.ts';
import { whyTooRisky } from './risk.ts';

export const fullsend: Reviewer = {
  name: 'fullsend',
  title: 'Fullsend Review',
  bot: { login: 'fullsend-ai-review[bot]', id: 278716355 },
  verdictsIn: ['comment', 'review'],
  readsComments: true,
  thresholds: ['max-risk', 'max-severity'],
  configPaths: ['**/.fullsend/**'],
  askAgain: ASK_AGAIN,
  sample,
  read(post, { head, thresholds, activity }) {
    if (isReport(post)) return readReport(post, head, thresholds);
    // Its other comments report progress or risk. The approval that follows a report is checked in `corroborate`.
    const isAlone = isApproval(post) && !activity.comments.some(isReport) && !activity.reviews.some(isReport);
    return isAlone ? unrecognised('approved, but its report of findings is missing', post.commit) : null;
  },
  corroborate: (report, situation) => whyUnapproved(report, situation) ?? whyTooRisky(situation),
};

/** A worse second run may post no review, so a report that states no action needs an approval that follows it. */
function whyUnapproved(report: Post, { activity, whyStale }: ReviewContext): Outcome | null {
  const [verdict] = latestVerdicts(activity.reviews);
  const isApproved =
    verdict?.state === 'approved' &&
    whyStale(verdict.commit, verdict.at) === null &&
    (statesApproval(report) || !isAfter(writtenAt(report), verdict.at));
  return isApproved
    ? null
    : pending('review-missing', 'Fullsend Review reported on the head, but has not approved it since.', ASK_AGAIN);
}

function sample(opinion: Opinion): SamplePost {
  const { commit, findings, risk } = opinion;
  const listed = encode({ version: 2, findings: Array.from({ length: findings }, () => ({ severity: 'high' })) });
  const rating = encode({ version: 1, head_sha: commit, score: risk });
  const report = `<!-- fullsend:review-agent -->\n<!-- fullsend:review-head:${commit} -->\n<!-- fullsend:review-findings-v2:${listed} -->`;
  const assessment = `<!-- fullsend:risk-assessment -->\n<!-- fullsend:review-risk-v1:${rating} -->`;
  return { ...sampleFormalReview(opinion), comments: risk === undefined ? [report] : [report, assessment] };
}

function encode(value: object): string {
  return Buffer.from(JSON.stringify(value)).toString('base64');
}
