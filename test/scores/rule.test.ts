import fc from 'fast-check';
import { expect, test } from 'vitest';
import { loadBetaQuantile, lowerBound } from '../../src/core/statistics/rates.ts';
import { parsePolicy } from '../../src/index.ts';
import { ROOT } from '../support/cli.ts';
import { blocksOf, runBlocks } from '../support/docs.ts';
import { run } from '../support/evidence.ts';
import { expectDecision, messagesOf } from '../support/judging.ts';
import { ago, jsonLines, outcomes } from './rows.ts';
import { judgeScores } from './tally.ts';

const judged = (rows, ...rest) => judgeScores(jsonLines(rows), ...rest);
const said = async (decision, ...expected) => messagesOf(expectDecision(await decision, ...expected));
const AT_99 = { 'min-rate': 0.99 };

test('238 of 254 holds at 99% and passes at 90%, with the other rules still applying', async () => {
  const trial = outcomes(238, 254);
  expect(await said(judged(trial, AT_99), 'hold', 'track-record-low')).toContain(
    '238 of 254 passed (93.70%, lower bound 90.59% at 95% confidence)',
  );
  expectDecision(await judged(trial), 'allow');
  expectDecision(await judged(trial, {}, { checks: [run('test', 'failure')] }), 'hold', 'check-failed');
  expectDecision(await judged(trial, { 'min-rate': 0.93, measure: 'rate' }), 'allow');
  expectDecision(await judged(trial, { confidence: 0.99 }), 'hold', 'track-record-low');
});

test('100 of 100 does not show 99%, and 299 is the first clean run that does', async () => {
  const decision = await judged(outcomes(100, 100), AT_99);
  expect(await said(decision, 'hold', 'track-record-low')).toContain('lower bound 97.05%');
  expect(decision.results[0].next).toBe('199 more clean outcomes would pass.');
  expectDecision(await judged(outcomes(298, 298), AT_99), 'hold', 'track-record-low');
  expect(await said(judged(outcomes(299, 299), AT_99), 'allow')).toContain('lower bound 99.003%');
});

/** The chance of `passed` or more, summed term by term. */
function binomialTail(passed, total, rate) {
  let [logTerm, sum] = [total * Math.log(rate), 0];
  for (let count = total; count >= passed; count--) {
    sum += Math.exp(logTerm);
    logTerm += Math.log((count / (total - count + 1)) * ((1 - rate) / rate));
  }
  return sum;
}

test('at the bound, so good a sample has exactly the chance that the confidence leaves', async () => {
  const quantile = await loadBetaQuantile();
  const sizes = [fc.oneof(fc.integer({ min: 1, max: 40 }), fc.integer({ min: 1, max: 1_000_000 })), fc.nat(2000)];
  const property = fc.property(...sizes, fc.constantFrom(0.8, 0.95, 0.9999), (passed, failed, confidence) => {
    const total = passed + failed;
    const tail = binomialTail(passed, total, lowerBound(quantile, { passed, total }, confidence));
    expect(tail / (1 - confidence)).toBeCloseTo(1, 2);
  });
  fc.assert(property, { seed: 5, numRuns: 500 });
});

const clean = (fields) => outcomes(100, 100, fields);

test.each([
  ['empty', [], {}],
  ['empty', clean({ at: ago(91) }), {}],
  ['empty', clean({ at: ago(-1) }), {}],
  ['empty', clean({ passed: 'maybe' }), {}],
  ['thin', outcomes(29, 29), {}],
  ['thin', clean({ id: 'same' }), {}],
  ['stale', clean({ at: ago(8) }), { 'max-age': '7d' }],
  ['wrong-cohort', clean({ cohort: 'v1' }), { cohort: 'v2' }],
  ['wrong-cohort', clean({ agent: 'v2', judge: 'r6' }), { cohort: { agent: 'v2', judge: 'r7' } }],
  ['wrong-cohort', clean({ labeller: 'model' }), { labeller: 'human' }],
  ['wrong-cohort', clean(), { labeller: 'human' }],
])('population %# is unknown, as %s', async (code, rows, options) => {
  const { results } = expectDecision(await judged(rows, options), 'hold', `track-record-${code}`);
  expect(results[0].status).toBe('unknown');
});

test('the message gives the cohort, the window, each kind of label, and what became of the other rows', async () => {
  const rows = [
    ...outcomes(40, 40, { cohort: 'v2', labeller: 'human' }, 'h'),
    ...outcomes(59, 60, { cohort: 'v2', labeller: 'model' }, 'm'),
    ...outcomes(0, 9, { cohort: 'v1' }),
    '{"at":',
  ];
  expect(await said(judged(rows, { cohort: 'v2', window: '30d' }), 'allow')).toMatch(
    /^99 of 101 passed .* cohort v2, last 30d: 40 of 40 by human labels, 59 of 60 by model labels\. Counted as failed: 1 unreadable row \(line 110: .*Left out: 9 of other cohorts/,
  );
});

test('repeating a row, or adding a failed or unreadable one, never raises the rate', async () => {
  const now = ago(0);
  const row = fc.record({
    id: fc.constantFrom('a', 'b', 'c', 'd'),
    at: fc.constantFrom(ago(1), ago(100), ago(-1), 'soon'),
    passed: fc.constantFrom(true, true, false, 'maybe'),
    labeller: fc.constantFrom('human', 'model', undefined),
  });
  const rateOf = async (rows) => {
    const { outcomes: counted, unreadable } = (await judged(rows, {}, { now })).tally;
    return counted.passed / (counted.total + unreadable.count) || 0;
  };
  const property = fc.asyncProperty(fc.array(row, { minLength: 1 }), row, async (rows, added) => {
    const before = await rateOf(rows);
    for (const extra of [rows[0], { ...added, passed: false }, 'garbage'])
      expect(await rateOf([...rows, extra])).toBeLessThanOrEqual(before);
  });
  await fc.assert(property, { seed: 6, numRuns: 60 });
});

test('the page runs', async () => {
  const page = 'track-record.md';
  expect(await runBlocks(blocksOf(page, 'sh'), { cwd: ROOT })).toMatch(/^HOLD.*90\.59%.*exit 1\nALLOW/s);
  for (const policy of blocksOf(page, 'yaml'))
    expect((await parsePolicy(policy)).needs.parts).toContain('trackRecords');
  const { tally } = await judgeScores(blocksOf(page, 'csv')[0], { scores: 's.csv' }, { now: '2027-01-04T00:00:00Z' });
  expect(tally.outcomes).toEqual({ passed: 1, total: 2 });
});
