import { afterAll, beforeAll, expect, test } from 'vitest';
import { queueContract } from '../server/queue-contract.ts';
import { checkEvent, policy, pullEvent, until, untilStatus } from '../server/running.ts';
import { holdAnswer, onGitHub, serveInTest } from '../server/setting.ts';
import { headlock } from '../support/cli.ts';
import { startPostgres } from '../support/postgres.ts';

let postgres;
beforeAll(async () => void (postgres = await startPostgres()));
afterAll(() => postgres.stop());
const setUp = onGitHub();

queueContract(() => postgres.createDatabase());

test('replicas share the work, one to a change, and outlive a restart of PostgreSQL', async () => {
  const { writerEnv, repoUrl, open, tapped } = await setUp(policy('enforce'));
  const env = { ...writerEnv, HEADLOCK_LEDGER: await postgres.createDatabase() };
  const [one, other] = await Promise.all([serveInTest(env), serveInTest(env)]);
  const change = await open('running');
  const first = holdAnswer(tapped);
  await one.deliver(repoUrl, ...pullEvent(change), { id: 'same' });
  await first.reached;
  await change.check('test', 'failure');
  expect((await other.deliver(repoUrl, ...pullEvent(change), { id: 'same' })).status).toBe(200);
  await Promise.all([one, other, one, other].map((server) => server.deliver(repoUrl, ...pullEvent(change))));
  expect(tapped.requests).toHaveLength(1);
  first.release();
  await untilStatus(change, 'failure');
  await one.idle();
  expect(tapped.requests).toHaveLength(4);

  await change.check('test', 'success');
  await postgres.restart(async () => {
    expect((await one.deliver(repoUrl, ...checkEvent(change))).status).toBe(503);
    expect([(await one.get('/readyz')).status, (await one.get('/healthz')).status]).toEqual([503, 200]);
  });
  await until('an answer', async () => (await other.deliver(repoUrl, ...checkEvent(change))).status === 202);
  await until('the merge', async () => (await change.state()) === 'merged');
  await one.idle();
  for (const server of [one, other]) expect(await server.stop()).toEqual({ exitCode: 0, stderr: '' });
  expect(JSON.stringify([one.log, other.log])).not.toContain(postgres.password);
  expect((await headlock(['ledger', 'verify'], { env })).exitCode).toBe(0);
});
