// One repository's sweep. A periodic one reads only what has changed or is due; any other reads everything.
import { instantOf } from '../../core/time.ts';
import type { ListedPull } from '../../forges/summary.ts';
import { unsettledChanges } from '../../gate/merge/attempts.ts';
import type { Service } from '../service.ts';
import { findRepo, type Repo, updateRepo } from '../store/repositories.ts';
import { type LastReads, loadLastReads, saveLastReads } from '../store/sweeps.ts';
import type { RetryPlan } from './pacing.ts';
import { pickPullRequests } from './pick.ts';
import { wakeQueue } from './queue.ts';
import { refreshRepo } from './repository.ts';
import { afterFailedSweep } from './sweep-failure.ts';

export async function sweep(service: Service, known: Repo): Promise<RetryPlan> {
  const { store, health, limits, rounds, stopping } = service;
  const before = await health.attempt(() => findRepo(store, known));
  const lastReads: LastReads = (await health.attempt(() => loadLastReads(store, known))) ?? new Map();
  if (!before || !rounds.isPeriodic(before)) for (const last of lastReads.values()) last.fingerprint = null;
  const read = new Set<number>();
  let repo = known;

  /** Null for an archived repository. */
  async function fetchOwnList(): Promise<ListedPull[] | null> {
    const refreshed = await refreshRepo(service, known);
    repo = refreshed.repo;
    return refreshed.info.isArchived
      ? null
      : (await service.access.reader(repo.site)).listOpen({ withSummaries: true });
  }

  try {
    limits.throwIfLimited('reader', repo.site);
    const listed = (before && (await rounds.sharedList(before))) ?? (await fetchOwnList());
    if (listed) await wakeWriter(service, repo);
    if (listed) await pickPullRequests(service, repo, listed, { lastReads, read });
  } catch (error) {
    if (error === stopping.reason) throw error;
    return await afterFailedSweep(service, repo, { error, before, read });
  } finally {
    await health.attempt(() => saveLastReads(store, repo, lastReads));
  }
  const [now, retryAt] = [instantOf(Date.now()), rounds.nextRoundAt()];
  const checked = { read_at: now, swept_at: now, failing_since: null, ...(before?.announced && { announced: null }) };
  await health.attempt(() => updateRepo(store, repo, { ...checked, next_sweep_at: retryAt }));
  return { retryAt };
}

/** For each write that an earlier run left unsettled, and for a queue whose events were lost. */
async function wakeWriter(service: Service, repo: Repo): Promise<void> {
  const { ledger, health, enqueue } = service;
  await wakeQueue(service, repo);
  for (const number of (await health.attempt(() => unsettledChanges(ledger, repo.site, repo.repoId))) ?? [])
    await enqueue({ kind: 'merge', ...repo, number });
}
