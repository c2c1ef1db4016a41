// One failed sweep changes no status. If the next one fails too, the green statuses that it could not check go.
import { instantOf } from '../../core/time.ts';
import type { Service } from '../service.ts';
import { forgetRepo, type Repo, type RepoState, updateRepo } from '../store/repositories.ts';
import { inMs, type RetryPlan } from './pacing.ts';
import { isNotFound } from './repository.ts';
import { greenPullRequests, withdraw } from './withdraw.ts';

/** A forge answers alike for a deleted repository and for lost access, so one that it hides is asked for this long. */
const FORGET_AFTER_MS = 30 * 86_400_000;

export interface SweepFailure {
  readonly error: unknown;
  /** The repository as it was known when the sweep began. */
  readonly before: RepoState | null | undefined;
  /** The pull requests that it did read. */
  readonly read: ReadonlySet<number>;
}

export async function afterFailedSweep(service: Service, repo: Repo, failure: SweepFailure): Promise<RetryPlan> {
  const { store, health, settings, log } = service;
  const { error, before, read } = failure;
  const failingSince = before?.failingSince ?? instantOf(Date.now());
  const failingMs = Date.now() - Date.parse(failingSince);
  if (isNotFound(error) && (before?.announced === 'deleted' || failingMs > FORGET_AFTER_MS)) {
    await health.attempt(() => forgetRepo(store, repo));
    log.info({ repository: repo.site.repo }, 'forgot a repository that is gone');
    return {};
  }
  // The next try is due at once, so it goes on from what this one has read.
  const failed = { failing_since: failingSince, next_sweep_at: before?.nextSweepAt && instantOf(Date.now()) };
  await health.attempt(() => updateRepo(store, repo, failed));

  // After an event that may have changed the policy, the second try does not wait for the next period.
  const graceMs = before?.announced ? 0 : settings.sweepMs;
  const isOverdue = Boolean(before?.failingSince) && failingMs >= graceMs;
  const plan = { error, maxTries: read.size > 0 ? 0 : Infinity };
  if (!isOverdue) return { ...plan, retryAt: inMs(graceMs - failingMs) };
  const isDone = await withdrawUnread(service, repo, read);
  return { ...plan, retryAt: inMs(isDone ? settings.sweepMs : Math.min(settings.sweepMs, 60_000)) };
}

/** False if some are left. It stops at the first write that fails, as the rest would fail too. */
async function withdrawUnread(service: Service, repo: Repo, read: ReadonlySet<number>): Promise<boolean> {
  const unread = (await greenPullRequests(service, repo)).filter(({ number }) => !read.has(number));
  for (const pullRequest of new Map(unread.map((each) => [each.head, each])).values()) {
    if (service.stopping.aborted || !service.limits.hasBudget(repo.site)) return false;
    if (!(await withdraw(service, repo, pullRequest))) return false;
    service.limits.spend(repo.site);
  }
  return true;
}
