// Fallbacks, `any`, reviewers that the policy describes, and the policies that docs/reviewers.md shows.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { lintText } from '../../src/gate/policy/lint.ts';
import { ROOT } from '../support/cli.ts';
import { policyText } from '../support/judging.ts';
import { coderabbitNotice, coderabbitSummary, codexCleanPass, greptileSummary } from '../support/reviewer-bodies.ts';
import { BOTS, fenced, OTHER, expectScene, useScenes } from './scene.ts';

const open = useScenes();
const documented = [...readFileSync(join(ROOT, 'docs/reviewers.md'), 'utf8').matchAll(/```yaml\n(.*?)```/gs)].map(
  ([, text]) => parse(text),
);

test('every rule in the manual is valid', async () => {
  expect(documented.length).toBeGreaterThan(2);
  for (const rules of documented) expect((await lintText(policyText(rules), 'p.yml')).problems).toEqual([]);
});

describe('a fallback', () => {
  const REFUSAL = 'Your free trial has ended.';
  async function withCleanFallback(by = 'greptile') {
    const scene = await open({ by, fallback: { by: 'reviewbot[bot]' } });
    await scene.change.review('reviewbot', 'approve');
    return scene;
  }

  test('is waited for when the first is out of quota behind a green status, and then counts', async () => {
    const scene = await open({ by: 'coderabbit', fallback: { by: 'codex' } });
    scene.change.status('CodeRabbit', 'success', { by: scene.bot });
    await scene.comment(coderabbitSummary(OTHER, { notice: coderabbitNotice('rate limited', scene.change.head) }));
    expect(await expectScene(scene, 'wait', 'review-missing')).toMatch(
      /CodeRabbit is out of quota\. Codex has not reviewed/,
    );
    await scene.comment(codexCleanPass(scene.change.head), BOTS.codex);
    await expectScene(scene, 'allow');
  });

  test('does not count while the first is silent, or declined only an older head', async () => {
    const scene = await withCleanFallback();
    await expectScene(scene, 'wait', 'review-missing');
    await scene.comment(REFUSAL);
    await expectScene(scene, 'allow');
    await scene.push();
    await scene.change.review('reviewbot', 'approve');
    await expectScene(scene, 'wait', 'review-stale');
  });

  test('never counts after an objection to the head, even one that was dismissed', async () => {
    const scored = await withCleanFallback();
    await scored.comment(greptileSummary(2, scored.change.head));
    await scored.comment(REFUSAL);
    await expectScene(scored, 'hold', 'review-score-low');

    const dismissed = await withCleanFallback();
    await dismissed.review('', 'request-changes');
    await dismissed.change.dismiss(dismissed.bot, 'coder');
    await dismissed.comment(REFUSAL);
    await expectScene(dismissed, 'wait', 'review-withdrawn');
  });

  test('is not opened by a refusal that someone else wrote', async () => {
    const scene = await withCleanFallback();
    await scene.comment(REFUSAL, 'coder');
    await expectScene(scene, 'wait', 'review-missing');
    await (await scene.comment(greptileSummary(1, scene.change.head))).edit('coder', REFUSAL);
    await expectScene(scene, 'hold', 'review-edited');
  });

  test('under "any", is not opened by one refusal while another reviewer objects', async () => {
    const scene = await withCleanFallback('any');
    await scene.comment('You have reached your Codex usage limits.', BOTS.codex);
    await expectScene(scene, 'allow');
    await scene.comment(greptileSummary(1, scene.change.head), BOTS.greptile);
    await expectScene(scene, 'wait', 'review-declined', 'review-score-low');
  });
});

describe('a reviewer that the policy describes', () => {
  const described = documented.flat().find(({ review }) => review?.patterns).review;
  const verdict = (word, commit) => `Verdict: ${word}\nReviewed \`${commit}\``;

  test.each([
    ['a pass', (head) => verdict('pass', head), ['allow']],
    ['a pass of another commit', () => verdict('pass', OTHER), ['wait', 'review-stale']],
    ['a pass of no commit', () => 'Verdict: pass', ['hold', 'review-unrecognised']],
    [
      'a pass of two commits',
      (head) => `${verdict('pass', head)}\nReviewed \`${OTHER}\``,
      ['hold', 'review-unrecognised'],
    ],
    ['a quoted pass', (head) => fenced(verdict('pass', head)), ['hold', 'review-unrecognised']],
    ['an objection beside a pass', (head) => `Verdict: pass\n${verdict('fail', head)}`, ['hold', 'review-objects']],
    ['a refusal', () => 'Out of budget.', ['wait', 'review-declined']],
    ['an aside', () => 'Review started.', ['wait', 'review-missing']],
    ['other words', () => 'Looks fine.', ['hold', 'review-unrecognised']],
  ])('%s', async (_name, body, expected) => {
    const scene = await open(described);
    await scene.comment(body(scene.change.head));
    await expectScene(scene, ...expected);
  });

  test("with no commit pattern, takes a review's commit, and is discarded once edited", async () => {
    const scene = await open({ by: 'reviewbot[bot]', patterns: { clean: '^LGTM$' } });
    await scene.review('LGTM');
    await expectScene(scene, 'allow');
    await scene.change.lastReview(scene.bot).edit('coder', 'LGTM');
    await expectScene(scene, 'hold', 'review-edited');
  });

  test.each([
    [{ by: 'bot', patterns: { clean: '(?=x)' } }, /patterns\.clean: Not an RE2 pattern/],
    [{ by: 'bot', patterns: { clean: '.*' } }, /Matches any post/],
    [{ by: 'bot', patterns: { clean: 'ok', commit: '[0-9a-f]{40}' } }, /exactly one group/],
    [{ by: 'bot', fallback: { by: 'other', patterns: { clean: '(' } } }, /fallback\.patterns\.clean/],
    [{ by: 'greptile', patterns: { clean: 'ok' } }, /Does not apply to "greptile"/],
    [{ by: 'copilot', 'min-score': 4 }, /Does not apply to "copilot"/],
  ])('lint refuses %j', async (review, message) => {
    const { problems } = await lintText(policyText([{ id: 'ai', review }]), 'p.yml');
    expect(problems.map((problem) => problem.message)).toEqual([expect.stringMatching(message)]);
  });
});
