import type { Post } from '../evidence/evidence.ts';
import { captures, linesOf, opensWith, ownLines, ownWords, splitOpening } from './markers.ts';
import {
  clean,
  declined,
  hasFindings,
  isReview,
  objects,
  type PostReading,
  type Reviewer,
  separateFromVerdict,
  unrecognised,
} from './reviewer.ts';
import { sampleReview } from './sample.ts';

const BEST_SCORE = 5;
const SCORE_HEADING =
  /^ {0,3}(?:<h[1-4]>|#{1,4} |\*\*)(?:<[^<>\n]{1,400}>|[ *]){0,20}Confidence Score:[ *]{0,9}\d ?\/ ?5(?!\d)/im;
const SCORE_MARKER = /(?:^|>) {0,3}<!-- greptile_confidence_score: ?\d -->/m;
const ANY_SCORE = /(?:Confidence Score:[ *]{0,9}|greptile_confidence_score: ?)(\d{1,3}(?:\.\d)?)/gi;
const FOOTER = 'Last reviewed commit:';
const COMMIT_LINK = /\/commit\/([0-9a-f]{40}(?:[0-9a-f]{24})?)\)/g;
/** It also answers questions, in the author's terms, so a notice counts only by its first words. */
const REFUSALS = [
  /^(?:Skipped:|Too many files|No reviewable files|Greptile (?:encountered an error|has paused reviews))/,
  /^Your (?:\w+ ){0,2}(?:trial|credits?|quota|limit) (?:\w+ ){0,2}(?:ended|expired|exhausted|reached)/,
  /^(?:`[\w.[\]-]{1,100}` has|You(?:['’]ve| have)) reached .{0,40}limit/,
];
const LONGEST_NOTICE = 600;
const UNMARKED_FINDINGS = /^<details>\s{0,9}<summary>Additional Comments \([1-9]/;
/** Comments posted separately from the score: the tests that it ran, and findings on lines outside the diff. */
const ASIDES = [
  {
    marker: '<!-- greptile_trex_summary -->',
    what: 'from its test run',
    findings: /found [1-9]\d{0,5} issue|\*\*Fail|alt="P\d"/i,
    none: /\b(?:no|0) (?:issues|findings|flows tested)|is testing/i,
  },
  {
    marker: '<!-- greptile_outside_diff -->',
    what: 'outside the diff',
    findings: /^(?:[-*]|\d{1,3}\.) |alt="P\d"/m,
    none: /\bno (?:issues|findings)/i,
  },
];

export const greptile: Reviewer = {
  name: 'greptile',
  title: 'Greptile',
  bot: { login: 'greptile-apps[bot]', id: 165735046 },
  verdictsIn: ['comment', 'review'],
  readsComments: true,
  rewritesReviews: true,
  thresholds: ['min-score'],
  configPaths: ['**/greptile.json', '**/.greptile/**'],
  askAgain: 'Comment: @greptileai review',
  sample: ({ commit, score }) =>
    sampleReview(`<h3>Confidence Score: ${score}/5</h3>\n\nLast reviewed commit: [it](/commit/${commit})`),
  read(post, { thresholds }) {
    const aside = ASIDES.find(({ marker }) => opensWith(post.body, marker));
    if (aside) return readAside(post.body, aside);
    // The footer's line holds the author's commit title, so no score is read there.
    const lines = linesOf(post.body);
    const footer = lines.findLast((line) => line.includes(FOOTER));
    const summary = lines.map((line) => (line === footer ? line.slice(0, line.indexOf(FOOTER)) : line)).join('\n');
    const commit = footer !== undefined && ownLines(post.body).includes(footer) ? reviewedCommit(footer) : null;
    const words = ownWords(summary);
    if (!SCORE_HEADING.test(words) && !SCORE_MARKER.test(words))
      return footer === undefined ? readNotice(post) : unrecognised('gave no confidence score', commit);
    if (commit === null) return unrecognised('gave a score that names no commit');

    // Taking the lowest means that an imitation can only lower the score.
    const score = lowestScore(words);
    const minScore = thresholds['min-score'] ?? BEST_SCORE;
    if (score > BEST_SCORE) return unrecognised(`gave the impossible score ${score}/5`, commit);
    const rating = `${score}/5`;
    if (score < minScore)
      return { ...objects(`scored ${rating}, below the ${minScore} needed`, commit, 'review-score-low'), rating };
    // Quoted code can unbalance the fences, and so make the real score look like the quoted one.
    return lowestScore(summary) < minScore
      ? unrecognised(`gave ${rating}, but quoted text has a lower score`, commit)
      : { ...clean(`scored ${rating}`, commit), rating };
  },
};

function readAside(body: string, { what, findings, none }: (typeof ASIDES)[number]): PostReading | null {
  if (findings.test(body)) return separateFromVerdict(hasFindings(`has findings ${what}`, null));
  return none.test(ownWords(body))
    ? null
    : separateFromVerdict(unrecognised(`posted results ${what} in an unknown form`));
}

function lowestScore(text: string): number {
  return Math.min(...captures(text, ANY_SCORE).map(Number));
}

/** The link's text may imitate a link, but the real target always comes after it. */
function reviewedCommit(footer: string): string | null {
  const isInlineCode = footer.slice(0, footer.indexOf(FOOTER)).includes('`');
  return isInlineCode ? null : ([...footer.matchAll(COMMIT_LINK)].at(-1)?.[1] ?? null);
}

function readNotice(post: Post): PostReading | null {
  const { opening, rest } = splitOpening(post.body);
  if (UNMARKED_FINDINGS.test(rest)) return separateFromVerdict(hasFindings('has findings outside the diff', null));
  const [firstLine = ''] = linesOf(rest);
  // A review that only carries inline comments is empty or counts them in a line, and the score is in the summary.
  if (isReview(post) && (rest === '' || /\d files? reviewed/.test(firstLine))) return null;
  const isNotice = opening.includes('<!-- greptile-status -->') || REFUSALS.some((refusal) => refusal.test(firstLine));
  return isNotice && rest.length <= LONGEST_NOTICE
    ? declined('declined to review')
    : unrecognised('posted text with no confidence score');
}
