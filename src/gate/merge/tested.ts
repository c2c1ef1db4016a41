// What lands was tested with the base as it is, unless the policy says `landing: direct`.
import type { Sha } from '../../core/evidence/sha.ts';
import { type Outcome, pending } from '../../core/result.ts';
import type { MergeState, Writer } from '../../forges/writer.ts';
import type { Judgement } from '../check/judgement.ts';
import { whyCapped } from './caps.ts';
import type { MergeOptions, Merger } from './merger.ts';
import { KEEP_RUNNING } from './stops.ts';
import { bringUpToDate, type Candidate, whyNotYet } from './update.ts';

/** Under `landing: update`: the base's tip, if the head lacks it. */
export async function tipToUpdateWith(
  writer: Writer,
  { policy }: Judgement,
  { head, baseTip, hasQueue, obstacle }: MergeState,
): Promise<Sha | null> {
  if (policy.landing !== 'update' || hasQueue || !baseTip) return null;
  return obstacle === 'behind' || (await writer.commitsBetween(head, baseTip)).length > 0 ? baseTip : null;
}

/** Null if the pull request may merge now. */
export async function whyUntested(
  merger: Merger,
  candidate: Candidate,
  lackedTip: Sha | null,
  options: MergeOptions,
): Promise<Outcome | null> {
  const { judgement, grant, mergeState } = candidate;
  const { head, baseTip, hasQueue } = mergeState;
  const { landing } = judgement.policy;
  const { tested } = options;
  if (tested && (hasQueue || landing !== 'queue' || tested.head !== head || tested.baseTip !== baseTip))
    return pending(
      'queue-outdated',
      'The head, the base or the policy has changed since the queue tested the pull request.',
      KEEP_RUNNING,
    );
  if (tested || hasQueue || landing === 'direct') return null;
  if (!baseTip) return pending('change-moved', 'The base branch is gone.', 'Change the base.');
  if (landing === 'update' && !lackedTip) return whyNotYet(merger, candidate, baseTip);
  // No CI is spent on what could not merge afterwards.
  const capped = await whyCapped(merger, judgement, grant);
  if (capped) return capped;
  return lackedTip
    ? bringUpToDate(merger, candidate, lackedTip, options)
    : pending('queue-waiting', "The pull request waits for Headlock's queue to test it with the base.", KEEP_RUNNING);
}
