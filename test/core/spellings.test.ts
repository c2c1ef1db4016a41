import { expect, test } from 'vitest';
import { decide, HeadlockError, parsePolicy } from '../../src/index.ts';
import { evidenceWith, minute } from '../support/evidence.ts';
import { policyText } from '../support/judging.ts';

const policyOf = (rule) => parsePolicy(policyText([{ id: 'a', ...rule }]));
const FREEZE = { freeze: { zone: 'UTC', dates: [{ from: '2027-01-04', to: '2027-01-04' }] } };

test('the time of a decision may be text, a Date or epoch milliseconds', async () => {
  const policy = await policyOf(FREEZE);
  for (const now of [minute(10), new Date(minute(10)), Date.parse(minute(10))])
    expect(decide(policy, evidenceWith(), now)).toMatchObject({ verdict: 'wait', decidedAt: minute(10) });
});

test.each(['now', '', undefined, null, Number.NaN, new Date('never')])('%j is no time to decide at', async (now) => {
  const policy = await policyOf({ checks: {} });
  expect(() => decide(policy, evidenceWith(), now)).toThrow(HeadlockError);
});

test('CODEOWNERS in capitals is the file, not a login', async () => {
  const [lower, upper] = await Promise.all(
    ['codeowners', 'CODEOWNERS'].map((from) => policyOf({ approvals: { from } })),
  );
  const resultsUnder = (policy) => decide(policy, evidenceWith(), minute(10)).results;
  expect(resultsUnder(upper)).toEqual(resultsUnder(lower));
});

test.each([
  ['greptle', /write "by: greptile"/],
  ['fullsend-review', /write "by: fullsend"/],
  ['cursor', /write "by: bugbot"/],
  ['octocat', /^Request a review from octocat\.$/],
])('a review that is awaited from %s says what to do', async (by, next) => {
  const { results } = decide(await policyOf({ review: { by } }), evidenceWith(), minute(10));
  expect(results[0].next).toMatch(next);
});

test('an approval from before a retarget is told so, also where the retarget dates the head anew', async () => {
  const evidence = evidenceWith({ history: { headArrivedAt: minute(7), baseChangedAt: minute(7) } });
  const { results } = decide(await policyOf({ approvals: {} }), evidence, minute(10));
  expect(results[0].message).toContain('before the base changed');
});
