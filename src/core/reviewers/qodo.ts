import { countOf } from '../text/phrases.ts';
import { highestCount, linesOf, ownLines, soleMarker, splitOpening, withoutSection } from './markers.ts';
import {
  clean,
  commitOf,
  declined,
  hasFindings,
  type PostReading,
  type Reviewer,
  running,
  unrecognised,
} from './reviewer.ts';

const REVIEW = /^(?:<h[1-4]>|#{1,4} )Code Review by Qodo(?:<\/h[1-4]>)?\s*/;
const BUSY = /^(?:<h[1-4]>|#{1,4} )(?:Qodo is busy working|Looking for bugs\?)/;
const REFUSAL = /^(?:<h[1-4]>|#{1,4} |\*\*)?(?:ⓘ )?(?:Qodo reviews are paused|(?:Sorry, s|S)omething went wrong)/;
const NO_VERDICT =
  /^(?:(?:<h[1-4]>|#{1,4} )(?:(?:PR|Review) Summary by Qodo|CI Feedback)|\[Code review\]\(\S{1,400}\) by qodo was updated|\*\*ⓘ Your Qodo trial ends)/;
const REVIEWED = /<!-- https:\/\/\S{1,300}\/commit\/([0-9a-f]{40,64}) -->/g;
const COUNT = /<code>[^<>()\n]{1,40} \((\d{1,6})\)<\/code>/g;
const FINDING = /^<summary> {0,4}\d{1,4}\. /;
/** The author can dismiss a finding, which strikes it out too. */
const FIXED = /^<summary> {0,4}\d{1,4}\. {1,4}<s>.*<\/s> <code>(?:✓ Resolved|⊘ Outdated)<\/code>/;
const NOTHING_FOUND = /^(?:<h[1-4]>|#{1,4} )?Great, no issues found|^<code>[^<>]{0,9}Bugs \(0\)/;
const GROUP = /^<img src="https:\/\/img\.shields\.io\/badge\//;
const EMPTY_GROUP = /^(?:_|<p>)Nice, no open findings for this group/;

export const qodo: Reviewer = {
  name: 'qodo',
  title: 'Qodo',
  bot: { login: 'qodo-code-review[bot]', id: 151058649 },
  verdictsIn: ['comment'],
  readsComments: true,
  thresholds: [],
  configPaths: ['**/{.pr_agent.toml,best_practices.md,pr_compliance_checklist.yaml}', '**/.qodo/**'],
  askAgain: 'Comment: /agentic_review',
  sample: ({ commit, findings }) => ({
    comments: [
      `<h3>Code Review by Qodo</h3>\n<code>Bugs (${findings})</code>\n<!-- https://github.com/example/case/commit/${commit} -->`,
    ],
  }),
  read(post) {
    const { rest } = splitOpening(post.body);
    if (rest === '' || NO_VERDICT.test(rest)) return null;
    const text = rest.replace(REVIEW, '');
    if (BUSY.test(text)) return running();
    if (REFUSAL.test(text)) return declined('is out of quota, or could not review');
    return REVIEW.test(rest)
      ? readReview(withoutSection(text, '<!-- qodo-previous-reviews:start -->', '<!-- qodo-previous-reviews:end -->'))
      : unrecognised('posted text in an unknown form', commitOf(post));
  },
};

function readReview(text: string): PostReading {
  const commit = soleMarker(text, REVIEWED) ?? null;
  const findings = linesOf(text).filter((line) => FINDING.test(line));
  const open = Math.max(highestCount(text, COUNT), findings.filter((line) => !FIXED.test(line)).length);
  if (open > 0) return hasFindings(`has ${countOf(open, 'finding')} that no commit has fixed`, commit);
  if (text.includes('<!-- qodo-summary-omitted-findings -->'))
    return hasFindings('has findings that did not fit in its comment', commit);

  const lines = ownLines(text);
  const count = (pattern: RegExp): number => lines.filter((line) => pattern.test(line)).length;
  const areGroupsEmpty = count(EMPTY_GROUP) > 0 && count(EMPTY_GROUP) >= count(GROUP);
  if (count(NOTHING_FOUND) + count(FIXED) === 0 && !areGroupsEmpty)
    return unrecognised('posted a review with no known verdict', commit);
  return commit === null
    ? unrecognised('posted a verdict that does not name one commit')
    : clean('has no open finding', commit);
}
