import * as z from 'zod';
import { type BranchChange, type BranchComparison, changesByBranch, type ListedBranch } from '../../core/branches.ts';
import { observed, type Part } from '../../core/evidence/part.ts';
import { Sha } from '../../core/evidence/sha.ts';
import {
  type ComparisonWanted,
  expectDefault,
  LISTED_COMMITS,
  type OpenBranches,
  RestBranch,
  readConcurrently,
  tipOf,
} from '../branches.ts';
import { observe, once, valueOf } from '../collecting.ts';
import { RestCommit } from '../comparison.ts';
import { unusableAnswer } from '../http/error.ts';
import type { LandedCommit } from '../writer.ts';
import { BRIEFLY, type GiteaApi, openApi, readDiff } from './api.ts';
import { hasLandedAs } from './landing.ts';
import { type CountedPage, readCounted, readPaged } from './paging.ts';
import { readCommits } from './pull.ts';

const Repository = z.object({
  id: z.int(),
  default_branch: z.string(),
  parent: z.object({ full_name: z.string() }).nullish(),
});
const side = z.object({ label: z.string(), sha: z.string(), repo_id: z.int() });
const Row = z.object({
  number: z.int(),
  html_url: z.string(),
  state: z.enum(['open', 'closed']),
  merged: z.boolean(),
  draft: z.boolean(),
  /** Empty for a migrated one whose source named no commit. */
  merge_commit_sha: z.string().nullish(),
  head: side,
  base: side,
});

type Pull = BranchChange & { readonly mergeCommit: Sha | null };

export const openBranches: OpenBranches = (connection, waitingOutRateLimits) => {
  const api = openApi(connection, waitingOutRateLimits);
  const repository = once(() => api.http.get(api.repoPath, Repository));

  /** Only in a list is `head.sha` the pull request's own. Asked for alone, it is the branch's live tip. */
  async function readPulls(repo: string, state: 'all' | 'open'): Promise<Pull[]> {
    const path = `/repos/${repo}/pulls?state=${state}&sort=oldest`;
    const [{ id }, rows] = await Promise.all([repository(), readPaged(api, 'pull requests', path, Row)]);
    return rows.map(({ number, html_url, state, merged, draft, merge_commit_sha, head, base }) => ({
      number,
      url: html_url,
      state: merged ? 'merged' : state,
      draft,
      head: Sha.safeParse(head.sha).data ?? null,
      from: head.repo_id === id ? head.label : null,
      into: base.repo_id === id ? base.label : null,
      mergeCommit: Sha.safeParse(merge_commit_sha).data ?? null,
    }));
  }

  return {
    async list(wanted) {
      const [{ default_branch }, rows, pullsOf] = await Promise.all([
        repository(),
        readPaged(api, 'branches', `${api.repoPath}/branches`, RestBranch),
        observe(async () => changesByBranch(await readPulls(connection.site.repo, 'all'), 'from')),
      ]);
      const main = expectDefault(rows, default_branch);
      const fetchPullRequests = ({ name, commit }: RestBranch): Promise<Part<BranchChange[]>> =>
        observe(() => Promise.all(valueOf(pullsOf)(name).map((pull) => withMergedHead(api, pull, commit?.id))));
      const branches = await readConcurrently(
        rows.filter(({ name }) => wanted(name)),
        async (row): Promise<ListedBranch> => ({
          name: row.name,
          tip: tipOf(row.commit),
          isProtected: observed(row.protected),
          changes: await fetchPullRequests(row),
        }),
      );
      return { ...main, branches };
    },
    async openChanges() {
      // What a fork proposes is listed only by its parent.
      const repos = [connection.site.repo, (await repository()).parent?.full_name ?? []].flat();
      return (await Promise.all(repos.map((repo) => readPulls(repo, 'open')))).flat();
    },
    compare: (defaultTip, wanted) => readConcurrently(wanted, (each) => observe(() => compare(api, defaultTip, each))),
  };
};

/** A push that races a merge moves the pull request's head to a commit that never landed, so it must be proved. */
async function withMergedHead(api: GiteaApi, pull: Pull, tip: Sha | undefined): Promise<BranchChange> {
  const { http, repoPath } = api;
  const { number, state, head, mergeCommit } = pull;
  if (state !== 'merged' || head !== tip || mergeCommit === head) return pull;
  if (!mergeCommit) return { ...pull, head: null };
  const top = await http.get(`${repoPath}/git/commits/${mergeCommit}?${BRIEFLY}`, RestCommit);
  if (top.parents[1] === head) return pull;

  const judged = await readDiff(api, `pulls/${number}`);
  const commits = once(() => readCommits(api, number));
  if (judged !== '' && (await hasLandedAs(api, judged, [mergeCommit], commits))) return pull;

  // A rebase lands a copy of each commit.
  const copies = (await commits()).filter(({ merge }) => !merge).length;
  const landed = [top.sha];
  for (let commit = top; landed.length < Math.min(copies, LISTED_COMMITS) && commit.parents.length === 1; ) {
    commit = await http.get(`${repoPath}/git/commits/${commit.parents[0]}?${BRIEFLY}`, RestCommit);
    landed.push(commit.sha);
  }
  return landed.length > 1 && (await hasLandedAs(api, judged, landed, commits)) ? pull : { ...pull, head: null };
}

/** Not through `/compare`, which finds no commits in an unrelated history, as if the base held them all. */
async function compare(api: GiteaApi, base: Sha, { tip }: ComparisonWanted): Promise<BranchComparison> {
  const commitsIn = async (one: Sha, notIn: Sha, limit: number): Promise<CountedPage<LandedCommit>> => {
    const path = `${api.repoPath}/commits?sha=${one}&not=${notIn}&limit=${limit}&page=1&${BRIEFLY}`;
    const page = await readCounted(api, path, RestCommit);
    if (page.total > 0 && page.items[0]?.sha !== one) throw unusableAnswer("Gitea's list of commits lacks the tip");
    return page;
  };
  const { items, total } = await commitsIn(tip, base, LISTED_COMMITS);
  if (total === 0 && items.length === 0) return { relation: 'contained', commits: [], isCut: false };
  const isCut = items.length < total;
  const isAhead = isCut
    ? (await commitsIn(base, tip, 1)).total === 0
    : items.some(({ parents }) => parents.includes(base));
  return {
    relation: isAhead ? 'ahead' : 'diverged',
    commits: items
      .map(({ sha, parents, message }) => ({ sha, parents, title: message.split('\n', 1).join('') }))
      .reverse(),
    isCut,
  };
}
