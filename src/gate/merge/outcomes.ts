// Writing down how an intent ended.
import { HeadlockError, messageOf } from '../../core/errors.ts';
import { failed, type Outcome, passed } from '../../core/result.ts';
import { shortSha } from '../../core/text/phrases.ts';
import { instantOf } from '../../core/time.ts';
import { clocksAt } from '../../forges/http/clock.ts';
import type { Entries } from '../../store/ledger/ledger.ts';
import { type WriteResult, signReceipt } from '../receipt/predicate.ts';
import { type Act, type Merger, nothing } from './merger.ts';
import { ENQUEUE, type Intent, OUTCOME, type OutcomeBody, RECEIPT } from './records.ts';

export async function endIntent(
  ledger: Entries,
  { seq, repo, number, body: { url, head } }: Intent,
  result: OutcomeBody['result'],
  outcome: Outcome,
  { commit = null, refusal }: Partial<Pick<OutcomeBody, 'commit' | 'refusal'>> = {},
): Promise<Act> {
  const body = { url, head, intent: seq, result, commit, code: outcome.code, message: outcome.message, refusal };
  await ledger.append(OUTCOME, { repo, number, key: String(seq), body });
  return nothing(outcome);
}

/** Signs and stores the receipt. If another writer has just done so, that receipt stands. */
export async function recordLanding(
  merger: Merger,
  intent: Intent,
  landing: Omit<WriteResult, 'recordedAt'>,
): Promise<Act> {
  const { seq, repo, number } = intent;
  const { url, head, authorisation } = intent.body;
  const { action, commit } = landing;
  const outcome = describeLanding(intent, landing);
  const envelope = signReceipt(
    { ...landing, recordedAt: instantOf(clocksAt(url).later), ...authorisation },
    merger.key,
  );
  const key = `${seq} ${action}`;
  const entry = await merger.ledger
    .exclusive(async (transaction) => {
      if (action === 'merged') await endIntent(transaction, intent, 'merged', outcome, { commit });
      else await transaction.append(ENQUEUE, { repo, number, key: String(seq), body: { url, head, intent: seq } });
      const body = { url, head, intent: seq, action, commit, envelope };
      return (await transaction.append(RECEIPT, { repo, number, key, body })) ?? transaction.last(RECEIPT, { key });
    })
    .catch((cause: unknown) => {
      throw new HeadlockError(
        `${url} is ${action}, but only its intent is recorded. ${messageOf(cause)}`,
        'Fix the ledger and run this again: it then records the outcome and signs the receipt.',
        { cause },
      );
    });
  return {
    action,
    outcome,
    grant: authorisation.grant.id,
    ...(commit && { commit }),
    ...(entry && { receipt: { seq: entry.seq, envelope: entry.body.envelope } }),
  };
}

function describeLanding({ body }: Intent, { action, commit, into }: Omit<WriteResult, 'recordedAt'>): Outcome {
  const { base, grant } = body.authorisation;
  const head = shortSha(body.head);
  if (into !== null && into !== base.branch) {
    const message = `${head} was judged for ${base.branch}, but was retargeted during the write and went into ${into}.`;
    return failed('merged-elsewhere', message, `Review or revert the merge on ${into}.`);
  }
  const what =
    action === 'queued'
      ? `Queued ${head} for ${base.branch}`
      : `Merged ${head} into ${base.branch}${commit ? ` as ${shortSha(commit)}` : ''}`;
  return passed(`${what}, under the grant ${grant.id}.`, action);
}
