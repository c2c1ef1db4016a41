// What the reader tells the rules, on states that real projects reach.
import { expect, test } from 'vitest';
import { observe } from '../../src/forges/collecting.ts';
import { connect } from '../../src/forges/index.ts';
import { parseRepoUrl } from '../../src/forges/urls.ts';
import { check, parsePolicy } from '../../src/index.ts';
import { APPROVED, CI, expectVerdict, messagesOf, policyText, readyChange } from '../support/judging.ts';
import { CODE, useGitLab } from './support.ts';

const { forge, opened, tapped } = useGitLab();
const SMALL = { id: 'small', change: { 'max-lines': 50 } };

async function readingOf(world, change) {
  return (await connect(parseRepoUrl(world.repoUrl, world.env), world.env)).readChange(change.number);
}

async function factOf(world, change, part, rules = [CI]) {
  const { needs } = await parsePolicy(policyText(rules));
  return (await readingOf(world, change)).collectors(needs)[part]();
}

test("a merge request has its project's id and default branch", async () => {
  const { world, change } = await opened([CI], { open: { fork: true, by: 'stranger' } });
  expect((await readingOf(world, change)).change).toMatchObject({
    repoId: `${world.project.id}`,
    defaultBranch: 'main',
  });
});

const MANY = Object.fromEntries(Array.from({ length: 120 }, (_unused, index) => [`a${index}`, '1\n']));

test.each([
  ['one name', { '.headlock.yaml': 'b', 'headlock.yml': 'c' }, 'b', ['.headlock.yaml']],
  ['both names', { '.headlock.yml': 'a', '.headlock.yaml': 'b' }, 'a', ['.headlock.yml', '.headlock.yaml']],
  ['a near miss', { '.gitlab/.headlock.yml': 'a', 'docs/headlock.yml': 'b' }, null, ['.gitlab/.headlock.yml']],
  ['a near miss on a later page', { ...MANY, 'headlock.yml': 'a' }, null, ['headlock.yml']],
  ['nothing', CODE, null, []],
])('the policy is looked up where there is %s', async (_name, files, text, found) => {
  const world = await forge().world();
  const commit = await world.commit(files);
  const { policyFile } = await readingOf(world, await world.open({ 'b.ts': '1\n' }));
  expect(policyFile).toEqual({ observed: true, value: { commit, text, found } });
});

test('after the base moves, mergeability is read until GitLab has checked it', async () => {
  const { world, change } = await opened([SMALL]);
  await world.commit({ 'other.txt': '1\n' });
  const proxy = await tapped(world);
  expect((await proxy.check(change)).verdict).toBe('allow');
  expect(proxy.requests.filter(({ path }) => path.endsWith('/merge_requests/1'))).toHaveLength(2);
  await world.commit({ 'src/app.ts': 'theirs\n' });
  await expectVerdict(world, change, 'hold', 'merge-conflict');
});

test("a later head's mergeability does not answer for the one that is judged", async () => {
  const { world, change } = await opened([SMALL]);
  await world.commit({ 'src/app.ts': 'theirs\n' });
  const reading = await readingOf(world, change);
  await change.push({ 'src/app.ts': null });
  const { needs } = await parsePolicy(policyText([SMALL]));
  await expect(reading.collectors(needs).mergeability()).rejects.toThrow('moved');
});

test.each([false, true])('a merge request with no commits is not said to conflict (draft: %s)', async (draft) => {
  const { world } = await opened([CI]);
  world.setBranch('empty', 'main');
  const change = await world.open(null, { branch: 'empty', draft });
  const decision = await check(change.url, { env: world.env });
  expect(decision.verdict).toBe('hold');
  expect(messagesOf(decision)).toContain('has no commits');
  expect(messagesOf(decision)).not.toMatch(/conflicts with/);
});

test('commits that undo each other change no file', async () => {
  const { world, change } = await opened([CI]);
  await change.push({ 'src/app.ts': null });
  expect([await factOf(world, change, 'files'), await factOf(world, change, 'mergeability')]).toEqual([[], 'clean']);
});

test('a diff that GitLab cut off is too large', async () => {
  const { world, change } = await opened([CI], { change: { a: '1\n', b: '2\n' } });
  world.configure({ maxDiffFiles: 1 });
  for (const part of ['files', 'specialFiles'])
    expect(await observe(() => factOf(world, change, part))).toMatchObject({ kind: 'too-large' });
});

test('a count of no lines is proven only where the content is as it was', async () => {
  const { world, change } = await opened([SMALL], {
    files: { 'old.bin': '\0same', 'run.sh': 'run\n', 'edited.bin': '\0one', 'gone.bin': '\0gone', gone: '' },
    change: {
      'old.bin': null,
      'new.bin': '\0same',
      'run.sh': { content: 'run\n', mode: '100755' },
      'edited.bin': '\0two',
      'gone.bin': null,
      'script.sh': `\0${'echo\n'.repeat(5000)}`,
    },
  });
  const proven = async (each) =>
    (await factOf(world, each, 'files', [SMALL])).flatMap(({ path, noLinesChanged }) => (noLinesChanged ? path : []));
  expect(await proven(change)).toEqual(['new.bin', 'run.sh']);
  expect(await proven(await world.open({ '.keep': '' }))).toEqual(['.keep']);
  expect(await proven(await world.open({ gone: null }))).toEqual(['gone']);
});

test.each([
  ['nothing else', {}, true],
  ['a new file', { 'extra.ts': '1\n' }, undefined],
  ['other indentation', { 'src/app.ts': ` ${CODE['src/app.ts']}` }, undefined],
  ['another binary', { 'logo.png': '\0two' }, undefined],
  ["the base's change undone", { 'other.txt': null }, undefined],
])('a merge of the base with %s is clean: %j, %s', async (_name, extra, isClean) => {
  const { world, change } = await opened([APPROVED], { change: { ...CODE, 'logo.png': '\0one' } });
  await world.commit({ 'other.txt': '1\n' });
  const merge = change.update('merge', 'alice', extra);
  await world.commit({ 'later.txt': '1\n' });
  await change.updateBranch('coder');
  await change.review('alice', 'approve');
  const commits = await factOf(world, change, 'commits');
  expect(commits.find(({ sha }) => sha === merge).cleanBaseMerge).toBe(isClean);
});

test('the removal of an objector names who did it, and the author cannot undo a later one', async () => {
  const { world, change } = await opened([APPROVED]);
  await change.review('bob', 'request-changes');
  const remover = async (by) => {
    change.requestReview('bob');
    await change.dismiss('bob', by);
    return (await factOf(world, change, 'reviews'))[0].dismissal.by;
  };
  expect(await remover('release-bot')).toMatchObject({ login: 'release-bot', bot: true });
  expect((await remover('alice')).login).toBe('alice');
  expect((await remover('coder')).login).toBe('alice');
});

test('a review dates the membership of its author', async () => {
  const { world, change } = await opened([APPROVED]);
  await change.review('newcomer', 'approve');
  world.join('newcomer', 'developer');
  const [{ canWrite, canWriteSince }] = await factOf(world, change, 'reviews');
  expect([canWrite, Date.parse(canWriteSince)]).toEqual([true, Date.parse(world.clock.now)]);
});

test('a thread is resolved by who resolved it, whoever replies afterwards and on whichever page', async () => {
  const { world, change } = await opened([CI]);
  const thread = await change.thread('bob', 'src/app.ts');
  await thread.resolve('release-bot');
  for (let index = 0; index < 100; index++) await change.comment('coder', `Step ${index}.`);
  thread.reply('bob', 'That is not fixed.');
  (await change.comment('alice', 'Why?')).reply('coder', 'Because.');
  expect(await factOf(world, change, 'threads')).toMatchObject([
    {
      resolved: true,
      path: 'src/app.ts',
      opened: { by: { login: 'bob' } },
      resolvedBy: { login: 'release-bot', bot: true },
    },
    { resolved: false, path: null, opened: { by: { login: 'alice' } }, resolvedBy: null },
  ]);
});

test('a check says whether it was cancelled or awaits a person, and where its log is', async () => {
  const { world } = await opened([CI]);
  const change = await readyChange(world);
  const pipeline = change.pipeline();
  const scan = pipeline.job('scan', 'canceled');
  pipeline.job('sign', 'manual');
  pipeline.job('preview', 'manual', { allowFailure: true });
  pipeline.trigger('child').end('canceled');
  const checks = Object.fromEntries((await factOf(world, change, 'checks')).map((each) => [each.name, each]));
  expect(checks).toMatchObject({
    scan: { cancelled: true, url: `${world.repoUrl}/-/jobs/${scan.id}` },
    sign: { state: 'running', awaitingApproval: true },
    child: { cancelled: true, url: `${world.repoUrl}/-/pipelines/${pipeline.id}` },
  });
  expect([checks.preview.awaitingApproval, checks.test.cancelled]).toEqual([undefined, undefined]);
});
