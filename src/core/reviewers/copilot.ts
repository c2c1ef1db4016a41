import { countOf } from '../text/phrases.ts';
import { isApproval } from './formal.ts';
import { captures, highestCount, linesOf, opensWith, ownWords, withoutOpeningQuote } from './markers.ts';
import {
  asksForPerson,
  clean,
  declined,
  hasFindings,
  isReview,
  objects,
  type PostReading,
  type Reviewer,
  unrecognised,
} from './reviewer.ts';
import { sampleReview } from './sample.ts';

const OVERVIEW = '<!-- ccr-overview-v2 -->';
const HEADING = /^### (?:[^\w\s]{1,4} )?(.{1,60})/m;
const VERDICT =
  /^### (?:[^\w\s]{1,4} )?(?:Approval recommended|Changes recommended|Needs a closer look|(?:Not r|R)eady to approve)/;
const APPROVALS = ['Approval recommended', 'Ready to approve'];
const OBJECTIONS = ['Changes recommended', 'Not ready to approve'];
const COUNTED =
  /(?:\*\*Findings:\*\* |Comments generated:\*{0,2} |(?:Previously missed|Suppressed comments?|suppressed due to low confidence|<strong>Open) \(|(?:\*\*|<strong>)(?=\d{1,6} open ))(\d{1,6})/g;
const VOTED = /\(\d{1,3} votes?\)|\b(?:Critical|Moderate) issues?:/;
const NONE_OPEN =
  /^\*\*(?:Findings:\*\* (?:None|0)|(?:No|0) open (?:issues|findings)\*\*)|^(?:- )?\*{0,2}Comments generated:\*{0,2} 0/m;
const FILES = /Files reviewed:\*{0,2} (\d{1,6}\/\d{1,6})/g;
const TALLY =
  /Copilot reviewed (\d{1,6} out of \d{1,6} changed files? in this pull request and generated (?:no|\d{1,6})) (?:new )?comments?\./g;
const REFUSAL = /^Copilot (?:encountered an error|was unable to review|wasn['’]t able to review)/;

export const copilot: Reviewer = {
  name: 'copilot',
  title: 'Copilot',
  bot: { login: 'copilot-pull-request-reviewer[bot]', id: 175728472 },
  verdictsIn: ['review'],
  readsComments: false,
  incremental: true,
  thresholds: [],
  configPaths: ['**/.github/copilot-instructions.md', '**/.github/{instructions,skills}/**'],
  askAgain: 'Request a review from Copilot.',
  sample: ({ findings }) => sampleReview(`### Approval recommended\n\n**Findings:** ${findings}`),
  read(post) {
    if (!isReview(post)) return null;
    const { body, commit } = post;
    const count = findingsIn(body);
    if (count > 0) return hasFindings(`has ${countOf(count, 'open finding')}`, commit);
    const text = withoutOpeningQuote(body);
    if (opensWith(text, OVERVIEW) || VERDICT.test(text)) return readOverview(text, commit);
    if (REFUSAL.test(body.trimStart())) return declined('could not review', commit);
    return body.trim() === '' && isApproval(post) ? clean('approved', commit) : readTally(body, commit);
  },
};

/** Some findings get no thread: it suppresses them, or names them only in the table of files. */
function findingsIn(body: string): number {
  const threadless = linesOf(body).filter((line) => VOTED.test(line) && !line.includes('#discussion_r'));
  return highestCount(body, COUNTED) || threadless.length;
}

function readOverview(body: string, commit: string | null): PostReading {
  const words = ownWords(body);
  const heading = HEADING.exec(body)?.[1]?.trim() ?? '';
  if (OBJECTIONS.includes(heading)) return objects('recommended changes', commit);
  if (heading === 'Needs a closer look') return asksForPerson(commit);
  return APPROVALS.includes(heading) && HEADING.exec(words)?.[1]?.trim() === heading && NONE_OPEN.test(words)
    ? (whyPartial(captures(body, FILES), commit) ?? clean('recommended approval, with no finding', commit))
    : unrecognised('posted an overview with no known verdict', commit);
}

/** The older format. The worst tally counts, so an imitated one cannot improve the verdict. */
function readTally(body: string, commit: string | null): PostReading {
  const tallies = captures(body, TALLY);
  const count = Math.max(...tallies.map((tally) => numbersIn(tally)[2] ?? 0));
  if (count > 0) return hasFindings(`made ${countOf(count, 'comment')}`, commit);
  if (captures(ownWords(body), TALLY).length === 0) return unrecognised('posted a review in an unknown form', commit);
  return whyPartial(tallies, commit) ?? clean('read every file and made no comment', commit);
}

/** Each tally opens with the number of files that it read, and the number that changed. */
function whyPartial(tallies: readonly string[], commit: string | null): PostReading | null {
  const partial = tallies.map(numbersIn).find(([read = 0, files = 0]) => read < files || read === 0);
  return partial ? unrecognised(`read only ${partial[0]} of the ${partial[1]} changed files`, commit) : null;
}

function numbersIn(text: string): number[] {
  return text.match(/\d+/g)?.map(Number) ?? [];
}
