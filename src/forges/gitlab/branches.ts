import * as z from 'zod';
import { type BranchChange, type BranchComparison, changesByBranch, type ListedBranch } from '../../core/branches.ts';
import { mapPart, observed } from '../../core/evidence/part.ts';
import { Sha } from '../../core/evidence/sha.ts';
import {
  type ComparisonWanted,
  expectDefault,
  inBatches,
  LISTED_COMMITS,
  type OpenBranches,
  RestBranch,
  readConcurrently,
  tipOf,
} from '../branches.ts';
import { observe, once } from '../collecting.ts';
import { ForgeError, unusableAnswer } from '../http/error.ts';
import { PAGE_INFO } from '../paging.ts';
import { allNodes, type GitLabApi, openApi, PAGE, ConnectionPage, query, readPaged } from './api.ts';

const STATES = { opened: 'open', locked: 'open', closed: 'closed', merged: 'merged' } as const;

const Project = z.object({
  id: z.int(),
  default_branch: z.string().nullable().default(null),
  forked_from_project: z.object({ path_with_namespace: z.string() }).nullish(),
});

const REQUESTS = `query($path: ID!, $state: MergeRequestState, $sources: [String!], $after: String) {
  project(fullPath: $path) { mergeRequests(state: $state, sourceBranches: $sources, first: ${PAGE}, after: $after) {
    count ${PAGE_INFO}
    nodes { iid webUrl state draft diffHeadSha sourceBranch targetBranch sourceProjectId targetProjectId } } } }`;
const Requests = z.object({ project: z.object({ mergeRequests: ConnectionPage.nullable() }).nullable() });
const Request = z.object({
  iid: z.string().regex(/^\d+$/),
  webUrl: z.string(),
  state: z.enum(['opened', 'locked', 'closed', 'merged']),
  draft: z.boolean(),
  diffHeadSha: Sha.nullable(),
  sourceBranch: z.string(),
  targetBranch: z.string(),
  sourceProjectId: z.int().nullable(),
  targetProjectId: z.int(),
});

export const openBranches: OpenBranches = (connection, waitingOutRateLimits) => {
  const api = openApi(connection, waitingOutRateLimits);
  const project = once(() => api.http.get(api.repoPath, Project));

  async function readChanges(path: string, filter: { state?: 'opened'; sources?: string[] }): Promise<BranchChange[]> {
    const readPage = async (after: string | null): Promise<ConnectionPage | null> =>
      (await query(api, REQUESTS, { path, ...filter, after }, Requests)).project?.mergeRequests ?? null;
    const [{ id }, first] = await Promise.all([project(), readPage(null)]);
    return (await allNodes('merge requests', Request, first, readPage)).map((request) => ({
      number: Number(request.iid),
      url: request.webUrl,
      state: STATES[request.state],
      draft: request.draft,
      head: request.diffHeadSha,
      from: request.sourceProjectId === id ? request.sourceBranch : null,
      into: request.targetProjectId === id ? request.targetBranch : null,
    }));
  }

  async function withChanges(rows: readonly RestBranch[], main: string): Promise<ListedBranch[]> {
    // Every fork has a branch of the default's name, and its pull requests decide nothing.
    const sources = rows.filter((row) => !row.protected && row.name !== main).map(({ name }) => name);
    const changesOf = await observe(async () =>
      changesByBranch(sources.length > 0 ? await readChanges(api.repo, { sources }) : [], 'from'),
    );
    return rows.map(({ name, commit, protected: isProtected }) => ({
      name,
      tip: tipOf(commit),
      isProtected: observed(isProtected),
      changes: mapPart(changesOf, (of) => of(name)),
    }));
  }

  return {
    async list(wanted) {
      const [{ default_branch }, rows] = await Promise.all([
        project(),
        readPaged(api, 'branches', `${api.repoPath}/repository/branches`, RestBranch),
      ]);
      const main = expectDefault(rows, default_branch);
      const batches = inBatches(
        rows.filter(({ name }) => wanted(name)),
        PAGE,
      );
      const branches = await readConcurrently(batches, (batch) => withChanges(batch, main.defaultBranch));
      return { ...main, branches: branches.flat() };
    },
    async openChanges() {
      // What a fork proposes is listed only by its parent.
      const paths = [api.repo, (await project()).forked_from_project?.path_with_namespace ?? []].flat();
      return (await Promise.all(paths.map((path) => readChanges(path, { state: 'opened' })))).flat();
    },
    compare: (defaultTip, wanted) => readConcurrently(wanted, (each) => observe(() => compare(api, defaultTip, each))),
  };
};

const Compared = z.object({
  commits: z.array(z.object({ id: Sha, title: z.string(), parent_ids: z.array(z.string()) })),
});

/** The merge base proves that a tip is contained. An empty list of commits would only fail to disprove it. */
async function compare(
  { http, repoPath }: GitLabApi,
  base: Sha,
  { tip, withCommits }: ComparisonWanted,
): Promise<BranchComparison> {
  const mergeBase = await http
    .get(`${repoPath}/repository/merge_base?refs[]=${base}&refs[]=${tip}`, z.object({ id: Sha }))
    .catch(ifUnrelated);
  const relation = mergeBase?.id === tip ? 'contained' : mergeBase?.id === base ? 'ahead' : 'diverged';
  if (!withCommits || relation === 'contained') return { relation, commits: [], isCut: false };
  const { commits } = await http.get(`${repoPath}/repository/compare?from=${base}&to=${tip}`, Compared);
  if (!commits.some(({ id }) => id === tip)) throw unusableAnswer("GitLab's comparison lacks the tip");
  return {
    relation,
    commits: commits
      .slice(-LISTED_COMMITS)
      .map(({ id, title, parent_ids }) => ({ sha: id, title, parents: parent_ids })),
    isCut: commits.length > LISTED_COMMITS,
  };
}

function ifUnrelated(error: unknown): null {
  if (error instanceof ForgeError && /Merge Base Not Found/i.test(error.message)) return null;
  throw error;
}
