import * as z from 'zod';
import type { Post } from '../evidence/evidence.ts';
import { markerJson, opensWith, soleMarker } from './markers.ts';
import {
  clean,
  commitOf,
  declined,
  hasFindings,
  isReview,
  type Reading,
  type Reviewer,
  running,
  type Situation,
  unrecognised,
} from './reviewer.ts';

const SUMMARY = '<!-- codex-pull-request-review-summary -->';
const STATE = /<!-- codex-review-state:v1 (.{1,2000}?) -->/g;
const FINDINGS = /^(?:#{1,4} |\*\*)?(?:[^\w\s]{1,4} )?Codex Review\b(?!:| Summary)/;
const NOTHING_FOUND = /^Codex Review: Didn['’]t find any major issues\b/;
const REVIEWED = /^[^\n]*\s{1,9}\*{0,2}Reviewed commit:\*{0,2} `?([0-9a-f]{10,64})\b/;
const REFUSAL =
  /^(?:You have reached your Codex usage limits|Codex usage limits have been reached|To use Codex here|Codex Review: Something went wrong)/;
const TASK_REPORT = /^(?:#{1,4} |\*\*)Summary\b/;

const Summary = z.lazy(() => {
  const state = z.object({
    commit_sha: z.string().nullish(),
    status: z.string().nullish(),
    has_any_findings: z.boolean().nullish(),
    has_unresolved_findings: z.boolean().nullish(),
  });
  return z.object({ code_review: state, security_review: state.nullish() });
});
type State = z.infer<typeof Summary>['code_review'];

export const codex: Reviewer = {
  name: 'codex',
  title: 'Codex',
  bot: { login: 'chatgpt-codex-connector[bot]', id: 199175422 },
  readsComments: true,
  thresholds: [],
  askAgain: 'Comment: @codex review',
  read(post, situation) {
    if (opensWith(post.body, SUMMARY)) return readSummary(post);
    const text = post.body.trimStart();
    if (FINDINGS.test(text)) return hasFindings('posted findings', commitOf(post));
    if (NOTHING_FOUND.test(text)) return readCleanPass(text, situation);
    if (REFUSAL.test(text)) return declined('is out of quota, or could not review', commitOf(post));
    const isAside = isReview(post) ? text === '' : TASK_REPORT.test(text);
    return isAside ? null : unrecognised('posted text in an unknown form', commitOf(post));
  },
};

function summaryOf({ body }: Post): z.infer<typeof Summary> | undefined {
  return opensWith(body, SUMMARY) ? markerJson(soleMarker(body, STATE), Summary) : undefined;
}

function readSummary(post: Post): Reading | null {
  const summary = summaryOf(post);
  // An older summary is only a table of progress, and the verdict is posted beside it.
  const isTable = !post.body.includes('codex-review-state') && post.body.includes('| Status |');
  if (!summary) return isTable ? null : unrecognised('posted a summary with no readable state');
  const { code_review: code, security_review: security } = summary;
  const reading = readState(code);
  const second = security && security.commit_sha === code.commit_sha ? readState(security) : null;
  return second && (second.verdict === 'objects' || (reading.verdict === 'clean' && second.verdict !== 'clean'))
    ? { ...second, said: `${second.said} (security review)` }
    : reading;
}

function readState({ commit_sha, status, has_any_findings: any, has_unresolved_findings: open }: State): Reading {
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

/** This comment names ten digits of the commit. Where the summary names all of them, the summary speaks for it. */
function readCleanPass(text: string, { head, activity }: Situation): Reading | null {
  const prefix = REVIEWED.exec(text)?.[1];
  if (prefix === undefined) return unrecognised('found no major issue, but named no commit');
  if (activity.comments.some((post) => summaryOf(post)?.code_review.commit_sha?.startsWith(prefix))) return null;
  return clean('found no major issue', head.startsWith(prefix) ? head : prefix);
}
