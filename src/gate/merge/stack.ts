// A stack lands bottom first: a child waits for its parent, and then takes the parent's base.
import { coverageOf } from '../../core/policy/grants.ts';
import { failed, type Outcome, pending, retryingAt } from '../../core/result.ts';
import { instantOf, isAfter } from '../../core/time.ts';
import { observe } from '../../forges/collecting.ts';
import type { LiveJudgement } from '../check/index.ts';
import type { Judgement } from '../check/judgement.ts';
import { nowAt } from './line.ts';
import { type Merger, writerFor } from './merger.ts';

/** No event on a child tells that its parent has landed. */
const POLL_MS = 300_000;

/** Whether the base may be another pull request's branch. A branch that a grant names in full is a base in its own right. */
export function mayBeStacked({ policy, decision: { change } }: Judgement): boolean {
  const isNamed = policy.grants.some(({ when = [] }) =>
    when.some(({ written }) => 'base' in written && [written.base].flat().includes(change.base)),
  );
  const mayWrite = policy.mode === 'enforce' && policy.grants.length > 0 && change.state === 'open';
  return mayWrite && change.base !== change.defaultBranch && !isNamed;
}

function isGrantedInto({ policy, evidence }: Judgement, base: string): boolean {
  const change = { ...evidence.change, base };
  return coverageOf(policy, { ...evidence, change }, instantOf(nowAt(change))).grants.length > 0;
}

/** Null if the pull request is no child of a stack. */
export async function followStack(merger: Merger, judgement: LiveJudgement): Promise<Outcome | null> {
  if (!mayBeStacked(judgement)) return null;
  const { repo, base, number, defaultBranch = base } = judgement.decision.change;
  if (![base, defaultBranch].some((branch) => isGrantedInto(judgement, branch))) return null;
  const parent = (await merger.reader.findChanges(repo, base)).find((other) => other !== number);
  if (parent === undefined) return retargetIfLanded(merger, judgement);
  const next = `Land #${parent} first. The writer then moves this one to its base.`;
  const outcome = pending('stack-waiting', `The pull request is stacked on #${parent}, whose branch is ${base}.`, next);
  return retryingAt(outcome, instantOf(Date.now() + POLL_MS));
}

async function retargetIfLanded(merger: Merger, judgement: LiveJudgement): Promise<Outcome | null> {
  if (!merger.writer) return null;
  const { change } = judgement.decision;
  const writer = await writerFor(merger);
  const parent = await writer.lastMergedFrom(change.base);
  if (!parent || isAfter(change.openedAt, parent.mergedAt) || !isGrantedInto(judgement, parent.base)) return null;
  // A branch that is protected, or has moved on, lives beyond the pull request that came from it.
  const collect = judgement.reading.collectors(judgement.policy.needs).protection;
  const protection = collect && (await observe(collect));
  if (!protection?.observed || protection.value.protected === true) return null;
  const { base, baseTip } = await writer.inspect(change.number);
  if (base !== change.base || (baseTip !== null && baseTip !== parent.head)) return null;

  const answer = await writer.retarget(change, parent.base);
  return answer.status === 'refused' && answer.kind !== 'busy'
    ? failed('stack-refused', `#${parent.number} has landed. ${answer.reason}`, `Change the base to ${parent.base}.`)
    : pending(
        'change-moved',
        `#${parent.number} has landed, so this pull request is being retargeted to ${parent.base}.`,
        'Try again.',
      );
}
