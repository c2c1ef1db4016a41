import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { checkGroup } from '../../src/gate/check/group.ts';
import { verifyReceipt } from '../../src/gate/receipt/index.ts';
import { needsAttention } from '../../src/gate/sweep/run.ts';
import { headlock } from '../support/cli.ts';
import { APPROVED, CI, expectDecision, readyChange } from '../support/judging.ts';
import { changePolicy, GRANT, gist, grantingWorld, KEYS, writerIn } from '../support/merging.ts';
import { startGitHub } from '../worlds/github/index.ts';
import { FAULTS, respond, tap } from '../worlds/tap.ts';

let forge;
beforeAll(async () => {
  forge = await startGitHub();
});
afterAll(() => forge.stop());

const FROZEN = { id: 'ice', freeze: { zone: 'UTC', dates: [{ from: '2020-01-01', to: '2099-01-01' }] } };
const QUEUED_STORY = ['intent', 'enqueue', 'receipt'];

async function queueWorld(policy, queue = true) {
  const world = await grantingWorld(forge, policy);
  world.ruleset({ mergeQueue: queue });
  return world;
}

describe('the writer and a queue', () => {
  async function enqueued(policy) {
    const world = await queueWorld(policy);
    const change = await readyChange(world);
    const writer = writerIn(world);
    expect(gist(await writer.merge(change))).toBe('queued queued');
    return { world, change, writer };
  }

  test('a branch with a queue is enqueued even by a writer that could bypass it, and the landing gets a receipt', async () => {
    const world = await grantingWorld(forge);
    world.ruleset({ mergeQueue: true, bypass: ['admins'] });
    const change = await readyChange(world);
    const writer = writerIn(world, { env: { HEADLOCK_WRITER_TOKEN: world.token('owner') } });
    expect([gist(await writer.merge(change)), gist(await writer.merge(change))]).toEqual([
      'queued queued',
      'queued queued',
    ]);
    expect([world.queue.numbers(), await change.state(), await writer.story()]).toEqual([[1], 'open', QUEUED_STORY]);
    world.queue.land();
    const [landed] = (await writer.sweep()).changes;
    expect([gist(landed), landed.commit]).toEqual(['merged merged', await world.tip('main')]);
    expect((await verifyReceipt(String(landed.receipt.seq), [KEYS.publicPem], writer.env)).valid).toBe(true);
    expect((await writer.sweep()).changes).toEqual([]);
  });

  test('a push that overtakes the enqueue is not queued', async () => {
    const world = await queueWorld();
    const change = await readyChange(world);
    const wire = await tap(world);
    wire.before(
      ({ isWrite }) => isWrite,
      () => change.push({ 'late.txt': 'unread\n' }),
    );
    const result = await writerIn(world, { wire }).merge(change);
    await wire.stop();
    expect([result.action, world.queue.numbers()]).toEqual(['none', []]);
  });

  describe.each([
    ['its own ledger', ({ writer }) => writer],
    ['a new ledger', ({ world }) => writerIn(world)],
  ])('a sweep with %s takes it out', (_ledger, sweeperOf) => {
    test.each([
      ['grant-expired', ({ world }) => changePolicy(world, { grants: [{ ...GRANT, until: '2020-01-01' }] })],
      ['grant-missing', ({ world }) => changePolicy(world, { grants: [] })],
      ['shadow-mode', ({ world }) => changePolicy(world, { mode: 'shadow' })],
      ['frozen', ({ world }) => changePolicy(world, { rules: [CI, FROZEN] })],
      ['policy-invalid', ({ world }) => world.commit({ '.headlock.yml': 'version: [' })],
      ['approval-missing', ({ change }) => change.dismiss('alice')],
      ['check-failed', ({ change }) => change.check('test', 'failure')],
    ])('on %s', async (code, revoke) => {
      const scene = await enqueued();
      const sweeper = sweeperOf(scene);
      expect((await sweeper.sweep()).changes.map(gist)).toEqual(['queued queued']);
      await revoke(scene);
      expect((await sweeper.sweep()).changes.map(gist)).toEqual([`dequeued ${code}`]);
      expect([scene.world.queue.numbers(), await sweeper.story()]).toEqual([[], expect.arrayContaining(['dequeue'])]);
    });
  });

  test.each([
    ['its own ledger', ({ writer }) => ({ HEADLOCK_LEDGER: writer.env.HEADLOCK_LEDGER })],
    ['a new ledger', () => ({})],
  ])('a sweep with %s takes it out although the status cannot be set', async (_ledger, envOf) => {
    const scene = await enqueued();
    await scene.change.dismiss('alice');
    const wire = await tap(scene.world);
    wire.fail(({ path }) => path.includes('/statuses/'), respond(403, { message: 'Resource not accessible' }));
    const sweeper = writerIn(scene.world, { wire, env: envOf(scene) });
    const { failures } = await sweeper.sweep({ publish: true });
    await wire.stop();
    expect([failures.length, scene.world.queue.numbers()]).toEqual([1, []]);
  });

  test('a track record that falls takes it out, and one that recovers puts it back', async () => {
    const scores = (bad) =>
      Array.from(
        { length: 40 },
        (_, id) =>
          `${JSON.stringify({ id: String(id), at: new Date(Date.now() - 3600e3).toISOString(), passed: id >= bad })}\n`,
      ).join('');
    const record = {
      id: 'record',
      'track-record': { scores: 'scores.jsonl', 'min-rate': 0.8, 'min-samples': 20, window: '30d' },
    };
    const { world, writer } = await enqueued({ rules: [CI, record], files: { 'scores.jsonl': scores(0) } });
    await world.commit({ 'scores.jsonl': scores(20) });
    expect([(await writer.sweep()).changes[0].action, world.queue.numbers()]).toEqual(['dequeued', []]);
    await world.commit({ 'scores.jsonl': scores(0) });
    expect([(await writer.sweep()).changes[0].action, world.queue.numbers()]).toEqual(['queued', [1]]);
  });

  test("a person's entry is left alone, and so is one whose mergeability is being worked out again", async () => {
    const { world, change, writer } = await enqueued();
    (await world.open({ 'b.txt': 'b\n' })).enqueue('alice');
    change.pull.mergeable = 'UNKNOWN';
    await writer.sweep();
    expect(world.queue.numbers()).toEqual([1, 2]);
  });

  test('a head that left the queue is enqueued again only on request', async () => {
    const { world, change, writer } = await enqueued();
    change.dequeue('alice');
    for (const _sweep of [1, 2]) expect((await writer.sweep()).changes.map(gist)).toEqual(['none queue-left']);
    expect([gist(await writer.merge(change)), world.queue.numbers()]).toEqual(['queued queued', [1]]);
  });

  test.each([
    ['dequeued grant-missing', FAULTS['502'], false],
    ['none dequeue-failed', respond(502, {}), true],
  ])('a dequeue with no clear answer is settled by reading: %s', async (expected, fault, isMishap) => {
    const { world } = await enqueued();
    await changePolicy(world, { grants: [] });
    const wire = await tap(world);
    wire.fail(({ isWrite }) => isWrite, fault);
    const swept = await writerIn(world, { wire }).sweep();
    await wire.stop();
    expect([swept.changes.map(gist), needsAttention(swept)]).toEqual([[expected], isMishap]);
  });
});

describe('a merge group', () => {
  const CODE = { 'src/app.ts': 'export const app = 1;\n' };
  const DOCS = { 'docs/page.md': 'Words.\n' };

  async function grouped(policy, changesFiles = [CODE, DOCS], queue = true) {
    const world = await queueWorld(policy, queue);
    const changes = [];
    for (const files of changesFiles) changes.push(await readyChange(world, files));
    for (const change of changes) change.enqueue();
    const groups = world.queue.form();
    const judge = (group = groups.at(-1), options = {}) =>
      checkGroup(world.repoUrl, group.head, { env: world.env, ...options });
    const green = () => Promise.all(groups.map((group) => group.check('test', 'success')));
    return { world, changes, groups, judge, green };
  }

  test.each(['MERGE', 'SQUASH', 'REBASE'])(
    'by %s needs checks on its own commit, and holds all ahead of it',
    async (merge_method) => {
      const { changes, groups, judge, green } = await grouped({}, [CODE, DOCS, { 'c.txt': 'c\n' }], { merge_method });
      expectDecision(await judge(groups[1]), 'wait', 'check-missing');
      await green();
      const decision = expectDecision(await judge(groups[1]), 'allow');
      expect(decision.changes.map(({ head }) => head)).toEqual([changes[0].head, changes[1].head]);
    },
  );

  test.each([
    ['the policy asks for the check', [CI]],
    ['the policy says nothing of checks', [APPROVED]],
    ['an approval can stand in for them', [{ id: 'either', any: [{ checks: {} }, { approvals: {} }] }]],
  ])('red on its commit holds though every head is green, where %s', async (_where, rules) => {
    const { groups, judge } = await grouped({ rules }, [CODE]);
    await groups[0].check('test', 'failure');
    expectDecision(await judge(), 'hold', 'check-failed');
  });

  test('with no rule about checks, none has to report', async () => {
    expectDecision(await (await grouped({ rules: [APPROVED] })).judge(), 'allow');
  });

  test('a docs change that skipped the tests waits for the change ahead, and holds when that fails', async () => {
    const {
      groups: [code, docs],
      judge,
    } = await grouped({ rules: [{ id: 'ci', checks: {} }] });
    await code.check('test', 'running');
    await docs.check('spelling', 'success');
    await docs.check('test', 'skipped');
    expectDecision(await judge(), 'wait', 'check-running');
    await code.check('test', 'failure');
    expectDecision(await judge(), 'hold', 'check-failed');
    await docs.check('test', 'success');
    expectDecision(await judge(), 'allow');
  });

  test.each([
    ['paths', { when: { paths: 'src/**' }, ...CI }],
    ['only-paths', { when: { 'only-paths': 'src/**' }, ...CI }],
    ['a limit that only the sum passes', { id: 'ci', any: [{ checks: CI.checks }, { change: { 'max-files': 1 } }] }],
  ])('path rules meet the cumulative diff: %s', async (_kind, rule) => {
    const {
      groups: [code, docs],
      judge,
    } = await grouped({ rules: [rule, APPROVED] });
    await code.check('test', 'success');
    await docs.check('test', 'skipped');
    expect((await judge()).verdict).toBe('hold');
    await docs.check('test', 'success');
    expectDecision(await judge(), 'allow');
  });

  test("nobody has to approve the change ahead, and a head's deadline does not run in the queue", async () => {
    const guarded = {
      id: 'code',
      when: { paths: 'src/**' },
      all: [{ checks: { ...CI.checks, deadline: '1s' } }, { approvals: { from: 'bob' } }],
    };
    const { changes, judge, green } = await grouped({ rules: [guarded, APPROVED] });
    await changes[0].review('bob', 'approve');
    expectDecision(await judge(), 'wait', 'check-missing');
    await green();
    expectDecision(await judge(), 'allow');
  });

  test.each([
    ['wait', 'approval-missing', ({ changes }) => changes[0].dismiss('alice')],
    ['hold', 'changes-requested', ({ changes }) => changes[0].review('bob', 'request-changes')],
    ['hold', 'group-unmatched', ({ changes }) => changes[0].dequeue()],
    ['hold', 'group-unmatched', ({ changes }) => changes[1].push({ 'late.txt': 'unread\n' })],
    ['hold', 'group-unmatched', ({ world }) => world.commit({ 'moved.txt': 'The base moved.\n' })],
  ])('what happens after the enqueue counts: %s, %s', async (verdict, code, happen) => {
    const scene = await grouped();
    await scene.green();
    await happen(scene);
    expectDecision(await scene.judge(), verdict, code);
  });

  test("max-reruns counts a status's earlier failures on its commit", async () => {
    const { world, groups, judge } = await grouped({ rules: [{ id: 'ci', checks: { 'max-reruns': 1 } }] }, [CODE]);
    const post = (...states) => states.forEach((state) => world.status('test', state, { commit: groups[0].head }));
    post('failure', 'success');
    expectDecision(await judge(), 'allow');
    post('error', 'success');
    expectDecision(await judge(), 'hold', 'check-reruns');
  });

  test("today's policy applies, so a freeze reaches what is queued", async () => {
    const { world, judge } = await grouped();
    await changePolicy(world, { rules: [APPROVED, FROZEN] });
    expectDecision(await judge(world.queue.form().at(-1)), 'wait', 'frozen');
  });

  test('a head that moves while the group is read holds', async () => {
    const { world, changes, groups, green } = await grouped({ rules: [{ id: 'small', change: { 'max-files': 5 } }] }, [
      CODE,
    ]);
    await green();
    const wire = await tap(world);
    wire.after(1, () => changes[0].push({ 'late.txt': 'unread\n' }));
    expectDecision(
      await checkGroup(wire.url(world.repoUrl), groups[0].head, { env: wire.env }),
      'hold',
      'group-head-moved',
    );
    await wire.stop();
  });

  test.each([1, 350])('a path that no change lists holds, among %i files', async (count) => {
    const world = await queueWorld();
    const change = await readyChange(world, world.seed.files(count));
    const { group } = Object.assign(change.enqueue(), world.queue.form());
    const judge = () => checkGroup(world.repoUrl, group.head.oid, { env: world.env });
    await world.check('test', 'success', { commit: group.head.oid });
    expectDecision(await judge(), 'allow');
    const other = await world.commit({ ...world.seed.files(count), 'zone/key.ts': 'x\n' }, { branch: 'other' });
    group.head.tree = world.repo.commits.get(other).tree;
    expectDecision(await judge(), 'hold', 'group-diff-unexplained');
  });

  test('no failed request gives allow', async () => {
    const { world, groups, green } = await grouped();
    await green();
    const through = async (key, fault) => {
      const wire = await tap(world);
      wire.fail(({ path, body }) => path + body === key, fault);
      const judged = checkGroup(wire.url(world.repoUrl), groups[1].head, { env: wire.env });
      const { verdict } = await judged.catch((error) => ({ verdict: error.next ? 'error' : error }));
      await wire.stop();
      const keys = wire.requests.map(({ path, body }) => path + body);
      return { verdict, keys, metFault: keys.includes(key) };
    };
    const { verdict, keys } = await through(null, '500');
    const spoiled = await Promise.all(
      keys.flatMap((key) => ['refused', '500', 'cut', 'html'].map((fault) => through(key, fault))),
    );
    expect([verdict, keys.length]).toEqual(['allow', 5]);
    // Which reads share a query varies from run to run, so a fault can miss.
    const failed = spoiled.filter(({ metFault }) => metFault);
    expect(failed.length).toBeGreaterThanOrEqual(spoiled.length / 2);
    expect(new Set(failed.map((each) => each.verdict))).toEqual(new Set(['hold', 'error']));
  });

  test('the command publishes on the combined commit, which lets the queue land it', async () => {
    const { world, groups, green } = await grouped({}, [CODE]);
    world.ruleset({ requiredChecks: ['headlock'] });
    const run = (...flags) =>
      headlock(['check', world.repoUrl, '--group', groups[0].head, ...flags], { env: world.env });
    expect([(await run('--publish')).exitCode, world.queue.land()]).toEqual([8, []]);
    await green();
    const { exitCode, stdout } = await run('--publish', '--base', 'refs/heads/main');
    expect([exitCode, stdout, world.queue.land()]).toEqual([0, expect.stringMatching(/^ALLOW {2}Merge group/), [1]]);
    expect((await run('--format', 'json')).json()).toMatchObject({
      verdict: 'hold',
      results: [{ code: 'group-unmatched' }],
    });
  });
});
