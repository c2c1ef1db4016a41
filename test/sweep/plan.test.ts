import { expect, test } from 'vitest';
import { instantOf } from '../../src/core/time.ts';
import { summaryOf } from '../../src/forges/summary.ts';
import { pullsToRead } from '../../src/gate/sweep/plan.ts';

const HOUR = 3_600_000;
const START = Date.parse('2026-01-01T00:00:00Z');

const lastRead = (more = {}) => ({
  at: START,
  fingerprint: 'f',
  isGreen: true,
  description: 'd',
  changesAt: null,
  ...more,
});
const listed = (number, { isGreen = true, queued = false, ...more } = {}) => ({
  number,
  queued,
  summary: { fingerprint: 'f', gateStatuses: [{ isGreen, description: 'd' }], ...more },
});
const toRead = (pulls, lasts, more = {}) =>
  pullsToRead(pulls, (number) => lasts[number], {
    now: START,
    rereadMs: HOUR,
    repo: 'acme/app',
    publishes: true,
    isBudgetLow: false,
    ...more,
  }).map(({ number }) => number);

test.each([
  ['another fingerprint', listed(0, { fingerprint: 'g' }), lastRead()],
  ['no summary', { number: 0, queued: false }, lastRead()],
  ['an unsettled last read', listed(0), lastRead({ fingerprint: null })],
  ['a place in the merge queue', listed(0, { queued: true }), lastRead()],
  ['no status', listed(0, { gateStatuses: [] }), lastRead()],
  ['a green status that should not be', listed(0), lastRead({ isGreen: false })],
  ['the end of a waiver', listed(0), lastRead({ changesAt: instantOf(START) })],
  ['a clock that went back', listed(0), lastRead({ at: START + 1 })],
])('%s calls for a read', (_what, pull, last) => {
  expect(toRead([pull, listed(1)], [last, lastRead()])).toEqual([0]);
});

test.each([
  [true, false, 1],
  [true, true, 1],
  [false, false, 2],
  [false, true, 4],
])('green %s, low budget %s: full reads are spread over %s h', (isGreen, isBudgetLow, hours) => {
  const dueAfter = (ms) =>
    Array.from({ length: 200 }, (_, n) => `acme/${n}`).filter(
      (repo) =>
        toRead([listed(0, { isGreen })], [lastRead({ isGreen })], { repo, isBudgetLow, now: START + ms }).length,
    ).length;
  expect(dueAfter(hours * HOUR)).toBe(200);
  expect(Math.abs(dueAfter((hours * HOUR) / 2) - 100)).toBeLessThan(25);
});

test('green ones come first, until another has waited too long', () => {
  const pulls = [listed(0, { isGreen: false, fingerprint: 'g' }), listed(1, { fingerprint: 'g' })];
  const after = (hours) => toRead(pulls, [lastRead({ isGreen: false, at: START - hours * HOUR }), lastRead()]);
  expect([after(1), after(5)]).toEqual([
    [1, 0],
    [0, 1],
  ]);
});

test('a pull request that was updated this second has no summary', () => {
  const summaryAt = (ms) => summaryOf('https://forge.test', { updatedAt: instantOf(ms), statuses: [], others: null });
  expect([summaryAt(Date.now()), summaryAt(Date.now() - 5000)]).toEqual([undefined, expect.anything()]);
});
