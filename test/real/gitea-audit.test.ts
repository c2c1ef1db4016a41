import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { openWriter } from '../../src/forges/gitea/writer.ts';
import { parseRepoUrl } from '../../src/forges/urls.ts';
import { auditOf, gistsOf, newFile } from '../audit/support.ts';
import { describeAuditContract } from '../contract/audit.ts';
import { branchesOf } from '../contract/branches.ts';
import { CI, worldWith } from '../support/judging.ts';
import { startGitea } from '../worlds/gitea/index.ts';
import { secondAfter, until } from '../worlds/gitea/wait.ts';

describeAuditContract('Gitea', startGitea, { nextSecond: () => secondAfter(Date.now()), idleRequests: 4 });

describe('what only Gitea does', () => {
  let forge;
  beforeAll(async () => {
    forge = await startGitea();
  });
  afterAll(() => forge?.stop());

  test('a ref that is named like a commit or the base misleads no audit, branch state or writer', async () => {
    const world = await forge.world();
    const before = await world.tip('main');
    const change = await world.open(newFile(), { title: 'red' });
    await change.check('test', 'failure');
    await change.review('alice', 'approve');
    const landed = await change.merge({ method: 'squash', by: 'coder' });
    // As Gitea's revert button words it.
    const revert = await world.commit(newFile(), { message: `revert ${landed}\n\nrevert red` });
    const loose = await world.commit(newFile(), { branch: 'loose' });
    await change.check('test', 'success', { commit: loose });
    const shadows = [
      ...[change.head, landed, revert, loose].map((id) => `${id === change.head ? loose : before}:refs/heads/${id}`),
      `${loose}:refs/tags/main`,
    ];
    await world.clone.git('coder', ['push', '--quiet', world.remote, ...shadows]);

    const report = await auditOf(world);
    expect(gistsOf(report)).toEqual({ red: 'premature red-ci' });
    expect(report.merges).toMatchObject([{ mergedBy: 'coder', revertedBy: { byCommit: revert } }]);
    expect((await branchesOf(world.repoUrl, world.env)).states.loose).toBe('orphan');
    const { env } = world;
    const credential = { token: world.tokens.writer, source: 'HEADLOCK_WRITER_TOKEN' };
    const writer = openWriter({ site: parseRepoUrl(world.repoUrl, env), env, credential });
    expect((await writer.commitsBetween(before, revert)).map(({ sha }) => sha)).toEqual([landed, revert]);
  });

  describe('a rebase of two commits', () => {
    const steps = (...lines) => ({ 'steps.txt': `${lines.join('\n')}\n` });
    const REST = 'a b c d e f g h i j'.split(' ');

    async function opened() {
      const world = await worldWith(forge, [CI], { files: steps('act', ...REST) });
      const change = await world.open(steps('check', 'act', ...REST), { title: 'Check first', branch: 'work' });
      await change.push(steps('check', 'log', 'act', ...REST), { message: 'Log too' });
      await change.check('test', 'success');
      return { world, change };
    }
    const resultsIn = async (world) => [
      gistsOf(await auditOf(world))['Check first'],
      (await branchesOf(world.repoUrl, world.env)).states.work,
    ];

    test('is clean on a base that has changed the same file', async () => {
      const { world, change } = await opened();
      await world.commit(steps('act', ...REST, 'end'));
      await change.merge({ method: 'rebase' });
      expect(await resultsIn(world)).toEqual(['clean', 'integrated']);
    });

    test('is clean after the base was merged into it', async () => {
      const { world, change } = await opened();
      await world.commit(newFile());
      await world.api('coder', 'POST', `/pulls/${change.number}/update?style=merge`);
      const base = await world.tip('main');
      await until('the update to be checked', async () => {
        const { merge_base, mergeable } = await world.api('owner', 'GET', `/pulls/${change.number}`);
        return mergeable && merge_base === base;
      });
      await change.check('test', 'success', { commit: await world.tip('work') });
      await change.merge({ method: 'rebase' });
      expect(await resultsIn(world)).toEqual(['clean', 'integrated']);
    });

    test.for([
      { base: 'as it was', end: [] },
      { base: 'that has changed the same file', end: ['end'] },
    ])('is not believed if a line moved as it was put by hand on a base $base', async ({ end }) => {
      const { world, change } = await opened();
      await world.api('owner', 'PATCH', '', { has_pull_requests: true, allow_manual_merge: true });
      if (end.length > 0) await world.commit(steps('act', ...REST, ...end));
      await world.commit(steps('check', 'act', ...REST, ...end), { message: 'Check first' });
      const top = await world.commit(steps('log', 'act', ...REST.toSpliced(2, 0, 'check'), ...end), {
        message: 'Log too',
      });
      await secondAfter(Date.now());
      await world.api('owner', 'POST', `/pulls/${change.number}/merge`, { Do: 'manually-merged', MergeCommitID: top });
      expect(await resultsIn(world)).toEqual(['unknown head-unknown', 'moved-after-merge']);
    });
  });
});
