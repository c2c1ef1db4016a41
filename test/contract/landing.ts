// What `landing: update`, stacks and commit messages promise on every forge.
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { check } from '../../src/index.ts';
import { verifyReceipt } from '../../src/gate/receipt/index.ts';
import { headlock } from '../support/cli.ts';
import { APPROVED, CI } from '../support/judging.ts';
import { GRANT, gist, grantingWorld, KEYS, writerIn } from '../support/merging.ts';
import { connectWriter } from '../../src/forges/writers.ts';
import { locateChange } from '../../src/gate/target.ts';

export function describeLandingContract(name, startForge) {
  describe(`landing on ${name}`, () => {
    let forge;
    beforeAll(async () => {
      forge = await startForge();
    });
    afterAll(() => forge?.stop());

    async function scene(policy = {}) {
      const world = await grantingWorld(forge, { landing: undefined, ...policy });
      const writer = writerIn(world);
      const tested = new Set();
      async function ready(files, options = {}) {
        const change = await world.open(files, options);
        await change.check('test', 'success');
        await change.review('alice', 'approve');
        tested.add(change.head);
        return change;
      }
      /** CI reports on the head that the writer left. */
      async function ci(change, state) {
        const head = await world.tip(change.branch);
        expect([...tested]).not.toContain(head);
        tested.add(head);
        await change.check('test', state, { commit: head });
        return head;
      }
      const sweep = async () =>
        (await writer.sweep()).changes.map((each) => `${each.decision.change.number} ${each.outcome.code}`);
      const landing = async ({ url }) =>
        JSON.parse((await headlock(['check', url, '--format', 'json'], { env: world.env })).stdout).landing;
      const verdict = async ({ url }) => {
        const decision = await check(url, { env: world.env });
        return `${decision.verdict} ${decision.verdict === 'allow' ? '' : decision.results[0].code}`.trim();
      };
      async function messagesSince(tip, change) {
        const { reader } = await locateChange(change.url, world.env);
        const commits = await (await connectWriter(reader.site, world.writerEnv)).commitsBetween(
          tip,
          await world.tip('main'),
        );
        return commits.map(({ message }) => message.trim());
      }
      return { world, writer, tested, ready, ci, sweep, landing, verdict, messagesSince };
    }

    test('of a pair that breaks only together one lands, and the next needs no second approval', async () => {
      const { world, writer, ready, ci, sweep, landing, tested } = await scene();
      await ready({ 'rename.txt': 'new name\n' });
      const caller = await ready({ 'caller.txt': 'old name\n' });
      const docs = await ready({ 'docs.txt': 'words\n' });
      expect(await landing(docs)).toMatchObject({ state: 'ready', grant: GRANT.id });
      expect(await sweep()).toEqual(['1 merged', '2 branch-updating', '3 turn-waiting']);
      expect((await landing(docs)).state).toBe('behind');

      const combined = await ci(caller, 'running');
      expect((await landing(caller)).state).toBe('updating');
      expect([gist(await writer.merge(docs)), tested.has(await world.tip(docs.branch))]).toEqual([
        'none turn-waiting',
        true,
      ]);

      await caller.check('test', 'failure', { commit: combined });
      expect(await sweep()).toEqual(['2 check-failed', '3 branch-updating']);
      const head = await ci(docs, 'success');
      const merged = await writer.merge(docs, { wait: true, timeoutMs: 30_000 });
      expect([gist(merged), merged.decision.head, await caller.state()]).toEqual(['merged merged', head, 'open']);
      expect(await verifyReceipt(String(merged.receipt.seq), [KEYS.publicPem], writer.env)).toMatchObject({
        valid: true,
      });

      const audit = await headlock(['audit', world.repoUrl, '--format', 'json'], { env: writer.env });
      expect([audit.exitCode, audit.stdout.includes('approval-stale'), audit.stdout.includes(head)]).toEqual([
        0,
        false,
        true,
      ]);
    });

    test('reviews survive two updates, but a later objection counts', async () => {
      const { world, writer, ci, verdict } = await scene({
        rules: [CI, APPROVED, { id: 'ai', review: { by: (await forge.world()).login('reviewbot') } }],
      });
      const change = await world.open({ 'a.txt': 'a\n' });
      await change.check('test', 'success');
      await change.review('alice', 'approve');
      await change.review('reviewbot', 'approve');
      for (const path of ['one.txt', 'two.txt']) {
        await world.commit({ [path]: 'moved\n' });
        expect(gist(await writer.merge(change))).toBe('none branch-updating');
        await ci(change, 'success');
      }
      await expect.poll(() => verdict(change), { timeout: 15_000 }).toBe('allow');
      await change.review('reviewbot', 'request-changes');
      expect(await verdict(change)).toMatch(/^hold/);
    });

    test("an approval does not survive the author's own update, nor a change of the patch", async () => {
      const { world, ready, verdict } = await scene({ rules: [APPROVED] });
      const [own, altered] = [await ready({ 'a.txt': 'a\n' }), await ready({ 'b.txt': 'b\n' })];
      await world.commit({ 'one.txt': 'moved\n' });
      await own.updateBranch('coder');
      await altered.push({ 'b.txt': 'other\n' }, { by: 'writer' });
      await altered.updateBranch('writer');
      expect([await verdict(own), await verdict(altered)]).toEqual(['wait approval-stale', 'wait approval-stale']);
    });

    test('priority goes first, and CI that never comes ends its turn', async () => {
      const urgent = { ...GRANT, id: 'urgent', priority: 1, when: { paths: ['fix.txt'] } };
      const { world, ready, sweep } = await scene({ grants: [urgent, GRANT], queue: { timeout: '3s' } });
      const { branch, head } = await ready({ 'a.txt': 'a\n' });
      await ready({ 'fix.txt': 'fix\n' });
      await world.commit({ 'one.txt': 'moved\n' });
      expect(await sweep()).toEqual(['1 turn-waiting', '2 branch-updating']);
      await expect
        .poll(async () => (await sweep(), world.tip(branch)), { timeout: 20_000, interval: 1000 })
        .not.toBe(head);
    });

    test('a branch that may not be updated is told so, and blocks nobody', async () => {
      const { world, ready, sweep } = await scene();
      await ready({ 'a.txt': 'a\n' }, { fork: true, by: 'stranger' });
      await ready({ 'b.txt': 'b\n' });
      await world.commit({ 'one.txt': 'moved\n' });
      expect(await sweep()).toEqual(['1 update-refused', '2 branch-updating']);
    });

    test('an update waits for CI even where no rule asks for it', async () => {
      const { world, writer, ready, ci } = await scene({ rules: [APPROVED] });
      const change = await ready({ 'a.txt': 'a\n' });
      await world.commit({ 'one.txt': 'moved\n' });
      await writer.merge(change);
      await expect
        .poll(async () => (await writer.merge(change)).outcome.message, { timeout: 15_000 })
        .toContain('waits for test');
      const commit = await ci(change, 'failure');
      expect(gist(await writer.merge(change))).toBe('none update-failed');
      await change.check('test', 'success', { commit });
      expect(gist(await writer.merge(change))).toBe('merged merged');
    });

    test('the rule base counts the commits that the head lacks, and reads the checks of the tip', async () => {
      const rules = [{ id: 'fresh', base: { 'max-behind': 1, green: true } }];
      const { world, ready, verdict } = await scene({ mode: 'shadow', rules });
      const change = await ready({ 'a.txt': 'a\n' });
      const commit = await world.commit({ 'one.txt': 'moved\n' });
      await expect.poll(() => verdict(change), { timeout: 15_000 }).toBe('wait base-untested');
      await change.check('build', 'failure', { commit, by: 'bob' });
      expect(await verdict(change)).toBe('hold base-red');
      await change.check('build', 'success', { commit, by: 'bob' });
      await expect.poll(() => verdict(change), { timeout: 15_000 }).toBe('allow');
      await world.commit({ 'two.txt': 'moved\n' });
      expect(await verdict(change)).toBe('hold base-ahead');
    });

    test('two writers do not both merge onto one tip', async () => {
      const { writer, ready } = await scene();
      const changes = [await ready({ 'a.txt': 'a\n' }), await ready({ 'b.txt': 'b\n' })];
      const results = await Promise.all(changes.map((change) => writer.merge(change)));
      expect(results.filter(({ action }) => action === 'merged')).toHaveLength(1);
    });

    test('a stack lands bottom first, and the child is judged again', async () => {
      const { writer, ready } = await scene();
      const parent = await ready({ 'a.txt': 'a\n' });
      const child = await ready({ 'b.txt': 'b\n' }, { base: parent.branch });
      expect(gist(await writer.merge(child))).toBe('none stack-waiting');
      expect(gist(await writer.merge(parent))).toBe('merged merged');
      const { decision, action } = await writer.merge(child);
      expect([action, decision.change.base]).toEqual(['none', 'main']);
      expect(decision.results.map(({ code }) => code)).toContain('approval-stale');
    });

    test.each([
      [undefined, /^Fix \(skip ci\) \([#!]1\)\n\nWork \(ci skip\)$/],
      ['{title} by {grant}\n\nPull-Request: {number}', /^Fix \(skip ci\) by agents\n\nPull-Request: 1$/],
    ])("the author's [skip ci] stays out of the commit, with the template %j", async (message, expected) => {
      const { world, writer, ready, messagesSince } = await scene({
        grants: [{ ...GRANT, method: 'squash', message }],
      });
      const tip = await world.tip('main');
      const change = await ready({ 'a.txt': 'a\n' }, { title: 'Fix [skip ci]', message: 'Work [ci skip]' });
      expect(gist(await writer.merge(change))).toBe('merged merged');
      const messages = await messagesSince(tip, change);
      expect(messages.length).toBeGreaterThan(0);
      for (const text of messages) expect(text.replace(/\s+Co-(authored|committed)-by:.*/g, '')).toMatch(expected);
    });

    test.each([
      ['not-granted', { grants: [] }],
      ['shadow', { mode: 'shadow' }],
      ['queued', { landing: 'queue' }],
    ])('check says that an allowed pull request is %s', async (state, policy) => {
      const { ready, landing } = await scene(policy);
      expect((await landing(await ready({ 'a.txt': 'a\n' }))).state).toBe(state);
    });
  });
}
