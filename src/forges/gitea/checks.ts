import * as z from 'zod';
import type { Check, CheckState } from '../../core/evidence/evidence.ts';
import type { Sha } from '../../core/evidence/sha.ts';
import { Instant } from '../../core/time.ts';
import { expectCount, once } from '../collecting.ts';
import { isOwnStatus } from '../gate-status.ts';
import { onStatus } from '../http/error.ts';
import type { OwnJob } from '../own-job.ts';
import { type GiteaApi, readCounted, User } from './api.ts';

const ACTIONS = 'gitea-actions';
const ACTIONS_CONTEXT = /^(.+?) \/ (.+) \((\w+)\)$/;

const Status = z.object({
  id: z.int(),
  context: z.string(),
  status: z.string(),
  description: z.string(),
  target_url: z.string(),
  created_at: Instant,
  creator: z.object({ login: z.string() }).nullable(),
});
export type Status = z.infer<typeof Status>;

/** Gitea accepts any word as a state. One that is not listed here is red. */
const STATES: Readonly<Record<string, CheckState>> = {
  success: 'success',
  pending: 'running',
  skipped: 'skipped',
  warning: 'neutral',
};

/**
 * The whole history. The combined status would let any writer's status hide another's, and pages wrongly. And under
 * `/commits`, a branch that is named like the head's id would stand in for the head.
 */
export async function readStatuses(api: GiteaApi, sha: Sha): Promise<Status[]> {
  const { items, total } = await readCounted(api, `${api.repoPath}/statuses/${sha}`, Status);
  expectCount('statuses', new Set(items.map(({ id }) => id)).size, total);
  return items.toSorted((a, b) => a.id - b.id);
}

export async function checksOf(
  { http }: GiteaApi,
  statuses: readonly Status[],
  ownJob: OwnJob | null,
): Promise<Check[]> {
  const viewer = once(async () => (await http.get('/user', User).catch(onStatus([403], null)))?.login ?? null);
  const checkOf = async ({ id, context, status, description, created_at, creator }: Status): Promise<Check> => {
    // Actions posts with no creator, so no account can pass for a workflow. A deleted one can: nothing tells them apart.
    const [, workflow = null, job, event = null] = (creator === null && ACTIONS_CONTEXT.exec(context)) || [];
    const state = Object.hasOwn(STATES, status) ? (STATES[status] ?? 'failure') : 'failure';
    const isOwn =
      (job !== undefined && workflow === ownJob?.workflowTitle && ownJob.names.includes(job)) ||
      (await isOwnStatus({ context, description, creator: creator?.login ?? null }, viewer));
    return {
      name: context,
      ...(job && { job }),
      app: creator?.login ?? ACTIONS,
      appId: null,
      workflow,
      event,
      suite: null,
      state,
      detail: status,
      triggeredAt: null,
      startedAt: created_at,
      completedAt: state === 'running' ? null : created_at,
      sequence: id,
      ...(isOwn && { own: true }),
    };
  };
  return Promise.all(statuses.map(checkOf));
}
