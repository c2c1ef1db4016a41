// The writer's last read of a merge request before it merges.
import * as z from 'zod';
import { Sha } from '../../core/evidence/sha.ts';
import { onStatus } from '../http/error.ts';
import type { Merged, MergeState } from '../writer.ts';
import { type GitLabApi, notSettled, onMissing, RestUser } from './api.ts';
import { movedWhileRead } from './details.ts';
import { COMPUTING } from './mergeability.ts';
import { readBranchTip, readCommit } from './repository.ts';
import { RequestRow, STATES } from './request.ts';

const Settings = z.object({
  merge_method: z.string(),
  squash_option: z.string(),
  /** Left out on a tier that has no trains. */
  merge_trains_enabled: z.boolean().nullish(),
});

export const WritableRow = RequestRow.extend({
  squash_on_merge: z.boolean(),
  merge_error: z.string().nullish(),
  merge_commit_sha: Sha.nullable(),
  squash_commit_sha: Sha.nullable(),
  merge_user: RestUser,
  user: z.object({ can_merge: z.boolean() }),
});
type WritableRow = z.infer<typeof WritableRow>;

const Car = z.object({ status: z.string(), user: RestUser });

export interface Look {
  readonly mergeState: MergeState;
  readonly row: WritableRow;
  readonly settings: z.infer<typeof Settings>;
}

/** The first round finds what to ask for. All that can go stale before the write comes from the second. */
export async function lookAt(api: GitLabApi, number: number): Promise<Look> {
  const { http, repoPath } = api;
  const readRow = (): Promise<WritableRow> => http.get(`${repoPath}/merge_requests/${number}`, WritableRow);
  const [{ target_branch: base }, settings, writer] = await Promise.all([
    readRow(),
    http.get(repoPath, Settings),
    http.get('/v4/user', RestUser),
  ]);
  const hasQueue = settings.merge_trains_enabled === true;
  const [row, baseTip, defaultTip, car] = await Promise.all([
    readRow(),
    readBranchTip(api, api.repo, base).catch(onMissing('Branch')),
    readCommit(api, api.repo, 'HEAD'),
    hasQueue ? http.get(`${repoPath}/merge_trains/merge_requests/${number}`, Car).catch(onStatus([404], null)) : null,
  ]);
  if (row.target_branch !== base) throw movedWhileRead();
  if (!row.sha) throw notSettled(`GitLab has not worked out the head of !${number}`);
  const state = STATES[row.state];
  const queued = car && state === 'open' ? { byWriter: car.user.id === writer.id } : null;
  const mergeState: MergeState = {
    id: String(number),
    state,
    head: row.sha,
    base,
    baseTip,
    defaultTip: defaultTip.id,
    reference: `!${number}`,
    title: row.title,
    body: row.description ?? '',
    hasQueue,
    queued,
    obstacle: queued ? null : obstacleIn(row, hasQueue),
    merged: state === 'merged' ? mergedOf(row, hasQueue, writer.id) : null,
  };
  return { mergeState, row, settings };
}

/** A pipeline takes a moment to absorb the gate's status, and the next judgement explains a conflict. */
const PASSING = [...COMPUTING, 'ci_still_running', 'conflict'];

export function obstacleIn(
  { state, detailed_merge_status: status }: RequestRow,
  hasQueue: boolean,
): MergeState['obstacle'] {
  if (state === 'locked' || PASSING.includes(status)) return 'computing';
  if (status === 'need_rebase') return hasQueue ? null : 'behind';
  return status === 'mergeable' ? null : 'protection';
}

/** A fast-forward makes no commit. A train's may have rebased the head, to a commit that GitLab does not name. */
export function landedCommit(row: WritableRow, byTrain: boolean): Sha | null {
  return row.merge_commit_sha ?? row.squash_commit_sha ?? (byTrain ? null : row.sha);
}

function mergedOf(row: WritableRow, hasQueue: boolean, writerId: number | null): Merged {
  const { login, id } = row.merge_user;
  const who = id === null ? { by: null, byWriter: null } : { by: login, byWriter: id === writerId };
  return { commit: landedCommit(row, hasQueue), head: row.sha, ...who };
}
