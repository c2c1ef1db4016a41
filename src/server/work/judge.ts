// Reads one pull request and publishes its status. If it cannot be read, a green status is withdrawn.
import { instantOf } from '../../core/time.ts';
import { judgeChange, type LiveJudgement } from '../../gate/check/index.ts';
import { lastAttempt } from '../../gate/merge/attempts.ts';
import { grantsInForce, leaveUnmerged } from '../../gate/merge/permission.ts';
import { mayBeStacked } from '../../gate/merge/stack.ts';
import type { Service } from '../service.ts';
import { takeUnmatchedCommit } from '../store/deliveries.ts';
import { markGreen, saveAct, saveJudgement } from '../store/pull-requests.ts';
import { type Repo, updateRepo } from '../store/repositories.ts';
import { type Deadline, READ_DEADLINE_MS, withDeadline } from './deadline.ts';
import { wakeGroupsOf } from './group.ts';
import { type RetryPlan, retryPlanOf } from './pacing.ts';
import { connectReader } from './repository.ts';
import { numbersAt, publishStatus } from './status.ts';
import { greenPullRequests, headKey, withdraw } from './withdraw.ts';

/** For a green status that has waited already: its withdrawal failed, or its worker died. */
const OVERDUE_DEADLINE_MS = 1000;

export async function judge(service: Service, repo: Repo, number: number, isLate = false): Promise<RetryPlan> {
  const [green] = await greenPullRequests(service, repo, number);
  const isOverdue = (green && service.openWithdrawals.delete(headKey(repo, green.head))) || isLate;
  const deadlineMs = green && (isOverdue ? OVERDUE_DEADLINE_MS : READ_DEADLINE_MS);
  try {
    return await withDeadline(deadlineMs, (deadline) => readAndPublish(service, repo, number, deadline));
  } catch (error) {
    // The read may have found a new head, and stored it.
    const [doubted] = await greenPullRequests(service, repo, number);
    return { error, isUrgent: doubted && !(await withdraw(service, repo, doubted)) };
  }
}

async function readAndPublish(service: Service, repo: Repo, number: number, deadline: Deadline): Promise<RetryPlan> {
  const { store, health, limits, settings, enqueue } = service;
  limits.throwIfLimited('reader', repo.site);
  const reader = await connectReader(service, repo);
  const judgement = await judgeChange(reader, number, { env: settings.env });
  const { head, verdict } = judgement.decision;
  deadline.check();
  // Stored first, so that the status's link works, its echo is known, and a green one can be withdrawn.
  const saved = await health.attempt(async () => {
    const result = await saveJudgement(store, repo, judgement);
    if (verdict === 'allow') await markGreen(store, repo, head, 1);
    await updateRepo(store, repo, { read_at: instantOf(Date.now()), missing: 0 });
    return result;
  });
  // It no longer keeps those that shared its head from turning green.
  for (const other of saved?.formerHead ? await numbersAt(service, repo, saved.formerHead) : [])
    await enqueue({ kind: 'judge', ...repo, number: other });
  if (saved?.leftGreen && judgement.reading.publishedAs)
    await enqueue({ kind: 'retire', ...repo, number, ...saved.leftGreen });
  if (saved?.isChanged !== false) await wakeGroupsOf(service, repo, number);
  try {
    return { ...retryPlanOf(judgement), ...(await publishStatus(service, repo, reader, judgement, deadline)) };
  } finally {
    // Also when the status could not be set: a queued pull request that has turned red must still be taken out.
    if (health.isWritable()) await health.attempt(() => followUp(service, repo, judgement, saved?.isChanged));
  }
}

/** Wakes the writer if there may be something to write. */
async function followUp(service: Service, repo: Repo, judgement: LiveJudgement, isChanged = false): Promise<void> {
  const { store, ledger, enqueue } = service;
  const { change, head, verdict } = judgement.decision;
  const { number } = change;
  if (await takeUnmatchedCommit(store, head)) await enqueue({ kind: 'judge', ...repo, number });
  const isGranted = grantsInForce(judgement).length > 0;
  if (isGranted || mayBeStacked(judgement) || (await lastAttempt(ledger, change))?.outcome === null)
    await enqueue({ kind: 'merge', ...repo, number });
  const unmerged = isChanged && !isGranted && (await leaveUnmerged(ledger, judgement));
  if (unmerged && verdict === 'allow') await saveAct(store, repo, change, unmerged);
}
