import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { describeWriterContract } from '../contract/writer.ts';
import { readyChange } from '../support/judging.ts';
import { gist, grantingWorld, isMerge, writerIn } from '../support/merging.ts';
import { READ, WRITE } from '../worlds/github/accounts.ts';
import { startGitHub } from '../worlds/github/index.ts';
import { respond, tap } from '../worlds/tap.ts';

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

const WORKFLOW = { '.github/workflows/ci.yml': 'on: push\n' };

test('an App asks to write workflows only for a pull request that changes one', async () => {
  const [world, app] = [await grantingWorld(forge), forge.app({ permissions: { ...WRITE, workflows: 'write' } })];
  await readyChange(world);
  await readyChange(world, WORKFLOW);
  const { changes } = await writerIn(world, { env: app.env }).sweep();
  expect(changes.map(gist)).toEqual(['merged merged', 'merged merged']);
  expect(app.installation.minted.map(({ request }) => request.permissions.workflows)).toEqual([undefined, 'write']);
});

test('an App that may not write workflows is told which permission it lacks', async () => {
  const world = await grantingWorld(forge);
  const { outcome } = await writerIn(world, { env: forge.app().env }).merge(await readyChange(world, WORKFLOW));
  expect(outcome).toMatchObject({ code: 'merge-refused', next: expect.stringContaining('Workflows: write') });
});

test('an App whose signature is refused for its date is told that the clock is the cause', async () => {
  const world = await grantingWorld(forge);
  const change = await readyChange(world);
  forge.site.clockLeadMs = -180_000;
  onTestFinished(() => void (forge.site.clockLeadMs = 0));
  await expect(writerIn(world, { env: forge.app().env }).merge(change)).rejects.toThrow('clock is 3m ahead');
});

test('a base that requires the status asks for --publish, and with it merges once GitHub has counted the status', async () => {
  const world = await grantingWorld(forge);
  await world.protect('main', { requiredChecks: ['headlock'] });
  const [change, writer] = [await readyChange(world), writerIn(world)];
  const blocked = { code: 'merge-blocked', next: expect.stringContaining('add --publish') };
  expect((await writer.merge(change)).outcome).toMatchObject(blocked);
  expect(gist(await writer.merge(change, { publish: true }))).toBe('merged merged');
});

test('an approval that is withdrawn while GitHub counts the status stops the merge', async () => {
  const world = await grantingWorld(forge);
  await world.protect('main', { requiredChecks: ['headlock'] });
  const [change, wire] = [await readyChange(world), await tap(world)];
  onTestFinished(() => wire.stop());
  wire.after(
    ({ body }) => body.includes('mergeStateStatus'),
    () => change.dismiss('alice'),
  );
  const { action } = await writerIn(world, { wire }).merge(change, { publish: true });
  expect([action, await change.state()]).toEqual(['none', 'open']);
});

test('protection that wants more than the green status does not ask for --publish again', async () => {
  const world = await grantingWorld(forge);
  await world.protect('main', { approvals: 2 });
  const { outcome } = await writerIn(world).merge(await readyChange(world), { publish: true });
  expect(outcome).toMatchObject({ code: 'merge-blocked', next: expect.not.stringContaining('--publish') });
});

test.each([
  [405, 'Squash merges are not allowed on this repository.', 'none merge-refused', "grant's method"],
  [405, 'Merge commits are not allowed on this repository.', 'none merge-refused', "grant's method"],
  [403, 'Resource not accessible by integration', 'none merge-refused', 'let its account merge'],
  [405, 'Required status check "headlock" is expected.', 'none merge-refused', 'requires the status'],
  [405, 'Repository rule violations found: HTTP 409', 'none merge-refused', 'still asks for'],
  [405, 'Base branch was modified. Review and try the merge again.', 'none merge-busy', 'in a moment'],
  [409, 'Conflict', 'none merge-busy', 'in a moment'],
])('the refusal %i "%s" has its own next step', async (status, message, expected, next) => {
  const world = await grantingWorld(forge);
  const [change, wire] = [await readyChange(world), await tap(world)];
  onTestFinished(() => wire.stop());
  wire.fail(isMerge, respond(status, { message }));
  const result = await writerIn(world, { wire }).merge(change);
  expect([gist(result), result.outcome.next]).toEqual([expected, expect.stringContaining(next)]);
});

test('a refusal for the status that was just set is tried again', async () => {
  const world = await grantingWorld(forge);
  const [change, wire] = [await readyChange(world), await tap(world)];
  onTestFinished(() => wire.stop());
  wire.fail(isMerge, respond(405, { message: 'Required status check "headlock" is expected.' }), { times: 1 });
  expect(gist(await writerIn(world, { wire }).merge(change, { publish: true }))).toBe('merged merged');
});
