// A security review is not repeated for each push, so what it found outlives the commit that it read.
import type { Post } from '../../evidence/evidence.ts';
import { failed, type Outcome, pending } from '../../result.ts';
import { shortSha } from '../../text/phrases.ts';
import { splitOpening } from '../markers.ts';
import type { Activity } from '../reviewer.ts';
import { answersTask, readState, type State, saysNothingOfFindings, securityOf, isSummary } from './summary.ts';

const HEADING = /^(?:#{1,4} |\*\*)(?:[^\w\s]{1,4} )?Codex Security Review\b[^\n]*\s*/;
const NOTHING_FOUND = /^(?:Security review completed\. )?No security issues were found in this pull request\./;
const ASK_AGAIN = '@codex security review';

/** Null for a post that is not a security review. */
export function securityVerdictOf(post: Post): 'clean' | 'objects' | null {
  const { rest } = splitOpening(post.body);
  if (NOTHING_FOUND.test(rest.replace(HEADING, '')) && !answersTask(post)) return 'clean';
  return HEADING.test(rest) ? 'objects' : null;
}

/** The summary says whether findings were resolved. If it does not mention them, the latest post counts. */
export function whyInsecure({ comments, reviews }: Activity): Outcome | null {
  const states = comments
    .filter((post) => isSummary(post) && isUntouched(post))
    .flatMap((post) => securityOf(post) ?? []);
  const told = states.filter((state) => !saysNothingOfFindings(state) && (state.commit_sha || state.has_any_findings));
  if (told.length > 0 ? told.some(hasOpenFindings) : lastObjects([...comments, ...reviews])) {
    return failed(
      'review-findings-open',
      "Codex's code review is clean, but its last security review has findings that it has not seen resolved.",
      `Address and resolve them, and comment: ${ASK_AGAIN}`,
    );
  }
  const unfinished = states.find((state) => state.commit_sha && readState(state).verdict === 'running')?.commit_sha;
  return unfinished
    ? pending(
        'review-running',
        `Codex has not finished its security review of ${shortSha(unfinished)}.`,
        `Wait for it, or comment: ${ASK_AGAIN}`,
      )
    : null;
}

function isUntouched({ otherEditors }: Post): boolean {
  return otherEditors?.length === 0;
}

function hasOpenFindings({ has_any_findings: any, has_unresolved_findings: open }: State): boolean {
  return (open ?? any) === true;
}

function lastObjects(posts: readonly Post[]): boolean {
  const said = posts.filter(securityVerdictOf);
  const last = said.reduce((most, { at }) => Math.max(most, Date.parse(at)), -Infinity);
  return said.some(
    (post) => Date.parse(post.at) === last && (securityVerdictOf(post) === 'objects' || !isUntouched(post)),
  );
}
