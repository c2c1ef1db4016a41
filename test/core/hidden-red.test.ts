// Evidence that looks in order until something older, or something beside it, is taken into account.
import { describe, expect, test } from 'vitest';
import { coverageOf } from '../../src/core/policy/grants.ts';
import { parsePolicy, unobserved } from '../../src/index.ts';
import { evidenceWith, expectUnder, file, minute, run } from '../support/evidence.ts';
import { APPROVED, CI, policyText } from '../support/judging.ts';

const expectAny = expectUnder([{ id: 'ci', checks: {} }]);
const at = (start, suite = 'A') => ({ startedAt: minute(start), completedAt: minute(start + 0.5), suite });
const cancelled = (name) => run(name, 'failure', { cancelled: true });
const UNDER_WAY = run('(whole run)', 'running', { wholeSuite: true, startedAt: null });
const RETARGETED = { headArrivedAt: minute(0), baseChangedAt: minute(3) };

describe('a later workflow run that skips a job and runs another', () => {
  const later = [run('label', 'success', at(5, 'B')), run('test', 'skipped', at(5, 'B'))];

  test.each([
    ['failed', [run('test', 'failure')], 'hold', 'check-failed'],
    ['still runs', [run('test', 'running')], 'wait', 'check-running'],
    ['failed two runs ago', [run('test', 'failure'), run('test', 'skipped', at(3, 'C'))], 'hold', 'check-failed'],
    ['failed beside the other', [run('test', 'failure'), run('label', 'failure')], 'hold', 'check-failed'],
    ['passed on a retry', [run('test', 'failure'), run('test', 'success', at(3))], 'allow'],
    ['was cancelled', [run('build'), cancelled('test')], 'hold', 'check-failed'],
    ['was cancelled as a matrix', [cancelled('test (20)')], 'hold', 'check-failed'],
    ['was cancelled along with the other', [cancelled('label'), cancelled('test')], 'allow'],
    [
      'began after the other had failed',
      [run('label', 'failure'), run('test', 'failure', at(3))],
      'hold',
      'check-failed',
    ],
    ['is yet to be made', [run('build'), UNDER_WAY], 'wait', 'check-running'],
  ])('where that job %s', (_case, earlier, ...expected) => expectAny({ checks: [...earlier, ...later] }, ...expected));
});

test.each(['test (20)', 'test / unit'])('a cancelled job that was never expanded gives way to %s', (name) =>
  expectAny({ checks: [cancelled('test'), run(name, 'success', at(5, 'B'))] }, 'allow'),
);

test.each([
  ['label', 'hold', 'check-failed'],
  ['build', 'allow'],
])("among a workflow's statuses, a cancelled job is skipped where %s passes", (other, ...expected) => {
  const posts = [
    run('label', 'running'),
    run('label', 'skipped'),
    run('build'),
    cancelled('test'),
    run('test', 'running'),
    run(other),
    run('test', 'skipped'),
  ];
  return expectAny({ checks: posts.map((post, index) => ({ ...post, ...at(index, null) })) }, ...expected);
});

describe("a job that only reports another's failure", () => {
  const failed = [run('test', 'failure'), run('report', 'failure', at(3))];
  const rerun = [run('test', 'success', at(5)), run('report', 'skipped', at(6))];

  test('is skipped by a rerun in which the other passes', () => expectAny({ checks: [...failed, ...rerun] }, 'allow'));

  test('is not known for one among statuses, which belong to no run', () =>
    expectAny({ checks: [...failed, ...rerun].map((check) => ({ ...check, suite: null })) }, 'hold', 'check-failed'));
});

test.each([
  { event: 'schedule' },
  { event: 'label' },
  { event: 'discussion_comment' },
  { app: 'Rabbit', workflow: null, event: null, suite: null },
])("a success from %j is not CI's", (source) =>
  expectUnder([
    { id: 'ci', checks: {} },
    { id: 'any', any: [{ approvals: {} }, { review: { by: 'coderabbit', account: 'rabbit' } }] },
  ])({ checks: [run('chore', 'success', source)] }, 'wait', 'checks-absent'),
);

test('a status is as old as the first of the pending ones that lead up to it', async () => {
  const status = (state, start) =>
    run('test', state, { ...at(start, null), app: 'ci', workflow: null, event: null, triggeredAt: null });
  const checks = [status('running', 1), status('running', 4), status('success', 5)];
  await expectAny({ history: RETARGETED, checks }, 'wait', 'check-stale');
  await expectAny({ history: RETARGETED, checks: [...checks, status('failure', 2)] }, 'allow');
});

test('an expression sees no success in a run on the old base', async () => {
  const expectGreen = expectUnder([{ id: 'ci', expr: 'checks.exists(c, c.name == "test" && c.state == "success")' }]);
  await expectGreen({}, 'allow');
  await expectGreen({ history: RETARGETED }, 'hold', 'expr-false');
});

describe('a guarded folder that is a submodule or a symlink', () => {
  const expectGuarded = expectUnder([CI, { ...APPROVED, when: { paths: ['{auth,pay}/**', 'keys/', 'apps/*/**'] } }]);
  const changing = (path) => ({ files: [file(path)], reviews: [] });

  test.each(['auth', 'keys'])('%s is guarded by its rule', (path) =>
    expectGuarded(changing(path), 'wait', 'approval-missing'),
  );

  test.each(['.ci', '.github/actions'])('%s governs the gate', (path) =>
    expectGuarded(changing(path), 'wait', 'gate-change-unapproved'),
  );

  test.each(['authors', 'apps/README.md'])('%s is no such folder', (path) => expectGuarded(changing(path), 'allow'));
});

test("a wider grant does not step in while an earlier one's conditions cannot be read", async () => {
  const until = '2027-06-30';
  const grants = [
    { id: 'capped', when: { labels: 'bulk' }, 'max-per-hour': 1, until },
    { id: 'wide', until },
  ];
  const coverage = async (order, labels) =>
    coverageOf(await parsePolicy(policyText([CI], { grants: order })), evidenceWith({ labels }), minute(10));
  expect(await coverage(grants, [])).toMatchObject({ grants: [{ id: 'wide' }] });
  expect(await coverage(grants, unobserved('cut'))).toMatchObject({
    grants: [],
    outcome: { code: 'evidence-unobserved' },
  });
  expect(await coverage(grants.toReversed(), unobserved('cut'))).toMatchObject({ grants: [{ id: 'wide' }] });
});
