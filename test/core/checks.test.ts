import { describe, expect, test } from 'vitest';
import { unobserved } from '../../src/index.ts';
import { minute, run, expectUnder } from '../support/evidence.ts';
import { CI, messagesOf } from '../support/judging.ts';

const expectRequired = expectUnder([CI]);
const expectAny = expectUnder([{ id: 'ci', checks: {} }]);
const at = (start, fields = {}) => ({ startedAt: minute(start), completedAt: minute(start + 0.5), ...fields });

describe('what counts as green', () => {
  test('nothing, or nothing but skips, is no success', async () => {
    await expectAny({ checks: [] }, 'wait', 'checks-absent');
    await expectAny({ checks: [run('a', 'skipped'), run('b', 'neutral')] }, 'wait', 'checks-absent');
  });

  test("a review bot's green check, and a status that poses as the gate, are no success", async () => {
    await expectAny({ checks: [run('Greptile Review', 'success', { app: 'greptile-apps' })] }, 'wait', 'checks-absent');
    await expectAny({ checks: [run('headlock')], requiredChecks: [{ name: 'headlock' }] }, 'wait', 'checks-absent');
  });

  test('every reason is reported at once', async () => {
    const checks = [run('a', 'failure'), run('b', 'running'), run('test', 'neutral')];
    await expectRequired(
      { checks, requiredChecks: [{ name: 'lint' }] },
      'hold',
      'check-failed',
      'check-missing',
      'check-running',
      'check-skipped',
    );
  });

  test('a missing check names its near miss', async () => {
    expect(messagesOf(await expectRequired({ checks: [run('tests')] }, 'wait', 'check-missing'))).toContain(
      'The nearest is tests',
    );
  });

  test('unreadable required checks are not "none"', () =>
    expectRequired({ requiredChecks: unobserved('403') }, 'hold', 'evidence-unobserved'));
});

describe('ignore', () => {
  const expectIgnoring = expectUnder([{ id: 'ci', checks: { require: ['test'], ignore: ['flaky*', 'test'] } }]);

  test('excuses an optional check', () =>
    expectIgnoring({ checks: [run('test'), run('flaky (1/2)', 'failure')] }, 'allow'));

  test('never excuses a required one', async () => {
    await expectIgnoring({ checks: [run('test', 'failure')] }, 'hold', 'check-failed');
    await expectIgnoring(
      { checks: [run('test'), run('flaky', 'failure')], requiredChecks: [{ name: 'flaky' }] },
      'hold',
      'check-failed',
    );
  });

  test('an ignored success vouches for nothing', () =>
    expectUnder([{ id: 'ci', checks: { ignore: 'test' } }])({}, 'wait', 'checks-absent'));
});

describe('identity', () => {
  test.each([{ app: 'other' }, { appId: 2 }, { workflow: 'other.yml' }, { workflowId: 2 }, { event: 'push' }])(
    'a later success from %j hides no failure',
    (other) =>
      expectRequired(
        { checks: [run('test', 'failure'), run('test', 'success', at(5, { suite: 'B', ...other }))] },
        'hold',
        'check-failed',
      ),
  );

  test('a pinned check is not met by its name alone', async () => {
    const expectPinned = expectUnder([
      {
        id: 'ci',
        checks: { require: [{ name: 'test *', app: 'github-actions', workflow: '.github/workflows/ci.yml' }] },
      },
    ]);
    await expectPinned({ checks: [run('test (20)'), run('test [24]')] }, 'allow');
    await expectPinned({ checks: [run('test (20)'), run('test (24)', 'skipped')] }, 'hold', 'check-skipped');
    await expectPinned({ checks: [run('test (20)', 'success', { app: 'coder' })] }, 'wait', 'check-missing');
    await expectPinned({ checks: [run('test (20)', 'success', { workflow: 'mine.yml' })] }, 'wait', 'check-missing');
    await expectAny({ requiredChecks: [{ name: 'test', appId: 7 }] }, 'wait', 'check-missing');
    await expectAny({ requiredChecks: [{ name: 'TEST', appId: 15368 }] }, 'allow');
  });

  test("Gitea's required contexts are globs, and its jobs answer to their bare names", async () => {
    const checks = [
      run('CI / test (push)', 'success', { job: 'test' }),
      run('CI / lint (push)', 'skipped', { job: 'lint' }),
    ];
    await expectRequired({ checks, requiredChecks: [{ name: 'CI / {test,build}*', glob: true }] }, 'allow');
    await expectRequired({ checks, requiredChecks: [{ name: 'CD*', glob: true }] }, 'wait', 'check-missing');
  });

  test('a required workflow must run, and may skip jobs', async () => {
    const requiredChecks = [{ name: null, workflow: 'scan.yml' }];
    const scan = (name, state) => run(name, state, { workflow: 'scan.yml' });
    await expectAny({ requiredChecks, checks: [run('test'), scan('a', 'skipped')] }, 'wait', 'check-missing');
    await expectAny({ requiredChecks, checks: [run('test'), scan('a', 'skipped'), scan('b', 'success')] }, 'allow');
  });

  test("the forge's demand for the gate's own status or job is no reason to wait", async () => {
    await expectRequired({ requiredChecks: [{ name: 'headlock' }] }, 'allow');
    await expectRequired(
      { requiredChecks: [{ name: 'gate' }], checks: [run('test'), run('gate', 'running', { own: true })] },
      'allow',
    );
  });
});

describe('reruns', () => {
  test('the run that started last counts, either way', async () => {
    await expectRequired({ checks: [run('test', 'success', at(5)), run('test', 'failure')] }, 'allow');
    await expectRequired({ checks: [run('test'), run('test', 'failure', at(5))] }, 'hold', 'check-failed');
    await expectRequired(
      { checks: [run('test'), run('test', 'running', { startedAt: null })] },
      'wait',
      'check-running',
    );
  });

  test('runs of one instant go by sequence, else the worse counts', async () => {
    await expectRequired(
      { checks: [run('test', 'success', { sequence: 2 }), run('test', 'failure', { sequence: 1 })] },
      'allow',
    );
    await expectRequired({ checks: [run('test'), run('test', 'failure')] }, 'hold', 'check-failed');
    await expectRequired({ checks: [run('test'), run('other', 'failure', { suite: 'B' })] }, 'hold', 'check-failed');
  });

  test("a newer suite replaces a cancelled one's unexpanded names", () =>
    expectRequired(
      { checks: [run('test (${{ matrix.os }})', 'failure'), run('test', 'success', at(5, { suite: 'B' }))] },
      'allow',
    ));

  test('a partial rerun of an older suite is the latest', () => {
    const older = [run('lint'), run('test', 'failure'), run('test', 'success', at(7))];
    return expectRequired({ checks: [...older, run('lint', 'failure', at(5, { suite: 'B' }))] }, 'allow');
  });

  test("an old suite's late job does not hide a newer suite's failure", () => {
    const older = [run('build'), run('test', 'success', at(9))];
    return expectRequired(
      { checks: [...older, run('build', 'failure', at(5, { suite: 'B' }))] },
      'hold',
      'check-failed',
      'check-missing',
    );
  });

  test('a suite of nothing but skips hides neither a failure nor a running job', async () => {
    const lint = run('lint', 'success', { workflow: 'lint.yml' });
    const skip = run('test', 'skipped', at(5, { suite: 'B' }));
    await expectAny({ checks: [lint, run('test', 'failure'), skip] }, 'hold', 'check-failed');
    await expectAny({ checks: [lint, run('test', 'running'), skip] }, 'wait', 'check-running');
    await expectAny({ checks: [lint, run('test', 'failure'), run('test', 'success', at(3)), skip] }, 'allow');
    await expectRequired({ checks: [run('test'), skip] }, 'allow');
  });

  test('suites of an app with no workflows replace each other only name by name', () => {
    const app = { app: 'builder', workflow: null, event: null };
    return expectRequired(
      { checks: [run('scan', 'failure', app), run('test', 'success', at(5, { ...app, suite: 'B' }))] },
      'hold',
      'check-failed',
    );
  });

  test('max-reruns counts failures before the success', async () => {
    const expectLimited = expectUnder([{ id: 'ci', checks: { 'max-reruns': 1 } }]);
    const attempts = [run('test', 'failure'), run('test', 'running', at(2)), run('test', 'success', at(5))];
    await expectLimited({ checks: attempts }, 'allow');
    await expectLimited(
      { checks: [...attempts, run('test', 'failure', at(3, { suite: 'B' }))] },
      'hold',
      'check-reruns',
    );
  });
});

describe('time', () => {
  const history = { headArrivedAt: minute(0), baseChangedAt: minute(3) };

  test('a retarget outdates what may have tested the old merge, even if it is rerun', async () => {
    await expectRequired({ history }, 'wait', 'check-stale');
    await expectRequired({ history, checks: [run('test', 'success', at(5))] }, 'wait', 'check-stale');
    await expectRequired(
      { history, checks: [run('test', 'success', { triggeredAt: minute(3) })] },
      'wait',
      'check-stale',
    );
    await expectRequired({ history, checks: [run('test', 'success', at(5, { triggeredAt: minute(4) }))] }, 'allow');
    await expectRequired({ history, checks: [run('test', 'success', { event: 'push' })] }, 'allow');
  });

  test('a status that was pending before the retarget tested the old merge, though it ended after', async () => {
    const status = (state, start) =>
      run('test', state, at(start, { app: 'ci', workflow: null, event: null, suite: null, triggeredAt: null }));
    const across = [status('running', 1), status('success', 5)];
    await expectRequired({ history, checks: across }, 'wait', 'check-stale');
    await expectRequired({ history, checks: [...across, status('running', 6), status('success', 7)] }, 'allow');
  });

  test('a deadline counts from the pull request, where that is younger than its head', async () => {
    const expectDue = expectUnder([{ id: 'ci', checks: { deadline: '30m' } }]);
    const young = { checks: [], change: { openedAt: minute(120) }, now: minute(121) };
    expect((await expectDue(young, 'wait', 'checks-absent')).retryAt).toBe(minute(150));
  });

  test('a deadline turns a missing check into a failure, and says when', async () => {
    const expectDue = expectUnder([{ id: 'ci', checks: { require: 'test', deadline: '30m' } }]);
    expect((await expectDue({ checks: [] }, 'wait', 'check-missing')).retryAt).toBe(minute(30));
    await expectDue({ checks: [], now: minute(30) }, 'hold', 'check-overdue');
    await expectDue({ checks: [run('test', 'running')], now: minute(30) }, 'wait', 'check-running');
  });
});
