import type { Review } from '../evidence/evidence.ts';
import { countOf } from '../text/phrases.ts';
import { captures, highestCount, leastCurrent, splitOpening } from './markers.ts';
import {
  clean,
  declined,
  hasFindings,
  isReview,
  type PostReading,
  type Reviewer,
  running,
  unrecognised,
} from './reviewer.ts';
import { sampleReview } from './sample.ts';

const FOUND = /\b(\d{1,6}) (?:(?:new )?issues? found|existing issues? remain)/g;
const NOTHING_FOUND = /^\*\*(?:No|0) (?:new )?issues found\b/;
const ADDRESSED = /^\*\*All reported issues (?:were )?addressed\b/;
const REVIEWED = /<!-- cubic:review-post:[\w-]{1,200}:([0-9a-f]{40,64}):/g;

export const cubic: Reviewer = {
  name: 'cubic',
  title: 'cubic',
  bot: { login: 'cubic-dev-ai[bot]', id: 191113872 },
  verdictsIn: ['review'],
  outputOf: 'cubic-dev-ai',
  readsComments: false,
  incremental: true,
  thresholds: [],
  configPaths: ['**/cubic.{yml,yaml}', '**/.cubic/**'],
  askAgain: 'Comment: @cubic-dev-ai review',
  sample: ({ findings }) => sampleReview(`**${findings} issues found**`),
  read: (post, { head }) => (isReview(post) && post.body.trim() !== '' ? readReview(post, head) : null),
  // Only its check tells that it is out of quota.
  readCheck({ state, outputTitle = '' }, { head }) {
    if (state === 'running') return running(head);
    return /^AI review .{0,20}limit reached/.test(outputTitle) ? declined('is out of quota', head) : null;
  },
};

function readReview({ body, commit, editedAt }: Review, head: string): PostReading {
  const count = highestCount(body, FOUND);
  if (count > 0) return hasFindings(`found ${countOf(count, 'issue')}`, commit);
  const { rest } = splitOpening(body);
  // It rewrites a review once its threads are resolved, which the author can do.
  if (ADDRESSED.test(rest) && editedAt !== null)
    return hasFindings('had findings, which were resolved with no new commit', commit);
  if (!NOTHING_FOUND.test(rest) && !ADDRESSED.test(rest))
    return unrecognised('posted a review in an unknown form', commit);
  return clean('found no issue', leastCurrent([commit, ...captures(body, REVIEWED)], head));
}
