import type { Facts } from '../../core/evidence/evidence.ts';
import { retry } from '../../system/retry.ts';
import { ForgeError } from '../http/error.ts';
import type { GitLabApi } from './api.ts';
import { movedWhileRead } from './details.ts';
import { type MergeRequest, RequestRow } from './request.ts';

const PAUSES = [250, 750, 2000];

/** After the base moves, it is the first read that makes GitLab check again, so the answer comes a moment later. */
export async function fetchMergeability(request: MergeRequest): Promise<Facts['mergeability']> {
  const { api, path, row } = request;
  const unread = [row];
  async function read(): Promise<Facts['mergeability']> {
    const latest = unread.pop() ?? (await api.http.get(path, RequestRow));
    if (latest.sha !== row.sha || latest.target_branch !== row.target_branch) throw movedWhileRead();
    return mergeabilityOf(api, latest);
  }
  const state = await retry(read, {
    pauses: PAUSES,
    until: (value) => value !== 'computing' || row.state !== 'opened',
  });
  // GitLab reports a conflict for whatever it cannot merge.
  if (state === 'conflict' && (await request.details()).commitCount === 0)
    throw new ForgeError('GitLab cannot merge a merge request that has no commits.', 'Push a commit, or close it.');
  return state;
}

export const COMPUTING = ['unchecked', 'checking', 'preparing', 'approvals_syncing'];

/** What GitLab enforces by itself at the merge. The gate's own status causes some, so none can be its input. */
const NO_CONFLICT =
  `mergeable ci_must_pass ci_still_running commits_status code_owners_approval discussions_not_resolved
  draft_status jira_association_missing locked_lfs_files locked_paths merge_request_blocked merge_time need_rebase
  not_approved not_open requested_changes security_policy_pipeline_check security_policy_violations
  status_checks_must_pass title_regex`.split(/\s+/);

/** `detailed_merge_status` gives one reason at a time, so another reason can hide a conflict or an unfinished check. */
function mergeabilityOf(api: GitLabApi, row: RequestRow): Facts['mergeability'] {
  const { detailed_merge_status: status, merge_status = 'can_be_merged' } = row;
  if (COMPUTING.includes(status) || row.state === 'locked') return 'computing';
  if (row.has_conflicts || status === 'conflict') return 'conflict';
  if (NO_CONFLICT.includes(status)) return merge_status === 'can_be_merged' ? 'clean' : 'computing';
  throw new ForgeError(
    `GitLab gives the merge status "${api.http.quote(status)}", which Headlock does not know.`,
    "See what the merge request's page says blocks it.",
  );
}
