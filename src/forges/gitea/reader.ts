import type { Part } from '../../core/evidence/part.ts';
import type { PolicyLookup } from '../../core/policy/source.ts';
import { GATE_STATUS } from '../../core/rules/checks/selector.ts';
import { noSuchChange, observe, once } from '../collecting.ts';
import type { Connection, Reader } from '../forge.ts';
import { onStatus } from '../http/error.ts';
import { ownJobOf } from '../own-job.ts';
import { type GiteaApi, openApi } from './api.ts';
import { fetchChecks, readStatuses } from './checks.ts';
import { HOSTING } from './facts.ts';
import { listOpen } from './open-pulls.ts';
import { lookUpPolicy } from './policy.ts';
import { Pull, readOpenPulls } from './pull.ts';
import { readPull } from './reading.ts';
import { defaultTip, readFile, readTree, streamFile } from './repository.ts';

function readPolicyFile(api: GiteaApi, repo: string): Promise<Part<PolicyLookup>> {
  return observe(async () => lookUpPolicy(api, repo, await defaultTip(api, repo)));
}

export function openReader(connection: Connection): Reader {
  const { site } = connection;
  const api = openApi(connection);

  async function getPull(number: number): Promise<Pull> {
    const pull = await api.http.get(`${api.repoPath}/pulls/${number}`, Pull).catch(onStatus([404], null));
    if (!pull) throw noSuchChange(HOSTING, connection, number);
    return pull;
  }

  return {
    site,
    readChange: (number) => readPull(api, connection, number, getPull(number), readPolicyFile(api, site.repo)),
    listOpen: (options) => listOpen(api, site, options),
    async *openChanges(pulls) {
      const [policy, open] = [readPolicyFile(api, site.repo), once(() => readOpenPulls(api))];
      // The list's own rows lag behind a push, and do not count the files.
      yield pulls.map(({ number, queued }) => ({
        number,
        queued,
        read: () => readPull(api, connection, number, getPull(number), policy, open),
      }));
    },
    async findChanges(headRepo, branch) {
      return (await readOpenPulls(api))
        .filter(({ head }) => head.label === branch && head.repo?.full_name.toLowerCase() === headRepo.toLowerCase())
        .map(({ number }) => number);
    },
    readFile: (repo, path, commit) => readFile(api, repo, path, commit),
    streamFile: (path, commit, consume) => streamFile(api, site.repo, path, commit, consume),
    listFiles: async (commit) =>
      (await readTree(api, site.repo, commit, true)).filter(({ type }) => type === 'blob').map(({ path }) => path),
    readCommitChecks: async (commit, change) =>
      fetchChecks(api, { ...change, fork: false }, await readStatuses(api, commit), ownJobOf(site, connection.env)),
    defaultTip: (repo) => defaultTip(api, repo),
    async publishStatus({ head }, { state, description, targetUrl }, context = GATE_STATUS) {
      await api.http.write('POST', `${api.repoPath}/statuses/${head}`, {
        context,
        state,
        description,
        target_url: targetUrl ?? '',
      });
    },
  };
}
