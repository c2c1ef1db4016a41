// What `merge` and `sweep` promise on every forge.
import { afterAll, afterEach, beforeAll, describe, expect, test } from 'vitest';
import { check } from '../../src/index.ts';
import { verifyReceipt } from '../../src/gate/receipt/index.ts';
import { APPROVED, CI, readyChange } from '../support/judging.ts';
import { changePolicy, GRANT, gist, grantingWorld, isMerge, KEYS, MERGED_STORY, writerIn } from '../support/merging.ts';
import { respond, tap } from '../worlds/tap.ts';

const HOUR_MS = 3_600_000;

/** `methods` are those that a new repository of the forge can merge by. */
export function describeWriterContract(name, startForge, { methods = ['merge', 'squash', 'rebase'] } = {}) {
  describe(`the writer on ${name}`, () => {
    let forge;
    let wire;
    beforeAll(async () => {
      forge = await startForge();
    });
    afterEach(() => wire?.stop());
    afterAll(() => forge?.stop());

    async function scene(policy, files) {
      const world = await grantingWorld(forge, policy);
      const change = await readyChange(world, files);
      wire = await tap(world);
      return { world, change, writer: writerIn(world, { wire }) };
    }
    const writes = () => wire.requests.filter(({ isWrite }) => isWrite);
    const byWriter = ({ headers }) => JSON.stringify(headers).includes(wire.writerEnv.HEADLOCK_WRITER_TOKEN);

    test.each(methods)(
      'a granted change lands by %s in one pinned write, with a receipt that replays',
      async (method) => {
        const { world, change, writer } = await scene({ grants: [{ ...GRANT, method }] });
        const result = await writer.merge(change, { session: 's-1' });
        expect([gist(result), await change.state(), result.commit]).toEqual([
          'merged merged',
          'merged',
          await world.tip('main'),
        ]);
        expect(writes().map((write) => [write.body.includes(change.head), byWriter(write)])).toEqual([[true, true]]);
        expect(await writer.story()).toEqual(MERGED_STORY);
        expect(await verifyReceipt(String(result.receipt.seq), [KEYS.publicPem], writer.env)).toMatchObject({
          valid: true,
          receipt: { head: change.head, commit: result.commit, grant: { method }, agent: { session: 's-1' } },
        });
        expect([gist(await writer.merge(change)), writes().length]).toEqual(['none change-not-open', 1]);
      },
    );

    test.each([
      ['grant-missing', { grants: [] }],
      ['grant-expired', { grants: [{ ...GRANT, until: '2020-01-01' }] }],
      ['grant-policy-change', {}, { '.headlock.yml': 'version: 1\nrules: [{ id: ci, checks: {} }]\n' }],
      ['check-missing', { rules: [{ id: 'ci', checks: { require: ['test', 'lint'] } }] }],
      [
        'frozen',
        { rules: [CI, { id: 'ice', freeze: { zone: 'UTC', dates: [{ from: '2020-01-01', to: '2099-01-01' }] } }] },
      ],
    ])("under %s the writer's credential is not used", async (code, policy, files) => {
      const { change, writer } = await scene(policy, files);
      expect(gist(await writer.merge(change))).toBe(`none ${code}`);
      expect([wire.requests.filter(byWriter), await change.state(), await writer.story()]).toEqual([[], 'open', []]);
    });

    test('shadow mode needs no credential, and records once what it would have done', async () => {
      const { world, change } = await scene({ mode: 'shadow' });
      const writer = writerIn(world, { wire, env: { HEADLOCK_WRITER_TOKEN: '' } });
      expect((await writer.merge(change)).outcome.message).toContain('The writer would merge');
      expect((await writer.sweep()).changes.map(gist)).toEqual(['shadow shadow-mode']);
      expect([writes(), await writer.story()]).toEqual([[], ['shadow merge']]);
    });

    test("the read token never stands in for the writer's", async () => {
      const { world, change } = await scene();
      const writer = writerIn(world, { wire, env: { HEADLOCK_WRITER_TOKEN: '' } });
      await expect(writer.merge(change)).rejects.toThrow("writer's own credential");
      expect(writes()).toEqual([]);
    });

    test('a push that overtakes the write is not merged', async () => {
      const { world, change, writer } = await scene();
      const before = await world.tip('main');
      wire.before(isMerge, () => change.push({ 'late.txt': 'unread\n' }));
      expect((await writer.merge(change)).action).toBe('none');
      expect([await world.tip('main'), await writer.story()]).toEqual([before, ['intent', 'outcome refused']]);
    });

    test('a retarget after the judgement is caught by the last look', async () => {
      const { world, change, writer } = await scene();
      await world.commit({ 'r.txt': 'r\n' }, { branch: 'release' });
      wire.before(byWriter, () => change.retarget('release'));
      expect([(await writer.merge(change)).action, writes()]).toEqual(['none', []]);
    });

    test('a grant that is withdrawn after the judgement is caught by the last look', async () => {
      const { world, change, writer } = await scene();
      wire.before(byWriter, () => changePolicy(world, { grants: [] }));
      expect([gist(await writer.merge(change)), writes()]).toEqual(['none grant-missing', []]);
    });

    test('a lost answer is settled by reading', async () => {
      const { change, writer } = await scene();
      wire.fail(isMerge, '502');
      expect([gist(await writer.merge(change)), writes().length]).toEqual(['merged merged', 1]);
      expect(await writer.story()).toEqual(MERGED_STORY);
    });

    test('a write that may yet land holds, and is not sent again', async () => {
      const { change, writer } = await scene();
      wire.fail(isMerge, respond(502, { message: 'Bad Gateway' }));
      expect(gist(await writer.merge(change))).toBe('none merge-unclear');
      expect(gist(await writer.merge(change))).toBe('none merge-in-progress');
      expect([writes().length, await writer.story()]).toEqual([1, ['intent']]);
    });

    test('writers that share a ledger send one write', async () => {
      const { change, writer } = await scene();
      const results = await Promise.all([1, 2, 3].map(() => writer.merge(change)));
      expect(results.filter(({ action }) => action === 'merged')).toHaveLength(1);
      expect([writes().length, await writer.story()]).toEqual([1, MERGED_STORY]);
    });

    test("a grant's hourly cap makes the next change wait", async () => {
      const { world, change, writer } = await scene({ grants: [{ ...GRANT, 'max-per-hour': 1 }] });
      const second = await readyChange(world, { 'b.txt': 'b\n' });
      expect(gist(await writer.merge(change))).toBe('merged merged');
      await world.commit({ 'c.txt': 'c\n' });
      const capped = await writer.merge(second);
      expect([gist(capped), capped.outcome.status, await second.state()]).toEqual([
        'none grant-cap',
        'pending',
        'open',
      ]);
      expect(Date.parse(capped.outcome.retryAt) - Date.now()).toBeGreaterThan(3_000_000);
    });

    test('no command turns a head green while another open change at that head is not allowed', async () => {
      const world = await grantingWorld(forge, { grants: [] });
      await world.commit({ 'r.txt': 'r\n' }, { branch: 'scratch' });
      const unreviewed = await world.open({ 'a.txt': 'a\n' });
      const allowed = await world.open(null, { branch: unreviewed.branch, base: 'scratch' });
      // Only a branch's pipeline is shared on GitLab.
      if (world.forge === 'gitlab') allowed.pipeline('branch').job('test', 'success');
      else await allowed.check('test', 'success');
      await allowed.review('alice', 'approve');
      const writer = writerIn(world);
      const told = [];
      const publish = ({ url }) => check(url, { env: world.env, publish: true, onWithheld: (why) => told.push(why) });
      const statuses = async () => (await unreviewed.statuses()).filter(({ context }) => context === 'headlock');

      expect((await publish(allowed)).verdict).toBe('allow');
      await writer.merge(allowed, { publish: true });
      await writer.sweep({ publish: true });
      await publish(unreviewed);
      const reason = expect.stringContaining(`Pull request ${unreviewed.number} has this head too: `);
      expect([await statuses(), told]).toMatchObject([[{ state: 'pending', description: reason }], [reason]]);

      await unreviewed.review('alice', 'approve');
      await publish(unreviewed);
      expect((await statuses()).at(-1).state).toBe('success');
    });

    test('a sweep merges five ready pull requests, though each merge moves the base under the rest', async () => {
      const world = await grantingWorld(forge);
      const changes = [];
      for (const name of 'abcde') changes.push(await readyChange(world, { [`${name}.txt`]: `${name}\n` }));
      const swept = await writerIn(world).sweep({ publish: true });
      expect([swept.changes.map(gist), swept.failures]).toEqual([Array(5).fill('merged merged'), []]);
      const statuses = (await Promise.all(changes.map((change) => change.statuses()))).flat();
      expect(statuses.filter(({ context, state }) => context === 'headlock' && state !== 'success')).toEqual([]);
    });

    test('a clock that is two hours behind the forge merges nothing, and says so', async () => {
      const until = new Date(Date.now() + HOUR_MS).toISOString();
      const { change, writer } = await scene({ grants: [{ ...GRANT, until }] });
      wire.clockLeadMs = 2 * HOUR_MS;
      expect((await writer.merge(change)).outcome).toMatchObject({
        code: 'clock-skewed',
        message: expect.stringContaining('clock is 2h behind'),
      });
      expect([writes(), await writer.story()]).toEqual([[], []]);
      wire.clockLeadMs = 60_000;
      expect(gist(await writer.merge(change))).toBe('merged merged');
    });

    test('a sweep merges the granted changes, and says why not the others', async () => {
      const grants = [{ ...GRANT, when: { 'only-paths': 'src/**' } }];
      const { world, change, writer } = await scene({ rules: [CI, APPROVED], grants });
      const red = await readyChange(world, { 'src/red.ts': 'red\n' });
      await red.check('test', 'failure');
      const uncovered = await readyChange(world, { 'deploy.sh': 'true\n' });
      const second = await readyChange(world, { 'src/second.ts': 'second\n' });
      const { changes, failures } = await writer.sweep();
      expect([changes.map(({ action }) => action), failures]).toEqual([['merged', 'none', 'none', 'merged'], []]);
      const states = await Promise.all([change, red, uncovered, second].map((each) => each.state()));
      expect(states).toEqual(['merged', 'open', 'open', 'merged']);
      expect(await writer.story()).toEqual([...MERGED_STORY, ...MERGED_STORY]);
    });
  });
}
