// Every open pull request. Listing them first lets a repository that has none cost one point.
import * as z from 'zod';
import type { Connection, OpenChange } from '../forge.ts';
import { PAGE_INFO } from '../paging.ts';
import { at, type GitHubApi } from './api.ts';
import { openPullBatches, PULLS_PER_QUERY } from './fetch-pulls.ts';
import { fetchAllNodes, fetchFirstPage, type FetchPage } from './lists.ts';
import { repositoryQuery } from './queries.ts';

const Listed = z.object({ number: z.int() });

export async function* openChanges(api: GitHubApi, connection: Connection): AsyncGenerator<OpenChange[]> {
  const waiting = await fetchOpenNumbers(api);
  const fetchBatch = openPullBatches(api, connection);
  while (waiting.length > 0) yield await fetchBatch(waiting.splice(0, PULLS_PER_QUERY));
}

/** Oldest first. No total is asked for: pull requests come and go while a long list is read, and a cursor loses none. */
async function fetchOpenNumbers(api: GitHubApi): Promise<number[]> {
  const fetchPage: FetchPage = async (page, attempt) => {
    // Asking for `mergeable` makes GitHub start to look for conflicts, so that the batches need not ask twice.
    const list = `pullRequests(${page}, states: OPEN, orderBy: { field: CREATED_AT, direction: ASC }) { ${PAGE_INFO} nodes { number mergeable } }`;
    return at(await api.query(repositoryQuery('', list), api.repository, attempt), 'repository', 'pullRequests');
  };
  const pulls = await fetchAllNodes('open pull requests', Listed, await fetchFirstPage(fetchPage), fetchPage);
  return pulls.map(({ number }) => number);
}
