import * as z from 'zod';
import { Sha } from '../../../core/evidence/sha.ts';
import { Instant } from '../../../core/time.ts';
import { expectCount, observe } from '../../collecting.ts';
import type { Connection } from '../../forge.ts';
import type { DefaultBranch, MergeHistory, MergePage } from '../../history.ts';
import { changeUrlOn } from '../../hosts.ts';
import { parseJson } from '../../http/client.ts';
import { remembering } from '../../remembering.ts';
import { repoUrl } from '../../site.ts';
import { openApi, PAGE, RestUser, readPaged } from '../api.ts';
import { HOSTING } from '../facts.ts';
import { fetchPolicy } from '../policy-file.ts';
import { readCommit, readProject } from '../repository.ts';
import { readMerged } from './merged.ts';

const BATCH = 6;

const Listed = z.object({
  iid: z.int(),
  title: z.string(),
  author: RestUser,
  target_branch: z.string(),
  updated_at: Instant,
  /** Null for some that were imported. */
  merged_at: Instant.nullable(),
  merge_user: RestUser,
  sha: z.string().nullable(),
  merge_commit_sha: z.string().nullable(),
  squash_commit_sha: z.string().nullable(),
});

const CommitRow = z.object({
  id: Sha,
  parent_ids: z.array(Sha),
  message: z.string(),
  author_email: z.string(),
  committed_date: Instant,
});

export function openHistory(connection: Connection): MergeHistory {
  const { site } = connection;
  const api = openApi(connection);
  const { http, repoPath } = api;
  const project = remembering(() => readProject(api));

  function readPage(defaultBranch: DefaultBranch, page: number): Promise<MergePage> {
    const path = `${repoPath}/merge_requests?state=merged&order_by=updated_at&sort=desc&per_page=${PAGE}&page=${page}`;
    return http.read(path, {}, (answer) => {
      const rows = parseJson(answer, z.array(Listed));
      // GitLab states no total above 10,000.
      const total = Number.parseInt(String(answer.headers['x-total']), 10);
      if (total >= 0) expectCount('merges', rows.length, Math.min(PAGE, total - (page - 1) * PAGE));
      const merges = rows.map((row) => ({
        number: row.iid,
        url: changeUrlOn(HOSTING, site, row.iid),
        title: row.title,
        author: { login: row.author.login, bot: row.author.bot },
        base: row.target_branch,
        updatedAt: row.updated_at,
        mergedAt: row.merged_at ?? row.updated_at,
        mergedBy: row.merge_user.login,
        // A fast-forward makes no commit.
        mergeCommit: row.merge_commit_sha ?? row.squash_commit_sha ?? row.sha,
      }));
      const last = (answer.headers['x-next-page'] ?? rows.length === PAGE) ? merges.at(-1) : undefined;
      const rest = last ? { updatedAt: last.updatedAt, read: () => readPage(defaultBranch, page + 1) } : null;
      return { defaultBranch, merges, rest };
    });
  }

  return {
    async listMerges() {
      const [{ default_branch: name }, { id: tip }] = await Promise.all([
        http.get(repoPath, z.object({ default_branch: z.string() })),
        readCommit(api, api.repo, 'HEAD'),
      ]);
      return readPage({ name, tip }, 1);
    },
    batchSize: () => BATCH,
    readMerges: (merges) =>
      Promise.all(merges.map((merge) => observe(() => readMerged(api, connection, merge, project)))),
    async readCommits(from) {
      const path = `${repoPath}/repository/commits?ref_name=${from}&first_parent=true&per_page=${PAGE}`;
      return (await http.get(path, z.array(CommitRow))).map((row) => ({
        sha: row.id,
        parents: row.parent_ids,
        message: row.message,
        author: row.author_email,
        committedAt: row.committed_date,
        url: `${repoUrl(site)}/-/commit/${row.id}`,
      }));
    },
    readPolicy: (commit) => fetchPolicy(api, commit),
    async cameByMerge(commit) {
      const path = `${repoPath}/repository/commits/${commit}/merge_requests`;
      const requests = await readPaged(api, 'merge requests', path, z.object({ state: z.string() }));
      return requests.some(({ state }) => state === 'merged');
    },
  };
}
