// What only Gitea gets wrong, or does in its own way.
import { text } from 'node:stream/consumers';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { connect } from '../../src/forges/index.ts';
import { parseRepoUrl } from '../../src/forges/urls.ts';
import { check } from '../../src/index.ts';
import {
  APPROVED,
  CI,
  codesOf,
  expectDecision,
  expectVerdict,
  messagesOf,
  policyText,
  readyChange,
  worldWith,
} from '../support/judging.ts';
import { startGitea } from '../worlds/gitea/index.ts';
import { secondAfter } from '../worlds/gitea/wait.ts';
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

test("a branch that is named like a commit's id lends that commit neither statuses nor files", async () => {
  const own = await worldWith(forge, [CI], { files: { 'scores.csv': 'real\n' } });
  const change = await own.open({ 'a.txt': 'a\n' });
  const tip = await own.tip('main');
  const lax = { '.headlock.yml': policyText([{ id: 'any', change: { 'max-files': 99 } }]), 'scores.csv': 'fake\n' };
  const other = await own.clone.commit(tip, lax, 'coder', 'Loosen the policy');
  await own.clone.push(own.remote, 'coder', other, change.head);
  await own.clone.git('coder', ['push', '--quiet', own.remote, `${other}:refs/tags/main`]);
  await change.check('test', 'success', { commit: other });
  await expectVerdict(own, change, 'wait', 'check-missing');

  const reader = await connect(parseRepoUrl(own.repoUrl, own.env), own.env);
  expect(await reader.streamFile('scores.csv', tip, text)).toBe('real\n');
  await own.clone.push(own.remote, 'coder', other, tip);
  expect(messagesOf(await expectVerdict(own, change, 'hold', 'evidence-unobserved'))).toContain('as its name');
  await expect(reader.streamFile('scores.csv', tip, text)).rejects.toThrow('as its name');
});

test('a tag that is named like the base hides no file', async () => {
  const own = await worldWith(forge, [{ id: 'docs', change: { 'only-paths': 'docs' } }]);
  const hidden = await own.commit({ 'auth/key.ts': '1\n', 'docs/filler.md': '2\n' }, { branch: 'work', by: 'coder' });
  await own.clone.git('coder', ['push', '--quiet', own.remote, `${hidden}:refs/tags/main`]);
  const change = await own.open({ 'docs/filler.md': null, 'docs/a.md': 'Other words.\n' }, { branch: 'work' });
  expect(messagesOf(await expectVerdict(own, change, 'hold', 'evidence-unobserved'))).toContain('tag is named main');
});

test("write access through a team counts, whoever's token reads", async () => {
  const own = await worldWith(forge, [CI, APPROVED]);
  const units_map = { 'repo.code': 'write', 'repo.pulls': 'write' };
  const { id } = await forge.api('owner', 'POST', '/orgs/acme/teams', { name: 'devs', permission: 'read', units_map });
  await forge.api('owner', 'PUT', `/teams/${id}/members/alice`);
  await forge.api('owner', 'PUT', `/teams/${id}/repos${new URL(own.repoUrl).pathname}`);
  await own.api('owner', 'DELETE', '/collaborators/alice');
  const readers = [own, { env: { ...own.env, GITEA_TOKEN: own.tokens.owner } }];
  const change = await readyChange(own);
  for (const reader of readers) await expectVerdict(reader, change, 'allow');
  await change.review('bob', 'approve');
  await change.review('alice', 'request-changes');
  for (const reader of readers) await expectVerdict(reader, change, 'hold', 'changes-requested');
});

test('a change that a mere reader pushed to refs/for counts as from a fork', async () => {
  const own = await worldWith(forge, [{ id: 'inside', change: { fork: false } }]);
  const head = await own.clone.commit(await own.tip('main'), { 'a.txt': 'a\n' }, 'stranger', 'Add a');
  await own.clone.git('stranger', ['push', '--quiet', own.remote, `${head}:refs/for/main/topic`]);
  expect(codesOf(await check(`${own.repoUrl}/pulls/1`, { env: own.env }))).toContain('fork-mismatch');
});

test('a waiver does not cover a commit that was pushed while the change was closed', async () => {
  const own = await forge.world();
  const { id } = await own.api('owner', 'POST', '/labels', { name: 'hotfix', color: '#336699' });
  const waivers = [{ id: 'w', label: 'hotfix', 'label-id': id, rules: 'approved', by: 'bob', for: '1d' }];
  await own.commit({ '.headlock.yml': policyText([APPROVED], { waivers }) });
  const change = await own.open({ 'a.txt': 'a\n' });
  const prepared = await own.clone.commit(change.head, { 'late.txt': 'b\n' }, 'coder', 'Add more');
  await own.clone.push(own.remote, 'coder', prepared, 'side');
  await change.check('test', 'success', { commit: prepared });
  await secondAfter(Date.now());
  await own.api('bob', 'POST', `/issues/${change.number}/labels`, { labels: [id] });
  await expectVerdict(own, change, 'allow');
  await change.close();
  await own.clone.push(own.remote, 'coder', prepared, change.branch);
  await own.api('coder', 'PATCH', `/pulls/${change.number}`, { state: 'open' });
  expect(messagesOf(await check(change.url, { env: own.env }))).toContain('The waiver w does not count');
});

test('a mention in a comment that was since deleted does not spoil the timeline', async () => {
  const change = await readyChange(world);
  const { number } = await world.api('bob', 'POST', '/issues', { title: 'A question' });
  const { id } = await world.api('bob', 'POST', `/issues/${number}/comments`, { body: `See #${change.number}.` });
  await world.api('bob', 'DELETE', `/issues/comments/${id}`);
  expect(await world.api('bob', 'GET', `/issues/${change.number}/timeline`)).toContain(null);
  await expectVerdict(world, change, 'allow');
});
