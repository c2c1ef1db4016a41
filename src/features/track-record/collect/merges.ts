import { byLastMerge, countMerges } from '../../../audit/summary/counts.ts';
import { withSummary } from '../../../audit/summary/index.ts';
import { accountAt, ANY } from '../../../audit/summary/tables.ts';
import { isRepoKey, repoKey } from '../../../forges/repo-key.ts';
import { repoUrl } from '../../../forges/site.ts';
import type { Sources } from '../../../gate/collect/sources.ts';
import { isSameName, Repositories } from '../../../gate/ledger/repositories.ts';
import type { Entries } from '../../../store/ledger/ledger.ts';
import { withExistingLedger } from '../../../store/ledger/open.ts';
import type { Tally } from '../core/evidence.ts';
import type { AgentName, Population } from '../core/rule/options.ts';
import { type MergeGroup, tallyMerges } from '../scores/merges.ts';

export function tallyLedger(whose: AgentName | 'author', population: Population, sources: Sources): Promise<Tally> {
  const { reading, env, readAt } = sources;
  const { change } = reading;
  const name = whose === 'author' ? { account: change.author.login.toLowerCase() } : whose;
  const account = name.account && accountAt(change.url, name.account);
  const until = Date.parse(readAt);
  const repo = population.cohort.find(([field]) => field === 'repo')?.[1];
  return withExistingLedger(env, (ledger) =>
    withSummary(ledger, async (summary) => {
      const homes = repo === undefined ? [ANY] : await homesNamed(ledger, repo, sources);
      async function mergesFrom(from: number): Promise<MergeGroup[]> {
        const groups: MergeGroup[] = [];
        for (const home of homes)
          for (const group of await countMerges(summary, 'agent', { account, home, from, until }))
            groups.push({ ...group, isOfDoubtfulRepo: home !== ANY && !isRepoKey(home) });
        return groups.sort(byLastMerge);
      }
      return tallyMerges(mergesFrom, name, Math.max(until - population.windowMs, 0), readAt);
    }),
  );
}

/** The pull request itself shows who has its repository's name, which the ledger may not know yet. */
async function homesNamed(ledger: Entries, typed: string, { reader: { site }, reading }: Sources): Promise<string[]> {
  const repositories = await Repositories.read(ledger);
  const { repoId } = reading.change;
  const named = (await ledger.repositories())
    .map((repo) => repositories.homeOf(repo.toLowerCase()))
    .filter((home) => repositories.isMeant(typed, home));
  if (!repoId || !isSameName(typed, repoUrl(site))) return [...new Set(named)];
  const former = repositories.holdersOf(repoUrl(site));
  return [...new Set([repoKey(site, repoId), ...named.filter((home) => !former.includes(home))])];
}
