import { expect, onTestFinished, test } from 'vitest';
import { startLedgerBranch, withGit } from '../support/ledger-branch.ts';
import { grantingWorld, KEYS } from '../support/merging.ts';
import { startGitHub } from '../worlds/github/index.ts';
import { DOCUMENTED_LIMITS } from '../worlds/github/rate-limits.ts';
import { afterRun, inputsOf, onPull, runAction, SCHEDULE } from './runner.ts';

test("60 pushes and 4 sweeps of 50 pull requests take at most half of GITHUB_TOKEN's hour", async () => {
  const forge = await withGit(await startGitHub());
  onTestFinished(forge.stop);
  const world = await grantingWorld(forge);
  startLedgerBranch(forge, world);
  const changes = [];
  while (changes.length < 50) changes.push(await world.open({ [`${changes.length}.ts`]: '1\n' }));
  const secrets = { 'writer-token': world.writerEnv.HEADLOCK_WRITER_TOKEN, 'signing-key': KEYS.privatePem };
  const writer = { ...inputsOf('headlock-writer.yml'), ...secrets };
  const hour = { points: 0, restRequests: 0 };
  // The stand-in counts the writer's own requests too, so this is an upper bound.
  async function spend(times, event, inputs) {
    const before = { ...forge.site.usage };
    const { verdict, log } = await runAction({
      repoUrl: world.repoUrl,
      token: world.env.GH_ENTERPRISE_TOKEN,
      event,
      inputs,
    });
    expect(verdict, log).not.toBe('error');
    for (const name of Object.keys(hour)) hour[name] += times * (forge.site.usage[name] - before[name]);
  }
  const push = onPull('pull_request', changes[0]);
  await spend(60, push, inputsOf('headlock-check.yml'));
  await spend(60, { ...push, name: 'pull_request_target' }, writer);
  await changes[0].check('test', 'success');
  await spend(60, afterRun(changes[0]), writer);
  await spend(4, SCHEDULE, writer);
  expect(Math.max(hour.points, hour.restRequests), JSON.stringify(hour)).toBeLessThanOrEqual(
    DOCUMENTED_LIMITS.hourlyInActions / 2,
  );
});
