// The ledger as the writers' lock: one open intent a change, and each grant's hourly cap.
import manifest from '../../../package.json' with { type: 'json' };
import { toSavedEvidence } from '../../core/evidence/saved.ts';
import type { Grant } from '../../core/policy/schema.ts';
import { failed, type Outcome, pending, retryingAt } from '../../core/result.ts';
import { RULES_VERSION } from '../../core/rules-version.ts';
import { countOf } from '../../core/text/phrases.ts';
import { earliest, type Instant, instantOf } from '../../core/time.ts';
import { DEFAULT_TIMEOUT_MS } from '../../forges/http/client.ts';
import { type Clocks, clocksAt } from '../../forges/http/clock.ts';
import { type Site, timeoutOf } from '../../forges/site.ts';
import type { MergeState } from '../../forges/writer.ts';
import { fitsIn, MAX_BODY_MEGABYTES } from '../../store/ledger/entry.ts';
import type { Entries } from '../../store/ledger/ledger.ts';
import type { Judgement } from '../check/judgement.ts';
import { type Attempt, cappedRepos, filingRepo, lastAttempt as lastAttemptAt, outcomeOf } from './attempts.ts';
import type { Merger, Tested } from './merger.ts';
import { thisProcess } from './process.ts';
import { INTENT, type Intent, isOfSite } from './records.ts';

const HOUR_MS = 3_600_000;
/** A write is sent within this time of its intent, or not at all. */
export const SEND_WITHIN_MS = 30_000;
/** A request may wait four time-outs for its connection and one for its answer. The sixth is for clocks that differ. */
const TIMEOUTS_IN_LEASE = 6;
/** The receipt holds the intent's content as base64, which is a third larger, and must fit in an entry too. */
const MAX_INTENT_MEGABYTES = (MAX_BODY_MEGABYTES * 3) / 4 - 1;

const TOO_LARGE = failed(
  'merge-too-large',
  `Its evidence is over ${MAX_INTENT_MEGABYTES} MB, so its receipt could not be recorded.`,
  'Split the pull request, or merge it by hand.',
);

export const IN_PROGRESS = pending('merge-in-progress', 'Another writer is merging it.', 'Check again in a moment.');

export interface Plan {
  readonly judgement: Judgement;
  readonly grants: readonly Grant[];
  readonly mergeState: MergeState;
  /** The ended attempt that was the change's last when it was judged. */
  readonly after: Attempt | null;
  readonly tested?: Tested;
}

/** Takes the change's lock and one of a grant's merges in one step, or says why not. */
export async function recordIntent(merger: Merger, plan: Plan): Promise<Intent | Outcome> {
  const { site } = merger.reader;
  const { change } = plan.judgement.decision;
  const isCapped = plan.grants[0]?.['max-per-hour'] !== undefined;
  const hourAgo = instantOf(clocksAt(site.baseUrl).earlier - HOUR_MS);
  const capped = isCapped ? await cappedRepos(merger.ledger, merger.reader, change, hourAgo) : [];
  return merger.ledger.exclusive(async (transaction) => {
    if ((await lastAttemptAt(transaction, change))?.intent.seq !== plan.after?.intent.seq) return IN_PROGRESS;
    // Dated by the later clock and counted from the earlier, a merge stays in every writer's hour for a whole hour.
    const clocks = clocksAt(site.baseUrl);
    const now = clocks.later;
    const grant = await grantWithRoom(transaction, site, capped, plan.grants, clocks);
    if ('status' in grant) return grant;
    const body = intentBody(merger, plan, grant, now);
    if (!fitsIn(MAX_INTENT_MEGABYTES, JSON.stringify(body))) return TOO_LARGE;
    const repo = await filingRepo(transaction, change);
    return (await transaction.append(INTENT, { repo, number: change.number, at: instantOf(now), body })) ?? IN_PROGRESS;
  });
}

/** The first grant that covers a change decides, so that a wider grant further down cannot lift its cap. */
async function grantWithRoom(
  ledger: Entries,
  site: Site,
  repo: readonly string[],
  [grant]: readonly Grant[],
  { earlier }: Clocks,
): Promise<Grant | Outcome> {
  if (!grant) throw new Error('An intent needs a grant.');
  const cap = grant['max-per-hour'];
  if (cap === undefined) return grant;
  const used: Instant[] = [];
  for await (const intent of ledger.entries(INTENT, { repo, since: instantOf(earlier - HOUR_MS) })) {
    if (!isOfSite(intent.body, site) || intent.body.authorisation.grant.id !== grant.id) continue;
    // An open intent may yet turn out to be a merge.
    if (['merged', 'on-base', undefined].includes((await outcomeOf(ledger, intent))?.result)) used.push(intent.at);
  }
  if (used.length < cap) return grant;
  const freeAt = instantOf(Date.parse(earliest(used.slice(-cap)) ?? '') + HOUR_MS + 1 + (Date.now() - earlier));
  const message = `The grant ${grant.id} allows ${countOf(cap, 'merge')} an hour, and the last hour had ${used.length}.`;
  return retryingAt(pending('grant-cap', message, `Try again after ${freeAt}, or merge by hand.`), freeAt);
}

function intentBody(
  { env, agent = {} }: Merger,
  { judgement, mergeState, tested }: Plan,
  grant: Grant,
  now: number,
): Intent['body'] {
  const { decision, policy, evidence } = judgement;
  const { change, head, verdict, decidedAt, results } = decision;
  return {
    url: change.url,
    head,
    write: mergeState.hasQueue ? 'enqueue' : 'merge',
    process: thisProcess(),
    leaseEnd: instantOf(now + SEND_WITHIN_MS + TIMEOUTS_IN_LEASE * (timeoutOf(env) ?? DEFAULT_TIMEOUT_MS)),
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
