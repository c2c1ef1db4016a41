// Periodic sweeps come in rounds, so that one account's repositories can share the queries that list them.
import { type Instant, instantOf } from '../../core/time.ts';
import { observe } from '../../forges/collecting.ts';
import { remembering } from '../../forges/remembering.ts';
import type { Site } from '../../forges/site.ts';
import type { ListedPull } from '../../forges/summary.ts';
import type { Store } from '../store/tables.ts';
import { keyOfRepo, listRepos, type RepoState } from '../store/repositories.ts';
import type { Access } from './access.ts';

/** A timer may fire a little early by another clock. */
const MAX_SLACK_MS = 2000;

export interface Rounds {
  nextRoundAt(): Instant;
  /** False if a start or an event has called for this sweep, which must then read every pull request. */
  isPeriodic(state: RepoState): boolean;
  /** Its open pull requests, from this round's shared queries. Null if it must ask for itself. */
  sharedList(state: RepoState): Promise<ListedPull[] | null>;
}

/** By each repository's key. */
type Lists = Map<string, ListedPull[]>;

export function startRounds(store: Store, access: Access, sweepMs: number): Rounds {
  const startedAt = Date.now();
  const slackMs = Math.min(sweepMs / 10, MAX_SLACK_MS);
  const roundNow = (): number => Math.floor((Date.now() + slackMs - startedAt) / sweepMs);

  function isPeriodic({ nextSweepAt, announced }: RepoState): boolean {
    const dueAt = Date.parse(nextSweepAt ?? '');
    return !announced && dueAt > startedAt && dueAt <= Date.now() + slackMs;
  }

  const sharesList = (state: RepoState): boolean => isPeriodic(state) && !state.failingSince;

  async function fetchLists(site: Site): Promise<Lists> {
    const lists: Lists = new Map();
    const { listOpenIn } = await access.accountReader(site);
    if (!listOpenIn) return lists;
    const account = access.accountOf(site);
    const due = (await listRepos(store)).filter(
      (each) => access.accountOf(each.repo.site) === account && sharesList(each),
    );
    await Promise.all(
      due.map(async ({ repo }) => {
        const list = await observe(() => listOpenIn(repo.site.repo, repo.repoId));
        if (list.observed) lists.set(keyOfRepo(repo), list.value);
      }),
    );
    return lists;
  }

  const newRound = (): { number: number; listsOf: typeof fetchLists } => ({
    number: roundNow(),
    listsOf: remembering(fetchLists, (site) => access.accountOf(site)),
  });
  let round = newRound();

  return {
    isPeriodic,
    nextRoundAt: () => instantOf(startedAt + (roundNow() + 1) * sweepMs),
    async sharedList(state) {
      if (!sharesList(state)) return null;
      if (round.number !== roundNow()) round = newRound();
      // Whatever went wrong, the repository's own requests will meet it and report it.
      const lists = await round.listsOf(state.repo.site).catch(() => null);
      const list = lists?.get(keyOfRepo(state.repo)) ?? null;
      lists?.delete(keyOfRepo(state.repo));
      return list;
    },
  };
}
