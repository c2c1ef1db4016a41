import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { connect } from '../../src/forges/index.ts';
import { parseRepoUrl } from '../../src/forges/urls.ts';
import { check } from '../../src/index.ts';
import { headlock, scratchFolder } from '../support/cli.ts';
import { APPROVED, CI, expectDecision, expectVerdict, messagesOf, readyChange } from '../support/judging.ts';
import { greptileSummary } from '../support/reviewer-bodies.ts';
import { CODE, useGitLab } from './support.ts';

const { forge, opened, tapped } = useGitLab();
const SMALL = { id: 'small', change: { 'max-lines': 50 } };
const filesNamed = (count) =>
  Object.fromEntries(Array.from({ length: count }, (_, index) => [`a/${index}`, `${index}\n`]));

test('a diff that GitLab cut off needs a person, and a whole one shows the guarded file', async () => {
  const { world, change } = await opened([CI], { change: { ...filesNamed(1000), 'z/.gitlab-ci.yml': 'test: {}\n' } });
  await change.check('test', 'success');
  expect(messagesOf(await expectVerdict(world, change, 'wait', 'gate-change-unapproved'))).toContain('1000 of 1001');
  world.configure({ maxDiffFiles: 3000 });
  expect(messagesOf(await expectVerdict(world, change, 'wait', 'gate-change-unapproved'))).toContain(
    'z/.gitlab-ci.yml',
  );
});

test('the lines of a file that is too large to show still count', async () => {
  const { world, change } = await opened([SMALL], { change: { 'data.txt': 'row\n'.repeat(51) } });
  world.configure({ maxPatchBytes: 100 });
  await expectVerdict(world, change, 'hold', 'too-many-lines');
});

test('a push that the merge request does not show yet holds', async () => {
  const { world, change } = await opened([SMALL], { open: { branch: 'fix/a#1 b' } });
  await expectVerdict(world, change, 'allow');
  await change.push({ 'late.ts': '1\n' }, { unnoticed: true });
  await expectVerdict(world, change, 'hold', 'head-moved');
});

test.each([
  ['checking', 'wait', 'mergeability-pending'],
  ['approvals_syncing', 'wait', 'mergeability-pending'],
  ['some_new_reason', 'hold', 'evidence-unobserved'],
  ['ci_must_pass', 'allow'],
])('the merge status %s gives %s', async (status, ...expected) => {
  const { world, change } = await opened([SMALL]);
  change.setMergeStatus(status);
  await expectVerdict(world, change, ...expected);
});

test('a conflict holds behind another merge status', async () => {
  const { world, change } = await opened([SMALL], { change: { 'README.md': 'mine\n' } });
  await world.commit({ 'README.md': 'theirs\n' });
  change.setMergeStatus('not_approved');
  await expectVerdict(world, change, 'hold', 'merge-conflict');
});

test('a waiver counts by who applied its label, and not for a label that was renamed', async () => {
  const waivers = [{ id: 'hotfix', label: 'hotfix', rules: ['approved'], by: ['owner'], for: '4h' }];
  const { world, change } = await opened([APPROVED], { waivers });
  await change.label('hotfix', 'coder');
  expect((await check(change.url, { env: world.env })).verdict).not.toBe('allow');
  await change.unlabel('hotfix');
  await change.label('hotfix', 'owner');
  await expectVerdict(world, change, 'allow');

  const other = await world.open(CODE);
  await other.label('backend', 'owner');
  world.renameLabel('hotfix', 'old');
  world.renameLabel('backend', 'hotfix');
  expect(JSON.stringify(await check(other.url, { env: world.env }))).toContain('edited after it was applied');
});

test('protection is that of every rule that matches, and only a status check makes the gate required', async () => {
  const { world, change } = await opened([{ id: 'protected', protections: {} }]);
  await expectVerdict(world, change, 'hold', 'base-unprotected', 'bypass-allowed', 'gate-not-required');
  world.configure({ pipelinesMustSucceed: true });
  await world.protect('main', { push: [0] });
  await expectVerdict(world, change, 'hold', 'gate-not-required');
  await world.protect('main', { requiredChecks: ['headlock'], push: [0] });
  await expectVerdict(world, change, 'allow');
  await world.protect('m*', { requiredChecks: ['headlock'], push: [40] });
  expect(messagesOf(await expectVerdict(world, change, 'hold', 'bypass-allowed'))).toContain('Maintainers');
});

test('a signature names its signer only once GitLab has verified it', async () => {
  const rule = { id: 'signed', expr: 'commits.all(c, c.signedBy == "coder")' };
  for (const [signature, verdict] of [
    ['VERIFIED', 'allow'],
    ['UNVERIFIED', 'hold'],
    ['VERIFIED_SYSTEM', 'hold'],
  ]) {
    const { world, change } = await opened([rule], { open: { signature } });
    expect((await check(change.url, { env: world.env })).verdict).toBe(verdict);
  }
});

test("in a clone, the current branch's merge request is the default, and not a fork's of that name", async () => {
  const { world, change } = await opened([SMALL], { open: { branch: 'fix/x' } });
  await world.open(CODE, { branch: 'fix/x', fork: true, by: 'stranger' });
  const cwd = scratchFolder();
  execFileSync('git', ['init', '-q', '-b', 'fix/x'], { cwd });
  execFileSync('git', ['remote', 'add', 'origin', `git@127.0.0.1:${world.project.path}.git`], { cwd });
  const { exitCode, json } = await headlock(['check', '--format', 'json'], { env: world.env, cwd });
  expect([exitCode, json().head]).toEqual([0, change.head]);
});

test('a usual change takes two round trips, with any kind of pipeline and a child', async () => {
  const rules = [CI, APPROVED, { id: 'ai', review: { by: 'greptile', account: 'greptile' } }, { id: 't', threads: {} }];
  const { world, change } = await opened(rules);
  for (const kind of ['branch', 'merged-results']) change.pipeline(kind).trigger('child').job('test', 'success');
  await change.comment('greptile', greptileSummary(5, change.head));
  await change.review('alice', 'approve');
  const proxy = await tapped(world, { latency: 200 });
  expectDecision(await proxy.check(change), 'allow');
  expect([proxy.roundTrips, proxy.requests.some(({ isWrite }) => isWrite)]).toEqual([2, false]);
});

test('with no policy file, on the free tier and with a read-only token, it is two round trips too', async () => {
  const world = await forge().world();
  world.configure({ tier: 'free' });
  world.setRole('viewer', 'reporter');
  const change = await readyChange(world);
  const proxy = await tapped(world, { latency: 200 });
  expectDecision(await proxy.check(change, { GITLAB_TOKEN: world.token('viewer', 'read_api') }), 'allow');
  expect([proxy.roundTrips, proxy.requests.length]).toEqual([2, 15]);
});

test("the merge base is where the branch left its base, and a commit's files are listed past a page", async () => {
  const files = Object.fromEntries(Array.from({ length: 120 }, (_unused, index) => [`src/${index}/a.ts`, '1\n']));
  const { world, change } = await opened([CI], { change: files });
  const start = await world.tip('main');
  await world.commit({ 'later.txt': '1\n' });
  const reader = await connect(parseRepoUrl(world.repoUrl, world.env), world.env);
  expect(await (await reader.readChange(change.number)).mergeBase()).toBe(start);
  const listed = await reader.listFiles(change.head);
  expect(listed.toSorted()).toEqual(['.headlock.yml', 'README.md', ...Object.keys(files)].toSorted());
});
