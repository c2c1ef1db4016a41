// What must not slip through in the moments after the writer updates a branch.
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { audit } from '../../src/audit/index.ts';
import { check } from '../../src/index.ts';
import { headlock } from '../support/cli.ts';
import { APPROVED } from '../support/judging.ts';
import { GRANT, gist, grantingWorld, newRecords, writerIn } from '../support/merging.ts';
import { accountOf } from '../worlds/github/accounts.ts';
import { commitNamed, makeCommit } from '../worlds/github/commits.ts';
import { edited, editsOf } from '../worlds/github/git/tree.ts';
import { startGitHub } from '../worlds/github/index.ts';
import { startGitLab } from '../worlds/gitlab/index.ts';
import { commitFiles } from '../worlds/gitlab/repository.ts';
import { tap } from '../worlds/tap.ts';

let forge;
beforeAll(async () => {
  forge = await startGitHub();
});
afterAll(() => forge.stop());

const ANY_CI = { id: 'ci', checks: {} };

async function behind(rules, count = 1) {
  const world = await grantingWorld(forge, { landing: undefined, rules });
  const changes = [];
  for (let index = 0; index < count; index++) {
    const change = await world.open({ [`${index}.txt`]: 'new\n' });
    for (const name of ['lint', 'test']) change.status(name, 'success');
    await change.review('alice', 'approve');
    changes.push(change);
  }
  await world.commit({ 'moved.txt': 'on\n' });
  return { world, changes, writer: writerIn(world) };
}

test.each([ANY_CI, APPROVED])(
  'a check that passed before the update is waited for, under the rule $id',
  async (rule) => {
    const { changes, writer } = await behind([rule]);
    const [change] = changes;
    expect(gist(await writer.merge(change))).toBe('none branch-updating');
    change.status('lint', 'success');
    expect(gist(await writer.merge(change))).toBe('none branch-updating');
    change.status('test', 'success');
    expect(gist(await writer.merge(change))).toBe('merged merged');
  },
);

test('an updated pull request keeps its turn before any check has reported', async () => {
  const { changes, writer } = await behind([ANY_CI], 2);
  const { head } = changes[1];
  await writer.sweep();
  await writer.sweep();
  expect(changes[1].head).toBe(head);
});

function settings(top, [production, staging]) {
  const block = (name, flag) => `${name}\na\nb\nc\ndebug ${flag}\nd\ne\nf\n`;
  return { settings: `${top}1\n2\n3\n4\n${block('production', production)}${block('staging', staging)}` };
}

describe.each([
  ['GitHub', startGitHub, pushMergeOnGitHub],
  ['GitLab', startGitLab, pushRebaseOnGitLab],
])('on %s, where the base has edited the same file', (_name, start, pushUpdate) => {
  test.each([
    ['keeps the approval if the edit stays where it was', ['off', 'on'], 'allow'],
    ['loses the approval if the edit moves to a place that looks the same', ['on', 'off'], 'wait'],
  ])('an update %s', async (_title, flags, verdict) => {
    const site = await start();
    onTestFinished(() => site.stop());
    const files = settings('', ['off', 'off']);
    const world = await grantingWorld(site, { landing: undefined, rules: [APPROVED], files });
    const change = await world.open(settings('', ['off', 'on']));
    await change.review('alice', 'approve');
    await world.commit(settings('top\n', ['off', 'off']));
    pushUpdate(world, change, settings('top\n', flags));
    expect((await check(change.url, { env: world.env })).verdict).toBe(verdict);
  });
});

function pushMergeOnGitHub({ repo }, change, files, pusher = 'writer') {
  const base = commitNamed(repo, 'main');
  const merge = makeCommit(repo, [change.pull.head, base], edited(base.tree, editsOf(files)), { by: 'writer' });
  change.pushCommit(merge.oid, pusher);
}

function pushRebaseOnGitLab({ project }, change, files) {
  const commit = commitFiles(project, project.branches.get('main'), files, { by: 'writer', author: 'coder' });
  change.reset(commit.oid, 'writer');
}

test("an approval does not survive a merge that the author pushes under the writer's name", async () => {
  const { world, changes } = await behind([APPROVED]);
  pushMergeOnGitHub(world, changes[0], { '0.txt': 'new\n' }, 'coder');
  expect((await check(changes[0].url, { env: world.env })).results[0].code).toBe('approval-stale');
});

test('a branch that gains a conflict in the moment of its update is told so', async () => {
  const { world, changes } = await behind([ANY_CI]);
  const wire = await tap(world);
  onTestFinished(() => wire.stop());
  wire.before(
    ({ path }) => path.endsWith('/update-branch'),
    () => world.commit({ '0.txt': 'otherwise\n' }),
  );
  const { outcome } = await writerIn(world, { wire }).merge(changes[0]);
  expect([outcome.code, outcome.next]).toEqual(['update-refused', expect.stringContaining('resolve the conflict')]);
});

test("a rebase does not put an author's [skip ci] on the base", async () => {
  const world = await grantingWorld(forge, { rules: [ANY_CI], grants: [{ ...GRANT, method: 'rebase' }] });
  const change = await world.open({ 'a.txt': 'a\n' }, { message: 'Work [skip ci]' });
  change.status('test', 'success');
  expect(gist(await writerIn(world).merge(change))).toBe('none merge-skips-ci');
});

test("check says that a pull request is refused where the base's protection blocks it", async () => {
  const world = await grantingWorld(forge, { rules: [ANY_CI] });
  await world.protect('main', { approvals: 1 });
  const change = await world.open({ 'a.txt': 'a\n' });
  change.status('test', 'success');
  const { stdout } = await headlock(['check', change.url, '--format', 'json'], { env: world.env });
  expect(JSON.parse(stdout)).toMatchObject({ verdict: 'allow', landing: { state: 'refused' } });
});

test('an audit with no receipt finds the approval that was carried across an update', async () => {
  const { world, changes, writer } = await behind([ANY_CI, APPROVED]);
  await writer.merge(changes[0]);
  for (const name of ['lint', 'test']) changes[0].status(name, 'success');
  expect(gist(await writer.merge(changes[0]))).toBe('merged merged');
  const { merges } = await audit([world.repoUrl], { env: { ...world.env, ...newRecords() } });
  expect(merges).toMatchObject([{ finding: 'clean', evidence: 'forge' }]);
});

test("a workflow's own token updates no branch, as that would start no CI", async () => {
  const world = await grantingWorld(forge, { landing: undefined, rules: [ANY_CI] });
  const change = await world.open({ 'a.txt': 'new\n' });
  world.suite({ commit: change.head, event: 'pull_request', runs: { test: 'success' } });
  await world.commit({ 'moved.txt': 'on\n' });
  const { head } = change;
  world.repo.roles.set(accountOf(world.repo.site, 'github-actions[bot]'), 'WRITE');
  const writer = writerIn(world, { env: { HEADLOCK_WRITER_TOKEN: world.token('github-actions[bot]') } });
  expect((await writer.merge(change)).outcome).toMatchObject({
    code: 'update-refused',
    message: expect.stringContaining('no CI'),
  });
  expect(change.head).toBe(head);
});
