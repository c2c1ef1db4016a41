import { expect, test } from 'vitest';
import { startGitLab } from '../worlds/gitlab/index.ts';
import { rateLimit } from '../worlds/tap.ts';
import { checkEvent, gateStatuses, policy, pullEvent, SECRET, until, untilStatus } from './running.ts';
import { holdAnswer, onGitHub, serveInTest } from './setting.ts';

const setUp = onGitHub();

test('an event is only a reason to read: red counts as green does, and the status links to its page', async () => {
  const { env, repoUrl, open, world } = await setUp();
  const server = await serveInTest(env);
  const change = await open('running');
  expect(await server.deliver(repoUrl, ...pullEvent(change))).toEqual({ status: 202, text: 'Stored.' });
  const { targetUrl } = await untilStatus(change, 'pending');
  expect(targetUrl).toBe(`${server.url}/changes/github/acme/${world.repo.name}/${change.number}`);
  for (const state of ['success', 'failure']) {
    await change.check('test', state);
    await server.deliver(repoUrl, ...checkEvent(change));
    await untilStatus(change, state);
  }
  await server.idle();
  expect(await server.metric('headlock_statuses_total')).toBe(3);
  expect(await server.metric('headlock_open_changes', 'hold')).toBe(1);
  expect(JSON.stringify(server.log)).not.toContain(env.GH_ENTERPRISE_TOKEN);
});

test('twenty events during a read fold into one more, which sees what the first missed', async () => {
  const { env, repoUrl, open, tapped } = await setUp();
  const server = await serveInTest(env, [repoUrl]);
  await server.idle();
  tapped.clear();
  const change = await open();
  const first = holdAnswer(tapped);
  await server.deliver(repoUrl, ...pullEvent(change));
  await first.reached;
  await change.check('test', 'failure');
  // No read of this head has ended, so nothing yet leads from the commit to the change.
  await Promise.all(Array.from({ length: 20 }, () => server.deliver(repoUrl, ...checkEvent(change))));
  first.release();
  await untilStatus(change, 'failure');
  await server.idle();
  expect(tapped.requests.map(({ isWrite }) => isWrite)).toEqual([false, true, false, true]);
});

test("the echo of its own status costs nothing, and someone else's under that name is put right", async () => {
  const { env, repoUrl, open, tapped } = await setUp();
  const server = await serveInTest(env);
  const change = await open('failure');
  await server.deliver(repoUrl, ...pullEvent(change));
  const own = await untilStatus(change, 'failure');
  await server.idle();
  tapped.clear();
  await server.deliver(repoUrl, 'status', { sha: change.head, ...own });
  await server.idle();
  expect(tapped.requests).toEqual([]);

  await change.status('headlock', 'success', { by: 'coder', description: 'Headlock: allow. Every rule passed.' });
  await server.deliver(repoUrl, 'status', { sha: change.head, ...(await gateStatuses(change)).at(-1) });
  await untilStatus(change, 'failure');
});

test('a change does not turn green a commit that another open change holds', async () => {
  const { env, repoUrl, open, world } = await setUp(policy('shadow', '{ id: seen, approvals: { count: 1 } }'));
  const server = await serveInTest(env);
  const [approved, other] = [await open(), await open()];
  world.setBranch(other.branch, approved.head, 'coder');
  await approved.review('alice', 'approve');
  await server.deliver(repoUrl, ...pullEvent(other));
  await server.idle();
  await server.deliver(repoUrl, ...pullEvent(approved));
  await server.idle();
  expect(await server.metric('headlock_open_changes', 'allow')).toBe(1);
  expect((await gateStatuses(approved)).map(({ state }) => state)).toEqual(['pending', 'pending']);
});

test('a change of policy judges every open change again', async () => {
  const { env, repoUrl, open, world } = await setUp();
  const changes = [await open(), await open()];
  const server = await serveInTest(env, [repoUrl]);
  for (const change of changes) await untilStatus(change, 'success');
  await world.commit({ '.headlock.yml': policy('shadow', '{ id: seen, approvals: { count: 1 } }') });
  await server.deliver(repoUrl, 'push', { ref: 'refs/heads/main', commits: [{ modified: ['.headlock.yml'] }] });
  for (const change of changes) expect((await untilStatus(change, 'pending')).description).toContain('wait');
});

test('the sweep finds what no event told of, and writes only what has changed', async () => {
  const { env, repoUrl, open } = await setUp();
  const server = await serveInTest(env, ['--sweep', '1s']);
  const [known, closed] = [await open(), await open()];
  for (const change of [known, closed]) await server.deliver(repoUrl, ...pullEvent(change));
  await untilStatus(closed, 'success');
  await closed.close();
  await untilStatus(await open('failure'), 'failure');
  await until('the closed change to go', async () => (await server.metric('headlock_open_changes')) === 2);
  expect(await gateStatuses(known)).toHaveLength(1);
});

test('a timer ends a wait that no event announces', async () => {
  const { env, repoUrl, open, tapped } = await setUp();
  const server = await serveInTest(env);
  const change = await open();
  const computing = async (forward) => {
    const answer = await forward();
    return { ...answer, body: Buffer.from(String(answer.body).replace('"MERGEABLE"', '"UNKNOWN"')) };
  };
  const hasPublished = () => tapped.requests.some(({ isWrite }) => isWrite);
  tapped.fail(({ path }) => path.endsWith('/graphql') && !hasPublished(), computing);
  await server.deliver(repoUrl, ...pullEvent(change));
  await untilStatus(change, 'success');
  expect((await gateStatuses(change)).map(({ state }) => state)).toEqual(['pending', 'success']);
});

test('a forge that fails loses no event', async () => {
  const { env, repoUrl, open, tapped } = await setUp();
  const server = await serveInTest(env);
  const change = await open();
  tapped.fail(/statuses/, 'refused', { times: 1 });
  await server.deliver(repoUrl, ...pullEvent(change));
  await untilStatus(change, 'success');
  expect(server.log.find(({ level }) => level === 'error')).toMatchObject({ tries: 0, dropped: false });
});

test("as an App it finds its repositories, and one installation's rate limit slows no other", async () => {
  const { env, repoUrl, open, tapped, github, world } = await setUp();
  const elsewhere = await github.world();
  github.site.repos.set(`other/${elsewhere.repo.name}`, Object.assign(elsewhere.repo, { owner: 'other' }));
  const app = github.app({ worlds: [world, elsewhere] });
  const [first, second] = [await open(), await open()];
  const server = await serveInTest({
    GH_HOST: env.GH_HOST,
    HEADLOCK_READER_APP_ID: app.env.HEADLOCK_APP_ID,
    HEADLOCK_READER_APP_KEY: app.env.HEADLOCK_APP_KEY,
  });
  for (const change of [first, second]) await untilStatus(change, 'success');
  await server.idle();
  expect(app.installation.minted.map(({ request }) => request.permissions.contents)).not.toContain('write');

  const isOfAcme = ({ body }) => body.includes('"owner":"acme"');
  tapped.clear();
  tapped.fail(isOfAcme, rateLimit({ seconds: 3600 }));
  await server.deliver(repoUrl, ...pullEvent(first));
  await until('the limit to be met', async () => server.log.some(({ msg }) => msg === 'rate limit'));
  await server.deliver(repoUrl, ...pullEvent(second));
  const free = await elsewhere.open({ 'a.ts': '' });
  await server.deliver(repoUrl.replace(/acme.*/, `other/${elsewhere.repo.name}`), ...pullEvent(free));
  await until('a status', async () => (await gateStatuses(free)).length > 0);
  await server.idle();
  expect(tapped.requests.filter(isOfAcme)).toHaveLength(1);
});

test('what a rate limit put off is done when it ends', async () => {
  const { env, repoUrl, open, tapped } = await setUp();
  const server = await serveInTest(env);
  const changes = [await open(), await open()];
  tapped.fail(/statuses/, rateLimit({ seconds: 2 }), { times: 1 });
  for (const change of changes) await server.deliver(repoUrl, ...pullEvent(change));
  for (const change of changes) await untilStatus(change, 'success');
  expect(await server.metric('headlock_task_seconds_count', 'limited')).toBe(1);
});

test("GitLab's events lead to its merge request", async ({ onTestFinished }) => {
  const gitlab = await startGitLab();
  onTestFinished(() => gitlab.stop());
  const world = await gitlab.world();
  await world.commit({ '.headlock.yml': policy() });
  const server = await serveInTest(world.env);
  const send = (event, fields) =>
    server.post(
      'gitlab',
      { 'x-gitlab-token': SECRET, 'x-gitlab-event': event },
      JSON.stringify({ ...fields, project: { web_url: world.repoUrl } }),
    );
  const change = await world.open({ 'a.ts': '' });
  await change.check('test', 'success');
  expect((await send('Merge Request Hook', { object_attributes: { iid: change.number } })).status).toBe(202);
  await untilStatus(change, 'success');
  await change.check('test', 'failure');
  await send('Pipeline Hook', { object_attributes: { sha: change.head }, merge_request: null });
  await until('a hold', async () => (await gateStatuses(change)).at(-1).description.includes('hold'));
});
