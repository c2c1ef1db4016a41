// The one write: a last look, the intent, the clock, the write, the outcome.
import { type Outcome, passed, pending } from '../../core/result.ts';
import { earliest, instantOf, isAfter } from '../../core/time.ts';
import { observe } from '../../forges/collecting.ts';
import { clocksAt } from '../../forges/http/clock.ts';
import type { MergeState, WriteAnswer, Writer } from '../../forges/writer.ts';
import { purposeOf } from '../../forges/writers.ts';
import { retry } from '../../system/retry.ts';
import type { LiveJudgement } from '../check/index.ts';
import type { Judgement } from '../check/judgement.ts';
import { type Plan, recordIntent, SEND_WITHIN_MS } from './intents.ts';
import { type Act, type MergeOptions, type Merger, nothing, writerFor } from './merger.ts';
import { whyRebaseSkipsCi } from './message.ts';
import { endIntent, recordLanding } from './outcomes.ts';
import type { Intent } from './records.ts';
import { retriedLater, repeatedRefusal, stateDigest } from './refusals.ts';
import { recordIfShown, unclear, watch } from './settle.ts';
import { obstacleOutcome, refusalOutcome, type Situation } from './stops.ts';
import { tipToUpdateWith, whyUntested } from './tested.ts';

/** If the ledger took longer than this, the last look is no longer the last thing, and is taken again. */
const FRESH_MS = 1000;

/** A forge counts a status a moment after it is set. */
const STATUS_LAG_MS = [500, 1000, 2000];

/** `isGreen`: whether the status "headlock" is green on the head. It is asked only once something stops the write. */
export async function write(
  merger: Merger,
  { judgement, grant, after }: Pick<Plan, 'grant' | 'after'> & { readonly judgement: LiveJudgement },
  isGreen: () => Promise<boolean>,
  options: MergeOptions,
): Promise<Act> {
  const purpose = purposeOf(judgement.evidence);
  const situation = async (): Promise<Situation> => ({
    isGreen: await isGreen(),
    changesWorkflows: purpose === 'write-workflows',
  });
  const writer = await writerFor(merger, purpose);
  const { number } = judgement.decision.change;
  const mergeState = await writer.inspect(number);
  const lookedAt = Date.now();
  const movement = movementSince(judgement, mergeState);
  if (movement) return nothing(movement);
  const candidate = { judgement, grant, mergeState };
  const lackedTip = await tipToUpdateWith(writer, judgement, mergeState);
  const obstacle = lackedTip && mergeState.obstacle === 'behind' ? null : mergeState.obstacle;
  if (obstacle) return nothing(await outwait(writer, number, obstacle, await situation()));
  if (mergeState.queued)
    return { action: 'queued', outcome: passed('The pull request is already in the queue.', 'queued') };
  const digest = async (): Promise<string> => stateDigest(judgement, mergeState.baseTip, await isGreen());
  const refused = options.requeue ? null : await repeatedRefusal(after, digest);
  const wait =
    refused ??
    whyRebaseSkipsCi(judgement, grant, mergeState) ??
    (await whyUntested(merger, candidate, lackedTip, options));
  if (wait) return nothing(wait);

  const intent = await recordIntent(merger, { ...candidate, after, tested: options.tested });
  if ('status' in intent) return nothing(intent);

  const late = Date.now() - lookedAt > FRESH_MS ? await lookAgain(writer, judgement, mergeState) : null;
  const stop = late ?? objectionOfClock(judgement, intent);
  if (stop) return endIntent(merger.ledger, intent, 'not-sent', stop);
  const answer = await send(writer, intent, mergeState);
  if (answer.status !== 'refused') return recordAnswer(merger, writer, intent, answer);
  const outcome = refusalOutcome(answer, await situation());
  if (outcome.status === 'pending') return endIntent(merger.ledger, intent, 'refused', outcome);
  const refusal = { state: await digest(), next: outcome.next ?? '' };
  return endIntent(merger.ledger, intent, 'refused', retriedLater(outcome, intent), { refusal });
}

/** Protection may not have seen the green status yet. Even once it has, nothing is written on the older evidence. */
async function outwait(
  writer: Writer,
  number: number,
  obstacle: NonNullable<MergeState['obstacle']>,
  situation: Situation,
): Promise<Outcome> {
  if (obstacle !== 'protection' || !situation.isGreen) return obstacleOutcome(obstacle, situation);
  const last = await retry(() => writer.inspect(number), {
    pauses: STATUS_LAG_MS,
    until: (mergeState) => mergeState.obstacle !== 'protection',
  });
  return obstacleOutcome(last.obstacle ?? 'computing', situation);
}

function moved(what: string): Outcome {
  return pending('change-moved', `${what} after the judgement.`, 'Try again.');
}

function movementSince({ decision: { change, policy } }: Judgement, mergeState: MergeState): Outcome | null {
  if (mergeState.state !== 'open') return moved(`The pull request was ${mergeState.state}`);
  if (mergeState.head !== change.head) return moved('The head moved');
  if (mergeState.base !== change.base) return moved(`The base changed to ${mergeState.base}`);
  return mergeState.defaultTip === policy.commit ? null : moved('The default branch, which holds the policy, moved');
}

async function lookAgain(writer: Writer, judgement: Judgement, first: MergeState): Promise<Outcome | null> {
  const second = await observe(() => writer.inspect(judgement.decision.change.number));
  if (!second.observed) return pending('merge-busy', `The last look failed: ${second.reason}.`, 'Try again.');
  if (second.value.hasQueue !== first.hasQueue) return moved('The queue changed');
  if (second.value.baseTip !== first.baseTip) return moved('The base moved');
  if (second.value.title !== first.title || second.value.body !== first.body)
    return moved('The title or the description changed');
  return (
    movementSince(judgement, second.value) ?? (second.value.obstacle && moved('The forge stopped offering the merge'))
  );
}

function objectionOfClock({ decision }: Judgement, { at, body }: Intent): Outcome | null {
  const sendBy = instantOf(Date.parse(at) + SEND_WITHIN_MS);
  const deadline = earliest([decision.retryAt, body.authorisation.grant.until, sendBy]) ?? sendBy;
  return isAfter(deadline, instantOf(clocksAt(body.url).later))
    ? null
    : moved(`The clock passed ${deadline}, when its permission ran out,`);
}

function send(writer: Writer, { body }: Intent, mergeState: MergeState): Promise<WriteAnswer> {
  const { saved, grant } = body.authorisation;
  if (body.write === 'merge') return writer.merge(saved.evidence.change, grant.method, body.message);
  if (!writer.queue) throw new Error('The forge reports a queue that its writer cannot use.');
  return writer.queue.enqueue(saved.evidence.change, mergeState, grant.method);
}

async function recordAnswer(
  merger: Merger,
  writer: Writer,
  intent: Intent,
  answer: Exclude<WriteAnswer, { status: 'refused' }>,
): Promise<Act> {
  const action = intent.body.write === 'merge' ? 'merged' : 'queued';
  if (answer.status === 'done' && (answer.commit || action === 'queued'))
    return recordLanding(merger, intent, { action, commit: answer.commit, into: null, knownFrom: 'answer' });
  const mergeState = await observe(() => watch(writer, intent));
  const shown =
    mergeState.observed && (await recordIfShown(merger, intent, mergeState.value, answer.status === 'done'));
  const said = answer.status === 'done' ? 'The forge accepted the write.' : answer.reason;
  const read = mergeState.observed
    ? `The pull request reads as ${mergeState.value.state}.`
    : `Reading failed: ${mergeState.reason}.`;
  return shown || nothing(unclear(intent, `${said} ${read}`));
}
