import PgBoss from 'pg-boss';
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

test('replicas share the work, one to a pull request, and outlive a restart of PostgreSQL', async () => {
  const { writerEnv, repoUrl, open, tapped } = await setUp(policy('enforce'));
  const env = { ...writerEnv, HEADLOCK_LEDGER: await postgres.createDatabase() };
  const [one, other] = await Promise.all([serveInTest(env), serveInTest(env)]);
  const change = await open('running');
  const reads = () => tapped.requests.filter(({ path }) => path.endsWith('/graphql'));
  const first = holdAnswer(tapped);
  await one.deliver(repoUrl, ...pullEvent(change), { id: 'same' });
  await first.reached;
  await change.check('test', 'failure');
  expect((await other.deliver(repoUrl, ...pullEvent(change), { id: 'same' })).status).toBe(200);
  await Promise.all([one, other, one, other].map((server) => server.deliver(repoUrl, ...pullEvent(change))));
  expect(reads()).toHaveLength(1);
  first.release();
  await untilStatus(change, 'failure');
  await one.idle();
  expect(reads()).toHaveLength(2);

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

test('while PostgreSQL is away, a green status still turns red', async () => {
  const { env: forge, repoUrl, open } = await setUp();
  const [reviewed, checked] = [await open(), await open()];
  const server = await serveInTest({ ...forge, HEADLOCK_LEDGER: await postgres.createDatabase() }, [repoUrl]);
  for (const change of [reviewed, checked]) await untilStatus(change, 'success');
  await postgres.restart(async () => {
    await reviewed.review('alice', 'request-changes');
    expect((await server.deliver(repoUrl, ...pullEvent(reviewed))).status).toBe(503);
    await untilStatus(reviewed, 'failure');
    await checked.check('test', 'failure');
    await server.deliver(repoUrl, ...checkEvent(checked));
    await untilStatus(checked, 'failure');
  });
  await until('the list', async () => (await server.metric('headlock_open_changes', 'hold')) === 2);
});

test("a task in release 0.1's queue is run", async () => {
  const { env, repoUrl, open, world } = await setUp();
  const change = await open();
  const connectionString = await postgres.createDatabase();
  const boss = new PgBoss({ connectionString, schema: 'headlock_work', schedule: false });
  await boss.start();
  await boss.createQueue('sweep', { name: 'sweep', policy: 'stately' });
  const site = { forge: 'github', baseUrl: new URL(repoUrl).origin, repo: `acme/${world.repo.name}` };
  await boss.send('sweep', { task: { kind: 'sweep', site }, tries: 0 }, { singletonKey: 'sweep', startAfter: 600 });
  await boss.stop({ graceful: false });
  await serveInTest({ ...env, HEADLOCK_LEDGER: connectionString });
  expect((await untilStatus(change, 'success')).description).toContain('allow');
});
