// GitHub's rate limits, as its pages on the GraphQL and REST limits state them. Use is always counted. As on an
// Enterprise Server, nothing is refused and no header is sent until the limits are turned on.
import { ACTIONS } from './accounts.ts';
import { Reply } from './rest/call.ts';
import type { Site, Token } from './state.ts';

const [MINUTE, HOUR] = [60_000, 3_600_000];

export const DOCUMENTED_LIMITS = {
  /** GraphQL points an hour, and apart from them REST requests. */
  hourly: 5000,
  /** The same for a workflow's GITHUB_TOKEN. */
  hourlyInActions: 1000,
  concurrent: 100,
  /** Secondary points, of which a read takes 1 and a write 5. */
  graphqlPerMinute: 2000,
  restPerMinute: 900,
  /** GitHub does not list which requests create content, so every write counts here. */
  writesPerMinute: 80,
  writesPerHour: 500,
};
export type RateLimits = typeof DOCUMENTED_LIMITS;

export type Usage = { points: number; restRequests: number; writes: number; refused: number };
export const noUsage = (): Usage => ({ points: 0, restRequests: 0, writes: 0, refused: 0 });

type Window = { used: number; endsAt: number };
export type Windows = Map<string, Window>;
type Charge = { resource: 'graphql' | 'core'; points: number; isWrite: boolean };

const SECONDARY = 'You have exceeded a secondary rate limit. Please wait a few minutes before you try again.';

const isWorkflow = ({ account }: Token) => account.login === ACTIONS;

/** An account's tokens share one budget. Workflows have one for each repository. */
function windowOf(site: Site, token: Token, name: string, length: number): Window {
  const key = [name, token.account.id, isWorkflow(token) ? token.repos?.[0].id : ''].join();
  if (!(site.windows.get(key)?.endsAt > Date.now())) site.windows.set(key, { used: 0, endsAt: Date.now() + length });
  return site.windows.get(key);
}

export function hourlyBudget(site: Site, token: Token, resource: Charge['resource']) {
  const { used, endsAt } = windowOf(site, token, resource, HOUR);
  const limit = (site.rateLimits ?? DOCUMENTED_LIMITS)[isWorkflow(token) ? 'hourlyInActions' : 'hourly'];
  return { limit, used, remaining: Math.max(limit - used, 0), reset: Math.ceil(endsAt / 1000), resource };
}

function secondaryLimitsOn(site: Site, token: Token, { resource, isWrite }: Charge) {
  const limit = (name: keyof RateLimits, length: number, amount: number) => ({
    window: windowOf(site, token, name, length),
    most: site.rateLimits?.[name] ?? Infinity,
    amount,
  });
  return [
    limit(resource === 'graphql' ? 'graphqlPerMinute' : 'restPerMinute', MINUTE, isWrite ? 5 : 1),
    ...(isWrite ? [limit('writesPerMinute', MINUTE, 1), limit('writesPerHour', HOUR, 1)] : []),
  ];
}

function refusalOf(site: Site, token: Token, charge: Charge): Reply | undefined {
  if (!site.rateLimits) return undefined;
  if (hourlyBudget(site, token, charge.resource).remaining === 0) {
    const message = `API rate limit exceeded for user ID ${token.account.id}.`;
    return charge.resource === 'graphql'
      ? new Reply(200, { errors: [{ type: 'RATE_LIMITED', message }] })
      : new Reply(403, { message });
  }
  if (site.inFlight > site.rateLimits.concurrent) return new Reply(403, { message: SECONDARY });
  const passed = secondaryLimitsOn(site, token, charge).findLast(
    ({ window, most, amount }) => window.used + amount > most,
  );
  const seconds = passed && Math.ceil((passed.window.endsAt - Date.now()) / 1000);
  return passed && new Reply(403, { message: SECONDARY }, { 'retry-after': String(seconds) });
}

/** Charges the request and answers it, unless a limit refuses it. */
export function withinLimits(site: Site, token: Token, charge: Charge, answer: () => Reply): Reply {
  const refusal = refusalOf(site, token, charge);
  if (refusal) site.usage.refused++;
  else {
    site.usage[charge.resource === 'graphql' ? 'points' : 'restRequests'] += charge.points;
    if (charge.isWrite) site.usage.writes++;
    windowOf(site, token, charge.resource, HOUR).used += charge.points;
    for (const { window, amount } of secondaryLimitsOn(site, token, charge)) window.used += amount;
  }
  const reply = refusal ?? answer();
  if (site.rateLimits)
    for (const [name, value] of Object.entries(hourlyBudget(site, token, charge.resource)))
      reply.headers[`x-ratelimit-${name}`] = String(value);
  return reply;
}
