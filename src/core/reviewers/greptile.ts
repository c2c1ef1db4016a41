import { formalReading } from './formal.ts';
import { captures, ownWords } from './markers.ts';
import { isReview, type Reviewer, unrecognised } from './reviewer.ts';

const BEST_SCORE = 5;
const SCORE_HEADING = /^ {0,3}(?:<h[1-4]>|#{1,4} |\*\*)\s{0,9}Confidence Score:[\s*]{0,9}(\d) ?\/ ?5(?!\d)/im;
const SCORE_MARKER = /^ {0,3}(?:<!--[^>]{0,80}-->)?<!-- greptile_confidence_score: ?\d -->/m;
const ANY_SCORE = /(?:Confidence Score:[\s*]{0,9}(?=\d ?\/ ?5)|greptile_confidence_score: ?)(\d)/gi;
const FOOTER = 'Last reviewed commit:';
const COMMIT_LINK = /\/commit\/([0-9a-f]{40}(?:[0-9a-f]{24})?)\)/g;
const REFUSAL =
  /too many files|(trial|credits?|quota|limit).{0,40}(ended|expired|exhausted|reached)|encountered an error/i;

export const greptile: Reviewer = {
  name: 'greptile',
  title: 'Greptile',
  bot: { login: 'greptile-apps[bot]', id: 165735046 },
  readsComments: true,
  thresholds: ['min-score'],
  askAgain: 'Comment: @greptileai review',
  read(post, { thresholds }) {
    if (isReview(post) && (post.state === 'changes-requested' || post.state === 'dismissed'))
      return formalReading(post);
    if (post.body.trim() === '') return null;

    const footerStart = post.body.indexOf(FOOTER);
    const commit = footerStart < 0 ? null : reviewedCommit(post.body.slice(footerStart));
    const summary = ownWords(footerStart < 0 ? post.body : post.body.slice(0, footerStart));
    if (!SCORE_HEADING.test(summary) && !SCORE_MARKER.test(summary)) {
      if (footerStart >= 0) return unrecognised('gave no confidence score', commit);
      if (REFUSAL.test(summary.slice(0, 300))) return { verdict: 'declined', commit: null, said: 'declined to review' };
      // A review that only carries inline comments counts them in a line, beside the scored summary.
      return isReview(post) && /\d files? reviewed/.test(summary)
        ? null
        : unrecognised('posted text with no confidence score');
    }
    if (commit === null) return unrecognised('gave a score that names no commit');

    // Taking the lowest means that an imitation can only lower the score.
    const score = Math.min(...captures(post.body, ANY_SCORE).map(Number));
    const floor = thresholds['min-score'] ?? BEST_SCORE;
    if (score > BEST_SCORE) return unrecognised(`gave the impossible score ${score}/5`, commit);
    return score >= floor
      ? { verdict: 'clean', commit, said: `scored ${score}/5` }
      : { verdict: 'objects', commit, said: `scored ${score}/5, below the ${floor} needed`, code: 'review-score-low' };
  },
};

/** The link's text is the author's commit title and may imitate a link, but the real target always comes after it. */
function reviewedCommit(footer: string): string | null {
  const [line = ''] = footer.slice(footer.lastIndexOf(FOOTER)).split('\n', 1);
  return [...line.matchAll(COMMIT_LINK)].at(-1)?.[1] ?? null;
}
