import { closeSync, mkdirSync, openSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  CompiledQuery,
  type DatabaseConnection,
  type Driver,
  Kysely,
  type QueryResult,
  SqliteDialect,
  SqliteDriver,
  sql,
} from 'kysely';
import Libsql from 'libsql';
import { HeadlockError, messageOf } from '../../core/errors.ts';
import { type Backend, DamagedLedger, diskFull, LOCK_WAIT_SECONDS, stillLocked, type Tables } from './backend.ts';

const MAX_CACHED_STATEMENTS = 200;

/** Null when there is no file and `create` is false. */
export function openSqlite(path: string, create: boolean): Backend | null {
  let file: Libsql.Database;
  try {
    if (create) createPrivately(path);
    const found = statSync(path, { throwIfNoEntry: false });
    if (!found) return null;
    if (!found.isFile()) throw new Error('it is not a file');
    file = new Libsql(path);
  } catch (error) {
    throw explain(error, path);
  }
  const db = new Kysely<Tables>({ dialect: dialectOf(file, path) });
  return {
    dialect: 'sqlite',
    name: path,
    db,
    guards: ['update', 'delete'].map(
      (verb) => `create trigger headlock_no_${verb} before ${verb} on headlock_entries
        begin select raise(abort, 'the ledger is append-only'); end`,
    ),
    async tableNames(session) {
      const tables = sql<{ name: string }>`select name from sqlite_master where type = 'table'`;
      return (await tables.execute(session)).rows.map(({ name }) => name);
    },
    exclusive: (work) => db.transaction().execute(work),
    async checkStorage() {
      const { rows } = await sql<{ integrity_check: string }>`pragma integrity_check(1)`.execute(db);
      const finding = rows[0]?.integrity_check;
      if (finding !== 'ok') throw new DamagedLedger(path, `SQLite reports "${finding?.split('\n').at(-1)}"`);
    },
  };
}

/** Never opens a file that exists: closing it would drop every lock that this process holds on it. */
function createPrivately(path: string): void {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  try {
    closeSync(openSync(path, 'wx', 0o600));
  } catch (error) {
    if (codeOf(error) !== 'EEXIST') throw error;
  }
}

/** A database in memory, for derived data that the ledger cannot take. */
export function scratchDatabase<Own>(): Kysely<Own> {
  return new Kysely<Own>({ dialect: dialectOf(new Libsql(':memory:'), 'in memory') });
}

function dialectOf(file: Libsql.Database, path: string): SqliteDialect {
  const connection = connectionTo(file, path);
  const run = async (statement: string): Promise<void> => {
    await connection.executeQuery(CompiledQuery.raw(statement));
  };
  class LedgerDriver extends SqliteDriver {
    override async init(): Promise<void> {
      await super.init();
      // With a rollback journal, unlike WAL, the one file is the whole ledger. `extra` makes its commits durable.
      await run('pragma synchronous = extra');
      await run('pragma fullfsync = on');
    }
    override async acquireConnection(): Promise<DatabaseConnection> {
      await super.acquireConnection();
      return connection;
    }
    override beginTransaction(): Promise<void> {
      return run('begin immediate');
    }
    override async rollbackTransaction(): Promise<void> {
      // On a full disk SQLite has rolled back by itself, and a second error would hide the first.
      if (file.inTransaction) await run('rollback');
    }
  }
  return new (class extends SqliteDialect {
    override createDriver(): Driver {
      return new LedgerDriver({ database: file });
    }
  })({ database: file });
}

function connectionTo(file: Libsql.Database, path: string): DatabaseConnection {
  // libsql frees a statement only when it is collected, so each is prepared once.
  const statements = new Map<string, ReturnType<typeof file.prepare> & { reader: boolean }>();

  function execute<R>({ sql: text, parameters }: CompiledQuery): QueryResult<R> {
    if (/^(begin|commit|rollback)\b/.test(text)) {
      file.exec(text);
      return { rows: [] };
    }
    if (statements.size >= MAX_CACHED_STATEMENTS) statements.clear();
    const statement = statements.get(text) ?? file.prepare(text);
    if (!text.startsWith('pragma')) statements.set(text, statement);
    if (statement.reader) return { rows: statement.all(parameters) as R[] };
    const { changes, lastInsertRowid } = statement.run(parameters);
    return { rows: [], numAffectedRows: BigInt(changes), insertId: BigInt(lastInsertRowid) };
  }

  return {
    // SQLite's own busy timeout would block the event loop while it waits.
    async executeQuery<R>(query: CompiledQuery): Promise<QueryResult<R>> {
      const deadline = performance.now() + LOCK_WAIT_SECONDS * 1000;
      for (;;) {
        try {
          return execute(query);
        } catch (error) {
          if (!codeOf(error).startsWith('SQLITE_BUSY')) throw explain(error, path);
          if (performance.now() > deadline) throw stillLocked(path);
          await sleep(1 + Math.random() * 8);
        }
      }
    },
    streamQuery() {
      throw new Error('An open cursor would keep writers out of the ledger. Read in pages.');
    },
  };
}

function explain(error: unknown, path: string): HeadlockError {
  const code = codeOf(error);
  if (code === 'SQLITE_FULL' || code === 'ENOSPC') return diskFull(path);
  if (/^SQLITE_(CORRUPT|NOTADB)/.test(code)) return new DamagedLedger(path, messageOf(error));
  return new HeadlockError(
    `Cannot use the ledger ${path}: ${messageOf(error)}.`,
    'Check the file, its folder, their permissions and the free space, or set HEADLOCK_LEDGER to another path.',
    { cause: error },
  );
}

function codeOf(error: unknown): string {
  return (error as NodeJS.ErrnoException).code ?? '';
}
