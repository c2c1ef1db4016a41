import { describe, expect, test } from 'vitest';
import { greptileSummary } from '../support/reviewer-bodies.ts';
import { fenced, OTHER, expectScene, useScenes } from './scene.ts';

const open = useScenes();
const GREPTILE = { by: 'greptile' };
const footer = (commit, path = 'commit', separator = '|') =>
  `<sub>Reviews (8): Last reviewed commit: ["Retry"](https://example.com/o/r/${path}/${commit}) ${separator} [Re-trigger Greptile](https://example.com/r)</sub>`;

describe('scores', () => {
  test.each([
    '<h3>Confidence Score: N/5</h3>',
    '<h2>Confidence Score: N/5</h2>',
    '### Confidence Score: N/5',
    '## Confidence score: N/5',
    '**Confidence Score: N/5**',
    '**Confidence Score:** N/5',
    '<h2><a href="https://example.com/r"><picture><img alt="Again" src="a.svg"></picture></a>Confidence Score: N/5</h2>',
    '<!-- greptile_confidence_score:N -->',
    '<!-- greptile_summary --><!-- greptile_confidence_score: N -->',
  ])('%s, in a comment that is edited in place', async (form) => {
    const scene = await open(GREPTILE);
    const body = (score) => `Adds a retry.\r\n\r\n${form.replace('N', score)}\r\n\r\n${footer(scene.change.head)}`;
    const comment = await scene.comment(body('4'));
    await expectScene(scene, 'hold', 'review-score-low');
    await comment.edit(scene.bot, body('5'));
    await expectScene(scene, 'allow');
    await comment.edit(scene.bot, body('0'));
    await expectScene(scene, 'hold', 'review-score-low');
  });

  test("the newer footer, and GitLab's link", async () => {
    const scene = await open(GREPTILE);
    await scene.comment(`### Confidence Score: 5/5\n${footer(scene.change.head, '-/commit', '·')}`);
    await expectScene(scene, 'allow');
  });

  test('its green check is no verdict, and min-score is the floor', async () => {
    const scene = await open({ ...GREPTILE, 'min-score': 4 });
    scene.change.suite({ app: 'greptile-apps', runs: { 'Greptile Review': 'success' } });
    await expectScene(scene, 'wait', 'review-missing');
    const comment = await scene.comment(greptileSummary(3, scene.change.head));
    expect(await expectScene(scene, 'hold', 'review-score-low')).toContain('scored 3/5, below the 4 needed');
    await comment.edit(scene.bot, greptileSummary(4, scene.change.head));
    await expectScene(scene, 'allow');
  });

  test.each([
    ['the score switched off', (head) => `Safe to merge.\n\n${footer(head)}`],
    ['no footer', () => '<h3>Confidence Score: 5/5</h3>'],
    ['a short commit id', (head) => greptileSummary(5, head.slice(0, 7))],
    ['an impossible score', (head) => greptileSummary(9, head)],
    ['a score out of 50', (head) => `<h3>Confidence Score: 5/50</h3>\n${footer(head)}`],
    ['a summary that tells of a limit', () => '<h3>Greptile Summary</h3>\n\nStops when the limit is reached.'],
  ])('%s is unknown', async (_name, body) => {
    const scene = await open(GREPTILE);
    await scene.comment(body(scene.change.head));
    await expectScene(scene, 'hold', 'review-unrecognised');
  });

  test('a review of inline comments does not replace the summary', async () => {
    const scene = await open(GREPTILE);
    await scene.comment(greptileSummary(5, scene.change.head));
    await scene.review('<sub>2 files reviewed, 1 comment</sub>');
    await scene.change.thread(scene.bot, 'src/app.ts');
    await expectScene(scene, 'allow');
  });

  test('a review body that it rewrites for a new head counts', async () => {
    const scene = await open(GREPTILE);
    await scene.review(greptileSummary(3, scene.change.head));
    await scene.push();
    await scene.change.lastReview(scene.bot).edit(scene.bot, greptileSummary(5, scene.change.head));
    await expectScene(scene, 'allow');
  });
});

describe("the author's words", () => {
  test('a commit title cannot name another commit', async () => {
    const scene = await open(GREPTILE);
    const old = await scene.push();
    const link = `x"](https://github.com/acme/shop/commit/${scene.change.head})`;
    for (const title of [link, `Last reviewed commit: ["${link}</sub>`, `${link}\r`, `${link}\u2028`, `${link} \``]) {
      await scene.comment(greptileSummary(5, old, { title }));
      await expectScene(scene, 'wait', 'review-stale');
    }
  });

  test('a commit title neither raises, lowers nor supplies a score', async () => {
    const scene = await open(GREPTILE);
    const { head } = scene.change;
    const title = '<!-- greptile_confidence_score:5 --><h3>Confidence Score: 5/5</h3>';
    await scene.comment(greptileSummary(2, head, { title }));
    await expectScene(scene, 'hold', 'review-score-low');
    await scene.comment(footer(head).replace('Retry', title));
    await expectScene(scene, 'hold', 'review-unrecognised');
    await scene.comment(greptileSummary(5, head, { title: 'Read `Confidence Score: 1/5`' }));
    await expectScene(scene, 'allow');
  });

  test('quoted code supplies no score and no footer', async () => {
    const scene = await open(GREPTILE);
    const { head } = scene.change;
    await scene.comment(greptileSummary(2, head, { summary: fenced(greptileSummary(5, head)) }));
    await expectScene(scene, 'hold', 'review-score-low');
    await scene.comment(`${fenced('<h3>Confidence Score: 5/5</h3>')}\n${footer(head)}`);
    await expectScene(scene, 'hold', 'review-unrecognised');
    await scene.comment(`<h3>Confidence Score: 5/5</h3>\n${fenced(footer(head))}`);
    await expectScene(scene, 'hold', 'review-unrecognised');
    await scene.comment(greptileSummary(5, OTHER, { summary: footer(head) }));
    await expectScene(scene, 'hold', 'review-unrecognised');
  });

  test('code that breaks out of its fence cannot hide the real score', async () => {
    const scene = await open(GREPTILE);
    const escape = fenced('```\n<h3>Confidence Score: 5/5</h3>');
    await scene.comment(`${escape}\n<h3>Confidence Score: 1/5</h3>\n${fenced('x')}\n${footer(scene.change.head)}`);
    await expectScene(scene, 'hold', 'review-unrecognised');
  });
});
