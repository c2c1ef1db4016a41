// What `headlock branches` must do on every forge.
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { headlock, scratchFolder } from '../support/cli.ts';
import { rateLimit, tap } from '../worlds/tap.ts';

export const withLedger = (env) => ({ ...env, HEADLOCK_LEDGER: join(scratchFolder(), 'ledger.db') });
export const fileOf = (name) => ({ [`${name}.txt`]: `${name}\n` });

export async function mergedFrom(world, branch, method = 'squash', files = fileOf(branch)) {
  const change = await world.open(files, { branch });
  await change.merge({ method });
  return change;
}

/** The JSON output, with each branch by its name. */
export async function branchesOf(url, env, ...flags) {
  const { exitCode, stdout, stderr } = await headlock(['branches', url, '--format', 'json', ...flags], { env });
  expect(stderr).toMatch(/^(headlock: Rate limit reached.*)?$/);
  const { branches } = JSON.parse(stdout);
  const by = (field) => Object.fromEntries(branches.map((branch) => [branch.name, field(branch)]));
  return { exitCode, named: by((branch) => branch), states: by(({ state }) => state) };
}

export async function entriesOf(env, kind) {
  const lines = (await headlock(['ledger', 'export'], { env })).stdout.split('\n');
  return lines.map((line) => JSON.parse(line)).flatMap((entry) => (entry.kind === kind ? entry.body : []));
}

export async function tapped(world) {
  const wire = await tap(world);
  onTestFinished(() => wire.stop());
  return { wire, url: wire.url(world.repoUrl), env: withLedger(wire.writerEnv) };
}

const isDeletion = ({ isWrite }) => isWrite;
export const isOpenList = ({ path, body }) => /state=open|states: OPEN|"state":"opened"/.test(path + body);

export function describeBranchesContract(name, startForge) {
  describe(`branches on ${name}`, () => {
    let forge;
    beforeAll(async () => {
      forge = await startForge();
    });
    afterAll(() => forge?.stop());

    test('gives each branch its state, writes nothing unasked, and then deletes only the integrated', async () => {
      const world = await forge.world();
      await world.commit(fileOf('old'), { branch: 'diverged' });
      for (const method of ['merge', 'squash', 'rebase']) await mergedFrom(world, `done/${method}`, method);
      const moved = await mergedFrom(world, 'moved');
      await world.commit(fileOf('late'), { branch: 'moved', message: 'Too late' });
      await world.open(fileOf('draft'), { branch: 'draft', draft: true });
      await (await world.open(fileOf('closed'), { branch: 'closed' })).close();
      await mergedFrom(world, 'release');
      await world.protect('release', {});
      await world.commit(fileOf('new'), { branch: 'ahead' });

      const { wire, url, env } = await tapped(world);
      const { exitCode, states, named } = await branchesOf(url, env);
      const kept = {
        main: 'protected',
        release: 'protected',
        draft: 'active',
        moved: 'moved-after-merge',
        closed: 'closed-unmerged',
        ahead: 'orphan',
        diverged: 'orphan',
      };
      const done = ['done/merge', 'done/rebase', 'done/squash'];
      expect(states).toEqual({ ...kept, ...Object.fromEntries(done.map((each) => [each, 'integrated'])) });
      expect(Object.keys(named).filter((each) => named[each].deletable)).toEqual(done);
      expect(exitCode).toBe(1);
      expect(named.moved).toMatchObject({ changes: [{ number: moved.number }], stranded: [{ title: 'Too late' }] });
      expect(named.draft.reason).toContain('is a draft');
      expect(named.ahead.reason).toContain('is ahead of main');
      expect(named.diverged.reason).toContain('has diverged from main');
      expect(wire.requests.filter(isDeletion)).toEqual([]);
      expect(JSON.stringify(wire.requests)).not.toContain(env.HEADLOCK_WRITER_TOKEN);

      const { stdout } = await headlock(['branches', url, '--delete'], { env });
      expect(stdout).toContain('10 branches, 3 deletable, 3 deleted.');
      expect(stdout).toContain(`git push ${url}.git ${named['done/squash'].tip}:refs/heads/done/squash`);
      expect((await branchesOf(url, env)).states).toEqual(kept);
      expect((await entriesOf(env, 'branch-deletion')).map(({ result }) => result)).toEqual(done.map(() => 'deleted'));
    });

    test('the default branch may hold a tip that no change into it had', async () => {
      const world = await forge.world();
      await world.commit(fileOf('base'), { branch: 'base' });
      for (const method of ['merge', 'squash'])
        await (await world.open(fileOf(method), { branch: method, base: 'base' })).merge({ method });
      await mergedFrom(world, 'base', 'merge');
      const { states, named } = await branchesOf(world.repoUrl, world.env);
      expect(states).toEqual({ main: 'protected', base: 'integrated', merge: 'integrated', squash: 'unobserved' });
      expect(named.squash.reason).toContain('merged its tip into base');
    });

    test("a fork's change says nothing of the branch of the same name here", async () => {
      const world = await forge.world();
      await (await world.open(fileOf('a'), { branch: 'fix', fork: true, by: 'stranger' })).merge({ method: 'squash' });
      await (await world.open(fileOf('b'), { branch: 'main', fork: true, by: 'stranger' })).close();
      const tips = [await world.commit(fileOf('ours'), { branch: 'fix' }), await world.tip('main')];
      const { states } = await branchesOf(world.repoUrl, withLedger(world.writerEnv), '--delete');
      expect(states).toEqual({ main: 'protected', fix: 'orphan' });
      expect([await world.tip('fix'), await world.tip('main')]).toEqual(tips);
    });

    test('the base of a stacked change stays until that is retargeted', async () => {
      const world = await forge.world();
      await mergedFrom(world, 'fix/958');
      const stacked = await world.open(fileOf('next'), { base: 'fix/958' });
      const run = async () =>
        (await branchesOf(world.repoUrl, withLedger(world.writerEnv), '--delete')).named['fix/958'];
      expect(await run()).toMatchObject({ state: 'protected', changes: [{ number: stacked.number }] });
      await stacked.retarget('main');
      expect((await run()).deletion.result).toBe('deleted');
      expect([await world.tip('fix/958'), await stacked.state()]).toEqual([null, 'open']);
    });

    test("one branch's merge does not authorise deleting another, and globs narrow the run", async () => {
      const world = await forge.world();
      for (const branch of ['quickfix/title-tag', 'quickfix/keep', 'other']) await mergedFrom(world, branch);
      await world.commit(fileOf('unmerged'), { branch: 'quickfix/title' });
      const flags = ['--delete', '--only', 'quickfix/*', '--except', '*/keep'];
      const { states, exitCode } = await branchesOf(world.repoUrl, withLedger(world.writerEnv), ...flags);
      expect([exitCode, states]).toEqual([0, { 'quickfix/title': 'orphan', 'quickfix/title-tag': 'integrated' }]);
      const left = (await branchesOf(world.repoUrl, world.env)).states;
      expect(Object.keys(left)).toEqual(['main', 'other', 'quickfix/keep', 'quickfix/title']);
    });

    test('seven commits pushed after the merge are kept and named', async () => {
      const world = await forge.world();
      await mergedFrom(world, 'feature');
      const late = [];
      for (let n = 1; n <= 7; n++)
        late.push({
          sha: await world.commit(fileOf(n), { branch: 'feature', message: `Late ${n}` }),
          title: `Late ${n}`,
        });
      const { named } = await branchesOf(world.repoUrl, withLedger(world.writerEnv), '--delete');
      expect(named.feature).toMatchObject({ state: 'moved-after-merge', deletable: false, stranded: late });
      expect(named.feature.reason).toContain('Stranded: 7 commits.');
      expect(await world.tip('feature')).toBe(late[6].sha);
    });

    test('the tip is in the ledger before the write, and a push at the last moment keeps the branch', async () => {
      const world = await forge.world();
      const [raced, calm] = [await mergedFrom(world, 'raced'), await mergedFrom(world, 'calm')];
      const { wire, url, env } = await tapped(world);
      let recorded;
      let late;
      wire.before(isDeletion, async () => {
        recorded = await entriesOf(env, 'branch-tip');
        late = await world.commit(fileOf('late'), { branch: 'raced' });
      });
      const { named, exitCode } = await branchesOf(url, env, '--delete');
      expect(recorded.map(({ tip }) => tip).toSorted()).toEqual([raced.head, calm.head].toSorted());
      expect([exitCode, named.raced.deletion.result, await world.tip('raced')]).toEqual([1, 'kept', late]);
      expect([named.calm.deletion.result, await world.tip('calm')]).toEqual(['deleted', null]);
    });

    test('a change stacked on a branch after it was judged keeps it', async () => {
      const world = await forge.world();
      const { head } = await mergedFrom(world, 'base');
      const { wire, url, env } = await tapped(world);
      let looks = 0;
      wire.before(
        (request) => isOpenList(request) && ++looks === 2,
        () => world.open(fileOf('next'), { base: 'base' }),
      );
      const { deletion } = (await branchesOf(url, env, '--delete')).named.base;
      expect([deletion, await world.tip('base')]).toEqual([
        { result: 'kept', reason: 'The branch is now in use by #2.' },
        head,
      ]);
    });

    test('a lost answer is settled by reading, and the write is not sent again', async () => {
      const world = await forge.world();
      await mergedFrom(world, 'done');
      for (const [fault, result] of [
        ['500', 'unclear'],
        ['502', 'deleted'],
      ]) {
        const { wire, url, env } = await tapped(world);
        wire.fail(isDeletion, fault);
        expect((await branchesOf(url, env, '--delete')).named.done.deletion.result).toBe(result);
        expect(wire.requests.filter(isDeletion)).toHaveLength(1);
      }
    });

    test("deleting needs the writer's credential and a ledger, and shows no token", async () => {
      const world = await forge.world();
      const { head } = await mergedFrom(world, 'done');
      const run = (env) => headlock(['branches', world.repoUrl, '--delete'], { env });
      expect(await run(withLedger(world.env))).toMatchObject({
        exitCode: 2,
        stderr: expect.stringContaining("Deleting needs the writer's own credential"),
      });
      expect((await run({ ...world.writerEnv, HEADLOCK_LEDGER: scratchFolder() })).exitCode).toBe(2);
      const wrong = await run(withLedger({ ...world.env, HEADLOCK_WRITER_TOKEN: 'not-the-token' }));
      expect(wrong).toMatchObject({
        exitCode: 1,
        stdout: expect.stringContaining('refused the token in HEADLOCK_WRITER_TOKEN'),
      });
      expect(wrong.stdout).not.toContain('not-the-token');
      expect(await world.tip('done')).toBe(head);
    });

    test('a rate limit is waited out, unless it outlasts --timeout', async () => {
      const world = await forge.world();
      await mergedFrom(world, 'done');
      const { wire, url, env } = await tapped(world);
      wire.fail(isOpenList, rateLimit({ seconds: 4 }), { times: 2 });
      const { done } = (await branchesOf(url, env, '--timeout', '1s')).named;
      expect(done).toMatchObject({ state: 'unobserved', reason: expect.stringContaining('rate limit') });
      expect((await branchesOf(url, env)).states.done).toBe('integrated');
    });
  });
}
