// Two open changes at one head show one status.
import { expect, test } from 'vitest';
import { check } from '../../src/index.ts';
import { judgeChange } from '../../src/gate/check/index.ts';
import { publish } from '../../src/gate/check/publish.ts';
import { locateChange } from '../../src/gate/target.ts';
import { gateStatuses, policy, pullEvent, untilStatus } from '../server/running.ts';
import { onGitHub, serveInTest } from '../server/setting.ts';
import { headlock } from '../support/cli.ts';
import { editJson, failField } from '../worlds/tap.ts';

const setUp = onGitHub();

/** Only `main` asks for a review. */
async function twins() {
  const rules = '{ id: ci, checks: {} }, { id: seen, when: { base: main }, approvals: { count: 1 } }';
  const scene = await setUp(policy('enforce', rules, 'until: 2099-01-01, when: { base: [main, scratch] }'));
  await scene.world.commit({ 'r.txt': 'r\n' }, { branch: 'scratch' });
  const guarded = await scene.open();
  const easy = await scene.world.open(null, { branch: guarded.branch, base: 'scratch' });
  easy.suite({ runs: { test: 'success' } });
  return { ...scene, guarded, easy };
}

const LISTS = {
  home: (repository) => repository.pullRequests,
  ofBranch: ({ pullRequest }) => pullRequest.ofBranch.associatedPullRequests,
  lastCommit: ({ pullRequest }) => pullRequest.lastCommit.nodes[0].commit.associatedPullRequests,
};
const listedOnlyIn = (kept?) =>
  editJson(({ data }) => {
    for (const [name, listIn] of Object.entries(LISTS))
      if (name !== kept && data.repository?.pullRequests) listIn(data.repository).nodes = [];
  });

test('a change that is alone at its head costs one read and one write', async () => {
  const { open, tapped, env } = await setUp();
  const [change] = [await open(), await open('failure')];
  await check(tapped.url(change.url), { env, publish: true });
  expect([tapped.requests.length, (await gateStatuses(change))[0].state]).toEqual([2, 'success']);
});

test.each(Object.keys(LISTS))('a twin that only %s lists is found', async (list) => {
  const { tapped, env, easy } = await twins();
  tapped.fail(/graphql/, listedOnlyIn(list));
  const { exitCode, stderr } = await headlock(['check', tapped.url(easy.url), '--publish'], { env });
  expect([exitCode, (await gateStatuses(easy))[0].state]).toEqual([0, 'pending']);
  expect(stderr).toContain('Pull request 1 has this head too');
});

test('a list that cannot be read is not taken for an empty one', async () => {
  const { open, tapped, env } = await setUp();
  const change = await open();
  tapped.fail(/graphql/, failField(['data', 'repository', 'pullRequest', 'ofBranch']));
  expect((await check(tapped.url(change.url), { env, publish: true })).verdict).toBe('allow');
  expect(await gateStatuses(change)).toMatchObject([
    { state: 'failure', description: expect.stringContaining('other pull requests at this head') },
  ]);
});

test('a change that was seen at the head and is deleted withholds nothing', async () => {
  const { open, world } = await setUp();
  const { env } = world;
  const { reader, number } = await locateChange((await open()).url, env);
  const judgement = await judgeChange(reader, number, { env });
  expect(await publish(reader, judgement, { env, seenAtHead: [99] })).toEqual({
    isWritten: true,
    contexts: ['headlock'],
  });
});

test('a merge that the withheld status blocks names the other change', async () => {
  const { world, tapped, writerEnv, easy } = await twins();
  await world.protect('scratch', { requiredChecks: ['headlock'] });
  const { stdout } = await headlock(['merge', tapped.url(easy.url), '--publish'], { env: writerEnv });
  expect([await easy.state(), stdout]).toEqual(['open', expect.stringContaining('Pull request 1 has this head too')]);
});

test('the server knows a twin that GitHub does not list, and turns green when it closes', async () => {
  const { tapped, env, repoUrl, guarded, easy } = await twins();
  tapped.fail(/graphql/, listedOnlyIn());
  const server = await serveInTest(env);
  for (const change of [guarded, easy]) {
    await server.deliver(repoUrl, ...pullEvent(change));
    await server.idle('judge');
  }
  expect((await gateStatuses(easy)).map(({ state }) => state)).toEqual(['pending', 'pending']);
  await guarded.close();
  await server.deliver(repoUrl, ...pullEvent(guarded));
  await untilStatus(easy, 'success');
});

test('the server puts right a late green that is true of only one of them', async () => {
  const { env, repoUrl, guarded, easy } = await twins();
  const server = await serveInTest(env);
  for (const change of [guarded, easy]) await server.deliver(repoUrl, ...pullEvent(change));
  await server.idle('judge');
  await easy.check('headlock', 'success', { by: 'reader' });
  const green = { context: 'headlock', state: 'success', description: 'Headlock: allow. Every rule passed.' };
  await server.deliver(repoUrl, 'status', { sha: easy.head, ...green });
  expect((await untilStatus(easy, 'pending')).description).toContain('0 of 1 approval');
});

test.each([
  ['main', 'scratch'],
  ['release/1', 'scratch'],
  ['release/1', 'main'],
])("a change at the commit of %s's merge group, into %s, does not turn the group green", async (queue, base) => {
  const { world, tapped, env } = await setUp(policy('enforce', '{ id: ci, checks: {} }'));
  for (const branch of ['scratch', 'release/1']) await world.commit({ 'r.txt': 'r\n' }, { branch });
  world.ruleset({ mergeQueue: true, branches: [queue] });
  const queued = await world.open({ 'q.txt': 'q\n' }, { base: queue });
  await queued.check('test', 'success');
  queued.enqueue();
  const [group] = world.queue.form(queue);
  const decoy = await world.open({ 'x.txt': 'x\n' }, { base });
  decoy.pushCommit(group.head);
  await decoy.check('test', 'success');
  for (const { url } of [decoy, queued])
    expect((await check(tapped.url(url), { env, publish: true })).verdict).toBe('allow');
  expect(await gateStatuses(decoy)).toMatchObject([{ description: expect.stringMatching(/hold.*merge group/) }]);
  expect(await gateStatuses(queued)).toMatchObject([{ state: 'success' }]);
});

test('a merge group is found behind a hundred others', async () => {
  const { world, open, tapped, env } = await setUp();
  const change = await open();
  for (let n = 100; n < 200; n++) await world.commit({ 'q.txt': `${n}\n` }, { branch: `gh-readonly-queue/a/pr-${n}` });
  change.pushCommit(await world.commit({ 'q.txt': 'last\n' }, { branch: 'gh-readonly-queue/z/pr-1' }));
  await change.check('test', 'success');
  expect((await check(tapped.url(change.url), { env, publish: true })).verdict).toBe('allow');
  expect(await gateStatuses(change)).toMatchObject([{ description: expect.stringMatching(/hold.*merge group/) }]);
});
