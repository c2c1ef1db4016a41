import type { Post } from '../../evidence/evidence.ts';
import { isAfter } from '../../time.ts';
import { splitOpening } from '../markers.ts';
import {
  clean,
  commitOf,
  declined,
  hasFindings,
  isReview,
  type PostReading,
  type Reviewer,
  type ReviewContext,
  unrecognised,
} from '../reviewer.ts';
import { securityVerdictOf, whyInsecure } from './security.ts';
import { answersTask, isSummary, readSummary, summaryOf } from './summary.ts';

const FINDINGS = /^(?:#{1,4} |\*\*)?(?:[^\w\s]{1,4} )?Codex Review\b(?!:| Summary)/;
const NOTHING_FOUND = /^Codex Review: Didn['’]t find any major issues\b/;
const REVIEWED = /^[^\n]*\s{1,9}\*{0,2}Reviewed commit:\*{0,2} `?([0-9a-f]{10,64})\b/;
const LIMIT =
  /^(?:You have reached your Codex usage limits|Codex usage limits have been reached|The account paying for this .{0,20}review has reached)/;
const FAILURE = /^(?:To use Codex here|Codex Review: Something went wrong)/;
const TASK_REPORT = /^(?:#{1,4} |\*\*)Summary\b/;

export const codex: Reviewer = {
  name: 'codex',
  title: 'Codex',
  bot: { login: 'chatgpt-codex-connector[bot]', id: 199175422 },
  verdictsIn: ['comment', 'review'],
  readsComments: true,
  thresholds: [],
  configPaths: ['**/{AGENTS,AGENTS.override}.md'],
  askAgain: 'Comment: @codex review',
  sample({ commit, findings }) {
    const open = findings > 0;
    const review = { commit_sha: commit, status: 'completed', has_any_findings: open, has_unresolved_findings: open };
    const state = JSON.stringify({ code_review: review });
    return { comments: [`<!-- codex-pull-request-review-summary -->\n<!-- codex-review-state:v1 ${state} -->`] };
  },
  read(post, situation) {
    if (isSummary(post)) {
      const reading = readSummary(post, situation.head);
      return reading?.verdict === 'clean' && isOutOfQuota(situation) ? null : reading;
    }
    const { rest: text } = splitOpening(post.body);
    const commit = commitOf(post);
    if (FINDINGS.test(text)) return hasFindings('posted findings', commit);
    const security = securityVerdictOf(post);
    if (security) return security === 'clean' ? null : hasFindings('posted security findings', commit);
    if (isReview(post) ? post.body.trim() === '' : TASK_REPORT.test(text)) return null;
    if (answersTask(post)) return unrecognised('answered a task, which is not a review', commit);
    if (NOTHING_FOUND.test(text)) return readCleanPass(text, situation);
    return LIMIT.test(text) || FAILURE.test(text)
      ? declined('is out of quota, or could not review', commit)
      : unrecognised('posted text in an unknown form', commit);
  },
  corroborate: (_post, { activity }) => whyInsecure(activity),
};

/** Its summary can turn to completed after a limit, with no review made. Only a clean pass shows that one was. */
function isOutOfQuota({ head, activity, whyStale }: ReviewContext): boolean {
  const opening = (pattern: RegExp): Post[] =>
    activity.comments.filter(
      (post) => pattern.test(splitOpening(post.body).rest) && !answersTask(post) && whyStale(head, post.at) === null,
    );
  const passes = opening(NOTHING_FOUND).filter(
    ({ body, otherEditors }) => otherEditors?.length === 0 && body.includes(head.slice(0, 10)),
  );
  return opening(LIMIT).some((limit) => !passes.some((pass) => isAfter(pass.at, limit.at)));
}

/** This comment names ten digits of the commit. A summary that names the full commit takes precedence. */
function readCleanPass(text: string, { head, activity }: ReviewContext): PostReading | null {
  const prefix = REVIEWED.exec(text)?.[1];
  if (prefix === undefined) return unrecognised('found no major issue, but named no commit');
  if (activity.comments.some((post) => summaryOf(post)?.code_review.commit_sha?.startsWith(prefix))) return null;
  return clean('found no major issue', head.startsWith(prefix) ? head : prefix);
}
