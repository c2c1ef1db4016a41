// Cost, interruptions, backtests and wrong calls, on the GitHub stand-in.
import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import { audit } from '../../src/index.ts';
import { findingKind } from '../../src/audit/findings.ts';
import { openLedger } from '../../src/store/ledger/open.ts';
import { headlock, scratchFile } from '../support/cli.ts';
import { APPROVED, CI, policyText, worldWith } from '../support/judging.ts';
import { startGitHub } from '../worlds/github/index.ts';
import { failField, fieldPaths, rateLimit, respond, tap } from '../worlds/tap.ts';
import { gistOf, withLedger } from './support.ts';

let forge;
let wire;
beforeAll(async () => {
  forge = await startGitHub();
});
afterEach(() => wire?.stop());
afterAll(() => forge.stop());

const isBatch = ({ body }) => body.includes('fragment pull');
const nthBatch = (nth) => (request) => isBatch(request) && wire.requests.filter(isBatch).length === nth;

async function scene(count, seedOf?) {
  const world = await worldWith(forge, [CI, APPROVED]);
  world.seed.merges(count, seedOf);
  wire = await tap(world);
  const [url, env] = [wire.url(world.repoUrl), withLedger(wire.env)];
  async function recorded() {
    const ledger = await openLedger(env);
    return ledger.count(findingKind).finally(() => ledger.close());
  }
  return { world, url, env, recorded, run: (options?) => audit([url], { env, ...options }) };
}

test('cost follows new merges', async () => {
  const { world, run, recorded } = await scene(220);
  const progress = [];
  expect((await run({ onProgress: ({ done }) => progress.push(done) })).counts.clean).toBe(220);
  expect([progress[0], progress.at(-1), wire.requests.length / 220 <= 0.15]).toEqual([0, 220, true]);
  wire.clear();
  await run();
  expect(wire.requests).toHaveLength(2);
  world.seed.merges(2);
  wire.clear();
  expect([(await run()).counts.clean, await recorded()]).toEqual([222, 222]);
  expect(wire.requests.length).toBeLessThanOrEqual(4);
});

test('a rerun with nothing new reads the stored findings once', async () => {
  const { run, env } = await scene(3);
  const { merges } = await run();
  const open = await openLedger(env);
  const kinds = [];
  const ledger = { ...open, entries: (kind, filter) => open.entries(kinds[kinds.push(kind) - 1], filter) };
  expect((await run({ ledger }).finally(() => open.close())).merges).toEqual(merges);
  expect(kinds.filter((kind) => kind === findingKind)).toHaveLength(1);
});

test('a merge with 30 files, commits and reviews is read whole', async () => {
  const { world, run } = await scene(0);
  const change = await world.open(world.seed.files(30));
  for (let n = 0; n < 30; n++) await change.push({ 'more.ts': `${n}\n` });
  for (let n = 0; n < 30; n++) await change.review('bob', 'comment');
  await change.check('test', 'success');
  await change.review('alice', 'approve');
  await change.merge({ method: 'squash' });
  expect((await run()).merges.map(gistOf)).toEqual(['clean']);
});

test('two audits at once record each merge once', async () => {
  const { run, recorded } = await scene(15);
  await Promise.all([run(), run()]);
  expect(await recorded()).toBe(15);
});

test('a rate limit pauses the audit, which then goes on', async () => {
  const { run } = await scene(15);
  // The client itself tries three times.
  wire.fail(isBatch, rateLimit({ seconds: 0, status: 200 }), { times: 3 });
  const pauses = [];
  const { counts, problems } = await run({ onPause: (until) => pauses.push(until) });
  expect([counts, problems]).toEqual([{ clean: 15, premature: 0, unknown: 0 }, []]);
  expect(pauses).toHaveLength(1);
});

test('a limit that ends too late stops the audit with nothing lost', async () => {
  const { url, env, run, recorded } = await scene(15);
  wire.fail(nthBatch(2), rateLimit({ seconds: 600 }));
  const stopped = await headlock(['audit', url, '--timeout', '1m'], { env });
  expect([stopped.exitCode, await recorded()]).toEqual([2, 10]);
  expect(stopped.stdout).toContain('is unfinished, so merges may be missing');
  expect(stopped.stderr).toMatch(/rate limit is reached, until .*\n {2}What was read is kept/);
  wire.clear();
  expect([(await run()).counts.clean, await recorded()]).toEqual([15, 15]);
  expect(wire.requests.filter(isBatch).map(({ body }) => body.match(/"pullRequest\d*":/g).length)).toEqual([5]);
});

test('an unknown is tried again, and recorded again only once it changes', async () => {
  const { run, recorded } = await scene(1);
  wire.fail(isBatch, respond(403, { message: 'Forbidden' }));
  for (const _attempt of [1, 2])
    expect([(await run()).merges.map(gistOf), await recorded()]).toEqual([['unknown unread'], 1]);
  wire.clear();
  expect([(await run()).merges.map(gistOf), await recorded()]).toEqual([['clean'], 2]);
});

test('an error at any place in the answer about a red merge never makes it clean', async () => {
  const { url, run } = await scene(1, () => ({ checks: { test: 'success', scan: 'failure' } }));
  await run();
  const places = fieldPaths(JSON.parse(wire.requests.find(isBatch).response.body));
  const findings = new Set();
  for (const place of places) {
    wire.clear();
    wire.fail(isBatch, failField(place));
    findings.add((await audit([url], { env: withLedger(wire.env) })).merges[0].finding);
  }
  expect([[...findings].toSorted(), places.length > 50]).toEqual([['premature', 'unknown'], true]);
});

test('a batch that is too much for the forge is split', async () => {
  const { run } = await scene(30);
  wire.fail((request) => isBatch(request) && request.body.includes('"n3":'), respond(403, { message: 'Too much' }));
  const { merges, counts } = await run();
  expect([counts.clean, new Set(merges.map(({ head }) => head)).size]).toEqual([30, 30]);
});

test('a forge that answers for no merge ends the audit early', async () => {
  const { run } = await scene(60);
  wire.fail(isBatch, respond(403, { message: 'Forbidden' }));
  expect((await run()).problems[0].message).toContain('stopped after 30 merges');
  wire.clear();
  expect((await run()).counts.clean).toBe(60);
});

test('a backtest reads what its policy needs once, and records no finding', async () => {
  const { world, run, recorded } = await scene(4, (index) => ({
    approvers: [index === 0 ? 'bob' : 'alice'],
    by: index < 3 ? 'coder' : 'ci',
  }));
  const rules = [{ id: 'team', approvals: { from: world.team('core', ['alice']) } }];
  const grants = [{ id: 'coder', when: { authors: ['coder'] }, until: '2099-01-01' }];
  const policy = scratchFile('trial.yml', policyText(rules, { grants }));
  await run();
  const unread = await run({ policy, offline: true });
  expect([unread.counts.unknown, unread.merges[0].causes[0].message]).toEqual([
    4,
    'The stored evidence lacks the members of @acme/core.',
  ]);

  const live = await run({ policy });
  // Bob may have been in the team then.
  expect(live.backtest).toMatchObject({
    flips: [{ number: 1, from: 'clean', to: 'unknown' }],
    unattended: 2,
    unattendedShare: 0.5,
  });
  wire.clear();
  expect((await run({ policy })).backtest).toEqual(live.backtest);
  expect((await run({ policy, offline: true })).backtest).toEqual(live.backtest);
  expect([wire.requests.length, await recorded(), (await run()).counts.clean]).toEqual([2, 4, 4]);
});

test('backtests can take turns', async () => {
  const { world, run } = await scene(1);
  const [one, other] = ['one', 'other'].map((team) =>
    scratchFile('trial.yml', policyText([{ id: 'team', approvals: { from: world.team(team, ['alice']) } }])),
  );
  for (const policy of [one, other, one]) expect((await run({ policy })).counts.clean).toBe(1);
});

test('offline, a period that was never audited is no clean one', async () => {
  const { run } = await scene(1);
  await run({ since: '7d' });
  expect((await run({ offline: true, since: '2d' })).problems).toEqual([]);
  expect((await run({ offline: true })).problems[0].message).toContain('starts only at');
});

test('several repositories are audited at once, and one that fails spoils no other', async () => {
  const [one, other] = [await forge.world(), await forge.world()];
  for (const world of [one, other]) world.seed.merges(2);
  const env = withLedger(one.env);
  const urls = [`${one.repoUrl}.git`, one.repoUrl.replace('acme', 'ACME'), other.repoUrl, `${forge.url}/acme/none`];
  const first = await audit(urls, { env });
  expect([first.counts.clean, first.problems.map(({ repo }) => repo)]).toEqual([4, [urls[3]]]);
  other.seed.merges(1);
  const known = await headlock(['audit', '--all', '--format', 'json'], { env });
  expect([known.exitCode, known.json().repositories, known.json().counts.clean]).toEqual([
    0,
    [one.repoUrl, other.repoUrl].toSorted(),
    5,
  ]);
});

test.each([
  [['REPO', '--since', 'lately'], 'Cannot read --since lately'],
  [['REPO', '--since', '2999-01-01'], 'is in the future'],
  [['REPO', '--policy', 'none.yml'], 'Cannot read none.yml'],
  [['REPO', '--policy', scratchFile('bad.yml', 'version: 1\nrules: []\n')], 'bad.yml:2'],
  [['REPO', '--offline'], 'There is no ledger'],
  [['REPO/pull/1'], 'is not a repository'],
  [['REPO-none'], 'does not exist, or the token'],
  [['--all'], 'There is no ledger'],
  [[], 'This folder is not a clone'],
])('audit %j is refused', async (args, message) => {
  const { repoUrl, env } = await forge.world();
  const { exitCode, stdout, stderr } = await headlock(['audit', ...args.map((arg) => arg.replace('REPO', repoUrl))], {
    env,
  });
  expect([exitCode, stdout]).toEqual([2, '']);
  expect(stderr).toContain(message);
  expect(stderr).not.toMatch(/\n +at /);
});
