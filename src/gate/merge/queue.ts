// Pull requests that the writer put in a merge queue: they land, leave, or are taken out once they no longer qualify.
import { decideQueued } from '../../core/group/decide.ts';
import { failed, type Outcome, passed, unknown } from '../../core/result.ts';
import { shortSha } from '../../core/text/phrases.ts';
import type { MergeState } from '../../forges/writer.ts';
import type { Judgement } from '../check/judgement.ts';
import { filingRepo } from './attempts.ts';
import { type Act, type Merger, nothing, writerFor } from './merger.ts';
import { endIntent } from './outcomes.ts';
import { IN_SHADOW, permissionNow } from './permission.ts';
import { DEQUEUE, type Intent } from './records.ts';
import { recordIfShown } from './settle.ts';

/** Why the pull request may not stay in the queue, or null. */
export function disqualification(judgement: Judgement): Outcome | null {
  const { policy, evidence } = judgement;
  const decision = decideQueued(policy, evidence);
  const { grants, outcome } = permissionNow({ policy, evidence, decision });
  if (grants.length === 0) return outcome;
  return policy.mode === 'enforce' ? null : IN_SHADOW;
}

/** Follows up an intent whose enqueue is recorded. Null: it has left the queue unmerged. */
export async function followQueued(merger: Merger, intent: Intent, judgement: Judgement): Promise<Act | null> {
  const { head, authorisation } = intent.body;
  const mergeState = await (await writerFor(merger)).inspect(judgement.decision.change.number);
  // Whichever account the forge names for a queue's merge, it was the writer that put this head there.
  const landed = mergeState.merged && { ...mergeState, merged: { ...mergeState.merged, byWriter: null } };
  if (landed) return recordIfShown(merger, intent, landed);
  if (!mergeState.queued?.byWriter || mergeState.head !== head) {
    const next = 'Find out why, then push a fix or run: headlock merge';
    await endIntent(
      merger.ledger,
      intent,
      'left-queue',
      failed('queue-left', `${shortSha(head)} left the queue unmerged.`, next),
    );
    return null;
  }
  const reason = disqualification(judgement);
  if (reason) return dequeue(merger, judgement, mergeState, reason, intent);
  return {
    action: 'queued',
    grant: authorisation.grant.id,
    outcome: passed('The pull request is already in the queue.', 'queued'),
  };
}

/** For a queued pull request that this ledger knows nothing of. The forge tells whether the writer's account queued it. */
export async function revokeIfOurs(merger: Merger, judgement: Judgement): Promise<Act | null> {
  const reason = disqualification(judgement);
  if (!reason || !merger.writer) return null;
  const mergeState = await (await writerFor(merger)).inspect(judgement.decision.change.number);
  return mergeState.queued?.byWriter ? dequeue(merger, judgement, mergeState, reason) : null;
}

async function dequeue(
  merger: Merger,
  { decision }: Judgement,
  mergeState: MergeState,
  reason: Outcome,
  intent?: Intent,
): Promise<Act> {
  const { change, head } = decision;
  const writer = await writerFor(merger);
  const answer = await writer.queue?.dequeue(change, mergeState);
  // A forge can report an error although the pull request is out.
  const after = answer?.status === 'done' ? null : await writer.inspect(change.number);
  if (after?.queued || after?.merged) {
    const state = after.merged ? 'it merged before it could be taken out of the queue' : 'it is still in the queue';
    const next = after.merged ? 'Review the merge, or revert it.' : 'Take it out by hand.';
    const said = answer && 'reason' in answer ? ` ${answer.reason}` : '';
    return nothing(
      unknown('dequeue-failed', `The pull request no longer qualifies, but ${state}. ${reason.message}${said}`, next),
    );
  }
  const outcome = { ...reason, message: `Taken out of the queue. ${reason.message}` };
  await merger.ledger.exclusive(async (transaction) => {
    const body = { url: change.url, head, code: reason.code, message: reason.message };
    await transaction.append(DEQUEUE, { repo: await filingRepo(transaction, change), number: change.number, body });
    if (intent) await endIntent(transaction, intent, 'dequeued', outcome);
  });
  return { action: 'dequeued', outcome };
}
