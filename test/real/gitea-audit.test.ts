import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { openWriter } from '../../src/forges/gitea/writer.ts';
import { parseRepoUrl } from '../../src/forges/site.ts';
import { auditOf, gistsOf, newFile } from '../audit/support.ts';
import { describeAuditContract } from '../contract/audit.ts';
import { branchesOf } from '../contract/branches.ts';
import { startGitea } from '../worlds/gitea/index.ts';
import { secondAfter } from '../worlds/gitea/wait.ts';

describeAuditContract('Gitea', startGitea, { nextSecond: () => secondAfter(Date.now()), idleRequests: 3 });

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
});
