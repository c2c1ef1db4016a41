// A grant's `max-per-hour`, counted in the ledger.
import type { Grant } from '../../core/policy/schema.ts';
import { type Outcome, pending, retryingAt } from '../../core/result.ts';
import { countOf } from '../../core/text/phrases.ts';
import { earliest, type Instant, instantOf } from '../../core/time.ts';
import { clocksAt } from '../../forges/http/clock.ts';
import type { Entries } from '../../store/ledger/ledger.ts';
import type { Judgement } from '../check/judgement.ts';
import { cappedRepos, readOutcome } from './attempts.ts';
import type { Merger } from './merger.ts';
import { INTENT, isOfSite } from './records.ts';

const HOUR_MS = 3_600_000;

/** When the grant was used in the last hour. */
type CountUses = (ledger: Entries) => Promise<Instant[]>;

/** Asks the forge first, so that the count itself can be made inside a transaction. */
export async function usesCounter(
  { reader, ledger }: Merger,
  { decision }: Judgement,
  grant: Grant,
): Promise<CountUses> {
  if (grant['max-per-hour'] === undefined) return async () => [];
  const { site } = reader;
  // Dated by the later clock and counted from the earlier, a merge stays in every writer's hour for a whole hour.
  const hourAgo = (): Instant => instantOf(clocksAt(site.baseUrl).earlier - HOUR_MS);
  const repo = await cappedRepos(ledger, reader, decision.change, hourAgo());
  return async (entries) => {
    const used: Instant[] = [];
    for await (const intent of entries.entries(INTENT, { repo, since: hourAgo() })) {
      if (!isOfSite(intent.body, site) || intent.body.authorisation.grant.id !== grant.id) continue;
      // An open intent may yet turn out to be a merge.
      if (['merged', 'on-base', undefined].includes((await readOutcome(entries, intent))?.result)) used.push(intent.at);
    }
    return used;
  };
}

export function capOutcome({ reader }: Merger, grant: Grant, used: readonly Instant[]): Outcome | null {
  const cap = grant['max-per-hour'];
  if (cap === undefined || used.length < cap) return null;
  const skewMs = Date.now() - clocksAt(reader.site.baseUrl).earlier;
  const freeAt = instantOf(Date.parse(earliest(used.slice(-cap)) ?? '') + HOUR_MS + 1 + skewMs);
  const message = `The grant ${grant.id} allows ${countOf(cap, 'merge')} an hour, and the last hour had ${used.length}.`;
  return retryingAt(pending('grant-cap', message, `Try again after ${freeAt}, or merge by hand.`), freeAt);
}

async function usesOf(merger: Merger, judgement: Judgement, grant: Grant): Promise<Instant[]> {
  return (await usesCounter(merger, judgement, grant))(merger.ledger);
}

export async function whyCapped(merger: Merger, judgement: Judgement, grant: Grant): Promise<Outcome | null> {
  return capOutcome(merger, grant, await usesOf(merger, judgement, grant));
}

/** How many more merges the grant allows this hour. */
export async function mergesLeft(merger: Merger, judgement: Judgement, grant: Grant): Promise<number> {
  return Math.max((grant['max-per-hour'] ?? Infinity) - (await usesOf(merger, judgement, grant)).length, 0);
}
