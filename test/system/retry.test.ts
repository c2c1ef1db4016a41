import { expect, test, vi } from 'vitest';
import { backOff, retry } from '../../src/system/retry.ts';

function counting(answer = (count: number): unknown => count) {
  let count = 0;
  return vi.fn(async () => answer(++count));
}
const failing = () => counting((count) => Promise.reject(new Error(`attempt ${count}`)));

test('stops at the first final value', async () => {
  expect(await retry(counting(), { pauses: [1, 1, 1], until: (count) => count === 2 })).toBe(2);
});

test('the last attempt stands once the pauses run out', async () => {
  expect(await retry(counting(), { pauses: [1, 1], until: () => false })).toBe(3);
  await expect(retry(failing(), { pauses: [1, 1], retryOn: () => true })).rejects.toThrow('attempt 3');
});

test('an error is final unless the plan says otherwise', async () => {
  await expect(retry(failing(), { pauses: [1], until: () => false })).rejects.toThrow('attempt 1');
});

test('a stated time is waited for in full, however short the pauses are', async () => {
  const limit = new Date(Date.now() + 60);
  const plan = { pauses: [1], until: () => false, notBefore: () => limit.toISOString() };
  // A timer may fire a millisecond early.
  expect(await retry(async () => Date.now(), plan)).toBeGreaterThanOrEqual(limit.getTime() - 2);
});

test('the time-out cuts a pause short, and a signal ends it', async () => {
  const plan = { pauses: backOff(1e8, 1e8), until: () => false };
  expect(await retry(counting(), { ...plan, timeoutMs: 50 })).toBeGreaterThan(1);
  await expect(retry(counting(), { ...plan, pauses: [1e8], signal: AbortSignal.abort() })).rejects.toThrow('aborted');
});

test('backing off grows to its limit', () => {
  const [first, second, third, fourth] = backOff(100, 200);
  expect([first, second, third, fourth]).toEqual([100, 150, 200, 200]);
});
