// What the reader finds, in the states that GitHub shows awkwardly.
import { describe, expect, test } from 'vitest';
import { openHistory } from '../../src/forges/github/history/index.ts';
import { openReader } from '../../src/forges/github/reader.ts';
import { locateRepo } from '../../src/gate/target.ts';
import { APPROVED, CI, expectDecision, policyText, readyChange, worldWith } from '../support/judging.ts';
import { editJson } from '../worlds/tap.ts';
import { judged, useGitHub } from './reading.ts';

const forge = useGitHub();
const SMALL = { id: 'small', change: { 'max-lines': 200 } };

async function connectionTo({ repoUrl, env }) {
  const credential = { token: env.GH_ENTERPRISE_TOKEN, source: 'GH_ENTERPRISE_TOKEN' };
  return { site: await locateRepo(repoUrl, env), credential, env };
}

test("a check and a sweep name the repository's id and its default branch", async () => {
  const world = await worldWith(forge(), [CI]);
  await world.commit({}, { branch: 'release' });
  const change = await world.open({ 'a.txt': 'a\n' }, { base: 'release' });
  const reader = openReader(await connectionTo(world));
  const readings = [await reader.readChange(change.number)];
  for await (const [open] of reader.openChanges([{ number: change.number, queued: false }]))
    readings.push(await open.read());
  const facts = { change: { repoId: String(world.repo.id), defaultBranch: 'main', base: 'release' } };
  expect(readings).toMatchObject([facts, facts]);
});

describe('the policy', () => {
  const text = policyText([CI]);
  const CASES = [
    [{ '.headlock.yaml': text, 'headlock.yml': '' }, text, ['.headlock.yaml']],
    [{ '.headlock.yml': text, '.headlock.yaml': 'other' }, text, ['.headlock.yml', '.headlock.yaml']],
    [{ 'Headlock.yml': text, '.github/headlock.yaml': text }, null, ['Headlock.yml', '.github/headlock.yaml']],
    [{ 'headlock/index.ts': '', '.config': '', 'docs/headlock.yml': text }, null, []],
  ] as const;

  test.each(CASES)('among %j', async (files, expected, found) => {
    const world = await forge().world();
    const commit = await world.commit(files);
    const change = await world.open({ 'a.txt': 'a\n' });
    const before = forge().site.requests;
    const { policyFile } = await openReader(await connectionTo(world)).readChange(change.number);
    expect([policyFile, forge().site.requests - before]).toEqual([
      { observed: true, value: { commit, text: expected, found } },
      1,
    ]);
  });

  test('is read once for each version in the past', async () => {
    const world = await forge().world();
    const commits = [];
    for (const files of [
      { 'a.txt': '1' },
      { 'a.txt': '2' },
      { '.github/headlock.yml': text },
      { '.headlock.yaml': text },
      { 'a.txt': '3' },
    ])
      commits.push(await world.commit(files));
    const history = openHistory(await connectionTo(world));
    await history.readCommits(commits.at(-1));
    const before = forge().site.requests;
    expect(await Promise.all(commits.map((commit) => history.readPolicy(commit)))).toEqual(
      [[], [], ['.github/headlock.yml'], ['.headlock.yaml'], ['.headlock.yaml']].map((found, index) => ({
        commit: commits[index],
        text: index < 3 ? null : text,
        found,
      })),
    );
    expect(forge().site.requests - before).toBe(2);
  });
});

test('threads and dismissals name who ended them, except an app that resolved and a deleted account', async () => {
  const world = await worldWith(forge(), [CI, { id: 'threads', threads: {} }]);
  const change = await readyChange(world);
  for (const by of ['coder', 'reviewbot']) await (await change.thread('bob', 'src/app.ts')).resolve(by);
  await change.review('bob', 'request-changes');
  await change.dismiss('bob', 'reviewbot');
  await change.dismiss('alice');
  change.pull.timeline.at(-1).actor = null;
  const { threads, reviews } = (await judged(world, change)).evidence;
  const opened = { by: { login: 'bob' } };
  expect(threads.value).toMatchObject([
    { opened, resolvedBy: { login: 'coder', bot: false } },
    { opened, resolvedBy: null },
  ]);
  expect(reviews.value.flatMap(({ dismissal }) => dismissal ?? [])).toMatchObject([
    { by: null },
    { by: { login: 'reviewbot[bot]', bot: true } },
  ]);
});

describe('a file that counts no lines', () => {
  const files = {
    'old.txt': 'old\n',
    'run.sh': 'run\n',
    'empty.txt': '',
    'old.bin': 'a\0',
    'edited.bin': 'b\0',
    'gone.bin': 'c\0',
  };
  const unchanged = ({ evidence }) =>
    evidence.files.value.flatMap(({ path, noLinesChanged }) => (noLinesChanged ? path : []));

  test('is proven unchanged only where its bytes are the same, or it has none', async () => {
    const world = await worldWith(forge(), [SMALL], { files });
    const first = await world.open({
      'old.txt': null,
      'new.txt': 'old\n',
      'old.bin': null,
      'new.bin': 'a\0',
      'run.sh': { content: 'run\n', mode: '100755' },
      '.keep': '',
      'edited.bin': 'B\0',
      'gone.bin': null,
      'script.sh': `#\0\n${'echo\n'.repeat(5000)}`,
    });
    expect(unchanged(await judged(world, first))).toEqual(['.keep', 'new.bin', 'new.txt', 'run.sh']);
    expect(unchanged(await judged(world, await world.open({ 'empty.txt': null })))).toEqual(['empty.txt']);
  });

  test('is compared with where the branch began, and costs nothing where no rule counts lines', async () => {
    const world = await worldWith(forge(), [SMALL], { files });
    const change = await world.open({ 'edited.bin': 'B\0' });
    await world.commit({ 'edited.bin': 'B\0' });
    await change.push({ 'a.txt': 'a\n' });
    expect(unchanged(await judged(world, change))).toEqual([]);
    const plain = await worldWith(forge(), [CI]);
    expect((await judged(plain, await plain.open({ '.keep': '' }))).requests).toHaveLength(1);
  });
});

describe('a merge', () => {
  async function approved() {
    const world = await worldWith(forge(), [CI, APPROVED]);
    const change = await readyChange(world);
    await world.commit({ 'other.txt': 'x\n' });
    const marks = async () =>
      (await judged(world, change)).evidence.commits.value.map((each) => each.cleanBaseMerge === true);
    return { world, change, marks };
  }

  test('of the base is proven clean, also once the base has moved on', async () => {
    const { world, change, marks } = await approved();
    await change.updateBranch('alice');
    await world.commit({ 'more.txt': 'y\n' });
    expect(await marks()).toEqual([false, true]);
  });

  test('that also edits a file is not', async () => {
    const { world, change, marks } = await approved();
    const merge = world.repo.commits.get(await change.updateBranch('alice'));
    merge.tree = world.repo.commits.get(await change.push({ 'other.txt': 'edited\n' })).tree;
    change.pushCommit(merge.oid);
    expect(await marks()).toEqual([false, false]);
  });

  test('of a commit that the base does not contain is not', async () => {
    const { world, change, marks } = await approved();
    await change.updateBranch('alice');
    world.setBranch('main', 'main^');
    expect(await marks()).toEqual([false, false]);
  });
});

describe('where the last commit listed is not the head', () => {
  test("after a stack's retarget, the head's own checks decide, and commits come in order", async () => {
    const world = await worldWith(forge(), [CI, APPROVED]);
    const lower = await readyChange(world, { 'lower.txt': 'a\n' });
    const upper = await world.open({ 'upper.txt': 'b\n' }, { base: lower.branch });
    await lower.merge({ method: 'squash' });
    await upper.retarget('main', { automatic: true });
    const run = upper.suite({ runs: { test: 'failure' } });
    await upper.review('alice', 'approve');
    const { decision, evidence, requests } = await judged(world, upper);
    expect(JSON.parse(requests[0].response.body).data.repository.pullRequest.lastCommit.nodes[0].commit.oid).toBe(
      lower.head,
    );
    expect(evidence.commits.value.map(({ sha }) => sha)).toEqual([lower.head, upper.head]);
    expectDecision(decision, 'hold', 'check-failed');
    run.run('test', 'success');
    expectDecision((await judged(world, upper)).decision, 'allow');
  });

  test('past 250 commits, the checks are read and the limit is named', async () => {
    const world = await worldWith(forge(), [CI, APPROVED]);
    const change = await world.open({ 'a.txt': '0\n' });
    for (let count = 1; count <= 250; count++) await change.push({ 'a.txt': `${count}\n` });
    await change.check('test', 'success');
    const { checks, commits } = (await judged(world, change)).evidence;
    expect([checks, commits]).toMatchObject([{ value: [{ name: 'test', state: 'success' }] }, { kind: 'too-large' }]);
  });

  test('an empty pull request is read in full', async () => {
    const world = await worldWith(forge(), [CI, APPROVED, SMALL]);
    world.setBranch('empty', 'main');
    const change = await readyChange(world, null, { branch: 'empty' });
    const { decision, evidence } = await judged(world, change);
    expect([evidence.files.value, evidence.commits.value]).toEqual([[], []]);
    expectDecision(decision, 'allow');
  });
});

test('over 3,000 files are too many, and a null list is read elsewhere', async () => {
  const world = await worldWith(forge(), [CI]);
  const change = await readyChange(world);
  const filesWith = async (fields) =>
    (
      await judged(world, change, (wire) =>
        wire.fail(
          1,
          editJson(({ data }) => Object.assign(data.repository.pullRequest, fields)),
        ),
      )
    ).evidence.files;
  expect(await filesWith({ changedFiles: 3001 })).toMatchObject({ observed: false, kind: 'too-large' });
  expect(await filesWith({ files: null })).toMatchObject({ value: [{ path: 'src/app.ts' }] });
});
