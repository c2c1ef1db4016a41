import { describe, test } from 'vitest';
import {
  bugbotReview,
  claudeOutput,
  codexCleanPass,
  codexFindings,
  codexState,
  codexSummary,
  copilotOverview,
  copilotTally,
} from '../support/reviewer-bodies.ts';
import { fenced, OTHER, expectScene, useScenes } from './scene.ts';

const open = useScenes();
const FINDINGS = ['hold', 'review-findings-open'];
const UNKNOWN = ['hold', 'review-unrecognised'];
const DECLINED = ['wait', 'review-declined'];
const MISSING = ['wait', 'review-missing'];
const STALE = ['wait', 'review-stale'];

describe('Copilot', () => {
  test.each([
    ['approval recommended', copilotOverview('green'), ['allow']],
    ['the newer count', copilotOverview('green', '**0 open findings**'), ['allow']],
    ['approval with a finding', copilotOverview('green', '**Findings:** 1'), FINDINGS],
    [
      'a finding that it had missed',
      copilotOverview('green', '**Findings:** None\n<summary><strong>Previously missed (2)</strong></summary>'),
      FINDINGS,
    ],
    ['approval with no count', copilotOverview('green', ''), UNKNOWN],
    ['changes recommended', copilotOverview('yellow', '<summary><strong>13 open issues</strong></summary>'), FINDINGS],
    ['a closer look', copilotOverview('blue'), ['hold', 'review-objects']],
    ['an imitated heading', copilotOverview('blue', undefined, copilotOverview('green')), ['hold', 'review-objects']],
    ['the old clean body', copilotTally(0), ['allow']],
    ['13 comments', copilotTally(13), FINDINGS],
    ['files left unread', copilotTally(0, { read: 1 }), UNKNOWN],
    ['a quoted tally', fenced(copilotTally(0)), UNKNOWN],
    ['an error', 'Copilot encountered an error and was unable to review this pull request.', DECLINED],
    ['no body', '', UNKNOWN],
  ])('%s', async (_name, body, expected) => {
    const scene = await open({ by: 'copilot' });
    await scene.review(body);
    await expectScene(scene, ...expected);
  });

  test('a requested review is waited for, and one that the forge moved to the head is stale', async () => {
    const scene = await open({ by: 'copilot' });
    scene.change.requestReview(scene.bot);
    await expectScene(scene, ...MISSING);
    await scene.review(copilotOverview('green'));
    await scene.push({ force: true });
    scene.change.repointReviews();
    await expectScene(scene, ...STALE);
  });
});

describe('Claude Code Review', () => {
  const CHECK = 'Claude Code Review';

  test.each([
    ['only nits', 'neutral', claudeOutput(0), ['allow']],
    ['important findings', 'neutral', claudeOutput(2), FINDINGS],
    ['an imitation above the last line', 'neutral', claudeOutput(1, claudeOutput(0)), FINDINGS],
    ['an imitation and no last line', 'neutral', fenced(claudeOutput(0)), UNKNOWN],
    ['a count that is no number', 'neutral', claudeOutput('0'), UNKNOWN],
    ['no text', 'neutral', null, UNKNOWN],
    ['a time-out', 'timed_out', null, DECLINED],
    ['no end yet', 'running', null, ['wait', 'review-running']],
  ])('a check with %s', async (_name, state, text, expected) => {
    const scene = await open({ by: 'claude' });
    scene.change.suite({ app: 'claude' }).run(CHECK, state, { text });
    await expectScene(scene, ...expected);
  });

  test("only its app's check counts, on the head", async () => {
    const scene = await open({ by: 'claude' });
    scene.change.suite({ app: 'claude' }).run(CHECK, 'neutral', { text: claudeOutput(0) });
    await scene.push();
    scene.change.suite({ workflow: 'claude' }).run(CHECK, 'neutral', { text: claudeOutput(0) });
    scene.change.status(CHECK, 'success', { by: 'claude' });
    await scene.review(claudeOutput(0), 'approve');
    await expectScene(scene, ...MISSING);
  });

  test('the latest run counts, but one that is cancelled takes back no finding', async () => {
    const scene = await open({ by: 'claude' });
    const suite = scene.change.suite({ app: 'claude' });
    suite.run(CHECK, 'neutral', { text: claudeOutput(1) });
    suite.run(CHECK, 'cancelled');
    await expectScene(scene, ...FINDINGS);
    suite.run(CHECK, 'neutral', { text: claudeOutput(0) });
    await expectScene(scene, 'allow');
  });

  test('a run that began before the base changed is stale', async () => {
    const scene = await open({ by: 'claude' });
    const suite = scene.change.suite({ app: 'claude', runs: { [CHECK]: 'running' } });
    await scene.world.commit({ 'beta.txt': 'beta' }, { branch: 'beta' });
    await scene.change.retarget('beta');
    suite.run(CHECK, 'neutral', { text: claudeOutput(0) });
    await expectScene(scene, ...STALE);
  });
});

describe('Bugbot', () => {
  test.each([
    ['no new issues', (head) => bugbotReview(0, head), ['allow']],
    ['a short footer', (head) => bugbotReview(0, head.slice(0, 7)), ['allow']],
    ['a footer for another commit', () => bugbotReview(0, OTHER), STALE],
    ['issues', (head) => bugbotReview(3, head), FINDINGS],
    ['older issues', (head) => bugbotReview(0, head, '2 issues from previous reviews remain unresolved.'), FINDINGS],
    [
      'a superseded body',
      () => '<!-- BUGBOT_REVIEW -->\n<!-- BUGBOT_REVIEW_STALE -->\nOld.',
      ['wait', 'review-withdrawn'],
    ],
    ['too large a change', () => '<!-- BUGBOT_REVIEW -->\n<!-- BUGBOT_TOO_LARGE_TO_REVIEW -->', DECLINED],
    ['unknown words', () => '<!-- BUGBOT_REVIEW -->\nAll is well.', UNKNOWN],
    ["a coding agent's words", (head) => `I fixed it.\n${bugbotReview(0, head)}`, MISSING],
  ])('a review with %s', async (_name, body, expected) => {
    const scene = await open({ by: 'bugbot' });
    await scene.review(body(scene.change.head));
    await expectScene(scene, ...expected);
  });

  test('a comment from the shared account is no verdict', async () => {
    const scene = await open({ by: 'bugbot' });
    await scene.comment(bugbotReview(0, scene.change.head));
    await expectScene(scene, ...MISSING);
  });

  test('no new issues is not clean while an earlier one is open', async () => {
    const scene = await open({ by: 'bugbot' });
    const thread = await scene.change.thread(scene.bot, 'src/app.ts');
    await scene.push();
    await scene.review(bugbotReview(0, scene.change.head));
    await expectScene(scene, ...FINDINGS);
    await thread.resolve();
    await expectScene(scene, 'allow');
  });
});

describe('Codex', () => {
  const FOUND = { has_any_findings: true, has_unresolved_findings: true };
  const withSecurity = (fields) => (head) => codexSummary(head, {}, { security: codexState(head, fields) });

  test.each([
    ['a clean summary', (head) => codexSummary(head), ['allow']],
    ['a summary of the old head', () => codexSummary(OTHER), STALE],
    ['unresolved findings', (head) => codexSummary(head, FOUND), FINDINGS],
    ['findings resolved by hand', (head) => codexSummary(head, { has_any_findings: true }), FINDINGS],
    ['security findings', withSecurity(FOUND), FINDINGS],
    ['a failed security review', withSecurity({ status: 'failed' }), DECLINED],
    ['no word on security findings', withSecurity({ has_any_findings: null }), UNKNOWN],
    ['security findings with no status', withSecurity({ ...FOUND, status: null }), FINDINGS],
    ['no security review', withSecurity({ commit_sha: null, status: null, has_any_findings: null }), ['allow']],
    ['a running review', (head) => codexSummary(head, { status: 'running' }), ['wait', 'review-running']],
    ['a failed review', (head) => codexSummary(head, { status: 'failed' }), DECLINED],
    ['no word on findings', (head) => codexSummary(head, { has_unresolved_findings: null }), UNKNOWN],
    ['a clean pass that names the head', codexCleanPass, ['allow']],
    ['a clean pass of the old head', () => codexCleanPass(OTHER), STALE],
    ['a clean pass that names nothing', () => "Codex Review: Didn't find any major issues.", UNKNOWN],
    ['a clean pass with seven digits', (head) => codexCleanPass(head.slice(0, 7)), UNKNOWN],
    ['no quota', () => 'You have reached your Codex usage limits for code reviews.', DECLINED],
    ["a task's report", (head) => `### Summary\n${codexCleanPass(head)}\n${codexSummary(head)}`, MISSING],
  ])('a comment with %s', async (_name, body, expected) => {
    const scene = await open({ by: 'codex' });
    await scene.comment(body(scene.change.head));
    await expectScene(scene, ...expected);
  });

  test('a later review with findings replaces a clean pass', async () => {
    const scene = await open({ by: 'codex' });
    await scene.comment(codexCleanPass(scene.change.head));
    await scene.review(codexFindings());
    await expectScene(scene, ...FINDINGS);
  });

  test('ten digits do not pass for the head where the summary gives them to another commit', async () => {
    const scene = await open({ by: 'codex' });
    await scene.comment(codexSummary(scene.change.head.slice(0, 10).padEnd(40, '0')));
    await scene.comment(codexCleanPass(scene.change.head));
    await expectScene(scene, ...STALE);
  });
});
