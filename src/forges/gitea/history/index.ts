import * as z from 'zod';
import { Sha } from '../../../core/evidence/sha.ts';
import { Instant } from '../../../core/time.ts';
import { observe } from '../../collecting.ts';
import type { Connection } from '../../forge.ts';
import type { DefaultBranch, MergeHistory, MergePage } from '../../history.ts';
import { changeUrlOn } from '../../hosts.ts';
import { onStatus, unusableAnswer } from '../../http/error.ts';
import { repoUrl } from '../../site.ts';
import { BRIEFLY, listOf, openApi, User } from '../api.ts';
import { HOSTING } from '../facts.ts';
import { readCounted } from '../paging.ts';
import { lookUpPolicy } from '../policy.ts';
import { defaultTip } from '../repository.ts';
import { readMerged } from './merged.ts';

const BATCH = 8;

const Closed = z.object({
  number: z.int(),
  title: z.string(),
  user: User,
  base: z.object({ label: z.string() }),
  updated_at: Instant,
  merged_at: Instant.nullish(),
  merge_commit_sha: z.string().nullish(),
});

const CommitRow = z.object({
  sha: Sha,
  parents: listOf(z.object({ sha: Sha })),
  author: z.object({ login: z.string() }).nullable(),
  commit: z.object({
    message: z.string(),
    author: z.object({ email: z.string() }),
    committer: z.object({ date: Instant }),
  }),
});

export function openHistory(connection: Connection): MergeHistory {
  const { site } = connection;
  const api = openApi(connection);
  const { http, repoPath } = api;

  async function readPage(defaultBranch: DefaultBranch, page: number, before: number): Promise<MergePage> {
    const path = `${repoPath}/pulls?state=closed&sort=recentupdate&limit=50&page=${page}`;
    const { items, total } = await readCounted(api, path, Closed);
    const merges = items.flatMap(({ number, title, user, base, updated_at, merged_at, merge_commit_sha }) =>
      merged_at
        ? {
            number,
            url: changeUrlOn(HOSTING, site, number),
            title,
            author: { login: user.login, bot: user.bot },
            base: base.label,
            updatedAt: updated_at,
            mergedAt: merged_at,
            mergedBy: null,
            mergeCommit: merge_commit_sha || null,
          }
        : [],
    );
    const seen = before + items.length;
    if (seen >= total) return { defaultBranch, merges, rest: null };
    const last = items.at(-1);
    if (!last) throw unusableAnswer(`Gitea listed ${seen} of ${total} closed pull requests`);
    const rest = { updatedAt: last.updated_at, read: () => readPage(defaultBranch, page + 1, seen) };
    return { defaultBranch, merges, rest };
  }

  return {
    async listMerges() {
      const { default_branch: name } = await http.get(repoPath, z.object({ default_branch: z.string() }));
      return readPage({ name, tip: await defaultTip(api, site.repo) }, 1, 0);
    },
    batchSize: () => BATCH,
    readMerges: (merges) => Promise.all(merges.map((merge) => observe(() => readMerged(api, connection, merge)))),
    async readCommits(from) {
      const path = `${repoPath}/commits?sha=${from}&limit=50&page=1&${BRIEFLY}`;
      return (await http.get(path, listOf(CommitRow))).map(({ sha, parents, author, commit }) => ({
        sha,
        parents: parents.map((parent) => parent.sha),
        message: commit.message,
        author: author?.login ?? commit.author.email,
        committedAt: commit.committer.date,
        url: `${repoUrl(site)}/commit/${sha}`,
      }));
    },
    readPolicy: (commit) => lookUpPolicy(api, site.repo, commit),
    cameByMerge: async (commit) =>
      (await http.get(`${repoPath}/commits/${commit}/pull`, z.object({})).catch(onStatus([404], null))) !== null,
  };
}
