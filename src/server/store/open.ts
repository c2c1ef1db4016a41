import { open, realpath, rm, writeFile } from 'node:fs/promises';
import { sql } from 'kysely';
import { HeadlockError, messageOf } from '../../core/errors.ts';
import { instantOf } from '../../core/time.ts';
import type { Environment } from '../../forges/site.ts';
import type { Ledger } from '../../store/ledger/ledger.ts';
import { locateLedger } from '../../store/ledger/location.ts';
import { openLedger } from '../../store/ledger/open.ts';
import { openSqlite } from '../../store/ledger/sqlite.ts';
import type { Queue } from '../../store/queue/queue.ts';
import { sqliteQueue } from '../../store/queue/sqlite.ts';
import { ROUTING, type Task } from '../work/task.ts';
import { createTables, type Store } from './tables.ts';

const DAY_MS = 86_400_000;
/** A green status can outlast a killed server by this long. */
const LEASE_MS = 4000;
const PROBE = Buffer.alloc(16_384);

export interface Storage {
  readonly ledger: Ledger;
  readonly store: Store;
  readonly queue: Queue<Task>;
  /** Resolves when all that is committed would survive a power cut. */
  readonly flush: () => Promise<void>;
  /** Throws unless both the ledger and the server's tables can be written. */
  readonly probe: () => Promise<void>;
  readonly close: () => Promise<void>;
}

export async function openStorage(
  env: Environment,
  onError: (error: unknown) => void,
  leaseMs = LEASE_MS,
): Promise<Storage> {
  const location = locateLedger(env.HEADLOCK_LEDGER);
  const ledger = await openLedger(env);
  if (location.dialect === 'sqlite') return openSqliteStorage(ledger, leaseMs);
  const store = await createTables(ledger.backend);
  const { postgresQueue } = await import('../../store/queue/postgres.ts');
  const queue = await postgresQueue(ledger.backend, { ...ROUTING, leaseMs, url: location.url, onError });
  const close = (): Promise<void> => queue.close().then(() => ledger.close());
  return { ledger, store, queue, flush: () => Promise.resolve(), probe: () => probeTables(store), close };
}

/** The server's tables get a file of their own, so that no long read of the ledger delays a delivery. */
async function openSqliteStorage(ledger: Ledger, leaseMs: number): Promise<Storage> {
  const path = `${ledger.backend.name}.serve`;
  const backend = openSqlite(path, true);
  if (!backend) throw new HeadlockError(`${path} is a link to nothing.`, 'Fix the link, or remove it.');
  // SQLite would flush the log at every commit, and block the event loop while it does. Only a delivery must survive
  // a power cut: any later commit that is lost just has its task run again. So `flush` does it, off the loop.
  for (const pragma of ['journal_mode = wal', 'synchronous = normal'])
    await sql.raw(`pragma ${pragma}`).execute(backend.db);
  const store = await createTables(backend);
  const queue = await sqliteQueue(backend.db, { ...ROUTING, leaseMs });
  const log = await open(`${await realpath(path)}-wal`, 'r+');
  const ledgerPath = await realpath(ledger.backend.name);
  async function close(): Promise<void> {
    await Promise.all([log.close(), store.destroy(), ledger.close()]);
  }
  const probe = (): Promise<void> => probeFolder(ledgerPath).then(() => probeTables(store));
  return { ledger, store, queue, flush: () => log.sync(), probe, close };
}

async function probeTables(store: Store): Promise<void> {
  await store
    .updateTable('headlock_serve')
    .set({ probed_at: instantOf(Date.now()) })
    .execute();
}

/** On a full disk the tables can go on in the space that their log has, but each write to the ledger needs a new file. */
async function probeFolder(ledgerPath: string): Promise<void> {
  const path = `${ledgerPath}.probe`;
  try {
    await writeFile(path, PROBE, { mode: 0o600 });
  } catch (error) {
    throw new HeadlockError(`Cannot write beside the ledger: ${messageOf(error)}.`, 'Check the disk and the folder.');
  } finally {
    await rm(path, { force: true });
  }
}

/** Forges redeliver for a week at most. The ledger keeps what must last. */
export async function prune(store: Store, now = Date.now()): Promise<void> {
  const daysAgo = (days: number): string => instantOf(now - days * DAY_MS);
  await store.deleteFrom('headlock_strays').where('at', '<', daysAgo(1)).execute();
  await store.deleteFrom('headlock_writers').where('checked_at', '<', daysAgo(7)).execute();
  await store.deleteFrom('headlock_groups').where('at', '<', daysAgo(7)).execute();
  await store.deleteFrom('headlock_deliveries').where('at', '<', daysAgo(7)).execute();
  await store.deleteFrom('headlock_history').where('at', '<', daysAgo(30)).execute();
  const served = store.selectFrom('headlock_repositories').select('key');
  await store
    .deleteFrom('headlock_changes')
    .where((row) => row.or([row('state', '<>', 'open'), row('repo', 'not in', served)]))
    .where('at', '<', daysAgo(30))
    .execute();
}
