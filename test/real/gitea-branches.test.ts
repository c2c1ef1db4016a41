import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { describeBranchFaultContract } from '../contract/branch-faults.ts';
import { branchesOf, describeBranchesContract, fileOf, mergedFrom, tapped, withLedger } from '../contract/branches.ts';
import { scratchFolder } from '../support/cli.ts';
import { runBlocks } from '../support/docs.ts';
import { startGitea } from '../worlds/gitea/index.ts';
import { editJson } from '../worlds/tap.ts';

describeBranchesContract('Gitea', startGitea);
describeBranchFaultContract('Gitea', startGitea);

describe('what only a real forge shows', () => {
  let forge;
  beforeAll(async () => {
    forge = await startGitea();
  });
  afterAll(() => forge?.stop());

  test('the restore command works, whatever the name, and the token is on no command line', async () => {
    const world = await forge.world();
    const name = "it's/$(date);é&#1";
    const { head } = await mergedFrom(world, name);
    const [bin, cwd] = [scratchFolder(), scratchFolder()];
    const { stdout: git } = await execa('sh', ['-c', 'command -v git']);
    writeFileSync(join(bin, 'git'), `#!/bin/sh\necho "$@" >>${bin}/calls\nexec ${git} "$@"\n`, { mode: 0o755 });
    const env = withLedger({ ...world.writerEnv, PATH: `${bin}:${process.env.PATH}` });
    const { deletion } = (await branchesOf(world.repoUrl, env, '--delete')).named[name];
    expect(await world.tip(name)).toBeNull();
    const calls = readFileSync(join(bin, 'calls'), 'utf8');
    expect(calls).toContain(`--force-with-lease=refs/heads/${name}:${head}`);
    expect(calls).not.toMatch(new RegExp(`${world.tokens.writer}|Authorization`));

    const signIn = `git init -q && git config http.extraHeader 'Authorization: token ${world.tokens.owner}'`;
    await runBlocks([signIn, deletion.restore], { cwd });
    expect(await world.tip(name)).toBe(head);
  });

  test('a rebase of several commits is integrated, and an unrelated history is an orphan', async () => {
    const world = await forge.world();
    const change = await world.open({ 'a.txt': '1\n' }, { branch: 'several' });
    await change.push({ 'a.txt': '2\n', 'b.txt': 'b\n' });
    await world.commit(fileOf('ahead'));
    await change.merge({ method: 'rebase' });
    await world.clone.push(
      world.remote,
      'owner',
      await world.clone.commit(null, fileOf('site'), 'owner', 'Site'),
      'pages',
    );
    let long = await world.clone.obtain(world.remote, await world.tip('main'));
    for (let n = 0; n < 51; n++) long = await world.clone.commit(long, fileOf(n), 'owner', 'More');
    await world.clone.push(world.remote, 'owner', long, 'long');
    const { states, named } = await branchesOf(world.repoUrl, world.env);
    expect(states).toEqual({ main: 'protected', several: 'integrated', pages: 'orphan', long: 'orphan' });
    expect(named.long.reason).toContain('is ahead of main');
  });

  test('a head that a racing push put on a merged pull request is not believed', async () => {
    const world = await forge.world();
    const { head, number } = await mergedFrom(world, 'raced');
    const late = await world.commit(fileOf('late'), { branch: 'raced' });
    // The race is too rare to wait for, so its result is put on the wire: the head and the diff include the push.
    const diff = await world.clone.git('owner', ['diff', `${head}^`, late]);
    const { wire, url, env } = await tapped(world);
    wire.fail(
      /pulls\?state=all/,
      editJson(([pull]) => (pull.head.sha = late)),
    );
    wire.fail(new RegExp(`pulls/${number}\\.diff`), async (forward) => ({
      ...(await forward()),
      headers: {},
      body: Buffer.from(diff),
    }));
    const { raced } = (await branchesOf(url, env, '--delete')).named;
    expect(raced).toMatchObject({
      state: 'moved-after-merge',
      reason: expect.stringContaining('differs from the tip'),
    });
    expect(await world.tip('raced')).toBe(late);
  });

  test('a migrated merge that names no commit proves nothing, and spoils no other branch', async () => {
    const world = await forge.world();
    for (const name of ['migrated', 'usual']) await mergedFrom(world, name);
    const { wire, url, env } = await tapped(world);
    wire.fail(
      /pulls\?state=all/,
      editJson(([pull]) => (pull.merge_commit_sha = '')),
    );
    expect((await branchesOf(url, env)).states).toMatchObject({ migrated: 'moved-after-merge', usual: 'integrated' });
  });

  test('in a fork, a branch with an open change at the parent is active', async () => {
    const world = await forge.world();
    await world.open(fileOf('offer'), { branch: 'offer', fork: true, by: 'alice' });
    const env = { ...world.env, GITEA_TOKEN: world.tokens.alice };
    expect((await branchesOf(world.repoUrl.replace('/acme/', '/alice/'), env)).states.offer).toBe('active');
  });
});
