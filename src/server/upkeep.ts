// What a server does apart from its tasks: it starts the sweeps, watches its store and its writer, and prunes.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Site } from '../forges/site.ts';
import type { Service } from './service.ts';
import { prune } from './store/open.ts';
import { reposStoredByName } from './store/released.ts';
import { listRepos, type Repo } from './store/repositories.ts';
import { claimLinks } from './work/links.ts';
import { LANES } from './work/task.ts';
import { checkWriter } from './work/writer-check.ts';

const PROBE_EVERY_MS = 2000;
const MINUTE_MS = 60_000;
const PRUNE_EVERY_MS = 3_600_000;

/** Events may have been missed while no server ran, so every repository is swept. */
export async function enqueueFirstTasks(service: Service, named: readonly Site[]): Promise<void> {
  const { access, store, queue, health, settings, enqueue } = service;
  for (const site of named) await enqueue({ kind: 'sweep', site });
  for (const { home } of access.apps.values()) await enqueue({ kind: 'discover', site: home });
  for (const repo of settings.gates ? await servedRepos(service) : []) await enqueue({ kind: 'sweep', ...repo });
  await health.attempt(async () => {
    await claimLinks(service);
    // What release 0.1 stored: its lanes were not of one host, and its rows were under names.
    for (const lane of LANES) await queue.reroute(lane);
    for (const [forge, baseUrl] of access.hosts)
      for (const site of await reposStoredByName(store, { forge, baseUrl })) await enqueue({ kind: 'sweep', site });
  });
}

async function servedRepos({ store, access }: Service): Promise<Repo[]> {
  const repos = (await listRepos(store)).map(({ repo }) => repo);
  return repos.filter(({ site }) => access.hosts.get(site.forge) === site.baseUrl);
}

/** Resolves when the server stops. */
export async function keepUp(service: Service): Promise<void> {
  const { access, store, health, settings, stopping } = service;
  /** `work` gives false to be tried again soon. */
  async function every(ms: number, work: () => Promise<unknown>): Promise<void> {
    while (!stopping.aborted) {
      const pauseMs = (await health.attempt(work)) === false ? Math.min(ms, PROBE_EVERY_MS) : ms;
      await sleep(pauseMs, undefined, { signal: stopping }).catch(() => {});
    }
  }
  await Promise.all([
    every(MINUTE_MS, sweepWhenHealthChanges(service)),
    every(PROBE_EVERY_MS, () => health.probe()),
    every(PRUNE_EVERY_MS, () => prune(store)),
    ...access.writerHosts.map((host) => every(Math.min(settings.sweepMs, MINUTE_MS), () => checkWriter(service, host))),
  ]);
}

/**
 * The stored sweeps are out of reach while the store fails, and no status turned green meanwhile. So each change of
 * its health starts sweeps. Gives the function that refreshes their list, which is kept for when it cannot be read.
 */
function sweepWhenHealthChanges(service: Service): () => Promise<void> {
  const { health, settings, log, enqueue, openWithdrawals } = service;
  let repos: Repo[] = [];
  const sweptAt = { failed: 0, recovered: 0 };
  const refresh = async (): Promise<void> => void (repos = await servedRepos(service));

  async function sweepAll(cause: keyof typeof sweptAt): Promise<void> {
    // A store that comes and goes must not use up the rate limit.
    const afterMs = Date.now() - sweptAt[cause] < MINUTE_MS ? Math.min(MINUTE_MS, settings.sweepMs) : 0;
    sweptAt[cause] = Date.now();
    await health.attempt(refresh);
    for (const repo of repos) await enqueue({ kind: 'sweep', ...repo }, afterMs);
  }

  health.onChange((failure) => {
    if (failure) log.error(`The store cannot be written. Until it can, no status turns green. ${failure}`);
    else log.info('the store can be written again');
    for (const [key, state] of openWithdrawals) if (state === 'unstored') openWithdrawals.delete(key);
    if (settings.gates) void sweepAll(failure ? 'failed' : 'recovered');
  });
  return refresh;
}
