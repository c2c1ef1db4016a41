import { afterAll, beforeAll, expect, test } from 'vitest';
import { readyChange } from '../support/judging.ts';
import { gist, grantingWorld, isMerge, writerIn } from '../support/merging.ts';
import { startGitea } from '../worlds/gitea/index.ts';
import { crash, killAfter, killBefore, killDuring, ordealWorld, race } from '../writer/ordeals.ts';

let forge;
beforeAll(async () => {
  forge = await startGitea({ slowQueues: true });
});
afterAll(() => forge?.stop());

test.each(['merge', 'squash', 'rebase'])('a %s that races a push lands the judged head or nothing', async (method) => {
  const world = await ordealWorld(forge, method);
  for (const leadMs of [0, 400]) await expect(race(world, { leadMs })).resolves.toBeTypeOf('boolean');
});

test.each([
  ['between the intent and the write', killBefore(isMerge)],
  ['while the write is on its way', killDuring(isMerge)],
  ['between the write and the outcome', killAfter(isMerge)],
])('kill -9 %s leaves one merge and one receipt', async (_when, arrange) => {
  expect((await crash(await ordealWorld(forge, 'squash'), arrange)).wasKilled).toBe(true);
});

test('one sweep merges every ready change, though Gitea rechecks the rest after each merge', async () => {
  const world = await grantingWorld(forge);
  for (const name of ['a', 'b', 'c']) await readyChange(world, { [name]: `${name}\n` });
  expect((await writerIn(world).sweep()).changes.map(gist)).toEqual(Array(3).fill('merged merged'));
});
