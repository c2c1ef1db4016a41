import { Kysely, PostgresDialect, type PostgresPool, type PostgresPoolClient, sql } from 'kysely';
import pg from 'pg';
import { HeadlockError, messageOf } from '../../core/errors.ts';
import { type Backend, DamagedLedger, diskFull, LOCK_WAIT_SECONDS, stillLocked, type Tables } from './backend.ts';

/** Any number serves that other users of the database are unlikely to pick. This is "head" in ASCII. */
const LOCK_ID = 0x68656164;

// An advisory lock needs no table, so it also covers creating them. The server ends a holder that has vanished.
const TAKE_LOCK = sql.raw(`select
  set_config('lock_timeout', '${LOCK_WAIT_SECONDS}s', true),
  set_config('idle_in_transaction_session_timeout', '${LOCK_WAIT_SECONDS}s', true),
  set_config('synchronous_commit', replace(current_setting('synchronous_commit'), 'off', 'on'), true),
  pg_advisory_xact_lock(${LOCK_ID})`);

export function openPostgres(url: string, name: string): Backend {
  const db = new Kysely<Tables>({ dialect: new PostgresDialect({ pool: poolFor(url, name) }) });
  return {
    dialect: 'postgres',
    name,
    db,
    guards: [
      `create or replace function headlock_refuse() returns trigger language plpgsql
        as $$ begin raise exception 'the ledger is append-only'; end $$`,
      `create trigger headlock_append_only before update or delete or truncate on headlock_entries
        execute function headlock_refuse()`,
    ],
    async tableNames(session) {
      const tables = sql<{ name: string }>`
        select tablename as name from pg_tables where schemaname = any (current_schemas(false))`;
      return (await tables.execute(session)).rows.map((table) => table.name);
    },
    // At a stricter level, reads would not see what the lock's last holder wrote.
    exclusive: (work) =>
      db
        .transaction()
        .setIsolationLevel('read committed')
        .execute(async (transaction) => {
          await TAKE_LOCK.execute(transaction);
          return work(transaction);
        }),
    // Only a superuser's tools can check PostgreSQL's pages.
    checkStorage: () => Promise.resolve(),
  };
}

function poolFor(url: string, name: string): PostgresPool {
  const types = new pg.TypeOverrides();
  types.setTypeParser(pg.types.builtins.INT8, Number);
  const pool = new pg.Pool({
    connectionString: url,
    fallback_application_name: 'headlock',
    connectionTimeoutMillis: 10_000,
    query_timeout: 2 * LOCK_WAIT_SECONDS * 1000,
    keepAlive: true,
    allowExitOnIdle: true,
    types,
  });
  // A restart ends every connection with an error event, which unheard would end the process. The pool drops them.
  pool.on('error', () => {});
  pool.on('connect', (client) => client.on('error', () => {}));
  return {
    async connect() {
      try {
        return explaining(await pool.connect(), name);
      } catch (error) {
        throw explain(error, name);
      }
    },
    end: () => pool.end(),
  };
}

function explaining(client: pg.PoolClient, name: string): PostgresPoolClient {
  let isLost = false;
  const query = (text: string, parameters: unknown[]): Promise<pg.QueryResult> =>
    client.query(text, parameters).catch((error: unknown) => {
      isLost ||= !(error instanceof pg.DatabaseError) || error.severity !== 'ERROR';
      throw explain(error, name);
    });
  return { query: query as unknown as PostgresPoolClient['query'], release: () => client.release(isLost) };
}

function explain(error: unknown, name: string): HeadlockError {
  const { code } = error as { code?: string };
  if (code === '53100') return diskFull(name);
  if (code === '55P03') return stillLocked(name);
  if (code === 'XX001' || code === 'XX002') return new DamagedLedger(name, messageOf(error));
  // A host with several addresses fails with an AggregateError, which has a code but no message.
  const reason = messageOf(error) || code;
  const next =
    error instanceof pg.DatabaseError && !code?.startsWith('57')
      ? 'Check the user, password and database in the URL, and that the user may create and write tables.'
      : 'Check that PostgreSQL is running and can be reached, then run this again.';
  return new HeadlockError(`Cannot use the ledger ${name}: ${reason}.`, next, { cause: error });
}
