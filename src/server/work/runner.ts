// Runs one task, and turns whatever comes of it into the time of its next run.
import { HeadlockError, messageOf } from '../../core/errors.ts';
import { type Instant, instantOf } from '../../core/time.ts';
import { ForgeError } from '../../forges/http/error.ts';
import { type Again, keyOf, type Lease, type Task } from '../queue/queue.ts';
import type { Service } from '../service.ts';
import { judgeQueueCommit } from './group.ts';
import { judge } from './judge.ts';
import type { Merge } from './merge.ts';
import { againAfter, backOff, MAX_TRIES, type Sequel } from './pacing.ts';
import { discover, sweep } from './sweep.ts';

export type Runner = (lease: Lease) => Promise<Again | undefined>;

export function runnerOf(service: Service, merge: Merge): Runner {
  const { access, log, metrics } = service;
  /** When each account's rate limit ends. Every replica learns of it from one refused request of its own. */
  const limits = new Map<string, Instant>();

  function perform(task: Task): Promise<Sequel> {
    if (task.kind === 'group') return judgeQueueCommit(service, task);
    if ('number' in task)
      return task.kind === 'judge' ? judge(service, task.site, task.number) : merge(task.site, task.number);
    return (task.kind === 'sweep' ? sweep : discover)(service, task.site);
  }

  return async ({ task, tries }) => {
    // A task can outlive the setting that named its host.
    if (access.hosts.get(task.site.forge) !== task.site.baseUrl) return undefined;
    const account = `${task.kind === 'merge' ? 'writer' : 'reader'} of ${access.accountOf(task.site)}`;
    const known = limits.get(account);
    if (known && Date.parse(known) > Date.now()) return againAfter({ limitedUntil: known }, tries);

    const endTimer = metrics.tasks.startTimer({ kind: task.kind });
    const finishing = (sequel: Sequel): Again | undefined => {
      endTimer({ result: sequel.limitedUntil ? 'limited' : 'done' });
      if (sequel.limitedUntil) {
        limits.set(account, sequel.limitedUntil);
        log.warn({ account, until: sequel.limitedUntil }, 'rate limit');
      }
      return againAfter(sequel, tries);
    };
    try {
      return finishing(await perform(task));
    } catch (error) {
      if (error instanceof ForgeError && error.retryAt) return finishing({ limitedUntil: error.retryAt });
      if (error === service.stopping.reason) return finishing({ retryAt: instantOf(Date.now()) });
      endTimer({ result: 'failed' });
      const isDropped = tries >= MAX_TRIES && isGone(error);
      const help = error instanceof HeadlockError ? { next: error.next } : { stack: (error as Error).stack };
      log.error({ task: keyOf(task), tries, dropped: isDropped, ...help }, messageOf(error));
      return isDropped ? undefined : backOff(tries);
    }
  };
}

/** Anything else, a refused token included, can be mended, and its work is kept until it is. */
function isGone(error: unknown): boolean {
  return error instanceof ForgeError && error.status === 404;
}
