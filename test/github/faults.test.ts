import { expect, test } from 'vitest';
import { describeFaultContract, verdictThrough } from '../contract/faults.ts';
import { APPROVED, CI, readyChange, worldWith } from '../support/judging.ts';
import { startGitHub } from '../worlds/github/index.ts';
import { failField, fieldPaths } from '../worlds/tap.ts';

describeFaultContract('GitHub', startGitHub);

test('an error at any place in the one answer leaves only what the policy does not need without effect', async () => {
  const forge = await startGitHub();
  const world = await worldWith(forge, [CI, APPROVED]);
  world.ruleset({ requiredChecks: ['test'] });
  const change = await readyChange(world);
  change.status('scan', 'success');
  const { verdict, requests } = await verdictThrough(world, change, () => {});
  const places = fieldPaths(JSON.parse(requests[0].response.body));
  const harmless = new Set();
  for (const place of places) {
    const spoiled = await verdictThrough(world, change, (wire) => wire.fail(1, failField(place)));
    if (spoiled.verdict === 'allow') harmless.add(place.slice(3, 4).join(''));
  }
  await forge.stop();
  expect([verdict, places.length > 50]).toEqual(['allow', true]);
  expect([...harmless].toSorted()).toEqual([
    'comments',
    'headRepository',
    'home',
    'labels',
    'lastCommit',
    'ofBranch',
    'reviewThreads',
  ]);
});
