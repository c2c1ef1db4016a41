import { afterAll, beforeAll, expect, test } from 'vitest';
import { APPROVED, CI, readyChange, worldWith } from '../support/judging.ts';
import { startGitLab } from '../worlds/gitlab/index.ts';
import { editJson, tap } from '../worlds/tap.ts';
import { auditOf, gistOf, gistsOf, newFile } from './support.ts';

let forge;
beforeAll(async () => {
  forge = await startGitLab();
});
afterAll(() => forge.stop());

test('a fast-forward is judged by its head, unless GitLab rebased it on the way', async () => {
  const world = await worldWith(forge, [CI, APPROVED]);
  const behind = await readyChange(world, newFile(), { title: 'behind' });
  const onTop = await world.open(newFile(), { title: 'on top' });
  await onTop.push(newFile());
  await onTop.check('test', 'success');
  await onTop.review('alice', 'approve');
  await onTop.merge({ method: 'rebase' });
  const report = await auditOf(world);
  expect([gistsOf(report), report.directPushes.length]).toEqual([{ 'on top': 'clean' }, 1]);
  await behind.merge({ method: 'rebase' });
  expect(gistsOf(await auditOf(world)).behind).toBe('unknown head-unknown');
});

test("an external status check's answer has no time, so it proves nothing", async () => {
  const world = await worldWith(forge, [CI, APPROVED]);
  await world.protect('main', { requiredChecks: ['licences'] });
  const change = await readyChange(world);
  await change.merge();
  await change.check('licences', 'success');
  expect((await auditOf(world)).merges.map(gistOf)).toEqual(['unknown no-history']);
});

test('a merge whose answers never settle is unknown, and is no rate limit', async () => {
  const world = await worldWith(forge, [CI, APPROVED]);
  for (const title of ['odd', 'usual']) await (await readyChange(world, newFile(), { title })).merge();
  const wire = await tap(world);
  wire.fail(
    /merge_requests\/1\/approvals/,
    editJson((json) => (json.approved_by = [])),
  );
  const report = await auditOf({ repoUrl: wire.url(world.repoUrl), env: wire.env }).finally(() => wire.stop());
  expect([gistsOf(report), report.problems]).toEqual([{ odd: 'unknown unread', usual: 'clean' }, []]);
});

test.each([
  ['a binary file', '\0one', '\0two', 'unknown landed-differs'],
  ['a file whose diff is too large', 'one\n'.repeat(100), 'two\n'.repeat(100), 'unknown unread'],
])('%s is compared by its content', async (_kind, judged, other, finding) => {
  const world = await worldWith(forge, [CI, APPROVED]);
  world.configure({ maxPatchBytes: 200 });
  await (await readyChange(world, { asset: judged })).merge();
  expect((await auditOf(world)).merges.map(gistOf)).toEqual(['clean']);
  await world.commit({ asset: other }, { branch: 'by-hand' });
  const { branches } = world.project;
  branches.get('main').tree = branches.get('by-hand').tree;
  expect((await auditOf(world)).merges.map(gistOf)).toEqual([finding]);
});

test('an approval by someone who became a member only after the merge is not clean', async () => {
  const world = await worldWith(forge, [CI, APPROVED]);
  world.join('early', 'developer');
  for (const title of ['early', 'late']) {
    const change = await world.open(newFile(), { title });
    await change.check('test', 'success');
    await change.review(title, 'approve');
    await change.merge();
  }
  world.join('late', 'developer');
  expect(gistsOf(await auditOf(world))).toEqual({ early: 'clean', late: expect.stringMatching(/^unknown/) });
});
