import { expect, onTestFinished, test } from 'vitest';
import { nameOf } from '../../src/audit/agents/agent.ts';
import { CI, readyChange, worldWith } from '../support/judging.ts';
import { startGitHub } from '../worlds/github/index.ts';
import { commitOf, findingOf, newLedger, recordOf, timeOf } from './ledger.ts';

const BOT = { author: { login: 'devin[bot]', bot: true } };
const coAuthor = (value) => ({ key: 'co-authored-by', value });
const TRAILER = { trailers: [coAuthor('Cursor <cursoragent@cursor.com>')] };
const timed = (number, seconds, fields = {}) =>
  recordOf(number, { number: null, merge_commit_sha: null, merged_at: timeOf(number, seconds), ...fields });

async function attributions({ trust }) {
  const { merges } = await trust();
  const said = ({ by, agent, reason }) => (agent ? `${by} ${nameOf(agent)}` : reason);
  return Object.fromEntries(merges.map(({ number, attribution }) => [number, said(attribution)]));
}

test('each step applies only where none before it does', async () => {
  const ledger = newLedger();
  const stated = [
    { key: 'agent-harness', value: 'pipeline' },
    { key: 'agent-model', value: 'small' },
  ];
  await ledger.append([
    findingOf(1, { ...BOT, ...TRAILER }),
    findingOf(2, { ...BOT, ...TRAILER }),
    findingOf(3, { ...BOT, ...TRAILER }),
    findingOf(4, { trailers: [...stated, ...TRAILER.trailers] }),
    findingOf(5, BOT),
    findingOf(6, { mergedBy: 'lander[bot]', ...BOT }),
    findingOf(7),
  ]);
  const byCommit = recordOf(2, { number: null, merge_commit_sha: commitOf(2).slice(0, 9) });
  await ledger.record([recordOf(1), byCommit, timed(3, 0), timed(5, 0), timed(7, -119)]);
  expect(await attributions(ledger)).toEqual({
    1: 'record claude-code/opus',
    2: 'record claude-code/opus',
    3: 'trailers cursor',
    4: 'trailers pipeline/small',
    5: 'account devin[bot]',
    6: 'account lander[bot]',
    7: 'time-window claude-code/opus',
  });
});

test("the writer's receipt comes before a record, which may only add to it", async () => {
  const forge = await startGitHub();
  onTestFinished(() => forge.stop());
  const world = await worldWith(forge, [CI], { mode: 'enforce', grants: [{ id: 'all', until: '2999-01-01' }] });
  const ledger = newLedger(world.writerEnv);
  for (const record of [['other'], ['codex', '--config', 'c1']]) {
    const change = await readyChange(world, { [`${record[0]}.ts`]: '\n' });
    const merged = await ledger.run(['merge', change.url, '--harness', 'codex', '--model', 'gpt-5']);
    expect(merged.exitCode, merged.stdout).toBe(0);
    await ledger.append([findingOf(change.number, { repo: world.repoUrl, head: change.head })]);
    await ledger.run(['record', change.url, '--harness', ...record]);
  }
  expect(await attributions(ledger)).toEqual({ 1: 'receipt codex/gpt-5', 2: 'receipt codex/gpt-5@c1' });
});

test('where none applies, the reason is given, and a later record fills the hole', async () => {
  const ledger = newLedger();
  await ledger.append([
    findingOf(1, { mergedBy: 'github-merge-queue[bot]', trailers: [coAuthor('Alice <alice@example.invalid>')] }),
    findingOf(2),
    findingOf(3),
    findingOf(4, { trailers: [...TRAILER.trailers, coAuthor('Codex <noreply@openai.com>')] }),
    findingOf(5),
    findingOf(6, { mergedAt: timeOf(5, 60) }),
    findingOf(7),
  ]);
  await ledger.record([
    timed(1, 121),
    recordOf(1, { repo: 'acme/other', number: null, merge_commit_sha: null }),
    recordOf(2),
    recordOf(2, { model: 'haiku' }),
    recordOf(3, { merge_commit_sha: 'abcdef1' }),
    timed(5, 30),
    timed(7, 0),
    timed(7, 10, { harness: 'codex', model: null }),
  ]);
  expect(await attributions(ledger)).toEqual({
    1: 'No receipt, record, commit trailer or bot account names an agent.',
    2: 'The records disagree: claude-code/opus and claude-code/haiku.',
    3: 'The record names another merge commit, abcdef1.',
    4: 'The commit trailers disagree: cursor and codex.',
    5: 'The record near the time of this merge is equally close to another merge.',
    6: 'The record near the time of this merge is equally close to another merge.',
    7: 'The records near the time of the merge disagree: claude-code/opus and codex.',
  });
  expect((await ledger.run(['trust', '--merges'])).stdout).toMatch(/acme\/shop#1 +clean +No receipt, record/);

  await ledger.record([recordOf(1, { model: null }), recordOf(6, { harness: 'codex', model: 'gpt-5' })]);
  expect(await attributions(ledger)).toMatchObject({
    1: 'record claude-code',
    5: 'time-window claude-code/opus',
    6: 'record codex/gpt-5',
  });
  await ledger.record([recordOf(1)]);
  expect(await attributions(ledger)).toMatchObject({ 1: 'record claude-code/opus' });
});
