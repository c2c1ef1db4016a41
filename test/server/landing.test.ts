import { expect, test } from 'vitest';
import { policy, pullEvent, until } from './running.ts';
import { onGitHub, serveInTest } from './setting.ts';

const setUp = onGitHub();

test('the server updates one pull request at a time, and the next once that has merged', async () => {
  const { writerEnv, repoUrl, open, world } = await setUp(policy('enforce'));
  const [first, second] = [await open(), await open()];
  const [firstHead, secondHead] = [first.head, second.head];
  await world.commit({ 'moved.txt': 'moved\n' });
  const server = await serveInTest(writerEnv);
  await server.deliver(repoUrl, ...pullEvent(first));
  await until('the first update', async () => first.head !== firstHead);
  await server.deliver(repoUrl, ...pullEvent(second));
  await server.idle();
  expect([await first.state(), second.head]).toEqual(['open', secondHead]);

  await first.check('test', 'success');
  await server.deliver(repoUrl, ...pullEvent(first));
  await until('the second update', async () => second.head !== secondHead);
  expect([await first.state(), await second.state()]).toEqual(['merged', 'open']);
});
