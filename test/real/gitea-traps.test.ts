// What only Gitea gets wrong, or does in its own way.
import { afterAll, beforeAll, expect, test } from 'vitest';
import { check } from '../../src/index.ts';
import { APPROVED, CI, expectDecision, expectVerdict, messagesOf, readyChange, worldWith } from '../support/judging.ts';
import { startGitea } from '../worlds/gitea/index.ts';
import { editJson, tap } from '../worlds/tap.ts';

let forge;
let world;
beforeAll(async () => {
  forge = await startGitea();
  world = await worldWith(forge, [CI, APPROVED], { files: { 'a.txt': 'a\n', 'z.txt': 'z\n' } });
});
afterAll(() => forge?.stop());

const postStatus = (change, by, context, state) =>
  world.api(by, 'POST', `/statuses/${change.head}`, { context, state });

test('a usual change takes two round trips', async () => {
  const change = await readyChange(world);
  const wire = await tap(world, { latency: 1500 });
  expectDecision(await check(wire.url(change.url), { env: wire.env }), 'allow');
  await wire.stop();
  expect(wire.roundTrips).toBe(2);
});

test("a writer's success does not overwrite CI's failure", async () => {
  const change = await readyChange(world);
  await change.check('test', 'failure');
  await change.check('test', 'success', { by: 'coder' });
  await expectVerdict(world, change, 'hold', 'check-failed');
});

test('a warning proves nothing, and an invented state is red', async () => {
  const change = await readyChange(world);
  await postStatus(change, 'ci', 'test', 'warning');
  await postStatus(change, 'ci', 'odd', 'constructor');
  await expectVerdict(world, change, 'hold', 'check-failed', 'check-skipped');
});

test('a new approval of an old commit, of a short id, or a mere draft, does not count', async () => {
  const change = await world.open({ 'b.txt': '1\n' });
  const old = change.head;
  await change.push({ 'b.txt': '2\n' });
  await change.check('test', 'success');
  await change.review('alice', 'approve', { commit: old });
  await change.review('bob', 'approve', { commit: change.head.slice(0, 10) });
  await world.api('owner', 'POST', `/pulls/${change.number}/reviews`, { event: 'APPROVE', body: 'A draft.' });
  await expectVerdict(world, change, 'wait', 'approval-stale');
});

test('a co-author does not approve', async () => {
  const change = await readyChange(
    world,
    { 'c.txt': 'c\n' },
    { message: 'Add c\n\nCo-authored-by: A <alice@noreply.127.0.0.1>' },
  );
  expect(messagesOf(await expectVerdict(world, change, 'wait', 'approval-missing'))).toContain('wrote commit');
  const byOwnAddress = await readyChange(
    world,
    { 'c.txt': 'c\n' },
    { message: 'Add c\n\nCo-authored-by: A <alice@example.invalid>' },
  );
  await expectVerdict(world, byOwnAddress, 'wait', 'approval-missing');
});

test('a request for changes stands after the review is requested again', async () => {
  const change = await readyChange(world);
  await change.review('bob', 'request-changes', { body: 'No.' });
  await world.api('coder', 'POST', `/pulls/${change.number}/requested_reviewers`, { reviewers: ['bob'] });
  await expectVerdict(world, change, 'hold', 'changes-requested');
});

test('a type change, which pushes a file off the list, is unknown', async () => {
  const change = await readyChange(world, { 'a.txt': { content: 'z.txt', mode: '120000' }, 'z.txt': 'changed\n' });
  expect(messagesOf(await expectVerdict(world, change, 'hold', 'evidence-unobserved'))).toContain('changed its type');
});

test("an old head's files are not taken for the new head's", async () => {
  const change = await readyChange(world);
  const wire = await tap(world);
  wire.fail(
    /\/files\?/,
    editJson(([row]) => (row.contents_url = row.contents_url.replace(change.head, '1'.repeat(40)))),
  );
  expectDecision(await check(wire.url(change.url), { env: wire.env }), 'hold', 'evidence-unobserved');
  await wire.stop();
});

test("a removed writer's approval no longer counts, and the forge's required globs do", async () => {
  const own = await worldWith(forge, [CI, APPROVED]);
  const change = await readyChange(own);
  await own.protect('main', { requiredChecks: ['build/*', 'headlock'] });
  await own.api('owner', 'PUT', '/collaborators/alice', { permission: 'read' });
  await expectVerdict(own, change, 'wait', 'approval-missing', 'check-missing');
  await change.check('build/linux/x64', 'success');
  await change.review('bob', 'approve');
  await expectVerdict(own, change, 'allow');
});
