import { judgeGroup } from '../../gate/check/group.ts';
import type { Service } from '../service.ts';
import type { RetryPlan } from './pacing.ts';
import { describeTask, type Task } from './task.ts';

export async function judgeQueueCommit(service: Service, task: Extract<Task, { kind: 'group' }>): Promise<RetryPlan> {
  const { site, head, base } = task;
  const reader = await service.access.reader(site);
  const reading = await reader.readGroup?.(head, base);
  // It has landed, or is not listed yet. With no status it cannot merge, and a hold would stay on the base's commit.
  if (!reading?.entries.length) return { isUnsettled: true };
  const options = { env: service.settings.env, base, publish: true };
  const { verdict, results, retryAt } = await judgeGroup({ ...reader, readGroup: async () => reading }, head, options);
  service.log.info({ task: describeTask(task), verdict, code: results[0]?.code }, 'judged a merge group');
  return { retryAt, isUnsettled: verdict === 'wait' || results.some(({ status }) => status === 'unknown') };
}
