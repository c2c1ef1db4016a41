// The ledger as the writers' lock: one open intent for each pull request, and each grant's hourly cap.
import manifest from '../../../package.json' with { type: 'json' };
import { toSavedEvidence } from '../../core/evidence/saved.ts';
import type { Grant } from '../../core/policy/schema.ts';
import { failed, type Outcome, pending } from '../../core/result.ts';
import { RULES_VERSION } from '../../core/rules-version.ts';
import { instantOf } from '../../core/time.ts';
import { DEFAULT_TIMEOUT_MS } from '../../forges/http/client.ts';
import { clocksAt } from '../../forges/http/clock.ts';
import { timeoutOf } from '../../forges/site.ts';
import type { MergeState } from '../../forges/writer.ts';
import { fitsIn, MAX_BODY_MEGABYTES } from '../../store/ledger/entry.ts';
import type { Entries } from '../../store/ledger/ledger.ts';
import type { Judgement } from '../check/judgement.ts';
import { type Attempt, filingRepo, lastAttempt, readOutcome, writerRepo } from './attempts.ts';
import { capOutcome, usesCounter } from './caps.ts';
import type { Merger, Tested } from './merger.ts';
import { commitMessage } from './message.ts';
import { thisProcess } from './process.ts';
import { INTENT, type Intent } from './records.ts';

/** A write is sent within this time of its intent, or not at all. */
export const SEND_WITHIN_MS = 30_000;
/** A request may wait four time-outs for its connection and one for its answer. The sixth is for clocks that differ. */
const TIMEOUTS_IN_LEASE = 6;
/** The receipt holds the intent's content as base64, which is a third larger, and must fit in an entry too. */
const MAX_INTENT_MEGABYTES = (MAX_BODY_MEGABYTES * 3) / 4 - 1;

const TOO_LARGE = failed(
  'merge-too-large',
  `The evidence is over ${MAX_INTENT_MEGABYTES} MB, so the receipt could not be recorded.`,
  'Split the pull request, or merge it by hand.',
);

export const IN_PROGRESS = pending(
  'merge-in-progress',
  'Another writer is merging the pull request.',
  'Check again in a moment.',
);

export interface Plan {
  readonly judgement: Judgement;
  /** The first that covers the pull request, so that a wider one further down cannot lift its cap. */
  readonly grant: Grant;
  readonly mergeState: MergeState;
  /** The ended attempt that was the pull request's last when it was judged. */
  readonly after: Attempt | null;
  readonly tested?: Tested;
}

/** Takes the pull request's lock and one of a grant's merges in one step, or says why not. */
export async function recordIntent(merger: Merger, plan: Plan): Promise<Intent | Outcome> {
  const { judgement, grant, after } = plan;
  const { change } = judgement.decision;
  const countUses = await usesCounter(merger, judgement, grant);
  return merger.ledger.exclusive(async (transaction) => {
    if ((await lastAttempt(transaction, change))?.intent.seq !== after?.intent.seq) return IN_PROGRESS;
    const stop =
      capOutcome(merger, grant, await countUses(transaction)) ?? (await whyTipIsTaken(merger, transaction, plan));
    if (stop) return stop;
    const now = clocksAt(change.url).later;
    const body = intentBody(merger, plan, now);
    if (!fitsIn(MAX_INTENT_MEGABYTES, JSON.stringify(body))) return TOO_LARGE;
    const repo = await filingRepo(transaction, change);
    return (await transaction.append(INTENT, { repo, number: change.number, at: instantOf(now), body })) ?? IN_PROGRESS;
  });
}

/** No forge pins a merge to the base's tip, so of two pull requests that were tested with one tip only one may be sent. */
async function whyTipIsTaken(
  { env }: Merger,
  ledger: Entries,
  { judgement, mergeState }: Plan,
): Promise<Outcome | null> {
  if (judgement.policy.landing === 'direct' || mergeState.hasQueue) return null;
  const { change } = judgement.decision;
  const since = instantOf(clocksAt(change.url).earlier - leaseMs(env));
  for await (const intent of ledger.entries(INTENT, { repo: writerRepo(change), since })) {
    const { branch, tip } = intent.body.authorisation.base;
    if (branch !== change.base || tip !== mergeState.baseTip) continue;
    if (['merged', undefined].includes((await readOutcome(ledger, intent))?.result))
      return pending('change-moved', `#${intent.number} is being merged into ${branch}.`, 'Try again.');
  }
  return null;
}

function leaseMs(env: Merger['env']): number {
  return SEND_WITHIN_MS + TIMEOUTS_IN_LEASE * (timeoutOf(env) ?? DEFAULT_TIMEOUT_MS);
}

function intentBody(
  { env, agent = {} }: Merger,
  { judgement, mergeState, grant, tested }: Plan,
  now: number,
): Intent['body'] {
  const { decision, policy, evidence } = judgement;
  const { change, head, verdict, decidedAt, results } = decision;
  const message = commitMessage(judgement, grant, mergeState);
  return {
    url: change.url,
    head,
    write: mergeState.hasQueue ? 'enqueue' : 'merge',
    ...(message && { message }),
    process: thisProcess(),
    leaseEnd: instantOf(now + leaseMs(env)),
    authorisation: {
      head,
      base: { branch: change.base, tip: mergeState.baseTip },
      ...(tested && { tested: { commit: tested.commit, tree: tested.tree } }),
      policy: { commit: decision.policy.commit, sha256: decision.policy.sha256 },
      decision: { verdict, decidedAt, results },
      grant: { id: grant.id, method: grant.method, until: grant.until },
      agent,
      headlock: manifest.version,
      rulesVersion: RULES_VERSION,
      authorisedAt: instantOf(now),
      saved: toSavedEvidence(policy.source, evidence),
    },
  };
}
