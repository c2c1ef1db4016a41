// Whether the writer's credential works on each host. It is stored so that a gate, which lacks it, can show it.
import { type Instant, instantOf } from '../../core/time.ts';
import type { Store } from './tables.ts';

export interface WriterState {
  readonly baseUrl: string;
  readonly checkedAt: Instant;
  /** Null if the credential works. */
  readonly error: string | null;
}

export async function listWriters(store: Store): Promise<WriterState[]> {
  const rows = await store.selectFrom('headlock_writers').selectAll().execute();
  return rows.map(({ base_url: baseUrl, checked_at: checkedAt, error }) => ({
    baseUrl,
    checkedAt,
    error: JSON.parse(error ?? 'null') as string | null,
  }));
}

export async function saveWriter(store: Store, baseUrl: string, error: string | null): Promise<void> {
  const state = { checked_at: instantOf(Date.now()), error: JSON.stringify(error) };
  await store
    .insertInto('headlock_writers')
    .values({ base_url: baseUrl, ...state })
    .onConflict((conflict) => conflict.column('base_url').doUpdateSet(state))
    .execute();
}
