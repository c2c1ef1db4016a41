import type { Sha } from '../../core/evidence/sha.ts';
import { GATE_STATUS } from '../../core/rules/checks/selector.ts';
import { noSuchChange, observe } from '../collecting.ts';
import type { Connection, Reader } from '../forge.ts';
import type { GateStatus } from '../gate-status.ts';
import { ownJobOf } from '../own-job.ts';
import { isAbsent } from './answer.ts';
import { at, openApi } from './api.ts';
import { listFiles } from './contents.ts';
import { HOSTING } from './facts.ts';
import { POLICY_FIELDS, policyFileOf } from './policy-file.ts';
import { openPull } from './pull.ts';
import { PULL_FIELDS, repositoryQuery } from './queries.ts';
import { readingOf } from './reading.ts';
import { defaultTip, findChanges, readFile } from './repository.ts';

const CHANGE_QUERY = repositoryQuery(
  '$number: Int!',
  `${POLICY_FIELDS} pullRequest(number: $number) { ${PULL_FIELDS} }`,
);

export function openReader(connection: Connection): Reader {
  const { site, env } = connection;
  const api = openApi(connection);
  async function postStatus(commit: Sha, { state, description, targetUrl }: GateStatus): Promise<void> {
    const status = { context: GATE_STATUS, state, description, target_url: targetUrl };
    await api.http.write('POST', `${api.repoPath}/statuses/${commit}`, status);
  }
  return {
    site,
    async readChange(number) {
      const repository = at(await api.query(CHANGE_QUERY, { ...api.repository, number }), 'repository');
      const pull = at(repository, 'pullRequest');
      if (isAbsent(pull)) throw noSuchChange(HOSTING, connection, number);
      return readingOf(
        openPull(api, site, pull),
        await observe(async () => policyFileOf(repository)),
        ownJobOf(site, env),
      );
    },
    async *openChanges() {
      yield* (await import('./open-changes.ts')).openChanges(connection, this);
    },
    findChanges: (headRepo, branch) => findChanges(api, headRepo, branch),
    readFile: (repo, path, commit) => readFile(api, repo, path, commit),
    streamFile: async (path, commit, consume) =>
      (await import('./streaming.ts')).streamFile(api, path, commit, consume),
    listFiles: (commit) => listFiles(api, commit),
    defaultTip: (repo) => defaultTip(api, repo),
    async readGroup(commit, base) {
      const group = await (await import('./group.ts')).readGroup(api, commit, base, ownJobOf(site, env));
      return { ...group, publishStatus: (status) => postStatus(commit, status) };
    },
    publishStatus: ({ head }, status) => postStatus(head, status),
  };
}
