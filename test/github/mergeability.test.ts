// GitHub computes mergeability only once somebody asks.
import { expect, test } from 'vitest';
import { headlock } from '../support/cli.ts';
import { CI, expectDecision, readyChange, worldWith } from '../support/judging.ts';
import { editJson, rateLimit } from '../worlds/tap.ts';
import { judged, useGitHub, watching } from './reading.ts';

const forge = useGitHub();

async function afterBaseMoved(files = { 'other.txt': 'x\n' } as Record<string, string>) {
  const world = await worldWith(forge(), [CI]);
  const change = await readyChange(world, { 'a.txt': 'a\n' });
  await world.commit(files);
  return { world, change };
}

test('after the base moves, one small query gives the answer', async () => {
  const { world, change } = await afterBaseMoved();
  const { decision, requests } = await judged(world, change);
  expectDecision(decision, 'allow');
  expect(requests.map(({ body }) => body.length < 300)).toEqual([false, true]);
});

test('a conflict that the second read finds holds', async () => {
  const { world, change } = await afterBaseMoved({ 'a.txt': 'b\n' });
  expect((await judged(world, change)).evidence.mergeability.value).toBe('conflict');
});

test('it waits where GitHub does not finish, and does not ask for a closed pull request', async () => {
  const { world, change } = await afterBaseMoved();
  change.pull.mergeable = 'UNKNOWN';
  expectDecision((await judged(world, change)).decision, 'wait', 'mergeability-pending');
  await change.close();
  expect((await judged(world, change)).requests).toHaveLength(1);
});

test.each([
  ['is of another head', editJson(({ data }) => (data.s0.p1.headRefOid = 'f'.repeat(40)))],
  ['is of another base', editJson(({ data }) => (data.s0.p1.baseRefName = 'release'))],
  ['is refused', rateLimit({ seconds: 600 })],
])('a second answer that %s leaves it pending', async (_name, fault) => {
  const { world, change } = await afterBaseMoved();
  expectDecision((await judged(world, change, (wire) => wire.fail(2, fault))).decision, 'wait', 'mergeability-pending');
});

test("a sweep's list sets GitHub to work, so it need not ask again", async () => {
  const world = await worldWith(forge(), [CI]);
  const changes = world.seed.changes(5);
  await world.commit({ 'other.txt': 'x\n' });
  const { requests } = await watching(world, (wire) =>
    headlock(['sweep', wire.url(world.repoUrl), '--publish'], { env: wire.env }),
  );
  const states = await Promise.all(changes.map(async (change) => (await change.statuses()).map(({ state }) => state)));
  expect(states).toEqual(changes.map(() => ['success']));
  // The list, its summaries, and the five together.
  expect(requests.filter(({ isWrite }) => !isWrite)).toHaveLength(3);
});
