// Every event here is a webhook that the real Gitea sends.
import { afterAll, beforeAll, expect, test } from 'vitest';
import { gateStatuses, newLedger, policy, SECRET, until, untilStatus } from '../server/running.ts';
import { serveInTest } from '../server/setting.ts';
import { headlock } from '../support/cli.ts';
import { startGitea } from '../worlds/gitea/index.ts';

const RULES = '{ id: ci, checks: { require: [test] } }, { id: seen, approvals: { count: 1 } }';
const EVENTS = ['push', 'pull_request', 'pull_request_review', 'issue_comment', 'status'];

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
