import { open, realpath } from 'node:fs/promises';
import { sql } from 'kysely';
import { HeadlockError } from '../../core/errors.ts';
import { instantOf } from '../../core/time.ts';
import type { Environment } from '../../forges/site.ts';
import type { Ledger } from '../../store/ledger/ledger.ts';
import { locateLedger } from '../../store/ledger/location.ts';
import { openLedger } from '../../store/ledger/open.ts';
import type { Queue } from '../queue/queue.ts';
import { createTables, type Store } from './tables.ts';

const DAY_MS = 86_400_000;
/** How long a worker that died keeps its task from the others. */
const LEASE_MS = 15_000;

export interface Storage {
  readonly ledger: Ledger;
  readonly store: Store;
  readonly queue: Queue;
  /** Resolves when all that is committed would survive a power cut. */
  flush(): Promise<void>;
  close(): Promise<void>;
}

export async function openStorage(
  env: Environment,
  onError: (error: unknown) => void,
  leaseMs = LEASE_MS,
): Promise<Storage> {
  const location = locateLedger(env.HEADLOCK_LEDGER);
  const ledger = await openLedger(env);
  if (location.dialect === 'sqlite') return besideSqlite(ledger, leaseMs);
  const store = await createTables(ledger.backend);
  const { postgresQueue } = await import('../queue/postgres.ts');
  const queue = await postgresQueue(ledger.backend, location.url, leaseMs, onError);
  const close = (): Promise<void> => queue.close().then(() => ledger.close());
  return { ledger, store, queue, flush: () => Promise.resolve(), close };
}

/** A file of its own, so that no long read of the ledger delays a delivery. */
async function besideSqlite(ledger: Ledger, leaseMs: number): Promise<Storage> {
  const path = `${ledger.backend.name}.serve`;
  const backend = (await import('../../store/ledger/sqlite.ts')).openSqlite(path, true);
  if (!backend) throw new HeadlockError(`${path} is a link to nothing.`, 'Mend the link, or remove it.');
  // SQLite would flush the log at every commit, and block the event loop while it does. Only a delivery must survive
  // a power cut: any later commit that is lost just has its task run again. So `flush` does it, off the loop.
  for (const pragma of ['journal_mode = wal', 'synchronous = normal'])
    await sql.raw(`pragma ${pragma}`).execute(backend.db);
  const store = await createTables(backend);
  const queue = await (await import('../queue/sqlite.ts')).sqliteQueue(store, leaseMs);
  const log = await open(`${await realpath(path)}-wal`, 'r+');
  async function close(): Promise<void> {
    await Promise.all([log.close(), store.destroy(), ledger.close()]);
  }
  return { ledger, store, queue, flush: () => log.sync(), close };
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
