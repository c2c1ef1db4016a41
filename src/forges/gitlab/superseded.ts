// A pending status keeps its pipeline running for ever, and its jobs count toward GitLab's limit on active ones.
import { remembering } from '../remembering.ts';
import { stateOf } from './jobs.ts';
import { checksOfStatuses, kindOf, readStatuses } from './pipelines.ts';
import { fetchFromSameBranch, lastStatusIn, writeStatus } from './publishing.ts';
import type { MergeRequest, PipelineRow } from './request.ts';

/** Cancelled, and never green: "Pipelines must succeed" must not pass if that pipeline comes to count again. */
const SUPERSEDED = { state: 'canceled', description: 'Headlock: wait. This pipeline no longer carries the verdict.' };

/** Ends the gate's pending status in each of the merge request's pipelines but `host`. A train looks after its own. */
export async function endSupersededStatuses(request: MergeRequest, host?: PipelineRow): Promise<void> {
  const { api, row, change } = request;
  const statusesAt = remembering((sha: PipelineRow['sha']) => readStatuses(api, sha));
  const unfinished = (await request.pipelines()).filter(
    (pipeline) =>
      pipeline.id !== host?.id &&
      pipeline.project_id === row.target_project_id &&
      kindOf(pipeline) !== 'train' &&
      stateOf(pipeline.status) === 'running',
  );
  /** The pipeline of a branch's tip can carry the verdict of another merge request from that branch. */
  const isShared = async (pipeline: PipelineRow): Promise<boolean> =>
    kindOf(pipeline) === 'branch' &&
    pipeline.sha === change.head &&
    (await fetchFromSameBranch(request)).some((number) => number !== change.number);

  for (const pipeline of unfinished) {
    const last = lastStatusIn(pipeline, { statuses: await statusesAt(pipeline.sha) });
    if (last?.status !== 'pending') continue;
    const [pending] = await checksOfStatuses(api, [last]);
    if (pending?.own && !(await isShared(pipeline))) await writeStatus(api, pipeline, SUPERSEDED);
  }
}
