// What `check` must do on every forge.
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { check } from '../../src/index.ts';
import { headlock, scratchFolder } from '../support/cli.ts';
import { APPROVED, CI, expectVerdict, messagesOf, policyText, readyChange, worldWith } from '../support/judging.ts';
import { fullsendReport, greptileSummary } from '../support/reviewer-bodies.ts';
import { testPeople } from './people.ts';

const CODE = { 'src/app.ts': 'export const app = 1;\n' };
const NOTES = 'Keep changes small.\nRun the tests.\nExplain why.\nAsk when unsure.\n';

export function describeCheckContract(name, startForge) {
  describe(`check on ${name}`, () => {
    let forge;
    beforeAll(async () => {
      forge = await startForge();
    });
    afterAll(() => forge?.stop());

    describe('people', () => {
      testPeople(() => forge);
    });

    test('follows a change from open, through red, green and approval, to a late push', async () => {
      const world = await worldWith(forge, [CI, APPROVED]);
      const change = await world.open(CODE);
      await expectVerdict(world, change, 'wait', 'approval-missing', 'check-missing');
      await change.check('test', 'running');
      await expectVerdict(world, change, 'wait', 'approval-missing', 'check-running');
      await change.check('test', 'failure');
      await expectVerdict(world, change, 'hold', 'approval-missing', 'check-failed');
      await change.check('test', 'success');
      await change.review('alice', 'approve');
      const allowed = await expectVerdict(world, change, 'allow');
      expect(allowed).toMatchObject({
        head: change.head,
        policy: { origin: 'repository', commit: await world.tip('main') },
      });
      expect(messagesOf(allowed)).toContain('test after a retry');

      await change.push({ 'src/late.ts': 'export const late = 1;\n' });
      const late = await check(change.url, { env: world.env });
      expect(late).toMatchObject({ verdict: 'wait', head: change.head });
      await change.check('test', 'success');
      expect((await check(change.url, { env: world.env })).verdict).toBe('wait');
      await change.review('alice', 'approve');
      await expectVerdict(world, change, 'allow');
    });

    test('a force-push leaves neither the checks nor the approval', async () => {
      const world = await worldWith(forge, [CI, APPROVED]);
      const change = await readyChange(world);
      await change.push({ 'src/app.ts': 'export const app = 2;\n' }, { force: true });
      const { results } = await check(change.url, { env: world.env });
      expect(results.filter(({ status }) => status === 'pending').map(({ id }) => id)).toEqual(['ci', 'approved']);
    });

    test('an approval given before CI first reports still counts', async () => {
      const world = await worldWith(forge, [CI, APPROVED]);
      const change = await world.open(CODE);
      await change.review('alice', 'approve');
      await change.check('test', 'success');
      await expectVerdict(world, change, 'allow');
    });

    test('a retarget needs a new review and new CI', async () => {
      const world = await worldWith(forge, [CI, APPROVED]);
      await world.commit({ 'beta.txt': 'beta\n' }, { branch: 'beta' });
      const change = await readyChange(world);
      await change.retarget('beta');
      await expectVerdict(world, change, 'wait', 'approval-stale', 'check-stale');
      await change.push({ 'src/more.ts': 'export {};\n' });
      await change.check('test', 'success');
      await change.review('alice', 'approve');
      await expectVerdict(world, change, 'allow');
    });

    test('a red optional check holds, and a skipped required one too', async () => {
      const world = await worldWith(forge, [CI]);
      const change = await world.open(CODE);
      await change.check('test', 'skipped');
      await change.check('lint', 'success');
      await expectVerdict(world, change, 'hold', 'check-skipped');
      await change.check('test', 'success');
      await expectVerdict(world, change, 'allow');
      await change.check('scan', 'failure');
      await expectVerdict(world, change, 'hold', 'check-failed');
      await change.check('scan', 'skipped');
      await expectVerdict(world, change, 'hold', 'check-failed');
    });

    test('a red check past the first page holds', async () => {
      const world = await worldWith(forge, [CI]);
      const change = await world.open(CODE);
      await change.check('zz scan', 'failure');
      for (let index = 0; index < 104; index++) await change.check(`job ${index}`, 'success');
      await change.check('test', 'success');
      await change.check('aa scan', 'failure');
      const held = await expectVerdict(world, change, 'hold', 'check-failed');
      expect(messagesOf(held)).toMatch(/zz scan.*aa scan|aa scan.*zz scan/);
    });

    test('only independent writers approve, a comment erases nothing, and a request for changes stands', async () => {
      const world = await worldWith(forge, [APPROVED]);
      const change = await world.open(CODE);
      await change.push({ 'src/help.ts': 'export {};\n' }, { by: 'bob' });
      await change.review('stranger', 'approve');
      await change.review('bob', 'approve');
      await expectVerdict(world, change, 'wait', 'approval-missing');
      await change.review('alice', 'approve');
      await change.review('alice', 'comment', { body: 'One more thought.' });
      await change.review('stranger', 'request-changes', { body: 'No.' });
      await expectVerdict(world, change, 'allow');
      await change.review('bob', 'request-changes', { body: 'Wait.' });
      await expectVerdict(world, change, 'hold', 'changes-requested');
      await change.review('bob', 'approve');
      await expectVerdict(world, change, 'allow');
      await change.dismiss('alice');
      await expectVerdict(world, change, 'wait', 'approval-missing');
    });

    test('a guarded file that is renamed away, or hidden behind a page of others, needs its owner', async () => {
      const guarded = (world) => [
        CI,
        { id: 'auth', when: { paths: ['zone/**'] }, approvals: { from: [world.login('bob')] } },
      ];
      const world = await worldWith(forge, guarded, { files: { 'zone/notes.md': NOTES } });
      const renaming = await readyChange(world, { 'zone/notes.md': null, 'docs/notes.md': NOTES });
      await expectVerdict(world, renaming, 'wait', 'approval-missing');
      await renaming.review('bob', 'approve');
      await expectVerdict(world, renaming, 'allow');

      const many = Object.fromEntries(
        Array.from({ length: 120 }, (_, index) => [`src/f${index}.ts`, `export const n = ${index};\n`]),
      );
      await expectVerdict(
        world,
        await readyChange(world, { ...many, 'zone/key.ts': 'export {};\n' }),
        'wait',
        'approval-missing',
      );
      await expectVerdict(world, await readyChange(world, many), 'allow');
    });

    test("the default branch's policy judges a change that weakens it, and a human must approve that", async () => {
      const world = await worldWith(forge, [CI]);
      const change = await world.open({ '.headlock.yml': policyText([{ id: 'any', change: { 'max-files': 99 } }]) });
      await expectVerdict(world, change, 'wait', 'check-missing', 'gate-change-unapproved');
    });

    test('with no policy file the built-in policy is used, and named', async () => {
      const world = await forge.world();
      const change = await world.open(CODE);
      await expectVerdict(world, change, 'wait', 'approval-missing', 'checks-absent', 'review-missing');
      await change.check('test', 'success');
      await change.review('alice', 'approve');
      const { exitCode, stdout } = await headlock(['check', change.url], { env: world.env });
      expect(stdout).toContain('built-in policy');
      expect(exitCode).toBe(0);
    });

    test('a draft, a conflict and a closed change hold', async () => {
      const world = await worldWith(forge, [CI]);
      const draft = await world.open(CODE, { draft: true });
      expect((await check(draft.url, { env: world.env })).results[0]).toMatchObject({
        status: 'failed',
        code: 'change-draft',
      });
      const change = await readyChange(world, { 'README.md': 'mine\n' });
      await world.commit({ 'README.md': 'theirs\n' });
      await change.push({ 'README.md': 'still mine\n' });
      await change.check('test', 'success');
      await expectVerdict(world, change, 'hold', 'merge-conflict');
      await change.close();
      expect((await check(change.url, { env: world.env })).results[0]).toMatchObject({
        status: 'failed',
        code: 'change-not-open',
      });
    });

    test('an open thread holds until it is resolved', async () => {
      const world = await worldWith(forge, [{ id: 'threads', threads: {} }]);
      const change = await world.open(CODE);
      const thread = await change.thread('alice', 'src/app.ts');
      await expectVerdict(world, change, 'hold', 'threads-open');
      await thread.resolve();
      await expectVerdict(world, change, 'allow');
    });

    test('conditions read the author, the labels, the origin and the size', async () => {
      const rules = (world) => [
        {
          id: 'small',
          change: {
            authors: [world.login('coder')],
            labels: ['safe'],
            fork: false,
            base: ['main'],
            'max-lines': 1,
            'max-files': 1,
          },
        },
      ];
      const world = await worldWith(forge, rules);
      const change = await world.open(CODE);
      await expectVerdict(world, change, 'hold', 'label-missing');
      await change.label('safe');
      await expectVerdict(world, change, 'allow');
      const outside = await world.open({ 'a.ts': '1\n2\n', 'b.ts': '3\n' }, { by: 'stranger', fork: true });
      await expectVerdict(
        world,
        outside,
        'hold',
        'author-unlisted',
        'fork-mismatch',
        'label-missing',
        'too-many-files',
        'too-many-lines',
      );
    });

    test('a symlink or a mode change is no plain file', async () => {
      const world = await worldWith(forge, [{ id: 'docs', change: { 'only-paths': ['docs/**'] } }], {
        files: { 'docs/run.sh': NOTES },
      });
      await expectVerdict(world, await world.open({ 'docs/a.md': 'a\n' }), 'allow');
      await expectVerdict(
        world,
        await world.open({ 'docs/b.md': { content: '../src/app.ts', mode: '120000' } }),
        'hold',
        'file-kind',
      );
      await expectVerdict(
        world,
        await world.open({ 'docs/run.sh': { content: NOTES, mode: '100755' } }),
        'hold',
        'file-kind',
      );
    });

    test("Greptile's score counts for the head that it names, and only from its account", async () => {
      const world = await worldWith(forge, (world) => [
        { id: 'ai', review: { by: 'greptile', account: world.login('greptile') } },
      ]);
      const change = await world.open(CODE);
      const post = (by, score, commit) => change.review(by, 'comment', { body: greptileSummary(score, commit) });
      const first = change.head;
      await post('stranger', 5, first);
      await expectVerdict(world, change, 'wait', 'review-missing');
      await post('greptile', 5, first);
      await expectVerdict(world, change, 'allow');
      await change.push({ 'src/late.ts': 'export {};\n' });
      await post('greptile', 5, first);
      await expectVerdict(world, change, 'wait', 'review-stale');
      await post('greptile', 3, change.head);
      await expectVerdict(world, change, 'hold', 'review-score-low');
    });

    test("a comment of Greptile's that someone else edited never allows", async () => {
      const world = await worldWith(forge, (world) => [
        { id: 'ai', review: { by: 'greptile', account: world.login('greptile') } },
      ]);
      const change = await world.open(CODE);
      const comment = await change.comment('greptile', greptileSummary(2, change.head));
      await comment.edit('coder', greptileSummary(5, change.head));
      expect((await check(change.url, { env: world.env })).results[0].code).toBe(
        world.forge === 'gitea' ? 'review-missing' : 'review-edited',
      );
    });

    test("a reviewer's approval is no human's", async () => {
      const rules = (world) => [{ id: 'ai', review: { by: 'fullsend', account: world.login('fullsend') } }, APPROVED];
      const world = await worldWith(forge, rules);
      const change = await world.open(CODE);
      await change.review('fullsend', 'approve', { body: fullsendReport(change.head, { action: 'approve' }) });
      await expectVerdict(world, change, 'wait', 'approval-missing');
    });

    test('writes nothing without --publish, publishes only what changed, and never waits for its own status', async () => {
      const world = await worldWith(forge, [CI, APPROVED]);
      const change = await world.open(CODE);
      await change.check('test', 'success');
      const published = async () =>
        (await change.statuses()).filter(({ context }) => context === 'headlock').map(({ state }) => state);
      const run = async (...flags) => (await headlock(['check', change.url, ...flags], { env: world.env })).exitCode;
      expect([await run(), await published()]).toEqual([8, []]);
      expect([await run('--publish'), await run('--publish'), await published()]).toEqual([8, 8, ['pending']]);
      await change.review('alice', 'approve');
      expect([await run('--publish'), await run('--publish'), await published()]).toEqual([
        0,
        0,
        ['pending', 'success'],
      ]);
    });

    test('saved evidence replays offline to the same decision', async () => {
      const world = await worldWith(forge, [CI, APPROVED]);
      const change = await readyChange(world);
      const cwd = scratchFolder();
      const live = await headlock(['check', change.url, '--save', 'e.json', '--format', 'json'], {
        env: world.env,
        cwd,
      });
      const replayed = await headlock(['check', 'e.json', '--format', 'json'], { cwd });
      expect(replayed.json()).toEqual(live.json());
      expect([live.exitCode, replayed.exitCode]).toEqual([0, 0]);
    });

    test('a missing change, a refused token and an invalid policy each exit 2 with one message', async () => {
      const world = await worldWith(forge, [{ id: 'ci', cheks: {} }]);
      const change = await world.open(CODE);
      const refused = Object.fromEntries(
        Object.entries(world.env).map(([key, value]) => [key, key.endsWith('TOKEN') ? 'not-the-token' : value]),
      );
      for (const [url, env, message] of [
        [change.url.replace(/\d+$/, '999'), world.env, /does not exist/],
        [change.url, refused, /refused the token in \w+_TOKEN/],
        [change.url, world.env, /\.headlock\.yml:4:5: Unknown key "cheks".*Did you mean "checks"/],
      ]) {
        const { exitCode, stdout, stderr } = await headlock(['check', url], { env });
        expect({ exitCode, stdout, stderr }).toEqual({
          exitCode: 2,
          stdout: '',
          stderr: expect.stringMatching(message),
        });
        expect(stderr).not.toMatch(/not-the-token|\n\s+at /);
      }
    });
  });
}
