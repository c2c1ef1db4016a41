import { expect, test } from 'vitest';
import { check } from '../../src/index.ts';
import { APPROVED, CI } from '../support/judging.ts';
import { mergeStatusOf } from '../worlds/gitlab/merging.ts';
import { useGitLab } from './support.ts';

const { opened, tapped } = useGitLab();

const publish = async (world, change) => (await check(change.url, { env: world.env, publish: true })).verdict;
const states = async (change) => (await change.statuses()).map(({ state }) => state);

test.each([
  ['no pipeline', () => {}],
  ['a skipped pipeline', (change) => change.pipeline().end('skipped')],
  ['a pipeline that could not start', (change) => change.pipeline().end('failed')],
  ['a pipeline of skipped jobs', (change) => change.pipeline().job('test', 'skipped')],
  [
    'an empty pipeline after a green one',
    (change) => [change.pipeline('branch').job('test', 'success'), change.pipeline().end('skipped')],
  ],
])('an allow does not pass for CI on %s', async (_name, arrange) => {
  const { world, change } = await opened([APPROVED]);
  world.configure({ pipelinesMustSucceed: true });
  arrange(change);
  const pipelines = world.project.pipelines.length;
  expect(await publish(world, change)).toBe('wait');
  await change.review('alice', 'approve');
  expect(await publish(world, change)).toBe('allow');
  expect([await states(change), world.project.pipelines.length]).toEqual([[], pipelines]);
  expect(mergeStatusOf(change.request)).toBe('ci_must_pass');
});

test.each(['merge-request', 'merged-results'])('the status blocks, then frees, a %s pipeline', async (kind) => {
  const { world, change } = await opened([CI, APPROVED]);
  world.configure({ pipelinesMustSucceed: true });
  change.pipeline(kind).job('test', 'success');
  change.pipeline('branch').job('lint', 'success');
  const step = async () => [await publish(world, change), mergeStatusOf(change.request)];
  expect(await step()).toEqual(['wait', 'ci_still_running']);
  await change.review('alice', 'approve');
  expect(await step()).toEqual(['allow', 'mergeable']);
  await change.close();
  change.reopen();
  await world.commit({ 'src/app.ts': 'theirs\n' });
  expect(await step()).toEqual(['hold', 'ci_must_pass']);
});

test('a pending status gets its new reason, and a new pipeline gets the status anew', async () => {
  const { world, change } = await opened([CI, APPROVED]);
  await change.check('test', 'running');
  await publish(world, change);
  await change.check('test', 'success');
  await publish(world, change);
  expect(await states(change)).toEqual(['pending', 'canceled', 'pending']);
  expect((await change.statuses()).at(-1).description).toContain('0 of 1 approval');

  const next = change.pipeline();
  next.job('test', 'success');
  await publish(world, change);
  expect(next.status()).toBe('running');
  await change.review('alice', 'approve');
  expect([await publish(world, change), next.status()]).toEqual(['allow', 'success']);
});

test("Headlock's own green is no successful check", async () => {
  const { world, change } = await opened([{ id: 'ci', checks: { ignore: ['lint'] } }]);
  await change.check('lint', 'success');
  await change.check('headlock', 'success', { by: 'reader' });
  expect(await publish(world, change)).toBe('wait');
});

test('an external status check named headlock is answered, with or without a pipeline', async () => {
  const { world, change } = await opened([APPROVED]);
  await world.protect('main', { requiredChecks: ['headlock'] });
  expect([await publish(world, change), mergeStatusOf(change.request)]).toEqual(['wait', 'status_checks_must_pass']);
  await change.review('alice', 'approve');
  expect([await publish(world, change), mergeStatusOf(change.request)]).toEqual(['allow', 'mergeable']);
  await change.dismiss('alice');
  expect([await publish(world, change), mergeStatusOf(change.request)]).toEqual(['wait', 'status_checks_must_pass']);
  expect(world.project.pipelines).toEqual([]);
});

test("a verdict never lands on a later head's pipeline", async () => {
  const { world, change } = await opened([CI]);
  await change.check('test', 'success');
  const proxy = await tapped(world);
  let reads = 0;
  proxy.before(
    ({ path }) => path.endsWith('/merge_requests/1') && ++reads === 2,
    async () => [await change.push({ 'late.ts': '1\n' }), await change.check('test', 'running')],
  );
  expect((await check(proxy.url(change.url), { env: proxy.env, publish: true })).verdict).toBe('allow');
  expect([reads, world.project.posts]).toEqual([2, []]);
});

test.each(['branch', 'merge-request', 'merged-results'])(
  'a pending status does not keep the %s pipeline of an earlier head running',
  async (kind) => {
    const { world, change } = await opened([CI, APPROVED]);
    const old = change.pipeline(kind);
    old.job('test', 'success');
    await publish(world, change);
    expect(old.status()).toBe('running');
    await change.push({ 'late.ts': '1\n' });
    await publish(world, change);
    expect(old.status()).toBe('canceled');
  },
);

test("a pending status moves to the head's newer pipeline, and its cancelled twin is no red check", async () => {
  const { world, change } = await opened([CI, APPROVED]);
  const pipelines = [];
  for (const kind of ['branch', 'merge-request']) {
    pipelines.push(change.pipeline(kind));
    pipelines.at(-1).job('test', 'success');
    await publish(world, change);
  }
  expect(pipelines.map(({ status }) => status())).toEqual(['canceled', 'running']);
  await change.review('alice', 'approve');
  expect(await publish(world, change)).toBe('allow');
});

test("a branch pipeline keeps the status of another merge request from that branch, and others' statuses", async () => {
  const { world, change } = await opened([CI, APPROVED]);
  const old = change.pipeline();
  old.job('test', 'success');
  await change.check('headlock', 'running', { by: 'bob' });
  old.pipeline.jobs.at(-1).status = 'pending';
  await change.push({ 'late.ts': '1\n' });
  await world.commit({ 'beta.txt': '1\n' }, { branch: 'beta' });
  const twin = await world.open(null, { branch: change.branch, base: 'beta' });
  const shared = change.pipeline('branch');
  shared.job('test', 'success');
  change.pipeline().job('test', 'success');
  for (const each of [twin, change]) await publish(world, each);
  expect([old.status(), shared.status()]).toEqual(['running', 'running']);
});

test('a closed merge request leaves no pipeline running', async () => {
  const { world, change } = await opened([CI, APPROVED]);
  const pipeline = change.pipeline();
  pipeline.job('test', 'success');
  await publish(world, change);
  await change.close();
  await publish(world, change);
  expect(pipeline.status()).toBe('canceled');
});

test("a protected source branch's refusal is explained, and both ways out work", async () => {
  const { world, change } = await opened([CI], { open: { branch: 'develop' } });
  await world.protect('develop');
  change.pipeline('branch').job('test', 'success');
  await expect(publish(world, change)).rejects.toMatchObject({
    message: expect.stringContaining('protected branch develop'),
    next: expect.stringContaining('Allowed to merge'),
  });
  await world.protect('develop', { merge: [30] });
  await publish(world, change);
  await world.protect('develop');
  change.pipeline().job('test', 'success');
  await publish(world, change);
  expect(await states(change)).toEqual(['success', 'success']);
});
