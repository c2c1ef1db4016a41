import { countOf } from '../text/phrases.ts';
import { captures, leastCurrent, linesOf, ownWords, splitOpening } from './markers.ts';
import { clean, commitOf, declined, hasFindings, isReview, type Reviewer, unrecognised } from './reviewer.ts';

const FOUND = /found (\d{1,6}) potential issue/g;
const NOTHING_NEW = /found no (?:new issues|issues|bugs)/;
const STILL_OPEN = /\b[1-9]\d{0,5} (?:[a-z]{1,12} ){0,6}unresolved/;
const FOOTER = /for commit `?([0-9a-f]{7,64})/g;
/** A heading or an emoji may open it, but no mark of a quotation. */
const REFUSAL =
  /^(?:<h3>|#{1,4} |\*\*)?(?:\p{Extended_Pictographic}\S? ?)?(?:Skipping Bugbot|Bugbot (?:couldn['’]t run|is paused|free trial expired))/u;

export const bugbot: Reviewer = {
  name: 'bugbot',
  title: 'Bugbot',
  bot: { login: 'cursor[bot]', id: 206951365 },
  readsComments: true,
  incremental: true,
  thresholds: [],
  configPaths: ['**/.cursor/{BUGBOT.md,rules/**,config/**}'],
  askAgain: 'Comment: bugbot run',
  read(post, { head }) {
    const { opening, rest } = splitOpening(post.body);
    const commit = commitOf(post);
    if (opening.includes('<!-- BUGBOT_TOO_LARGE_TO_REVIEW -->')) return declined('found the change too large', commit);
    if (opening.includes('<!-- BUGBOT_REVIEW_STALE -->'))
      return { verdict: 'withdrawn', commit, said: 'marked its review as superseded' };
    // Cursor's coding agents share the account, so nothing else that it posts is Bugbot's verdict.
    if (!isReview(post) || !opening.includes('<!-- BUGBOT_REVIEW -->'))
      return REFUSAL.test(rest) ? declined('could not run', commit) : null;

    const footers = captures(rest, FOOTER).map((footer) => (commit?.startsWith(footer) ? commit : footer));
    const count = Math.max(...captures(rest, FOUND).map(Number));
    if (count > 0) return hasFindings(`found ${countOf(count, 'potential issue')}`, commit);
    if (STILL_OPEN.test(rest)) return hasFindings('has unresolved issues from an earlier review', commit);
    const [sentence = ''] = linesOf(rest);
    return NOTHING_NEW.test(ownWords(sentence))
      ? clean('found no new issue', leastCurrent([commit, ...footers], head))
      : unrecognised('posted a review in an unknown form', commit);
  },
};
