// The comment in which Codex keeps the state of its code review and its security review.
import * as z from 'zod';
import type { Post } from '../../evidence/evidence.ts';
import { markerJson, opensWith, soleMarker } from '../markers.ts';
import { clean, declined, hasFindings, type Reading, running, unrecognised } from '../reviewer.ts';

const SUMMARY = '<!-- codex-pull-request-review-summary -->';
const STATE = /<!-- codex-review-state:v1 (.{1,2000}?) -->/g;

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

export function readSummary(post: Post, head: string): Reading | null {
  const summary = summaryOf(post);
  // An older summary is only a table of progress, and the verdict is posted beside it.
  const isTable = !post.body.includes('codex-review-state') && post.body.includes('| Status |');
  if (!summary) return isTable ? null : unrecognised('posted a summary with no readable state');
  const { code_review: code, security_review: security } = summary;
  const reading = readState(code);
  const second = security && [head, code.commit_sha].includes(security.commit_sha) ? readState(security) : null;
  const isWorse = second?.verdict === 'objects' || (reading.verdict === 'clean' && second?.verdict !== 'clean');
  return second && isWorse ? { ...second, said: `${second.said} (security review)` } : reading;
}

export function readState({
  commit_sha,
  status,
  has_any_findings: any,
  has_unresolved_findings: open,
}: State): Reading {
  const commit = commit_sha ?? null;
  if (open) return hasFindings('has unresolved findings', commit);
  // The author can resolve a finding with no word from the reviewer.
  if (any) return hasFindings('had findings, which were resolved with no new commit', commit);
  if (status === 'failed') return declined('failed to review', commit);
  if (status !== 'completed') return running(commit);
  return any === false && open === false && commit !== null
    ? clean('had no finding', commit)
    : unrecognised('posted a summary with no commit or no word on findings', commit);
}
