// A commit status becomes a job of a pipeline, and makes one if there is none. Alone in it, the gate's green would
// satisfy "Pipelines must succeed". So it goes only where real CI runs, and names that pipeline.
import type { Change } from '../../core/evidence/evidence.ts';
import { latestRuns } from '../../core/rules/checks/latest-runs.ts';
import { GATE_STATUS } from '../../core/rules/checks/selector.ts';
import type { GateStatus } from '../gate-status.ts';
import { ForgeError, onStatus } from '../http/error.ts';
import type { GitLabApi } from './api.ts';
import { stateOf } from './jobs.ts';
import type { StatusRow, HeadPipelines } from './pipelines.ts';
import { isProtected } from './protection.ts';
import { type MergeRequest, type PipelineRow, readOpenFrom } from './request.ts';
import { gateCheckIn, type StatusCheck } from './status-checks.ts';

/** GitLab's limit on a status's link. */
const MAX_URL = 255;

const RESPONSES: Readonly<Record<string, string>> = { success: 'passed', pending: 'pending', failure: 'failed' };

export function hostPipeline({ pipelines: [newest], checks }: HeadPipelines): PipelineRow | undefined {
  const inside = checks.filter(({ suite, own }) => suite === String(newest?.id) && !own);
  const hasJobs = latestRuns(inside).some(({ check }) => check.sequence !== undefined && check.state !== 'skipped');
  return hasJobs ? newest : undefined;
}

export function lastStatusIn(
  pipeline: PipelineRow | undefined,
  { statuses }: Pick<HeadPipelines, 'statuses'>,
): StatusRow | undefined {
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
export function publishedStatusOf(tested: HeadPipelines, statusChecks: readonly StatusCheck[]): GateStatus | null {
  const last = lastStatusIn(hostPipeline(tested), tested);
  const status = last ? gateStatusIn(last) : null;
  const gateCheck = gateCheckIn(statusChecks);
  return gateCheck && gateCheck.status !== RESPONSES[status?.state ?? ''] ? null : status;
}

/** A merge request's own pipeline is its alone. A branch's is shown by every merge request from that branch. */
export async function fetchSameHeadPulls(request: MergeRequest, tested: HeadPipelines): Promise<number[]> {
  const pipeline = hostPipeline(tested);
  return !pipeline || pipeline.source === 'merge_request_event' ? [] : fetchFromSameBranch(request);
}

/** The numbers of the open merge requests from its branch. */
export async function fetchFromSameBranch({ api, row, change }: MergeRequest): Promise<number[]> {
  return (await readOpenFrom(api, change.headBranch))
    .filter(({ source_project_id }) => source_project_id === row.source_project_id)
    .map(({ iid }) => iid);
}

export async function answerStatusCheck(
  { api, path, change }: Pick<MergeRequest, 'api' | 'path'> & { readonly change: Pick<Change, 'head'> },
  statusChecks: readonly StatusCheck[],
  { state }: GateStatus,
): Promise<void> {
  const gateCheck = gateCheckIn(statusChecks);
  if (!gateCheck || gateCheck.status === RESPONSES[state]) return;
  const response = { sha: change.head, external_status_check_id: gateCheck.id, status: RESPONSES[state] };
  await api.http.write('POST', `${path}/status_check_responses`, response);
}

export async function postStatus(api: GitLabApi, tested: HeadPipelines, status: GateStatus): Promise<void> {
  const pipeline = hostPipeline(tested);
  if (!pipeline) return;
  const { description, targetUrl } = status;
  const link = targetUrl && targetUrl.length <= MAX_URL ? targetUrl : undefined;
  const last = lastStatusIn(pipeline, tested);
  const current = last && gateStatusIn(last);
  if (current?.state === status.state && current.description === description && (!link || link === current.targetUrl))
    return;

  const post = (state: string): Promise<void> => writeStatus(api, pipeline, { state, description, target_url: link });
  // GitLab refuses to reword a pending status. Cancelling it first never lets the pipeline turn green in between.
  if (current?.state === 'pending' && status.state === 'pending') await post('canceled');
  await post(status.state === 'failure' ? 'failed' : status.state);
}

export async function writeStatus(
  api: GitLabApi,
  { id, sha, ref }: PipelineRow,
  fields: { state: string; description: string; target_url?: string },
): Promise<void> {
  try {
    await api.http.write('POST', `${api.repoPath}/statuses/${sha}`, { name: GATE_STATUS, pipeline_id: id, ...fields });
  } catch (error) {
    const isForbidden = error instanceof ForgeError && error.status === 403 && error.kind === 'forbidden';
    if (!isForbidden || !(await isProtected(api, ref).catch(onStatus([404], false)))) throw error;
    throw new ForgeError(
      `GitLab refused the status: the pipeline belongs to the protected branch ${api.http.quote(ref)}, and only an account that may push or merge there can add to it.`,
      'Add the token\'s account to that branch\'s "Allowed to merge", or run merge request pipelines.',
      { status: 403 },
    );
  }
}
