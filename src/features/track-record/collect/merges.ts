import type { Tally } from '../core/evidence.ts';
import type { AgentName, Population } from '../core/rule/options.ts';
import { instantOf } from '../../../core/time.ts';
import { tallyMerges } from '../scores/merges.ts';
import { readMerges } from '../trust/index.ts';
import type { Sources } from '../../../gate/collect/sources.ts';

export async function tallyLedger(
  whose: AgentName | 'author',
  population: Population,
  { reader, reading, env, readAt }: Sources,
): Promise<Tally> {
  const name = whose === 'author' ? { account: reading.change.author.login.toLowerCase() } : whose;
  const since = instantOf(Math.max(Date.parse(readAt) - population.windowMs, 0));
  const repo = population.cohort.find(([field]) => field === 'repo')?.[1];
  const { audited, unaudited } = await readMerges(env, { repo, since, until: readAt });
  const forge = `${reader.site.baseUrl}/`;
  const merges = [...audited, ...unaudited]
    // The same login on another forge is somebody else.
    .filter((merge) => !name.account || merge.repo.startsWith(forge))
    .sort((a, b) => Date.parse(a.mergedAt) - Date.parse(b.mergedAt));
  return tallyMerges(merges, name, population, readAt);
}
