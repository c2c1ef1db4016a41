import type { Check } from '../evidence/evidence.ts';
import { countOf } from '../text/phrases.ts';
import { captures, highestCount, leastCurrent, linesOf, ownLines, ownWords, splitOpening } from './markers.ts';
import {
  clean,
  commitOf,
  declined,
  hasFindings,
  isReview,
  type PostReading,
  type Reviewer,
  running,
  unrecognised,
} from './reviewer.ts';
import { sampleReview } from './sample.ts';

const CHECK = 'Cursor Bugbot';
const CLEAN_RESULT = /^\*\*Final Result:\*\*.{0,60}\bno (?:new )?issues found/;
const NO_RESULT = /^\*\*(?:Final )?Result:\*\* Bugbot (?:run cancelled|failed|skipped|couldn['’]t run)/;
const FOUND = /found (\d{1,6}) potential issue/g;
const NOTHING_NEW = /found no (?:new issues|issues|bugs)/;
const STILL_OPEN = /\b[1-9]\d{0,5} (?:[a-z]{1,12} ){0,6}unresolved/;
const FOOTER = /for commit `?([0-9a-f]{7,64})/g;
/** A heading or an emoji may come first, but not a quotation mark. */
const REFUSAL =
  /^(?:<h3>|#{1,4} |\*\*)?(?:\p{Extended_Pictographic}\S? ?)?(?:Skipping Bugbot|Bugbot (?:couldn['’]t run|is paused|free trial expired))/u;

export const bugbot: Reviewer = {
  name: 'bugbot',
  title: 'Bugbot',
  bot: { login: 'cursor[bot]', id: 206951365 },
  verdictsIn: ['review', 'check'],
  outputOf: 'cursor',
  readsComments: true,
  incremental: true,
  thresholds: [],
  configPaths: ['**/.cursor/{BUGBOT.md,rules/**,config/**}'],
  askAgain: 'Comment: bugbot run',
  sample: ({ findings }) =>
    sampleReview(
      `<!-- BUGBOT_REVIEW -->\nIt found ${findings > 0 ? `${findings} potential issues` : 'no new issues'}.`,
    ),
  readCheck: (check, { head }) => (check.name === CHECK ? readRun(check, head) : null),
  read(post, { head }) {
    const { opening, rest } = splitOpening(post.body);
    const commit = commitOf(post);
    if (opening.includes('<!-- BUGBOT_TOO_LARGE_TO_REVIEW -->'))
      return declined('found the pull request too large', commit);
    if (opening.includes('<!-- BUGBOT_REVIEW_STALE -->'))
      return { verdict: 'withdrawn', commit, said: 'marked its review as superseded' };
    // Cursor's coding agents share the account, so nothing else that it posts is Bugbot's verdict.
    if (!isReview(post) || !opening.includes('<!-- BUGBOT_REVIEW -->'))
      return REFUSAL.test(rest) ? declined('could not run', commit) : null;

    const footers = captures(rest, FOOTER).map((footer) => (commit?.startsWith(footer) ? commit : footer));
    const findings = findingsIn(rest, commit);
    if (findings) return findings;
    const [sentence = ''] = linesOf(rest);
    return NOTHING_NEW.test(ownWords(sentence))
      ? clean('found no new issue', leastCurrent([commit, ...footers], head))
      : unrecognised('posted a review in an unknown form', commit);
  },
};

function findingsIn(text: string, commit: string | null): PostReading | null {
  const count = highestCount(text, FOUND);
  if (count > 0) return hasFindings(`found ${countOf(count, 'potential issue')}`, commit);
  return STILL_OPEN.test(text) ? hasFindings('has unresolved issues from an earlier review', commit) : null;
}

/** An automatic run that finds nothing posts no review. */
function readRun({ state, outputSummary = '' }: Check, head: string): PostReading {
  if (state === 'running') return running(head);
  const findings = findingsIn(outputSummary, head);
  if (findings) return findings;
  const lines = ownLines(outputSummary);
  if (lines.some((line) => NO_RESULT.test(line))) return declined('did not finish its run', head);
  return (state === 'success' || state === 'neutral') && lines.some((line) => CLEAN_RESULT.test(line))
    ? clean('found no issue', head)
    : unrecognised('ended its check with no known result', head);
}
