import { opensWith } from '../markers.ts';
import { isReview, type Reviewer, unrecognised } from '../reviewer.ts';
import { sampleReview } from '../sample.ts';
import { readReview } from './review.ts';
import { openingNotices, readNotice, readSummary } from './summary.ts';

const SUMMARY = '<!-- This is an auto-generated comment: summarize by coderabbit.ai -->';
const REPLY = '<!-- This is an auto-generated reply by CodeRabbit -->';

export const coderabbit: Reviewer = {
  name: 'coderabbit',
  title: 'CodeRabbit',
  bot: { login: 'coderabbitai[bot]', id: 136622811 },
  verdictsIn: ['comment', 'review'],
  readsComments: true,
  incremental: true,
  thresholds: [],
  configPaths: ['**/.coderabbit.*', '**/coderabbit.{yml,yaml}'],
  askAgain: 'Comment: @coderabbitai full review',
  sample: ({ findings }) => sampleReview(`**Actionable comments posted: ${findings}**`),
  read(post, situation) {
    if (isReview(post)) return readReview(post, situation.head);
    // It answers the author in replies, and can be talked into writing anything there.
    if (opensWith(post.body, REPLY)) return null;
    if (opensWith(post.body, SUMMARY)) return readSummary(post, situation);
    return readNotice(openingNotices(post.body), null) ?? unrecognised('posted a comment in an unknown form');
  },
};
