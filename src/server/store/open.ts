import { sql } from 'kysely';
import { instantOf } from '../../core/time.ts';
import type { Environment } from '../../forges/site.ts';
import type { Ledger } from '../../ledger/ledger.ts';
import { locateLedger } from '../../ledger/location.ts';
import { openLedger } from '../../ledger/open.ts';
import type { Queue } from '../queue/queue.ts';
import { createTables, type Store } from './tables.ts';

const DAY_MS = 86_400_000;
/** How long a worker that died keeps its task from the others. */
const LEASE_MS = 15_000;

export interface Storage {
  readonly ledger: Ledger;
  readonly store: Store;
  readonly queue: Queue;
  close(): Promise<void>;
}

export async function openStorage(
  env: Environment,
  onError: (error: unknown) => void,
  leaseMs = LEASE_MS,
): Promise<Storage> {
  const location = locateLedger(env.HEADLOCK_LEDGER);
  const ledger = await openLedger(env);
  if (location.dialect === 'postgres') {
    const store = await createTables(ledger.backend);
    const { postgresQueue } = await import('../queue/postgres.ts');
    const queue = await postgresQueue(ledger.backend, location.url, leaseMs, onError);
    return { ledger, store, queue, close: () => queue.close().then(() => ledger.close()) };
  }
  // A file of its own, with a write-ahead log: a commit costs one flush, and no reader of the ledger delays it.
  const backend = (await import('../../ledger/sqlite.ts')).openSqlite(`${location.name}.serve`, true);
  if (!backend) throw new Error(`${location.name}.serve is a link to nothing.`);
  await sql`pragma journal_mode = wal`.execute(backend.db);
  const store = await createTables(backend);
  const queue = await (await import('../queue/sqlite.ts')).sqliteQueue(store, leaseMs);
  return { ledger, store, queue, close: () => store.destroy().then(() => ledger.close()) };
}

/** Forges redeliver for a week at most. The ledger keeps what must last. */
export async function prune(store: Store, now = Date.now()): Promise<void> {
  const daysAgo = (days: number): string => instantOf(now - days * DAY_MS);
  await store.deleteFrom('headlock_strays').where('at', '<', daysAgo(1)).execute();
  await store.deleteFrom('headlock_deliveries').where('at', '<', daysAgo(7)).execute();
  await store.deleteFrom('headlock_history').where('at', '<', daysAgo(30)).execute();
  await store
    .deleteFrom('headlock_changes')
    .where('state', 'in', ['closed', 'merged'])
    .where('at', '<', daysAgo(30))
    .execute();
}
