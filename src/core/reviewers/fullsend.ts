import * as z from 'zod';
import { standingVerdicts } from '../evidence/currency.ts';
import type { Post } from '../evidence/evidence.ts';
import { failed, type Outcome, pending, unknown } from '../result.ts';
import { countOf, listOf } from '../text/phrases.ts';
import { isAfter } from '../time.ts';
import { formalReading } from './formal.ts';
import { captures, markerJson, soleMarker } from './markers.ts';
import {
  isReview,
  type Reading,
  type Reviewer,
  SEVERITIES,
  type Situation,
  unrecognised,
  writtenAt,
} from './reviewer.ts';

const ASK_AGAIN = 'Comment: /fs-review';
const REPORT = '<!-- fullsend:review-agent -->';
const RISK_REPORT = '<!-- fullsend:risk-assessment -->';
const HEAD = /<!-- (?:\*\*Head SHA:\*\* |fullsend:review-head:)([0-9a-f]{7,64}) -->/g;
const FINDINGS = /<!-- fullsend:review-findings-v2:(\S{1,65536}) -->/g;
const RISK = /<!-- fullsend:review-risk-v1:(\S{1,4096}) -->/g;

const Findings = z.object({
  version: z.literal(2),
  action: z.string().optional(),
  findings: z.array(z.object({ id: z.string().optional(), severity: z.enum(SEVERITIES) })),
  dispositions: z.array(z.object({ id: z.string(), status: z.string() })).default([]),
});
type Findings = z.infer<typeof Findings>;

const Risk = z.object({ version: z.literal(1), head_sha: z.string(), score: z.int().min(1).max(5) });

export const fullsend: Reviewer = {
  name: 'fullsend',
  title: 'Fullsend Review',
  bot: { login: 'fullsend-ai-review[bot]', id: 278716355 },
  readsComments: true,
  thresholds: ['max-risk', 'max-severity'],
  askAgain: ASK_AGAIN,
  read(post, situation) {
    const formal = isReview(post) ? formalReading(post) : null;
    if (formal && formal.verdict !== 'clean') return formal;
    if (isReport(post)) return readReport(post, situation);
    // Its other comments report progress or risk. The approval that follows a report is checked in `corroborate`.
    const { comments, reviews } = situation.activity;
    const isAlone = formal !== null && ![...comments, ...reviews].some(isReport);
    return isAlone ? unrecognised('approved, but its report of findings is missing', formal.commit) : null;
  },
  corroborate: (report, situation) => whyUnapproved(report, situation) ?? whyTooRisky(situation),
};

function isReport(post: Post): boolean {
  return post.body.trimStart().startsWith(REPORT);
}

/** Earlier runs stay in the same body, with their old markers. */
function currentRun(post: Post): string {
  return post.body.split('<!-- sticky:history-start -->', 1)[0] ?? '';
}

function decode<T>(post: Post, marker: RegExp, schema: z.ZodType<T>): T | undefined {
  return schema.safeParse(markerJson(Buffer.from(soleMarker(currentRun(post), marker) ?? '', 'base64').toString()))
    .data;
}

function readReport(report: Post, { thresholds }: Situation): Reading {
  const run = currentRun(report);
  const commit = soleMarker(run, HEAD) ?? null;
  const findings = decode(report, FINDINGS, Findings);
  const objects = (code: string, said: string): Reading => ({ verdict: 'objects', commit, code, said });
  if (run.includes('<!-- fullsend:request-changes -->') || /^(request-changes|reject)$/.test(findings?.action ?? '')) {
    return objects('review-objects', 'requested changes');
  }
  const open = findings ? openSeverities(findings, thresholds['max-severity']) : [];
  if (open.length > 0)
    return objects(
      'review-findings-open',
      `has ${countOf(open.length, 'open finding')} (${listOf([...new Set(open)])})`,
    );

  const reason = /^\*\*Reason:\*\* `?([\w-]{1,60})/m.exec(run)?.[1];
  if (reason || findings?.action === 'failure')
    return { verdict: 'declined', commit, said: `could not review (${reason ?? 'failure'})` };
  if (commit === null) return unrecognised('posted a report that does not name one commit');
  if (!findings) return unrecognised('posted a report with no readable list of findings', commit);
  if (findings.action === 'comment') return objects('review-objects', 'commented without approving');
  if (findings.action !== undefined && findings.action !== 'approve')
    return unrecognised('reported an unknown action', commit);
  return { verdict: 'clean', commit, said: 'approved with no open finding' };
}

/** A reclassified finding is still open, at its new severity. */
function openSeverities(
  { findings, dispositions }: Findings,
  tolerated: (typeof SEVERITIES)[number] | undefined,
): string[] {
  const closed = new Set<string | undefined>(dispositions.map(({ id }) => id));
  for (const { id, status } of dispositions) {
    if (status !== 'resolved_by_change' && status !== 'dismissed_by_human') closed.delete(id);
  }
  const limit = tolerated ? SEVERITIES.indexOf(tolerated) : -1;
  return findings
    .filter(({ id, severity }) => !closed.has(id) && SEVERITIES.indexOf(severity) > limit)
    .map(({ severity }) => severity);
}

/** A worse second run may post no review, so a report that states no action needs an approval that follows it. */
function whyUnapproved(report: Post, { activity, whyStale }: Situation): Outcome | null {
  const [verdict] = standingVerdicts(activity.reviews);
  const isApproved =
    verdict?.state === 'approved' &&
    whyStale(verdict.commit, verdict.at) === null &&
    (decode(report, FINDINGS, Findings)?.action === 'approve' || !isAfter(writtenAt(report), verdict.at));
  return isApproved
    ? null
    : pending('review-missing', 'Fullsend Review reported on the head, but has not approved it since.', ASK_AGAIN);
}

function whyTooRisky({ activity, thresholds, whyStale }: Situation): Outcome | null {
  const limit = thresholds['max-risk'];
  if (limit === undefined) return null;
  const unusable = (why: string): Outcome =>
    unknown('review-risk-unknown', `Fullsend Review's risk assessment ${why}.`, ASK_AGAIN);
  const assessments = [...activity.comments, ...activity.reviews].filter(
    (post) =>
      post.body.trimStart().startsWith(RISK_REPORT) || (isReport(post) && captures(currentRun(post), RISK).length > 0),
  );
  if (assessments.length === 0) return unusable('is missing');
  if (assessments.some((post) => post.otherEditors?.length !== 0))
    return unusable('may have been edited by someone else');

  const bound = assessments.flatMap((post) => {
    const risk = decode(post, RISK, Risk);
    return risk ? { score: risk.score, stale: whyStale(risk.head_sha, writtenAt(post)) } : [];
  });
  if (bound.length === 0) return unusable('names no commit');
  const scores = bound.filter(({ stale }) => stale === null).map(({ score }) => score);
  if (scores.length === 0)
    return pending('review-stale', `Fullsend Review's risk assessment ${bound[0]?.stale}.`, ASK_AGAIN);
  const score = Math.max(...scores);
  return score <= limit
    ? null
    : failed(
        'review-risk-high',
        `Fullsend Review rates the risk ${score}/5, above the limit of ${limit}.`,
        'Have a human review the change.',
      );
}
