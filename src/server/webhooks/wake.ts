// From what an event hints at to tasks. Each step that needs the store has a way on without it.
import type { Site } from '../../forges/site.ts';
import type { Hint } from '../../forges/webhooks.ts';
import type { Service } from '../service.ts';
import { noteUnmatchedCommit } from '../store/deliveries.ts';
import { type OpenPullRequest, openPullRequests, statusText } from '../store/pull-requests.ts';
import { findRepoByName, type Repo, type RepoState, saveRepo, updateRepo } from '../store/repositories.ts';
import { wakeQueue } from '../work/queue.ts';
import { sweepSoon } from '../work/repository.ts';

/** The repository as the payload describes it. */
export interface EventSource {
  readonly site: Site;
  readonly repoId?: string;
  readonly defaultBranch?: string | null;
}

export async function wake(service: Service, source: EventSource, hints: readonly Hint[]): Promise<void> {
  const { store, health, enqueue } = service;
  const { site, defaultBranch } = source;
  if (hints.some(({ about }) => about === 'installations')) return enqueue({ kind: 'discover', site });
  const repoId = source.repoId ?? (await health.attempt(() => findRepoByName(store, site)))?.repo.repoId;
  if (!repoId) return enqueue({ kind: 'sweep', site });

  const repo = { site, repoId };
  const before = await health.attempt(() => saveRepo(store, repo, defaultBranch));
  // Not every forge announces these, but every payload shows them.
  const hasNewDefault = before?.defaultBranch && defaultBranch && before.defaultBranch !== defaultBranch;
  if (hasNewDefault) await announce(service, repo, 'changed');
  else if (before && (before.repo.site.repo !== site.repo || before.isMissing))
    await enqueue({ kind: 'sweep', ...repo });
  else if (!before?.lastGoodSweep) await sweepSoon(service, repo);

  for (const hint of hints) {
    if (hint.about === 'change') await wakePullRequest(service, repo, hint);
    if (hint.about === 'commit') await wakeCommit(service, repo, hint, before);
    if (hint.about === 'group') await enqueue({ kind: 'group', ...repo, head: hint.head, base: hint.base });
    if (hint.about === 'repository')
      await (hint.urgent ? announce(service, repo, hint.deleted ? 'deleted' : 'changed') : sweepSoon(service, repo));
  }
}

async function announce({ store, health, enqueue }: Service, repo: Repo, what: RepoState['announced']): Promise<void> {
  await health.attempt(() => updateRepo(store, repo, { announced: what }));
  await enqueue({ kind: 'sweep', ...repo });
}

async function wakePullRequest(service: Service, repo: Repo, hint: Extract<Hint, { about: 'change' }>): Promise<void> {
  const { store, health, enqueue } = service;
  const { number, head } = hint;
  await enqueue({ kind: 'judge', ...repo, number });
  // It may have arrived at a head that is green for another. That one's task withdraws it if this one cannot be read.
  const atHead = (head && (await health.attempt(() => openPullRequests(store, repo, { head })))) || [];
  if (atHead.some((row) => row.number === number)) return;
  for (const other of atHead.filter(({ green }) => green))
    await enqueue({ kind: 'judge', ...repo, number: other.number });
}

async function wakeCommit(
  service: Service,
  repo: Repo,
  { head, status }: Extract<Hint, { about: 'commit' }>,
  known: RepoState | null | undefined,
): Promise<void> {
  const { store, health, enqueue } = service;
  const find = (): Promise<OpenPullRequest[] | undefined> =>
    health.attempt(() => openPullRequests(store, repo, { head }));
  let atHead = await find();
  if (atHead?.length === 0) {
    await health.attempt(() => noteUnmatchedCommit(store, head));
    atHead = await find();
  }
  // It may be one of the queue's commits.
  if (!atHead?.length) await wakeQueue(service, repo);
  // Only a sweep can tell whose head it is.
  if (!atHead || (atHead.length === 0 && !known?.lastGoodSweep)) return enqueue({ kind: 'sweep', ...repo });
  // The echo of a status that this server set is no news. Any other under its name is read, and put right.
  const expecting = atHead.filter((row) => status && row.status === statusText(status)).length;
  // A green one must be true of every pull request that shows it.
  if (expecting >= (status?.state === 'success' ? atHead.length : 1)) return;
  for (const { number } of atHead) await enqueue({ kind: 'judge', ...repo, number });
}
