import { expect, onTestFinished, test } from 'vitest';
import gateApp from '../../examples/serve/github-app.json' with { type: 'json' };
import writerApp from '../../examples/serve/github-writer-app.json' with { type: 'json' };
import { sha256 } from '../../src/core/digest.ts';
import { headlock } from '../support/cli.ts';
import { startGitLab } from '../worlds/gitlab/index.ts';
import { editJson } from '../worlds/tap.ts';
import { checkEvent, newLedger, policy, pullEvent, SECRET, until, untilStatus } from './running.ts';
import { holdAnswer, onGitHub, serveInTest } from './setting.ts';

const setUp = onGitHub();
const untilMerged = (change) => until('the merge', async () => (await change.state()) === 'merged');
const isMerge = ({ path }) => path.endsWith('/merge');

test('the gate publishes without the merge credential, and a writer that starts later merges', async () => {
  const { env, writerEnv, repoUrl, open, tapped, world } = await setUp(policy('enforce'));
  await world.protect('main', { requiredChecks: ['headlock'] });
  const gate = await serveInTest(env, ['--role', 'gate']);
  const [green, turned] = [await open(), await open()];
  for (const change of [green, turned]) await gate.deliver(repoUrl, ...pullEvent(change));
  await until('work for the writer', async () => (await gate.metric('headlock_backlog', 'merge')) === 2);
  await turned.check('test', 'failure');

  const writer = await serveInTest({ ...writerEnv, HEADLOCK_WEBHOOK_SECRET: '' }, ['--role', 'writer']);
  await untilMerged(green);
  await writer.idle();
  expect(await turned.state()).toBe('open');
  expect(tapped.requests.filter(isMerge)).toHaveLength(1);
  expect((await writer.deliver(repoUrl, ...pullEvent(turned))).status).toBe(404);
  expect((await headlock(['ledger', 'verify'], { env })).exitCode).toBe(0);
});

test('with the Apps of the manifests, the gate publishes and the writer merges, under a floor from another repository', async () => {
  const { env, open, world, github, tapped } = await setUp();
  const floors = await github.world();
  const floor = 'version: 1\nrules: [{ id: talk, threads: {} }]\n';
  const pin = {
    repo: `acme/${floors.repo.name}`,
    path: 'floor.yml',
    commit: await floors.commit({ 'floor.yml': floor }),
    sha256: sha256(floor),
  };
  await world.commit({ '.headlock.yml': `${policy('enforce')}extends: [${JSON.stringify(pin)}]\n` });
  const [gate, writer] = [gateApp, writerApp].map(({ default_permissions: permissions }) =>
    github.app({ permissions, worlds: [world, floors] }),
  );
  const shared = { GH_HOST: env.GH_HOST, HEADLOCK_LEDGER: env.HEADLOCK_LEDGER };
  const reading = { HEADLOCK_READER_APP_ID: String(gate.id), HEADLOCK_READER_APP_KEY: gate.key };
  const change = await open();
  await Promise.all([
    serveInTest({ ...shared, ...reading }, ['--role', 'gate']),
    serveInTest({ ...shared, ...writer.env }, ['--role', 'writer']),
  ]);
  await untilMerged(change);
  const merged = tapped.requests.find(isMerge).headers.authorization;
  expect(writer.installation.minted.map(({ token }) => `Bearer ${token}`)).toContain(merged);
});

test("on GitLab a pipeline's event leads to a green status and a merge", async () => {
  const gitlab = await startGitLab();
  onTestFinished(() => gitlab.stop());
  const world = await gitlab.world();
  await world.commit({ '.headlock.yml': policy('enforce') });
  world.configure({ pipelinesMustSucceed: true });
  const server = await serveInTest({ ...world.writerEnv, HEADLOCK_LEDGER: newLedger() });
  const deliver = (event, attributes) =>
    server.post(
      'gitlab',
      { 'x-gitlab-event': event, 'x-gitlab-token': SECRET },
      JSON.stringify({ object_attributes: attributes, project: { web_url: world.repoUrl } }),
    );
  const change = await world.open({ 'a.ts': 'export {};\n' });
  await change.check('test', 'running');
  await deliver('Merge Request Hook', { iid: change.number });
  await untilStatus(change, 'pending');
  await change.check('test', 'success');
  await deliver('Pipeline Hook', { sha: change.head });
  await untilMerged(change);
  await server.idle();
  expect(server.log.filter(({ action }) => action === 'merged')).toMatchObject([
    { head: change.head, commit: await world.tip('main'), receipt: expect.any(Number) },
  ]);
});

test('it tries again while the forge has not yet counted the green status', async () => {
  const { writerEnv, repoUrl, open, tapped } = await setUp(policy('enforce'));
  const server = await serveInTest(writerEnv);
  const change = await open();
  const blocked = editJson(({ data }) => void (data.repository.pullRequest.mergeStateStatus = 'BLOCKED'));
  // For longer than the writer's own few looks.
  tapped.fail(({ body }) => body.includes('isMergeQueueEnabled'), blocked, { times: 5 });
  await server.deliver(repoUrl, ...pullEvent(change));
  await untilMerged(change);
  expect(await server.metric('headlock_writer_acts_total', 'merge-blocked')).toBe(1);
});

test('in shadow mode it records what it would do, and merges nothing', async () => {
  const { writerEnv, repoUrl, open, tapped } = await setUp();
  const server = await serveInTest(writerEnv);
  await server.deliver(repoUrl, ...pullEvent(await open()));
  await server.idle();
  expect(tapped.requests.filter(isMerge)).toEqual([]);
  expect((await headlock(['ledger', 'export'], { env: writerEnv })).stdout).toMatch(/would\W+merge/);
});

test('it enqueues, and takes out a change that turns red', async () => {
  const { writerEnv, repoUrl, open, world } = await setUp(policy('enforce'));
  world.ruleset({ mergeQueue: true });
  const server = await serveInTest(writerEnv);
  const change = await open();
  await server.deliver(repoUrl, ...pullEvent(change));
  await until('the enqueue', async () => world.queue.numbers().length === 1);
  await change.check('test', 'failure');
  await server.deliver(repoUrl, ...checkEvent(change));
  await server.idle();
  expect(world.queue.numbers()).toEqual([]);
  expect(await server.metric('headlock_writer_acts_total', 'dequeued')).toBe(1);
});

test('the end of a grant takes a queued change out, with no event', async () => {
  const { writerEnv, repoUrl, open, world } = await setUp(policy('enforce'));
  world.ruleset({ mergeQueue: true });
  const server = await serveInTest(writerEnv);
  const change = await open();
  await server.deliver(repoUrl, ...pullEvent(change));
  await until('the enqueue', async () => world.queue.numbers().length === 1);
  await world.commit({
    '.headlock.yml': policy('enforce', undefined, `until: ${new Date(Date.now() + 3000).toISOString()}`),
  });
  await server.deliver(repoUrl, ...pullEvent(change));
  await until('the dequeue', async () => server.log.some(({ action }) => action === 'dequeued'));
  expect(server.log.find(({ action }) => action === 'dequeued').code).toBe('grant-expired');
});

test('a merge group gets a status from its own events, and none once it has landed', async () => {
  const { env, repoUrl, open, world, tapped } = await setUp();
  world.ruleset({ mergeQueue: true });
  const server = await serveInTest(env);
  (await open()).enqueue();
  const [group] = world.queue.form();
  const published = () =>
    tapped.requests
      .filter(({ path }) => path.endsWith(`/statuses/${group.head}`))
      .map(({ body }) => JSON.parse(body).state);
  const finished = ['check_suite', { check_suite: { head_sha: group.head, head_branch: group.branch } }];
  await group.check('test', 'running');
  await server.deliver(repoUrl, 'merge_group', group.event);
  await until('a wait', async () => published().length === 1);
  await group.check('test', 'success');
  await server.deliver(repoUrl, ...finished);
  await until('an allow', async () => published().length === 2);
  await server.idle('judge');
  world.queue.land();
  await server.deliver(repoUrl, ...finished);
  await server.idle('judge');
  expect(published()).toEqual(['pending', 'success']);
});

test('a shutdown finishes the merge in hand, and records it', async () => {
  const { writerEnv, repoUrl, open, tapped } = await setUp(policy('enforce'));
  const server = await serveInTest(writerEnv);
  const merging = holdAnswer(tapped, isMerge);
  await server.deliver(repoUrl, ...pullEvent(await open()));
  await merging.reached;
  const stopped = server.stop();
  await until('the signal', async () => server.log.some(({ msg }) => msg === 'stopping'));
  merging.release();
  expect(await stopped).toEqual({ exitCode: 0, stderr: '' });
  expect(server.log.find(({ action }) => action === 'merged').receipt).toBeGreaterThan(0);
});

test('kill -9 loses no answered delivery, and repeats no merge', async () => {
  const { writerEnv, repoUrl, open, tapped } = await setUp(policy('enforce'));
  const server = await serveInTest(writerEnv);
  const [merged, red] = [await open(), await open('failure')];
  for (const [change, match] of [
    [merged, isMerge],
    [red, /graphql/],
  ]) {
    const { reached } = holdAnswer(tapped, match);
    await server.deliver(repoUrl, ...pullEvent(change));
    await reached;
  }
  await server.stop('SIGKILL');

  const next = await serveInTest(writerEnv);
  await untilStatus(red, 'failure');
  await next.idle();
  expect(next.log.find(({ action }) => action === 'merged').receipt).toBeGreaterThan(0);
  expect(tapped.requests.filter(isMerge)).toHaveLength(1);
});
