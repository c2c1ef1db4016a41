// A stateful stand-in for GitHub Enterprise Server on loopback. It is built from GitHub's published schema and
// documentation and from recorded answers, and was never compared with a live GitHub.
import { createServer } from 'node:http';
import { listen } from '../loopback.ts';
import type { Forge } from '../world.ts';
import { ACTIONS, appOf } from './accounts.ts';
import { DOCUMENTED_LIMITS, noUsage, type RateLimits } from './rate-limits.ts';
import { type AppOptions, installApp } from './rest/apps.ts';
import { serve } from './server.ts';
import type { Site } from './state.ts';
import { createRepo, worldOf } from './world.ts';

export type { GitHubChange } from './change.ts';
export type { GitHubWorld } from './world.ts';

export async function startGitHub() {
  const server = createServer(
    { keepAliveTimeout: 600_000 },
    (request, response) => void serve(site, request, response),
  );
  const { url, close } = await listen(server);
  const site: Site = {
    url,
    lastId: 1000,
    accounts: new Map(),
    tokens: new Map(),
    apps: new Map(),
    repos: new Map(),
    teams: new Map(),
    failingFields: new Map(),
    requests: 0,
    inFlight: 0,
    usage: noUsage(),
    windows: new Map(),
    missingFields: new Set(),
    gaps: [],
  };
  for (const slug of [ACTIONS, 'greptile-apps', 'fullsend-ai-review', 'reviewbot']) appOf(site, slug);

  return {
    url,
    site,
    world: async ({ name }: { name?: string } = {}) => worldOf(createRepo(site, name)),
    /** A GitHub App with a key of its own, installed on the organisation. */
    app: (options?: AppOptions) => installApp(site, options),
    /** Turns the rate limits on, with whole budgets. */
    enforceLimits(changes: Partial<RateLimits> = {}) {
      site.rateLimits = { ...DOCUMENTED_LIMITS, ...changes };
      site.windows.clear();
    },
    /** What has been spent since the last call. */
    takeUsage() {
      const { usage } = site;
      site.usage = noUsage();
      return usage;
    },
    async stop() {
      await close();
      if (site.gaps.length > 0) throw new Error(site.gaps.join('\n'));
    },
  } satisfies Forge & Record<string, unknown>;
}
