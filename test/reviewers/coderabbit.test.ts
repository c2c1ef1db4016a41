import { test } from 'vitest';
import {
  coderabbitCoverage,
  coderabbitNotice,
  coderabbitReview,
  coderabbitSummary,
} from '../support/reviewer-bodies.ts';
import { fenced, OTHER, expectScene, useScenes } from './scene.ts';

const open = useScenes();
const CODERABBIT = { by: 'coderabbit' };
const CARRIED = 'target_branch_merge_carry_forward';
const STALE = ['wait', 'review-stale'];
const DECLINED = ['wait', 'review-declined'];
const UNKNOWN = ['hold', 'review-unrecognised'];
const noticed = (kind) => (head) => coderabbitSummary(OTHER, { notice: coderabbitNotice(kind, head) });

test.each([
  ['every marker', (head) => coderabbitSummary(head), ['allow']],
  ['only the range', (head) => coderabbitSummary(head, { markers: '' }), ['allow']],
  ['only the coverage', (head) => coderabbitSummary(head, { range: '' }), ['allow']],
  [
    'only the assessment',
    (head) => coderabbitSummary(head, { range: '', markers: `<!-- change_assessment_commit:"${head}" -->` }),
    ['allow'],
  ],
  [
    'escaped coverage',
    (head) =>
      coderabbitSummary(head, {
        range: '',
        markers: coderabbitCoverage(head).replaceAll('"', '&quot;').replace('{', '&#123;'),
      }),
    ['allow'],
  ],
  [
    'a carry over a base merge',
    (head) => coderabbitSummary(OTHER, { markers: coderabbitCoverage(OTHER, head, CARRIED) }),
    ['allow'],
  ],
  [
    'a carry of another review',
    (head) => coderabbitSummary(OTHER, { markers: coderabbitCoverage('c'.repeat(40), head, CARRIED) }),
    STALE,
  ],
  [
    'an old clean block beside new coverage',
    (head) => coderabbitSummary(OTHER, { markers: coderabbitCoverage(head) }),
    STALE,
  ],
  [
    'an unknown kind of coverage',
    (head) => coderabbitSummary(head, { markers: coderabbitCoverage(head, head, 'sampled') }),
    UNKNOWN,
  ],
  ['no commit', (head) => coderabbitSummary(head, { range: '', markers: '' }), UNKNOWN],
  ['a walkthrough alone', (head) => coderabbitSummary(head, { isClean: false }), UNKNOWN],
  [
    'a quoted clean block',
    (head) => coderabbitSummary(head, { isClean: false, summary: fenced(coderabbitSummary(head)) }),
    UNKNOWN,
  ],
  ['a rate limit above an old clean block', noticed('rate limited'), DECLINED],
  ['a skip', noticed('skip review'), DECLINED],
  ['a failure', noticed('failure'), DECLINED],
  ['a pause', noticed('review paused'), DECLINED],
  [
    'a pause after the head was reviewed',
    (head) => coderabbitSummary(head, { notice: coderabbitNotice('review paused', head) }),
    ['allow'],
  ],
  ['a review in progress', noticed('review in progress'), ['wait', 'review-running']],
])('a summary with %s', async (_name, body, expected) => {
  const scene = await open(CODERABBIT);
  scene.change.status('CodeRabbit', 'success', { by: scene.bot });
  await scene.comment(body(scene.change.head));
  await expectScene(scene, ...expected);
});

test('findings stand on their head, however the summary is edited afterwards', async () => {
  const scene = await open(CODERABBIT);
  const { head } = scene.change;
  const summary = await scene.comment(coderabbitSummary(head));
  await scene.review(coderabbitReview(2, head));
  for (const options of [{ isClean: false }, {}, { notice: coderabbitNotice('rate limited', head) }]) {
    await summary.edit(scene.bot, coderabbitSummary(head, options));
    await expectScene(scene, 'hold', 'review-findings-open');
  }
});

test('a clean increment does not close earlier findings', async () => {
  const scene = await open(CODERABBIT);
  await scene.review(coderabbitReview(1, scene.change.head));
  const thread = await scene.change.thread(scene.bot, 'src/app.ts');
  await scene.push();
  await scene.comment(coderabbitSummary(scene.change.head));
  await expectScene(scene, 'hold', 'review-findings-open');
  await thread.resolve();
  await expectScene(scene, 'allow');
});

test('a review with no actionable comment is clean, unless it read another commit or could not post', async () => {
  const scene = await open(CODERABBIT);
  await scene.review(coderabbitReview(0, OTHER));
  await expectScene(scene, ...STALE);
  await scene.review(coderabbitReview(0, scene.change.head));
  await expectScene(scene, 'allow');
  await scene.review(coderabbitReview(0, scene.change.head, '> <summary>Outside diff range comments (1)</summary>'));
  await expectScene(scene, 'hold', 'review-findings-open');
});

test('neither a reply nor an approval that the author ordered is a verdict', async () => {
  const scene = await open(CODERABBIT);
  await scene.comment(
    `<!-- This is an auto-generated reply by CodeRabbit -->\n${coderabbitSummary(scene.change.head)}`,
  );
  await scene.review('', 'approve');
  await expectScene(scene, 'wait', 'review-missing');
});
