// The open merge requests for a sweep. A summary takes one request more for each, as a job updates no merge request.
import * as z from 'zod';
import { Sha } from '../../core/evidence/sha.ts';
import { Instant } from '../../core/time.ts';
import { readConcurrently } from '../branches.ts';
import { observe, once } from '../collecting.ts';
import { expectShape } from '../http/client.ts';
import { PAGE_INFO } from '../paging.ts';
import type { Site } from '../site.ts';
import { type ListedPull, type ListOptions, type PullSummary, summaryOf } from '../summary.ts';
import { allNodes, type GitLabApi, PAGE, ConnectionPage, query, readPaged } from './api.ts';
import { readCommit } from './repository.ts';

const Row = z.object({
  iid: z.int(),
  updated_at: Instant,
  target_branch: z.string(),
  draft: z.boolean(),
  has_conflicts: z.boolean(),
  labels: z.array(z.string()).nullish(),
  /** It is set for a merge request on a train too. */
  merge_when_pipeline_succeeds: z.boolean().nullish(),
});

/** GitLab caches the rows of the REST list, and they name neither approvers nor pipelines. */
const LIVE = `query($repo: ID!, $after: String) { project(fullPath: $repo) {
  mergeRequests(state: opened, first: ${PAGE}, after: $after) { ${PAGE_INFO} nodes {
    iid diffHeadSha userNotesCount resolvedDiscussionsCount headPipeline { sha } approvedBy { nodes { id } } } } } }`;
const Answer = z.object({ project: z.object({ mergeRequests: ConnectionPage.nullable() }).nullable() });
const Live = z.object({
  iid: z.string(),
  diffHeadSha: Sha.nullable(),
  userNotesCount: z.int().nullable(),
  resolvedDiscussionsCount: z.int().nullable(),
  headPipeline: z.object({ sha: Sha.nullable() }).nullable(),
  approvedBy: z.object({ nodes: z.array(z.object({ id: z.string() })) }).nullable(),
});
type Live = z.infer<typeof Live>;

/** A job or a commit status. */
const Status = z.object({ id: z.int(), name: z.string(), status: z.string(), description: z.string().nullable() });

export async function listOpen(api: GitLabApi, site: Site, { withSummaries }: ListOptions): Promise<ListedPull[]> {
  const rows = await readPaged(api, 'merge requests', `${api.repoPath}/merge_requests?state=opened&sort=asc`, Row);
  const shared = once(() => Promise.all([fetchLive(api), readCommit(api, api.repo, 'HEAD')]));
  async function fetchSummary(row: z.infer<typeof Row>): Promise<PullSummary | undefined> {
    const [all, defaultTip] = await shared();
    const live = expectShape(Live, all.get(String(row.iid)));
    // A pipeline on the merged result has a commit of its own.
    const tested = expectShape(Sha, live.headPipeline?.sha ?? live.diffHeadSha);
    const path = `${api.repoPath}/repository/commits/${tested}/statuses`;
    const statuses = (await readPaged(api, 'commit statuses', path, Status)).toSorted((a, b) => a.id - b.id);
    return summaryOf(site.baseUrl, {
      updatedAt: row.updated_at,
      statuses: statuses.map(({ status, ...rest }) => ({ ...rest, state: status })),
      // The gate's own status can be what starts the head's pipeline.
      others: [row, { ...live, headPipeline: tested }, defaultTip.id],
    });
  }
  return readConcurrently(rows, async (row) => {
    const summary = withSummaries ? await observe(() => fetchSummary(row)) : null;
    const queued = row.merge_when_pipeline_succeeds !== false;
    return { number: row.iid, queued, summary: summary?.observed ? summary.value : undefined };
  });
}

async function fetchLive(api: GitLabApi): Promise<Map<string, Live>> {
  const readPage = async (after?: string): Promise<ConnectionPage | null> =>
    (await query(api, LIVE, { repo: api.repo, after }, Answer)).project?.mergeRequests ?? null;
  const nodes = await allNodes('merge requests', Live, await readPage(), readPage);
  return new Map(nodes.map((node) => [node.iid, node]));
}
