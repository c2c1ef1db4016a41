// What holds for every reviewer: whose word counts, which commit it covers, and which word is the last.
import { describe, expect, test } from 'vitest';
import { greptileSummary } from '../support/reviewer-bodies.ts';
import { expectScene, useScenes } from './scene.ts';

const open = useScenes();
const GREPTILE = { by: 'greptile' };

describe('identity', () => {
  test.each([
    ['the coding agent', 'coder'],
    ['a stranger', 'stranger'],
    ['another bot', 'greptile-app[bot]'],
    ["a user with the bot's name", 'greptile-apps'],
    ['a bot with its name and another id', { type: 'Bot', login: 'greptile-apps', id: 7 }],
    ['a user with its name and id', { type: 'User', login: 'greptile-apps', id: 165735046 }],
  ])('a pass marker from %s is no verdict', async (_name, by) => {
    const scene = await open(GREPTILE);
    await scene.comment(greptileSummary(5, scene.change.head), by);
    await scene.change.review(by, 'comment', { body: greptileSummary(5, scene.change.head) });
    await expectScene(scene, 'wait', 'review-missing');
  });

  test('a named account replaces the built-in one', async () => {
    const scene = await open({ ...GREPTILE, account: 'Acme-Greptile[bot]' });
    await scene.comment(greptileSummary(5, scene.change.head));
    await scene.comment(greptileSummary(5, scene.change.head), 'acme-greptile');
    expect(await expectScene(scene, 'wait', 'review-missing')).toContain('Posts by acme-greptile were discarded');
    await scene.comment(greptileSummary(5, scene.change.head), 'acme-greptile[bot]');
    await expectScene(scene, 'allow');
  });

  test('a reviewer does not vouch for a change that its own account opened', async () => {
    const scene = await open(GREPTILE, { by: 'greptile' });
    await scene.comment(greptileSummary(5, scene.change.head));
    await expectScene(scene, 'wait', 'review-missing');
  });
});

describe('edits', () => {
  test("another's edit is seen behind the bot's later edits, until the bot posts anew", async () => {
    const scene = await open(GREPTILE);
    const comment = await scene.comment(greptileSummary(2, scene.change.head));
    await comment.edit('coder', greptileSummary(5, scene.change.head));
    await comment.edit(scene.bot, `${greptileSummary(5, scene.change.head)}\n`);
    expect(await expectScene(scene, 'hold', 'review-edited')).toContain('edited by coder');
    await scene.comment(greptileSummary(5, scene.change.head));
    await expectScene(scene, 'allow');
  });

  test('blanking a worse verdict does not bring back a better one', async () => {
    const scene = await open(GREPTILE);
    await scene.review(greptileSummary(5, scene.change.head));
    await scene.review(greptileSummary(1, scene.change.head));
    await scene.change.lastReview(scene.bot).edit('coder', '');
    await expectScene(scene, 'hold', 'review-edited');
  });

  test('an edit history too long to read is unknown', async () => {
    const scene = await open(GREPTILE);
    const comment = await scene.comment('…');
    for (let edit = 0; edit < 120; edit++) await comment.edit(scene.bot, greptileSummary(5, scene.change.head));
    await expectScene(scene, 'hold', 'review-edited');
  });
});

describe('currency and order', () => {
  test('a review that is posted after a push, but read the old head, waits for a new one', async () => {
    const scene = await open(GREPTILE);
    const old = await scene.push();
    const comment = await scene.comment(greptileSummary(5, old));
    expect(await expectScene(scene, 'wait', 'review-stale')).toContain(old.slice(0, 7));
    await comment.edit(scene.bot, greptileSummary(5, scene.change.head));
    await expectScene(scene, 'allow');
  });

  test('a late word on the old head does not displace the verdict on this one', async () => {
    const scene = await open(GREPTILE);
    const old = await scene.push();
    await scene.comment(greptileSummary(2, scene.change.head));
    await scene.comment(greptileSummary(5, old));
    await expectScene(scene, 'hold', 'review-score-low');
  });

  test('a change of base ends a verdict', async () => {
    const scene = await open(GREPTILE);
    await scene.comment(greptileSummary(5, scene.change.head));
    await scene.world.commit({ 'beta.txt': 'beta' }, { branch: 'beta' });
    await scene.change.retarget('beta');
    await expectScene(scene, 'wait', 'review-stale');
  });

  test('within one second, reviews keep their order, and beside a comment the worst counts', async () => {
    const scene = await open(GREPTILE);
    const scored = (score) => greptileSummary(score, scene.change.head);
    const atOnce = (actions) => Promise.all(scene.world.clock.atOnce(actions));
    await atOnce(() => [scene.review(scored(1)), scene.review(scored(5))]);
    await expectScene(scene, 'allow');
    await atOnce(() => [scene.review(scored(1)), scene.comment(scored(5)), scene.review(scored(5))]);
    await expectScene(scene, 'hold', 'review-score-low');
  });
});

describe('any other account', () => {
  const FORMAL = { by: 'reviewbot[bot]' };

  test('is judged by its formal review of the head, whatever it writes', async () => {
    const scene = await open(FORMAL);
    await scene.comment('Approved.');
    await scene.review('Approved.');
    await expectScene(scene, 'wait', 'review-missing');
    await scene.review('', 'approve');
    await scene.review('One more thought.');
    await expectScene(scene, 'allow');
    await scene.change.dismiss(scene.bot);
    await expectScene(scene, 'wait', 'review-withdrawn');
    await scene.review('', 'request-changes');
    await expectScene(scene, 'hold', 'review-objects');
  });

  test('an approval that the forge moved to a new head is stale, even once edited', async () => {
    const scene = await open(FORMAL);
    await scene.review('Fine.', 'approve');
    await scene.push({ force: true });
    scene.change.repointReviews();
    await scene.change.lastReview(scene.bot).edit(scene.bot, 'Still fine.');
    await expectScene(scene, 'wait', 'review-stale');
  });
});
