// Every event here is a webhook that the real Gitea sends.
import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { gateStatuses, newLedger, policy, SECRET, until, untilStatus } from '../server/running.ts';
import { serveInTest } from '../server/setting.ts';
import { headlock } from '../support/cli.ts';
import { startGitea } from '../worlds/gitea/index.ts';

const RULES = '{ id: ci, checks: { require: [test] } }, { id: seen, approvals: { count: 1 } }';
const EVENTS = ['push', 'pull_request', 'pull_request_review', 'issue_comment', 'status'];
const APPROVAL = '{ id: seen, approvals: { count: 1 } }';

let gitea;
beforeAll(async () => void (gitea = await startGitea()));
afterAll(() => gitea.stop());

async function setUp() {
  const world = await gitea.world();
  await world.commit({ '.headlock.yml': policy('enforce', RULES) });
  await world.protect('main', { requiredChecks: ['headlock'] });
  const ledger = { HEADLOCK_LEDGER: newLedger() };
  const gate = await serveInTest({ ...world.env, ...ledger }, ['--role', 'gate']);
  const config = { url: `${gate.url}/webhooks/gitea`, content_type: 'json', secret: SECRET };
  await world.api('owner', 'POST', '/hooks', { type: 'gitea', active: true, events: EVENTS, config });
  const startWriter = () => serveInTest({ ...world.writerEnv, ...ledger }, ['--role', 'writer']);
  return { world, gate, ledger, startWriter };
}

test('a pull request goes from opened to merged with no command typed', async () => {
  const { world, gate, ledger, startWriter } = await setUp();
  await startWriter();
  const change = await world.open({ 'a.ts': 'export {};\n' });
  await untilStatus(change, 'pending');
  await change.review('alice', 'approve');
  await change.check('test', 'success');
  await until('the merge', async () => (await change.state()) === 'merged');
  await gate.idle();
  expect(await gate.metric('headlock_open_changes')).toBe(0);
  const taken = ['stored', 'ignored'].map((answer) => gate.metric('headlock_deliveries_total', answer));
  expect((await taken[0]) + (await taken[1])).toBeGreaterThan(3);
  expect(gate.log.filter(({ level }) => level !== 'info')).toEqual([]);
  expect((await headlock(['ledger', 'export'], { env: ledger })).stdout).toContain('receipt');
});

test('a push after the green status stops the merge', async () => {
  const { world, gate, startWriter } = await setUp();
  const change = await world.open({ 'a.ts': 'export {};\n' });
  await change.check('test', 'success');
  await change.review('alice', 'approve');
  await untilStatus(change, 'success');
  await until('work for the writer', () => gate.metric('headlock_backlog', 'merge'));
  const before = await world.tip('main');

  await change.push({ 'a.ts': 'export const late = true;\n' });
  await change.check('test', 'success');
  const writer = await startWriter();
  await until('the writer to look', async () => writer.log.some(({ action }) => action === 'none'));
  await untilStatus(change, 'pending');
  await gate.idle();
  expect([await change.state(), await world.tip('main')]).toEqual(['open', before]);
  expect((await gateStatuses(change)).map(({ state }) => state)).not.toContain('success');
});

/** A server with a green pull request. The hook is ticked in Gitea's own form, as the docs say. */
async function withGreen(args = []) {
  const world = await gitea.world();
  await world.commit({ '.headlock.yml': policy('shadow', APPROVAL) });
  const server = await serveInTest({ ...world.env, HEADLOCK_LEDGER: newLedger() }, args);
  expect(readFileSync('docs/serve.md', 'utf8')).toMatch(/\| Gitea \|.*"All Events"/);
  const form = { payload_url: `${server.url}/webhooks/gitea`, http_method: 'POST', content_type: '1', secret: SECRET };
  // Gitea answers a form that it accepts with a redirect.
  const added = world.postForm('owner', '/settings/hooks/gitea/new', {
    ...form,
    events: 'send_everything',
    active: 'on',
  });
  await expect(added).rejects.toThrow(': 303');
  const change = await world.open({ 'a.ts': '' });
  await change.review('alice', 'approve');
  await untilStatus(change, 'success');
  const repo = new URL(world.repoUrl).pathname;
  const lastStatus = async (path = repo) =>
    (await gitea.api('owner', 'GET', `/repos${path}/commits/${change.head}/status`)).statuses?.[0];
  const untilListed = (count) =>
    until('the list', async () => (await server.metric('headlock_open_changes')) === count);
  return { world, server, change, repo, lastStatus, untilListed };
}

test('with the documented events a push is read at once, and a deleted pull request leaves the list', async () => {
  const { world, server, change, untilListed } = await withGreen();
  await change.push({ 'b.ts': '' });
  await untilStatus(change, 'pending');
  await world.api('owner', 'DELETE', `/issues/${change.number}`);
  await untilListed(0);
  expect(await server.metric('headlock_task_seconds_count', 'kind="sweep"')).toBeLessThan(3);
});

test('after a rename and a transfer, a dismissed approval withdraws the green status', async () => {
  const { world, server, change, repo, lastStatus, untilListed } = await withGreen(['--sweep', '1s']);
  const [review] = await world.api('owner', 'GET', `/pulls/${change.number}/reviews`);
  await world.api('owner', 'PATCH', '', { name: 'renamed' });
  await gitea.api('owner', 'POST', '/orgs', { username: 'elsewhere' });
  await gitea.api('owner', 'POST', `/repos/${repo.split('/')[1]}/renamed/transfer`, { new_owner: 'elsewhere' });
  const moved = '/elsewhere/renamed';
  await gitea.api('owner', 'PUT', `/repos${moved}/collaborators/reader`, { permission: 'write' });
  await gitea.api('owner', 'POST', `/repos${moved}/pulls/${change.number}/reviews/${review.id}/dismissals`, {
    message: '',
  });
  await until('a pending status', async () => {
    const { status, target_url, description } = await lastStatus(moved);
    return (
      status === 'pending' && /approval/.test(description) && target_url === `${server.url}/changes/gitea${moved}/1`
    );
  });
  expect(await server.metric('headlock_open_changes')).toBe(1);
  await gitea.api('owner', 'DELETE', `/repos${moved}`);
  await untilListed(0);
});

test('changes requested while the reader had no access turn the status red, and a new default branch is followed', async () => {
  const { world, server, change } = await withGreen(['--sweep', '1s']);
  await world.api('owner', 'DELETE', '/collaborators/reader');
  await change.review('bob', 'request-changes');
  await until('a failed withdrawal', () => server.metric('headlock_withdrawals_total', 'failed'));
  await world.api('owner', 'PUT', '/collaborators/reader', { permission: 'write' });
  await untilStatus(change, 'failure');

  await change.review('bob', 'approve');
  await untilStatus(change, 'success');
  await world.commit({ '.headlock.yml': policy('shadow', RULES) }, { branch: 'next' });
  await world.api('owner', 'PATCH', '', { default_branch: 'next' });
  await until('the green to go', async () => (await gateStatuses(change)).at(-1).state !== 'success');
  expect((await gateStatuses(change)).at(-1).description).toContain('test');
});
