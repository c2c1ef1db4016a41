import type { Site } from '../../forges/site.ts';
import type { Service } from '../service.ts';
import { findRepoByName } from '../store/repositories.ts';
import { inMs, type RetryPlan } from './pacing.ts';

const DISCOVER_EVERY_MS = 3_600_000;

/** Sweeps each of the App's repositories that is not being read yet, spread out so that they do not start at once. */
export async function discover(service: Service, host: Site): Promise<RetryPlan> {
  const { access, store, health, settings, enqueue, log } = service;
  const app = access.apps.get(host.forge);
  if (!app) return {};
  for await (const names of app.fetchRepositories()) {
    if (!names.observed) log.warn(`An installation's repositories could not be listed: ${names.reason}.`);
    let added = 0;
    for (const repo of names.observed ? names.value : []) {
      const site = { ...host, repo };
      const known = await health.attempt(() => findRepoByName(store, site));
      if (!known || known.isMissing) await enqueue({ kind: 'sweep', site }, (added++ * 1000) % settings.sweepMs);
    }
  }
  return { retryAt: inMs(DISCOVER_EVERY_MS) };
}
