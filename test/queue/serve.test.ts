import { expect, test } from 'vitest';
import { checkEvent, policy, pullEvent, until } from '../server/running.ts';
import { onGitHub, serveInTest } from '../server/setting.ts';
import { scriptedCi } from './ci.ts';

const setUp = onGitHub();

test("the server starts a run on a pull request's event, and lands it on the run's", async () => {
  const { world, writerEnv, repoUrl, open } = await setUp(`${policy('enforce')}landing: queue\n`);
  const server = await serveInTest(writerEnv);
  const change = await open();
  await server.deliver(repoUrl, ...pullEvent(change));
  const runs = () => [...world.repo.branches].filter(([name]) => name.startsWith('headlock/queue/'));
  await until('a run', async () => runs().length > 0);
  await until('the queue to rest', async () => server.log.some(({ code }) => code === 'queue-testing'));
  expect(await change.state()).toBe('open');

  await (await scriptedCi(world)).round();
  await server.deliver(repoUrl, ...checkEvent({ head: runs()[0][1].oid }));
  await until('the merge', async () => (await change.state()) === 'merged' && runs().length === 0);
});
