import { expect, onTestFinished, test } from 'vitest';
import { startGitHub } from '../worlds/github/index.ts';
import { measureQuietHour } from './quiet-hour.ts';
import { policy, untilStatus } from './running.ts';
import { onGitHub, serveInTest } from './setting.ts';

const setUp = onGitHub();

test('a quiet hour costs each repository of four pull requests at most two points', async () => {
  const forge = await startGitHub();
  onTestFinished(() => forge.stop());
  const hour = await measureQuietHour(forge, { repos: 20, pullsEach: 4, sweepSeconds: 1 });
  expect(hour).toMatchObject({ green: 80, writes: 0 });
  // A slow machine stretches the hour, and so has more full reads in it.
  expect(hour.points / Math.max(hour.periodsPerSweep, 1)).toBeLessThanOrEqual(40);
}, 120_000);

test('a reviewer who loses access, which no summary shows, loses the green status', async () => {
  const { env, repoUrl, world, open } = await setUp(policy('shadow', '{ id: seen, approvals: { count: 1 } }'));
  const change = await open();
  await change.review('alice', 'approve');
  await serveInTest(env, [repoUrl, '--sweep', '1s']);
  await untilStatus(change, 'success');
  for (const account of world.repo.roles.keys()) if (account.login === 'alice') world.repo.roles.set(account, 'READ');
  expect((await untilStatus(change, 'pending')).description).toContain('approval');
});
