// A green status stays on its commit, where a force-push, a retarget or a new pull request would show it again.
import { pending } from '../../core/result.ts';
import { GATE_STATUS } from '../../core/rules/checks/selector.ts';
import { gateStatusOf } from '../../forges/gate-status.ts';
import type { Service } from '../service.ts';
import { openPullRequests } from '../store/pull-requests.ts';
import type { Repo } from '../store/repositories.ts';
import type { RetryPlan } from './pacing.ts';
import type { Task } from './task.ts';
import { waitingOn } from './withdraw.ts';

const LEFT = pending('head-moved', 'Its pull request has moved to another head or base.', 'See its present head.');

/** Replaces each status on the head that no open pull request still relies on. */
export async function retire(
  service: Service,
  repo: Repo,
  task: Extract<Task, { kind: 'retire' }>,
): Promise<RetryPlan> {
  const { store, access, enqueue } = service;
  const { number, head, boundStatus } = task;
  const staying = await openPullRequests(store, repo, { head });
  const contexts = [
    ...(boundStatus && staying.every((row) => row.boundStatus !== boundStatus) ? [boundStatus] : []),
    ...(staying.length === 0 ? [GATE_STATUS] : []),
  ];
  if (contexts.length === 0) return {};
  const ruling = waitingOn(head, LEFT);
  const reader = await access.reader(repo.site);
  for (const context of contexts)
    await reader.publishStatus({ number, head: ruling.head }, gateStatusOf(ruling), context);
  // One may have arrived meanwhile, and had its status overwritten.
  for (const row of await openPullRequests(store, repo, { head }))
    await enqueue({ kind: 'judge', ...repo, number: row.number });
  return {};
}
