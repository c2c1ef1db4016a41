// The comment in which Codex keeps the state of its code review and its security review.
import * as z from 'zod';
import type { Post } from '../../evidence/evidence.ts';
import { linesOf, markerJson, opensWith, soleMarker } from '../markers.ts';
import { clean, declined, hasFindings, type PostReading, running, unrecognised } from '../reviewer.ts';

const SUMMARY = '<!-- codex-pull-request-review-summary -->';
const STATE = /<!-- codex-review-state:v1 (.{1,2000}?) -->/g;
const SECURITY_FINDINGS = /^#{2,4} Security findings\b/m;

const Summary = z.lazy(() => {
  const state = z.object({
    commit_sha: z.string().nullish(),
    status: z.string().nullish(),
    has_any_findings: z.boolean().nullish(),
    has_unresolved_findings: z.boolean().nullish(),
  });
  return z.object({ code_review: state, security_review: state.nullish() });
});
export type State = z.infer<typeof Summary>['code_review'];

/** Whoever gives Codex a task can dictate its answer, but not the link that follows it. */
export function answersTask({ body }: Post): boolean {
  return body.includes('[View task →](');
}

export function isSummary(post: Post): boolean {
  return opensWith(post.body, SUMMARY) && !answersTask(post);
}

export function summaryOf(post: Post): z.infer<typeof Summary> | undefined {
  return isSummary(post) ? markerJson(soleMarker(post.body, STATE), Summary) : undefined;
}

/** The security review's state. Its flags can be null while the body lists findings. */
export function securityOf(post: Post): State | undefined {
  const state = summaryOf(post)?.security_review ?? undefined;
  const start = post.body.search(SECURITY_FINDINGS);
  if (start < 0 || state?.has_any_findings) return state;
  const listed = linesOf(post.body.slice(start)).filter((line) => line.startsWith('- ') && line.includes(']('));
  const isResolved = listed.length > 0 && listed.every((line) => line.trimEnd().endsWith('**Resolved**'));
  return { ...state, has_any_findings: true, has_unresolved_findings: !isResolved };
}

export function saysNothingOfFindings({ has_any_findings: any, has_unresolved_findings: open }: State): boolean {
  return (any ?? open ?? null) === null;
}

export function readSummary(post: Post, head: string): PostReading | null {
  const summary = summaryOf(post);
  // An older summary is only a table of progress, and the verdict is posted separately.
  const isTable = !post.body.includes('codex-review-state') && post.body.includes('| Status |');
  if (!summary) return isTable ? null : unrecognised('posted a summary with no readable state');
  const code = summary.code_review;
  const second = readSecurity(securityOf(post), code, head);
  // Only a security review was asked for.
  if (!code.commit_sha && !code.status && saysNothingOfFindings(code) && second?.verdict !== 'objects') return null;
  const reading = readState(code);
  const isWorse = second?.verdict === 'objects' || (reading.verdict === 'clean' && second?.verdict !== 'clean');
  return second && isWorse ? { ...second, said: `${second.said} (security review)` } : reading;
}

/** Null where it adds nothing to the code review. One that found nothing often leaves both flags null. */
function readSecurity(security: State | undefined, code: State, head: string): PostReading | null {
  if (!security?.commit_sha || ![head, code.commit_sha].includes(security.commit_sha)) return null;
  return security.status === 'completed' && saysNothingOfFindings(security) ? null : readState(security);
}

export function readState({
  commit_sha,
  status,
  has_any_findings: any,
  has_unresolved_findings: open,
}: State): PostReading {
  const commit = commit_sha ?? null;
  if (open) return hasFindings('has unresolved findings', commit);
  // The author can resolve a finding without the reviewer's agreement.
  if (any) return hasFindings('had findings, which were resolved with no new commit', commit);
  if (status === 'failed') return declined('failed to review', commit);
  if (status !== 'completed') return running(commit);
  return any === false && open === false && commit !== null
    ? clean('had no finding', commit)
    : unrecognised('posted a summary with no commit or no word on findings', commit);
}
