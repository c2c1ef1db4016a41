// The writer's rarer stops: each says what happened, and its next step leads on.
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { readyChange } from '../support/judging.ts';
import { GRANT, gist, grantingWorld, isMerge, MERGED_STORY, writerIn } from '../support/merging.ts';
import { startGitHub } from '../worlds/github/index.ts';
import { respond, tap } from '../worlds/tap.ts';

let forge;
beforeAll(async () => {
  forge = await startGitHub();
});
afterAll(() => forge.stop());

async function scene(policy?) {
  const world = await grantingWorld(forge, policy);
  const [change, wire] = [await readyChange(world), await tap(world)];
  onTestFinished(() => wire.stop());
  return { world, change, wire, writer: writerIn(world, { wire }) };
}

/** Moves this machine's clock, and with it the stand-in's. */
function goTo(instant) {
  vi.useFakeTimers({ toFake: ['Date'], now: new Date(instant), shouldAdvanceTime: true });
  onTestFinished(() => void vi.useRealTimers());
}

const BAD_GATEWAY = respond(502, { message: 'Bad Gateway' });
const isLastLook = ({ body }) => body.includes('mergeStateStatus');

test('change-moved: trying again merges, once the base rests', async () => {
  const { world, change, wire, writer } = await scene();
  wire.before(isLastLook, ({ number }) => world.commit({ 'other.txt': `${number}\n` }), { times: Infinity });
  expect(gist(await writer.merge(change))).toBe('none change-moved');
  wire.clear();
  expect(gist(await writer.merge(change))).toBe('merged merged');
});

test('merge-unclear: running it again, at the time given, finds that nothing landed and merges', async () => {
  const { change, wire, writer } = await scene();
  wire.fail(isMerge, BAD_GATEWAY, { times: 1 });
  const { outcome } = await writer.merge(change);
  expect(outcome.code).toBe('merge-unclear');
  goTo(outcome.retryAt);
  expect(gist(await writer.merge(change))).toBe('merged merged');
  expect(await writer.story()).toEqual(['intent', 'outcome not-merged', ...MERGED_STORY]);
  expect((await writer.entries())[1].body.code).toBe('merge-not-landed');
});

test('grant-cap: trying again at the time given merges', async () => {
  const { world, change, writer } = await scene({ grants: [{ ...GRANT, 'max-per-hour': 1 }] });
  const second = await readyChange(world, { 'b.txt': 'b\n' });
  await writer.merge(change);
  const { outcome } = await writer.merge(second);
  expect(outcome.code).toBe('grant-cap');
  goTo(outcome.retryAt);
  expect(gist(await writer.merge(second))).toBe('merged merged');
});

test('merged-by-other: it names who merged, and signs nothing', async () => {
  const { world, change, wire, writer } = await scene();
  wire.before(isMerge, () => change.merge({ by: 'alice' }));
  wire.fail(isMerge, BAD_GATEWAY);
  const { outcome } = await writer.merge(change);
  expect(outcome).toMatchObject({ code: 'merged-by-other', message: expect.stringContaining(world.login('alice')) });
  expect(await writer.story()).toEqual(['intent', 'outcome merged-by-other']);
});

test('merged-elsewhere: it names the branch to look at', async () => {
  const { world, change, wire, writer } = await scene();
  await world.commit({ 'r.txt': 'r\n' }, { branch: 'release' });
  wire.before(isMerge, () => change.retarget('release'));
  wire.fail(isMerge, '502');
  const { outcome } = await writer.merge(change);
  expect(outcome).toMatchObject({ code: 'merged-elsewhere', next: 'Review or revert the merge on release.' });
});

test('merge-blocked: updating a branch that is behind lets it merge', async () => {
  const { world, change, writer } = await scene();
  await world.protect('main', { requiredChecks: ['test'], strict: true });
  await world.commit({ 'other.txt': 'other\n' });
  expect((await writer.merge(change)).outcome).toMatchObject({
    code: 'merge-blocked',
    next: expect.stringContaining('Update the branch'),
  });
  await change.updateBranch('merge');
  await change.check('test', 'success');
  await change.review('alice', 'approve');
  expect(gist(await writer.merge(change))).toBe('merged merged');
});

test('a conflict that only the last look sees is reported as a conflict, and not as protection', async () => {
  const { change, wire, writer } = await scene();
  wire.before(isLastLook, () => (change.pull.mergeable = 'CONFLICTING'));
  expect(gist(await writer.merge(change))).toBe('none merge-conflict');
});
