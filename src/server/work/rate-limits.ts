// What this process knows of each account's limits. Every replica learns of one from a refused request of its own.
import type { Instant } from '../../core/time.ts';
import { ForgeError } from '../../forges/http/error.ts';
import type { Site } from '../../forges/site.ts';

/** GitHub counts GraphQL and REST apart, so a status can often be written while nothing can be read. */
export type Use = 'reader' | 'withdrawals' | 'writer';

/** GitHub allows 80 writes a minute and 500 an hour. Sweeps that fail must leave most of them to events. */
const [BURST, REFILL_MS] = [60, 20_000];

export interface RateLimits {
  /** Throws as the forge would, without asking it. */
  throwIfLimited(use: Use, site: Site): void;
  /** False if it was known already. */
  note(use: Use, site: Site, until: Instant): boolean;
  /** The account's budget for withdrawals that no event called for. */
  hasBudget(site: Site): boolean;
  spend(site: Site): void;
}

export function trackRateLimits(accountOf: (site: Site) => string): RateLimits {
  const ends = new Map<string, Instant>();
  /** When each account's budget is whole again. */
  const refilledAt = new Map<string, number>();
  const refillEnd = (site: Site): number => Math.max(refilledAt.get(accountOf(site)) ?? 0, Date.now());
  return {
    throwIfLimited(use, site) {
      const retryAt = ends.get(`${use} ${accountOf(site)}`);
      if (retryAt && Date.parse(retryAt) > Date.now())
        throw new ForgeError(`The rate limit is reached, until ${retryAt}.`, 'It is tried again then.', { retryAt });
    },
    note(use, site, until) {
      const key = `${use} ${accountOf(site)}`;
      const isNew = ends.get(key) !== until;
      ends.set(key, until);
      return isNew;
    },
    hasBudget: (site) => refillEnd(site) - Date.now() <= (BURST - 1) * REFILL_MS,
    spend: (site) => void refilledAt.set(accountOf(site), refillEnd(site) + REFILL_MS),
  };
}
