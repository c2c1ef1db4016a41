// Reads a merge group and publishes its status. If it cannot be read, a green status is withdrawn.
import type { StatusBoard } from '../../forges/gate-status.ts';
import { judgeGroup } from '../../gate/check/group.ts';
import type { Service } from '../service.ts';
import { forgetGroup, groupsOf, type MergeGroup, saveGroup, type StoredGroup, updateGroup } from '../store/groups.ts';
import type { Repo } from '../store/repositories.ts';
import { type Deadline, READ_DEADLINE_MS, withDeadline } from './deadline.ts';
import type { RetryPlan } from './pacing.ts';
import { describeTask } from './task.ts';
import { withdrawGroup } from './withdraw.ts';

export async function judgeQueueCommit(service: Service, repo: Repo, group: MergeGroup): Promise<RetryPlan> {
  const find = (): Promise<StoredGroup[] | undefined> =>
    service.health.attempt(() => groupsOf(service.store, repo, { head: group.head }));
  const deadlineMs = (await find())?.[0]?.green ? READ_DEADLINE_MS : undefined;
  try {
    return await withDeadline(deadlineMs, (deadline) => readAndPublish(service, repo, group, deadline));
  } catch (error) {
    const doubted = (await find())?.[0];
    return { error, isUrgent: doubted && !(await withdrawGroup(service, repo, doubted)) };
  }
}

async function readAndPublish(service: Service, repo: Repo, group: MergeGroup, deadline: Deadline): Promise<RetryPlan> {
  const { store, health, access, limits, settings, log } = service;
  const { head, base } = group;
  limits.throwIfLimited('reader', repo.site);
  const reader = await access.reader(repo.site);
  const reading = await reader.readGroup?.(head, base);
  // It has landed, or is not listed yet. With no status it cannot merge, and a hold would stay on the base's commit.
  if (!reading?.entries.length) {
    await health.attempt(() => forgetGroup(store, repo, head));
    return { isUnsettled: true };
  }
  // Stored before its pull requests are read, so that any later news of them runs this again.
  const numbers = reading.entries.map(({ number }) => number);
  await health.attempt(() => saveGroup(store, repo, group, numbers));

  let isWithheld = false;
  const publishStatus: StatusBoard['publishStatus'] = async (status, context) => {
    deadline.check();
    deadline.cancel();
    const isGreen = status.state === 'success';
    if (isGreen) await health.attempt(() => updateGroup(store, repo, head, { green: 1, bound_status: context }));
    // A green status that is not on record could not be withdrawn.
    if (isGreen && !health.isWritable()) isWithheld = true;
    else await reading.publishStatus(status, context);
  };
  const recording = { ...reader, readGroup: async () => ({ ...reading, publishStatus }) };
  const { verdict, results, retryAt } = await judgeGroup(recording, head, { env: settings.env, base, publish: true });
  deadline.check();
  await health.attempt(() => updateGroup(store, repo, head, { green: verdict === 'allow' ? 1 : 0 }));
  const task = describeTask({ kind: 'group', ...repo, head, base });
  log.info({ task, verdict, code: results[0]?.code }, 'judged a merge group');
  const isUnknown = results.some(({ status }) => status === 'unknown');
  return { retryAt, isUnsettled: isWithheld || verdict === 'wait' || isUnknown };
}

/** A group's verdict rests on those of its pull requests. */
export async function wakeGroupsOf({ store, health, enqueue }: Service, repo: Repo, number: number): Promise<void> {
  for (const { head, base } of (await health.attempt(() => groupsOf(store, repo, { number }))) ?? [])
    await enqueue({ kind: 'group', ...repo, head, base });
}
