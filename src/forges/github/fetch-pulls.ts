// The first read of a pull request, with its policy: alone for a check, or ten to a query for a sweep.
import { noSuchChange, observe } from '../collecting.ts';
import type { Connection, OpenChange, Reading } from '../forge.ts';
import { type HalvingAttempt, fetchHalving, fetchInBatches } from '../halving.ts';
import { ownJobOf } from '../own-job.ts';
import { isAbsent } from './answer.ts';
import { at, type GitHubApi, withReuse } from './api.ts';
import { HOSTING } from './facts.ts';
import { PAGE, SMALLEST_PAGE } from './lists.ts';
import { openMergeability } from './mergeability.ts';
import { POLICY_FIELDS, policyFileOf } from './policy-file.ts';
import { openPull } from './pull.ts';
import { ALONE, HOME_FIELDS, IN_BATCH, type ListSizes, livePullFields, pullsQuery, scaled } from './queries.ts';
import { readingOf } from './reading.ts';

/** GitHub ends a query after ten seconds. */
export const PULLS_PER_QUERY = 10;

export async function fetchPull(api: GitHubApi, connection: Connection, number: number): Promise<Reading> {
  const [pull] = await fetchHalving({ current: PAGE, smallest: SMALLEST_PAGE }, (count, attempt) =>
    fetchPulls(api, connection, [number], scaled(ALONE, count / PAGE), attempt),
  );
  return (pull as OpenChange).read();
}

/** For one sweep, whose pull requests share their base's protection, CODEOWNERS and teams. */
export function openPullBatches(
  ownApi: GitHubApi,
  connection: Connection,
): (numbers: readonly number[]) => Promise<OpenChange[]> {
  const api = withReuse(ownApi);
  const size = { current: PULLS_PER_QUERY, smallest: 1 };
  let failedInARow = 0;
  async function fetchAlone(number: number): Promise<Reading> {
    try {
      const reading = await fetchPull(api, connection, number);
      failedInARow = 0;
      return reading;
    } catch (error) {
      failedInARow++;
      throw error;
    }
  }
  return async (numbers) => {
    // Even a batch of one has a smaller query after it.
    const results = await fetchInBatches(numbers, size, (batch) =>
      fetchPulls(api, connection, batch, IN_BATCH, { canHalve: true }),
    );
    const orAlone = async (number: number, index: number): Promise<OpenChange> => {
      const result = results[index] as () => OpenChange;
      const pull = await observe(async () => result());
      // A rate limit, or a forge that gives none of them, ends the sweep.
      if (pull.observed || pull.kind === 'rate-limited' || failedInARow >= PULLS_PER_QUERY) return result();
      // One that GitHub cannot give must not hide the others of its batch.
      return { number, queued: true, read: () => fetchAlone(number) };
    };
    return Promise.all(numbers.map(orAlone));
  };
}

async function fetchPulls(
  api: GitHubApi,
  connection: Connection,
  numbers: readonly number[],
  sizes: ListSizes,
  attempt: HalvingAttempt,
): Promise<OpenChange[]> {
  const { site, env } = connection;
  const query = pullsQuery(numbers, livePullFields(sizes), `${POLICY_FIELDS} ${HOME_FIELDS}`);
  const repository = at(await api.query(query.text, { ...api.repository, ...query.variables }, attempt), 'repository');
  const nodes = query.aliases.map((alias) => at(repository, alias));
  const context = {
    repository,
    policyFile: await observe(async () => policyFileOf(repository)),
    ownJob: ownJobOf(site, env),
    mergeability: openMergeability(api, nodes),
  };
  return numbers.map((number, index) => ({
    number,
    queued: at(nodes[index], 'isInMergeQueue') !== false,
    async read() {
      if (isAbsent(nodes[index])) throw noSuchChange(HOSTING, connection, number);
      return readingOf(openPull(api, site, nodes[index]), context);
    },
  }));
}
