import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { describeBranchFaultContract } from '../contract/branch-faults.ts';
import { branchesOf, describeBranchesContract, fileOf, mergedFrom, tapped } from '../contract/branches.ts';
import { headlock } from '../support/cli.ts';
import { blocksOf, runBlocks } from '../support/docs.ts';
import { startGitHub } from '../worlds/github/index.ts';
import { failField, rateLimit } from '../worlds/tap.ts';

describeBranchesContract('GitHub', startGitHub);
describeBranchFaultContract('GitHub', startGitHub);

describe('what is particular to GitHub', () => {
  let forge;
  beforeAll(async () => {
    forge = await startGitHub();
  });
  afterAll(() => forge.stop());

  const countOf = (states, wanted) => Object.values(states).filter((state) => state === wanted).length;

  test('1,000 branches take at most 25 requests', async () => {
    const world = await forge.world();
    world.seed.branches(1000);
    const { wire, url, env } = await tapped(world);
    const { states } = await branchesOf(url, env);
    expect(['integrated', 'active', 'orphan'].map((state) => countOf(states, state))).toEqual([334, 333, 333]);
    expect(wire.requests.length).toBeLessThanOrEqual(25);
  });

  test('a query that is too heavy is halved, and deleting resumes after a rate limit', async () => {
    const world = await forge.world();
    world.seed.branches(160);
    const { wire, url, env } = await tapped(world);
    wire.fail(({ body }) => /"size":100|c50: /.test(body), failField());
    let writes = 0;
    wire.fail(({ isWrite }) => isWrite && ++writes === 2, rateLimit({ status: 200 }));
    expect((await branchesOf(url, env, '--delete')).exitCode).toBe(0);
    const { states } = await branchesOf(url, env);
    expect(['integrated', 'active', 'orphan'].map((state) => countOf(states, state))).toEqual([0, 53, 53]);
  });

  test('a ruleset protects, and a tip that cannot be read spoils only its own branch', async () => {
    const world = await forge.world();
    for (const branch of ['a', 'b', 'ruled']) await mergedFrom(world, branch);
    world.ruleset({ branches: ['ruled'], requiredChecks: ['test'] });
    const { wire, url, env } = await tapped(world);
    wire.fail(/graphql/, failField(['data', 'repository', 'refs', 'nodes', '0', 'target']));
    const { states } = await branchesOf(url, env);
    expect(states).toEqual({ a: 'unobserved', b: 'integrated', main: 'protected', ruled: 'protected' });
  });

  test("a change behind a branch's first ten is seen", async () => {
    const world = await forge.world();
    for (let n = 0; n < 11; n++) await (await world.open(fileOf(n), { branch: 'reused' })).close();
    await mergedFrom(world, 'reused');
    expect((await branchesOf(world.repoUrl, world.env)).named.reused).toMatchObject({ changes: [{ number: 12 }] });
  });

  test("a commit's title cannot drive the terminal, and a bad glob is refused", async () => {
    const world = await forge.world();
    await mergedFrom(world, 'moved');
    await world.commit(fileOf('late'), { branch: 'moved', message: 'Clear \u001b[2J' });
    const run = (...flags) => headlock(['branches', world.repoUrl, ...flags], { env: world.env });
    expect((await run()).stdout).toContain('Clear \\u001b[2J');
    expect(await run('--except', '@(a|b)')).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining('not usable'),
    });
  });

  test('the commands of branches.md run', async () => {
    const world = await forge.world();
    for (const branch of ['agent/done', 'release/1']) await mergedFrom(world, branch);
    const blocks = blocksOf('branches.md', 'sh').map((block) =>
      block.replaceAll('https://github.com/OWNER/REPO', world.repoUrl),
    );
    expect(await runBlocks(blocks, { env: world.writerEnv })).toContain('"restore":"git fetch');
    expect(Object.keys((await branchesOf(world.repoUrl, world.env)).states)).toEqual(['main', 'release/1']);
  });
});
