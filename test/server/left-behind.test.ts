// A green status is on a commit, so it can outlast what it was given for.
import { expect, onTestFinished, test } from 'vitest';
import { startGitLab } from '../worlds/gitlab/index.ts';
import { tap } from '../worlds/tap.ts';
import { gateStatuses, policy, pullEvent, SECRET, until, untilStatus } from './running.ts';
import { onGitHub, serveInTest } from './setting.ts';

const setUp = onGitHub();
const untilShown = (tapped, head, expected) =>
  until(JSON.stringify(expected), async () => {
    const written = tapped.requests.filter(({ path }) => path.endsWith(`/statuses/${head}`));
    const shown = new Map(written.map(({ body }) => JSON.parse(body)).map(({ context, state }) => [context, state]));
    return Object.entries(expected).every(([context, state]) => shown.get(context) === state);
  });
const both = (state) => ({ headlock: state, 'headlock/main': state });

test('a head or a base that a pull request has left keeps no green for its return', async () => {
  const { env, repoUrl, open, world, tapped } = await setUp();
  await world.commit({ 'release.ts': '' }, { branch: 'release' });
  await world.protect('main', { requiredChecks: ['headlock/main'] });
  const [pushed, retargeted] = [await open(), await open()];
  const server = await serveInTest(env, [repoUrl]);
  const formerHead = pushed.head;
  for (const { head } of [pushed, retargeted]) await untilShown(tapped, head, both('success'));

  await pushed.push({ 'more.ts': '' });
  await retargeted.retarget('release');
  for (const change of [pushed, retargeted]) await server.deliver(repoUrl, ...pullEvent(change));
  await untilShown(tapped, formerHead, both('pending'));
  await untilShown(tapped, retargeted.head, { 'headlock/main': 'pending' });
  expect(await server.metric('headlock_task_seconds_count', 'kind="retire",result="failed"')).toBe(0);
});

test("a merge group's status follows its pull requests, and is withdrawn while they cannot be read", async () => {
  const { env, repoUrl, open, world, tapped } = await setUp();
  world.ruleset({ mergeQueue: true });
  const change = await open();
  change.enqueue();
  const [group] = world.queue.form();
  await world.protect('main', { requiredChecks: ['headlock/main'] });
  await group.check('test', 'success');
  const server = await serveInTest(env, [repoUrl]);
  await server.deliver(repoUrl, 'merge_group', group.event);
  for (const { head } of [change, group]) await untilShown(tapped, head, both('success'));
  await server.idle('judge');

  let isDown = true;
  tapped.fail(({ path }) => isDown && path.endsWith('/graphql'), '502');
  await server.deliver(repoUrl, ...pullEvent(change));
  for (const { head } of [change, group]) await untilShown(tapped, head, both('pending'));
  isDown = false;
  for (const { head } of [change, group]) await untilShown(tapped, head, both('success'));
  await server.idle('judge');

  await change.review('alice', 'request-changes');
  await server.deliver(repoUrl, ...pullEvent(change));
  await untilShown(tapped, group.head, both('failure'));
  expect(await server.metric('headlock_withdrawals_total', 'done')).toBe(2);
});

test.each([
  ['the merge request', /merge_requests/],
  ['its jobs', /graphql|\/jobs/],
])('on GitLab a green status is withdrawn while %s cannot be read', async (_name, unreadable) => {
  const gitlab = await startGitLab();
  onTestFinished(() => gitlab.stop());
  const world = await gitlab.world();
  await world.commit({ '.headlock.yml': policy() });
  const tapped = await tap(world);
  onTestFinished(() => tapped.stop());
  const change = await world.open({ 'a.ts': '' });
  await change.check('test', 'success');
  const repoUrl = tapped.url(world.repoUrl);
  const server = await serveInTest(tapped.env, [repoUrl]);
  await untilStatus(change, 'success');
  await server.idle('judge');

  let isDown = true;
  tapped.fail(({ path }) => isDown && unreadable.test(path), '500');
  const body = JSON.stringify({ object_attributes: { iid: change.number }, project: { web_url: repoUrl } });
  await server.post('gitlab', { 'x-gitlab-token': SECRET, 'x-gitlab-event': 'Merge Request Hook' }, body);
  await until('the green to go', async () => (await gateStatuses(change)).at(-1).state !== 'success');
  isDown = false;
  await untilStatus(change, 'success');
  expect((await gateStatuses(change)).map(({ state }) => state)).toContain('pending');
});
