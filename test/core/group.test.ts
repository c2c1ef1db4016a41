import { expect, test } from 'vitest';
import { decideGroup } from '../../src/core/group/decide.ts';
import { observed, parsePolicy, unobserved } from '../../src/index.ts';
import { evidenceWith, file, H1, H2, run } from '../support/evidence.ts';
import { APPROVED, CI, expectDecision, policyText } from '../support/judging.ts';

/** Each member is given by the checks on its combined commit, and by what else differs from a change in order. */
async function decided(rules, queued, paths: any = observed(['src/app.ts'])) {
  const policy = await parsePolicy(policyText(rules));
  const members = queued.map(({ on = [run('test')], enqueuedHead = H2, ...facts }: any, index) => ({
    policy,
    enqueuedHead,
    evidence: evidenceWith(facts),
    commit: String(index + 3).repeat(40),
    checks: on.observed === false ? on : observed(on),
  }));
  return decideGroup({ head: members.at(-1)?.commit ?? H1, members, paths });
}

const lint = (state, fields = {}) => ({ on: [run('test'), run('lint', state, fields)] });
const RED = ['hold', 'check-failed'];
const MISSING = ['wait', 'check-missing'];
const EITHER = { id: 'either', any: [{ checks: { require: 'test' } }, { approvals: {} }] };
const ON_AUTH = { id: 'auth', when: { paths: 'auth' }, checks: { require: 'scan' } };
const EXPR = { id: 'expr', expr: 'checks.exists(c, c.name == "test" && c.state == "success") && size(approvers) > 0' };
const SCANNED = { files: [file('src/app.ts'), file('auth/a')], checks: [run('test'), run('scan')] };

test.each([
  ['two changes in order', [CI, APPROVED], [{}, {}], ['allow']],
  ['a recheck for conflicts', [CI], [{ mergeability: 'computing' }], ['allow']],
  ['a failure ahead that succeeds on the group', [CI], [lint('failure'), lint('success')], ['allow']],
  ['no check, where no rule insists on one', [APPROVED], [{ on: [] }], ['allow']],
  ['no member', [CI], [], ['hold', 'group-unmatched']],
  ['a conflict', [CI], [{ mergeability: 'conflict' }], ['hold', 'merge-conflict']],
  ['unread conflicts', [CI], [{ mergeability: unobserved('cut') }], ['hold', 'evidence-unobserved']],
  ['a moved head', [CI], [{ enqueuedHead: H1 }], ['hold', 'group-head-moved']],
  ['an approval that is gone', [CI, APPROVED], [{ reviews: [] }, {}], ['wait', 'approval-missing']],
  ['a red group', [CI], [lint('failure')], RED],
  ['a red group, where no rule reads checks', [APPROVED], [lint('failure')], RED],
  ['a red group, where an approval would do', [EITHER, APPROVED], [lint('failure')], RED],
  ['a red group, where the rule that insists does not apply', [EITHER, ON_AUTH], [lint('failure')], RED],
  [
    'a red group, where only one way has checks',
    [{ id: 'way', any: [{ all: EITHER.any }, { approvals: {} }] }],
    [lint('failure')],
    RED,
  ],
  ['a check that only the head has', [CI], [{ on: [run('lint')] }], MISSING],
  ['the same, under an all', [{ id: 'both', all: EITHER.any }], [{ on: [run('lint')] }], MISSING],
  ['the same, under an expression', [EXPR], [{ on: [] }], ['wait', 'expr-false']],
  ['the check that an expression asks for', [EXPR], [{}], ['allow']],
  ['a check that only the commit ahead has', [CI], [{}, { on: [run('lint')] }], MISSING],
  ['a failure ahead', [CI], [lint('failure'), {}], RED],
  ['a run ahead', [CI], [lint('running'), {}], ['wait', 'check-running']],
  ['a failure ahead that the group skips', [CI], [lint('failure'), lint('skipped', { sequence: 2 })], RED],
  ["a failure ahead, and another app's success", [CI], [lint('failure'), lint('success', { app: 'other' })], RED],
  ['unread checks ahead', [CI], [{ on: unobserved('cut') }, {}], ['hold', 'evidence-unobserved']],
  ['a check that the change ahead calls for', [CI, ON_AUTH], [SCANNED, {}], MISSING],
  [
    'a check that only the sum of the changes calls for',
    [{ id: 'small', any: [{ change: { 'max-files': 1 } }, EITHER.any[0]] }, APPROVED],
    [{ on: [] }, { on: [], files: [file('b')] }],
    [...MISSING, 'too-many-files'],
  ],
])('a group with %s', async (_case, rules, queued, [verdict, ...codes]) => {
  expectDecision(await decided(rules, queued), verdict, ...codes);
});

test('a group that is allowed says when a freeze will end that', async () => {
  const freeze = { zone: 'UTC', dates: [{ from: '2027-01-05', to: '2027-01-06' }] };
  const decision = expectDecision(await decided([CI, { id: 'freeze', freeze }], [{}]), 'allow');
  expect(decision.retryAt).toBe('2027-01-05T00:00:00.000Z');
});

test.each([
  [observed(['src/app.ts', 'auth/key.ts']), 'group-diff-unexplained'],
  [unobserved('cut'), 'evidence-unobserved'],
])('a group whose diff is %j holds', async (paths, code) => {
  expectDecision(await decided([CI], [{}], paths), 'hold', code);
});
