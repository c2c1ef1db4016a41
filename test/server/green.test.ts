// A green status is withdrawn when it is in doubt and cannot be checked, and only then.
import { expect, test } from 'vitest';
import { trackRateLimits } from '../../src/server/work/rate-limits.ts';
import { rateLimit, respond } from '../worlds/tap.ts';
import { checkEvent, gateStatuses, pullEvent, until, untilStatus } from './running.ts';
import { onGitHub, serveInTest } from './setting.ts';

const setUp = onGitHub();
const statesOf = async (change) => (await gateStatuses(change)).map(({ state }) => state);
const failures = (server, kind) => server.metric('headlock_task_seconds_count', `kind="${kind}",result="failed"`);

/** A server with two green pull requests. */
async function withGreen(args = []) {
  const setting = await setUp();
  const [change, other] = [await setting.open(), await setting.open()];
  const server = await serveInTest(setting.env, [setting.repoUrl, ...args]);
  for (const each of [change, other]) await untilStatus(each, 'success');
  await server.idle();
  return { ...setting, server, change, other };
}

test.each([
  ['answers 502', '502'],
  ['hangs', 'hang'],
  ['is rate-limited', rateLimit({ seconds: 5, status: 200 })],
])('while GraphQL %s, an event withdraws its own green status, once', async (_name, fault) => {
  const { server, tapped, repoUrl, change, other } = await withGreen();
  let isDown = true;
  tapped.fail(({ path }) => isDown && path.endsWith('/graphql'), fault);
  await change.review('alice', 'request-changes');
  await server.deliver(repoUrl, ...pullEvent(change));
  await until('the withdrawal', () => server.metric('headlock_open_changes', 'wait'));
  isDown = false;
  await server.deliver(repoUrl, ...checkEvent(change));
  await untilStatus(change, 'failure');
  expect([await statesOf(change), await statesOf(other)]).toEqual([['success', 'pending', 'failure'], ['success']]);
});

test('a new pull request that cannot be read withdraws the green status of the head that it shares', async () => {
  const { server, tapped, repoUrl, change, open, world } = await withGreen();
  const second = await open();
  world.setBranch(second.branch, change.head, 'coder');
  tapped.fail(/graphql/, '500');
  await server.deliver(repoUrl, ...pullEvent({ number: second.number, head: change.head }));
  await until('the green to go', async () => (await statesOf(change)).at(-1) !== 'success');
  expect(await statesOf(change)).toEqual(['success', 'pending']);
});

test('a green status is withdrawn under the new name after a rename that no event told of', async () => {
  const { server, tapped, repoUrl, change, rename } = await withGreen();
  rename('acme/unannounced');
  tapped.fail(/graphql/, '502');
  await server.deliver(repoUrl, ...pullEvent(change));
  await untilStatus(change, 'pending');
  expect(await server.metric('headlock_withdrawals_total', 'failed')).toBe(0);
});

test('the status that a base requires for itself is set by a sweep, and withdrawn too', async () => {
  const { server, tapped, repoUrl, change, world } = await withGreen();
  const bound = async () => (await change.statuses()).findLast(({ context }) => context === 'headlock/main')?.state;
  await world.protect('main', { requiredChecks: ['headlock/main'] });
  await server.deliver(repoUrl, 'branch_protection_rule');
  await server.idle();
  await until('its status', async () => (await bound()) === 'success');
  tapped.fail(/graphql/, '502');
  await server.deliver(repoUrl, ...pullEvent(change));
  await untilStatus(change, 'pending');
  expect(await bound()).toBe('pending');
});

test('one failed sweep writes nothing, and the next withdraws every green status until it can be checked', async () => {
  const { server, tapped, repoUrl, change, other } = await withGreen(['--sweep', '4s']);
  tapped.clear();
  tapped.fail(/graphql/, '502');
  await until('a failed sweep', () => failures(server, 'sweep'));
  expect(tapped.requests.filter(({ isWrite }) => isWrite)).toEqual([]);
  expect(await server.metric('headlock_repository_failing', repoUrl)).toBe(1);
  for (const each of [change, other]) await untilStatus(each, 'pending');
  tapped.clear();
  for (const each of [change, other]) await untilStatus(each, 'success');
  expect(await statesOf(change)).toEqual(['success', 'pending', 'success']);
  await until('a good sweep', async () => (await server.metric('headlock_repository_failing')) === 0);
});

test('a push to the policy that cannot be followed by a sweep withdraws without waiting for the next period', async () => {
  const { server, tapped, repoUrl, change } = await withGreen();
  tapped.fail(/graphql/, '502');
  await server.deliver(repoUrl, 'push', { ref: 'refs/heads/main', commits: [{ modified: ['.headlock.yml'] }] });
  expect((await untilStatus(change, 'pending')).description).toContain('withdrawn');
});

test("failed sweeps leave most of an account's writes to events", () => {
  const limits = trackRateLimits(({ repo }) => repo);
  let written = 0;
  for (; written < 1000 && limits.hasBudget({ repo: 'one' }); written++) limits.spend({ repo: 'one' });
  expect([written, limits.hasBudget({ repo: 'other' })]).toEqual([60, true]);
});

test('lost access drops no work, however often it is tried', async () => {
  const { server, tapped, repoUrl, change, other } = await withGreen(['--sweep', '1s']);
  tapped.fail(() => true, respond(404, { message: 'Not Found' }));
  for (const each of [change, other]) await each.review('alice', 'request-changes');
  // Each event brings the next try forward, past the number at which a 404 ends a task.
  for (let tries = await failures(server, 'judge'); tries < 12; tries = await failures(server, 'judge'))
    await server.deliver(repoUrl, ...pullEvent(change));
  await until('a failed sweep', () => failures(server, 'sweep'));
  expect(await server.metric('headlock_open_changes')).toBe(0);
  expect(await (await server.get('/')).text()).toContain('cannot be read');
  expect(server.log.filter(({ dropped }) => dropped)).toEqual([]);
  tapped.clear();
  for (const each of [change, other]) await untilStatus(each, 'failure');
  await until('the list', async () => (await server.metric('headlock_open_changes', 'hold')) === 2);
});

test('a restart checks what happened while no server ran', async () => {
  const { server, env, change } = await withGreen();
  await server.stop();
  await change.review('alice', 'request-changes');
  await serveInTest(env);
  expect((await untilStatus(change, 'failure')).description).toContain('alice');
});
