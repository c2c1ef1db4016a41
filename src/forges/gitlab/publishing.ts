// A commit status becomes a job of a pipeline, and makes one if there is none. Alone in it, the gate's green would
// satisfy "Pipelines must succeed". So it goes only where real CI runs, and names that pipeline.
import { latestRuns } from '../../core/rules/checks/latest-runs.ts';
import { GATE_STATUS } from '../../core/rules/checks/selector.ts';
import type { GateStatus } from '../gate-status.ts';
import type { GitLabApi } from './api.ts';
import { stateOf } from './jobs.ts';
import type { StatusRow, Tested } from './pipelines.ts';
import { type MergeRequest, type PipelineRow, readOpenFrom } from './request.ts';
import { gateCheckIn, type StatusCheck } from './status-checks.ts';

/** GitLab's limit on a status's link. */
const MAX_URL = 255;

const RESPONSES: Readonly<Record<string, string>> = { success: 'passed', pending: 'pending', failure: 'failed' };

function hostPipeline({ pipelines: [newest], checks }: Tested): PipelineRow | undefined {
  const inside = checks.filter(({ suite, own }) => suite === String(newest?.id) && !own);
  const hasJobs = latestRuns(inside).some(({ check }) => check.sequence !== undefined && check.state !== 'skipped');
  return hasJobs ? newest : undefined;
}

function lastStatusIn(pipeline: PipelineRow | undefined, { statuses }: Tested): StatusRow | undefined {
  return statuses
    .filter(({ name, pipeline_id }) => name === GATE_STATUS && pipeline_id === pipeline?.id)
    .toSorted((a, b) => a.id - b.id)
    .at(-1);
}

function gateStatusIn({ status, description, target_url }: StatusRow): GateStatus {
  const state = stateOf(status);
  return { state: state === 'running' ? 'pending' : state, description: description ?? '', targetUrl: target_url };
}

/** Null unless the pipeline holds the status, and any external status check of the gate agrees with it. */
export function publishedStatusOf(tested: Tested, statusChecks: readonly StatusCheck[]): GateStatus | null {
  const last = lastStatusIn(hostPipeline(tested), tested);
  const status = last ? gateStatusIn(last) : null;
  const gateCheck = gateCheckIn(statusChecks);
  return gateCheck && gateCheck.status !== RESPONSES[status?.state ?? ''] ? null : status;
}

/** A merge request's own pipeline is its alone. A branch's is shown by every merge request from that branch. */
export async function twinsOf({ api, row, change }: MergeRequest, tested: Tested): Promise<number[]> {
  const pipeline = hostPipeline(tested);
  if (!pipeline || pipeline.source === 'merge_request_event') return [];
  return (await readOpenFrom(api, change.headBranch))
    .filter(({ source_project_id }) => source_project_id === row.source_project_id)
    .map(({ iid }) => iid);
}

export async function answerStatusCheck(
  { api, path, change }: MergeRequest,
  statusChecks: readonly StatusCheck[],
  { state }: GateStatus,
): Promise<void> {
  const gateCheck = gateCheckIn(statusChecks);
  if (!gateCheck || gateCheck.status === RESPONSES[state]) return;
  const response = { sha: change.head, external_status_check_id: gateCheck.id, status: RESPONSES[state] };
  await api.http.write('POST', `${path}/status_check_responses`, response);
}

export async function postStatus(api: GitLabApi, tested: Tested, status: GateStatus): Promise<void> {
  const pipeline = hostPipeline(tested);
  if (!pipeline) return;
  const { description, targetUrl } = status;
  const link = targetUrl && targetUrl.length <= MAX_URL ? targetUrl : undefined;
  const last = lastStatusIn(pipeline, tested);
  const standing = last && gateStatusIn(last);
  if (
    standing?.state === status.state &&
    standing.description === description &&
    (!link || link === standing.targetUrl)
  )
    return;

  const post = (state: string): Promise<unknown> =>
    api.http.write('POST', `${api.repoPath}/statuses/${pipeline.sha}`, {
      name: GATE_STATUS,
      pipeline_id: pipeline.id,
      state,
      description,
      target_url: link,
    });
  // GitLab refuses to reword a pending status. Cancelling it first never lets the pipeline turn green in between.
  if (standing?.state === 'pending' && status.state === 'pending') await post('canceled');
  await post(status.state === 'failure' ? 'failed' : status.state);
}
