import { countOf } from '../text/phrases.ts';
import { isApproval } from './formal.ts';
import { captures, opensWith, ownWords } from './markers.ts';
import {
  clean,
  declined,
  hasFindings,
  isReview,
  objects,
  type Reading,
  type Reviewer,
  unrecognised,
} from './reviewer.ts';

const OVERVIEW = '<!-- ccr-overview-v2 -->';
const HEADING = /^### (?:[^\w\s]{1,4} )?(.{1,60})/m;
const COUNTED =
  /(?:\*\*Findings:\*\* |Previously missed \(|<strong>Open \(|(?:\*\*|<strong>)(?=\d{1,6} open ))(\d{1,6})/g;
const NONE_OPEN = /^\*\*(?:Findings:\*\* (?:None|0)|(?:No|0) open (?:issues|findings)\*\*)/m;
const TALLY =
  /Copilot reviewed (\d{1,6} out of \d{1,6} changed files? in this pull request and generated (?:no|\d{1,6})) (?:new )?comments?\./g;
const REFUSAL = /^Copilot (?:encountered an error|was unable to review|wasn['’]t able to review)/;

export const copilot: Reviewer = {
  name: 'copilot',
  title: 'Copilot',
  bot: { login: 'copilot-pull-request-reviewer[bot]', id: 175728472 },
  readsComments: false,
  incremental: true,
  thresholds: [],
  configPaths: ['**/.github/copilot-instructions.md', '**/.github/{instructions,skills}/**'],
  askAgain: 'Request a review from Copilot.',
  read(post) {
    if (!isReview(post)) return null;
    const { body, commit } = post;
    if (opensWith(body, OVERVIEW)) return readOverview(body, commit);
    if (REFUSAL.test(body.trimStart())) return declined('could not review', commit);
    return body.trim() === '' && isApproval(post) ? clean('approved', commit) : readTally(body, commit);
  },
};

function readOverview(body: string, commit: string | null): Reading {
  const words = ownWords(body);
  const heading = HEADING.exec(body)?.[1]?.trim();
  const count = Math.max(...captures(body, COUNTED).map(Number));
  if (count > 0) return hasFindings(`has ${countOf(count, 'open finding')}`, commit);
  if (heading === 'Changes recommended') return objects('recommended changes', commit);
  if (heading === 'Needs a closer look') return objects('asked for a closer look, which is no approval', commit);
  return heading === 'Approval recommended' && HEADING.exec(words)?.[1]?.trim() === heading && NONE_OPEN.test(words)
    ? clean('recommended approval, with no finding', commit)
    : unrecognised('posted an overview with no known verdict', commit);
}

/** The older body. Of several tallies the worst counts, so that an imitation can only do harm. */
function readTally(body: string, commit: string | null): Reading {
  const tallies = captures(body, TALLY).map((tally) => {
    const [read = 0, files = 0, comments = 0] = tally.match(/\d+/g)?.map(Number) ?? [];
    return { read, files, comments };
  });
  const count = Math.max(...tallies.map(({ comments }) => comments));
  if (count > 0) return hasFindings(`made ${countOf(count, 'comment')}`, commit);
  if (captures(ownWords(body), TALLY).length === 0) return unrecognised('posted a review in an unknown form', commit);
  const partial = tallies.find(({ read, files }) => read < files || read === 0);
  return partial
    ? unrecognised(`read only ${partial.read} of the ${partial.files} changed files`, commit)
    : clean('read every file and made no comment', commit);
}
