import { early, observe } from '../collecting.ts';
import type { Connection, Reader } from '../forge.ts';
import { openApi } from './api.ts';
import { fetchCommitChecks } from './commit-checks.ts';
import { readGroup } from './group.ts';
import { listOpen } from './open-requests.ts';
import { readTested } from './pipelines.ts';
import { fetchPolicy } from './policy-file.ts';
import { answerStatusCheck, hostPipeline, postStatus } from './publishing.ts';
import { readingOf } from './reading.ts';
import { listFiles, readCommit, readFile, readProject } from './repository.ts';
import { readOpenFrom, readRequest } from './request.ts';
import { readStatusChecks } from './status-checks.ts';
import { streamFile } from './streaming.ts';
import { endSupersededStatuses } from './superseded.ts';
import { withdrawStatus } from './withdrawal.ts';

export function openReader(connection: Connection): Reader {
  const { site, env } = connection;
  const api = openApi(connection);

  return {
    site,
    async readChange(number) {
      const [request, policyFile] = await Promise.all([
        readRequest(api, connection, number),
        observe(() => fetchPolicy(api, 'HEAD')),
      ]);
      return readingOf(request, policyFile, env);
    },
    listOpen: (options) => listOpen(api, site, options),
    async *openChanges(pulls) {
      const project = early(() => readProject(api));
      const policyFile = await observe(() => fetchPolicy(api, 'HEAD'));
      // GitLab caches the list's rows, so each merge request is read afresh.
      yield pulls.map(({ number, queued }) => ({
        number,
        queued,
        read: async () => readingOf(await readRequest(api, connection, number, project), policyFile, env),
      }));
    },
    async findChanges(headRepo, branch) {
      const [open, source] = await Promise.all([readOpenFrom(api, branch), readProject(api, headRepo)]);
      return open.filter(({ source_project_id }) => source_project_id === source.id).map(({ iid }) => iid);
    },
    readFile: async (repo, path, commit) => (await readFile(api, repo, path, commit))?.text ?? null,
    streamFile: (path, commit, consume) => streamFile(api, path, commit, consume),
    listFiles: (commit) => listFiles(api, commit),
    defaultTip: async (repo) => (await readCommit(api, repo, 'HEAD')).id,
    readCommitChecks: (commit, change) => fetchCommitChecks(api, env, commit, change),
    readGroup: (commit, base) => readGroup(api, commit, base, env),
    async publishStatus({ number, head }, status) {
      try {
        const request = await readRequest(api, connection, number);
        if (request.change.head !== head) return;
        const [tested, statusChecks] = await Promise.all([readTested(request, env), readStatusChecks(request)]);
        await Promise.all([answerStatusCheck(request, statusChecks, status), postStatus(api, tested, status)]);
        await endSupersededStatuses(request, hostPipeline(tested));
      } catch (error) {
        // Whatever failed, an outdated green should not stay.
        if (status.state !== 'success') await observe(() => withdrawStatus(api, { number, head }, status));
        throw error;
      }
    },
    withdrawStatus: (change, status) => withdrawStatus(api, change, status),
  };
}
