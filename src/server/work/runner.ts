// Runs one task, and turns whatever comes of it into the time of its next run.
import { HeadlockError, messageOf } from '../../core/errors.ts';
import { ForgeError } from '../../forges/http/error.ts';
import type { Lease, NextRun } from '../../store/queue/queue.ts';
import type { Service } from '../service.ts';
import { forgetPullRequest, openPullRequests, pullRequestKey } from '../store/pull-requests.ts';
import { findRepo, type Repo, recordError } from '../store/repositories.ts';
import { discover } from './discover.ts';
import { judgeQueueCommit } from './group.ts';
import { judge } from './judge.ts';
import type { Merge } from './merge.ts';
import { inMs, nextRunOf, type RetryPlan } from './pacing.ts';
import { identify, isNotFound, isRefusal, refreshRepo } from './repository.ts';
import { retire } from './retire.ts';
import { sweep } from './sweep.ts';
import { describeTask, LANE_OF, type Task } from './task.ts';

/** A name that the forge does not know is asked for every five minutes, for about a week. */
const TRIES_FOR_A_NAME = 2000;

export type Runner = (lease: Lease<Task>) => Promise<NextRun | undefined>;

export function runnerOf(service: Service, merge: Merge): Runner {
  const { store, health, limits, log, metrics, stopping } = service;

  async function perform({ task, isTakenOver }: Lease<Task>, repo: Repo | null): Promise<RetryPlan> {
    // These meet a rate limit themselves: they may have a green status to withdraw.
    if (repo && task.kind === 'judge') return judge(service, repo, task.number, isTakenOver);
    if (repo && task.kind === 'sweep') return sweep(service, repo);
    if (repo && task.kind === 'group') return judgeQueueCommit(service, repo, task);
    if (repo && task.kind === 'retire') return retire(service, repo, task);
    limits.throwIfLimited(useOf(task), task.site);
    if (task.kind === 'discover') return discover(service, task.site);
    if (repo && task.kind === 'merge') return merge(repo, task.number);
    if (repo && task.kind === 'queue') return merge(repo, 'queue');
    await identify(service, task);
    return {};
  }

  async function withPresentName({ site, repoId }: Task): Promise<Repo | null> {
    if (!repoId) return null;
    // A new name cannot be stored then, so the task's own is the newer.
    if (!health.isWritable()) return { site, repoId };
    return (await health.attempt(() => findRepo(store, { site, repoId })))?.repo ?? { site, repoId };
  }

  return async (lease) => {
    const { task, tries } = lease;
    const endTimer = metrics.tasks.startTimer({ kind: task.kind });
    const repo = await withPresentName(task);
    const plan = await perform(lease, repo).catch((error: unknown): RetryPlan => ({ error }));
    const { error } = plan;
    if (error && error === stopping.reason) return nextRunOf({ retryAt: inMs(0) }, tries);
    if (repo && error) await health.attempt(() => recordError(store, repo, error));

    const limitedUntil = error instanceof ForgeError ? error.retryAt : plan.limitedUntil;
    if (limitedUntil) {
      if (limits.note(useOf(task), task.site, limitedUntil)) {
        endTimer({ result: 'limited' });
        log.warn({ account: service.access.accountOf(task.site), until: limitedUntil }, 'rate limit');
      }
      return nextRunOf({ ...plan, limitedUntil }, tries);
    }
    if (!error) {
      endTimer({ result: 'done' });
      return nextRunOf(plan, tries);
    }

    const next = nextRunOf(await planAfterFailure(service, task, repo, plan), tries);
    endTimer({ result: 'failed' });
    const help = error instanceof HeadlockError ? { next: error.next } : { stack: (error as Error).stack };
    log.error({ task: describeTask({ ...task, ...repo }), tries, dropped: !next, ...help }, messageOf(error));
    return next;
  };
}

function useOf({ kind }: Task): 'reader' | 'writer' {
  return LANE_OF[kind] === 'merge' ? 'writer' : 'reader';
}

/** A task is dropped only for a 404, and only where the repository's sweep would bring it back. */
async function planAfterFailure(service: Service, task: Task, repo: Repo | null, plan: RetryPlan): Promise<RetryPlan> {
  const { error } = plan;
  const retry = { maxTries: Infinity, ...plan, isUnsettled: true };
  if (!repo) return isNotFound(error) ? { ...retry, maxTries: TRIES_FOR_A_NAME } : retry;
  if (task.kind === 'sweep' || !isRefusal(error)) return retry;

  const current = await refreshRepo(service, repo).catch(() => null);
  if (current && current.repo.site.repo !== repo.site.repo) await service.enqueue({ ...task, ...current.repo });
  else if (current && task.kind === 'judge' && isNotFound(error)) await dropDeleted(service, repo, task.number, plan);
  return isNotFound(error) ? { ...retry, maxTries: undefined } : retry;
}

/** The repository is there and the pull request is not. Those that shared its head may turn green now. */
async function dropDeleted(service: Service, repo: Repo, number: number, { isUrgent }: RetryPlan): Promise<void> {
  const { store, health, enqueue } = service;
  if (isUrgent) return;
  await health.attempt(async () => {
    const [row] = await openPullRequests(store, repo, { number });
    if (!row) return;
    await forgetPullRequest(store, pullRequestKey(repo, number));
    for (const other of await openPullRequests(store, repo, { head: row.head }))
      await enqueue({ kind: 'judge', ...repo, number: other.number });
  });
}
