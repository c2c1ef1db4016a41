// What happened after a merge changes nothing, and what cannot be known is unknown. On the GitHub stand-in.
import { afterAll, beforeAll, expect, test } from 'vitest';
import { NOT_COLLECTED, observed } from '../../src/core/evidence/part.ts';
import { allUnobserved } from '../../src/core/evidence/all-parts.ts';
import { rewind } from '../../src/core/evidence/rewind.ts';
import { audit } from '../../src/index.ts';
import { recentMerges } from '../../src/audit/recent.ts';
import { parseRepoUrl } from '../../src/forges/urls.ts';
import { scratchFile } from '../support/cli.ts';
import { APPROVED, CI, policyText, readyChange, worldWith } from '../support/judging.ts';
import { changePolicy, grantingWorld, writerIn } from '../support/merging.ts';
import { greptileSummary } from '../support/reviewer-bodies.ts';
import { commitFiles, commitNamed, makeCommit } from '../worlds/github/commits.ts';
import { startGitHub } from '../worlds/github/index.ts';
import { land, mergedTree } from '../worlds/github/merging.ts';
import { auditOf, gistOf, gistsOf, newFile, withLedger } from './support.ts';

let forge;
beforeAll(async () => {
  forge = await startGitHub();
});
afterAll(() => forge.stop());

const AI = { id: 'ai', review: { by: 'greptile' } };
const WAIVERS = { waivers: [{ id: 'hotfix', label: 'hotfix', rules: ['approved'], by: ['bob'], for: '1d' }] };
const approve = (change) => change.review('alice', 'approve');
const score = (points) => (change) => change.comment('greptile', greptileSummary(points, change.head));
const nothing = () => {};

test.each([
  ['a later approval', [APPROVED], nothing, approve, 'premature no-review'],
  ['a later dismissal', [APPROVED], approve, (change) => change.dismiss('alice'), 'clean'],
  ['a later objection', [APPROVED], approve, (change) => change.review('bob', 'request-changes'), 'clean'],
  [
    'an earlier dismissal',
    [APPROVED],
    (change) => approve(change).then(() => change.dismiss('alice')),
    nothing,
    'premature no-review',
  ],
  ['a later waiver', [APPROVED], nothing, (change) => change.label('hotfix', 'bob'), 'premature no-review'],
  [
    'a waiver taken off since',
    [APPROVED],
    (change) => change.label('hotfix', 'bob'),
    (change) => change.unlabel('hotfix'),
    'clean',
  ],
  ['a later score', [AI], score(3), score(5), 'premature low-score'],
  ['a score in time', [AI], score(5), score(2), 'clean'],
  [
    'a score edited up since',
    [AI],
    score(3),
    (change, post) => post.edit('greptile', greptileSummary(5, change.head)),
    'unknown edited-since',
  ],
  [
    'a later green status',
    [CI],
    (change) => change.status('scan', 'failure'),
    (change) => change.status('scan', 'success'),
    'premature red-ci',
  ],
  [
    'a later red status',
    [CI],
    (change) => change.status('scan', 'success'),
    (change) => change.status('scan', 'failure'),
    'clean',
  ],
  ['a workflow that ran only later', [CI], nothing, (change) => change.suite({ runs: { deploy: 'failure' } }), 'clean'],
  [
    'a thread, whose resolving has no date',
    [{ id: 't', threads: {} }],
    (change) => change.thread('bob', 'a.ts'),
    (_change, thread) => thread.resolve(),
    'unknown no-history',
  ],
  [
    'an approver who cannot write today',
    [APPROVED],
    (change) => change.review('stranger', 'approve'),
    nothing,
    'unknown access-unknown',
  ],
])('%s', async (_name, rules, before, after, finding) => {
  const world = await worldWith(forge, rules, rules[0] === APPROVED ? WAIVERS : {});
  const change = await world.open({ 'a.ts': 'a\n' });
  await change.check('test', 'success');
  const made = await before(change);
  await change.merge();
  await after(change, made);
  expect((await auditOf(world)).merges.map(gistOf)).toEqual([finding]);
});

test('checks that GitHub has deleted are unknown, and a recent merge with none is premature', async () => {
  const world = await forge.world();
  world.clock.advance(-100 * 86_400);
  world.seed.merges(1, () => ({ title: 'old', checks: {} }));
  world.clock.advance(99 * 86_400);
  world.seed.merges(1, () => ({ title: 'recent', checks: {} }));
  const env = withLedger(world.env);
  expect(gistsOf(await auditOf(world, { env }))).toEqual({ recent: 'premature no-ci' });
  expect(gistsOf(await auditOf(world, { env, since: '120d' }))).toEqual({
    old: 'unknown checks-expired',
    recent: 'premature no-ci',
  });
});

test.each([
  ['takes back what the base had gained', { 'other.ts': null }],
  ['has another line in place of one', { 'a.ts': 'not a\n' }],
])('a landed diff that %s raises an alarm', async (_name, edits) => {
  const world = await worldWith(forge, [CI, APPROVED]);
  const change = await readyChange(world, { 'a.ts': 'a\n' });
  await world.commit({ 'other.ts': 'other\n' });
  const { repo } = world;
  const base = commitNamed(repo, 'main');
  const honest = makeCommit(repo, [base], mergedTree(base, change.pull.head), {});
  land(
    repo,
    change.pull,
    makeCommit(repo, [base], commitFiles(repo, honest, edits, {}).tree, {}),
    world.account('owner'),
  );
  const env = withLedger(world.env);
  const { merges } = await auditOf(world, { env });
  expect(merges.map((merge) => [gistOf(merge), merge.alarms[0].alarm])).toEqual([
    ['unknown landed-differs', 'landed-differs'],
  ]);
  const policy = scratchFile('lax.yml', policyText([CI]));
  expect((await auditOf(world, { env, policy, offline: true })).counts.clean).toBe(0);
});

const SHARED = 'abcdefghijklmnop'.split('').join('\n');
const edited = (first, last) => SHARED.replace('a', first).replace('p', last);
const MANY = Object.fromEntries(Array.from({ length: 30 }, (_, n) => [`many/${n + 10}.ts`, 'judged\n']));

test.each([
  ['nothing else', {}, 'clean'],
  [
    'another line in a file that the base changed too',
    { 'shared.ts': edited('base', 'other') },
    'unknown landed-differs',
  ],
  ['its 30 files', {}, 'clean', MANY],
  ['another line in the 22nd file', { 'many/31.ts': 'other\n' }, 'unknown landed-differs', MANY],
  ['another line in the 30th file', { 'many/39.ts': 'other\n' }, 'unknown landed-differs', MANY],
  ['its lines in another order', { 'a.ts': 'act\ncheck\n' }, 'unknown landed-differs', { 'a.ts': 'check\nact\n' }],
])(
  'a squash with equal line counts that lands %s',
  async (_name, edits, gist, files = { 'shared.ts': edited('a', 'judged') }) => {
    const world = await worldWith(forge, [CI, APPROVED], { files: { 'shared.ts': SHARED } });
    const change = await readyChange(world, files);
    await world.commit({ 'shared.ts': edited('base', 'p') });
    const { repo } = world;
    const base = commitNamed(repo, 'main');
    const honest = 'shared.ts' in files ? { 'shared.ts': edited('base', 'judged') } : files;
    land(repo, change.pull, commitFiles(repo, base, { ...honest, ...edits }, {}), world.account('owner'));
    expect((await auditOf(world)).merges.map(gistOf)).toEqual([gist]);
  },
);

test('a rebase of two commits that touches a file of neither is not clean', async () => {
  const world = await worldWith(forge, [CI]);
  const change = await world.open({ 'a.ts': 'a\n' }, { message: 'One' });
  await change.push({ 'b.ts': 'b\n' }, { message: 'Two' });
  await change.check('test', 'success');
  await world.commit({ 'other.ts': 'other\n' });
  const { repo } = world;
  const one = commitFiles(repo, commitNamed(repo, 'main'), { 'a.ts': 'a\n', 'other.ts': null }, { message: 'One' });
  land(repo, change.pull, commitFiles(repo, one, { 'b.ts': 'b\n' }, { message: 'Two' }), world.account('owner'));
  expect((await auditOf(world)).merges.map(gistOf)).toEqual(['unknown landed-differs']);
});

test('a receipt outlasts an edit, names its agent, and shows which merges went around the writer', async () => {
  const world = await grantingWorld(forge, { rules: [CI, AI] });
  const writer = writerIn(world);
  async function mergeThenEdit(title, merge) {
    const change = await readyChange(world, newFile(), { title });
    const post = await score(5)(change);
    await merge(change);
    await post.edit('greptile', 'Gone.');
  }
  await mergeThenEdit('before the writer', (change) => change.merge());
  await mergeThenEdit('by the writer', (change) => writer.merge(change, { harness: 'codex' }));
  world.clock.set(Date.now() + 1000);
  await mergeThenEdit('by hand', (change) => change.merge());
  await changePolicy(world, { mode: 'shadow' });
  await mergeThenEdit('in shadow mode', (change) => change.merge());

  const { merges, agents } = await audit([world.repoUrl], { env: writer.env });
  expect(
    merges.map((merge) => [merge.title, gistOf(merge), merge.evidence, ...merge.alarms.map(({ alarm }) => alarm)]),
  ).toEqual([
    ['before the writer', 'unknown edited-since', 'forge'],
    ['by the writer', 'clean', 'receipt'],
    ['by hand', 'unknown edited-since', 'forge', 'around-writer'],
    ['in shadow mode', 'clean', 'forge'],
  ]);
  expect(agents).toMatchObject([{ name: 'codex', clean: 1, attributedBy: { receipt: 1 } }]);
});

test("a merge into another branch is judged under the default branch's policy of its time", async () => {
  const world = await worldWith(forge, [CI, APPROVED]);
  await world.commit({ '.headlock.yml': policyText([CI]) }, { branch: 'release' });
  world.seed.merges(1, () => ({ base: 'release', approvers: [] }));
  await world.commit({ '.headlock.yml': policyText([CI]) });
  expect((await auditOf(world)).merges.map(gistOf)).toEqual(['premature no-review']);
});

test('a revert by a change, and a direct push with a false date, are found', async () => {
  const world = await forge.world();
  const [first, second] = world.seed.merges(2);
  const env = withLedger(world.env);
  expect((await auditOf(world, { env })).directPushes).toEqual([]);
  world.seed.merges(1, () => ({ message: `Undo\n\nThis reverts commit ${second.merged.commit.oid}.` }));
  const pushed = await world.commit(newFile());
  commitNamed(world.repo, pushed).date = '2001-01-01T00:00:00Z';
  const { merges, directPushes } = await auditOf(world, { env });
  expect(merges.map(({ number, revertedBy }) => [number, revertedBy?.byChange])).toEqual([
    [first.number, undefined],
    [second.number, 3],
    [3, undefined],
  ]);
  expect(directPushes.map(({ commit }) => commit)).toEqual([pushed]);
});

test('the last merges come as rewound evidence, with no ledger', async () => {
  const world = await forge.world();
  world.seed.merges(3, () => ({ approvers: [] }));
  await approve(world.change(3));
  await world.change(1).comment('bob', 'Updated last, merged first.');
  const recent = await recentMerges(parseRepoUrl(world.repoUrl, world.env), 2, { env: world.env });
  expect(recent.map(({ number, evidence }) => [number, evidence.change.state, evidence.reviews.value])).toEqual([
    [3, 'open', []],
    [2, 'open', []],
  ]);
});

test.each([
  ['pass', { at: -2, postedAt: -1 }, [1, 1]],
  ['pass', { at: -2, postedAt: 1 }, [0, 1]],
  ['deny', { at: -2, postedAt: 1 }, [1, 0]],
  ['pass', { at: 1, postedAt: 2 }, [0, 0]],
])('a signed %s with the times %j counts in the views %j', (verdict, times, counts) => {
  const minute = (offset) => new Date(Date.UTC(2026, 0, 1, 1, offset)).toISOString();
  const results = [{ verdict, at: minute(times.at), postedAt: minute(times.postedAt) }];
  const today = { ...allUnobserved(NOT_COLLECTED), change: {}, verifications: observed({ results, refused: [] }) };
  const { strict, lenient } = rewind(today, minute(0));
  expect([strict, lenient].map(({ verifications }) => verifications.value.results.length)).toEqual(counts);
});
