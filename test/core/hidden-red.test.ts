// Evidence that looks in order until something older, or something beside it, is taken into account.
import { describe, expect, test } from 'vitest';
import { coverageOf } from '../../src/core/policy/grants.ts';
import { parsePolicy, unobserved } from '../../src/index.ts';
import { evidenceWith, expectUnder, file, minute, run } from '../support/evidence.ts';
import { APPROVED, CI, policyText } from '../support/judging.ts';

const expectAny = expectUnder([{ id: 'ci', checks: {} }]);
const at = (start, suite = 'A') => ({ startedAt: minute(start), completedAt: minute(start + 0.5), suite });
const RETARGETED = { headArrivedAt: minute(0), baseChangedAt: minute(3) };

describe('a later workflow run that skips a job and runs another', () => {
  const later = [run('label', 'success', at(5, 'B')), run('test', 'skipped', at(5, 'B'))];

  test.each([
    ['failed', [run('test', 'failure')], 'hold', 'check-failed'],
    ['still runs', [run('test', 'running')], 'wait', 'check-running'],
    ['failed two runs ago', [run('test', 'failure'), run('test', 'skipped', at(3, 'C'))], 'hold', 'check-failed'],
    ['failed beside the other', [run('test', 'failure'), run('label', 'failure')], 'hold', 'check-failed'],
    ['passed on a retry', [run('test', 'failure'), run('test', 'success', at(3))], 'allow'],
    ['was cancelled', [run('test', 'failure', { cancelled: true })], 'allow'],
    ["only reported the other's failure", [run('label', 'failure'), run('test', 'failure', at(3))], 'allow'],
  ])('where that job %s', (_case, earlier, ...expected) => expectAny({ checks: [...earlier, ...later] }, ...expected));
});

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
