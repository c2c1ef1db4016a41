// Release 0.1 stored pull requests under their repository's name. They move to its key once the name is looked up.
import { isRepoKey } from '../../forges/repo-key.ts';
import type { Site } from '../../forges/site.ts';
import type { Summary } from './pull-requests.ts';
import { keyOfRepo, type Repo } from './repositories.ts';
import type { Store } from './tables.ts';

/** Those on the host that still have rows under a name. */
export async function reposStoredByName(store: Store, host: Omit<Site, 'repo'>): Promise<Site[]> {
  const rows = await store
    .selectFrom('headlock_changes')
    .select(({ fn }) => ['repo' as const, fn.min('summary').as('summary')])
    .where('forge', '=', host.forge)
    .groupBy('repo')
    .execute();
  return rows
    .filter(({ summary }) => (JSON.parse(summary) as Summary).change.url.startsWith(`${host.baseUrl}/`))
    .filter(({ repo }) => !isRepoKey(repo))
    .map(({ repo }) => ({ ...host, repo }));
}

/** After a rename a pull request was stored under both names. The row that has the key already is kept. */
export function moveRowsToKey(store: Store, { forge, repo: name }: Site, repo: Repo): Promise<void> {
  const [named, key] = [{ forge, repo: name.toLowerCase() }, keyOfRepo(repo)];
  return store.transaction().execute(async (transaction) => {
    const moved = transaction.selectFrom('headlock_changes').select('number').where('repo', '=', key);
    await transaction
      .deleteFrom('headlock_changes')
      .where((row) => row.and(named))
      .where('number', 'in', moved.where('forge', '=', forge))
      .execute();
    for (const table of ['headlock_changes', 'headlock_history'] as const)
      await transaction
        .updateTable(table)
        .set({ repo: key })
        .where((row) => row.and(named))
        .execute();
  });
}
