// Which runs count, in states that real repositories get into.
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { check } from '../../src/index.ts';
import { auditOf, gistOf } from '../audit/support.ts';
import { APPROVED, CI, expectVerdict, messagesOf, worldWith } from '../support/judging.ts';
import { appOf, issueToken, READ } from '../worlds/github/accounts.ts';
import { keepChecksFor, logoless } from '../worlds/github/checks.ts';
import { startGitHub } from '../worlds/github/index.ts';

const ANY_CI = { id: 'ci', checks: {} };
const ci = (checks) => ({ id: 'ci', checks });
const nextOf = ({ results }) => results[0].next;

let forge;
beforeAll(async () => {
  forge = await startGitHub();
});
afterAll(() => forge.stop());

async function opened(...rules) {
  const world = await worldWith(forge, rules);
  const change = await world.open({ 'src/app.ts': 'export const app = 1;\n' });
  return { world, change, expectNow: (...expected) => expectVerdict(world, change, ...expected) };
}

const GREEN = { runs: { test: 'success' } };
const RED = ['hold', 'check-failed'];
const push = (runs, more = {}) => ({ event: 'push', runs, ...more });
const twoJobs = (first, more = {}) => ({
  jobs: Object.entries({ test: first, ...more }).concat([['test', 'success']]),
});
const PARKED = { workflow: 'Bot', event: 'pull_request_review', state: 'action_required' };
const SKIP_OK = ci({ require: { name: 'test', 'allow-skip': true } });

test.each([
  ['two jobs of one name, the first red', CI, [twoJobs('failure')], ...RED],
  ['two jobs of one name, the first cancelled', CI, [twoJobs('cancelled')], ...RED],
  ['two jobs of one name, the first running', CI, [twoJobs('running')], 'wait', 'check-running'],
  [
    'two jobs of one name beside an ignored red',
    ci({ ignore: 'flaky' }),
    [twoJobs('failure', { flaky: 'failure' })],
    ...RED,
  ],
  ['two ignored jobs of one name', ci({ ignore: 'test' }), [twoJobs('failure', { lint: 'success' })], 'allow'],
  ['two jobs of one name, and a whole new run', CI, [twoJobs('failure'), twoJobs('success')], 'allow'],
  [
    'a red matrix that a later run skips',
    ANY_CI,
    [{ runs: { 'e2e (chrome)': 'failure' } }, { runs: { e2e: 'skipped', lint: 'success' } }],
    ...RED,
  ],
  [
    'a red job that a newer run has yet to reach',
    ANY_CI,
    [{ runs: { e2e: 'failure' } }, { runs: { build: 'running' } }],
    'wait',
    'check-running',
  ],
  ['a later run of skips', CI, [GREEN, { runs: { test: 'skipped' } }], 'allow'],
  [
    'a later run that skips the job and runs another',
    CI,
    [GREEN, { runs: { test: 'skipped', label: 'success' } }],
    'allow',
  ],
  ['a later run cancelled before its first job', CI, [GREEN, { state: 'cancelled' }], 'allow'],
  ['a push run that skips the job', CI, [push({ test: 'skipped', lint: 'success' }), GREEN], 'allow'],
  ['a cancelled push run', CI, [push({ test: 'cancelled' }), GREEN], 'allow'],
  ['a push run cancelled before its first job', CI, [push(undefined, { state: 'cancelled' }), GREEN], 'allow'],
  ['a cancelled push job that the other run lacks', CI, [push({ e2e: 'cancelled' }), GREEN], ...RED],
  ['a failed push run', CI, [push({ test: 'failure' }), GREEN], ...RED],
  [
    'a failed push run, and a cancelled one after it',
    CI,
    [push({ test: 'failure' }), push({ test: 'cancelled' }), GREEN],
    ...RED,
  ],
  ['a cancelled push run of another workflow', CI, [push({ test: 'cancelled' }, { workflow: 'Other' }), GREEN], ...RED],
  [
    'a failed push run that is ignored by its event',
    ci({ ignore: { name: '*', event: 'push' } }),
    [push({ test: 'failure' }), GREEN],
    'allow',
  ],
  [
    'a skip in the run of the required event',
    ci({ require: { name: 'test', event: 'push' } }),
    [push({ test: 'skipped' }), GREEN],
    'hold',
    'check-skipped',
  ],
  ...['dynamic', 'pull_request_target', 'pull_request_review', 'workflow_dispatch'].map((event) => [
    `a success only on ${event}`,
    ANY_CI,
    [{ ...GREEN, event }],
    'wait',
    'checks-absent',
  ]),
  ["only a review bot's success", ANY_CI, [{ ...GREEN, app: 'greptile-apps' }], 'wait', 'checks-absent'],
  ['a required success on pull_request_target', CI, [{ ...GREEN, event: 'pull_request_target' }], 'allow'],
  ['a required success on workflow_dispatch', CI, [{ ...GREEN, event: 'workflow_dispatch' }], 'wait', 'check-missing'],
  [
    'the same, required with its event',
    ci({ require: { name: 'test', event: 'workflow_dispatch' } }),
    [{ ...GREEN, event: 'workflow_dispatch' }],
    'allow',
  ],
  ["a private app's empty suite", CI, [GREEN, { app: 'secret', isPrivate: true }], 'allow'],
  [
    "a private app's failure, and another's success",
    CI,
    [GREEN, ...['failure', 'success'].map((scan) => ({ app: `secret-${scan}`, isPrivate: true, runs: { scan } }))],
    ...RED,
  ],
  ["only a private app's success", ANY_CI, [{ ...GREEN, app: 'secret', isPrivate: true }], 'wait', 'checks-absent'],
  [
    "a pin to a private app's suite",
    ci({ require: { name: 'test', app: 'secret' } }),
    [{ ...GREEN, app: 'secret', isPrivate: true }],
    'allow',
  ],
  [
    "a pin, and another private app's suite",
    ci({ require: { name: 'test', app: 'secret' } }),
    [{ ...GREEN, app: 'impostor', isPrivate: true }],
    'wait',
    'check-missing',
  ],
  ['a parked run on a review event', CI, [GREEN, PARKED], 'allow'],
  [
    'a parked run after a red one',
    CI,
    [GREEN, { ...PARKED, state: undefined, runs: { bot: 'failure' } }, PARKED],
    ...RED,
  ],
  ['an orphaned suite, and a new run', CI, [{}, GREEN], 'allow'],
  ['a skip that the selector accepts', SKIP_OK, [{ runs: { test: 'skipped', lint: 'success' } }], 'allow'],
  [
    'a skip that the selector does not accept',
    CI,
    [{ runs: { test: 'skipped', lint: 'success' } }],
    'hold',
    'check-skipped',
  ],
])('%s', async (_name, rule, suites, ...expected) => {
  const { change, expectNow } = await opened(rule);
  for (const suite of suites) change.suite(suite);
  await expectNow(...expected);
});

test('a rerun replaces a failure, though an ignored job keeps its run red', async () => {
  const { change, expectNow } = await opened(ci({ ignore: 'flaky' }));
  change.suite({ runs: { test: 'failure', flaky: 'failure' } }).run('test', 'success');
  await expectNow('allow');
});

test.each([
  [{ changes: 'success' }, 'allow'],
  [{ changes: 'success', flaky: 'failure' }, 'hold', 'check-skipped'],
  [{ changes: 'success', flaky: 'running' }, 'wait', 'check-running'],
  [{}, 'hold', 'check-skipped'],
])('a check that the forge requires is skipped beside %j', async (others, ...expected) => {
  const { world, change, expectNow } = await opened(ci({ ignore: 'flaky' }));
  world.ruleset({ requiredChecks: ['test'] });
  change.suite({ runs: { ...others, test: 'skipped' } });
  await expectNow(...expected);
});

describe('statuses', () => {
  test.each([
    ['failure', 'ci', 'coder', ...RED],
    ['error', 'jenkins[bot]', 'github-actions[bot]', ...RED],
    ['pending', 'ci', 'coder', 'wait', 'check-running'],
  ])('%s by %s stands under a success by %s', async (state, first, second, ...expected) => {
    const { change, expectNow } = await opened(CI);
    change.status('Test', state, { by: first });
    change.status('test', 'success', { by: second });
    await expectNow(...expected);
    change.status('test', 'success', { by: first });
    await expectNow('allow');
  });

  test("one workflow's status does not replace another's failure", async () => {
    const { world, change, expectNow } = await opened(CI);
    const [a, b] = ['A', 'B'].map((workflow) => change.suite({ workflow, runs: { post: 'success' } }));
    const post = ({ workflowRun }, state) =>
      change.status('test', state, {
        by: 'github-actions[bot]',
        targetUrl: `${world.repo.url}/actions/runs/${workflowRun.id}`,
      });
    post(a, 'failure');
    post(b, 'success');
    await expectNow(...RED);
    post(a, 'success');
    await expectNow('allow');
  });

  test.each(['ruleset', 'classic'])(
    'a pin by %s to a private app is met, or its source is named as unverified',
    async (kind) => {
      const { world, change, expectNow } = await opened(ANY_CI);
      const app = Object.assign(appOf(world.repo.site, `private-${kind}`), { isPrivate: true });
      const requiredChecks = [{ context: 'scan', app: app.slug }];
      await (kind === 'ruleset' ? world.ruleset({ requiredChecks }) : world.protect('main', { requiredChecks }));
      change.status('scan', 'success', { by: app.bot });
      await expectNow('allow');
      logoless.add(app);
      expect(messagesOf(await expectNow('wait', 'check-missing'))).toContain('cannot be verified');
    },
  );

  test('an approval of the head counts though it came before the first, and one of an earlier head does not', async () => {
    const { change, expectNow } = await opened(CI, APPROVED);
    change.pull.head.suites.length = 0;
    await change.review('alice', 'approve');
    change.status('test', 'success');
    await expectNow('allow');
    await change.push({ 'more.ts': '\n' });
    change.pull.head.suites.length = 0;
    change.status('test', 'success');
    change.repointReviews();
    await expectNow('wait', 'approval-stale');
  });
});

describe('another pull request at the same commit', () => {
  test('its success does not replace a failure, and a rerun does', async () => {
    const { world, change, expectNow } = await opened(CI);
    const red = change.suite({ runs: { test: 'failure' } });
    world.setBranch('release', red.commit.parents[0].oid);
    const other = await world.open(null, { branch: change.branch, base: 'release' });
    other.suite(GREEN);
    await other.close();
    await expectNow(...RED);
    red.run('test', 'success');
    await expectNow('allow');
  });

  test('nor does a run for another branch, whose pull request has moved on', async () => {
    const { change, expectNow } = await opened(CI);
    change.suite({ runs: { test: 'failure' } });
    change.suite({ ...GREEN, branch: 'copy' });
    await expectNow(...RED);
  });

  test('its success on another base, before this one opened, meets nothing', async () => {
    const world = await worldWith(forge, [CI]);
    world.setBranch('release', await world.commit({ 'a.txt': 'a\n' }));
    const other = await world.open({ 'b.ts': '\n' }, { base: 'release' });
    other.suite(GREEN);
    await other.close();
    const change = await world.open(null, { branch: other.branch });
    await expectVerdict(world, change, 'wait', 'check-missing');
    change.suite(GREEN);
    await expectVerdict(world, change, 'allow');
  });
});

describe('CI that has not started', () => {
  test('a run that awaits approval waits past any deadline, and is not red in an audit', async () => {
    const { world, change, expectNow } = await opened(ci({ require: 'test', deadline: '1s' }));
    change.suite({ state: 'action_required' });
    expect(nextOf(await expectNow('wait', 'check-missing', 'check-running'))).toMatch(/^Approve the run/);
    await change.merge();
    expect((await auditOf(world)).merges.map(gistOf)).toEqual(['premature ci-unfinished']);
  });

  test('a parked run of a required workflow awaits approval', async () => {
    const { world, change, expectNow } = await opened(CI);
    world.ruleset({ workflows: ['.github/workflows/bot.yml'] });
    for (const suite of [GREEN, PARKED]) change.suite(suite);
    expect(nextOf(await expectNow('wait', 'check-running'))).toMatch(/^Approve the run/);
  });

  test('the deadline applies to a suite that stays queued with no runs', async () => {
    const world = await worldWith(forge, [ci({ deadline: '30m' })]);
    const change = await world.open({ 'a.ts': '\n' });
    change.suite(GREEN);
    const orphan = change.suite({ workflow: 'Orphan' });
    const longAgo = new Date(Date.now() - 3 * 86_400_000).toISOString();
    for (const each of [change.pull, ...change.pull.head.suites]) each.createdAt = longAgo;
    expect(messagesOf(await expectVerdict(world, change, 'hold', 'check-overdue'))).toContain('never started');
    orphan.createdAt = new Date().toISOString();
    await expectVerdict(world, change, 'wait', 'check-running');
  });
});

test('a token without Checks is told that a fine-grained one cannot have it', async () => {
  const { world, change } = await opened(CI);
  const token = issueToken(world.repo.site, {
    account: world.account('alice'),
    permissions: { ...READ, checks: undefined },
  });
  const { verdict, results } = await check(change.url, { env: { ...world.env, GH_ENTERPRISE_TOKEN: token } });
  expect([verdict, results.find(({ id }) => id === 'ci').next]).toEqual([
    'hold',
    expect.stringContaining('fine-grained'),
  ]);
});

test('where a repository keeps checks for 3 days, an older merge has expired checks, not none', async () => {
  const world = await forge.world();
  world.clock.advance(-10 * 86_400);
  world.seed.merges(1, () => ({ title: 'old' }));
  world.clock.advance(8 * 86_400);
  world.seed.merges(1, () => ({ title: 'kept' }));
  world.seed.merges(1, () => ({ title: 'untested', checks: {} }));
  keepChecksFor(world.repo, 3);
  const { merges } = await auditOf(world, { since: '30d' });
  expect(Object.fromEntries(merges.map((merge) => [merge.title, gistOf(merge)]))).toEqual({
    old: 'unknown checks-expired',
    kept: 'clean',
    untested: 'premature no-ci',
  });
});

test("a reviewer's verdict is read from its check, though GraphQL will not name its app", async () => {
  const { change, expectNow } = await opened({ id: 'ai', review: { by: 'bugbot' } });
  const summary = '**Final Result:** Bugbot completed review - no issues found';
  change.suite({ app: 'cursor', isPrivate: true }).run('Cursor Bugbot', 'success', { summary });
  await expectNow('allow');
});
