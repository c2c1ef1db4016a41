import type { Sha } from '../../core/evidence/sha.ts';
import { GATE_STATUS } from '../../core/rules/checks/selector.ts';
import type { Connection, Reader } from '../forge.ts';
import type { GateStatus } from '../gate-status.ts';
import { isBudgetLow } from '../http/budget.ts';
import { ownJobOf } from '../own-job.ts';
import { openApi } from './api.ts';
import { fetchCommitChecks } from './commit-checks.ts';
import { listFiles } from './contents.ts';
import { fetchPull } from './fetch-pulls.ts';
import { readGroup } from './group.ts';
import { listOpen, openChanges } from './open-changes.ts';
import { defaultTip, findChanges, readFile } from './repository.ts';
import { streamFile } from './streaming.ts';

export function openReader(connection: Connection): Reader {
  const { site, env } = connection;
  const api = openApi(connection);
  async function postStatus(
    commit: Sha,
    { state, description, targetUrl }: GateStatus,
    context = GATE_STATUS,
  ): Promise<void> {
    const status = { context, state, description, target_url: targetUrl };
    await api.http.write('POST', `${api.repoPath}/statuses/${commit}`, status, { withdraws: state !== 'success' });
  }
  return {
    site,
    readChange: (number) => fetchPull(api, connection, number),
    isBudgetLow: () => isBudgetLow(site.baseUrl, connection.credential),
    listOpen: (options) => listOpen(api, site, options),
    listOpenIn: (repo, repoId) => listOpen(api, { ...site, repo }, { withSummaries: true, repoId }),
    openChanges: (pulls) => openChanges(api, connection, pulls),
    findChanges: (headRepo, branch) => findChanges(api, headRepo, branch),
    readFile: (repo, path, commit) => readFile(api, repo, path, commit),
    streamFile: (path, commit, consume) => streamFile(api, path, commit, consume),
    listFiles: (commit) => listFiles(api, commit),
    defaultTip: (repo) => defaultTip(api, repo),
    readCommitChecks: (commit, _change, required) =>
      fetchCommitChecks(api, commit, { required, ownJob: ownJobOf(site, env) }),
    async readGroup(commit, base) {
      const group = await readGroup(api, commit, base, ownJobOf(site, env));
      return { ...group, publishStatus: (status, context) => postStatus(commit, status, context) };
    },
    publishStatus: ({ head }, status, context) => postStatus(head, status, context),
  };
}
