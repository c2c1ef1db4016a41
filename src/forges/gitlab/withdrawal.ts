// Takes a green status back without the merge request or its jobs, which may be what cannot be read.
import type { Change } from '../../core/evidence/evidence.ts';
import { GATE_STATUS } from '../../core/rules/checks/selector.ts';
import { observe, valueOf } from '../collecting.ts';
import type { GateStatus } from '../gate-status.ts';
import { onStatus } from '../http/error.ts';
import { type GitLabApi, readPaged } from './api.ts';
import { kindOf, readStatuses } from './pipelines.ts';
import { answerStatusCheck } from './publishing.ts';
import { readProject } from './repository.ts';
import { PipelineRow } from './request.ts';
import { readStatusChecks } from './status-checks.ts';

/** Replaces the gate's green in each pipeline of the head. Throws if it cannot tell where the status is. */
export async function withdrawStatus(
  api: GitLabApi,
  change: Pick<Change, 'number' | 'head'>,
  status: GateStatus,
): Promise<void> {
  const path = `${api.repoPath}/merge_requests/${change.number}`;
  async function replaceOn(sha: Change['head']): Promise<boolean> {
    const own = (await readStatuses(api, sha)).filter(({ name }) => name === GATE_STATUS);
    const latest = new Map(own.toSorted((a, b) => a.id - b.id).map((row) => [row.pipeline_id, row.status]));
    const fields = { name: GATE_STATUS, state: 'pending', description: status.description };
    for (const [pipeline_id, state] of latest)
      if (state === 'success')
        await api.http.write('POST', `${api.repoPath}/statuses/${sha}`, { ...fields, pipeline_id });
    return latest.size > 0;
  }

  const isOnHead = await replaceOn(change.head);
  const ifDeleted = onStatus([404], []);
  const statusChecks = await readStatusChecks({ api, path, project: () => readProject(api) }).catch(ifDeleted);
  await answerStatusCheck({ api, path, change }, statusChecks, status);
  // A merged-results pipeline runs on a commit of its own.
  const pipelines = await observe(() => readPaged(api, 'pipelines', `${path}/pipelines`, PipelineRow).catch(ifDeleted));
  if (isOnHead && !pipelines.observed) return;
  const merged = valueOf(pipelines).find((row) => kindOf(row) === 'merged-results');
  if (merged) await replaceOn(merged.sha);
}
