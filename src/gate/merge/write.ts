// The one write: a last look, the intent, the clock, the write, the outcome.
import { failed, type Outcome, passed, pending, retryingAt } from '../../core/result.ts';
import { earliest, instantOf, isAfter } from '../../core/time.ts';
import { observe } from '../../forges/collecting.ts';
import type { Standing, WriteAnswer, Writer } from '../../forges/writer.ts';
import type { Judgement } from '../check/judgement.ts';
import { type Plan, recordIntent, SEND_WITHIN_MS } from './intents.ts';
import { type Act, type Merger, nothing, writerOf } from './merger.ts';
import { endIntent, recordLanding } from './outcomes.ts';
import type { Intent } from './records.ts';
import { recordIfShown, unclear, watch } from './settle.ts';

/** If the ledger took longer than this, the last look is no longer the last thing, and is taken again. */
const FRESH_MS = 1000;

const OBSTACLES: Readonly<Record<NonNullable<Standing['obstacle']>, Outcome>> = {
  stack: failed('merge-stack', 'It is part of a stack, which merges as a whole.', 'Merge it by hand, or unstack it.'),
  protection: failed(
    'merge-blocked',
    "The base branch's protection blocks it, and Headlock never bypasses that.",
    'See what the forge still asks for. If that is the status "headlock", add --publish.',
  ),
  behind: failed('merge-blocked', 'The base branch only takes changes that are up to date.', 'Update the branch.'),
  computing: pending('merge-busy', 'The forge is still working out whether it can merge.', 'Try again in a moment.'),
};

export async function write(merger: Merger, { judgement, grants, after }: Omit<Plan, 'standing'>): Promise<Act> {
  const writer = await writerOf(merger);
  const { number } = judgement.decision.change;
  const standing = await writer.inspect(number);
  const lookedAt = Date.now();
  const objection = objectionTo(judgement, standing);
  if (objection) return nothing(objection);
  if (standing.queued) return { action: 'queued', outcome: passed('It is already in the queue.', 'queued') };

  const intent = await recordIntent(merger, { judgement, grants, standing, after });
  if ('status' in intent) return nothing(intent);

  const late = Date.now() - lookedAt > FRESH_MS ? await lookAgain(writer, judgement, standing) : null;
  const stop = late ?? objectionOfClock(judgement, intent);
  if (stop) return endIntent(merger.ledger, intent, 'not-sent', stop);
  return recordAnswer(merger, writer, intent, await send(writer, intent, standing));
}

function moved(what: string): Outcome {
  return pending('change-moved', `${what} after it was judged.`, 'Try again.');
}

function objectionTo({ decision: { change, policy } }: Judgement, standing: Standing): Outcome | null {
  if (standing.state !== 'open') return moved(`The change was ${standing.state}`);
  if (standing.head !== change.head) return moved('The head moved');
  if (standing.base !== change.base) return moved(`The base changed to ${standing.base}`);
  if (standing.defaultTip !== policy.commit) return moved('The default branch, which holds the policy, moved');
  return standing.obstacle && OBSTACLES[standing.obstacle];
}

async function lookAgain(writer: Writer, judgement: Judgement, first: Standing): Promise<Outcome | null> {
  const second = await observe(() => writer.inspect(judgement.decision.change.number));
  if (!second.observed) return pending('merge-busy', `The last look failed: ${second.reason}.`, 'Try again.');
  return second.value.hasQueue === first.hasQueue ? objectionTo(judgement, second.value) : moved('The queue changed');
}

function objectionOfClock({ decision }: Judgement, { at, body }: Intent): Outcome | null {
  const sendBy = instantOf(Date.parse(at) + SEND_WITHIN_MS);
  const deadline = earliest([decision.retryAt, body.authorisation.grant.until, sendBy]) ?? sendBy;
  return isAfter(deadline, instantOf(Date.now()))
    ? null
    : moved(`The clock passed ${deadline}, when its permission ran out,`);
}

function send(writer: Writer, { body }: Intent, standing: Standing): Promise<WriteAnswer> {
  const { saved, grant } = body.authorisation;
  if (body.write === 'merge') return writer.merge(saved.evidence.change, grant.method);
  if (!writer.queue) throw new Error('The forge reports a queue that its writer cannot use.');
  return writer.queue.enqueue(saved.evidence.change, standing, grant.method);
}

async function recordAnswer(merger: Merger, writer: Writer, intent: Intent, answer: WriteAnswer): Promise<Act> {
  const action = intent.body.write === 'merge' ? 'merged' : 'queued';
  if (answer.status === 'done' && (answer.commit || action === 'queued'))
    return recordLanding(merger, intent, { action, commit: answer.commit, into: null, knownFrom: 'answer' });
  if (answer.status === 'refused' || answer.status === 'busy') {
    const outcome =
      answer.status === 'busy'
        ? retryingAt(pending('merge-busy', answer.reason, 'Try again later.'), answer.retryAt)
        : failed(
            'merge-refused',
            answer.reason,
            "Check the base branch's protection, the grant's method and the writer's rights. If the base requires the status \"headlock\", add --publish.",
          );
    return endIntent(merger.ledger, intent, 'refused', outcome);
  }
  const standing = await observe(() => watch(writer, intent));
  const shown = standing.observed && (await recordIfShown(merger, intent, standing.value, answer.status === 'done'));
  const said = answer.status === 'done' ? 'The forge accepted it.' : answer.reason;
  const read = standing.observed
    ? `The change reads as ${standing.value.state}.`
    : `Reading failed: ${standing.reason}.`;
  return shown || nothing(unclear(intent, `${said} ${read}`));
}
