import { expect, test } from 'vitest';
import { check } from '../../src/index.ts';
import { CI, expectDecision, expectVerdict, messagesOf } from '../support/judging.ts';
import { useGitLab } from './support.ts';

const { forge, opened } = useGitLab();
const ANY_CI = { id: 'ci', checks: {} };
const LATE = { 'src/late.ts': 'export {};\n' };

test.each(['merge-request', 'merged-results'])(
  'a green %s pipeline does not hide the branch pipeline',
  async (kind) => {
    const { world, change } = await opened([ANY_CI]);
    const branch = change.pipeline('branch');
    branch.job('test', 'running');
    change.pipeline(kind).job('test', 'success');
    await expectVerdict(world, change, 'wait', 'check-running');
    branch.job('test', 'failed');
    expect(messagesOf(await expectVerdict(world, change, 'hold', 'check-failed'))).toContain('test (branch: failed)');
    branch.job('test', 'success');
    await expectVerdict(world, change, 'allow');
  },
);

test.each(['branch', 'merge-request', 'merged-results'])(
  'a %s pipeline counts for its own head alone',
  async (kind) => {
    const { world, change } = await opened([CI]);
    const first = change.head;
    const old = change.pipeline(kind);
    old.job('test', 'running');
    await change.push(LATE);
    old.job('test', 'success');
    await expectVerdict(world, change, 'wait', 'check-missing');
    world.clock.advance(120);
    change.reset(first);
    await expectVerdict(world, change, 'allow');
  },
);

test('a policy can demand a merged-results pipeline', async () => {
  const { world, change } = await opened([
    { id: 'ci', checks: { require: [{ name: 'test', app: 'gitlab-ci', workflow: 'merged-results' }] } },
  ]);
  change.pipeline('merge-request').job('test', 'success');
  await change.check('test', 'success', { by: 'coder' });
  await expectVerdict(world, change, 'wait', 'check-missing');
  change.pipeline('merged-results').job('test', 'success');
  await expectVerdict(world, change, 'allow');
});

test('a later pipeline of a kind replaces the earlier, with all its jobs', async () => {
  const { world, change } = await opened([CI]);
  const first = change.pipeline();
  first.job('test', 'success');
  first.job('scan', 'canceled');
  const second = change.pipeline();
  await expectVerdict(world, change, 'wait', 'check-missing', 'check-running');
  second.job('test', 'pending');
  await expectVerdict(world, change, 'wait', 'check-running');
  second.job('test', 'success');
  await expectVerdict(world, change, 'allow');
});

test("after a retarget, a branch pipeline stands and a merge request's must run again", async () => {
  const { world, change } = await opened([CI]);
  await world.commit({ 'beta.txt': 'beta\n' }, { branch: 'beta' });
  change.pipeline('branch').job('lint', 'success');
  const stale = change.pipeline('merged-results');
  await change.retarget('beta');
  stale.job('test', 'success');
  expect(messagesOf(await expectVerdict(world, change, 'wait', 'check-stale'))).not.toContain('lint');
  change.pipeline('merged-results').job('test', 'success');
  await expectVerdict(world, change, 'allow');
});

test('a pipeline that could not start is red, and a skipped one proves nothing', async () => {
  const { world, change } = await opened([ANY_CI]);
  change.pipeline().end('skipped');
  await expectVerdict(world, change, 'wait', 'checks-absent');
  change.pipeline('branch').job('lint', 'success');
  change.pipeline().end('failed');
  const held = await expectVerdict(world, change, 'hold', 'check-failed');
  expect(messagesOf(held)).toContain('the pipeline (merge-request: failed)');
});

test('an allowed failure is red inside its green pipeline, unless the policy ignores it', async () => {
  for (const [ignore, ...expected] of [
    [{}, 'hold', 'check-failed'],
    [{ ignore: ['audit'] }, 'allow'],
  ]) {
    const { world, change } = await opened([{ id: 'ci', checks: ignore }]);
    const pipeline = change.pipeline();
    pipeline.job('test', 'success');
    pipeline.job('audit', 'failed', { allowFailure: true });
    expect(pipeline.status()).toBe('success');
    await expectVerdict(world, change, ...expected);
  }
});

test('an optional manual job is passed over unless it is required, and a blocking one is waited for', async () => {
  const { world, change } = await opened([CI]);
  const pipeline = change.pipeline();
  pipeline.job('test', 'manual', { allowFailure: true });
  pipeline.job('preview', 'manual', { allowFailure: true });
  await expectVerdict(world, change, 'hold', 'check-skipped');
  pipeline.job('test', 'success');
  await expectVerdict(world, change, 'allow');
  pipeline.job('sign', 'manual');
  expect(messagesOf(await expectVerdict(world, change, 'wait', 'check-running'))).toContain(
    'sign (merge-request: manual)',
  );
  pipeline.job('sign', 'success');
  pipeline.job('preview', 'failed');
  await expectVerdict(world, change, 'hold', 'check-failed');
});

test('a retry counts from the moment it is queued, and a status that nobody knows is red', async () => {
  const { world, change } = await opened([{ id: 'ci', checks: { 'max-reruns': 1 } }]);
  const pipeline = change.pipeline();
  pipeline.job('test', 'failed');
  pipeline.job('test', 'pending');
  await expectVerdict(world, change, 'wait', 'check-running');
  pipeline.job('test', 'success');
  await expectVerdict(world, change, 'allow');
  pipeline.job('test', 'failed');
  pipeline.job('test', 'success');
  await expectVerdict(world, change, 'hold', 'check-reruns');
  pipeline.job('test', 'evaporated');
  pipeline.end('success');
  await expectVerdict(world, change, 'hold', 'check-failed');
});

test('a green trigger job does not hide its child, its grandchild or their later pages', async () => {
  const { world, change } = await opened([CI]);
  const parent = change.pipeline();
  const child = parent.trigger('services');
  await expectVerdict(world, change, 'wait', 'check-missing', 'check-running');
  child.job('first', 'failed');
  for (let index = 0; index < 110; index++) child.job(`shard ${index}`, 'success');
  const grandchild = child.trigger('api');
  grandchild.job('test', 'failed');
  expect(parent.status()).toBe('success');
  const held = messagesOf(await expectVerdict(world, change, 'hold', 'check-failed'));
  expect([held.includes('services / first'), held.includes('services / api / test')]).toEqual([true, true]);
  child.job('first', 'success');
  grandchild.job('test', 'success');
  await expectVerdict(world, change, 'allow');
});

test('a child that could not start is red until its trigger is retried', async () => {
  const { world, change } = await opened([ANY_CI]);
  const parent = change.pipeline();
  parent.trigger('generated').end('failed');
  expect(messagesOf(await expectVerdict(world, change, 'hold', 'check-failed'))).toContain('its pipeline: failed');
  parent.trigger('generated').job('test', 'success');
  await expectVerdict(world, change, 'allow');
});

test('a pipeline triggered in another project counts, and holds where the token cannot see it', async () => {
  const { world, change } = await opened([ANY_CI]);
  const other = await forge().world();
  change.pipeline().trigger('integration', other.project).job('test', 'success');
  await expectVerdict(world, change, 'allow');
  other.setRole('reader', 'none');
  const held = await expectVerdict(world, change, 'hold', 'evidence-unobserved');
  expect(messagesOf(held)).toContain('cannot see the pipeline that integration triggered');
});

test("a developer's status turns GitLab's pipeline green, but does not replace the job", async () => {
  const { world, change } = await opened([CI]);
  const pipeline = change.pipeline();
  pipeline.job('test', 'failed');
  await change.check('test', 'success', { by: 'coder' });
  expect(pipeline.status()).toBe('success');
  await expectVerdict(world, change, 'hold', 'check-failed');
});

test('outside CI counts through its statuses, by the account that posts them', async () => {
  const { world, change } = await opened([{ id: 'ci', checks: { require: [{ name: 'build', app: 'bob' }] } }]);
  await change.check('build', 'success', { by: 'coder' });
  await expectVerdict(world, change, 'wait', 'check-missing');
  await change.check('build', 'running', { by: 'bob' });
  await expectVerdict(world, change, 'wait', 'check-running');
  await change.check('build', 'success', { by: 'bob' });
  await expectVerdict(world, change, 'allow');
});

test("a fork's own pipeline proves nothing", async () => {
  const { world, change } = await opened([ANY_CI], { open: { by: 'stranger', fork: true } });
  change.pipeline('merge-request', { inFork: true }).job('test', 'success');
  expect(messagesOf(await expectVerdict(world, change, 'wait', 'check-running'))).toContain('Run pipeline');
  change.pipeline().job('test', 'success');
  await expectVerdict(world, change, 'allow');
  change.request.source.roles.clear();
  await expectVerdict(world, change, 'allow');
});

test('pipelines that the token may not read are unknown, not absent', async () => {
  const { world, change } = await opened([ANY_CI]);
  await change.check('test', 'failure');
  await change.check('lint', 'success', { by: 'bob' });
  world.configure({ showsPipelines: false });
  await expectVerdict(world, change, 'hold', 'evidence-unobserved');
});

test('required external status checks are required checks', async () => {
  const { world, change } = await opened([CI]);
  await world.protect('main', { requiredChecks: ['compliance'] });
  await change.check('test', 'success');
  await change.check('compliance', 'running', { by: 'bob' });
  await expectVerdict(world, change, 'wait', 'check-running');
  await change.check('compliance', 'failure');
  await expectVerdict(world, change, 'hold', 'check-failed');
  await change.check('compliance', 'success');
  await expectVerdict(world, change, 'allow');
});

test('the job that Headlock runs in is left out by its id, with its earlier runs', async () => {
  const { world, change } = await opened([ANY_CI]);
  const pipeline = change.pipeline();
  pipeline.job('gate', 'failed');
  const own = pipeline.job('gate', 'running');
  const inJob = (id, more = {}) =>
    check(change.url, { env: { ...world.env, CI_PROJECT_PATH: world.project.path, CI_JOB_ID: `${id}`, ...more } });
  expectDecision(await inJob(own.id), 'wait', 'checks-absent');
  pipeline.job('test', 'success');
  expectDecision(await inJob(own.id), 'allow');
  expectDecision(await inJob(1, { CI_JOB_NAME: 'gate' }), 'wait', 'check-running');
  expectDecision(await inJob(1, { HEADLOCK_OWN_JOBS: 'gate' }), 'allow');
});

test('a manual pipeline does not replace a red push pipeline, whose job must be retried', async () => {
  const { world, change } = await opened([CI]);
  const pushed = change.pipeline('branch');
  pushed.job('test', 'failed');
  change.pipeline('manual').job('test', 'success');
  await expectVerdict(world, change, 'hold', 'check-failed');
  pushed.job('test', 'success');
  await expectVerdict(world, change, 'allow');
});

test("the author's status does not replace another account's, on any page", async () => {
  const { world, change } = await opened([CI]);
  for (let index = 0; index < 100; index++) await change.check(`shard ${index}`, 'success', { by: 'bob' });
  await change.check('test', 'failure', { by: 'bob' });
  await change.check('test', 'success', { by: 'coder' });
  await expectVerdict(world, change, 'hold', 'check-failed');
  await change.check('test', 'success', { by: 'bob' });
  await expectVerdict(world, change, 'allow');
});
