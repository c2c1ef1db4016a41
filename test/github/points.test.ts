// What each job costs of GitHub's hourly points, and that reading less at first loses nothing.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openReader } from '../../src/forges/github/reader.ts';
import { judgeOpenChanges } from '../../src/gate/sweep/open.ts';
import { audit, check, judge } from '../../src/index.ts';
import { scratchFolder } from '../support/cli.ts';
import { APPROVED, CI, expectDecision, readyChange, worldWith } from '../support/judging.ts';
import { greptileSummary } from '../support/reviewer-bodies.ts';
import { openRecordedSizes } from '../worlds/github/recorded-sizes.ts';
import { tap } from '../worlds/tap.ts';
import { judged, useGitHub } from './reading.ts';

const forge = useGitHub();

async function costOf(job) {
  const before = forge().site.requests;
  forge().takeUsage();
  const result = await job();
  return { result, points: forge().takeUsage().points, requests: forge().site.requests - before };
}

async function sweep({ repo, env }, baseUrl = forge().url) {
  const site = { forge: 'github', baseUrl, repo: `${repo.owner}/${repo.name}` } as const;
  const reader = openReader({ site, env, credential: { token: env.GH_ENTERPRISE_TOKEN, source: 'the test' } });
  const decisions = [];
  await judgeOpenChanges(reader, env, await reader.listOpen({ withSummaries: true }), async ({ number }, judging) => {
    decisions[number - 1] = await judging.then(
      ({ decision }) => decision,
      () => ({ verdict: 'error' }),
    );
  });
  return decisions;
}

const greptileOn = (world) => ({ id: 'ai', review: { by: 'greptile', account: world.login('greptile') } });

test('a usual check takes one request and one point, also when it publishes', async () => {
  const world = await worldWith(forge(), [CI, APPROVED]);
  const change = await readyChange(world);
  expect(await costOf(() => check(change.url, { env: world.env }))).toMatchObject({ points: 1, requests: 1 });
  expect(await costOf(() => check(change.url, { env: world.env, publish: true }))).toMatchObject({
    points: 1,
    requests: 2,
  });
  expect(await change.statuses()).toHaveLength(1);
});

test('a sweep of no pull request takes one point', async () => {
  const world = await worldWith(forge(), [CI]);
  expect(await costOf(() => sweep(world))).toEqual({ result: [], points: 1, requests: 1 });
});

test('at recorded sizes, a sweep of 200 takes at most 100 points, and an audited merge half a point', async () => {
  const world = await worldWith(forge(), [CI, APPROVED]);
  const changes = await openRecordedSizes(world, 200);
  const swept = await costOf(() => sweep(world));
  expect(swept.result.map(({ verdict }) => verdict)).toEqual(Array(200).fill('allow'));
  expect(swept.points).toBeLessThanOrEqual(100);

  for (const change of changes) await change.merge({ method: 'squash' });
  const env = { ...world.env, HEADLOCK_LEDGER: join(scratchFolder(), 'ledger.db') };
  const audited = await costOf(() => audit([world.repoUrl], { env }));
  // GitHub gives no diff of over 300 files, so what the largest one landed is unknown.
  expect(audited.result.counts).toEqual({ clean: 199, premature: 0, unknown: 1 });
  expect(audited.result.merges).toHaveLength(200);
  expect(audited.points).toBeLessThanOrEqual(100);
}, 120_000);

test('what lies past the first page of a sweep still counts', async () => {
  const world = await worldWith(forge(), [{ id: 'ci', checks: {} }, APPROVED]);
  const [red, objected] = [await readyChange(world, { a: '1' }), await readyChange(world, { b: '1' })];
  for (let n = 0; n < 20; n++)
    red.suite({ workflow: `w${n}.yml`, runs: { [`job-${n}`]: n < 19 ? 'success' : 'failure' } });
  for (let n = 0; n < 60; n++) await objected.review('coder', 'comment');
  await objected.review('bob', 'request-changes');
  const { result, points } = await costOf(() => sweep(world));
  expectDecision(result[0], 'hold', 'check-failed');
  expectDecision(result[1], 'hold', 'changes-requested');
  // The list, the summaries, the batch, and both further pages in one query.
  expect(points).toBe(4);
});

test('edits are read only of an edited post that a rule uses', async () => {
  const world = await worldWith(forge(), (each) => [greptileOn(each)]);
  const change = await readyChange(world);
  const summary = greptileSummary(5, change.head);
  const post = await change.comment('greptile', summary);
  await (await change.comment('bob', 'Fine')).edit('bob', 'Fine.');
  const run = () => costOf(() => judge(change.url, { env: world.env }));
  expect(await run()).toMatchObject({ points: 1, result: { decision: { verdict: 'allow' } } });

  await post.edit('greptile', `${summary}\n`);
  expect(await run()).toMatchObject({ points: 2, result: { decision: { verdict: 'allow' } } });

  await post.edit('coder', summary);
  await post.edit('greptile', `${summary}\n`);
  const { decision, evidence } = (await run()).result;
  expect(decision.verdict).toBe('hold');
  expect(evidence.comments).toMatchObject({ value: [{ otherEditors: ['coder'] }, { otherEditors: null }] });
});

test('a check is halved at its first time-out, and still reads everything', async () => {
  const world = await worldWith(forge(), [CI, APPROVED]);
  const change = await readyChange(world, world.seed.files(60));
  const { decision, evidence, requests } = await judged(world, change, (wire) => wire.fail(1, '502'));
  expectDecision(decision, 'allow');
  expect(evidence.files.value).toHaveLength(60);
  expect(requests.slice(0, 2).map(({ body }) => /checkSuites\(first: (\d+)/.exec(body)[1])).toEqual(['50', '25']);
});

test('a sweep is halved at its first time-out, and stays so', async () => {
  const world = await worldWith(forge(), [CI, APPROVED]);
  world.seed.changes(20);
  forge().site.timeoutNodes = 15_000;
  const { result, requests } = await costOf(() => sweep(world)).finally(() => delete forge().site.timeoutNodes);
  expect(result.map(({ verdict }) => verdict)).toEqual(Array(20).fill('allow'));
  // The list, the summaries, one time-out, and four batches of five.
  expect(requests).toBe(7);
});

test('one pull request that GitHub cannot give hides no other, but a sweep ends where it gives none', async () => {
  const world = await worldWith(forge(), [CI, APPROVED]);
  world.seed.changes(25);
  const wire = await tap(world);
  const asksFor =
    (wanted) =>
    ({ body }) =>
      Object.values(JSON.parse(body).variables).some(wanted);
  wire.fail(
    asksFor((value) => value === 3),
    '500',
  );
  const verdicts = (await sweep(world, wire.url(forge().url))).map(({ verdict }) => verdict);
  expect(verdicts).toEqual(Array(25).fill('allow').with(2, 'error'));

  wire.clear();
  wire.fail(asksFor(Number.isInteger), '500');
  await expect(sweep(world, wire.url(forge().url))).rejects.toMatchObject({ status: 500 });
  expect(wire.requests.some(asksFor((value) => value === 21))).toBe(false);
  await wire.stop();
});
