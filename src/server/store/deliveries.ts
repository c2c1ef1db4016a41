import { instantOf } from '../../core/time.ts';
import type { Store } from './tables.ts';

export async function wasDelivered(store: Store, id: string): Promise<boolean> {
  return Boolean(await store.selectFrom('headlock_deliveries').select('id').where('id', '=', id).executeTakeFirst());
}

export async function noteDelivery(store: Store, id: string): Promise<void> {
  await store
    .insertInto('headlock_deliveries')
    .values({ id, at: instantOf(Date.now()) })
    .onConflict((conflict) => conflict.doNothing())
    .execute();
}

/**
 * The first read of a new head may be under way, and may have missed an event about it. So the commit is noted, and
 * that read looks for the note when it ends.
 */
export async function noteUnmatchedCommit(store: Store, head: string): Promise<void> {
  await store
    .insertInto('headlock_strays')
    .values({ head, at: instantOf(Date.now()) })
    .onConflict((conflict) => conflict.doNothing())
    .execute();
}

/** Whether an event named this head before any pull request was known to have it. */
export async function takeUnmatchedCommit(store: Store, head: string): Promise<boolean> {
  return (await store.deleteFrom('headlock_strays').where('head', '=', head).executeTakeFirst()).numDeletedRows > 0;
}
