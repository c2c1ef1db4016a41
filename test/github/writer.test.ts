import { afterAll, beforeAll, expect, test } from 'vitest';
import { describeWriterContract } from '../contract/writer.ts';
import { readyChange } from '../support/judging.ts';
import { gist, grantingWorld, writerIn } from '../support/merging.ts';
import { READ } from '../worlds/github/accounts.ts';
import { startGitHub } from '../worlds/github/index.ts';
import { tap } from '../worlds/tap.ts';

describeWriterContract('GitHub', startGitHub);

let forge;
beforeAll(async () => {
  forge = await startGitHub();
});
afterAll(() => forge.stop());

test('a merge takes three requests', async () => {
  const world = await grantingWorld(forge);
  const change = await readyChange(world);
  const wire = await tap(world);
  expect([gist(await writerIn(world, { wire }).merge(change)), wire.requests.length]).toEqual(['merged merged', 3]);
  await wire.stop();
});

test('a sweep of 200 open changes takes at most 25 reads', async () => {
  const world = await grantingWorld(forge);
  await world.protect('main', { requiredChecks: ['test'] });
  world.seed.changes(200, () => ({ approvers: [] }));
  const wire = await tap(world);
  const { changes } = await writerIn(world, { wire }).sweep();
  await wire.stop();
  expect(changes.map(gist)).toEqual(Array(200).fill('none approval-missing'));
  expect(wire.requests.length).toBeLessThanOrEqual(25);
});

test('an App mints one token, for the one repository and the two permissions, and only once there is something to write', async () => {
  const [world, app] = [await grantingWorld(forge), forge.app()];
  const writer = writerIn(world, { env: app.env });
  await writer.merge(await world.open({ 'red.txt': 'red\n' }));
  expect(app.installation.minted).toEqual([]);
  const changes = world.seed.changes(2);
  await writer.sweep();
  expect(changes.map(({ pull }) => pull.merged.by)).toEqual([app.bot, app.bot]);
  expect(app.installation.minted.map(({ request }) => request)).toEqual([
    { repositories: [world.repo.name], permissions: { contents: 'write', pull_requests: 'write' } },
  ]);
});

test.each([
  ['is not installed on', { worlds: [] }],
  ['lacks permissions', { permissions: READ }],
])('an App that %s says so', async (reason, options) => {
  const world = await grantingWorld(forge);
  await expect(writerIn(world, { env: forge.app(options).env }).merge(await readyChange(world))).rejects.toThrow(
    reason,
  );
});

test("the writer's token goes to no other host than its own", async () => {
  const world = await grantingWorld(forge);
  const writer = writerIn(world, { env: { HEADLOCK_WRITER_HOST: 'git.example.invalid' } });
  await expect(writer.merge(await readyChange(world))).rejects.toThrow('is not sent');
});

test('a writer that could bypass the protection does not', async () => {
  const world = await grantingWorld(forge);
  await world.protect('main', { approvals: 2 });
  const change = await readyChange(world);
  const writer = writerIn(world, { env: { HEADLOCK_WRITER_TOKEN: world.token('owner') } });
  expect([gist(await writer.merge(change)), await change.state()]).toEqual(['none merge-blocked', 'open']);
});

test('a stack is never merged', async () => {
  const world = await grantingWorld(forge);
  const changes = world.seed.changes(2);
  world.stack(...changes);
  expect((await writerIn(world).sweep()).changes.map(gist)).toEqual(['none merge-stack', 'none merge-stack']);
});

test('writers with ledgers of their own still merge once', async () => {
  const world = await grantingWorld(forge);
  const change = await readyChange(world);
  const results = await Promise.all([1, 2, 3].map(() => writerIn(world).merge(change)));
  expect(results.filter(({ action }) => action === 'merged')).toHaveLength(1);
});
