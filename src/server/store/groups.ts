// The merge groups that have a status, by their pull requests, so that news of one reaches the group.
import type { Updateable } from 'kysely';
import { Sha } from '../../core/evidence/sha.ts';
import { instantOf } from '../../core/time.ts';
import { keyOfRepo, type Repo } from './repositories.ts';
import type { Flag, Store, Tables } from './tables.ts';

export interface MergeGroup {
  readonly head: Sha;
  readonly base: string;
}

export interface StoredGroup extends MergeGroup {
  /** One of its pull requests. */
  readonly number: number;
  readonly green: Flag;
  readonly boundStatus: string | null;
}

export async function saveGroup(store: Store, repo: Repo, group: MergeGroup, numbers: number[]): Promise<void> {
  const row = { repo: keyOfRepo(repo), head: group.head, base: group.base, at: instantOf(Date.now()) };
  const insert = store.insertInto('headlock_groups').values(numbers.map((number) => ({ ...row, number })));
  await insert.onConflict((conflict) => conflict.doNothing()).execute();
}

export async function updateGroup(
  store: Store,
  repo: Repo,
  head: Sha,
  fields: Updateable<Tables['headlock_groups']>,
): Promise<void> {
  const update = store.updateTable('headlock_groups').set(fields);
  await update.where((row) => row.and({ repo: keyOfRepo(repo), head })).execute();
}

export async function forgetGroup(store: Store, repo: Repo, head: Sha): Promise<void> {
  const rows = store.deleteFrom('headlock_groups');
  await rows.where((row) => row.and({ repo: keyOfRepo(repo), head })).execute();
}

export async function groupsOf(
  store: Store,
  repo: Repo,
  filter: { readonly head: Sha } | { readonly number: number },
): Promise<StoredGroup[]> {
  const rows = await store
    .selectFrom('headlock_groups')
    .select(['head', 'base', 'number', 'green', 'bound_status as boundStatus'])
    .where((row) => row.and({ repo: keyOfRepo(repo), ...filter }))
    .execute();
  return rows.map((row) => ({ ...row, head: Sha.parse(row.head) }));
}
