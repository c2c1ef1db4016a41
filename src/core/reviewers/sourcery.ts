import type { Review } from '../evidence/evidence.ts';
import { countOf } from '../text/phrases.ts';
import { formalObjection } from './formal.ts';
import { captures, highestCount, splitOpening } from './markers.ts';
import {
  asksForPerson,
  clean,
  declined,
  hasFindings,
  isReview,
  type PostReading,
  type Reviewer,
  unrecognised,
} from './reviewer.ts';
import { sampleReview } from './sample.ts';

const FOUND = /I['’]ve found (\d{1,6}) (?:security |other )?issue/g;
const FEEDBACK = /^Hey\b.{0,120}(?:feedback|found some issues)|^New security issues found/;
const NOTHING_FOUND = /^Hey(?: \S{1,60})? - I['’]ve reviewed your changes and they look great/;
const ASSESSMENT = /### Sourcery assessment\s{1,9}(.{0,12})/g;
/** All that it posts after a push. */
const QUICK_CHECK = /^### Sourcery assessment\s{1,9}\*\*Approved\.\*\*/;
const REFUSAL = /^(?:Sorry\b|We have skipped reviewing|We['’]ve encountered an error)/;

export const sourcery: Reviewer = {
  name: 'sourcery',
  title: 'Sourcery',
  bot: { login: 'sourcery-ai[bot]', id: 58596630 },
  verdictsIn: ['review'],
  readsComments: false,
  incremental: true,
  thresholds: [],
  configPaths: ['**/.sourcery.{yml,yaml}', '**/.sourcery/**'],
  askAgain: 'Comment: @sourcery-ai review',
  sample: ({ findings }) =>
    sampleReview(
      `Hey - I've ${findings > 0 ? `found ${findings} issues` : 'reviewed your changes and they look great!'}`,
    ),
  read(post, { activity }) {
    if (!isReview(post)) return null;
    // It also approves once the author has resolved its threads, which does not cancel its findings in that commit.
    const hasObjected = (review: Review): boolean =>
      review.commit === post.commit && (formalObjection(review) !== null || readReview(review)?.verdict === 'objects');
    const reading = readReview(post);
    const isQuickApproval = reading?.verdict === 'clean' && !NOTHING_FOUND.test(splitOpening(post.body).rest);
    return isQuickApproval && activity.reviews.some(hasObjected) ? null : reading;
  },
};

function readReview({ body, commit }: Review): PostReading | null {
  const { rest } = splitOpening(body);
  if (rest === '') return null;
  const count = highestCount(body, FOUND);
  if (count > 0) return hasFindings(`found ${countOf(count, 'issue')}`, commit);
  if (FEEDBACK.test(rest)) return hasFindings('left feedback', commit);
  if (body.includes('Needs a human')) return asksForPerson(commit);
  if (REFUSAL.test(rest)) return declined('is out of quota, or could not review', commit);
  const isApproved = captures(body, ASSESSMENT).every((verdict) => verdict.startsWith('**Approved'));
  return isApproved && (NOTHING_FOUND.test(rest) || QUICK_CHECK.test(rest))
    ? clean('found no issue', commit)
    : unrecognised('posted a review in an unknown form', commit);
}
