import { expect, test } from 'vitest';
import { describeFaultContract, verdictThrough } from '../contract/faults.ts';
import { APPROVED, CI, readyChange, worldWith } from '../support/judging.ts';
import { startGitHub } from '../worlds/github/index.ts';
import { failField, fieldPaths } from '../worlds/tap.ts';

describeFaultContract('GitHub', startGitHub);

/** The field that a place lies in, one level deeper where the verdict needs that field's other parts. */
function nameOf(place) {
  const [, , top, field, inner] = place;
  if (top === 'refs' || top === 'pullRequests') return top;
  if (field === 'lastCommit') return `head.${place[7] ?? 'oid'}`;
  return ['baseRef', 'target'].includes(field) ? `${field}.${inner}` : field;
}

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
    const spoiled = await verdictThrough(world, change, (wire) => wire.fail(/graphql/, failField(place)));
    if (spoiled.verdict === 'allow') harmless.add(nameOf(place));
  }
  await forge.stop();
  expect([verdict, places.length > 50]).toEqual(['allow', true]);
  expect([...harmless].toSorted()).toEqual([
    'baseRef.target',
    'comments',
    'head.associatedPullRequests',
    // The head is then read by its id.
    'head.oid',
    'headRepository',
    'labels',
    'ofBranch',
    'pullRequests',
    'refs',
    'reviewThreads',
    // Near misses matter only where there is no policy.
    'target.tree',
  ]);
});
