import { failed, type Outcome, pending, retryingAt, unknown } from '../../core/result.ts';
import { ForgeError } from '../../forges/http/error.ts';
import { retry } from '../../system/retry.ts';
import { judgeChange, type LiveJudgement } from '../check/index.ts';
import type { Judgement } from '../check/judgement.ts';
import { isOnlyMergeabilityUnknown, publish, fetchGateStatus } from '../check/publish.ts';
import { replay } from '../check/replay.ts';
import { type Attempt, lastAttempt } from './attempts.ts';
import { type Act, type MergeOptions, type MergeResult, type Merger, nothing } from './merger.ts';
import { grantsInForce, leaveUnmerged } from './permission.ts';
import { followQueued, revokeIfOurs } from './queue.ts';
import { ENQUEUE } from './records.ts';
import { AFTER_ON_BASE, settle } from './settle.ts';
import { followStack } from './stack.ts';
import { whileUpdateShows } from './update.ts';
import { write } from './write.ts';

/** Pauses before each new judgement, while the forge is busy or the pull request keeps moving. Nothing was written. */
const PAUSES_MS = [0, 250, 750, 1500, 2500];
/** A reader waits for mergeability too, so a few judgements can take this long. */
const RETRY_FOR_MS = 15_000;

const JUDGE_AGAIN = pending(
  'change-moved',
  'An earlier write was settled after the pull request was judged.',
  'Try again.',
);

/** Reads afresh, decides, and makes at most one write that takes effect, pinned to the judged head. */
export function mergeChange(merger: Merger, number: number, options: MergeOptions = {}): Promise<MergeResult> {
  return retry(() => mergeOnce(merger, number, options), {
    pauses: PAUSES_MS,
    until: (result) => !mayPassSoon(result),
    timeoutMs: RETRY_FOR_MS,
  });
}

function mayPassSoon({ action, outcome: { code, retryAt }, decision }: MergeResult): boolean {
  if (code === 'change-moved' || code === 'merge-busy') return retryAt === undefined;
  return action === 'none' && code === decision.results[0]?.code && isOnlyMergeabilityUnknown(decision);
}

async function mergeOnce(merger: Merger, number: number, options: MergeOptions): Promise<MergeResult> {
  const { reader, ledger, env } = merger;
  // The ledger comes first, so that any intent that is recorded after the reading began stops this writer's.
  const { seq } = await ledger.head();
  const judgement = await judgeChange(reader, number, { env });
  options.onJudged?.(judgement);
  const last = await lastAttempt(ledger, judgement.decision.change, seq);
  const open = last && !last.outcome ? last : null;
  // A status that cannot be set stops a new write. It must not keep a pull request in the queue, or a merge unrecorded.
  async function settleAndThrow(error: unknown): Promise<never> {
    if (open) await resume(merger, open, judgement);
    else if (options.queued) await revokeIfOurs(merger, judgement);
    throw error;
  }
  const { withheld } = options.publish ? await publish(reader, judgement, { env }).catch(settleAndThrow) : {};
  const isGreen = async (): Promise<boolean> =>
    options.publish ? !withheld : (await fetchGateStatus(judgement.reading))?.state === 'success';

  const act = await (open ? resume(merger, open, judgement) : actOn(merger, judgement, last, options, isGreen)).catch(
    asUnknown,
  );
  const isEarlierMerge = open !== null && act.action === 'merged';
  const { decision } = isEarlierMerge ? await replay(open.intent.body.authorisation.saved) : judgement;
  return { ...act, outcome: withheld ? namingWithheldStatus(withheld, act.outcome) : act.outcome, decision };
}

/** A base that requires the status refuses a pull request whose green status is withheld. */
function namingWithheldStatus(withheld: Outcome, outcome: Outcome): Outcome {
  const next = `The status "headlock" is not green. ${withheld.message} ${withheld.next}`;
  return ['merge-blocked', 'merge-refused'].includes(outcome.code) ? { ...outcome, next } : outcome;
}

async function resume(merger: Merger, { intent }: Attempt, judgement: Judgement): Promise<Act> {
  const isQueued = (await merger.ledger.count(ENQUEUE, { key: String(intent.seq) })) > 0;
  const settled = isQueued ? null : await settle(merger, intent);
  if (!isQueued && settled?.action !== 'queued') return settled ?? nothing(JUDGE_AGAIN);
  const followed = await followQueued(merger, intent, judgement);
  return followed ? { ...(followed.action === 'queued' && settled), ...followed } : nothing(JUDGE_AGAIN);
}

async function actOn(
  merger: Merger,
  judgement: LiveJudgement,
  last: Attempt | null,
  options: MergeOptions,
  isGreen: () => Promise<boolean>,
): Promise<Act> {
  const revoked = options.queued && (await revokeIfOurs(merger, judgement));
  if (revoked) return revoked;
  const stacked = await followStack(merger, judgement);
  if (stacked) return nothing(stacked);
  const [grant] = grantsInForce(judgement);
  if (!grant) {
    const lag = await whileUpdateShows(merger, judgement);
    return lag ? nothing(lag) : leaveUnmerged(merger.ledger, judgement);
  }
  const bar = whyBarred(last, judgement, options);
  return bar ? nothing(bar) : write(merger, { judgement, grant, after: last }, isGreen, options);
}

/** What an earlier attempt at the same head rules out. */
function whyBarred(last: Attempt | null, { decision }: Judgement, { requeue }: MergeOptions): Outcome | null {
  if (last?.outcome?.head !== decision.head) return null;
  const { result, code, message } = last.outcome;
  if (result === 'on-base') return unknown('merge-on-base', message, AFTER_ON_BASE);
  if (result === 'merged')
    return unknown(
      'merge-on-base',
      `${message} The forge still shows the pull request as open.`,
      'Check again. If it stays open, close it.',
    );
  return result === 'left-queue' && !requeue ? failed(code, message, 'Push a fix, or run: headlock merge') : null;
}

/** The pull request was read, so a forge that fails now gives a hold. A refused credential is the caller's error. */
function asUnknown(error: unknown): Act {
  if (!(error instanceof ForgeError) || !(error.transient || error.retryAt)) throw error;
  return nothing(retryingAt(unknown('evidence-unobserved', error.message, error.next), error.retryAt));
}
