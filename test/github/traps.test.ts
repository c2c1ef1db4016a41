// States of GitHub on which other gates went wrong.
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { check } from '../../src/index.ts';
import { APPROVED, CI, expectDecision, expectVerdict, messagesOf, readyChange, worldWith } from '../support/judging.ts';
import { startGitHub } from '../worlds/github/index.ts';
import { dropElement, failField, listPaths, rateLimit, respond, tap } from '../worlds/tap.ts';

const CODE = { 'src/app.ts': 'export const app = 1;\n' };
const ANY_CI = { id: 'ci', checks: {} };

let forge;
beforeAll(async () => {
  forge = await startGitHub();
});
afterAll(() => forge.stop());

async function opened(rules, options?) {
  const world = await worldWith(forge, rules, options);
  const change = await world.open(CODE);
  return { world, change, expectNow: (...expected) => expectVerdict(world, change, ...expected) };
}

/** Judges through a tap, which `arrange` may spoil. */
async function tapped(world, change, arrange = (_wire) => {}) {
  const wire = await tap(world);
  arrange(wire);
  const decision = await check(wire.url(change.url), { env: wire.env }).finally(() => wire.stop());
  return { decision, requests: wire.requests };
}

describe('checks absent or unfinished', () => {
  test("a force-push does not inherit the old head's success", async () => {
    const { change, expectNow } = await opened([ANY_CI]);
    await change.check('test', 'success');
    await change.push(CODE, { force: true });
    await expectNow('wait', 'checks-absent');
  });

  test('both of two runs on one commit are judged', async () => {
    const { change, expectNow } = await opened([CI]);
    change.suite({ event: 'push', runs: { test: 'running' } });
    change.suite({ event: 'pull_request', runs: { test: 'success' } });
    await expectNow('wait', 'check-running');
  });

  test('a status that was pending before a retarget tested the old base, until it is run again', async () => {
    const { world, change, expectNow } = await opened([CI]);
    change.status('Test', 'pending');
    await change.retarget('main');
    change.status('test', 'success');
    await expectNow('wait', 'check-stale');
    change.status('test', 'pending');
    change.status('test', 'success');
    const { decision, requests } = await tapped(world, change);
    expectDecision(decision, 'allow');
    expect(requests).toHaveLength(2);
  });

  test("max-reruns counts a status's earlier failures", async () => {
    const { change, expectNow } = await opened([{ id: 'ci', checks: { 'max-reruns': 1 } }]);
    for (const state of ['failure', 'success']) change.status('test', state);
    await expectNow('allow');
    for (const state of ['error', 'success']) change.status('test', state);
    await expectNow('hold', 'check-reruns');
  });

  test('the earlier statuses are read once, though they both count reruns and date the head', async () => {
    const { world, change } = await opened([{ id: 'ci', checks: { 'max-reruns': 1 } }, APPROVED]);
    change.status('test', 'pending');
    await change.review('alice', 'approve');
    change.status('test', 'success');
    const { decision, requests } = await tapped(world, change);
    expectDecision(decision, 'allow');
    expect(requests).toHaveLength(2);
  });

  test('uncomputed mergeability, and a pending status that nothing requires, wait', async () => {
    const { world, change } = await opened([CI]);
    await change.check('test', 'success');
    change.status('travis', 'pending');
    change.pull.mergeable = 'UNKNOWN';
    await expectVerdict(world, change, 'wait', 'check-running', 'mergeability-pending');
  });

  test('a run in progress waits, whatever its conclusion says', async () => {
    const { change, expectNow } = await opened([CI]);
    change.suite({ runs: { test: 'success' } }).run('macOS', 'running', { conclusion: 'SUCCESS' });
    await expectNow('wait', 'check-running');
  });

  test('a requested review is no review', async () => {
    const world = await forge.world();
    const change = await world.open(CODE);
    await change.check('test', 'success');
    change.requestReview('reviewbot');
    await expectVerdict(world, change, 'wait', 'approval-missing', 'review-missing');
  });

  test("a workflow with no jobs is red if it failed to start, and running if it waits; another app's empty suite is nothing", async () => {
    const { change, expectNow } = await opened([ANY_CI]);
    await change.check('lint', 'success');
    change.suite({ app: 'idle-app' });
    await expectNow('allow');
    change.suite({ workflow: 'Slow' });
    await expectNow('wait', 'check-running');
    change.suite({ workflow: 'Broken', state: 'startup_failure' });
    expect(messagesOf(await expectNow('hold', 'check-failed', 'check-running'))).toContain(
      'broken.yml: startup failure',
    );
  });

  test('a workflow between two jobs is still running', async () => {
    const { change, expectNow } = await opened([ANY_CI]);
    change.suite({ runs: { build: 'success' }, state: 'running' });
    await expectNow('wait', 'check-running');
  });

  test('a check that drops out of one answer is missed', async () => {
    const { world, change, expectNow } = await opened([ANY_CI]);
    change.suite({ app: 'builder', runs: { lint: 'success', 'Compile KMP core': 'cancelled' } });
    const [{ response }] = (await tapped(world, change)).requests;
    const runs = listPaths(JSON.parse(response.body)).find((path) => path.at(-2) === 'checkRuns');
    expectDecision(
      (await tapped(world, change, (wire) => wire.fail(/graphql/, dropElement(runs)))).decision,
      'hold',
      'evidence-unobserved',
    );
    await expectNow('hold', 'check-failed');
  });
});

describe('red or unproven read as green', () => {
  test.each([
    [{ before: 'failure', run: 'skipped' }, 'run'],
    [{ 'unit-test': 'failure', 'plugin-test': 'skipped', success: 'skipped' }, 'success'],
  ])('a chain of skips holds: %j', async (runs, required) => {
    const { world, change, expectNow } = await opened([ANY_CI]);
    world.ruleset({ requiredChecks: [required] });
    change.suite({ runs });
    await expectNow('hold', 'check-failed', 'check-skipped');
  });

  test.each(['cancelled', 'timed_out', 'action_required', 'stale'])('%s is red', async (state) => {
    const { change, expectNow } = await opened([CI]);
    change.suite({ runs: { test: 'success', other: state } });
    await expectNow('hold', 'check-failed');
  });

  test("one workflow does not hide another's failure under the same name", async () => {
    const { change, expectNow } = await opened([ANY_CI]);
    ['success', 'failure', 'success'].forEach((state, index) =>
      change.suite({ workflow: `W${index}`, runs: { 'Ratchet (base vs PR)': state } }),
    );
    await expectNow('hold', 'check-failed');
  });

  test('a status does not hide a check run of the same name', async () => {
    const { change, expectNow } = await opened([CI]);
    await change.check('test', 'failure');
    change.status('test', 'success', { by: 'coder' });
    await expectNow('hold', 'check-failed');
  });

  test('rulesets and classic protection both require, each with its pinned app', async () => {
    const { world, change, expectNow } = await opened([ANY_CI]);
    change.suite({ app: 'imitator', runs: { build: 'success', scan: 'success' } });
    world.ruleset({
      requiredChecks: [{ context: 'build', app: 'github-actions' }, 'headlock'],
      workflows: ['.github/workflows/audit.yml'],
    });
    await world.protect('main', { requiredChecks: [{ context: 'scan', app: 'reviewbot' }] });
    expect(messagesOf(await expectNow('wait', 'check-missing'))).toMatch(
      /build \(from app.*workflow audit.yml.*scan \(from app/,
    );
    await change.check('build', 'success');
    change.suite({ workflow: 'Audit', runs: { audit: 'success' } });
    change.status('scan', 'success', { by: 'coder' });
    await expectNow('wait', 'check-missing');
    change.status('scan', 'success', { by: 'reviewbot' });
    await expectNow('allow');
  });
});

describe('reruns and waiting on itself', () => {
  test('the latest attempt counts, though its run is the older one', async () => {
    const { change, expectNow } = await opened([CI]);
    const older = change.suite({ runs: { test: 'failure' } });
    change.suite({ runs: { test: 'cancelled' } });
    await expectNow('hold', 'check-failed');
    older.run('test', 'success');
    expect(messagesOf(await expectNow('allow'))).toContain('after a retry');
  });

  test('its own failed status does not block it, whichever account published it, but CI of that name does', async () => {
    const { world, change, expectNow } = await opened([CI]);
    await change.check('test', 'failure');
    await check(change.url, { env: { ...world.env, GH_ENTERPRISE_TOKEN: world.token('writer') }, publish: true });
    await change.check('test', 'success');
    await expectNow('allow');
    change.status('headlock', 'failure', { by: 'reader' });
    await expectNow('allow');
    change.status('headlock', 'failure', { by: 'ci' });
    await expectNow('hold', 'check-failed');
    change.status('headlock', 'success', { by: 'ci' });
    await change.check('headlock', 'failure');
    await expectNow('hold', 'check-failed');
  });

  test("another queue's own check can be ignored", async () => {
    const { change, expectNow } = await opened([{ id: 'ci', checks: { ignore: ['Trunk Merge Queue*'] } }]);
    await change.check('test', 'success');
    change.suite({ app: 'trunk', runs: { 'Trunk Merge Queue (main)': 'queued' } });
    await expectNow('allow');
  });

  test('its own job is left out, in its own workflow only', async () => {
    const { world, change, expectNow } = await opened([CI]);
    change.suite({ runs: { test: 'success', deploy: 'skipped' } });
    change.suite({ workflow: 'Gate', event: 'pull_request_review', runs: { gate: 'cancelled' } });
    const own = change.suite({ workflow: 'Gate', runs: { gate: 'running' } });
    const job = { GITHUB_REPOSITORY: `${world.repo.owner}/${world.repo.name}`, GITHUB_JOB: 'gate' };
    const inRun = { env: { ...world.env, ...job, GITHUB_RUN_ID: String(own.workflowRun.id) } };
    await expectNow('hold', 'check-failed', 'check-running');
    await expectVerdict(inRun, change, 'allow');
    await expectVerdict(
      { env: { ...world.env, ...job, GITHUB_WORKFLOW_REF: 'o/r/.github/workflows/gate.yml@refs/heads/main' } },
      change,
      'allow',
    );
    own.run('unit', 'failure');
    await expectVerdict(inRun, change, 'hold', 'check-failed');
    own.run('unit', 'success');
    change.suite({ workflow: 'Other', runs: { gate: 'failure' } });
    await expectVerdict(inRun, change, 'hold', 'check-failed');
  });
});

describe('paging and files', () => {
  test('suites, reviews, threads and events past the first page are read', async () => {
    const { change, expectNow } = await opened([CI, { id: 'threads', threads: {} }]);
    for (let index = 0; index < 160; index++)
      change.suite({ workflow: `W${index}`, runs: { test: index === 159 ? 'failure' : 'success' } });
    for (let index = 0; index < 101; index++) await (await change.thread('alice', 'src/app.ts')).resolve();
    await change.thread('alice', 'src/app.ts');
    await change.review('bob', 'request-changes');
    for (let index = 0; index < 101; index++) await change.label(`label ${index}`);
    await change.retarget('main');
    await expectNow('hold', 'changes-requested', 'check-failed', 'check-stale', 'threads-open');
  });

  test('a cut-off file list is unknown, and a whole one shows the workflow', async () => {
    const world = await worldWith(forge, [CI]);
    const change = await world.open({ ...world.seed.files(1000, '.a'), '.github/workflows/ci.yml': 'on: push\n' });
    await change.check('test', 'success');
    expectDecision(
      (await tapped(world, change, (wire) => wire.fail(/page=11$/, respond(200, [])))).decision,
      'hold',
      'evidence-unobserved',
    );
    await expectVerdict(world, change, 'wait', 'gate-change-unapproved');
  });

  test("past GitHub's cap on files an approval does, and past its cap on commits it holds", async () => {
    const world = await worldWith(forge, [CI, APPROVED]);
    const large = await readyChange(world, world.seed.files(3001));
    expect(messagesOf(await expectVerdict(world, large, 'allow'))).toContain('at most 3000');
    const long = await world.open(CODE);
    for (let index = 0; index < 250; index++) await long.push({ 'n.txt': `${index}\n` });
    expect((await check(long.url, { env: world.env })).verdict).toBe('hold');
  });

  test('a push between two pages is noticed', async () => {
    const world = await worldWith(forge, [CI]);
    const change = await readyChange(world, world.seed.files(150));
    const { decision } = await tapped(world, change, (wire) =>
      wire.before(2, () => change.push({ 'src/file-1.ts': 'other\n' })),
    );
    expect(messagesOf(expectDecision(decision, 'hold', 'evidence-unobserved'))).toContain('moved while');
  });

  test("a green status from the change's own copy of the gate counts for nothing", async () => {
    const world = await worldWith(forge, [ANY_CI]);
    const change = await world.open({ '.github/workflows/gate.yml': 'on: pull_request\n' });
    change.status('headlock', 'success', { by: 'coder', description: 'Headlock: allow. Every rule passed.' });
    await expectVerdict(world, change, 'wait', 'checks-absent', 'gate-change-unapproved');
  });

  test('the last pusher is not the author', async () => {
    const world = await worldWith(forge, [
      { id: 'reviewed', any: [{ approvals: {} }, { change: { authors: 'reviewbot[bot]' } }] },
    ]);
    const change = await world.open({ 'src/x.c': '\n' }, { by: 'alice', fork: true });
    await change.push(CODE, { by: 'reviewbot' });
    await expectVerdict(world, change, 'wait', 'approval-missing', 'author-unlisted');
  });
});

describe('approvals and moving heads', () => {
  test.each([true, false])(
    'an old approval that GitHub re-pointed at the head is stale (force-push: %s)',
    async (force) => {
      const { change, expectNow } = await opened([CI, APPROVED]);
      await change.check('test', 'success');
      await change.review('alice', 'approve');
      await change.push({ 'src/app.ts': 'other\n' }, { force, date: '2001-01-01T00:00:00Z' });
      await change.check('test', 'success');
      change.repointReviews();
      await expectNow('wait', 'approval-stale');
    },
  );

  test('with statuses alone, the first one dates the head, not the last', async () => {
    const { change, expectNow } = await opened([CI, APPROVED]);
    change.pull.head.suites.length = 0;
    change.status('test', 'pending');
    await change.review('alice', 'approve');
    change.status('test', 'success');
    await expectNow('allow');
  });

  test("with no CI, the gate's own status does not outdate the approval that it rests on", async () => {
    const { world, change, expectNow } = await opened([APPROVED]);
    change.pull.head.suites.length = 0;
    await change.review('alice', 'approve');
    await check(change.url, { env: world.env, publish: true });
    await expectNow('allow');
  });

  test('an approval is carried where CI posts only statuses, by patches against the id of the base', async () => {
    const { world, change } = await opened([{ id: 'approved', approvals: { carry: true } }]);
    change.pull.head.suites.length = 0;
    change.status('test', 'success');
    await change.review('alice', 'approve');
    const base = await world.commit({ 'other.txt': 'other\n' });
    change.updateBranch();
    const { decision, requests } = await tapped(world, change);
    expectDecision(decision, 'allow');
    expect(new Set(requests.flatMap(({ path }) => /\/compare\/(.+)\.{3}/.exec(path)?.[1] ?? []))).toEqual(
      new Set([base]),
    );
  });

  test("GitHub's own retarget outdates an approval too", async () => {
    const { change, expectNow } = await opened([APPROVED]);
    await change.review('alice', 'approve');
    await change.retarget('main', { automatic: true });
    await expectNow('wait', 'approval-stale');
  });

  test('a change that lags its branch is unknown, even with a fresh approval', async () => {
    const { change, expectNow } = await opened([CI, APPROVED]);
    await change.check('test', 'success');
    change.lag();
    await change.push({ 'late.ts': '\n' });
    await change.review('alice', 'approve');
    await expectNow('hold', 'head-moved');
  });

  test.each(['merge', 'rebase'])('an approval is carried over a %s of the base, and no further', async (method) => {
    const { world, change, expectNow } = await opened([CI, { id: 'approved', approvals: { carry: true } }]);
    await change.check('test', 'success');
    await change.review('alice', 'approve');
    await world.commit({ 'other.txt': 'other\n' });
    if (method === 'rebase') change.rebase();
    else change.updateBranch();
    await change.check('test', 'success');
    await expectNow('allow');
    if (method === 'rebase') change.repointReviews();
    await expectNow('allow');
    await change.push({ 'src/app.ts': 'export const  app = 1;\n' }, { force: true });
    await change.check('test', 'success');
    change.repointReviews();
    await expectNow('wait', 'approval-stale');
  });

  test('a waiver does not cover a commit that stood on another branch before the label', async () => {
    const { world, change, expectNow } = await opened([APPROVED], {
      waivers: [{ id: 'w', label: 'hotfix', rules: 'approved', by: 'alice', for: '1d' }],
    });
    world.setBranch('side', change.head);
    const prepared = await world.commit({ 'late.ts': '\n' }, { branch: 'side', by: 'coder' });
    await change.check('test', 'success', { commit: prepared });
    await change.label('hotfix', 'alice');
    await expectNow('allow');
    change.pushCommit(prepared);
    await expectNow('wait', 'approval-missing');
  });
});

describe('requests', () => {
  test('a usual change takes one, policy included', async () => {
    const reviewed = {
      id: 'reviewed',
      any: [{ approvals: {} }, { change: { 'only-paths': 'docs/**' } }, { review: { by: 'greptile' } }],
    };
    const world = await worldWith(forge, [CI, reviewed, { id: 'threads', threads: {} }]);
    world.ruleset({ requiredChecks: ['test', 'headlock'] });
    const { decision, requests } = await tapped(world, await readyChange(world));
    expect([decision.verdict, requests.length]).toEqual(['allow', 1]);
  });

  test('waiting outlasts a rate limit at the first read, and one partial answer but not two', async () => {
    const world = await worldWith(forge, [CI]);
    const change = await readyChange(world);
    const waited = async (requests, fault) => {
      const wire = await tap(world);
      wire.fail(({ number }) => number <= requests, fault);
      return (await check(wire.url(change.url), { env: wire.env, wait: true }).finally(() => wire.stop())).verdict;
    };
    const partial = failField(['data', 'repository', 'pullRequest', 'files']);
    // A read is halved twice before its partial answer stands.
    const verdicts = await Promise.all([waited(3, rateLimit({ seconds: 0 })), waited(3, partial), waited(6, partial)]);
    expect(verdicts).toEqual(['allow', 'allow', 'hold']);
  });

  test('a rate limit on a later page holds, and says when to try again', async () => {
    const world = await worldWith(forge, [CI]);
    const change = await world.open(CODE);
    change.suite({ runs: { ...world.seed.runs(100), test: 'success' } });
    const { decision } = await tapped(world, change, (wire) => wire.fail(2, rateLimit({ seconds: 900, status: 403 })));
    expectDecision(decision, 'hold', 'evidence-unobserved');
    expect(Date.parse(decision.retryAt)).toBeGreaterThan(Date.now() + 800_000);
  });
});
