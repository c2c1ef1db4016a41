// The first round of reads on a merge request: all that its number alone can ask for.
import * as z from 'zod';
import type { Change } from '../../core/evidence/evidence.ts';
import { Sha } from '../../core/evidence/sha.ts';
import { Instant } from '../../core/time.ts';
import { early, noSuchChange, observe } from '../collecting.ts';
import type { Connection } from '../forge.ts';
import { changeUrlOn } from '../hosts.ts';
import { onStatus } from '../http/error.ts';
import { type GitLabApi, hidden, notSettled, onMissing, RestUser, readPaged } from './api.ts';
import { type Details, movedWhileRead, readDetails } from './details.ts';
import { HOSTING } from './facts.ts';
import { type Project, readBranchTip, readProject } from './repository.ts';

export const PipelineRow = z.object({
  id: z.int(),
  iid: z.int(),
  project_id: z.int(),
  sha: Sha,
  ref: z.string(),
  source: z.string(),
  status: z.string(),
  web_url: z.url(),
  created_at: Instant,
});
export type PipelineRow = z.infer<typeof PipelineRow>;

export const STATES = { opened: 'open', locked: 'open', closed: 'closed', merged: 'merged' } as const;

export const RequestRow = z.object({
  iid: z.int(),
  title: z.string(),
  description: z.string().nullish(),
  author: RestUser,
  state: z.enum(['opened', 'locked', 'closed', 'merged']),
  draft: z.boolean(),
  sha: Sha.nullable(),
  source_branch: z.string(),
  target_branch: z.string(),
  source_project_id: z.int().nullable(),
  target_project_id: z.int(),
  created_at: Instant,
  has_conflicts: z.boolean(),
  merge_status: z.string().optional(),
  detailed_merge_status: z.string(),
  /** Left out of lists, and for a token that may not read pipelines. */
  head_pipeline: z.unknown().optional(),
});
export type RequestRow = z.infer<typeof RequestRow>;

/** GitLab stores the diff anew at each push, retarget and reopening. */
export const Version = z.object({
  id: z.int(),
  head_commit_sha: Sha.nullable(),
  base_commit_sha: Sha.nullish(),
  created_at: Instant,
  patch_id_sha: z.string().nullish(),
});
export type Version = z.infer<typeof Version>;

/** Newest first. */
export async function readVersions(api: GitLabApi, path: string): Promise<Version[]> {
  return (await readPaged(api, 'diff versions', `${path}/versions`, Version)).toSorted((a, b) => b.id - a.id);
}

/** The open merge requests from a branch of that name, in any project. */
export function readOpenFrom(api: GitLabApi, branch: string): Promise<RequestRow[]> {
  const path = `${api.repoPath}/merge_requests?state=opened&source_branch=${encodeURIComponent(branch)}`;
  return readPaged(api, 'merge requests', path, RequestRow);
}

export interface MergeRequest {
  readonly api: GitLabApi;
  /** Its REST path. */
  readonly path: string;
  readonly row: RequestRow;
  readonly change: Change;
  readonly project: () => Promise<Project>;
  /** Of the same head and base as `change`. */
  readonly details: () => Promise<Details>;
  /** Newest first, which is the head's. */
  readonly versions: () => Promise<[Version, ...Version[]]>;
  /** Those of every head that it ever had. */
  readonly pipelines: () => Promise<PipelineRow[]>;
}

export async function readRequest(
  api: GitLabApi,
  connection: Connection,
  number: number,
  project: () => Promise<Project> = early(() => readProject(api)),
): Promise<MergeRequest> {
  const path = `${api.repoPath}/merge_requests/${number}`;
  const details = early(() => readDetails(api, number));
  const versions = early(() => readVersions(api, path));
  const pipelines = early(() => readPaged(api, 'pipelines', `${path}/pipelines`, PipelineRow));

  const row = await api.http.get(path, RequestRow).catch(onStatus([404], null));
  if (!row) throw noSuchChange(HOSTING, connection, number);
  const head = row.sha;
  if (!head) throw notSettled(`GitLab has not worked out the head of !${number}`);
  const [author, { default_branch: defaultBranch }] = await Promise.all([
    observe(async () => (await details()).author),
    project(),
  ]);
  if (!defaultBranch) throw hidden('the default branch');
  return {
    api,
    path,
    row,
    project,
    pipelines,
    change: {
      forge: 'gitlab',
      url: changeUrlOn(HOSTING, connection.site, number),
      repo: api.repo,
      repoId: String(row.target_project_id),
      defaultBranch,
      number,
      title: row.title,
      author: author.observed && author.value.id === row.author.id ? author.value : row.author,
      state: STATES[row.state],
      draft: row.draft,
      fork: row.source_project_id !== row.target_project_id,
      head,
      headBranch: row.source_branch,
      base: row.target_branch,
      openedAt: row.created_at,
    },
    async details() {
      const read = await details();
      if (read.diffHeadSha !== head || read.targetBranch !== row.target_branch) throw movedWhileRead();
      return read;
    },
    async versions() {
      const [newest, ...older] = await versions();
      if (newest?.head_commit_sha !== head) throw notSettled("GitLab's newest diff is not for the head");
      return [newest, ...older];
    },
  };
}

/** Null once the branch is gone, and for a fork that the token cannot see. */
export async function fetchBranchTip({ api, row, change }: MergeRequest): Promise<Sha | null> {
  if (row.source_project_id === null) return null;
  const isGone = change.fork ? onStatus([403, 404], null) : onMissing('Branch');
  return readBranchTip(api, row.source_project_id, row.source_branch).catch(isGone);
}
