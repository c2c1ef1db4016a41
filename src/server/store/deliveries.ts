import { instantOf } from '../../core/time.ts';
import type { Site } from '../../forges/site.ts';
import { type Known, openChanges } from './board.ts';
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
 * The open changes whose head is the commit. The first read of a new head may be under way, and may have missed this
 * event. So a commit that leads nowhere is noted and looked up again, and that read looks for the note when it ends.
 */
export async function changesAt(store: Store, site: Site, head: string): Promise<Known[]> {
  const known = await openChanges(store, site, head);
  if (known.length > 0) return known;
  await store
    .insertInto('headlock_strays')
    .values({ head, at: instantOf(Date.now()) })
    .onConflict((conflict) => conflict.doNothing())
    .execute();
  return openChanges(store, site, head);
}

/** Whether an event named this head before the board knew it. */
export async function claimStray(store: Store, head: string): Promise<boolean> {
  return (await store.deleteFrom('headlock_strays').where('head', '=', head).executeTakeFirst()).numDeletedRows > 0;
}
