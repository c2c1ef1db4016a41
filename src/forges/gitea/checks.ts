import * as z from 'zod';
import type { Change, Check, CheckState } from '../../core/evidence/evidence.ts';
import type { Sha } from '../../core/evidence/sha.ts';
import { Instant } from '../../core/time.ts';
import { expectCount, once } from '../collecting.ts';
import { isOwnStatus } from '../gate-status.ts';
import { onStatus } from '../http/error.ts';
import type { OwnJob } from '../own-job.ts';
import { type GiteaApi, User } from './api.ts';
import { readPaged } from './paging.ts';

const ACTIONS = 'gitea-actions';
const ACTIONS_ID = -2;
const ACTIONS_CONTEXT = /^(.+?) \/ (.+) \((\w+)\)$/;

const GiteaStatus = z.object({
  id: z.int(),
  context: z.string(),
  status: z.string(),
  description: z.string(),
  target_url: z.string(),
  created_at: Instant,
  creator: z.object({ id: z.int(), login: z.string() }).nullable(),
});
export type GiteaStatus = z.infer<typeof GiteaStatus>;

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
export async function readStatuses(api: GiteaApi, sha: Sha): Promise<GiteaStatus[]> {
  // The default order is by the second, so its pages can overlap. Despite its name, this one counts up.
  const items = await readPaged(api, 'statuses', `${api.repoPath}/statuses/${sha}?sort=highestindex`, GiteaStatus);
  expectCount('statuses', new Set(items.map(({ id }) => id)).size, items.length);
  return items.toSorted((a, b) => a.id - b.id);
}

export async function fetchChecks(
  { http }: GiteaApi,
  { url, fork }: Change,
  statuses: readonly GiteaStatus[],
  ownJob: OwnJob | null,
): Promise<Check[]> {
  const viewer = once(async () => (await http.get('/user', User).catch(onStatus([403], null)))?.login ?? null);
  const parked = fork ? parkedAmong(statuses) : new Set();
  const fetchCheck = async (status: GiteaStatus): Promise<Check> => {
    const { id, context, description, target_url, created_at, creator } = status;
    const [, workflow = null, job, event = null] = (isOfActions(status) && ACTIONS_CONTEXT.exec(context)) || [];
    const outcome = outcomeOf(status);
    const isOwn =
      (job !== undefined && workflow === ownJob?.workflowTitle && ownJob.names.includes(job)) ||
      (await isOwnStatus({ context, description, creator: creator?.login ?? null }, viewer));
    // Actions links to its log by a bare path.
    const page = target_url && URL.canParse(target_url, url) ? new URL(target_url, url).href : '';
    return {
      name: context,
      ...(job && { job }),
      app: creator?.login ?? ACTIONS,
      appId: null,
      workflow,
      event,
      suite: null,
      ...outcome,
      triggeredAt: null,
      startedAt: created_at,
      completedAt: outcome.state === 'running' ? null : created_at,
      sequence: id,
      ...(parked.has(status) && { awaitingApproval: true, detail: 'unless it was approved since' }),
      ...(isOwn && { own: true }),
      ...(/^https?:/.test(page) && { url: page }),
    };
  };
  return Promise.all(statuses.map(fetchCheck));
}

/** No account can pass for Actions. A deleted one can, as it too reads as no creator. */
function isOfActions({ creator }: GiteaStatus): boolean {
  return creator === null || creator.id === ACTIONS_ID;
}

/** Only the description tells a cancelled job from a failed one and, on older releases, a skip from a success. */
function outcomeOf(status: GiteaStatus): Pick<Check, 'state' | 'detail' | 'cancelled'> {
  const state = Object.hasOwn(STATES, status.status) ? (STATES[status.status] ?? 'failure') : 'failure';
  const said = isOfActions(status) ? status.description : '';
  if (state === 'success' && said === 'Has been skipped') return { state: 'skipped', detail: 'skipped' };
  if (state === 'failure' && said === 'Has been cancelled') return { state, detail: 'cancelled', cancelled: true };
  return { state, detail: status.status };
}

/**
 * The jobs of a fork's runs that await approval. A job that waits for another is "blocked" too, but then some job of
 * its run is not. Gitea 1.25 posts nothing on approval, as the state stays pending until a job ends.
 */
function parkedAmong(statuses: readonly GiteaStatus[]): Set<GiteaStatus> {
  const runOf = ({ target_url }: GiteaStatus): string | undefined => /\/actions\/runs\/(\d+)/.exec(target_url)?.[1];
  const isBlocked = ({ description }: GiteaStatus): boolean => description === 'Blocked by required conditions';
  const jobs = statuses.filter((status) => isOfActions(status) && runOf(status));
  const started = new Set(jobs.filter((job) => !isBlocked(job)).map(runOf));
  return new Set(jobs.filter((job) => job.status === 'pending' && !started.has(runOf(job))));
}
