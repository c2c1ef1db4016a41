import { beforeAll, expect, test } from 'vitest';
import { drawCandidates, agentStatsOf } from '../../src/audit/agents/stats.ts';
import { drawFrom } from '../../src/audit/agents/posterior.ts';
import { loadBetaQuantile } from '../../src/core/statistics/rates.ts';
import { findingOf, newLedger, range, recordOf, revertOf, timeOf } from './ledger.ts';

const ledger = newLedger();
beforeAll(async () => {
  const outcomes = { 21: 'premature', 22: 'premature', 23: 'unknown', 24: 'unknown' };
  await ledger.append([
    ...range(1, 33).map((number) => findingOf(number, { finding: outcomes[number] ?? 'clean' })),
    findingOf(24),
    revertOf(22),
    revertOf(25),
    findingOf(40, { repo: 'https://github.com/acme/other' }),
  ]);
  await ledger.record([
    ...range(1, 20).map((number) => recordOf(number)),
    ...range(21, 30).map((number) => recordOf(number, { harness: 'codex', model: 'gpt-5' })),
    recordOf(31, { model: 'sonnet' }),
    recordOf(32, { config_digest: 'c2' }),
    recordOf(50, { harness: 'codex', model: 'gpt-5' }),
  ]);
});

test('each model and configuration is a cohort, with its counts, posterior and bound', async () => {
  const { agents, unattributed, unaudited } = await ledger.trust();
  const near = (value) => expect.closeTo(value, 5);
  // With no failure, both quantiles are roots of 0.05.
  expect(agents).toMatchObject([
    {
      name: 'claude-code/opus',
      clean: 20,
      posterior: { alpha: 21, beta: 1, mean: 21 / 22, interval: [near(0.05 ** (1 / 21)), near(0.95 ** (1 / 21))] },
      lowerBound: near(0.05 ** (1 / 20)),
    },
    { name: 'codex/gpt-5', clean: 6, premature: 2, reverted: 1, unknown: 2, posterior: { alpha: 7, beta: 4 } },
    { name: 'claude-code/opus@c2', clean: 1, lowerBound: near(0.05) },
    { name: 'claude-code/sonnet', clean: 1 },
  ]);
  // At the exact bound, six or more clean merges of nine have a chance of 5%.
  const p = agents[1].lowerBound;
  expect([84, 36, 9, 1].reduce((sum, ways, n) => sum + ways * p ** (6 + n) * (1 - p) ** (3 - n), 0)).toEqual(
    near(0.05),
  );
  expect([unattributed.clean, unaudited]).toEqual([2, 1]);
  expect((await ledger.run(['trust'])).stdout).toMatch(/^codex\/gpt-5 +6 +2 +1 +2 +63\.6\d*% +34\.\d+% +record 11$/m);
});

test('--repo and --since narrow it', async () => {
  expect((await ledger.trust('--repo', 'acme/other')).merges).toMatchObject([{ number: 40 }]);
  expect((await ledger.trust('--since', timeOf(33))).merges.map(({ number }) => number)).toEqual([33, 40, 50]);
});

test('a pick repeats with its seed, in any order, and a candidate means its latest cohort', async () => {
  const pick = (...args) => ledger.run(['trust', 'pick', ...args, '--format', 'json']);
  const first = (await pick('codex', 'claude-code/opus', 'aider')).json();
  expect((await pick('aider', 'claude-code/opus', 'codex', '--seed', first.seed)).json()).toEqual(first);
  expect(Object.fromEntries(first.draws.map(({ candidate, cohort }) => [candidate, cohort]))).toEqual({
    codex: 'codex/gpt-5',
    'claude-code/opus': 'claude-code/opus@c2',
    aider: null,
  });
  expect(await ledger.run(['trust', 'pick', 'aider', 'codex', 'claude-code/opus', '--seed', first.seed])).toMatchObject(
    {
      stdout: first.pick,
      stderr: 'The ledger has no merge by aider, so it starts even.',
    },
  );
});

test('a missing ledger is an error, and not a clean slate', async () => {
  for (const args of [['trust'], ['trust', 'pick', 'codex']])
    expect(await newLedger().run(args)).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('no ledger') });
});

test.each(['a', 'b', 'c'])('in simulation %s, picks move away from the careless agent', async (seed) => {
  const quantile = await loadBetaQuantile();
  const CLEAN_RATES = { careful: 0.95, careless: 0.6 };
  const merges = [];
  for (const number of range(1, 300)) {
    const standings = agentStatsOf(merges, quantile);
    const [{ candidate }] = drawCandidates(Object.keys(CLEAN_RATES), standings, `${seed} ${number}`, quantile);
    const luck = drawFrom(quantile, { alpha: 1, beta: 1 }, `${seed} luck ${number}`);
    const outcome = luck < CLEAN_RATES[candidate] ? 'clean' : 'premature';
    merges.push({ mergedAt: timeOf(number), outcome, attribution: { by: 'record', agent: { harness: candidate } } });
  }
  const careless = (some) => some.filter(({ attribution }) => attribution.agent.harness === 'careless').length;
  expect(careless(merges.slice(0, 100))).toBeGreaterThan(careless(merges.slice(200)));
  expect(careless(merges.slice(200))).toBeLessThanOrEqual(5);
});
