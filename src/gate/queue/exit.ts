// Taking a culprit out of the queue, and putting it back.
import type { Change } from '../../core/evidence/evidence.ts';
import { type Outcome, passed } from '../../core/result.ts';
import { gateStatusOf } from '../../forges/gate-status.ts';
import { judgeChange, type LiveJudgement } from '../check/index.ts';
import type { Merger } from '../merge/merger.ts';
import type { QueueContext } from './line.ts';
import { exitOf, failedInQueue, recordExit } from './records.ts';
import type { BranchRun } from './runs.ts';

/** It has the gate's name, so it counts as no check. */
const QUEUE_STATUS = 'headlock/queue';

export async function evict({ merger, pulls, showsExits }: QueueContext, run: BranchRun): Promise<void> {
  const judgement = await pulls.judge(run.suspect ?? 0);
  const outcome = failedInQueue(run.reason);
  await recordExit(merger.ledger, judgement.decision.change, run.reason);
  pulls.finish({ action: 'dequeued', outcome, decision: judgement.decision });
  if (showsExits) await showOnHead(merger, judgement, outcome, run.link);
}

/** For someone who asks for this pull request: a head that was taken out is tried again. */
export async function requeue(merger: Merger, change: Change, showsExits?: boolean): Promise<void> {
  if (!(await exitOf(merger.ledger, change))) return;
  await recordExit(merger.ledger, change, null);
  if (showsExits)
    await showOnHead(merger, await judgeChange(merger.reader, change.number, { env: merger.env }), passed(''));
}

async function showOnHead(merger: Merger, judgement: LiveJudgement, outcome: Outcome, link?: string): Promise<void> {
  const { decision, reading } = judgement;
  // Such a forge has one status for the gate, which says whether the head is allowed.
  if (!reading.publishedAs) return;
  const verdict = outcome.status === 'passed' ? 'allow' : 'hold';
  const status = gateStatusOf({ ...decision, verdict, results: [{ id: 'queue', ...outcome }] }, link);
  await merger.reader.publishStatus(decision.change, status, QUEUE_STATUS);
}
