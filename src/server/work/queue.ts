// Moving on `landing: queue` reads every open pull request, so all that wakes it folds into one task.
import { isQueueActive } from '../../gate/queue/records.ts';
import type { Service } from '../service.ts';
import type { Repo } from '../store/repositories.ts';

/** Long enough for the runs of one round, which end at about the same time, to be read together. */
const QUEUE_SOON_MS = 2000;

export function queueSoon({ enqueue }: Service, repo: Repo): Promise<void> {
  return enqueue({ kind: 'queue', ...repo }, QUEUE_SOON_MS);
}

/** Does nothing in a repository that has no queue at work. */
export async function wakeQueue(service: Service, repo: Repo): Promise<void> {
  if (await service.health.attempt(() => isQueueActive(service.ledger, repo.site))) await queueSoon(service, repo);
}
