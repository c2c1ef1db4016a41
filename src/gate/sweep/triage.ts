// What a sweep does next with a pull request. It only picks: whatever may need a write is then read afresh.
import type { OpenChange } from '../../forges/forge.ts';
import type { Judgement } from '../check/judgement.ts';
import { isOnlyMergeabilityUnknown } from '../check/publish.ts';
import { grantsInForce } from '../merge/permission.ts';
import { disqualification } from '../merge/queue.ts';
import { mayBeStacked } from '../merge/stack.ts';

/** `revoke` takes it out of the forge's merge queue. */
export type Triage = 'revoke' | 'merge' | 'leave';

export function triage({ queued }: OpenChange, judgement: Judgement, { canWrite = true } = {}): Triage {
  if (queued && canWrite && disqualification(judgement)) return 'revoke';
  if (grantsInForce(judgement).length > 0 || mayBeStacked(judgement)) return 'merge';
  // The batched read has started the forge's computation, so a fresh read will likely find its result.
  const { policy, decision } = judgement;
  const mayBeGranted = policy.mode === 'enforce' && policy.grants.length > 0;
  return mayBeGranted && isOnlyMergeabilityUnknown(decision) ? 'merge' : 'leave';
}
